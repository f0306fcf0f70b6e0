// The server's read-only page: models by anomaly score, and a live chart of the chosen one. It
// reads the JSON API, in which 64-bit integers are strings and times are RFC 3339.
"use strict";

(() => {
  const {element, formatValue, formatScore} = Engram;
  const REFRESH_MILLISECONDS = 1500;
  const LISTED_MODELS = 100;
  const NAIVE_RULES = {lastValueError: "last value", lastDayError: "same time yesterday",
                       lastWeekError: "same time last week"};

  const byId = (id) => document.getElementById(id);
  const seconds = (time) => Date.parse(time) / 1000;
  const percent = (share) => (Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : "–");
  const plural = (count, noun) => `${formatValue(+count)} ${noun}${+count === 1 ? "" : "s"}`;
  // An alert scores at least 0.5.
  const level = (score) => `level ${score >= 0.5 ? "high" : score >= 0.3 ? "raised" : ""}`;
  const chosenName = () => new URLSearchParams(location.hash.slice(1)).get("model");
  const labelNames = (labels) => Object.keys(labels).filter((name) => name !== "__name__").sort();
  const linkTo = (name) => `#${new URLSearchParams({model: name})}`;

  function formatDuration(text) {
    const total = parseFloat(text);
    const units = [[86400, "d"], [3600, "h"], [60, "min"]];
    const [size, unit] = units.find(([length]) => total >= length) ?? [1, "s"];
    return `${formatValue(total / size)} ${unit}`;
  }

  async function get(path, query) {
    const token = sessionStorage.getItem("token");
    const response = await fetch(`api/v1/${path}?${new URLSearchParams(query)}`, {
      headers: token ? {Authorization: `Bearer ${token}`} : {},
      signal: AbortSignal.timeout(15000),
    });
    const body = await response.json();
    if (!response.ok) throw Object.assign(new Error(body.message), {status: response.status});
    return body;
  }

  // Leaves alone what has not changed, so that a refresh keeps the reader's selection and focus.
  function show(id, nodes) {
    const parent = byId(id);
    nodes.forEach((node, i) => {
      const old = parent.children[i];
      if (!old) parent.append(node);
      else if (!old.isEqualNode(node)) old.replaceWith(node);
    });
    while (parent.children.length > nodes.length) parent.lastChild.remove();
  }

  function showText(id, text) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }

  function searchQuery() {
    const text = byId("search").value.trim();
    const [, label, value] = text.match(/^([^=\s]+)=(.+)$/) ?? [];
    return label ? {[`labels.${label}`]: value} : {nameContains: text};
  }

  function modelNote({error, stats, labels}) {
    if (error) return "damaged";
    // The name of a Prometheus series' model ends in a hash, so only its labels tell it apart.
    const names = labelNames(labels);
    if (labels.__name__ && names.length) return names.map((name) => labels[name]).join(" · ");
    const alerts = stats?.warmingUp ? "warming up" : plural(stats?.alerts ?? 0, "alert");
    return `${plural(stats?.points ?? 0, "point")} · ${alerts}`;
  }

  function modelLink(model) {
    const fill = element("i");
    fill.style.width = `${Math.round(100 * model.anomalyScore)}%`;
    const tone = level(model.anomalyScore);
    const link = element("a", "model", element("span", "", model.name),
                         element("span", tone, formatScore(model.anomalyScore)),
                         element("small", "", modelNote(model)),
                         element("div", `bar ${tone}`, fill));
    link.href = linkTo(model.name);
    link.title = model.name;
    if (model.name === chosenName()) link.setAttribute("aria-current", "true");
    return link;
  }

  function showList({models, totalSize}) {
    const part = models.length < totalSize ? `${models.length} of ` : "";
    showText("count", `${part}${plural(totalSize, "model")}, most anomalous first`);
    show("models", models.map(modelLink));
  }

  function tags({labels, config, settings, stats, counter}) {
    const tag = (label, value) =>
      element("span", "", label && `${label} `, element("b", "", value));
    return [
      ...labelNames(labels).map((name) => tag(name, labels[name])),
      stats.interval && tag("every", formatDuration(stats.interval)),
      tag("algorithm", config.algorithm.replace("ALGORITHM_", "").toLowerCase()),
      counter && tag("", "rate per second"),
      stats.warmingUp && tag("", "warming up"),
      settings.learning === false && tag("", "learning off"),
    ].filter(Boolean);
  }

  function tiles({stats, anomalyScore}, {points, forecasts}) {
    const tile = (label, figure, note, tone = "") => element("div", "tile",
      element("span", "", label), element("b", tone, figure), element("small", "", note));
    const [next] = forecasts;
    const [likeliest] = next?.categories ?? [];
    const interval = next?.intervals.at(-1);
    const {horizon = 1, recent = {}} = stats.accuracy[0] ?? {};
    const rule = Object.keys(NAIVE_RULES).reduce((a, b) => (recent[b] < recent[a] ? b : a));
    return [
      ...(likeliest ? [
        tile("Points", formatValue(+stats.points), "of categories"),
        tile("Next forecast", likeliest.category, `${percent(likeliest.probability)} likely`),
      ] : [
        tile("Latest value", formatValue(points.at(-1)?.value), plural(stats.points, "point")),
        tile("Next forecast", formatValue(next?.value),
             `${formatValue(interval?.lower)} to ${formatValue(interval?.upper)}`),
      ]),
      tile("Recent anomaly score", formatScore(anomalyScore), plural(stats.alerts, "alert"),
           anomalyScore >= 0.5 ? level(anomalyScore) : ""),
      tile(`${horizon}-step error (WAPE)`, percent(recent.error / recent.magnitude),
           `${NAIVE_RULES[rule]}: ${percent(recent[rule] / recent.magnitude)}`),
      tile("Interval coverage", percent(recent.covered / recent.count),
           interval ? `aims for ${formatValue(100 * interval.coverage)}%` : "of ranked categories"),
    ];
  }

  function chartData({config}, {points, forecasts, alerts}) {
    const timed = points.every((point) => point.time);
    const place = (item) => (timed ? seconds(item.time) : +item.index);
    // Each past point has its shortest forecast, and the latest has them all.
    const band = points
      .flatMap((point, i) => (i + 1 < points.length ? [point.forecast] : forecasts)
        .filter((forecast) => forecast?.intervals.length)
        .map(({time, horizon, value, intervals}) =>
          ({at: place({time, index: +point.index + horizon}), value, ...intervals.at(-1)})));
    const column = (items, key) => items.map((item) => item[key] ?? null);
    return {
      name: config.fields[0].name,
      timeZone: config.timeZone,
      timed,
      times: points.map(place),
      values: column(points, "value"),
      scores: column(points, "anomalyScore"),
      forecast: {horizon: config.horizons[0], coverage: config.coverages.at(-1),
                 times: column(band, "at"), values: column(band, "value"),
                 lower: column(band, "lower"), upper: column(band, "upper")},
      alerts: alerts.filter((alert) => !timed || alert.time).map((alert) => ({
        time: place(alert),
        reason: (config.fields.length > 1 ? `${alert.field}: ` : "") + alert.description,
        value: alert.category || alert.value,
        expected: alert.category ? alert.expectedCategory : alert.expected,
        score: alert.score})),
    };
  }

  const chart = Engram.chart(byId("chart"));
  let charted = null;

  async function showModel(name) {
    const [model, history, problem] =
      await Promise.all([get("model", {name}), get("history", {model: name})])
        .catch((error) => [null, null, error.message]);
    if (name !== chosenName()) return;  // The reader has moved on meanwhile.
    document.title = `${name} · Engram`;
    showText("name", name);
    showText("problem", problem ?? "");
    byId("problem").hidden = !problem;
    byId("tiles").hidden = byId("chart-card").hidden = Boolean(problem);
    show("tags", problem ? [] : tags(model));
    if (problem) return;
    show("tiles", tiles(model, history));
    chart.update(chartData(model, history));
    if (name !== charted) chart.zoom(null);
    charted = name;
  }

  function showScreen(id) {
    for (const screen of ["sign-in", "welcome", "browser"]) byId(screen).hidden = screen !== id;
  }

  function showConnection(error) {
    byId("connection").className = error ? "failed" : "";
    const failure = error?.status ? error.message : "Cannot reach the server";
    showText("connection", error ? failure : "Live");
  }

  let timer;
  let latestRefresh = 0;

  async function refresh() {
    clearTimeout(timer);
    const thisRefresh = ++latestRefresh;
    try {
      const list = await get("models", {order: "LIST_ORDER_ANOMALY", pageSize: LISTED_MODELS,
                                        ...searchQuery()});
      if (thisRefresh !== latestRefresh) return;
      // The choice is fixed at once, or the chart would change whenever the order did.
      const [first] = list.models;
      if (first && !chosenName()) history.replaceState(null, "", linkTo(first.name));
      showScreen(first || byId("search").value ? "browser" : "welcome");
      showList(list);
      if (chosenName()) await showModel(chosenName());
      showConnection(null);
    } catch (error) {
      showConnection(error);
      if (error.status === 401) return showScreen("sign-in");
    }
    if (thisRefresh === latestRefresh && !document.hidden) {
      timer = setTimeout(refresh, REFRESH_MILLISECONDS);
    }
  }

  byId("sign-in").onsubmit = (event) => {
    event.preventDefault();
    // Escaping leaves a real token as it is, and keeps a mistyped one fit for a header.
    sessionStorage.setItem("token", encodeURI(byId("token").value.trim()));
    refresh();
  };
  byId("search").oninput = refresh;
  addEventListener("hashchange", refresh);
  addEventListener("visibilitychange", refresh);
  refresh();
})();

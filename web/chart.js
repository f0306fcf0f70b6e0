// The chart that the server's page and the backtest report share: values, the forecast band at the
// time that it is for, the anomaly score, and alerts with their reasons. It needs uPlot.
//
//   Engram.chart(element).update({
//     name, timeZone,
//     timed,                  // False if `times` count points, true if they are Unix seconds.
//     times, values, scores,  // One entry for each point. A missing number is null.
//     forecast: {horizon, coverage, times, values, lower, upper},  // `times` are target times.
//     alerts: [{time, reason, value, expected, score}],
//   });
//
// Text reaches the document only as text nodes, so a user's names cannot become markup.
"use strict";

const Engram = (() => {
  const [TIME, UPPER, LOWER, FORECAST, VALUE, SCORE] = [0, 1, 2, 3, 4, 5];
  const AXIS_WIDTH = 48;
  const NO_POINTS = {show: false};
  const POINTS_AROUND_ALERT = 150;
  // More points than this blur together, so the chart opens on the latest, under an overview.
  const LEGIBLE_POINTS = 1200;
  const DATE_TICKS = [
    // Tick spacing in seconds, its label, then additions when the year, month or day turns.
    [365 * 86400, "{YYYY}", null, null, null, null, null, null, 1],
    [28 * 86400, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
    [86400, "{D} {MMM}", "\n{YYYY}", null, null, null, null, null, 1],
    [60, "{HH}:{mm}", "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1],
    [1, "{HH}:{mm}:{ss}", "\n{D} {MMM} {YYYY}", null, "\n{D} {MMM}", null, null, null, 1],
    [0.001, "{mm}:{ss}.{fff}", "\n{D} {MMM} {HH}h", null, null, null, null, null, 1],
  ];

  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children);
    return node;
  }

  const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
  const plain = numberFormat({maximumSignificantDigits: 4, maximumFractionDigits: 0,
                              roundingPriority: "morePrecision"});
  const scientific = numberFormat({notation: "scientific", maximumSignificantDigits: 4});
  const compact = numberFormat({notation: "compact", maximumSignificantDigits: 8});
  const isExtreme = (x) => x !== 0 && (Math.abs(x) < 1e-4 || Math.abs(x) >= 1e15);

  // A number to about four digits, a category as it is, and a dash for nothing.
  function formatValue(x) {
    if (typeof x === "string") return x;
    if (!Number.isFinite(x)) return "–";
    return isExtreme(x) ? scientific(x) : plain(x);
  }

  const formatScore = (x) => (Number.isFinite(x) ? x.toFixed(2) : "–");

  // Browsers know fewer zone names than the system does.
  const knownZone = (timeZone = "UTC") => {
    try {
      return new Intl.DateTimeFormat("en", {timeZone}).resolvedOptions().timeZone;
    } catch {
      return "UTC";
    }
  };

  function timeFormatter({timed, timeZone}) {
    if (!timed) return (x) => `point ${plain(x)}`;
    // Swedish writes dates in ISO order.
    const {format} = new Intl.DateTimeFormat("sv", {
      timeZone: knownZone(timeZone), dateStyle: "short", timeStyle: "medium"});
    return (x) => format(x * 1000);
  }

  const colour = (name) => () =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

  // One sorted time axis for points and forecasts. uPlot joins a line across `undefined`, where a
  // series has no entry, and breaks it at null, where its value is missing.
  function align({times, values, scores, forecast}) {
    const targets = forecast?.times ?? [];
    const axis = [...new Set([...times, ...targets])].filter(Number.isFinite).sort((a, b) => a - b);
    const places = new Map(axis.map((time, i) => [time, i]));
    const spread = (at, series = []) => {
      const column = new Array(axis.length).fill(undefined);
      at.forEach((time, i) => {
        if (places.has(time)) column[places.get(time)] = series[i];
      });
      return column;
    };
    return [axis, spread(targets, forecast?.upper), spread(targets, forecast?.lower),
            spread(targets, forecast?.values), spread(times, values), spread(times, scores)];
  }

  // The entry at or just before `index`, as points and forecasts need not share their times.
  const entryNear = (column, index) =>
    (column[index] === undefined ? column[index - 1] : column[index]);

  class Chart {
    #root;
    #legend = element("div", "chart-legend");
    #canvases = element("div");
    #alertList = element("div", "chart-alerts");
    #reset = element("button", "", "Show all");
    #hint = element("div", "chart-hint",
                    "The whole series. Click to move the view below, or drag to choose a range.");
    #overview;
    #overviewColumn;
    #plots = [];  // Values and scores.
    #data;
    #columns;
    #formatTime;
    #zoom = null;  // The range that the reader chose, which outlives updates.
    #layout;
    #listedAlerts;

    constructor(root) {
      this.#root = root;
      root.classList.add("chart");
      root.replaceChildren(this.#hint, this.#canvases, this.#alertList);
      this.#reset.onclick = () => this.zoom(null);
      new ResizeObserver(() => {
        for (const plot of this.#allPlots()) {
          plot.setSize({width: root.clientWidth, height: plot.height});
        }
      }).observe(root);
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
        for (const plot of this.#allPlots()) plot.redraw(false);
      });
    }

    update(data) {
      this.#data = {timed: true, name: "value", alerts: [], ...data};
      this.#columns = align(this.#data);
      this.#formatTime = timeFormatter(this.#data);
      const times = this.#columns[TIME];
      const isLong = data.times.length > LEGIBLE_POINTS;
      const layout = `${this.#data.timed} ${data.timeZone} ${isLong}`;
      if (layout !== this.#layout) {
        this.#layout = layout;
        this.#createPlots(isLong);
        this.#zoom = isLong ? {min: times.at(-LEGIBLE_POINTS / 2), max: times.at(-1)} : null;
      }
      const hasNumbers = data.values.some(Number.isFinite);  // A stream of categories has none.
      this.#overviewColumn = hasNumbers ? VALUE : SCORE;
      this.#overview?.setData([times, this.#columns[this.#overviewColumn]]);
      const [values, scores] = this.#plots;
      values.root.hidden = !hasNumbers;
      values.setData(this.#columns.slice(TIME, SCORE), false);
      scores.setData([times, this.#columns[SCORE]], false);
      this.zoom(this.#zoom);
      this.#listAlerts();
    }

    // Shows the times from `range.min` to `range.max`, or everything for null.
    zoom(range) {
      this.#zoom = range;
      this.#reset.hidden = !range;
      const times = this.#columns[TIME];
      const whole = times.length > 1 ? {min: times[0], max: times.at(-1)}
                                     : {min: (times[0] ?? 0) - 60, max: (times[0] ?? 0) + 60};
      for (const plot of this.#plots) plot.setScale("x", range ?? whole);
      this.#overview?.redraw(false);
      this.#showLegend(this.#plots[0].cursor.idx);
    }

    #allPlots() {
      return this.#overview ? [this.#overview, ...this.#plots] : this.#plots;
    }

    #createPlots(withOverview) {
      for (const plot of this.#allPlots()) plot.destroy();
      this.#hint.hidden = !withOverview;
      this.#overview = withOverview ? this.#createOverview() : null;
      this.#canvases.append(this.#legend);
      const edge = {stroke: "transparent", width: 0, points: NO_POINTS};
      const values = this.#plot(330, {show: true, size: 0, values: () => []}, {
        values: (plot, ticks) => ticks.map((x) => (isExtreme(x) ? scientific(x) : compact(x))),
        size: (plot, labels) =>
          Math.max(AXIS_WIDTH, ...(labels ?? []).map((label) => 7 * label.length + 8)),
      }, {
        series: [{}, edge, edge, {stroke: colour("forecast"), width: 1.25, points: NO_POINTS},
                 {stroke: colour("value"), width: 1.25, points: {size: 4, space: 14}}],
        bands: [{series: [UPPER, LOWER], fill: colour("band")}],
      });
      const scores = this.#plot(118, {}, {
        splits: [0, 0.5, 1],
        size: () => values.bbox.left / uPlot.pxRatio || AXIS_WIDTH,
      }, {
        series: [{}, {stroke: colour("score"), fill: colour("score-fill"), points: NO_POINTS}],
        scales: {x: {time: this.#data.timed}, y: {range: [0, 1]}},
      });
      this.#plots = [values, scores];
      // Keeps the two time axes in line when the value axis widens.
      values.hooks.setSize = [() => scores.redraw(false, true)];
      values.hooks.drawClear = scores.hooks.drawClear = [(plot) => this.#shadeFuture(plot)];
      values.hooks.draw = [(plot) => this.#markAlerts(plot, VALUE)];
      scores.hooks.draw = [(plot) => this.#markAlerts(plot, SCORE)];
    }

    #createOverview() {
      const plot = this.#plot(130, {}, {size: AXIS_WIDTH, splits: []}, {
        series: [{}, {stroke: colour("overview"), points: NO_POINTS}],
        hooks: {setSelect: [(source) => this.#zoomToSelection(source)],
                draw: [(source) => this.#frameView(source),
                       (source) => this.#markAlerts(source, this.#overviewColumn)]},
      });
      // uPlot swallows the click that ends a drag.
      plot.over.onclick = (event) => {
        const middle = plot.posToVal(event.offsetX, "x");
        const {min, max} = plot.scales.x;
        const reach = this.#zoom ? (this.#zoom.max - this.#zoom.min) / 2 : (max - min) / 40;
        this.zoom({min: Math.max(min, middle - reach), max: Math.min(max, middle + reach)});
      };
      return plot;
    }

    #frameView(plot) {
      if (!this.#zoom) return;
      const {ctx, bbox} = plot;
      const left = plot.valToPos(this.#zoom.min, "x", true);
      const right = plot.valToPos(this.#zoom.max, "x", true);
      ctx.save();
      ctx.fillStyle = colour("band")();
      ctx.strokeStyle = colour("forecast")();
      ctx.lineWidth = 1.5 * uPlot.pxRatio;
      ctx.fillRect(left, bbox.top, right - left, bbox.height);
      ctx.strokeRect(left, bbox.top, right - left, bbox.height);
      ctx.restore();
    }

    #plot(height, timeAxis, valueAxis, options) {
      const zone = knownZone(this.#data.timeZone);
      const axis = {stroke: colour("muted"), font: "11px Inter, system-ui, sans-serif",
                    grid: {stroke: colour("line"), width: 1}, ticks: {show: false}};
      return new uPlot({
        width: this.#root.clientWidth,
        height,
        padding: [10, 24, 8, 0],
        legend: {show: false},
        tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), zone),
        scales: {x: {time: this.#data.timed}},
        axes: [{...axis, space: 80, size: 36, ...(this.#data.timed && {values: DATE_TICKS}),
                ...timeAxis},
               {...axis, ...valueAxis}],
        cursor: {y: false, points: {show: false}, drag: {setScale: false},
                 bind: {dblclick: () => () => this.zoom(null)}},
        hooks: {setCursor: [(source) => this.#followCursor(source)],
                setSelect: [(source) => this.#zoomToSelection(source)]},
        ...options,
      }, options.series.map(() => []), this.#canvases);
    }

    #followCursor(source) {
      for (const plot of this.#plots) {
        if (plot !== source) plot.setCursor({left: source.cursor.left, top: 0}, false);
      }
      this.#showLegend(source.cursor.idx);
    }

    #zoomToSelection(plot) {
      const {left, width} = plot.select;
      plot.setSelect({width: 0, height: 0}, false);
      if (width < 4) return;
      this.zoom({min: plot.posToVal(left, "x"), max: plot.posToVal(left + width, "x")});
    }

    #indexOf(time) {
      const times = this.#columns[TIME];
      let [low, high] = [0, times.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (times[middle] < time) low = middle + 1;
        else high = middle;
      }
      return low;
    }

    #shadeFuture(plot) {
      const {ctx, bbox} = plot;
      const now = Math.max(bbox.left, plot.valToPos(this.#data.times.at(-1), "x", true));
      ctx.save();
      ctx.fillStyle = colour("hover")();
      ctx.fillRect(now, bbox.top, Math.max(0, bbox.left + bbox.width - now), bbox.height);
      ctx.restore();
    }

    #markAlerts(plot, column) {
      const {ctx, bbox, scales} = plot;
      const pixel = uPlot.pxRatio;
      const [alertColour, cardColour] = [colour("alert")(), colour("card")()];
      ctx.save();
      for (const {time} of this.#data.alerts) {
        if (!(time >= scales.x.min && time <= scales.x.max)) continue;
        const x = plot.valToPos(time, "x", true);
        ctx.fillStyle = alertColour;
        ctx.globalAlpha = 0.3;
        ctx.fillRect(x - pixel / 2, bbox.top, pixel, bbox.height);
        ctx.globalAlpha = 1;
        const y = this.#columns[column][this.#indexOf(time)];
        if (!Number.isFinite(y)) continue;
        ctx.beginPath();
        ctx.arc(x, plot.valToPos(y, "y", true), 4.5 * pixel, 0, 2 * Math.PI);
        ctx.fill();
        ctx.strokeStyle = cardColour;
        ctx.lineWidth = 1.5 * pixel;
        ctx.stroke();
      }
      ctx.restore();
    }

    // The numbers under the cursor, or else those of the latest point.
    #showLegend(cursor) {
      const {name, forecast, timed, timeZone, times} = this.#data;
      const index = cursor ?? this.#indexOf(times.at(-1));
      const at = (column) => entryNear(this.#columns[column], index);
      const key = (kind, label, text) =>
        element("span", `chart-key ${kind}`, label, element("b", "", text));
      const keys = [key("value", name, this.#plots[0].root.hidden ? "" : formatValue(at(VALUE)))];
      if (forecast?.times?.length) {
        keys.push(key("forecast", `${forecast.horizon}-step forecast`, formatValue(at(FORECAST))),
                  key("band", `${plain(100 * forecast.coverage)}% interval`,
                      `${formatValue(at(LOWER))} to ${formatValue(at(UPPER))}`));
      }
      keys.push(key("score", "anomaly score", formatScore(at(SCORE))));
      const time = at(TIME);
      const zone = timed ? knownZone(timeZone) : "";
      const when = time === undefined ? "No points yet" : `${this.#formatTime(time)} ${zone}`;
      this.#legend.replaceChildren(...keys, element("span", "when", when), this.#reset);
    }

    #listAlerts() {
      const {alerts} = this.#data;
      const listed = JSON.stringify([alerts, this.#columns[TIME][0] <= alerts[0]?.time]);
      if (listed === this.#listedAlerts) return;  // Keeps the reader's scroll position and focus.
      this.#listedAlerts = listed;
      if (alerts.length === 0) {
        this.#alertList.replaceChildren(element("span", "muted", "No alerts."));
        return;
      }
      const row = (tag, cells) =>
        element("tr", "", ...cells.map((text, i) => element(tag, i > 1 ? "number" : "", text)));
      const rows = [...alerts].reverse().map((alert) => {
        const {time, reason, value, expected, score} = alert;
        const node = row("td", [this.#formatTime(time), reason, formatValue(value),
                                formatValue(expected), formatScore(score)]);
        if (time >= this.#columns[TIME][0]) {
          node.tabIndex = 0;
          node.onclick = () => this.#zoomAround(time);
          node.onkeydown = (event) => event.key !== "Enter" || node.click();
        }
        return node;
      });
      const head = row("th", ["Alert at", "Reason", "Value", "Expected", "Score"]);
      this.#alertList.replaceChildren(element("div", "", element("table", "",
        element("thead", "", head), element("tbody", "", ...rows))));
    }

    #zoomAround(time) {
      const times = this.#columns[TIME];
      const index = this.#indexOf(time);
      const reach = Math.min(POINTS_AROUND_ALERT, Math.ceil(times.length / 8));
      this.zoom({min: times[Math.max(0, index - reach)],
                 max: times[Math.min(times.length - 1, index + reach)]});
      this.#root.scrollIntoView({block: "nearest"});
    }
  }

  return {chart: (root) => new Chart(root), element, formatValue, formatScore};
})();

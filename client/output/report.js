// Lays out the backtest report from the data that report.cc writes into the page.
"use strict";

(() => {
  const {element, formatValue} = Engram;
  const report = JSON.parse(document.getElementById("data").textContent);
  const [HORIZON, ERROR, NAIVE, RULE, VERDICT, COVERAGE] = [0, 1, 2, 3, 4, 5];

  const tiles = element("div", "tiles");
  const accuracy = element("div", "scroll");
  const plot = element("div");

  function menu(label, choices) {
    const select = element("select", "", ...choices.map((text) => element("option", "", text)));
    select.onchange = show;
    const node = element("label", "muted", `${label} `, select);
    node.hidden = choices.length < 2;
    return {node, select};
  }

  const plural = (count, noun) => `${formatValue(count)} ${noun}${count === 1 ? "" : "s"}`;
  const verdictClass = (text) => text.match(/better|worse/)?.[0] ?? "";

  const seriesMenu = menu("Series",
    report.series.map(({label, alertCount}) => `${label} (${plural(alertCount, "alert")})`));
  const horizonMenu = menu("Forecast",
    report.series[0].forecasts.map(({horizon}) => `${plural(horizon, "step")} ahead`));

  horizonMenu.select.selectedIndex = horizonMenu.select.length - 1;  // Its band is easier to see.

  function showTiles(series, head, row) {
    const tile = (label, figure, note, className = "") =>
      element("div", "tile", element("span", "", label), element("b", className, figure),
              element("small", "", note));
    tiles.replaceChildren(
      tile(head[ERROR], row[ERROR], `at horizon ${row[HORIZON]}`),
      tile(head[VERDICT], row[VERDICT], `${row[RULE]} gets ${row[NAIVE]}`,
           verdictClass(row[VERDICT])),
      tile(head[COVERAGE], row[COVERAGE], "of the values that came"),
      tile("Alerts", formatValue(series.alertCount),
           series.warmingUp ? "the model is still warming up" : `in ${plural(series.rows, "row")}`));
  }

  function showAccuracy(head, rows) {
    const line = (tag, cells) => element("tr", "", ...cells.map((text, i) =>
      element(tag, `${i === HORIZON ? "" : "number"} ${verdictClass(text)}`, text)));
    accuracy.replaceChildren(element("table", "", element("thead", "", line("th", head)),
      element("tbody", "", ...rows.map((row) => line("td", row)))));
  }

  let chart;
  let charted;

  function show() {
    const series = report.series[seriesMenu.select.selectedIndex];
    const choice = Math.max(0, horizonMenu.select.selectedIndex);
    const [head, ...rows] = series.accuracy;
    showTiles(series, head, choice === 0 ? rows[0] : rows.at(-1));
    showAccuracy(head, rows);
    if (charted !== series) {  // Another horizon keeps the zoom; another series starts afresh.
      charted = series;
      plot.replaceChildren(element("div"));
      chart = Engram.chart(plot.firstChild);
    }
    const {name, timed, timeZone} = report;
    chart.update({...series, name, timed, timeZone, forecast: series.forecasts[choice]});
  }

  document.title = `${report.title} – Engram backtest`;
  document.querySelector("main").append(
    element("header", "bar",
      element("div", "", element("h1", "", report.title),
              element("p", "muted", `Engram backtest of ${report.extent}`)),
      seriesMenu.node, horizonMenu.node),
    tiles,
    element("section", "card", plot),
    element("section", "card", element("h2", "", "Accuracy"),
      element("p", "muted",
        "Each forecast was made before its value was seen, and all count, from the first row on. " +
        (report.series[0].forecasts.length > 0
          ? "WAPE is the sum of the absolute errors over the sum of the absolute values."
          : "A miss is a wrong first choice.")),
      accuracy),
    element("p", "muted", report.notes.filter(Boolean).join(" ")));
  show();
})();

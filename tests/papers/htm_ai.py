"""Section 5 of the HTM_AI paper (Niu et al., 2022): HTM_AI against HTM and an LSTM."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from report import Report, spread
from trials import Lab, Rule, Series, Table, stack

HTM = Rule("HTM", "htm")
PRINTED = Rule("HTM_AI as printed", "htm_ai")
SERVED = Rule("HTM_AI as served", "htm_ai", {"temporal_memory.as_printed": 0})
RULES = [HTM, PRINTED, SERVED]

OMEGAS = [3.5, 4.0, 4.5, 5.0]
ALPHAS = [0.1, 0.3, 0.5, 0.7, 0.9]
PAPER_ACCURACY = {"Traffic": 0.978, "Taxi": 0.982}

# Seeds on a short series and on a long one. The paper has 20 throughout, which would take hours.
SEEDS = {"main": (20, 20), "sweep": (3, 2), "grid": (1, 1), "lstm": (3, 2)}
STRIDE = 25  # Precision is measured at one point in this many.


def seeds(series: Series, kind: str) -> int:
    return SEEDS[kind][len(series.values) > 5000]


def with_omega(rule: Rule, omega: float) -> Rule:
    changed = rule.but({} if omega == 4.5 else {"temporal_memory.omega": omega})
    return Rule(f"{rule.label}, ω = {omega}", rule.name, changed.parameters)


@dataclass
class Experiments:
    lab: Lab
    report: Report
    datasets: list[Series]
    with_lstm: bool

    def run(self) -> None:
        self.report.write(f"# HTM_AI, at {self.lab.epochs} epochs")
        self.compare()
        self.plot_epochs()
        self.plot_forecasts()
        self.race()
        self.sweep_omega()
        self.sweep("Columns", "pooler.columns", [256, 512, 1024], "sweep")
        self.sweep("Cells", "temporal_memory.cells_per_column", [8, 16, 24], "sweep")
        self.sweep("Mistake decrement", "temporal_memory.mistake_decrement", [0.004], "grid")
        self.grid()

    def seed_counts(self, kind: str) -> str:
        counts = [f"{s.name} {len(self.lab.seeds(seeds(s, kind)))}" for s in self.datasets]
        return "seeds: " + ", ".join(counts)

    def train(self, rule: Rule, series: Series, kind: str, decode: bool = True) -> Table:
        horizon = series.horizon if decode else 0
        rule = rule.but({"epochs": self.lab.epochs, "stride": STRIDE, "horizon": horizon})
        return self.lab.trials("epochs", rule, series, seeds(series, kind))

    def contenders(self, series: Series) -> dict[str, Table]:
        results = {rule.label: self.train(rule, series, "main") for rule in RULES}
        if self.with_lstm:
            command = [sys.executable, str(Path(__file__).with_name("lstm.py"))]
            arguments = [str(series.horizon), str(self.lab.epochs)]
            runs = self.lab.seeds(seeds(series, "lstm"))
            results["LSTM"] = stack(
                [self.lab.run(command, [*arguments, str(seed)], series) for seed in runs]
            )
        return results

    def compare(self) -> None:
        rows = []
        for series in self.datasets:
            results = self.contenders(series)
            for label, result in results.items():
                row = [series.name, label, str(len(result["rmse"]))]
                for measure in ["accuracy", "precision"]:
                    if measure not in result:
                        row += ["", ""]
                        continue
                    last = result[measure][:, -1]
                    lead = last - results[HTM.label][measure][:, -1]
                    row += [spread(last, 4), "" if label == HTM.label else spread(lead, 4)]
                segments = f"{result['segments'][:, -1].mean():.0f}" if "segments" in result else ""
                rows.append([*row, segments, spread(result["rmse"][:, -1], 0)])
            values = np.array(series.values)
            errors = values[series.horizon :] - values[: -series.horizon]
            rows.append([series.name, "Last value", *[""] * 6, f"{np.mean(errors**2) ** 0.5:.0f}"])
            for rule in [PRINTED, SERVED]:
                target = PAPER_ACCURACY.get(series.name, 0.95)
                self.report.check(
                    results[rule.label]["accuracy"][:, -1].mean() >= target,
                    f"{rule.label} reaches {target} on {series.name}",
                )
        header = ["Series", "Rule", "Seeds", "Accuracy", "Lead", "Precision", "Lead"]
        self.report.table("Against HTM, at ω = 4.5", [*header, "Segments", "RMSE"], rows)

    def plot_epochs(self) -> None:
        with self.report.plot("htm_ai_epochs", len(self.datasets), 3) as grid:
            for series, row in zip(self.datasets, grid, strict=True):
                for label, result in self.contenders(series).items():
                    for title, axes in zip(["Accuracy", "Precision", "RMSE"], row, strict=True):
                        samples = result.get(title.lower(), result["rmse"] * np.nan)
                        epochs, mean, sd = result["epoch"][0], samples.mean(0), samples.std(0)
                        axes.plot(epochs, mean, label=label)
                        axes.fill_between(epochs, mean - sd, mean + sd, alpha=0.2)
                        axes.set(title=f"{series.name}: {title}", xlabel="Epoch")

    def plot_forecasts(self) -> None:
        """Section 5.5: the end of the last epoch, from the seed whose error is most typical."""
        with self.report.plot("htm_ai_forecasts", len(self.datasets), 1) as grid:
            for series, (axes,) in zip(self.datasets, grid, strict=True):
                points = np.arange(len(series.values))[-336:]
                axes.plot(points, np.array(series.values)[points], "k", label="True")
                results = self.contenders(series)
                for label, colour in [(PRINTED.label, "C1"), ("LSTM", "C3")]:
                    if label in results:
                        errors = results[label]["rmse"][:, -1]
                        forecast = results[label]["forecast"][abs(errors - errors.mean()).argmin()]
                        axes.plot(points, forecast[points], colour, linewidth=1, label=label)
                axes.set(title=f"{series.name}, horizon {series.horizon}", xlabel="Point")

    def race(self) -> None:
        rules = [HTM, *(with_omega(rule, omega) for rule in [PRINTED, SERVED] for omega in OMEGAS)]
        rows = []
        for series in self.datasets:
            results = [
                self.lab.trials(
                    "race", rule.but({"epochs": self.lab.epochs}), series, seeds(series, "main")
                )
                for rule in rules
            ]
            for rule, result in zip(rules, results, strict=True):
                seconds = result["seconds"].mean(0)
                ratios = seconds / results[0]["seconds"].mean(0)
                cells = zip(result["points"].mean(0), seconds * 1000, ratios, strict=True)
                texts = [f"{n:.0f}, {ms:.1f} ms, {ratio:.2f}" for n, ms, ratio in cells]
                rows.append([series.name, rule.label, *texts])
        self.report.table(
            "Training to reach an accuracy: points, CPU time, and time relative to HTM "
            f"({self.seed_counts('main')})",
            ["Series", "Rule", "0.80", "0.85", "0.90", "0.95"],
            rows,
        )

    def sweep_omega(self) -> None:
        rows = []
        with self.report.plot("htm_ai_omega", 2 * len(self.datasets), 3) as grid:
            cases = [(series, rule) for series in self.datasets for rule in [PRINTED, SERVED]]
            for (series, form), row in zip(cases, grid, strict=True):
                for rule in [HTM, *(with_omega(form, omega) for omega in OMEGAS)]:
                    result = self.train(rule, series, "sweep")
                    for title, axes in zip(["Accuracy", "Precision", "RMSE"], row, strict=True):
                        axes.plot(
                            result["epoch"][0], result[title.lower()].mean(0), label=rule.label
                        )
                        axes.set(title=f"{series.name}, {form.label}: {title}", xlabel="Epoch")
                    if rule != HTM:
                        rmse = spread(result["rmse"][:, -1], 0)
                        rows.append([series.name, rule.label, summary(result), rmse])
        title = f"ω ({self.seed_counts('sweep')})"
        self.report.table(title, ["Series", "Rule", "Accuracy / precision", "RMSE"], rows)

    def sweep(self, title: str, parameter: str, values: list[float], kind: str) -> None:
        rows = []
        for series in self.datasets:
            for rule in RULES:
                results = [
                    self.train(rule.but({parameter: v}), series, kind, False) for v in values
                ]
                results.append(self.train(rule, series, kind))
                rows.append([series.name, rule.label, *map(summary, results)])
        self.report.table(
            f"{title}: accuracy / precision ({self.seed_counts(kind)})",
            ["Series", "Rule", *map(str, values), "Preset"],
            rows,
        )

    def grid(self) -> None:
        rows = []
        for series in self.datasets:
            for form in [PRINTED, SERVED]:
                for alpha in ALPHAS:
                    rules = [with_omega(form, w).but({"pooler.alpha": alpha}) for w in OMEGAS]
                    results = [self.train(rule, series, "grid", False) for rule in rules]
                    rows.append([series.name, form.label, str(alpha), *map(summary, results)])
        self.report.table(
            f"α and ω: accuracy / precision ({self.seed_counts('grid')})",
            ["Series", "Rule", "α", *(f"ω = {omega}" for omega in OMEGAS)],
            rows,
        )


def summary(result: Table) -> str:
    return f"{spread(result['accuracy'][:, -1], 4)} / {result['precision'][:, -1].mean():.2f}"

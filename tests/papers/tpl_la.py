"""Section 4 of the TPL_LA paper (Li et al., 2021): replaying a sequence after learning it."""

from collections.abc import Iterable

import numpy as np
from report import Report, spread
from trials import Array, Lab, Rule, Series, Table

TPL_LA = Rule("TPL_LA", "tpl_la")
TPL_CONNECTED = Rule("TPL, 0.8", "htm")
TPL_DISCONNECTED = Rule("TPL, 0.7", "htm", {"temporal_memory.initial_permanence": 0.7})
TPL_REPEATED = Rule("TPL, 0.7, 100 passes", "htm", {**TPL_DISCONNECTED.parameters, "epochs": 100})

PI_DIGITS = "14159265358979323846264338327950288419716939937510"
SHORT_SEEDS = 20
LONG_SEEDS = 3
LONG_STRIDE = 10  # On the long sequences, precision is measured at one step in this many.


def symbols(name: str, values: Iterable[float]) -> Series:
    listed = list(values)
    return Series(name, listed, [0] * len(listed))


def scores(result: Table) -> tuple[Array, Array, Array]:
    """MR, MP and F1, for each seed."""
    recall, precision = result["recall"].mean(1), np.nanmean(result["precision"], 1)
    return recall, precision, 2 * recall * precision / np.maximum(recall + precision, 1e-12)


def run(lab: Lab, report: Report, taxi: Series) -> None:
    short = [symbols("π", map(int, PI_DIGITS)), symbols("211…113", [2, *[1] * 48, 3])]
    long = [symbols(f"{taxi.name} / {n}", (v // n for v in taxi.values)) for n in [1, 10, 100]]
    short_rules = [TPL_DISCONNECTED, TPL_REPEATED, TPL_CONNECTED, TPL_LA]

    def replay(rule: Rule, series: Series) -> Table:
        stride, seeds = (1, SHORT_SEEDS) if series in short else (LONG_STRIDE, LONG_SEEDS)
        return lab.trials("replay", rule.but({"stride": stride}), series, seeds)

    report.write("# TPL_LA")
    rows = []
    for series in short + long:
        f1 = {}
        for rule in short_rules if series in short else [TPL_DISCONNECTED, TPL_CONNECTED, TPL_LA]:
            measures = scores(replay(rule, series))
            rows.append([series.name, rule.label, str(len(measures[0])), *map(spread, measures)])
            f1[rule.label] = measures[-1].mean()
        ours = f1[TPL_LA.label]
        report.check(ours >= 0.98, f"TPL_LA reaches an F1 of 0.98 on {series.name}")
        report.check(ours >= max(f1.values()), f"TPL_LA is not behind TPL on {series.name}")
    report.table("Replay", ["Sequence", "Rule", "Seeds", "MR", "MP", "F1"], rows)

    with report.plot("tpl_la_steps", len(short), len(short_rules)) as grid:
        for series, row in zip(short, grid, strict=True):
            for rule, axes in zip(short_rules, row, strict=True):
                result = replay(rule, series)
                axes.bar(result["step"][0], result["recall"][0], alpha=0.4, label="Recall")
                axes.plot(result["step"][0], result["precision"][0], "C1.", label="Precision")
                axes.set(title=f"{series.name}: {rule.label}", xlabel="Step", ylim=(-0.05, 1.05))

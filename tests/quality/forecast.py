"""Scores forecasts against the best naive rule for each series and horizon.

The rules are the last value, the value a day or a week earlier (for daily data, a week or a year),
and zero, which wins on sparse counts.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean, median_low

from series import Row, Series, backtest_all, number

HORIZONS = (1, 5, 24)
DAY = 86400


@dataclass(frozen=True)
class Score:
    wape: float  # Sum of absolute errors over sum of absolute values, in percent.
    ratio: float  # Absolute error over the best naive rule's.
    coverage: float  # Share of values inside the interval, in percent.
    interval_ratio: float  # Winkler score of the 90% interval over the best naive rule's.


def winkler(lower: float, upper: float, actual: float) -> float:
    return upper - lower + 20 * max(lower - actual, actual - upper, 0)


def naive_errors(series: Series, pairs: Sequence[tuple[int, int]], period: int) -> list[float]:
    """Errors of repeating the value whole periods before the target; 0 means the last value."""
    errors = []
    for now, target in pairs:
        source = now
        if period:
            periods_back = -((series.times[now] - series.times[target]) // period)
            then = series.times[target] - periods_back * period
            source = max(bisect_right(series.times, then) - 1, 0)
        errors.append(series.values[target] - series.values[source])
    return errors


def score(series: Series, rows: Sequence[Row], horizon: int, first_row: int) -> Score:
    """Scores every forecast whose target time has a row at or after `first_row`."""
    times = series.times
    interval = median_low(b - a for a, b in pairwise(times))
    row_at = {time: index for index, time in enumerate(times)}
    targets = ((now, row_at.get(time + horizon * interval, -1)) for now, time in enumerate(times))
    pairs = [(now, target) for now, target in targets if target >= first_row]

    periods = (0, DAY, 7 * DAY) if interval < DAY else (0, 7 * DAY, 364 * DAY)
    rules = [naive_errors(series, pairs, period) for period in periods]
    rules.append([series.values[target] for _, target in pairs])
    naive = sorted(min(rules, key=lambda errors: sum(map(abs, errors))))
    low, high = naive[len(naive) // 20], naive[-len(naive) // 20]

    error = total = covered = interval_score = 0.0
    for now, target in pairs:
        actual = series.values[target]
        point, lower, upper = (
            number(series, rows[now], f"{name}_{horizon}")
            for name in ("forecast", "lower", "upper")
        )
        if not lower <= point <= upper:
            raise SystemExit(f"{series.name}: row {now}: {lower}, {point}, {upper} out of order")
        error += abs(actual - point)
        total += abs(actual)
        covered += lower <= actual <= upper
        interval_score += winkler(lower, upper, actual)
    return Score(
        wape=100 * error / total,
        ratio=error / sum(map(abs, naive)),
        coverage=100 * covered / len(pairs),
        interval_ratio=interval_score / sum(winkler(low, high, e) for e in naive),
    )


def judge(engram: str, data: Path, flags: Sequence[str]) -> dict[str, float]:
    """Scores the second half of each series in forecast/, and of NAB's taxi file if present."""
    paths = [*data.glob("forecast/*.csv"), *data.glob("nab/*/nyc_taxi.csv")]
    horizons = ["--horizons", ",".join(map(str, HORIZONS))]
    scores: list[Score] = []
    figures: dict[str, float] = {}
    print(f"{'series':44}" + "".join(f"  h={h:<2} WAPE ratio cover" for h in HORIZONS))
    for series, rows in backtest_all(engram, paths, [*horizons, *flags]):
        own = {h: score(series, rows, h, len(rows) // 2) for h in HORIZONS}
        cells = (f"  {s.wape:9.2f} {s.ratio:5.2f} {s.coverage:5.1f}" for s in own.values())
        print(f"{series.name:44}" + "".join(cells))
        scores += own.values()
        if series.name.endswith("nyc_taxi.csv"):
            figures["taxi_wape"] = own[5].wape
    return figures | {
        "ratio": geometric_mean(s.ratio for s in scores),
        "worst_ratio": max(s.ratio for s in scores),
        "interval_ratio": geometric_mean(s.interval_ratio for s in scores),
        "coverage": fmean(s.coverage for s in scores),
        "lowest_coverage": min(s.coverage for s in scores),
    }

"""Scores `anomaly_score` and `alert` on series with a label on every point."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean, median

from series import alert_rows, backtest_all, number, warm_up_rows

EARLY_ROWS, LATE_ROWS = 2, 10  # How far outside its labels an alert still finds an event.


def average_precision(scores: Sequence[float], labels: Sequence[bool]) -> float:
    """Area under the precision-recall curve, point by point, with no point adjustment."""
    seen = found = 0
    area = 0.0
    for _, tied in groupby(
        sorted(zip(scores, labels, strict=True), reverse=True), key=lambda pair: pair[0]
    ):
        hits = [label for _, label in tied]
        seen += len(hits)
        found += sum(hits)
        area += sum(hits) * found / seen
    return area / found


def events(labels: Sequence[bool], start: int) -> list[range]:
    """The rows in which an alert finds each event. Events whose rows touch are one event."""
    found: list[range] = []
    for row in (row for row in range(start, len(labels)) if labels[row]):
        first = row - EARLY_ROWS
        if found and first <= found[-1].stop:
            first = found.pop().start
        found.append(range(first, row + LATE_ROWS + 1))
    return found


def judge(
    engram: str, data: Path, flags: Sequence[str], folder: str = "anomaly"
) -> dict[str, float]:
    """Scores each folder of `folder` by itself, then averages the folders.

    The first alert in an event finds it. Every other alert is false, a repeat included.
    """
    delays: list[int] = []
    precisions: defaultdict[str, list[float]] = defaultdict(list)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for series, rows in backtest_all(engram, data.glob(f"{folder}/*/*.csv"), flags):
        source, start = series.name.split("/")[0], warm_up_rows(len(rows))
        spans = events(series.labels, start)
        alerts = [row for row in alert_rows(rows) if row >= start]
        hits = ([row - span.start - EARLY_ROWS for row in alerts if row in span] for span in spans)
        found = [own[0] for own in hits if own]
        delays += found
        counts[source].update(events=len(spans), found=len(found), false=len(alerts) - len(found))
        scores = [number(series, row, "anomaly_score") for row in rows[start:]]
        if min(scores) < 0 or max(scores) > 1:
            raise SystemExit(f"{series.name}: anomaly_score must lie between 0 and 1")
        if spans:
            precisions[source].append(average_precision(scores, series.labels[start:]))
    f1 = {s: 2 * c["found"] / (c["found"] + c["events"] + c["false"]) for s, c in counts.items()}
    for source, count in counts.items():
        print(
            f"{source:12} average precision {fmean(precisions[source]):.3f}, F1 {f1[source]:.3f}:"
            f" found {count['found']} of {count['events']} events, {count['false']} false alerts"
        )
    return {
        "average_precision": fmean(map(fmean, precisions.values())),
        "event_f1": fmean(f1.values()),
        "median_delay_rows": median(delays or [0]),
    }

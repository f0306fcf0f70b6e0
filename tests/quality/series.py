"""Reads the data sets, and replays them through `engram backtest`."""

import csv
import io
import math
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

Row = dict[str, str]


@dataclass(frozen=True)
class Series:
    name: str
    times: list[int]  # Seconds since the epoch.
    values: list[float]  # Of the first field.
    labels: list[bool]  # Empty when the file has none.
    others: tuple[list[float], ...] = ()  # The values of each further field.

    def as_csv(self) -> str:
        """The series as the product sees it: no labels and no file name."""
        header = ",".join(["timestamp", *self.fields()])
        rows = zip(self.times, zip(self.values, *self.others, strict=True), strict=True)
        return f"{header}\n" + "".join(
            f"{format_time(t)},{','.join(map(repr, v))}\n" for t, v in rows
        )

    def fields(self) -> list[str]:
        return ["value", *(f"value{i + 2}" for i in range(len(self.others)))]


def parse_time(text: str) -> int:
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def format_time(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ")[:19]


def read_series(path: Path) -> Series:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    first, *others = (
        [float(row[name]) for row in rows] for name in rows[0] if name not in ("timestamp", "label")
    )
    return Series(
        name=f"{path.parent.name}/{path.name}",
        times=[parse_time(row["timestamp"]) for row in rows],
        values=first,
        labels=[row["label"] == "1" for row in rows if "label" in row],
        others=tuple(others),
    )


def backtest(engram: str, series: Series, flags: Sequence[str] = ()) -> list[Row]:
    """Returns the product's output row for each input row."""
    command = [engram, "backtest", "-", *flags]
    if series.others:
        command += [f"--value-column={name}" for name in series.fields()]
    run = subprocess.run(command, input=series.as_csv(), capture_output=True, text=True)
    if run.returncode != 0:
        raise SystemExit(f"{series.name}: exit {run.returncode}: {run.stderr.strip()[-300:]}")
    rows = list(csv.DictReader(io.StringIO(run.stdout)))
    if len(rows) != len(series.times):
        raise SystemExit(f"{series.name}: {len(series.times)} rows in, {len(rows)} rows out")
    return rows


def number(series: Series, row: Row, column: str) -> float:
    try:
        if math.isfinite(value := float(row[column])):
            return value
    except (KeyError, ValueError):
        pass
    raise SystemExit(f"{series.name}: {column} is not a finite number in {row}")


def check_no_look_ahead(engram: str, series: Series, rows: list[Row], flags: Sequence[str]) -> None:
    for count in (len(rows) // 7, len(rows) * 3 // 5):
        others = tuple(values[:count] for values in series.others)
        part = Series(series.name, series.times[:count], series.values[:count], [], others)
        if backtest(engram, part, flags) != rows[:count]:
            raise SystemExit(f"{series.name}: rows after {count} change the results before them")


def backtest_all(
    engram: str, paths: Iterable[Path], flags: Sequence[str]
) -> list[tuple[Series, list[Row]]]:
    all_series = [read_series(path) for path in sorted(paths)]
    if not all_series:
        raise SystemExit("no data files found")
    with ThreadPoolExecutor(max_workers=2) as pool:
        results = list(
            zip(all_series, pool.map(lambda s: backtest(engram, s, flags), all_series), strict=True)
        )
    for series, rows in results[:: len(results) // 3 + 1]:
        check_no_look_ahead(engram, series, rows, flags)
    return results


def alert_rows(rows: Sequence[Row]) -> list[int]:
    if any(row["alert"] not in ("0", "1") for row in rows):
        raise SystemExit("alert must be 0 or 1")
    return [index for index, row in enumerate(rows) if row["alert"] == "1"]


def warm_up_rows(count: int) -> int:
    """Rows that anomaly scoring ignores: NAB's probation period."""
    return min(int(0.15 * count), 750)

"""The papers' series, and a way to run trials on them through engram_experiment."""

import csv
import hashlib
import io
import math
import random
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]
Table = dict[str, Array]  # Columns by name.
Parameters = Mapping[str, float]


@dataclass(frozen=True)
class Series:
    name: str
    values: list[float]
    times_of_day: list[float]  # In [0, 1).
    horizon: int = 1

    def text(self) -> str:
        return "".join(f"{v} {t}\n" for v, t in zip(self.values, self.times_of_day, strict=True))


def read_series(name: str, path: Path, horizon: int) -> Series:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    times = [datetime.fromisoformat(row["timestamp"]) for row in rows]
    values = [float(row["value"]) for row in rows]
    return Series(name, values, [(t.hour + t.minute / 60) / 24 for t in times], horizon)


def simulate_series(name: str, period: int, horizon: int) -> Series:
    """A noisy daily cycle of `period` points."""
    noise = random.Random(period)
    times = [i % period / period for i in range(600)]
    values = [15000 + 9000 * math.sin(2 * math.pi * t) + noise.gauss(0, 800) for t in times]
    return Series(name, values, times, horizon)


@dataclass(frozen=True)
class Rule:
    label: str
    name: str  # As engram_experiment knows it.
    parameters: Parameters = field(default_factory=dict)

    def but(self, parameters: Parameters) -> "Rule":
        return Rule(self.label, self.name, {**self.parameters, **parameters})


@dataclass(frozen=True)
class Lab:
    program: Path
    cache: Path  # Finished trials are kept here, so that a run can be taken up again.
    epochs: int
    most_seeds: int

    def seeds(self, wanted: int) -> range:
        return range(1, min(wanted, self.most_seeds) + 1)

    def trial(self, kind: str, rule: Rule, series: Series, seed: int) -> Table:
        parameters: Parameters = {
            **rule.parameters,
            "pooler.seed": seed,
            "temporal_memory.seed": seed,
        }
        arguments = [kind, rule.name, *(f"{k}={v}" for k, v in sorted(parameters.items()))]
        return self.run([str(self.program)], arguments, series)

    def trials(self, kind: str, rule: Rule, series: Series, seeds: int) -> Table:
        """Each column with one row for each seed."""
        return stack([self.trial(kind, rule, series, seed) for seed in self.seeds(seeds)])

    def run(self, command: list[str], arguments: list[str], series: Series) -> Table:
        """Runs a command that ends in a file's path, and reads the CSV tables that it prints."""
        points = series.text()
        key = Path(command[-1]).read_bytes() + repr((arguments, points)).encode()
        kept = self.cache / f"{hashlib.sha256(key).hexdigest()[:24]}.csv"
        if not kept.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            output = subprocess.check_output(command + arguments, input=points, text=True)
            kept.write_text(output)
        columns: Table = {}
        for text in kept.read_text().split("\n\n"):
            header, rows = text.split("\n", 1)
            numbers = np.loadtxt(io.StringIO(rows), delimiter=",", ndmin=2)
            columns.update(zip(header.split(","), numbers.T, strict=True))
        return columns


def stack(tables: list[Table]) -> Table:
    return {name: np.array([table[name] for table in tables]) for name in tables[0]}

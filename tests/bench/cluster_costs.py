#!/usr/bin/python3
"""Measures what a point and a snapshot cost on the embedded store and on PostgreSQL.

It starts its own servers and database, and feeds them simulated points.
"""

import contextlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support.api import pb  # noqa: E402
from support.cluster import Cluster  # noqa: E402
from support.paths import ENGRAM  # noqa: E402
from support.postgres import Postgres  # noqa: E402
from support.server import Server, eventually  # noqa: E402
from support.web import scrape  # noqa: E402

SECONDS = 8
WORKLOADS = {
    "one model, batches": ["--models", "1"],
    "2,000 models, a point each": ["--models", "2000", "--batch", "1"],
}


class Meter(NamedTuple):
    seconds: float
    points: float
    node_cpu: float
    database_cpu: float
    wal_bytes: float

    def since(self, start: "Meter") -> "Meter":
        return Meter(*(now - then for now, then in zip(self, start, strict=True)))


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or not."""
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    seconds = ticks / 100
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            seconds += cpu_seconds(int(child))
    return seconds


def points_of(node: Server) -> float:
    return sum(n for name, n in scrape(node).items() if name.startswith("engram_points_total"))


class Rig:
    """Some nodes on PostgreSQL or, if there are none, one server on the embedded store."""

    def __init__(self, postgres: Postgres, directory: Path, nodes: int) -> None:
        self.servers: list[Server] = []
        self._postgres = postgres
        self._directory = directory
        self._cluster = Cluster(postgres, self._start)
        for _ in range(nodes):
            self._cluster.add()
        self._cluster.settle() if nodes else self._start()

    def read(self) -> Meter:
        ((wal,),) = self._cluster.query("SELECT pg_current_wal_lsn() - '0/0'")
        points = sum(points_of(server) for server in self.servers)
        cpu = sum(cpu_seconds(server.process.pid) for server in self.servers)
        return Meter(time.monotonic(), points, cpu, cpu_seconds(self._postgres.pid), float(wal))

    def _start(self, env: dict[str, str] | None = None) -> Server:
        directory = self._directory / str(len(self.servers))
        self.servers.append(Server(directory, "--metrics-max-models", 0, env=env).start())
        return self.servers[-1]


@contextlib.contextmanager
def running(postgres: Postgres, nodes: int) -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as directory:
        rig = Rig(postgres, Path(directory), nodes)
        try:
            yield rig
        finally:
            for server in rig.servers:
                server.close()


def measure_points(rig: Rig, flags: list[str]) -> Meter:
    """Counts only the middle of a run, so that creating and deleting the models are left out."""
    command = [ENGRAM, "bench", "--server", rig.servers[0].address, f"--duration={SECONDS + 4}s"]
    before = rig.read().points
    with subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL):
        eventually(lambda: rig.read().points > before + 20_000)
        start = rig.read()
        time.sleep(SECONDS)
        return rig.read().since(start)


def report_snapshots(rig: Rig) -> None:
    """An import stores one snapshot."""
    node, count, noise = rig.servers[0], 200, random.Random(1)
    for start in range(0, 50_000, 5000):
        values = [i % 1440 + noise.gauss(0, 100) for i in range(start, start + 5000)]
        node.observe("grown", values, start=60 * start, omit_results=True)
    parts = node.models.ExportModel(pb.ExportModelRequest(name="grown"))
    file = b"".join(part.chunk for part in parts)
    start_meter = rig.read()
    for i in range(count):
        node.models.ImportModel(iter([pb.ImportModelRequest(name=f"copy{i}", chunk=file)]))
    used = rig.read().since(start_meter)
    memory = node.models.GetModel(pb.GetModelRequest(name="grown")).memory_bytes
    print(
        f"A grown default model takes {memory >> 10} KiB in memory and {len(file) >> 10} KiB saved."
        f"\nStoring it takes {used.node_cpu / count * 1e3:.1f} ms of the node,"
        f" {used.database_cpu / count * 1e3:.1f} ms of PostgreSQL"
        f" and {used.wal_bytes / count / 1024:.0f} KiB of WAL."
    )


def main() -> None:
    with contextlib.closing(Postgres()) as postgres:
        print(f"{'':40}  points/s  node µs  PostgreSQL µs  WAL bytes")
        for title, flags in WORKLOADS.items():
            for store, nodes in {"embedded": 0, "1 node": 1, "3 nodes": 3}.items():
                with running(postgres, nodes) as rig:
                    used = measure_points(rig, flags)
                print(
                    f"{title:29} {store:10} {used.points / used.seconds:9.0f}"
                    f" {used.node_cpu / used.points * 1e6:8.1f}"
                    f" {used.database_cpu / used.points * 1e6:14.1f}"
                    f" {used.wal_bytes / used.points:10.0f}",
                    flush=True,
                )
        with running(postgres, 1) as rig:
            report_snapshots(rig)


if __name__ == "__main__":
    main()

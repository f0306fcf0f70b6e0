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
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support.api import pb, points  # noqa: E402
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
        self.cluster = Cluster(postgres, self._start)
        for _ in range(nodes):
            self.cluster.add()
        self.cluster.settle() if nodes else self._start()

    def read(self) -> Meter:
        ((wal,),) = self.cluster.query("SELECT pg_current_wal_lsn() - '0/0'")
        taken = sum(points_of(server) for server in self.servers)
        cpu = sum(cpu_seconds(server.process.pid) for server in self.servers)
        return Meter(time.monotonic(), taken, cpu, cpu_seconds(self._postgres.pid), float(wal))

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


def report_snapshots(rig: Rig, preset: str) -> None:
    """An import stores one snapshot."""
    node, count, noise = rig.servers[0], 200, random.Random(1)
    spec = {"config": {"preset": preset}}
    for start in range(0, 50_000, 5000):
        values = [i % 1440 + noise.gauss(0, 100) for i in range(start, start + 5000)]
        node.observe(preset, values, start=60 * start, spec=spec, omit_results=True)
    parts = node.models.ExportModel(pb.ExportModelRequest(name=preset))
    file = b"".join(part.chunk for part in parts)
    before = rig.read()
    for i in range(count):
        node.models.ImportModel(iter([pb.ImportModelRequest(name=f"{preset}{i}", chunk=file)]))
    used = rig.read().since(before)
    memory = node.models.GetModel(pb.GetModelRequest(name=preset)).memory_bytes
    print(
        f"A grown {preset} model: {memory >> 10} KiB in memory, {len(file) >> 10} KiB saved;"
        f" storing it takes {used.node_cpu / count * 1e3:.1f} ms of the node,"
        f" {used.database_cpu / count * 1e3:.1f} ms of PostgreSQL"
        f" and {used.wal_bytes / count / 1024:.0f} KiB of WAL."
    )


def report_cold_pages(rig: Rig) -> None:
    """The first change to a page after a checkpoint puts all of it in the WAL. A large cluster has
    so many pages that most changes are first ones, which forced checkpoints imitate."""
    node, models, rounds = rig.servers[0], 1000, 300
    spec = {"config": {"preset": "compact"}}

    def feed(step: int) -> None:
        batch = {"points": points([step + 0.5], start=60 * step), "spec": spec}
        batches = [{"model": f"series {i}", **batch} for i in range(models)]
        node.predictions.Observe(pb.ObserveRequest(batches=batches))

    def wal_of(action: Callable[[], object]) -> float:
        rig.cluster.query("CHECKPOINT")
        before = rig.read()
        action()
        return rig.read().since(before).wal_bytes

    for step in range(rounds):
        feed(step)
    ((size,),) = rig.cluster.query("SELECT pg_total_relation_size('engram.log')")
    append = wal_of(lambda: feed(rounds))
    trim = wal_of(lambda: node.models.DeleteModel(pb.DeleteModelRequest(name="series 0")))
    print(
        f"A log row of one point: {int(size) / models / rounds:.0f} bytes on disk; after a"
        f" checkpoint, {append / models:.0f} bytes of WAL to add and {trim / rounds:.0f} to trim."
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
            report_cold_pages(rig)
            for preset in ("default", "compact"):
                report_snapshots(rig, preset)


if __name__ == "__main__":
    main()

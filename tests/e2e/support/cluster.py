"""Nodes that share a database, and clients that keep them busy."""

import itertools
import math
import subprocess
import threading
import time

from support.api import START
from support.paths import ENGRAM, clean_env
from support.server import PATIENCE, eventually


class Cluster:
    def __init__(self, postgres, start_server):
        self.url = postgres.empty_database()
        self.nodes = []
        self.query = postgres.query
        self._start_server = start_server

    def add(self, *flags, env=None, **options):
        env = {"ENGRAM_POSTGRES": self.url, **(env or {})}
        self.nodes.append(self._start_server(*flags, env=env, **options))
        return self.nodes[-1]

    def settle(self):
        """Waits until the nodes that are running serve all the shards, in even shares."""
        running = {node.address for node in self.nodes if node.process.poll() is None}

        def is_even():
            rows = self.query(
                "SELECT address, count(*) FROM engram.shards JOIN engram.nodes ON owner = id "
                "WHERE serving AND lease_end > now() GROUP BY address"
            )
            counts = [int(count) for address, count in rows if address in running]
            return (
                len(counts) == len(running) and sum(counts) == 256 and max(counts) - min(counts) < 2
            )

        eventually(is_even)

    def owners(self):
        """The node of each model, by name."""
        rows = self.query(
            "SELECT convert_from(name, 'UTF8'), address FROM engram.entries "
            "JOIN engram.shards USING (shard) JOIN engram.nodes ON owner = id"
        )
        by_address = {node.address: node for node in self.nodes}
        return {name: by_address[address] for name, address in rows}


class Feed:
    """An `engram stream` of several series, which is given new rows until it is finished."""

    SERIES = 8

    def __init__(self, name, servers, output):
        self._name = name
        self._output = output
        self._rows = ["timestamp,sensor,value\n"]
        self._stopping = threading.Event()
        with output.open("w") as file:
            self._process = subprocess.Popen(
                self._command(servers),
                stdin=subprocess.PIPE,
                stdout=file,
                env=clean_env(),
                text=True,
            )
        self._thread = threading.Thread(target=self._pour, daemon=True)
        self._thread.start()

    def catch_up(self):
        """Waits for the results of rows that are yet to be sent."""
        target = len(self._rows) + 100

        def has_printed():
            assert self._process.poll() is None
            return self._output.read_bytes().count(b"\n") > target

        eventually(has_printed)

    def finish(self):
        self._stopping.set()
        self._thread.join(PATIENCE)
        assert self._process.wait(PATIENCE) == 0
        return self._output.read_text()

    def replay(self, server):
        """The output for the same rows from another server."""
        rows = "".join(self._rows)
        return subprocess.check_output(
            self._command([server]), input=rows, env=clean_env(), text=True
        )

    def close(self):
        self._stopping.set()
        self._process.kill()
        self._process.wait()

    def _command(self, servers):
        addresses = ",".join(server.address for server in servers)
        return [
            ENGRAM,
            "stream",
            self._name,
            "-",
            "--series-column",
            "sensor",
            "--server",
            addresses,
        ]

    def _pour(self):
        with self._process.stdin as pipe:
            pipe.write(self._rows[0])
            for step in itertools.takewhile(
                lambda _: not self._stopping.is_set(), itertools.count()
            ):
                for sensor in range(self.SERIES):
                    value = round(100 + 50 * math.sin(step / (3 + sensor)) + step * step % 7, 2)
                    self._rows.append(f"{START + 60 * step},s{sensor},{value}\n")
                    pipe.write(self._rows[-1])
                pipe.flush()
                time.sleep(0.02)

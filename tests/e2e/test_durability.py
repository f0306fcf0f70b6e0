"""A server that is killed, or runs out of disk, loses no point and learns none twice."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.api import pb
from support.load import FULL_SIZE, engram, metric, output_of
from support.server import PATIENCE, Server, eventually

KILLS = 100 if FULL_SIZE else 4
ROWS_PER_KILL = 1500
MODELS = {
    "default": [],
    "compact": ["--preset", "compact"],
    "wide": ["--horizons", "1-12"],
}


class Stream:
    """An `engram stream` that takes its rows from a pipe, so that the test sets the pace."""

    def __init__(self, server, name, rows, directory):
        self.name = name
        self._rows = output_of("simulate", "--rows", rows, "--seed", len(name))
        self._lines = self._rows.splitlines(keepends=True)
        self._output = directory / f"{name}.csv"
        self._feeder = ThreadPoolExecutor(1)
        with self._output.open("wb") as output:
            arguments = ["stream", name, "-", "--server", server.address, *MODELS[name]]
            self.process = engram(*arguments, stdin=subprocess.PIPE, stdout=output)
        self.feed(1)

    def feed(self, count):
        lines, self._lines = self._lines[:count], self._lines[count:]
        self._feeder.submit(self.process.stdin.writelines, lines)
        self._feeder.submit(self.process.stdin.flush)

    def caught_up(self):
        printed = self._output.read_bytes().count(b"\n")
        return printed + len(self._lines) == self._rows.count(b"\n")

    def finish(self, server):
        """Checks that the run gave what one with no server gives."""
        self.feed(len(self._lines))
        self._feeder.submit(self.process.stdin.close)
        assert self.process.wait(5 * PATIENCE) == 0
        expected = output_of("backtest", "-", *MODELS[self.name], input=self._rows)
        assert self._output.read_bytes().splitlines() == expected.splitlines()
        model = server.models.GetModel(pb.GetModelRequest(name=self.name))
        assert model.offset == self._rows.count(b"\n") - 1


@pytest.fixture
def start_stream(tmp_path):
    streams = []

    def start(server, name, rows):
        streams.append(Stream(server, name, rows, tmp_path))
        return streams[-1]

    yield start
    for stream in streams:
        stream.process.kill()
        stream.process.wait()


def test_kills_at_random_moments_change_no_output(server, start_stream):
    chance = random.Random(1)
    streams = [start_stream(server, name, KILLS * ROWS_PER_KILL) for name in MODELS]
    for kill in range(KILLS):
        # Most kills come while the streams are still recovering from the last one.
        if kill % 4 == 3:
            eventually(lambda: all(stream.caught_up() for stream in streams))
        for stream in streams:
            stream.feed(ROWS_PER_KILL)
        # The count starts again with each process, and these rows are sure to raise it this far.
        moment = chance.randrange(1, len(streams) * ROWS_PER_KILL)
        eventually(lambda moment=moment: metric(server, "engram_points_total") >= moment)
        server.kill()
        # Every other server has room for one model only, and so is killed amid evictions.
        server.flags = ["--memory-limit", "1MiB"] if kill % 2 == 0 else []
        server.start()
    for stream in streams:
        stream.finish(server)


def test_a_write_that_the_disk_refuses_stops_the_server_and_loses_nothing(tmp_path, start_stream):
    # The shell limits the size of the server's files until the marker is made.
    marker = tmp_path / "disk-has-room"
    script = f'trap "" XFSZ; [ -e "{marker}" ] || ulimit -f 128; exec "$@"'
    server = Server(tmp_path / "server", prefix=["sh", "-c", script, "sh"]).start()
    try:
        stream = start_stream(server, "compact", 20_000)
        stream.feed(20_000)
        assert server.process.wait(PATIENCE) == 1
        assert "could not write to the database" in server.log
        marker.touch()
        stream.finish(server.start())
    finally:
        server.close()

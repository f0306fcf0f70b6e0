#!/usr/bin/python3
"""Times JSON, remote write and scrapes on a fresh, durable engramd, with simulated points.

Bodies are encoded beforehand, so the client costs little. Each case first warms its models up.
"""

import argparse
import http.client
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from support import remote_write  # noqa: E402
from support.programs import running  # noqa: E402
from support.server import Server  # noqa: E402

START = 1_700_000_000
STEP = 1800
LARGE = 2000  # Points a request: Prometheus's default max_samples_per_send.
JSON = ("/api/v1/observe", {"Content-Type": "application/json"})
WRITE = ("/api/v1/write", remote_write.WRITE_HEADERS)

Door = tuple[str, dict[str, str]]


def value(step: int) -> float:
    return round(1000 + 500 * math.sin(step * math.tau / 48) + random.gauss(0, 30), 1)


def json_body(model: str, steps: range, omit_results: bool = False) -> bytes:
    points = [
        {"time": datetime.fromtimestamp(START + i * STEP, UTC).isoformat(), "value": value(i)}
        for i in steps
    ]
    batch = {"model": model, "points": points, "omitResults": omit_results}
    return json.dumps({"batches": [batch]}).encode()


def series_labels(metric: str, index: int) -> bytes:
    labels = {"__name__": metric, "cluster": "simulated", "instance": f"host-{index // 10}:9100"}
    return remote_write.encode_labels(labels | {"job": "node", "unit": str(index % 10)})


def write_body(series: list[bytes], steps: range) -> bytes:
    """One sample to a TimeSeries, as Prometheus sends them."""
    return remote_write.compress(
        remote_write.encode_series(labels, [((START + i * STEP) * 1000, value(i))])
        for i in steps
        for labels in series
    )


def cpu_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def post_each(server: Server, door: Door, bodies: list[bytes]) -> Iterator[float]:
    """Yields the seconds that each request took."""
    connection = http.client.HTTPConnection(server.http_address)
    for body in bodies:
        start = time.perf_counter()
        connection.request("POST", door[0], body, door[1])
        response = connection.getresponse()
        text = response.read()
        if response.status >= 300:
            sys.exit(f"{response.status}: {text.decode()}")
        yield time.perf_counter() - start


def measure(server: Server, title: str, door: Door, size: int, lanes: list[list[bytes]]) -> float:
    """Sends each lane on a connection of its own. Times the second half, and returns its rate."""

    def send(parts: list[list[bytes]]) -> None:
        with ThreadPoolExecutor(len(parts)) as pool:
            list(pool.map(lambda bodies: list(post_each(server, door, bodies)), parts))

    send([lane[: len(lane) // 2] for lane in lanes])
    timed = [lane[len(lane) // 2 :] for lane in lanes]
    cpu, start = cpu_seconds(server), time.perf_counter()
    send(timed)
    points = size * sum(map(len, timed))
    rate = points / (time.perf_counter() - start)
    print(f"{title:44}{size:9}{rate:12,.0f}{1e6 * (cpu_seconds(server) - cpu) / points:12.1f}")
    return rate


def one_model(server: Server, title: str, door: Door, encode: Callable[[range], bytes]) -> float:
    """Large requests, then single points to the same model. Returns the rate of the former."""
    end = 50 * LARGE
    large = [encode(range(i, i + LARGE)) for i in range(0, end, LARGE)]
    rate = measure(server, title, door, LARGE, [large])
    measure(server, title, door, 1, [[encode(range(i, i + 1)) for i in range(end, end + 6000)]])
    return rate


def rotation(server: Server, models: int, rounds: int) -> float:
    """One sample for each series in turn, in lanes like Prometheus's shards."""
    series = [series_labels("rotation", i) for i in range(models)]
    shards = [series[i : i + LARGE] for i in range(0, models, LARGE)]
    lanes = [[write_body(shard, range(i, i + 1)) for i in range(rounds)] for shard in shards]
    return measure(server, f"remote write, {models:,} models in rotation", WRITE, LARGE, lanes)


def scrape(server: Server) -> int:
    connection = http.client.HTTPConnection(server.http_address)
    connection.request("GET", "/metrics")
    return len(connection.getresponse().read())


def scrapes(server: Server) -> None:
    """Compares the latency of single points with no scrapes, and with one after another."""
    cpu = cpu_seconds(server)
    size = max(scrape(server) for _ in range(10))
    print(f"a scrape: {size / 1e6:.1f} MB, {100 * (cpu_seconds(server) - cpu):.0f} ms of CPU")

    # Another process, or the scraper would delay the probe through Python's interpreter lock.
    scraper = ["curl", "--silent", "--noproxy", "*", f"{server.url}/metrics?[1-1000000]"]
    latencies: dict[bool, list[float]] = {False: [], True: []}
    for turn in range(10):
        steps = range(2000 * turn, 2000 * (turn + 1))
        bodies = [json_body("probe", range(i, i + 1)) for i in steps]
        scraping = turn % 2 == 1
        with running(*scraper, stdout=subprocess.DEVNULL) if scraping else nullcontext():
            latencies[scraping] += post_each(server, JSON, bodies)
    quiet, busy = (1e3 * statistics.quantiles(latencies[key], n=100)[-1] for key in (False, True))
    print(f"p99 of one point: {quiet:.2f} ms, and {busy:.2f} ms while scraped without pause")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=10_000, help=f"a multiple of {LARGE}")
    parser.add_argument("--rounds", type=int, default=60, help="samples for each of those models")
    parser.add_argument("flags", nargs="*", help="for engramd, after --")
    options = parser.parse_args()
    random.seed(1)

    with tempfile.TemporaryDirectory() as directory:
        server = Server(Path(directory), *options.flags).start()
        try:
            print(f"{'':44}{'a request':>9}{'points/s':>12}{'CPU µs/pt':>12}")
            one_model(server, "JSON", JSON, lambda steps: json_body("a", steps))
            one_model(server, "JSON, omitResults", JSON, lambda steps: json_body("b", steps, True))
            series = [series_labels("alone", 0)]
            alone = one_model(server, "remote write", WRITE, lambda s: write_body(series, s))
            share = rotation(server, options.models, options.rounds) / alone
            print(f"rotation runs at {share:.2f} of the one-model rate")
            scrapes(server)
        finally:
            server.close()


if __name__ == "__main__":
    main()

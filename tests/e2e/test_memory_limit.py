"""Memory, disk and results under a memory limit, and over a long run."""

import hashlib
import math
import statistics
import subprocess
import time

import pytest
from support.api import START, pb, points
from support.load import FULL_SIZE, MIB, SANITIZED, engram, metric, output_of, peak_resident_bytes
from support.server import PATIENCE

MODELS = 10_000 if FULL_SIZE else 100
SLACK = 96 * MIB


def model_file(server, age):
    """A default model that has seen `age` simulated points, which end before START."""
    rows = output_of("simulate", "--rows", age, "--start", "2020-01-01T00:00:00Z")
    output_of("stream", "seed", "-", "--server", server.address, "--format", "none", input=rows)
    chunks = server.models.ExportModel(pb.ExportModelRequest(name="seed"))
    return b"".join(response.chunk for response in chunks)


def rotate(server, file, batch_sizes):
    """Clones the model, and feeds the clones in rotation. Returns a digest of the results."""
    for model in range(MODELS):
        server.models.ImportModel(iter([pb.ImportModelRequest(name=f"m{model}", chunk=file)]))
    digest = hashlib.sha256()
    done = 0
    for size in batch_sizes:
        for first in range(0, MODELS, 100):
            request = pb.ObserveRequest()
            for model in range(first, first + 100):
                values = [1000 * (2 + math.sin(model + (done + i) / 8)) for i in range(size)]
                series = points(values, START + done * 1800, 1800)
                request.batches.add(model=f"m{model}", points=series)
            for batch in server.predictions.Observe(request, timeout=PATIENCE).batches:
                assert len(batch.results) == size, batch.error
                batch.ClearField("model_uid")
                digest.update(batch.SerializeToString())
        done += size
    return digest.hexdigest()


@pytest.mark.parametrize("age", [1, 20_000])
def test_a_tenth_of_the_memory_gives_the_same_results(start_server, age):
    batch_sizes = [1, 1, 30, 1]
    roomy = start_server("--memory-limit", "64GiB")
    file = model_file(roomy, age)
    expected = rotate(roomy, file, batch_sizes)
    assert metric(roomy, "engram_evictions_total") == 0
    limit = int(metric(roomy, "engram_memory_bytes")) // 10
    roomy.kill()

    tight = start_server("--memory-limit", limit)
    assert rotate(tight, file, batch_sizes) == expected
    assert metric(tight, "engram_evictions_total") > MODELS * 0.8 * len(batch_sizes)
    peak = peak_resident_bytes(tight)
    tight.kill()
    started = time.monotonic()
    tight.start()
    ready = time.monotonic() - started
    print(f"limit {limit / MIB:.0f} MiB, peak {peak / MIB:.0f} MiB, ready in {ready:.2f} s")
    assert metric(tight, "engram_models") == MODELS
    assert metric(tight, "engram_storage_loads_total") == 0
    assert peak <= limit + SLACK or SANITIZED
    assert ready < 2 or not FULL_SIZE


def disk_bytes(directory):
    usage = subprocess.run(["du", "-sk", directory], capture_output=True, check=False).stdout
    return int(usage.split()[0]) * 1024


@pytest.mark.skipif(not FULL_SIZE, reason="takes minutes; set ENGRAM_FULL_SIZE=1")
def test_a_soak_shows_flat_memory_disk_and_latency(server):
    total, sensors, stages = 20_000_000, 8, 10
    simulation = ["traffic", "--rows", total // sensors, "--sensors", sensors]
    feed = engram("simulate", *simulation, stdout=subprocess.PIPE)
    flags = ["--server", server.address, "--series-column", "sensor", "--format", "none"]
    stream = engram("stream", "soak", "-", *flags, stdin=feed.stdout)
    samples = [[] for _ in range(stages)]
    try:
        while stream.poll() is None:
            started = time.monotonic()
            server.observe("probe", [math.nan])
            latency = time.monotonic() - started
            stage = min(int(metric(server, "engram_points_total")) * stages // total, stages - 1)
            samples[stage].append((server.resident_bytes(), disk_bytes(server.data_dir), latency))
            time.sleep(0.1)
    finally:
        for process in (feed, stream):
            process.kill()
    assert stream.wait() == 0
    assert metric(server, "engram_points_total") >= total

    memory, disk, latency = (
        [pick(sample[column] for sample in stage) for stage in samples]
        for column, pick in enumerate([max, max, statistics.median])
    )
    print("memory, MiB:", [round(value / MIB) for value in memory])
    print("disk, MiB:", [round(value / MIB) for value in disk])
    print("median latency, ms:", [round(value * 1000, 1) for value in latency])
    early, late = slice(1, stages // 2), slice(stages // 2, None)
    assert max(memory[late]) <= max(memory[early]) + 8 * MIB
    assert max(disk[late]) <= max(disk[early]) + 16 * MIB
    assert statistics.median(latency[late]) <= 2 * statistics.median(latency[early])

"""The commands that call a server."""

import json
import signal
import socket
import time

import pytest
from support.cli import engram, rows, simulated, start
from support.server import PATIENCE, eventually


@pytest.fixture(scope="module")
def taxi(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("feed") / "taxi.csv", "--rows", 1200)


@pytest.fixture
def run(shared_server):
    return lambda *arguments, **options: engram(*arguments, server=shared_server, **options)


def get(run, name):
    return json.loads(run("models", "get", name, "--format", "json").stdout)


def names(server, *flags):
    return [row["name"] for row in rows(engram("models", "list", *flags, server=server))]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--horizons", "1-48", "--coverages", "50%,90%", "--time-zone", "Asia/Tokyo"],
        ["--format", "jsonl", "--preset", "compact", "--sensitivity", 1],
        ["--category-column", "value", "--time-column", "none"],
    ],
)
def test_stream_prints_what_backtest_does(run, taxi, flags):
    streamed = run("stream", f"same {flags}", taxi, *flags)
    local = engram("backtest", taxi, *flags)
    assert (streamed.stdout, streamed.stderr) == (local.stdout, local.stderr)


def test_a_long_table_feeds_one_model_for_each_series(run, shared_server, tmp_path):
    table = simulated(tmp_path / "long.csv", "--rows", 1500, "--sensors", 3)
    flags = [table, "--series-column", "sensor", "--preset", "compact"]
    streamed = run("stream", "road", *flags, "--label", "kind=long")
    local = engram("backtest", *flags)
    assert (streamed.stdout, streamed.stderr) == (local.stdout, local.stderr)
    assert names(shared_server, "--label", "kind=long") == [f"road/sensor-{i}" for i in (1, 2, 3)]


def test_each_run_appends_and_reports_its_own_accuracy(run, taxi, tmp_path):
    header, *lines = taxi.read_text().splitlines(keepends=True)
    first, second = header + "".join(lines[:700]), header + "".join(lines[700:])
    saved = tmp_path / "first.engram"
    engram("backtest", "-", "--save", saved, "--horizons", "1,2", stdin=first)
    expected = engram("backtest", "-", "--load", saved, stdin=second)

    run("stream", "halves", "-", "--horizons", "1,2", stdin=first)
    run("models", "import", "imported", saved)
    for name in ("halves", "imported"):
        found = run("stream", name, "-", stdin=second)
        assert (found.stdout, found.stderr) == (expected.stdout, expected.stderr)


def test_other_model_flags_change_nothing(run, taxi):
    run("models", "create", "fixed", "--horizons", "2", "--field", "rides")
    assert "horizons" in run("stream", "fixed", taxi, "--horizons", "3", code=6).stderr
    assert "models update" in run("stream", "fixed", taxi, "--sensitivity", 1, code=6).stderr
    assert "fields" in run("stream", "fixed", taxi, "--category-column", 2, code=6).stderr
    assert get(run, "fixed")["offset"] == "0"
    assert "forecast_2" in run("stream", "fixed", taxi).stdout


def test_local_times_are_read_in_the_models_zone(run):
    run("models", "create", "berlin", "--time-zone", "Europe/Berlin")
    streamed = run("stream", "berlin", "-", stdin="2024-01-01 01:00,1\n")
    assert rows(streamed)[0]["timestamp"] == "2024-01-01T00:00:00Z"
    run("models", "create", "berlin/a", "--time-zone", "Europe/Berlin")
    long = run("stream", "berlin", "-", "--series-column", 2, stdin="2024-01-01,a,1\n", code=6)
    assert "Europe/Berlin" in long.stderr


def test_a_live_stream_outlasts_a_crash_of_the_server(server, taxi):
    lines = taxi.read_text().splitlines(keepends=True)[:100]
    with start("stream", "live", "-", server=server) as process:
        process.stdin.write("".join(lines[:50]))
        process.stdin.flush()
        early = "".join(process.stdout.readline() for _ in range(50))
        server.kill()
        process.stdin.write("".join(lines[50:]))
        process.stdin.close()
        server.start()
        output = early + process.stdout.read()
        assert process.wait(PATIENCE) == 0, process.stderr.read()
    assert output == engram("backtest", "-", stdin="".join(lines)).stdout


@pytest.mark.parametrize("pace", [["--rate", 10], ["--speed", 18_000]])
def test_a_paced_stream_takes_its_time(run, pace):
    feed = engram("simulate", "--rows", 6).stdout
    began = time.monotonic()
    assert len(rows(run("stream", f"paced{pace[0]}", "-", *pace, stdin=feed))) == 6
    assert time.monotonic() - began >= 0.5


def test_forecast_and_alerts_repeat_the_streams_results(run, taxi):
    results = rows(run("stream", "asked", taxi))
    forecast = rows(run("forecast", "asked"))[1]
    assert (forecast["horizon"], forecast["timestamp"]) == ("5", "2024-01-26T02:00:00Z")
    assert (forecast["forecast"], forecast["upper90"]) == (
        results[-1]["forecast_5"],
        results[-1]["upper_5"],
    )
    assert "precedent,similarity\n2024-01-" in run("forecast", "asked", "--precedents").stdout

    spike = rows(run("stream", "asked", "-", stdin="2024-01-26,900000\n"))[0]
    alert = rows(run("alerts", "asked"))[-1]
    for column in ("timestamp", "value", "expected", "reason", "field"):
        assert alert[column] == spike[column] != ""


def test_a_model_is_managed_from_creation_to_deletion(run, shared_server, tmp_path):
    name = "=pump"
    run("models", "create", name, "--label", "a=1", "--label", "b=2", "--direction", "up")
    run("models", "create", name, code=6)
    run("models", "update", name, "--label", "a=3", "--label", "c=4", "--remove-label", "b")
    run("models", "update", name, "--sensitivity", 0, "--learning", "off")
    run("models", "update", name, code=2)
    model = get(run, name)
    assert model["labels"] == {"a": "3", "c": "4"}
    assert model["settings"] == {
        "learning": False,
        "alerts": {"sensitivity": 0, "direction": "DIRECTION_UP", "min_deviation": 0},
    }
    assert names(shared_server, "--contains", "pump") == ["'=pump"]
    assert "Error (WAPE)" in run("models", "get", name, "--format", "table").stdout

    file = tmp_path / "pump.engram"
    run("models", "export", name, file)
    run("models", "import", name, file, code=6)
    run("models", "import", name, file, "--replace")
    assert get(run, name)["settings"] == model["settings"]

    run("models", "delete", name)
    run("models", "delete", name, code=3)
    run("models", "delete", name, "--if-exists")
    run("models", "export", name, file, code=3)
    assert file.stat().st_size > 0


def test_a_server_that_is_down_is_named(taxi):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        flags = ["--server", address, "--connect-timeout", "100ms"]
        assert address in engram("stream", "m", taxi, *flags, code=4).stderr


def test_the_token_comes_from_a_file_or_the_environment(start_server, tmp_path):
    secret = {"ENGRAM_TOKEN": "a-token-that-is-long-enough"}
    server = start_server(env=secret)
    engram("models", "list", server=server, code=5)
    engram("models", "list", server=server, env=secret)
    (tmp_path / "token").write_text(secret["ENGRAM_TOKEN"] + "\n")
    engram("models", "list", "--token-file", tmp_path / "token", server=server)


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["--streams", 2, "--models", 5, "--batch", 10], 200),
        (["--call", "unary", "--batches-per-call", 4, "--models", 3], 200),
        (["--call", "empty"], 200),
    ],
)
def test_bench_sends_its_whole_schedule_and_cleans_up(server, flags, count):
    engram("models", "create", "engram-bench/mine", server=server)
    run = engram("bench", *flags, "--rate", 1000, "--duration", "200ms", "--json", server=server)
    figures = json.loads(run.stdout)
    assert figures["count"] == count
    assert 0 < figures["latency_us"]["p50"] <= figures["latency_us"]["max"]
    assert names(server) == ["engram-bench/mine"]


def test_bench_counts_a_stall_in_every_call_that_it_delays(server):
    flags = ["--call", "unary", "--rate", 200, "--duration", "1h", "--json"]
    with start("bench", *flags, server=server) as process:

        def points():
            return sum(int(row["points"]) for row in rows(engram("models", "list", server=server)))

        before = eventually(lambda: (count := points()) > 1 and count)
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        server.process.send_signal(signal.SIGCONT)
        eventually(lambda: points() > before + 200)
        process.send_signal(signal.SIGINT)
        figures = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert figures["latency_us"]["p99"] > 300_000
    assert names(server) == []

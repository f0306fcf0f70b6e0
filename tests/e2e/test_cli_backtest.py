"""The commands that need no server."""

import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from support.cli import engram, rows, simulated, start
from support.server import PATIENCE


@pytest.fixture(scope="module")
def taxi(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("feed") / "taxi.csv", "--rows", 1200)


@pytest.fixture(scope="module")
def taxi_run(taxi):
    return engram("backtest", taxi)


def test_each_row_gets_a_result_and_the_run_a_summary(taxi_run):
    assert taxi_run.stdout.startswith(
        "timestamp,value,status,anomaly_score,alert,"
        "forecast_1,lower_1,upper_1,forecast_5,lower_5,upper_5,"
    )
    assert len(rows(taxi_run)) == 1200
    assert "taxi.csv: 1,200 rows from 2024-01-01T00:00:00Z" in taxi_run.stderr


def test_the_summary_agrees_with_the_rows(taxi_run):
    results = rows(taxi_run)
    pairs = list(zip(results[:-5], results[5:], strict=True))
    error = sum(abs(float(made["forecast_5"]) - float(due["value"])) for made, due in pairs)
    wape = 100 * error / sum(float(due["value"]) for _, due in pairs)
    printed = re.search(r"5 \(2h30m\) +([\d.]+)% +[\d.]+% +same time", taxi_run.stderr)
    assert float(printed[1]) == pytest.approx(wape, abs=0.2)


def test_standard_input_is_answered_row_by_row(taxi, taxi_run):
    lines = taxi.read_text().splitlines(keepends=True)
    expected = taxi_run.stdout.splitlines(keepends=True)
    with start("backtest", "-") as process:
        process.stdin.write(lines[0])
        for index in range(1, 20):
            process.stdin.write(lines[index])
            process.stdin.flush()
            if index == 1:
                assert process.stdout.readline() == expected[0]
            assert process.stdout.readline() == expected[index]
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_a_file_is_sorted_and_standard_input_is_not(taxi, taxi_run, tmp_path):
    header, *lines = taxi.read_text().splitlines(keepends=True)
    backwards = tmp_path / "backwards.csv"
    backwards.write_text(header + "".join(reversed(lines)))
    assert engram("backtest", backwards).stdout == taxi_run.stdout
    piped = engram("backtest", "-", stdin=header + lines[0] + lines[2] + lines[1])
    assert [row["status"] for row in rows(piped)] == ["ok", "ok", "late"]
    assert "1 late" in piped.stderr


def test_json_lines_hold_the_same_results(taxi, taxi_run):
    objects = map(json.loads, engram("backtest", taxi, "--format", "jsonl").stdout.splitlines())
    for found, row in zip(objects, rows(taxi_run), strict=True):
        assert list(found) == list(row)
        assert (found["timestamp"], found["upper_5"]) == (row["timestamp"], float(row["upper_5"]))


def test_each_series_gets_the_results_that_it_would_alone(tmp_path):
    table = simulated(tmp_path / "long.csv", "--rows", 300, "--sensors", 3)
    together = rows(engram("backtest", table, "--series-column", "sensor"))
    lines = table.read_text().splitlines(keepends=True)
    for name in ("sensor-1", "sensor-3"):
        alone = engram("backtest", "-", stdin="".join(line for line in lines if name in line))
        expected = [row | {"series": name} for row in rows(alone)]
        assert [row for row in together if row["series"] == name] == expected
    assert "--series-column" in engram("backtest", table, code=2).stderr


def test_the_first_column_flag_is_the_field_that_is_forecast():
    table = "a,b,c\n1,x,3\n"
    flags = ["--value-column", "c", "--category-column", "b", "--value-column", "a"]
    assert rows(engram("backtest", "-", *flags, stdin=table))[0]["value"] == "3"
    assert rows(engram("backtest", "-", *flags[2:], stdin=table))[0]["value"] == "x"


def test_a_saved_model_carries_on_exactly(taxi, taxi_run, tmp_path):
    header, *lines = taxi.read_text().splitlines(keepends=True)
    model = tmp_path / "half.engram"
    engram("backtest", "-", "--save", model, stdin=header + "".join(lines[:700]))
    rest = engram("backtest", "-", "--load", model, stdin=header + "".join(lines[700:]))
    assert rows(rest) == rows(taxi_run)[700:]
    assert "horizons" in engram("backtest", taxi, "--load", model, "--horizons", 2, code=6).stderr


def test_learned_sequences_locate_a_violation(tmp_path):
    def table(sequences):
        steps = (f"{i},{step}\n" for i, sequence in enumerate(sequences) for step in sequence)
        return "order,step\n" + "".join(steps)

    model = tmp_path / "rules.engram"
    flags = ["-", "--category-column", "step", "--sequence-column", "order"]
    engram("backtest", *flags, "--save", model, stdin=table(["abcde", "vwxyz"]))
    checked = table(["vwxyz", "abcy", "abcde"])
    run = engram("backtest", *flags, "--load", model, "--score-only", stdin=checked)
    broken = [(row["sequence"], row["position"]) for row in rows(run) if row["violation"] == "1"]
    assert broken == [("1", "4")]
    assert re.search(r"1 violation\n.*\n +9 +1 +4 +y +d ", run.stderr)


def test_an_alert_has_a_reason_and_obeys_its_settings(taxi):
    spiked = taxi.read_text() + "2024-01-26T00:00:00Z,900000\n"
    last = rows(engram("backtest", "-", stdin=spiked))[-1]
    assert (last["alert"], last["field"]) == ("1", "value")
    assert last["reason"] and 0 < float(last["expected"]) < 50_000
    for flags in (["--direction", "down"], ["--min-deviation", 1e6]):
        assert rows(engram("backtest", "-", *flags, stdin=spiked))[-1]["alert"] == "0"


def test_a_damaged_file_prints_no_results(tmp_path):
    path = tmp_path / "damaged.csv"
    path.write_text("time,value\n2024-01-01,1\n2024-01-02,oops\n")
    run = engram("backtest", path, code=2)
    assert run.stdout == ""
    assert 'damaged.csv: line 3, column 2 ("value"): "oops" is not a number' in run.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--horizons", "5-1"], "--horizons"),
        (["--algorithm", "lstm"], "tpl_la"),
        (["--time-zone", "Mars/Olympus"], "Europe/Berlin"),
        (["--set", "no.such=1"], "no.such"),
        (["--interval", "5"], "5m"),
        (["--sensitivity", "nan"], "from 0 to 1"),
        (["--report", "/no/such/folder/report.html"], "cannot write"),
        (["--frobnicate"], "engram backtest --help"),
    ],
)
def test_a_wrong_flag_is_explained(taxi, flags, message):
    run = engram("backtest", taxi, *flags, code=2)
    assert message in run.stderr
    assert run.stdout == ""


def test_the_input_is_never_overwritten(taxi):
    assert "is the input" in engram("backtest", taxi, "--report", taxi, code=2).stderr


def test_help_and_version():
    assert re.fullmatch(r"engram \d+\.\d+\.\d+\n", engram("--version").stdout)
    for command in ("", "backtest", "stream", "forecast", "models create", "simulate", "bench"):
        assert "Examples:" in engram(*command.split(), "--help").stdout
    assert "backtest" in engram(code=2).stderr


def test_a_closed_pipe_ends_the_command_quietly():
    with start("simulate", "--endless") as feed, start("backtest", "-", stdin=feed.stdout) as run:
        feed.stdout.close()
        run.stdout.readline()
        run.stdout.close()
        for process in (run, feed):
            assert (process.wait(PATIENCE), process.stderr.read()) == (141, "")


def test_a_terminal_gets_the_summary_and_no_rows(taxi):
    ours, theirs = pty.openpty()
    engram("backtest", taxi, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = ""
    while "alert" not in screen.partition("Accuracy")[2]:
        screen += os.read(ours, 65536).decode()
    os.close(ours)
    assert "forecast_1" not in screen


def test_a_simulated_feed_depends_on_its_seed_and_time_alone():
    feed = engram("simulate", "traffic", "--rows", 2000, "--incidents")
    assert {row["incident"] for row in rows(feed)} > {""}
    later = engram("simulate", "traffic", "--rows", 9, "--incidents", "--start", "2024-01-02")
    assert rows(later) == rows(feed)[48:57]
    other = engram("simulate", "traffic", "--rows", 9, "--incidents", "--seed", 2)
    assert rows(other) != rows(feed)[:9]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_draws_itself_and_keeps_names_as_text(taxi, tmp_path):
    table = tmp_path / "<b>rides.csv"
    table.write_text(taxi.read_text().replace("value", "</script><i>n", 1) + "2024-01-26,900000\n")
    report = tmp_path / "report.html"
    engram("backtest", table, "--report", report)
    flags = "--headless --disable-gpu --disable-background-networking --disable-component-update"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + [report.as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
    main = re.search(r"<main>(.*)</main>", page.stdout, re.S)[1]
    for text in ("<canvas", "&lt;b&gt;rides.csv", "&lt;/script&gt;&lt;i&gt;n", "900,000", "WAPE"):
        assert text in main

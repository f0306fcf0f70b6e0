"""What /metrics says."""

import subprocess

import grpc
import pytest
from support.api import pb
from support.web import call, scrape, wave_with_spike


def check_with_promtool(server):
    text = call(server, "/metrics").text
    run = subprocess.run(["promtool", "check", "metrics"], input=text.encode(), capture_output=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_promtool_accepts_any_names_and_labels(server):
    check_with_promtool(server)
    labels = dict.fromkeys(("model", "le", "a-b", "a.b", "9", "größe", "__x"), 'a"b\\c\nd')
    result = server.observe('"},{\\ é', wave_with_spike(), spec={"labels": labels})
    assert not result.HasField("error"), result.error
    check_with_promtool(server)


def test_a_models_series_match_its_results(server):
    values = wave_with_spike()
    results = server.observe("m", values, spec={"labels": {"city": "nyc"}}).results
    accuracy = server.models.GetModel(pb.GetModelRequest(name="m")).stats.accuracy[1].recent
    samples = scrape(server)

    def sample(name, extra=""):
        return samples[f'engram_model_{name}{{model="m",city="nyc"{extra}}}']

    forecast = results[-1].forecasts[1]
    naive = min(accuracy.last_value_error, accuracy.last_day_error, accuracy.last_week_error)
    for name, expected in {
        "forecast": forecast.value,
        "forecast_lower": forecast.intervals[0].lower,
        "forecast_upper": forecast.intervals[0].upper,
        "wape": accuracy.error / accuracy.magnitude,
        "relative_error": accuracy.error / naive,
        "coverage": accuracy.covered / accuracy.count,
    }.items():
        assert sample(name, ',horizon="5"') == pytest.approx(expected), name
    assert sample("value") == values[-1]
    assert sample("expected") == pytest.approx(results[-2].forecasts[0].value)
    assert sample("alerts_total") == sum(result.HasField("alert") for result in results) > 0
    assert sample("last_point_timestamp_seconds") == forecast.time.seconds - 5 * 60
    assert samples['engram_points_total{status="ok"}'] == len(values)


def test_every_scraper_sees_a_spike_that_has_passed(server):
    scores = [result.anomaly_score for result in server.observe("m", wave_with_spike()).results]
    assert scores[-1] < max(scores)
    for _ in range(2):
        assert scrape(server)['engram_model_anomaly_score{model="m"}'] == pytest.approx(max(scores))


def test_models_and_horizons_are_capped(start_server):
    server = start_server("--metrics-max-models", 2)
    for name in "abcde":
        server.observe(name, [1, 2, 3], spec={"config": {"horizons": range(1, 49)}})
    samples = scrape(server)
    forecasts = [name for name in samples if name.startswith("engram_model_forecast{")]
    assert [name.split('"')[3] for name in forecasts] == ["1", "2", "3", "48"] * 2
    assert (samples["engram_models"], samples["engram_unexported_models"]) == (5, 3)


def test_failures_are_counted_without_the_callers_text(server):
    with pytest.raises(grpc.RpcError):
        server.models.GetModel(pb.GetModelRequest(name="secret"))
    call(server, "/api/v1/forecast?model=secret")
    call(server, "/secret")
    samples = scrape(server)
    for method in ("GetModel", "/api/v1/forecast"):
        assert samples[f'engram_requests_total{{code="NOT_FOUND",method="{method}"}}'] == 1
        assert samples[f'engram_request_duration_seconds_count{{method="{method}"}}'] == 1
    assert not any("secret" in name for name in samples)

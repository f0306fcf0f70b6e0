"""The Prometheus remote-write receiver, against the 1.0 specification."""

import math

import pytest
import snappy
from support.remote_write import STALE, WRITE_HEADERS, varint
from support.server import eventually
from support.web import call, get, scrape, write

START = 1_700_000_000_000


def samples(*values, first=0):
    return [(START + 10_000 * i, value) for i, value in enumerate(values, first)]


def models(server, metric):
    return get(server, "models", **{"labels.__name__": metric})["models"]


def learned(server, metric):
    [model] = models(server, metric)
    return [point["value"] for point in get(server, "history", model=model["name"])["points"]]


def test_each_series_gets_a_model_that_keeps_its_labels(shared_server):
    east, west = ({"__name__": "load", "job": "api", "zone": zone} for zone in ("east", "west"))
    reply = write(
        shared_server, (east, samples(1)), (west, samples(2)), (east, samples(3, first=1))
    )
    assert (reply.status, reply.text) == (204, "")
    found = {model["labels"]["zone"]: model for model in models(shared_server, "load")}
    assert (found["east"]["labels"], found["east"]["stats"]["points"]) == (east, "2")
    assert found["east"]["idleExpiry"] == f"{30 * 86400}s"
    # Stored models depend on this hash, so it must be the same in every release.
    name = "load-f0f78ddedb90958c"
    labels = f'model="{name}",metric="load",job="api",zone="east"'
    assert found["east"]["name"] == name
    assert scrape(shared_server)[f"engram_model_value{{{labels}}}"] == 3


def test_counters_are_learned_as_rates_through_a_reset(shared_server):
    readings = samples(100, 150, 250, 30, 70)
    write(
        shared_server,
        ({"__name__": "hits_total"}, readings),
        ({"__name__": "faults", "engram_type": "counter"}, readings),
        ({"__name__": "thread_count", "engram_type": "gauge"}, readings),
    )
    assert learned(shared_server, "hits_total") == learned(shared_server, "faults") == [5, 10, 3, 4]
    assert learned(shared_server, "thread_count") == [100, 150, 250, 30, 70]


def test_a_resent_request_is_not_learned_twice_even_after_a_crash(server):
    def send(*values, first=0):
        series = [({"__name__": name}, samples(*values, first=first)) for name in ("g", "c_total")]
        assert write(server, *series).status == 204

    send(10, 20, 40)
    send(10, 20, 40)
    server.kill()
    server.flags += ["--remote-write-preset", "compact"]  # Existing models must not mind.
    server.start()
    send(10, 20, 40)
    send(40, 70, first=2)
    assert learned(server, "g") == [10, 20, 40, 70]
    assert learned(server, "c_total") == [1, 2, 3]


def test_stale_markers_and_nans_are_not_learned(shared_server):
    gappy = ({"__name__": "gappy"}, samples(1, STALE, math.nan, 4))
    assert write(shared_server, gappy, ({"__name__": "ended"}, samples(STALE))).status == 204
    assert learned(shared_server, "gappy") == [1, 4]
    assert models(shared_server, "ended") == []


def test_engrams_own_series_make_no_models(server):
    own = [
        {"__name__": "engram_model_value", "model": "m"},
        {"__name__": "job:engram_points:rate5m"},
        {"__name__": "ALERTS", "alertname": "EngramAnomaly"},
    ]
    assert write(server, *[(labels, samples(1)) for labels in own]).status == 204
    assert get(server, "models")["models"] == []


@pytest.mark.parametrize(
    ("labels", "time", "advice"),
    [
        ({"__name__": "bad", "b": "1", "a": "1"}, START, "sorted"),
        ({"__name__": "bad", "a": ""}, START, "empty"),
        ({"__name__": "bad"}, START * 1_000_000, "milliseconds"),
        ({"__name__": "bad", "a": "x" * 20_000}, START, "label"),
    ],
)
def test_an_invalid_series_gives_400_and_spares_the_rest(shared_server, labels, time, advice):
    reply = write(shared_server, (labels, [(time, 1)]), ({"__name__": advice}, samples(7)))
    assert reply.status == 400 and advice in reply.json["message"]
    assert learned(shared_server, advice) == [7]
    assert models(shared_server, "bad") == []


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (snappy.compress(b""), {}, 204),
        (snappy.compress(b"\x1a\x02\x08\x01"), {}, 204),  # Metadata alone.
        (b"not snappy", {}, 400),
        (snappy.compress(b"\x0a\x7f cut short"), {}, 400),
        (varint(4 << 30 - 1) + b"\0", {}, 400),  # Claims to hold gigabytes.
        (b"\0", {"Content-Encoding": "gzip"}, 415),
        (
            b"\0",
            {"Content-Type": "application/x-protobuf;proto=io.prometheus.write.v2.Request"},
            415,
        ),
        pytest.param(bytes(9 << 20), {}, 413, id="large"),
    ],
)
def test_status_codes(shared_server, body, headers, status):
    assert call(shared_server, "/api/v1/write", body, WRITE_HEADERS | headers).status == status


def test_a_request_may_be_larger_than_a_grpc_one(start_server):
    server = start_server("--remote-write-preset", "compact")
    series = [({"__name__": "wide", "n": str(n)}, samples(*range(40))) for n in range(300)]
    assert write(server, *series).status == 204
    assert scrape(server)['engram_points_total{status="ok"}'] == 12_000


def test_a_full_server_keeps_feeding_its_models_and_idle_ones_make_room(start_server):
    server = start_server("--max-models", 1)
    old, new = {"__name__": "old"}, {"__name__": "new"}
    write(server, (old, samples(1)))
    reply = write(server, (new, samples(1)), (old, samples(2, first=1)))
    assert reply.status == 400 and "--max-models" in reply.json["message"]
    assert learned(server, "old") == [1, 2]

    server = start_server("--max-models", 1, "--remote-write-expiry", "1s")
    assert write(server, (old, samples(1))).status == 204
    eventually(lambda: write(server, (new, samples(1))).status == 204)
    assert models(server, "old") == []

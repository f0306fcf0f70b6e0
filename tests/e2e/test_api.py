"""The gRPC API, through a generated Python client and grpcurl."""

import json
import math
import subprocess
import sys

import grpc
import pytest
from support.api import START, STUB_DIR, fails, pb, points, request
from support.paths import ROOT, clean_env
from support.programs import tool

Code = grpc.StatusCode
WAVE = [50 + 20 * math.sin(i / 4) for i in range(300)]


@pytest.fixture
def api(shared_server):
    return shared_server


def get(api, name):
    return api.models.GetModel(pb.GetModelRequest(name=name))


def observe(api, **batch):
    return api.predictions.Observe(pb.ObserveRequest(batches=[batch])).batches[0]


def test_a_model_is_created_read_updated_and_deleted(api):
    spec = pb.Model(name="life", labels={"city": "Oslo"}, config={"horizons": [3, 1]})
    created = api.models.CreateModel(pb.CreateModelRequest(model=spec))
    assert list(created.config.horizons) == [1, 3]
    assert created.settings.learning and created.memory_bytes > 0
    with fails(Code.ALREADY_EXISTS):
        api.models.CreateModel(pb.CreateModelRequest(model=spec))

    change = pb.Model(name="life", settings={"alerts": {"sensitivity": 0}})
    api.models.UpdateModel(pb.UpdateModelRequest(model=change))
    model = get(api, "life")
    assert model.settings.alerts.sensitivity == 0
    assert model.settings.learning and model.labels == {"city": "Oslo"}

    reset = pb.UpdateModelRequest(model={"name": "life"}, update_mask={"paths": ["settings"]})
    assert api.models.UpdateModel(reset).settings == created.settings
    with fails(Code.INVALID_ARGUMENT, "cannot update"):
        api.models.UpdateModel(pb.UpdateModelRequest(model=spec, update_mask={"paths": ["config"]}))

    api.models.DeleteModel(pb.DeleteModelRequest(name="life"))
    with fails(Code.NOT_FOUND):
        get(api, "life")


def test_a_stream_gives_the_results_of_one_call(api):
    whole = api.observe("whole", WAVE)
    parts = (request("parts", WAVE[i : i + 7], START + 60 * i) for i in range(0, len(WAVE), 7))
    streamed = [
        r for reply in api.predictions.ObserveStream(parts) for r in reply.batches[0].results
    ]
    assert streamed == list(whole.results)

    forecast = api.predictions.Forecast(pb.ForecastRequest(model="parts"))
    assert forecast.forecasts == streamed[-1].forecasts
    assert forecast.forecasts[1].time.seconds == START + 60 * (len(WAVE) + 4)
    history = api.predictions.GetHistory(pb.GetHistoryRequest(model="parts"))
    assert history.points[-1].value == pytest.approx(WAVE[-1])


def test_fields_take_their_names_from_the_batch_and_their_kinds_from_the_points(api):
    rows = [[{"number_value": 3}, {"null_value": 0}], [{"number_value": 4}, {"string_value": "a"}]]
    batch = {"model": "fields", "points": [{"values": row} for row in rows]}
    assert len(observe(api, fields=["rides", "sky"], **batch).results) == 2
    assert [(field.name, field.kind) for field in get(api, "fields").config.fields] == [
        ("rides", pb.FIELD_KIND_NUMBER),
        ("sky", pb.FIELD_KIND_CATEGORY),
    ]
    swapped = observe(api, fields=["sky", "rides"], **batch)
    assert "rides, sky (category), not sky, rides" in swapped.error.message


@pytest.mark.parametrize(
    ("batch", "code", "words"),
    [
        ({"points": [{"value": 1}, {"category": "a"}]}, Code.INVALID_ARGUMENT, "number"),
        ({"points": [{"time": {"seconds": 17 * 10**11}}]}, Code.INVALID_ARGUMENT, "in seconds"),
        ({"points": [{"values": [{"bool_value": True}]}]}, Code.INVALID_ARGUMENT, "or null"),
        ({"points": [{"value": 1, "values": [{}]}]}, Code.INVALID_ARGUMENT, "only one"),
        ({"spec": {"config": {"horizons": [2]}}}, Code.FAILED_PRECONDITION, "1,5, not 2"),
        ({"spec": {"config": {"algorithm": 99}}}, Code.INVALID_ARGUMENT, "algorithm"),
        ({"points": [{"value": 1}], "offset": 99, "received": 99}, Code.OUT_OF_RANGE, "99"),
        ({"points": [{"value": 1}], "model_uid": 1}, Code.FAILED_PRECONDITION, "replaced"),
    ],
)
def test_a_bad_batch_says_what_to_change_and_spares_the_stream(api, batch, code, words):
    before = observe(api, model="steady", points=[{"value": 1}]).next_offset
    good = {"model": "steady", "points": [{"value": 2}]}
    requests = [pb.ObserveRequest(batches=[b]) for b in ({"model": "steady", **batch}, good)]
    bad, after = (reply.batches[0] for reply in api.predictions.ObserveStream(iter(requests)))
    assert bad.error.code == code.value[0] and words in bad.error.message
    assert after.next_offset == before + 1


def test_requests_past_the_limits_are_refused_and_create_nothing(api):
    many = pb.ObserveRequest(batches=[{"model": "huge", "points": [pb.Point()] * 10_001}])
    with fails(Code.INVALID_ARGUMENT, "at most 10000"):
        api.predictions.Observe(many)
    with fails(Code.INVALID_ARGUMENT, "at most 10000"):
        list(api.predictions.ObserveStream(iter([many])))
    with fails(Code.RESOURCE_EXHAUSTED):
        observe(api, model="huge", points=[{"category": "x" * (5 << 20)}])
    wide = {"config": {"horizons": range(1, 101)}}
    assert (
        "might not fit"
        in observe(api, model="huge", spec=wide, points=points(WAVE * 9)).error.message
    )
    with fails(Code.NOT_FOUND):
        get(api, "huge")


def test_the_largest_batch_that_is_allowed_fits_in_a_reply(api):
    assert len(api.observe("plain", range(10_000)).results) == 10_000
    config = {"horizons": range(1, 49), "coverages": [0.5, 0.8, 0.95]}
    room = (3 << 20) // observe(api, model="wide", spec={"config": config}).result_bytes
    assert len(api.observe("wide", (WAVE * 9)[:room]).results) == room


def test_bytes_that_are_no_request_end_a_stream_with_an_error(api):
    raw = api.channel.stream_stream("/engram.v1.PredictionService/ObserveStream")
    replies = raw(iter([request("raw", [1]).SerializeToString(), b"\x0a\x03\x0a\x01\xff"]))
    assert pb.ObserveResponse.FromString(next(replies)).batches[0].next_offset == 1
    with fails(Code.INVALID_ARGUMENT, "UTF-8"):
        next(replies)


def test_an_imported_model_goes_on_like_the_original(api):
    api.observe("original", WAVE, spec={"labels": {"a": "b"}})
    parts = api.models.ExportModel(pb.ExportModelRequest(name="original"))
    file = b"".join(part.chunk for part in parts)

    def send(data, **first):
        chunks = [
            pb.ImportModelRequest(chunk=data[i : i + 9999]) for i in range(0, len(data), 9999)
        ]
        return api.models.ImportModel(iter([pb.ImportModelRequest(name="copy", **first), *chunks]))

    assert send(file).labels == {"a": "b"}
    with fails(Code.ALREADY_EXISTS):
        send(file)
    with fails(Code.INVALID_ARGUMENT, "not a model file"):
        send(b"time,value\n", replace=True)
    with fails(Code.INVALID_ARGUMENT, "cut short"):
        send(file[:-100], replace=True)
    send(file, replace=True)
    copy, original = (api.observe(name, WAVE, start=START + 18000) for name in ("copy", "original"))
    assert copy.results == original.results


def test_grpcurl_needs_no_files(api):
    def grpcurl(*arguments, data=None):
        flags = ["-plaintext", *(["-d", json.dumps(data)] if data else [])]
        return subprocess.check_output(
            [tool("grpcurl"), *flags, api.address, *arguments], text=True
        )

    assert "engram.v1.ModelService" in grpcurl("list")
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    for name, point in [("one", {"value": 3}), ("two", {"values": [3, "rain", None]})]:
        batch = {"model": name, "points": [{"time": "2026-01-01T00:00:00Z", **point}]}
        reply = json.loads(
            grpcurl("engram.v1.PredictionService/Observe", data={"batches": [batch]})
        )
        assert reply["batches"][0]["results"][0]["status"] == "POINT_STATUS_OK"


def test_the_python_example_prints_the_servers_forecasts(api, tmp_path):
    file = tmp_path / "series.csv"
    rows = [f"1970-01-01 {i // 60:02}:{i % 60:02}:00,{v}\n" for i, v in enumerate(WAVE * 2)]
    file.write_text("time,value\n" + "".join(rows))
    output = subprocess.check_output(
        [sys.executable, ROOT / "client/python/example.py", "py", file, "--server", api.address],
        env=clean_env({"PYTHONPATH": STUB_DIR}),
        text=True,
    )
    expected = [r.forecasts[0].value for r in api.observe("twin", WAVE * 2, start=0).results]
    assert [float(line.split(",")[1]) for line in output.splitlines()[1:]] == expected


def test_the_protos_pass_buf_lint():
    subprocess.run([tool("buf"), "lint"], cwd=ROOT / "proto", check=True)

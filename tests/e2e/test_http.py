"""JSON over HTTP, and who may use it."""

import contextlib
import http.client
import json
import socket
import ssl
import subprocess

import pytest
from google.protobuf import json_format
from support.api import pb, request
from support.paths import ENGRAMD, clean_env
from support.server import PATIENCE
from support.web import call, get, wave_with_spike

OBSERVE = "/api/v1/observe"
JSON = {"Content-Type": "application/json"}


def batch(model, *values, **fields):
    return {"model": model, "points": [{"value": value} for value in values], **fields}


def one_point(model):
    return {"batches": [batch(model, 1)]}


def exists(server, model):
    return call(server, f"/api/v1/model?name={model}").status == 200


def connect(server):
    host, port = server.http_address.split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE)


def by_protobuf(message):
    return json_format.MessageToDict(message, including_default_value_fields=True)


def test_json_is_protobufs_mapping_of_what_grpc_gives(shared_server):
    values = [value / 3e7 for value in wave_with_spike()]
    spec = {
        "labels": {"a": '"\\\n\x01é😀', "b": "2"},
        "idle_expiry": {"seconds": 999, "nanos": 1000},
    }
    reply = call(shared_server, OBSERVE, by_protobuf(request("by-json", values, spec=spec)))
    results = by_protobuf(shared_server.observe("by-grpc", values))["results"]
    assert reply.json["batches"][0]["results"] == results

    models, predictions = shared_server.models, shared_server.predictions
    for path, query, expected in [
        ("model", "name", models.GetModel(pb.GetModelRequest(name="by-json"))),
        ("forecast", "model", predictions.Forecast(pb.ForecastRequest(model="by-json"))),
        ("alerts", "model", predictions.ListAlerts(pb.ListAlertsRequest(model="by-json"))),
        ("history", "model", predictions.GetHistory(pb.GetHistoryRequest(model="by-json"))),
    ]:
        assert get(shared_server, path, **{query: "by-json"}) == by_protobuf(expected)


def test_a_forecast_of_zero_is_printed(shared_server):
    reply = call(shared_server, OBSERVE, {"batches": [batch("zero", 0, 0, 0)]})
    assert reply.json["batches"][0]["results"][-1]["forecasts"][0]["value"] == 0


def test_listing_filters_and_pages(shared_server):
    names = ['a "b" \\ & c=d/../é', "b+%41", "c"]
    spec = {"labels": {"team": "x=y z"}}
    call(shared_server, OBSERVE, {"batches": [batch(name, 1, spec=spec) for name in names]})
    query = {"labels.team": "x=y z", "pageSize": 2}
    first = get(shared_server, "models", **query)
    second = get(shared_server, "models", page_token=first["nextPageToken"], **query)
    assert [model["name"] for model in first["models"] + second["models"]] == names
    assert [get(shared_server, "model", name=name)["name"] for name in names] == names


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "advice"),
    [
        ("/api/v1/forecast?model=nobody", None, {}, 404, "nobody"),
        ("/api/v1/forecast?model=%FF", None, {}, 400, "UTF-8"),
        ("/api/v1/forecast?name=x", None, {}, 400, "use model, precedents"),
        ("/api/v1/models?pageSize=many", None, {}, 400, "int32"),
        ("/nowhere", None, {}, 404, "/metrics"),
        (OBSERVE, None, {}, 405, "use POST"),
        (OBSERVE, "{}", {"Content-Type": "text/plain"}, 415, "application/json"),
        (OBSERVE, "--x--", {"Content-Type": "multipart/form-data; boundary=x"}, 415, "json"),
        (OBSERVE, "{", JSON, 400, '"batches"'),
        (OBSERVE, '{"é": 1}'.encode("latin-1"), JSON, 400, "UTF-8"),
        (OBSERVE, ('{"batches": ' + "é" * 99).encode(), JSON, 400, '"batches"'),
        (OBSERVE, {"batchez": []}, {}, 400, "batchez"),
        (OBSERVE, {"batches": [batch("", 1)]}, {}, 400, "name"),
        pytest.param(OBSERVE, " " * (5 << 20), JSON, 413, "4 MiB", id="large"),
        pytest.param(OBSERVE, "[" * 100_000, JSON, 400, '"batches"', id="deep"),
    ],
)
def test_bad_requests_say_what_to_change(shared_server, path, body, headers, status, advice):
    reply = call(shared_server, path, body, headers)
    assert reply.status == status
    assert advice in reply.json["message"]


def test_one_bad_batch_does_not_fail_the_others(shared_server):
    reply = call(shared_server, OBSERVE, {"batches": [batch("", 1), batch("fine", 1)]})
    bad, good = reply.json["batches"]
    assert (reply.status, bad["error"]["code"]) == (200, 3)
    assert good["results"][0]["status"] == "POINT_STATUS_OK"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:9464", "Origin": "http://rebound.example:9464"},
        {"Host": "127.0.0.1.rebound.example"},
    ],
)
def test_other_sites_can_neither_read_nor_write(shared_server, headers):
    assert call(shared_server, OBSERVE, one_point("forged"), headers).status == 403
    assert call(shared_server, "/api/v1/models", headers=headers).status == 403
    assert call(shared_server, "/metrics", headers=headers).status == 403
    assert not exists(shared_server, "forged")


def test_private_and_allowed_names_work(start_server):
    server = start_server("--http-allowed-host", "engram.example")
    for host in ["engram:9464", "10.0.0.7", "[::1]:9464", "engram.prod.svc", "Engram.Example:80"]:
        assert call(server, "/metrics", headers={"Host": host}).status == 200
    refusal = call(server, "/metrics", headers={"Host": "other.example"})
    assert "--http-allowed-host other.example" in refusal.json["message"]


@pytest.mark.parametrize("path", ["/nowhere", "/metrics", "/" + "x" * 9000], ids=len)
def test_an_unread_body_is_not_taken_for_a_request(shared_server, path):
    inner = json.dumps(one_point("smuggled"))
    body = f"POST {OBSERVE} HTTP/1.1\r\nContent-Type: application/json\r\n"
    body += f"Content-Length: {len(inner)}\r\n\r\n{inner}"
    with connect(shared_server) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert connection.recv(10) == b"HTTP/1.1 4"
        try:
            connection.sendall(body.encode())
            while connection.recv(4096):
                pass
        except ConnectionError:
            pass
    assert not exists(shared_server, "smuggled")


def test_stalled_connections_do_not_lock_others_out(shared_server):
    stalled = [connect(shared_server) for _ in range(100)]
    for connection in stalled:
        connection.sendall(b"GET /healthz HTTP/1.1\r\n")
    assert call(shared_server, "/readyz").status == 200
    for connection in stalled:
        with connection:
            connection.sendall(b"\r\n")
            assert connection.recv(12) == b"HTTP/1.1 200"


def test_a_port_in_use_is_refused(shared_server, tmp_path):
    addresses = ["--grpc-address", "127.0.0.1:0", "--http-address", shared_server.http_address]
    command = [ENGRAMD, *addresses, "--data-dir", tmp_path]
    run = subprocess.run(command, capture_output=True, env=clean_env(), timeout=PATIENCE)
    assert run.returncode == 1 and b"--http-address" in run.stderr


def test_tokens_guard_all_but_health_and_the_page_itself(start_server, certificates):
    full, read_only = "full-0123456789abcdef", "read-0123456789abcdef"
    tokens = {"ENGRAM_TOKEN": full, "ENGRAM_READ_TOKEN": read_only}
    server = start_server(*certificates.server_flags, env=tokens)
    tls = ssl.create_default_context(cafile=certificates.ca)

    def statuses(path, body=None):
        offers = [{}, *({"Authorization": f"Bearer {t}"} for t in ("wrong", read_only, full))]
        return [call(server, path, body, headers, tls=tls).status for headers in offers]

    for path in ("/healthz", "/readyz", "/", "/page.js"):
        assert statuses(path) == [200] * 4
    for path in ("/metrics", "/api/v1/models"):
        assert statuses(path) == [401, 401, 200, 200]
    assert statuses(OBSERVE, one_point("m")) == [401, 401, 403, 200]
    assert statuses("/api/v1/write", b"x") == [401, 401, 403, 415]


def test_tls_cuts_off_endless_headers_but_not_a_busy_connection(start_server, certificates):
    server = start_server(*certificates.server_flags)
    tls = ssl.create_default_context(cafile=certificates.ca)
    with tls.wrap_socket(connect(server), server_hostname="localhost") as endless:
        endless.sendall(b"GET /healthz HTTP/1.1\r\nLong: ")
        with pytest.raises(OSError):
            endless.sendall(b"x" * (64 << 20))

    with contextlib.closing(http.client.HTTPSConnection(server.http_address, context=tls)) as busy:
        for method, path, body in [("POST", OBSERVE, " " * (1 << 20) + "{}"), ("GET", "/", None)]:
            for _ in range(1 if body else 40):
                busy.request(method, path, body, JSON | {"Long": "x" * 8000})
                response = busy.getresponse()
                assert response.read() and response.status == 200


def test_mutual_tls_needs_a_certificate_from_the_authority(start_server, certificates):
    server = start_server(*certificates.server_flags, "--tls-client-ca", certificates.ca)

    def status(path, *identity):
        tls = ssl.create_default_context(cafile=certificates.ca)
        if identity:
            tls.load_cert_chain(*identity)
        return call(server, path, tls=tls).status

    assert (status("/healthz"), status("/metrics")) == (200, 401)
    assert status("/metrics", certificates.client_cert, certificates.client_key) == 200
    with pytest.raises(OSError):
        status("/metrics", certificates.stranger_cert, certificates.stranger_key)

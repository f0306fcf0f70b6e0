"""TLS and tokens on the gRPC port, and the refusal to be exposed without them."""

import subprocess

import grpc
import pytest
from support.api import fails, pb, request
from support.paths import ENGRAM, clean_env
from support.server import refusal

Code = grpc.StatusCode
TOKENS = {"ENGRAM_TOKEN": "main-secret", "ENGRAM_READ_TOKEN": "read-secret"}
# This resolves to 127.0.0.1, so nothing is exposed, but Engram does not count it as loopback.
EXPOSED = "127.1"


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def calls(server):
    """Every method, as (whether it writes, a function of the metadata). Deleting comes last."""
    models, predictions = server.models, server.predictions

    def unary(method, message):
        return lambda metadata: method(message, metadata=metadata)

    def export(metadata):
        return list(models.ExportModel(pb.ExportModelRequest(name="m"), metadata=metadata))

    def import_(metadata):
        file = export(bearer("main-secret"))[0].chunk
        models.ImportModel(iter([pb.ImportModelRequest(name="n", chunk=file)]), metadata=metadata)

    def stream(metadata):
        list(predictions.ObserveStream(iter([request("m", [1])]), metadata=metadata))

    every = [
        (False, unary(models.GetModel, pb.GetModelRequest(name="m"))),
        (False, unary(models.ListModels, pb.ListModelsRequest())),
        (False, unary(predictions.Forecast, pb.ForecastRequest(model="m"))),
        (False, unary(predictions.ListAlerts, pb.ListAlertsRequest(model="m"))),
        (False, unary(predictions.GetHistory, pb.GetHistoryRequest(model="m"))),
        (False, export),
        (True, import_),
        (True, stream),
        (True, unary(predictions.Observe, request("m", [1]))),
        (True, unary(models.CreateModel, pb.CreateModelRequest(model={"name": "o"}))),
        (True, unary(models.UpdateModel, pb.UpdateModelRequest(model={"name": "m"}))),
        (True, unary(models.DeleteModel, pb.DeleteModelRequest(name="m"))),
    ]
    assert len(every) == len(vars(models)) + len(vars(predictions))
    return every


def engram(*arguments, env=None):
    command = [ENGRAM, "models", "list", *arguments]
    return subprocess.run(command, env=clean_env(env), capture_output=True, text=True)


def test_every_method_needs_the_right_token(start_server):
    server = start_server("--log-level", "debug", env=TOKENS)
    server.predictions.Observe(request("m", [1]), metadata=bearer("main-secret"))
    for writes, call in calls(server):
        for wrong in ([], bearer("main-secre"), bearer(""), [("authorization", "main-secret")]):
            with fails(Code.UNAUTHENTICATED):
                call(wrong)
        if writes:
            with fails(Code.PERMISSION_DENIED, "read-only"):
                call(bearer("read-secret"))
        else:
            call(bearer("read-secret"))
        call(bearer("main-secret"))
    server.stop()
    assert "secre" not in server.log


@pytest.mark.parametrize("door", ["--grpc-address", "--http-address"])
def test_an_address_beyond_loopback_needs_tls_and_a_token(
    start_server, tmp_path, certificates, door
):
    tls = certificates.server_flags
    for flags, env in [([], {}), (tls, {}), ([], TOKENS), ([], {"ENGRAM_INSECURE": "false"})]:
        assert "--insecure" in refusal(tmp_path, door, f"{EXPOSED}:0", *flags, env=env)
    assert not (tmp_path / "refused").exists()
    for flags, env in [(tls, TOKENS), (["--insecure"], {})]:
        start_server(door, f"{EXPOSED}:0", *flags, env=env).stop()


def test_the_client_keeps_its_token_off_an_open_network(start_server):
    target = ["--server", start_server(env=TOKENS).address.replace("127.0.0.1", EXPOSED)]
    assert "in the clear" in engram(*target, env=TOKENS).stderr


def test_credentials_that_cannot_work_are_refused_without_being_shown(tmp_path, certificates):
    (tmp_path / "empty").touch()
    (tmp_path / "blank").write_text("\n")
    cert = ["--tls-cert", certificates.server_cert]
    for flags, env, words in [
        (cert, {}, "--tls-key"),
        ([*cert, "--tls-key", certificates.client_key], {}, "not the unencrypted PEM key"),
        (["--tls-client-ca", certificates.ca], {}, "needs --tls-cert"),
        (["--token-file", tmp_path / "absent"], {}, "No such file"),
        (["--token-file", tmp_path / "empty"], {}, "is empty"),
        (["--token-file", tmp_path / "blank"], {}, "a token is one line"),
        ([], {"ENGRAM_TOKEN": "two secret words"}, "a token is one line"),
        ([], {"ENGRAM_READ_TOKEN": "secret"}, "token for writing"),
        (["--postgres", f"postgresql://me:secret%@/db?host={tmp_path}"], {}, "percent-encoded"),
        (["--postgres", f"postgresql://me:1/secret@/db?host={tmp_path}"], {}, "percent-encoded"),
        (["--postgres", f"postgresql://me:secret@/db?host={tmp_path}"], {}, "PostgreSQL: "),
    ]:
        said = refusal(tmp_path, *flags, env=env)
        assert words in said and "secret" not in said


def test_tls_with_a_token_from_a_file(start_server, certificates, tmp_path):
    (tmp_path / "token").write_text("main-secret\r\n")
    token = ["--token-file", tmp_path / "token"]
    server = start_server(*certificates.server_flags, *token)
    target = ["--server", server.address]
    assert engram(*target, "--tls-ca", certificates.ca, *token).returncode == 0
    assert "needs a token" in engram(*target, "--tls-ca", certificates.ca).stderr
    assert "whether it needs TLS" in engram(*target, *token).stderr
    assert "from the CA given" in engram(*target, "--tls-ca", certificates.stranger_cert).stderr


def test_mutual_tls_admits_only_the_authoritys_clients(start_server, certificates):
    server = start_server(*certificates.server_flags, "--tls-client-ca", certificates.ca)
    target = ["--server", server.address, "--tls-ca", certificates.ca]
    client = ["--tls-cert", certificates.client_cert, "--tls-key", certificates.client_key]
    stranger = ["--tls-cert", certificates.stranger_cert, "--tls-key", certificates.stranger_key]
    assert engram(*target, *client).returncode == 0
    assert engram(*target, *stranger).returncode != 0
    assert "needs a client certificate" in engram(*target).stderr
    assert server.is_healthy()

"""The demo, the installed files, and what the image, Compose and Helm would run."""

import base64
import json
import os
import re
import subprocess
import urllib.request

import pytest
import yaml
from support.paths import BIN_DIR, ENGRAM, ROOT
from support.programs import free_address, run, running, tool
from support.server import eventually

DEPLOY = ROOT / "deploy"
ON_PATH = {"PATH": f"{BIN_DIR}:{os.environ['PATH']}"}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))

in_usual_build = pytest.mark.skipif((ROOT / "build/bin").resolve() != BIN_DIR, reason="uses build/")


def succeeds(*command, env):
    return subprocess.run(command, env=env, capture_output=True).returncode == 0


@pytest.fixture
def demo(tmp_path):
    """Runs deploy/run on free ports."""
    env = {
        "ENGRAM_DEMO_DIR": str(tmp_path),
        "ENGRAM_GRPC_ADDRESS": "127.0.0.1:0",
        "ENGRAM_HTTP_ADDRESS": "127.0.0.1:0",
    }
    yield lambda *arguments: run(DEPLOY / "run", *arguments, env=env, cwd=tmp_path)
    run(DEPLOY / "run", "--stop", env=env)
    assert (tmp_path / "log").read_text().endswith(" stopped\n")


@in_usual_build
def test_the_demo_gives_the_same_results_again_and_keeps_other_models(demo, tmp_path):
    feed = run(ENGRAM, "simulate", "taxi").stdout
    (tmp_path / "my feed.csv").write_text(feed)
    expected = run(ENGRAM, "backtest", "-", input=feed).stdout

    first = demo()
    assert (tmp_path / "results.csv").read_text() == expected
    assert "WAPE" in first.stderr
    run(ENGRAM, "models", "create", "mine", "--server", re.search(r"gRPC +(\S+)", first.stdout)[1])

    second = demo("my feed.csv")
    assert (tmp_path / "results.csv").read_text() == expected
    with DIRECT.open(re.search(r"Metrics +(\S+)", second.stdout)[1]) as metrics:
        assert "\nengram_models 2\n" in metrics.read().decode()


@in_usual_build
def test_an_outside_project_links_the_installed_client(server, tmp_path):
    run("cmake", "--install", BIN_DIR.parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    build = tmp_path / "build"
    run("cmake", "-GNinja", ROOT / "tests/deploy/consumer", "-B", build, f"-DEngram_ROOT={prefix}")
    run("cmake", "--build", build)
    assert run(build / "consumer", server.address).stdout == "42\n"
    assert "taxi" in run(prefix / "bin/engram", "models", "list", "--server", server.address).stdout


def test_compose_is_valid_and_publishes_on_loopback_only():
    config = run(tool("docker-compose"), "-f", DEPLOY / "compose.yaml", "config", "--format=json")
    services = json.loads(config.stdout)["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert "insecure" not in config.stdout.lower()
    mounts = [mount for service in services for mount in service["volumes"]]
    assert all(os.path.exists(mount["source"]) for mount in mounts if mount["type"] == "bind")


def test_the_compose_services_reach_each_other_with_generated_credentials(tmp_path):
    """Runs the image's entry point, the feed's command and Prometheus's file, on loopback."""
    grpc, http, prometheus = free_address(), free_address(), free_address()
    credentials = tmp_path / "credentials"
    env = ON_PATH | {
        "ENGRAM_CREDENTIALS_DIR": str(credentials),
        "ENGRAM_DATA_DIR": str(tmp_path / "data"),
        "ENGRAM_GRPC_ADDRESS": grpc,
        "ENGRAM_HTTP_ADDRESS": http,
        "ENGRAM_SERVER": grpc,
    }

    def moved_here(text):
        text = text.replace("engram:9464", http).replace("localhost:9090", prometheus)
        text = text.replace("rules.yml", str(DEPLOY / "prometheus/rules.yml"))
        return text.replace("/credentials/", f"{credentials}/")

    config = tmp_path / "prometheus.yml"
    config.write_text(moved_here((DEPLOY / "prometheus/prometheus.yml").read_text()))
    flags = [f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/tsdb"]
    feed = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["feed"]["command"]
    entrypoint = DEPLOY / "docker/entrypoint"

    def scraped_models():
        try:
            with DIRECT.open(f"http://{prometheus}/api/v1/label/model/values") as reply:
                names = json.load(reply).get("data") or []
        except OSError:
            return set()  # Still starting.
        return {re.split("[/-]", name)[0] for name in names}

    with running(entrypoint, env=env):
        eventually(lambda: succeeds(entrypoint, "--health-check", env=env))
        assert not succeeds(ENGRAM, "models", "list", "--tls-ca", credentials / "tls.crt", env=env)
        with (
            running(*map(moved_here, feed), env=env),
            running("prometheus", f"--web.listen-address={prometheus}", *flags),
        ):
            eventually(lambda: {"traffic", "process_cpu_seconds_total"} <= scraped_models(), 120)

    before = {file: file.read_bytes() for file in credentials.iterdir()}
    assert not any(file.stat().st_mode & 0o007 for file in before)
    assert not (credentials / "tls.key").stat().st_mode & 0o077
    with running(entrypoint, env=env):
        eventually(lambda: succeeds(entrypoint, "--health-check", env=env))
    assert before == {file: file.read_bytes() for file in credentials.iterdir()}


@pytest.mark.parametrize("more", ["", ",postgres.existingSecret=pg,serviceMonitor.enabled=true"])
def test_the_chart_passes_lint(more):
    run(tool("helm"), "lint", "--strict", DEPLOY / "helm", f"--set=image.repository=engram{more}")


def test_the_charts_pod_serves_with_the_charts_secrets(tmp_path):
    chart = run(tool("helm"), "template", "engram", DEPLOY / "helm", "--set=image.repository=x")
    objects = {(o["kind"], o["metadata"]["name"]): o for o in yaml.safe_load_all(chart.stdout)}
    pod = objects["StatefulSet", "engram"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    version = run(ENGRAM, "--version").stdout.split()[-1]
    assert container["image"] == f"x:{version}"

    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    for volume in pod["volumes"]:
        folder = tmp_path / mounts[volume["name"]].lstrip("/")
        folder.mkdir(parents=True)
        for name, data in objects["Secret", volume["secret"]["secretName"]]["data"].items():
            (folder / name).write_bytes(base64.b64decode(data))

    grpc = free_address()
    flags = [flag.replace("=/", f"={tmp_path}/") for flag in container["args"] if "0.0" not in flag]
    flags += [f"--grpc-address={grpc}", "--http-address=127.0.0.1:0"]
    secrets = tmp_path / "etc/engram"
    client = ["--server", grpc, "--tls-ca", secrets / "tls/ca.crt"]
    with running(*container["command"], *flags, env=ON_PATH):
        eventually(lambda: succeeds("engramd", *flags, "--health-check", env=ON_PATH))
        run(ENGRAM, "models", "create", "a", *client, "--token-file", secrets / "tokens/token")

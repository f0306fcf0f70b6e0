"""A real Prometheus scrapes engramd and writes to it, then runs the rules and dashboards."""

import json
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
from support.api import START
from support.paths import ROOT
from support.programs import free_address, running
from support.server import PATIENCE, eventually
from support.web import call, get, wave_with_spike

RULES = ROOT / "deploy/prometheus/rules.yml"
DASHBOARDS = sorted((ROOT / "deploy/grafana/dashboards").glob("*.json"))
OWN_SERIES = "engram_.*|ALERTS.*"
VARIABLES = {"$__rate_interval": "1m", "$__range": "5m", "$instance": ".*", "$model": "wave"}


def prometheus_config(server, address):
    def job(name, target):
        return {"job_name": name, "static_configs": [{"targets": [target]}]}

    keep = f"go_goroutines|process_cpu_seconds_total|{OWN_SERIES}"
    return {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [job("engram", server.http_address), job("prometheus", address)],
        "remote_write": [
            {
                "url": f"{server.url}/api/v1/write",
                "queue_config": {"batch_send_deadline": "200ms"},
                "metadata_config": {"send_interval": "1s"},
                "write_relabel_configs": [
                    {"source_labels": ["__name__"], "regex": keep, "action": "keep"}
                ],
            }
        ],
    }


@pytest.fixture(scope="module")
def query(shared_server, tmp_path_factory):
    """Runs PromQL on a Prometheus that has scraped a model with an alert, and a failed request."""
    shared_server.observe("wave", wave_with_spike(), spec={"labels": {"city": "nyc"}})
    call(shared_server, "/api/v1/forecast?model=nobody")

    address = free_address()
    directory = tmp_path_factory.mktemp("prometheus")
    (directory / "prometheus.yml").write_text(json.dumps(prometheus_config(shared_server, address)))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def run(expression):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        try:
            with direct.open(url, timeout=PATIENCE) as response:
                return json.load(response)["data"]["result"]
        except urllib.error.URLError as error:
            assert getattr(error, "code", 503) == 503, f"{expression}: {error.read()}"
            return []  # Still starting.

    with running("prometheus", f"--web.listen-address={address}", *flags, cwd=directory):
        eventually(lambda: run('count_over_time(up{job="engram"}[1m]) >= 4'))
        yield run


def test_prometheus_scrapes_a_model_and_fires_on_its_alert(query):
    assert query('min_over_time(up{job="engram"}[5m]) == 1')
    [sample] = query('engram_model_last_point_timestamp_seconds{model="wave", city="nyc"}')
    assert float(sample["value"][1]) == START + 1199 * 60
    eventually(lambda: query('ALERTS{alertname="EngramAnomaly", alertstate="firing", city="nyc"}'))


def test_series_go_out_by_remote_write_and_their_results_come_back(query, shared_server):
    for metric in ("go_goroutines", "process_cpu_seconds_total"):
        results = f'engram_model_forecast{{metric="{metric}", exported_job="prometheus"}}'
        eventually(lambda results=results: query(results))
    # Engram's own series were sent too, and made no models.
    eventually(lambda: query("prometheus_remote_storage_samples_total > 1000"))
    models = get(shared_server, "models")["models"]
    assert [(model["name"].split("-")[0], model["counter"]) for model in models] == [
        ("go_goroutines", False),
        ("process_cpu_seconds_total", True),
        ("wave", False),
    ]
    assert query("prometheus_remote_storage_samples_failed_total == 0")
    assert query("prometheus_remote_storage_metadata_failed_total == 0")


@pytest.mark.parametrize("path", DASHBOARDS, ids=lambda path: path.stem)
def test_every_dashboard_query_returns_data(query, path):
    dashboard = json.loads(path.read_text())
    expressions = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    expressions += [mark["expr"] for mark in dashboard.get("annotations", {}).get("list", [])]
    for variable in dashboard["templating"]["list"]:
        if match := re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]):
            expressions.append(f'{match[1]}{{{match[2]}!=""}}')
    assert len(expressions) > 10
    for expression in expressions:
        for name, value in VARIABLES.items():
            expression = expression.replace(name, value)
        print(expression)  # Shown if it fails.
        eventually(lambda e=expression: any(row["value"][1] != "NaN" for row in query(e)))


def test_the_rules_pass_their_tests():
    subprocess.run(["promtool", "test", "rules", RULES.with_name("rules_test.yml")], check=True)


def test_the_rules_name_only_metrics_that_exist(query):
    for metric in set(re.findall(r"engram_\w+", RULES.read_text())):
        assert query(metric), metric


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_the_dashboards_fit_grafanas_types(tmp_path):
    checker = shutil.copytree(Path(__file__).with_name("grafana"), tmp_path / "checker")
    subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=checker, check=True)

    def check(*paths):
        return subprocess.run(["node", "check.mjs", *paths], cwd=checker, capture_output=True)

    run = check(*DASHBOARDS)
    assert run.returncode == 0, run.stdout.decode() + run.stderr.decode()

    wrong = tmp_path / "wrong.json"
    text = DASHBOARDS[0].read_text()
    wrong.write_text(text.replace('"never"', '"nevermore"').replace('"gridPos"', '"gridPoss"', 1))
    complaints = check(wrong).stdout
    assert b"nevermore" in complaints and b"gridPoss" in complaints

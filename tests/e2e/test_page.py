"""The page, in headless Chromium."""

import http.server
import os
import shutil
import threading
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from support.api import START, pb
from support.server import eventually
from support.web import get, wave_with_spike

SCRIPT = "<script>document.hacked = 1</script>"
IMAGE = '"><img src=x onerror="document.hacked = 1">'
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1360,900"""


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


@pytest.fixture
def browser(chromium):
    """Fails the test if a script threw, or the content security policy had to step in."""
    yield chromium
    chromium.get("about:blank")
    errors = [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"]
    assert [entry for entry in errors if entry["source"] != "network"] == []


def texts(browser, selector):
    """Of the elements that are visible."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((node) => node.checkVisibility()).map((node) => node.textContent)"""
    return browser.execute_script(script, selector)


def shows(browser, selector, text):
    return eventually(lambda: any(text in found for found in texts(browser, selector)))


def pixels(browser, red, green, blue):
    """How many of the value chart's are about that colour."""
    script = """const canvas = document.querySelector("canvas");
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const near = (i) => [0, 1, 2].every((c) => Math.abs(data[i + c] - arguments[c]) < 8);
        return data.filter((byte, i) => i % 4 === 0 && near(i)).length"""
    return browser.execute_script(script, red, green, blue)


def test_the_most_anomalous_model_is_charted_live(browser, server):
    browser.get(server.url)
    shows(browser, "#welcome", "No models yet")

    server.observe("spiky", wave_with_spike())
    server.observe("calm", [5] * 300)
    eventually(lambda: texts(browser, ".model > :first-child") == ["spiky", "calm"])
    alert = get(server, "alerts", model="spiky")["alerts"][-1]
    shows(browser, ".chart-alerts tr", f"{alert['description']}400")
    eventually(lambda: pixels(browser, 0x2F, 0x74, 0xEB) > 1000)  # The band.
    assert pixels(browser, 0xD9, 0x2D, 0x43) > 20  # The alert's mark.

    browser.find_element(By.CSS_SELECTOR, ".chart-alerts tbody tr").click()
    shows(browser, ".chart-legend button", "Show all")
    server.observe("spiky", [123.5], start=START + 1200 * 60)
    shows(browser, ".tile", "Latest value123.5")

    browser.find_element(By.ID, "search").send_keys("cal")
    eventually(lambda: texts(browser, ".model > :first-child") == ["calm"])
    browser.find_element(By.CLASS_NAME, "model").click()
    shows(browser, ".tile", "Latest value5")

    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert loaded and all(entry["name"].startswith(server.url) for entry in loaded)
    server.kill()
    shows(browser, "#connection", "Cannot reach the server")


@pytest.mark.parametrize("name", ["<script>", SCRIPT, IMAGE])
def test_markup_stays_text(browser, shared_server, name):
    points = [pb.Point(category=IMAGE)] * 20
    batch = pb.Batch(model=name, points=points, fields=[SCRIPT], spec={"labels": {SCRIPT: IMAGE}})
    response = shared_server.predictions.Observe(pb.ObserveRequest(batches=[batch]))
    assert not response.batches[0].HasField("error")

    browser.get(f"{shared_server.url}/#{urlencode({'model': name})}")
    eventually(lambda: texts(browser, "#name") == [name])
    shows(browser, ".model", name)
    shows(browser, "#tags", f"{SCRIPT} {IMAGE}")
    shows(browser, ".tile", IMAGE)
    shows(browser, ".chart-legend", SCRIPT)
    assert browser.find_elements(By.CSS_SELECTOR, "main script, main img") == []
    assert browser.execute_script("return document.hacked") is None


def test_young_and_absent_models_are_shown_plainly(browser, shared_server):
    shared_server.observe("empty", [])
    shared_server.observe("single", [3])
    for name, selector, text in [
        ("empty", ".chart-legend", "No points yet"),
        ("single", ".tile", "Latest value3"),
        ("gone", "#problem", "gone"),
    ]:
        browser.get(f"{shared_server.url}/#model={name}")
        shows(browser, selector, text)
        shows(browser, "#connection", "Live")


def test_the_page_asks_for_a_token(browser, start_server):
    token = "read-0123456789abcdef=="
    server = start_server(env={"ENGRAM_TOKEN": "full-0123456789abcdef", "ENGRAM_READ_TOKEN": token})
    browser.get(server.url)
    shows(browser, "#sign-in", "needs a token")
    browser.find_element(By.ID, "token").send_keys(token + "\n")
    shows(browser, "#welcome", "No models yet")


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_another_sites_page_can_neither_read_nor_write(chromium, server):
    script = """const [api, done] = arguments;
        const post = {method: "POST", body: '{"batches": [{"model": "x", "points": [{}]}]}'};
        Promise.allSettled([
          fetch(`${api}/models`),
          fetch(`${api}/observe`, {...post, mode: "no-cors"}),
          fetch(`${api}/observe`, {...post, headers: {"Content-Type": "application/json"}}),
        ]).then((outcomes) => done(outcomes.map(({status}) => status)))"""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        chromium.get(f"http://127.0.0.1:{site.server_port}")
        outcomes = chromium.execute_async_script(script, f"{server.url}/api/v1")
        site.shutdown()
    chromium.get_log("browser")  # Its complaints are expected.
    assert outcomes == ["rejected"] * 3
    assert get(server, "models")["models"] == []

"""Calls to a server's HTTP port."""

import http.client
import json
import random
import re
from dataclasses import dataclass
from urllib.parse import urlencode

from support.remote_write import WRITE_HEADERS, encode_write
from support.server import PATIENCE


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def call(server, path, body=None, headers=None, method=None, tls=None):
    """A GET, or with a body a POST. A dict is sent as JSON. `tls` is an ssl.SSLContext."""
    headers = dict(headers or {})
    if isinstance(body, dict):
        body = json.dumps(body)
        headers.setdefault("Content-Type", "application/json")
    if tls:
        connection = http.client.HTTPSConnection(server.http_address, timeout=PATIENCE, context=tls)
    else:
        connection = http.client.HTTPConnection(server.http_address, timeout=PATIENCE)
    try:
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())
    finally:
        connection.close()


def get(server, path, **query):
    """The JSON of a read under /api/v1 that must succeed."""
    reply = call(server, f"/api/v1/{path}?{urlencode(query)}")
    assert reply.status == 200, reply.text
    return reply.json


def write(server, *series):
    """A remote write of (labels, samples) pairs."""
    return call(server, "/api/v1/write", encode_write(series), WRITE_HEADERS)


def scrape(server):
    """Maps each sample's name and labels, as they are printed, to its value."""
    samples = re.findall(r"^([^#\n].*) (\S+)$", call(server, "/metrics").text, re.MULTILINE)
    return {name: float(value) for name, value in samples}


def wave_with_spike(length=1200, spike_at=1150):
    """Simulated values that a model learns quickly, with one that it must alert on."""
    noise = random.Random(1)
    values = [100 + 5 * abs(i % 24 - 12) + noise.randrange(9) for i in range(length)]
    values[spike_at] = 400
    return values

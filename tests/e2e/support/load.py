"""For the tests that put a server under load. ENGRAM_FULL_SIZE=1 runs them at their full size."""

import os
import re
import subprocess
import urllib.request

from support.paths import ENGRAM, ENGRAMD, clean_env

FULL_SIZE = os.environ.get("ENGRAM_FULL_SIZE") == "1"
MIB = 1 << 20
# A sanitizer holds on to freed memory, so the size of the process says nothing.
SANITIZED = b"__asan_init" in ENGRAMD.read_bytes()
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def engram(*arguments, **options):
    """Starts the command."""
    return subprocess.Popen([ENGRAM, *map(str, arguments)], env=clean_env(), **options)


def output_of(*arguments, input=None):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = engram(*arguments, **pipes)
    output, errors = process.communicate(input)
    assert process.returncode == 0, errors
    return output


def metric(server, name):
    """The sum over the metric's labels."""
    with _OPENER.open(f"{server.url}/metrics") as page:
        values = re.findall(rf"^{name}(?:{{.*}})? (\S+)$", page.read().decode(), re.MULTILINE)
    assert values, f"there is no metric {name}"
    return sum(map(float, values))


def peak_resident_bytes(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return int(re.search(r"VmHWM:\s+(\d+)", status.read())[1]) * 1024

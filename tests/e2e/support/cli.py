"""Runs the engram command."""

import csv
import io
import subprocess

from support.paths import ENGRAM, clean_env
from support.server import PATIENCE


def start(*arguments, server=None, env=None, **options):
    """Starts the command with pipes for its three streams."""
    env = clean_env((env or {}) | ({"ENGRAM_SERVER": server.address} if server else {}))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([ENGRAM, *map(str, arguments)], env=env, text=True, **pipes | options)


def engram(*arguments, stdin="", code=0, **options):
    """Runs the command to its end, and checks its exit code."""
    with start(*arguments, **options) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout=PATIENCE)
        finally:
            process.kill()
    assert process.returncode == code, stderr
    return subprocess.CompletedProcess(arguments, code, stdout, stderr)


def rows(run):
    return list(csv.DictReader(io.StringIO(run.stdout)))


def simulated(path, *flags):
    path.write_text(engram("simulate", *flags).stdout)
    return path

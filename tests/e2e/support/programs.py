"""Runs other programs."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess

import pytest

from support.paths import clean_env


def tool(name):
    """A program that Debian lacks. Without it, the test is skipped."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*command, env=None, **options):
    """Runs a command that must succeed, and returns the finished process."""
    options = {"capture_output": True, "text": True, "env": clean_env(env)} | options
    process = subprocess.run(list(map(str, command)), **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process


@contextlib.contextmanager
def running(*command, env=None, **options):
    """Keeps a command running, then kills it and its children."""
    options |= {"env": clean_env(env), "start_new_session": True}
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def free_address():
    """For a program that cannot take port 0."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"

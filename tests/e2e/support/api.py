"""The Python client, generated from the .proto files. `pb` holds every message, enum and stub."""

import atexit
import contextlib
import importlib
import shutil
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import grpc
import pytest

from support.paths import ROOT

STUB_DIR = tempfile.mkdtemp(prefix="engram-stubs-")
atexit.register(shutil.rmtree, STUB_DIR)


def _generate():
    files = sorted((ROOT / "proto/engram/v1").glob("*.proto"))
    outputs = [f"--python_out={STUB_DIR}", f"--grpc_python_out={STUB_DIR}"]
    includes = [f"-I{ROOT / 'proto'}", "-I/usr/include"]
    subprocess.run(
        [sys.executable, "-m", "grpc_tools.protoc", *includes, *outputs, *files], check=True
    )
    sys.path.insert(0, STUB_DIR)
    names = {}
    for file in files:
        for suffix in ("pb2", "pb2_grpc"):
            names |= vars(importlib.import_module(f"engram.v1.{file.stem}_{suffix}"))
    return SimpleNamespace(**names)


pb = _generate()

START = 1_700_000_000


def points(values, start=START, step=60):
    return [pb.Point(time={"seconds": start + i * step}, value=v) for i, v in enumerate(values)]


def request(model, values, start=START, step=60, **batch):
    """An ObserveRequest of one batch."""
    return pb.ObserveRequest(
        batches=[pb.Batch(model=model, points=points(values, start, step), **batch)]
    )


@contextlib.contextmanager
def fails(code, words=""):
    """Expects a call to fail with a gRPC status code, and a message that holds `words`."""
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code() == code, caught.value.details()
    assert words in caught.value.details()

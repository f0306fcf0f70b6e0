"""engramd as a process: its flags, its shutdown, and clients that misbehave."""

import itertools
import threading
import time

import grpc
import pytest
from support.api import fails, pb, request
from support.server import PATIENCE, eventually, refusal


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--grpc-address", "50051"], "write HOST:PORT"),
        (["--http-address", "localhost:99999"], "--http-address"),
        (["--memory-limit", "512"], "with its unit"),
        (["--memory-limit", "lots"], "--memory-limit"),
        (["--remote-write-preset", "tiny"], "compact"),
        (["--remote-write-expiry", "soon"], "720h"),
        (["--no-such-flag"], "--help"),
    ],
)
def test_a_wrong_flag_says_what_to_change(tmp_path, flags, words):
    assert words in refusal(tmp_path, *flags)


def test_flags_come_from_the_environment_unless_they_are_given(start_server):
    env = {"ENGRAM_NO_AUTO_CREATE": "true", "ENGRAM_MEMORY_LIMIT": "1GiB"}
    server = start_server("--memory-limit", "64MiB", env=env)
    assert "memory limit 64 MiB" in server.log
    assert server.observe("new", [1]).error.code == grpc.StatusCode.NOT_FOUND.value[0]


def test_a_second_server_cannot_share_a_port(server, tmp_path):
    assert "in use" in refusal(tmp_path, "--grpc-address", server.address)
    assert server.is_healthy()


def test_shutdown_under_load_loses_no_answered_point(server):
    assert server.is_healthy()
    requests = (request("busy", range(100), start=6000 * i) for i in itertools.count())
    replies = server.predictions.ObserveStream(requests)
    answered = next(replies).batches[0].next_offset
    stopper = threading.Thread(target=server.stop)
    stopper.start()
    with pytest.raises(grpc.RpcError):
        for reply in replies:
            answered = max(answered, reply.batches[0].next_offset)
    stopper.join()
    assert server.process.returncode == 0 and not server.is_healthy()
    server.start()
    assert server.models.GetModel(pb.GetModelRequest(name="busy")).offset >= answered


def test_a_client_that_stops_reading_is_held_back_and_harms_no_one(server):
    # Points with no value cost the server little but their replies.
    server.observe("deaf", [1, 2, 3], spec={"config": {"horizons": range(1, 21)}})
    flood = pb.ObserveRequest(batches=[{"model": "deaf", "points": [pb.Point()] * 500}])
    stream = server.predictions.ObserveStream(itertools.repeat(flood))

    def offset():
        return server.models.GetModel(pb.GetModelRequest(name="deaf")).offset

    def has_stalled():
        before = offset()
        time.sleep(0.5)
        return before > 3 and offset() == before

    eventually(has_stalled)
    stalled_at = offset()
    assert stalled_at < 100_000
    assert len(server.observe("other", [1, 2]).results) == 2
    eventually(lambda: next(stream) and offset() > stalled_at)
    stream.cancel()
    server.stop()


def test_cancelled_streams_give_their_places_back(server):
    done = threading.Event()

    def one_request_then_silence():
        yield pb.ObserveRequest()
        done.wait(PATIENCE)

    def open_stream():
        stream = server.predictions.ObserveStream(one_request_then_silence())
        next(stream)
        return stream

    streams = [open_stream() for _ in range(1024)]
    with fails(grpc.StatusCode.RESOURCE_EXHAUSTED, "1024 streams"):
        open_stream()
    for stream in streams:
        stream.cancel()
    done.set()

    for i in range(50):
        stream = server.predictions.ObserveStream(itertools.repeat(request("cut", range(50))))
        time.sleep(i % 5 / 1000)
        stream.cancel()
        if i % 10 == 0:
            server.models.DeleteModel.future(pb.DeleteModelRequest(name="cut")).exception()
    assert len(list(server.predictions.ObserveStream(iter([request("after", [1])])))) == 1
    server.stop()

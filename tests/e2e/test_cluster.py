"""Several nodes on a real PostgreSQL."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from support.api import START, fails, pb, points, request
from support.cluster import Cluster, Feed
from support.paths import BIN_DIR, ENGRAM, clean_env
from support.postgres import Postgres
from support.server import PATIENCE, eventually, refusal
from support.web import get, write

Code = grpc.StatusCode
NAMES = [f"model {i:02}" for i in range(40)]


@pytest.fixture(scope="module")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def cluster(postgres, start_server):
    return Cluster(postgres, start_server)


@pytest.fixture
def trio(cluster):
    for _ in range(3):
        cluster.add()
    cluster.settle()
    return cluster


def one_point_each(step=0):
    point = points([step], start=START + 60 * step)
    return pb.ObserveRequest(batches=[{"model": name, "points": point} for name in NAMES])


def offset_of(node, name):
    """None while the model cannot be reached."""
    try:
        return node.models.GetModel(pb.GetModelRequest(name=name), timeout=PATIENCE).offset
    except grpc.RpcError as error:
        assert error.code() == Code.UNAVAILABLE
        return None


def test_the_store_passes_the_suite_of_every_store(postgres):
    done = subprocess.run(
        [BIN_DIR / "api_tests", "--gtest_filter=Postgres*"],
        env=clean_env({"ENGRAM_TEST_POSTGRES": postgres.empty_database()}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "SKIPPED" not in done.stdout, done.stdout
    assert "OK ] Postgres/StoreSuite" in done.stdout


def test_any_node_takes_any_call(trio, server):
    first, second, third = trio.nodes
    for step, node in enumerate(trio.nodes):
        reply = node.predictions.Observe(one_point_each(step))
        alone = server.predictions.Observe(one_point_each(step))
        assert [b.results for b in reply.batches] == [b.results for b in alone.batches]
    owners = trio.owners()
    assert set(owners.values()) == set(trio.nodes)

    listed, token = [], ""
    while not listed or token:
        page = second.models.ListModels(pb.ListModelsRequest(page_size=7, page_token=token))
        listed += [model.name for model in page.models]
        token = page.next_page_token
    assert listed == NAMES and page.total_size == len(NAMES)

    name = next(name for name in NAMES if owners[name] is third)
    update = pb.UpdateModelRequest(model={"name": name, "labels": {"a": "b"}})
    assert first.models.UpdateModel(update).labels == {"a": "b"}
    assert second.predictions.Forecast(pb.ForecastRequest(model=name)).forecasts
    assert len(second.predictions.GetHistory(pb.GetHistoryRequest(model=name)).points) == 3
    first.models.DeleteModel(pb.DeleteModelRequest(name=name))
    with fails(Code.NOT_FOUND):
        second.predictions.ListAlerts(pb.ListAlertsRequest(model=name))
    assert first.models.CreateModel(pb.CreateModelRequest(model={"name": name})).offset == 0

    series = [({"__name__": "load", "host": name}, [(START * 1000, 1.0)]) for name in NAMES]
    assert write(first, *series).status == 204
    assert len(get(third, "models", name_contains="load")["models"]) == len(NAMES)

    # Each node's part of these results would fit in a reply, but all of them would not.
    spec = {"config": {"horizons": range(1, 25), "preset": "compact"}}
    wide = [{"model": f"wide {i}", "spec": spec, "points": points(range(100))} for i in range(40)]
    reply = first.predictions.Observe(pb.ObserveRequest(batches=wide))
    assert {b.error.code for b in reply.batches} == {0, Code.RESOURCE_EXHAUSTED.value[0]}


def test_a_large_model_moves_from_one_server_to_a_cluster(cluster, server, tmp_path):
    nodes = [cluster.add(), cluster.add()]
    cluster.settle()
    # Its categories alone take more than one message.
    rows = [{"values": [{"string_value": os.urandom(120).hex()}] * 6} for _ in range(4000)]
    for part in (rows[:2000], rows[2000:]):
        batch = {"model": "large", "points": part, "omit_results": True}
        server.predictions.Observe(pb.ObserveRequest(batches=[batch]))

    def models(node, *arguments):
        command = [ENGRAM, "models", *arguments, "--server", node.address]
        subprocess.run(command, env=clean_env(), check=True, capture_output=True)

    def export(node):
        parts = node.models.ExportModel(pb.ExportModelRequest(name="large"))
        file = b"".join(part.chunk for part in parts)
        return pb.ModelFile.FromString(file.partition(b"\n")[2]).snapshot

    models(server, "export", "large", tmp_path / "large.engram")
    assert (tmp_path / "large.engram").stat().st_size > 4 << 20
    for node in nodes:
        models(node, "import", "large", tmp_path / "large.engram", "--replace")
        assert export(node) == export(server)


def test_no_fault_changes_a_clients_output(trio, postgres, server, tmp_path, request):
    nodes = trio.nodes
    feeds = [Feed(f"feed{i}", nodes[i:] + nodes[:i], tmp_path / f"{i}.csv") for i in range(3)]
    for feed in feeds:
        request.addfinalizer(feed.close)

    def recover():
        trio.settle()
        for feed in feeds:
            feed.catch_up()

    recover()
    orphans = [name for name, owner in trio.owners().items() if owner is nodes[0]]
    nodes[0].kill()
    killed = time.monotonic()
    eventually(lambda: all(offset_of(nodes[1], name) for name in orphans))
    print(f"{len(orphans)} models were served again after {time.monotonic() - killed:.1f} s")
    nodes[0].start()
    recover()

    nodes[1].process.send_signal(signal.SIGSTOP)
    eventually(lambda: nodes[1] not in trio.owners().values())
    nodes[1].process.send_signal(signal.SIGCONT)
    recover()

    trio.add()
    recover()
    for node in nodes:
        node.stop()
        node.start()
    recover()

    postgres.crash()
    eventually(lambda: not nodes[0].is_healthy())
    postgres.start()
    recover()
    assert nodes[0].is_healthy()

    for feed in feeds:
        assert feed.finish().splitlines() == feed.replay(server).splitlines()


def test_a_node_that_slept_past_its_lease_never_answers_from_its_old_copy(trio):
    sleeper, other, _ = trio.nodes
    sleeper.predictions.Observe(one_point_each())
    names = [name for name, owner in trio.owners().items() if owner is sleeper]
    sleeper.process.send_signal(signal.SIGSTOP)
    eventually(lambda: sleeper not in trio.owners().values())
    eventually(lambda: all(offset_of(other, name) for name in names))
    for name in names:
        assert other.observe(name, [1, 2], start=START + 60).next_offset == 3

    # These are waiting when the node wakes, and race with its discovery of what it has lost.
    half = len(names) // 2
    reads = [sleeper.models.GetModel.future(pb.GetModelRequest(name=n)) for n in names[:half]]
    writes = [
        sleeper.predictions.Observe.future(request(n, [9], START + 600)) for n in names[half:]
    ]
    listing = sleeper.models.ListModels.future(pb.ListModelsRequest(name_contains=names[0]))
    time.sleep(0.1)
    sleeper.process.send_signal(signal.SIGCONT)
    for read in reads:
        assert read.code() == Code.UNAVAILABLE or read.result().offset == 3
    for call in writes:
        (batch,) = call.result().batches
        assert batch.error.code == Code.UNAVAILABLE.value[0] or batch.next_offset == 4
    assert listing.code() == Code.UNAVAILABLE or listing.result().models[0].offset == 3


def test_a_plain_client_that_sends_again_rides_out_handovers(cluster):
    steady = cluster.add()
    with ThreadPoolExecutor(1) as pool:

        def come_and_go():
            visitor = cluster.add()
            cluster.settle()
            visitor.stop()

        change = pool.submit(come_and_go)
        steps = resends = 0
        while not change.done():
            while any(
                b.error.code for b in steady.predictions.Observe(one_point_each(steps)).batches
            ):
                resends += 1
            steps += 1
        change.result()
    print(f"{resends} of {steps} requests had to be sent again")
    # The visitor saved its models and gave them up before it left.
    assert cluster.query("SELECT count(DISTINCT owner), count(owner) FROM engram.shards") == [
        ["1", "256"]
    ]
    models = steady.models.ListModels(pb.ListModelsRequest()).models
    assert [model.stats.points for model in models] == [steps] * len(NAMES)


def test_nodes_use_tls_and_a_secret_that_clients_do_not_have(cluster, certificates):
    pem = [
        p.read_bytes() for p in (certificates.ca, certificates.client_key, certificates.client_cert)
    ]
    flags = [*certificates.server_flags, "--tls-client-ca", certificates.ca]
    flags += ["--peer-ca", certificates.ca, "--peer-name", "engram.test"]
    for _ in range(2):
        node = cluster.add(
            *flags, env={"ENGRAM_TOKEN": "t"}, credentials=grpc.ssl_channel_credentials(*pem)
        )
    cluster.settle()
    token = [("authorization", "Bearer t")]
    reply = node.predictions.Observe(one_point_each(), metadata=token)
    assert [batch.next_offset for batch in reply.batches] == [1] * len(NAMES)

    relay = node.channel.stream_stream("/engram.cluster.v1.PeerService/Relay")
    for metadata in (token, [("engram-secret", "")], [("engram-secret", "t")]):
        with fails(Code.UNAUTHENTICATED):
            list(relay(iter([b""]), metadata=metadata))
    ((secret,),) = cluster.query("SELECT secret FROM engram.cluster")
    assert secret not in node.log


def test_a_schema_from_a_later_release_is_left_alone(cluster, tmp_path):
    cluster.add().stop()
    cluster.query("UPDATE engram.cluster SET version = 2")
    assert "upgrade engramd" in refusal(tmp_path, "--postgres", cluster.url)

"""Fixtures for the tests that run the real binaries, which are in $ENGRAM_BIN_DIR or build/bin."""

import pytest
from support.certificates import Certificates
from support.server import Server


@pytest.fixture
def start_server(tmp_path):
    """Starts servers, each on a data directory of its own, and kills them after the test."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(tmp_path / f"server{len(servers)}", *flags, **options))
        return servers[-1].start()

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """One server for all the tests of a file, which must use model names of their own."""
    server = Server(tmp_path_factory.mktemp("server"))
    yield server.start()
    server.close()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))

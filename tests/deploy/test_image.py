"""Builds the image and the Debian packages from a bare Debian 12, and uses them. Needs root.

The base is $BASE_IMAGE, or else is made with mmdebstrap, so no registry is needed. buildah runs
commands in a chroot, which shares this machine's network: servers are kept on loopback.
"""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from support.paths import ROOT
from support.programs import free_address, run, running, tool
from support.server import eventually

RUN = ["buildah", "run", "--isolation=chroot"]
IMAGE = "localhost/engram-test"
SAME_RESULTS = """
    engram simulate --rows 2000 >/tmp/feed.csv
    engram stream taxi /tmp/feed.csv "$@" >/tmp/streamed.csv
    engram backtest /tmp/feed.csv | cmp - /tmp/streamed.csv
    wc -l </tmp/streamed.csv"""


@contextlib.contextmanager
def container(image):
    name = run(tool("buildah"), "from", "--pull-never", image).stdout.strip()
    try:
        yield name
    finally:
        run("buildah", "rm", name)


def shell(name, script, *arguments):
    return run(*RUN, name, "--", "bash", "-euc", script, "-", *arguments).stdout


@contextlib.contextmanager
def serving(name, command, health_check):
    """Runs a server in the container, and gives its gRPC address."""
    address = free_address()
    inside = [*RUN, f"--env=ENGRAM_GRPC_ADDRESS={address}", "--env=ENGRAM_HTTP_ADDRESS=127.0.0.1:0"]
    with running(*inside, name, "--", *command) as server:
        eventually(lambda: subprocess.run([*inside, name, "--", *health_check]).returncode == 0)
        yield address
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    if "BASE_IMAGE" in os.environ:
        return os.environ["BASE_IMAGE"]
    archive = tmp_path_factory.mktemp("base") / "base.tar"
    run(tool("mmdebstrap"), "--variant=minbase", "bookworm", archive)
    with container("scratch") as name:
        run("buildah", "add", name, archive, "/")
        run("buildah", "config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", name)
        run("buildah", "commit", name, f"{IMAGE}-base")
    return f"{IMAGE}-base"


def build(base, tag, *flags):
    # The OCI format has no place for a health check.
    flags += ("--isolation=chroot", "--format=docker", "--layers", f"--build-arg=BASE_IMAGE={base}")
    run(tool("buildah"), "build", *flags, "--tag", tag, ROOT)
    return tag


def test_the_images_server_answers_a_stream(base):
    image = build(base, IMAGE)
    config = json.loads(run("buildah", "inspect", "--type=image", image).stdout)["Docker"]["config"]
    [volume] = config["Volumes"]
    credentials = [f"--tls-ca={volume}/credentials/tls.crt"]
    credentials += [f"--token-file={volume}/credentials/token"]
    with container(image) as name:
        assert shell(name, "id -u; command -v c++ cmake || true") == "10001\n"
        with serving(name, config["Entrypoint"], config["Healthcheck"]["Test"][1:]) as address:
            assert shell(name, SAME_RESULTS, "--server", address, *credentials) == "2001\n"


def test_the_packages_install_serve_and_link(base):
    with (
        container(build(base, f"{IMAGE}-build", "--target=build")) as built,
        container(base) as name,
    ):
        packages = Path(run("buildah", "mount", built).stdout.strip()).glob("src/build/*.deb")
        run("buildah", "copy", name, *packages, ROOT / "tests/deploy/consumer", "/work/")
        install = "DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends"
        shell(name, f"apt-get update; {install} /work/engram_*.deb")
        enabled = "/etc/systemd/system/multi-user.target.wants/engramd.service"
        shell(name, f"test -f {enabled} -a -f /etc/default/engramd")

        server = ["engramd", "--data-dir=/var/lib/engram"]
        with serving(name, server, ["engramd", "--health-check"]) as address:
            assert shell(name, SAME_RESULTS, "--server", address) == "2001\n"
            shell(name, "engram models delete taxi --server $1", address)
            shell(name, f"{install} cmake g++ make /work/libengram-dev_*.deb")
            shell(name, "cmake /work -B /work/build; cmake --build /work/build")
            assert shell(name, "/work/build/consumer $1", address) == "42\n"

        shell(name, f"apt-get purge -y engram; test ! -L {enabled} -a -d /var/lib/engram")

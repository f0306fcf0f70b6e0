"""A real engramd on loopback."""

import re
import signal
import subprocess
import time

import grpc

from support.api import pb, request
from support.paths import ENGRAMD, clean_env

PATIENCE = 60  # Seconds. A machine that runs tests may be very busy.


def eventually(check, timeout=PATIENCE):
    """Polls until `check` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


class Server:
    """Takes free ports at its first start, and keeps them and its data across restarts.

    `models` and `predictions` are stubs. `credentials` are for them, if the server has TLS.
    `prefix` is a command to run the server under.
    """

    def __init__(self, directory, *flags, env=None, credentials=None, prefix=()):
        directory.mkdir(exist_ok=True)
        self.data_dir = directory / "data"
        self.flags = [str(flag) for flag in flags]
        self.address = self.http_address = "127.0.0.1:0"
        self.process = self.channel = None
        self._log_file = directory / "log"
        self._env = clean_env(env)
        self._credentials = credentials
        self._prefix = prefix

    @property
    def url(self):
        return f"{'https' if '--tls-cert' in self.flags else 'http'}://{self.http_address}"

    @property
    def log(self):
        """Since the latest start."""
        return self._log_file.read_text(errors="replace")

    def start(self):
        addresses = ["--grpc-address", self.address, "--http-address", self.http_address]
        with self._log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*self._prefix, ENGRAMD, *addresses, "--data-dir", self.data_dir, *self.flags],
                stderr=log,
                env=self._env,
            )
        eventually(lambda: " ready\n" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.address = re.search(r"gRPC listening on (\S+)", self.log)[1]
        self.http_address = re.search(r"HTTP listening on (\S+)", self.log)[1]
        self._connect()
        return self

    def stop(self):
        """Shuts the server down, and checks that it exits cleanly."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """Ends a test's use of the server, and fails the test if the server had crashed."""
        if self.channel:
            self.channel.close()
        self.kill()
        assert self.process.returncode in (0, 1, -signal.SIGKILL), self.log
        assert not re.search(r"Sanitizer|runtime error:", self.log), self.log

    def observe(self, model, values, **options):
        """Sends one batch of numbers, and returns its BatchResult."""
        response = self.predictions.Observe(request(model, values, **options), timeout=PATIENCE)
        return response.batches[0]

    def is_healthy(self):
        command = [ENGRAMD, "--health-check", "--grpc-address", self.address, *self.flags]
        return subprocess.run(command, env=self._env, capture_output=True).returncode == 0

    def resident_bytes(self):
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(r"VmRSS:\s+(\d+)", status.read())[1]) * 1024

    def _connect(self):
        if self.channel:
            self.channel.close()
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        if self._credentials:
            self.channel = grpc.secure_channel(self.address, self._credentials, options)
        else:
            self.channel = grpc.insecure_channel(self.address, options)
        self.models = pb.ModelServiceStub(self.channel)
        self.predictions = pb.PredictionServiceStub(self.channel)


def refusal(directory, *flags, env=None):
    """Runs a server that must refuse to start, and returns what it says."""
    free_ports = ["--grpc-address", "127.0.0.1:0", "--http-address", "127.0.0.1:0"]
    done = subprocess.run(
        [ENGRAMD, *free_ports, "--data-dir", directory / "refused", *flags],
        env=clean_env(env),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 1, done.stderr
    return done.stderr

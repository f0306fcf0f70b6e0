"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.programs import free_address


class Postgres:
    def __init__(self):
        self._bin = max(Path("/usr/lib/postgresql").glob("*/bin"))
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's directories.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._directory = Path(tempfile.mkdtemp(prefix="engram-postgres-"))
        if self._user:
            shutil.chown(self._directory, self._user)
        self._port = free_address().rpartition(":")[2]
        self._url = f"postgresql://engram@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "-D", "data", "-U", "engram", "--auth=trust", "--no-sync")
        self.start()

    @property
    def pid(self):
        return int((self._directory / "data/postmaster.pid").read_text().split()[0])

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._directory}"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        """Stops the server with no checkpoint, so that its next start is a recovery."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def close(self):
        self.crash()
        shutil.rmtree(self._directory)

    def empty_database(self):
        """Removes whatever Engram has stored, and returns the URL."""
        self.query("DROP SCHEMA IF EXISTS engram CASCADE")
        return self._url

    def query(self, statement):
        output = self._run("psql", "-XAt", self._url, "-c", statement)
        return [line.split("|") for line in output.splitlines()]

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._bin / program, *arguments],
            cwd=self._directory,
            user=self._user,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

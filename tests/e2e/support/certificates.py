"""A throwaway certificate authority, with a certificate for a server and one for a client."""

import subprocess


class Certificates:
    """Paths: ca, server_cert, server_key, client_cert, client_key, and stranger_cert and
    stranger_key, which no authority signed. The server is localhost, 127.0.0.1 and engram.test."""

    def __init__(self, directory):
        self._directory = directory
        self.ca, ca_key = self._make("ca")
        signed = ["-CA", self.ca, "-CAkey", ca_key, "-addext", "basicConstraints=CA:false"]
        names = "subjectAltName=DNS:localhost,DNS:engram.test,IP:127.0.0.1"
        self.server_cert, self.server_key = self._make("server", *signed, "-addext", names)
        self.client_cert, self.client_key = self._make("client", *signed)
        self.stranger_cert, self.stranger_key = self._make("stranger")

    @property
    def server_flags(self):
        return ["--tls-cert", self.server_cert, "--tls-key", self.server_key]

    def _make(self, name, *arguments):
        cert, key = self._directory / f"{name}.pem", self._directory / f"{name}.key"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        subprocess.run(
            [*command.split(), "-subj", f"/CN={name}", "-out", cert, "-keyout", key, *arguments],
            check=True,
            capture_output=True,
        )
        return cert, key

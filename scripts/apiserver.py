"""A real kube-apiserver with its etcd, on loopback, for tests and for capturing specs."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

VERSIONS = ("1.25.3", "1.34.3")
TOOLS = Path(os.environ.get("SPECFIX_TOOLS") or Path(__file__).resolve().parent.parent / ".tools")


@dataclass(frozen=True)
class ApiServer:
    version: str
    url: str
    token: str
    ca: Path

    def request(self, method: str, path: str, **options) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}", **options.pop("headers", {})}
        with requests.Session() as session:
            session.trust_env = False
            return session.request(
                method, self.url + path, headers=headers, verify=self.ca, timeout=30, **options
            )


def find_binaries(version: str) -> Path | None:
    """The folder with that kube-apiserver and an etcd: KUBEBUILDER_ASSETS, or what we installed."""
    folders = [os.environ.get("KUBEBUILDER_ASSETS"), TOOLS / f"kubernetes-{version}" / "bin"]
    for folder in filter(None, folders):
        server = shutil.which("kube-apiserver", path=folder)
        if server and shutil.which("etcd", path=folder):
            said = subprocess.run([server, "--version"], capture_output=True, text=True).stdout
            if said.strip().split("v")[-1].split("-")[0].split("+")[0] == version:
                return Path(folder)
    return None


@contextmanager
def running(version: str, *flags: str) -> Iterator[ApiServer]:
    binaries = find_binaries(version)
    if binaries is None:
        raise SystemExit(f"kube-apiserver {version} is not installed. Run scripts/install-tools.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="apiserver-")))
        etcd_port, peer_port, port = free_ports(3)
        etcd, peer = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{peer_port}"
        server = ApiServer(
            version, f"https://127.0.0.1:{port}", secrets.token_hex(), folder / "apiserver.crt"
        )
        (folder / "tokens.csv").write_text(f"{server.token},admin,1,system:masters\n")
        (folder / "sa.key").write_bytes(_rsa_key())
        if version.startswith("1.25."):
            flags = ("--feature-gates=JobPodFailurePolicy=true", *flags)
        commands = [
            [
                binaries / "etcd",
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                f"--listen-client-urls={etcd}",
                f"--advertise-client-urls={etcd}",
                f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}",
                f"--initial-cluster=default={peer}",
            ],
            [
                binaries / "kube-apiserver",
                f"--etcd-servers={etcd}",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                f"--secure-port={port}",
                f"--cert-dir={folder}",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-key-file=sa.key",
                "--service-account-signing-key-file=sa.key",
                "--service-account-issuer=https://localhost",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--disable-admission-plugins=ServiceAccount",
                *flags,
            ],
        ]
        log = stack.enter_context((folder / "log").open("wb"))
        for command in commands:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
        _wait_until_ready(server, folder / "log")
        yield server


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def _rsa_key() -> bytes:
    return rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )


def _wait_until_ready(server: ApiServer, log: Path) -> None:
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            if all(server.request("GET", p).ok for p in ("/readyz", "/api/v1/namespaces/default")):
                return
        except OSError:
            pass
        time.sleep(0.2)
    raise TimeoutError(f"kube-apiserver did not start:\n{log.read_text()[-2000:]}")

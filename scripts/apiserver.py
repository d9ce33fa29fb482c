"""A real kube-apiserver with its etcd, on loopback, for tests and for capturing specs."""

import os
import re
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
    """A running server, with the token of its administrator."""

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
    """Return the folder with an etcd and that kube-apiserver: KUBEBUILDER_ASSETS, or our own."""
    folders = [TOOLS / f"kubernetes-{version}" / "bin"]
    if os.environ.get("KUBEBUILDER_ASSETS"):
        folders.insert(0, Path(os.environ["KUBEBUILDER_ASSETS"]))

    for folder in folders:
        program = shutil.which("kube-apiserver", path=folder)
        if program and shutil.which("etcd", path=folder) and _version_of(program) == version:
            return folder
    return None


def _version_of(program: str) -> str | None:
    output = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    match = re.search(r"\d+\.\d+\.\d+", output)
    return match[0] if match else None


@contextmanager
def running(version: str, *flags: str) -> Iterator[ApiServer]:
    """Run a server of this version, with more flags for kube-apiserver, until the block ends."""
    binaries = find_binaries(version)
    if binaries is None:
        raise SystemExit(f"kube-apiserver {version} is not installed. Run scripts/install-tools.")
    if version.startswith("1.25."):
        flags = ("--feature-gates=JobPodFailurePolicy=true", *flags)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="apiserver-")))
        etcd_port, peer_port, port = free_ports(3)
        token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        (folder / "sa.key").write_bytes(_rsa_key())

        commands = [
            [binaries / "etcd", *_etcd_flags(etcd_port, peer_port)],
            [binaries / "kube-apiserver", *_apiserver_flags(port, etcd_port, folder), *flags],
        ]
        log = stack.enter_context((folder / "log").open("wb"))
        for command in commands:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            # The stack calls these in reverse.
            stack.callback(process.wait)
            stack.callback(process.kill)

        server = ApiServer(version, f"https://127.0.0.1:{port}", token, folder / "apiserver.crt")
        _wait_until_ready(server, folder / "log")
        yield server


def _etcd_flags(port: int, peer_port: int) -> list[str]:
    client_url = f"http://127.0.0.1:{port}"
    peer_url = f"http://127.0.0.1:{peer_port}"
    return [
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        f"--listen-client-urls={client_url}",
        f"--advertise-client-urls={client_url}",
        f"--listen-peer-urls={peer_url}",
        f"--initial-advertise-peer-urls={peer_url}",
        f"--initial-cluster=default={peer_url}",
    ]


def _apiserver_flags(port: int, etcd_port: int, folder: Path) -> list[str]:
    return [
        f"--etcd-servers=http://127.0.0.1:{etcd_port}",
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
    ]


def free_ports(count: int) -> list[int]:
    """Return that many different ports on loopback, none of which is in use."""
    ports = []
    with ExitStack() as stack:
        for _ in range(count):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            ports.append(listener.getsockname()[1])
    return ports


def _rsa_key() -> bytes:
    return rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )


def _wait_until_ready(server: ApiServer, log: Path) -> None:
    deadline = time.monotonic() + 120
    while not _is_ready(server):
        if time.monotonic() > deadline:
            raise TimeoutError(f"kube-apiserver did not start:\n{log.read_text()[-2000:]}")
        time.sleep(0.2)


def _is_ready(server: ApiServer) -> bool:
    try:
        is_up = server.request("GET", "/readyz").ok
        # The default namespace appears a moment later.
        return is_up and server.request("GET", "/api/v1/namespaces/default").ok
    except OSError:
        return False

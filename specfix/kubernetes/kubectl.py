"""A kubeconfig's cluster, asked through kubectl, so that specfix never holds its credentials."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from specfix.document import Json
from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError, shorten
from specfix.escaping import without_link_secrets
from specfix.files import too_large
from specfix.kubernetes.server import Pace
from specfix.sources.download import timeout_seconds
from specfix.sources.urls import cluster_context

_TIMEOUTS_IN_ALL = 4
"""One run of kubectl may take this many times `timeout_seconds()`."""
_POD_TOKEN = Path("/var/run/secrets/kubernetes.io/serviceaccount/token")
_HOST_AND_PATH = re.compile(r"^((?:\w+://)?[^/]*)(.*)")
_REFUSAL = re.compile(r"^Error from server(?: \((\w+)\))?: (.*)", re.MULTILINE | re.DOTALL)
_INVALID = re.compile(
    r'^The (?:request is invalid:? ?|(?=\S+ ".*" is invalid))(.*)', re.MULTILINE | re.DOTALL
)
_STATUSES = {
    "BadRequest": 400,
    "Forbidden": 403,
    "NotFound": 404,
    "MethodNotAllowed": 405,
    "AlreadyExists": 409,
    "Conflict": 409,
    "TooManyRequests": 429,
    "ServiceUnavailable": 503,
}
_LOG_IN = "Log in again, or get a new kubeconfig. `kubectl auth whoami` tries it."
# What kubectl says, and what that means for the user.
_FAILURES = {
    "must be logged in|Please enter Username|tls: (expired|bad) certificate": (
        "The cluster does not accept the kubeconfig's credentials: they are expired or missing",
        _LOG_IN,
    ),
    "getting credentials|exec plugin": (
        "The kubeconfig's exec plugin gave no credentials",
        "Install it, or log in with it. `kubectl auth whoami` shows what it says.",
    ),
    "Error in configuration|invalid configuration": (
        "kubectl cannot use the kubeconfig",
        "Check KUBECONFIG, and the files that it names.",
    ),
    "x509|tls:": (
        "The cluster's certificate is not trusted",
        "Check the kubeconfig's `certificate-authority`, or get a new kubeconfig.",
    ),
    "": ("kubectl cannot reach the cluster", "Check the kubeconfig, and that the cluster runs."),
}


class Answer(NamedTuple):
    """A body, or else why the server refused."""

    status: int
    content: bytes = b""
    reason: str = ""
    message: str = ""


class Kubectl:
    """The cluster of a source `cluster:CONTEXT`. Only reads and dry runs can be sent to it."""

    def __init__(self, source: str, rate: float | None = None) -> None:
        """Raises if there is no kubectl, or no such context."""
        self.name = source
        if (program := shutil.which("kubectl")) is None:
            message = "specfix asks a cluster through kubectl, which is not on the PATH."
            raise SpecfixError.at(source, message, "Install kubectl, or name the server's URL.")
        context = cluster_context(source)
        self._command = [program, *([f"--context={context}"] if context else [])]
        self._pace = Pace(rate) if rate else None
        # A gateway such as Rancher serves a cluster under a path. Only from 1.34 on does --raw
        # put that path first, so kubectl is told of the host alone.
        host, self._prefix = _HOST_AND_PATH.findall(self._server(context))[0]
        self._command += [f"--server={host}"] if self._prefix else []

    def read(self, path: str) -> Answer:
        """GET a path. Raises if the cluster cannot be reached, or does not know the user."""
        return self._ask("get", path)

    def get(self, path: str) -> tuple[int, Json]:
        """The status and the parsed body of a GET."""
        return _parsed(self.read(path))

    def dry_run(self, path: str, body: Json) -> tuple[int, Json]:
        """The status and the parsed body of a POST that the server is told not to store."""
        return _parsed(self._ask("create", f"{path}?dryRun=All", json.dumps(body).encode()))

    def _server(self, context: str | None) -> str:
        """The context's address, or "" in a pod that has no kubeconfig."""
        done = self._run("config", "view", "--minify", "--output=jsonpath={..cluster.server}")
        if server := done.stdout.decode(errors="replace").strip():
            return server.rstrip("/")
        if not context and os.environ.get("KUBERNETES_SERVICE_HOST") and _POD_TOKEN.exists():
            return ""
        # Left to itself, kubectl would go on to ask whatever listens on port 8080.
        said = _last_words(done.stderr)
        if not said or "current-context must exist" in said:
            where = os.environ.get("KUBECONFIG") or "~/.kube/config"
            message = f"There is no kubeconfig with a current context at {where}."
            raise SpecfixError.at(self.name, message, "Set KUBECONFIG, or write cluster:CONTEXT.")
        next_step = "Check KUBECONFIG. `kubectl config get-contexts` lists its contexts."
        raise SpecfixError.at(self.name, f"kubectl cannot use the kubeconfig: {said}.", next_step)

    def _ask(self, verb: str, path: str, body: bytes | None = None) -> Answer:
        if self._pace:
            self._pace.wait()
        from_stdin = [] if body is None else ["--filename=-"]
        done = self._run(verb, f"--raw={self._prefix}{path}", *from_stdin, body=body or b"")
        if len(done.stdout) > MAX_BYTES:
            raise too_large(self.name)
        if done.returncode == 0:
            return Answer(200, done.stdout)
        said = done.stderr.decode(errors="replace")
        if refusal := _REFUSAL.search(said):
            reason = refusal[1] or ""
            return Answer(_STATUSES.get(reason, 500), b"", reason, refusal[2].strip())
        if invalid := _INVALID.search(said):
            return Answer(422, b"", "Invalid", " ".join(invalid[1].split()))
        everything = said + done.stdout.decode(errors="replace")
        cause, next_step = next(v for k, v in _FAILURES.items() if re.search(k, everything))
        raise SpecfixError.at(self.name, f"{cause} ({_last_words(done.stderr)}).", next_step)

    def _run(self, *arguments: str, body: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        limit = timeout_seconds() * _TIMEOUTS_IN_ALL
        try:
            command = [*self._command, *arguments]
            return subprocess.run(command, input=body, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            message = f"kubectl gave no answer in {limit:.0f} s."
            next_step = (
                "If it waits for a login, run `kubectl auth whoami`. Or raise SPECFIX_TIMEOUT."
            )
            raise SpecfixError.at(self.name, message, next_step) from None
        except OSError as error:
            message = f"kubectl cannot be run ({error.strerror})."
            raise SpecfixError.at(self.name, message, "Install it again.") from None


def _parsed(answer: Answer) -> tuple[int, Json]:
    if answer.status != 200:
        return answer.status, {"reason": answer.reason, "message": answer.message}
    try:
        return answer.status, json.loads(answer.content)
    except ValueError:
        return answer.status, None


def _last_words(stderr: bytes) -> str:
    """kubectl's own error. The lines before it may be a plugin's, and could hold a secret."""
    lines = stderr.decode(errors="replace").replace(": \n* ", ": ").splitlines()
    own = [line for line in lines if re.match("error:|Error in|Unable to|The connection", line)]
    said = own[-1].removeprefix("error: ") if own else ""
    return shorten(without_link_secrets(said), 200).rstrip(".")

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
from specfix.kubernetes.asking import Answer, Pace
from specfix.sources.download import timeout_seconds
from specfix.sources.urls import cluster_context

_TIMEOUT_FACTOR = 4
"""One run of kubectl may take this many times `timeout_seconds()`."""
_POD_TOKEN = Path("/var/run/secrets/kubernetes.io/serviceaccount/token")
# Splits `https://gateway/k8s/clusters/a` into `https://gateway` and `/k8s/clusters/a`.
_HOST_AND_PATH = re.compile(r"^(?P<host>(?:\w+://)?[^/]*)(?P<path>.*)")

# kubectl prints no HTTP status, so the status is inferred from the wording of its error.
_REFUSAL = re.compile(
    r"^Error from server(?: \((?P<reason>\w+)\))?: (?P<message>.*)", re.MULTILINE | re.DOTALL
)
_INVALID = re.compile(
    r"""
    ^The[ ]
    (?: request[ ]is[ ]invalid:?[ ]?
      | (?=\S+[ ]".*"[ ]is[ ]invalid)   # `KIND "NAME" is invalid`, which stays in the message
    )
    (?P<message>.*)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_STATUS_BY_REASON = {
    "BadRequest": 400,
    "Forbidden": 403,
    "NotFound": 404,
    "MethodNotAllowed": 405,
    "AlreadyExists": 409,
    "Conflict": 409,
    "TooManyRequests": 429,
    "ServiceUnavailable": 503,
}
_OWN_ERROR_STARTS = ("error:", "Error in", "Unable to", "The connection")


class _Failure(NamedTuple):
    """A reason why kubectl got no answer, and the pattern of the words that show it."""

    pattern: str
    cause: str
    next_step: str


_FAILURES = (
    _Failure(
        "must be logged in|Please enter Username|tls: (expired|bad) certificate",
        "The cluster does not accept the kubeconfig's credentials: they are expired or missing",
        "Log in again, or get a new kubeconfig. `kubectl auth whoami` tries it.",
    ),
    _Failure(
        "getting credentials|exec plugin",
        "The kubeconfig's exec plugin gave no credentials",
        "Install it, or log in with it. `kubectl auth whoami` shows what it says.",
    ),
    _Failure(
        "Error in configuration|invalid configuration",
        "kubectl cannot use the kubeconfig",
        "Check KUBECONFIG, and the files that it names.",
    ),
    _Failure(
        "x509|tls:",
        "The cluster's certificate is not trusted",
        "Check the kubeconfig's `certificate-authority`, or get a new kubeconfig.",
    ),
)
_UNREACHABLE = _Failure(
    "", "kubectl cannot reach the cluster", "Check the kubeconfig, and that the cluster runs."
)


class RawAnswer(NamedTuple):
    """The body of a reply as it came, or else why the server refused."""

    status: int
    content: bytes = b""
    reason: str = ""
    message: str = ""

    def parsed(self) -> Answer:
        """Return the answer as the server itself would have given it."""
        if self.status == 200:
            return Answer.parse(self.status, self.content)
        return Answer(self.status, {"reason": self.reason, "message": self.message})


class Kubectl:
    """The cluster of a source `cluster:CONTEXT`, as a `Server`.

    Each request raises SpecfixError if the cluster cannot be reached, or does not know the user.
    """

    def __init__(self, source: str, rate: float | None = None) -> None:
        """Raises if there is no kubectl, or no such context."""
        self.name = source
        self._pace = Pace(rate) if rate else None

        program = shutil.which("kubectl")
        if program is None:
            message = "specfix asks a cluster through kubectl, which is not on the PATH."
            raise SpecfixError.at(source, message, "Install kubectl, or name the server's URL.")
        self._command = [program]
        context = cluster_context(source)
        if context:
            self._command.append(f"--context={context}")

        # A gateway such as Rancher serves a cluster under a path. Before kubectl 1.34, --raw
        # ignores that path. So kubectl gets the host alone, and we add the path to each request.
        host, self._path_prefix = _HOST_AND_PATH.findall(self._server_address(context))[0]
        if self._path_prefix:
            self._command.append(f"--server={host}")

    def read(self, path: str) -> RawAnswer:
        """Send a GET, and leave its body unparsed."""
        return self._ask("get", f"--raw={self._path_prefix}{path}")

    def get(self, path: str) -> Answer:
        """Send a GET."""
        return self.read(path).parsed()

    def dry_run(self, path: str, body: Json) -> Answer:
        """Send a POST that the server is told not to store."""
        target = f"--raw={self._path_prefix}{path}?dryRun=All"
        return self._ask("create", target, "--filename=-", stdin=json.dumps(body).encode()).parsed()

    def _server_address(self, context: str | None) -> str:
        """Return the context's address, or "" in a pod that has no kubeconfig."""
        process = self._run("config", "view", "--minify", "--output=jsonpath={..cluster.server}")
        address = process.stdout.decode(errors="replace").strip()
        if address:
            return address.rstrip("/")
        if not context and _runs_in_pod():
            return ""

        # Stop here: with no address, kubectl would ask whatever listens on localhost:8080.
        error = _own_error(process.stderr)
        if not error or "current-context must exist" in error:
            path = os.environ.get("KUBECONFIG") or "~/.kube/config"
            message = f"There is no kubeconfig with a current context at {path}."
            raise SpecfixError.at(self.name, message, "Set KUBECONFIG, or write cluster:CONTEXT.")
        next_step = "Check KUBECONFIG. `kubectl config get-contexts` lists its contexts."
        raise SpecfixError.at(self.name, f"kubectl cannot use the kubeconfig: {error}.", next_step)

    def _ask(self, *arguments: str, stdin: bytes = b"") -> RawAnswer:
        if self._pace:
            self._pace.wait()
        process = self._run(*arguments, stdin=stdin)
        if len(process.stdout) > MAX_BYTES:
            raise too_large(self.name)
        if process.returncode == 0:
            return RawAnswer(200, process.stdout)

        stderr = process.stderr.decode(errors="replace")
        refusal = _refusal_in(stderr)
        if refusal is not None:
            return refusal
        failure = _failure_in(stderr + process.stdout.decode(errors="replace"))
        message = f"{failure.cause} ({_own_error(process.stderr)})."
        raise SpecfixError.at(self.name, message, failure.next_step)

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = [*self._command, *arguments]
        limit = timeout_seconds() * _TIMEOUT_FACTOR
        try:
            return subprocess.run(command, input=stdin, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            message = f"kubectl gave no answer in {limit:.0f} s."
            next_step = (
                "If it waits for a login, run `kubectl auth whoami`. Or raise SPECFIX_TIMEOUT."
            )
            raise SpecfixError.at(self.name, message, next_step) from None
        except OSError as error:
            message = f"kubectl cannot be run ({error.strerror})."
            raise SpecfixError.at(self.name, message, "Install it again.") from None


def _runs_in_pod() -> bool:
    """Whether kubectl can use the service account of the pod that it runs in."""
    return bool(os.environ.get("KUBERNETES_SERVICE_HOST")) and _POD_TOKEN.exists()


def _refusal_in(stderr: str) -> RawAnswer | None:
    """Return the server's refusal that kubectl reports, or None if the server gave none."""
    refusal = _REFUSAL.search(stderr)
    if refusal:
        reason = refusal["reason"] or ""
        status = _STATUS_BY_REASON.get(reason, 500)
        return RawAnswer(status, reason=reason, message=refusal["message"].strip())

    invalid = _INVALID.search(stderr)
    if invalid:
        return RawAnswer(422, reason="Invalid", message=" ".join(invalid["message"].split()))
    return None


def _failure_in(output: str) -> _Failure:
    for failure in _FAILURES:
        if re.search(failure.pattern, output):
            return failure
    return _UNREACHABLE


def _own_error(stderr: bytes) -> str:
    """Return kubectl's own last error. Other lines may be a plugin's, and could hold a secret."""
    # kubectl may put the cause on a line of its own, as an item of a list.
    text = stderr.decode(errors="replace").replace(": \n* ", ": ")
    for line in reversed(text.splitlines()):
        if line.startswith(_OWN_ERROR_STARTS):
            error = without_link_secrets(line.removeprefix("error: "))
            return shorten(error, 200).rstrip(".")
    return ""

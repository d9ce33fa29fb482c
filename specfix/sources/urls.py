"""How a source is spelt, and what counts as the same server."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from specfix.errors import SpecfixError

KUBERNETES_TAG = re.compile(r"kubernetes@v?(\d+\.\d+\.\d+[\w.-]*)")
_KUBERNETES_SPEC = (
    "https://raw.githubusercontent.com/kubernetes/kubernetes/v{}/api/openapi-spec/swagger.json"
)


def is_url(source: str) -> bool:
    """Whether a source is an http or https URL."""
    return source.lower().startswith(("http://", "https://"))


def sdk_module(source: str) -> str | None:
    """The MODULE of a source `python:MODULE`, or None for any other source."""
    return source.removeprefix("python:") if source.startswith("python:") else None


def cluster_context(source: str) -> str | None:
    """The CONTEXT of a source `cluster:CONTEXT`, which may be empty. None for any other source."""
    return source.removeprefix("cluster:") if source.startswith("cluster:") else None


def require_module(source: str) -> str:
    """The MODULE of `python:MODULE`. Raises if Python could not import such a name."""
    module = sdk_module(source) or ""
    if not all(part.isidentifier() for part in module.split(".")):
        next_step = "Write what a program imports, such as python:ory_kratos_client."
        raise SpecfixError.at(source, "This is not the name of a module.", next_step)
    return module


def expand_source(source: str) -> str:
    """The URL for `kubernetes@TAG`. Any other source stays as it is."""
    tag = KUBERNETES_TAG.fullmatch(source)
    return _KUBERNETES_SPEC.format(tag[1]) if tag else source


def origin_of(url: str) -> tuple[str, str | None, int | None]:
    """The scheme, host and port. Credentials go only where all three are equal."""
    parts = urlsplit(url)
    # Parsers disagree on where the host is in an address with a backslash.
    host = parts.netloc if "\\" in parts.netloc else parts.hostname
    return parts.scheme, host, parts.port or {"http": 80, "https": 443}.get(parts.scheme)


def is_under_url(url: str, prefix: str) -> bool:
    """Whether a URL is on a prefix's server and within its path, however the server reads it."""
    try:
        if origin_of(url) != origin_of(prefix):
            return False
    except ValueError:
        return False
    path = urlsplit(url).path
    steps = re.split(r"[/\\;]", unquote(unquote(path)))
    return ".." not in steps and f"{path}/".startswith(urlsplit(prefix).path.rstrip("/") + "/")


def path_of(address: str) -> Path:
    """The path that a `file:` address stands for."""
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(address).path))

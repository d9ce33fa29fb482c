"""Parses the text that names a spec's source, and compares the servers and paths of URLs."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from specfix.errors import SpecfixError

KUBERNETES_TAG = re.compile(r"kubernetes@v?(\d+\.\d+\.\d+[\w.-]*)")
"""A source such as `kubernetes@v1.31.0` or `kubernetes@1.32.0-rc.1`. The group is the version."""
_KUBERNETES_SPEC = (
    "https://raw.githubusercontent.com/kubernetes/kubernetes/v{}/api/openapi-spec/swagger.json"
)
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Origin(NamedTuple):
    """A server. Credentials go only where all three parts are equal."""

    scheme: str
    host: str | None
    port: int | None


def is_url(source: str) -> bool:
    """Whether a source is an http or https URL."""
    return source.lower().startswith(("http://", "https://"))


def sdk_module(source: str) -> str | None:
    """The MODULE of a source `python:MODULE`, or None for any other source."""
    if source.startswith("python:"):
        return source.removeprefix("python:")
    return None


def cluster_context(source: str) -> str | None:
    """The CONTEXT of a source `cluster:CONTEXT`, which may be empty. None for any other source."""
    if source.startswith("cluster:"):
        return source.removeprefix("cluster:")
    return None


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
    if tag:
        return _KUBERNETES_SPEC.format(tag[1])
    return source


def origin_of(url: str) -> Origin:
    """The server that a URL names. Raises ValueError if its host or port is malformed."""
    parts = urlsplit(url)
    host = parts.hostname
    if "\\" in parts.netloc:
        # Parsers disagree on where the host is in an address with a backslash. So the whole text
        # counts as the host, and equals no ordinary one.
        host = parts.netloc
    return Origin(parts.scheme, host, parts.port or _DEFAULT_PORTS.get(parts.scheme))


def is_under_url(url: str, prefix: str) -> bool:
    """Whether a URL is on a prefix's server and within its path, however the server reads it."""
    try:
        if origin_of(url) != origin_of(prefix):
            return False
    except ValueError:
        return False

    path = urlsplit(url).path
    # Some servers decode a path twice, and some also end a segment at `\` or `;`.
    segments = re.split(r"[/\\;]", unquote(unquote(path)))
    if ".." in segments:
        return False
    folder = urlsplit(prefix).path.rstrip("/")
    return path == folder or path.startswith(f"{folder}/")


def path_of(address: str) -> Path:
    """The path that a `file:` address stands for."""
    # This import takes 40 ms, and few specs refer to other files.
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(address).path))

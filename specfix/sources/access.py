"""The credentials for a source, and the config keys and flags that give them.

An "origin" is a server, as the scheme, host and port of a URL name it.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    """How the config and the command line present one field of `Access`."""

    kind: type
    metavar: str
    help: str
    is_secret: bool = True
    """Whether it authenticates the user, and so must not be sent to another origin."""


OPTIONS = {
    "token_env": Option(str, "VAR", "The variable with a bearer token."),
    "ca": Option(Path, "FILE", "The certificates to trust.", is_secret=False),
    "client_cert": Option(Path, "FILE", "A client certificate."),
    "client_key": Option(Path, "FILE", "Its key, if that is in another file."),
}
"""The fields of `Access` that are config keys and flags, which spell each name with hyphens."""


@dataclass(frozen=True)
class Access:
    """How to reach a source, and what it may refer to."""

    token_env: str | None = None
    ca: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None
    allowed_refs: tuple[str, ...] = ()
    """The addresses of other folders, local or remote, that a spec may refer to."""
    may_leave_origin: bool = True
    """Whether a redirect may lead to another server."""

    def overridden_by(self, given: "Access") -> Self:
        """A copy with those options replaced that the command line has given."""
        changes = {}
        for name in OPTIONS:
            value = getattr(given, name)
            if value:
                changes[name] = value
        return replace(self, **changes)

    def without_credentials(self) -> Self:
        """A copy without the credentials, for another origin than the source's."""
        changes: dict[str, Any] = {}
        for name, option in OPTIONS.items():
            if option.is_secret:
                changes[name] = None
        return replace(self, **changes)

"""The credentials for a source. Each field with an `_option` is a config key and a flag."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self


class Option(NamedTuple):
    """How the config and the command line present one field of `Access`."""

    kind: type
    metavar: str
    help: str
    is_secret: bool
    """Whether it proves who asks, and so must not reach another origin."""


def _option(kind: type, metavar: str, text: str, is_secret: bool = True) -> dict[str, Option]:
    return {"option": Option(kind, metavar, text, is_secret)}


@dataclass(frozen=True)
class Access:
    """How to reach a source, and what it may refer to."""

    token_env: str | None = field(
        default=None, metadata=_option(str, "VAR", "The variable with a bearer token.")
    )
    ca: Path | None = field(
        default=None, metadata=_option(Path, "FILE", "The certificates to trust.", is_secret=False)
    )
    client_cert: Path | None = field(
        default=None, metadata=_option(Path, "FILE", "A client certificate.")
    )
    client_key: Path | None = field(
        default=None, metadata=_option(Path, "FILE", "Its key, if that is in another file.")
    )
    allowed_refs: tuple[str, ...] = ()
    may_leave_origin: bool = True
    """Whether a redirect may lead to another server."""

    def overridden_by(self, given: "Access") -> Self:
        """With those options that the command line gives."""
        options = {name: getattr(given, name) for name in OPTIONS}
        return replace(self, **{name: value for name, value in options.items() if value})

    def for_strangers(self) -> Self:
        """For another origin than the source's: without the credentials."""
        blanks: dict[str, Any] = {name: None for name, each in OPTIONS.items() if each.is_secret}
        return replace(self, **blanks)


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Access) if f.metadata}
"""By field. The config and the command line spell each name with hyphens."""

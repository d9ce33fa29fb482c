"""An API and its operations as data. The generated modules fill these in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from .. import classes as _classes
from ..models import choice as _choice
from ..models import formats as _formats
from ..models import marks as _marks
from ..models import times as _times
from ..models.codecs import Codec
from ..models.hints import codec_for

Security: TypeAlias = Sequence[Sequence[str]]
"""The ways in. Each lists the schemes that it needs together."""

JSON = "application/json"
STREAMS = ("lines", "events")


class Scheme(NamedTuple):
    """How one credential travels."""

    kind: Literal["bearer", "basic", "header", "query", "cookie"]
    key: str = ""


class Service(NamedTuple):
    """What all operations share."""

    server: str
    """A URL, or only a path if the spec names no host."""
    schemes: Mapping[str, Scheme]
    security: Security
    secret_names: Sequence[str] = ()
    """The properties and parameters that have the format `password`."""


class Parameter(NamedTuple):
    """An argument of a method, and how it is spelt."""

    name: str
    place: Literal["path", "query", "header", "cookie", "form"]
    key: str = ""
    """Its name on the wire, if that is another."""
    style: str = ""
    """One of OpenAPI's, or "json". Without one, that which is usual for its place."""
    explode: bool | None = None
    allow_reserved: bool = False
    type: str = ""
    """Given only if it holds models, so that dicts can stand for them."""


class Body(NamedTuple):
    """One way to send a request's body."""

    type: str
    media_type: str = JSON
    kind: Literal["json", "form", "multipart", "text", "bytes"] = "json"
    styles: Mapping[str, tuple[str, bool]] = {}
    """For a form, `style` and `explode` by field."""
    part_types: Mapping[str, str] = {}
    """For a form, media types by field."""


class Response(NamedTuple):
    """One thing that the server may answer."""

    status: str
    type: str = ""
    """Empty if the spec describes no body."""
    media_type: str = JSON
    kind: Literal["json", "text", "bytes", "lines", "events"] = "json"


class Operation:
    """One method on one path."""

    def __init__(
        self,
        label: str,
        *parts: Parameter | Body | Response,
        security: Security | None = None,
        server: str = "",
        origin: str = "",
        scheme: str = "",
        pages_by: str = "",
    ) -> None:
        self.label = label
        self.method, _, self.path = label.partition(" ")
        self.parameters = [each for each in parts if isinstance(each, Parameter)]
        self.bodies = [each for each in parts if isinstance(each, Body)]
        self.responses = [each for each in parts if isinstance(each, Response)]
        self.security = security
        """None if it is the API's."""
        self.server = server
        """A URL of its own, which may be relative to the API's."""
        self.origin = origin
        """Where the spec is served, if `server` is relative to that instead."""
        self.scheme = scheme
        """http or https, if Swagger gives it another than the API's."""
        self.pages_by = pages_by
        """The header `Link`, or else what in the spec shows that it has pages."""

    def __repr__(self) -> str:
        return f"Operation({self.label!r})"

    def responses_for(self, status: int) -> list[Response]:
        """What the spec says of a status. One success stands in for another."""
        is_success = 200 <= status < 300
        stand_in = [
            r.status for r in self.responses if is_success and r.status[:1] == "2"
        ]
        for wanted in (str(status), f"{status // 100}XX", *stand_in[:1], "default"):
            if found := [each for each in self.responses if each.status == wanted]:
                return found
        return []


_NAMES = {
    **vars(_choice),
    **vars(_formats),
    **vars(_marks),
    "Annotated": Annotated,
    "Any": Any,
    "Literal": Literal,
    "models": _classes,
    "date": date,
    "datetime": datetime,
    "MicroTime": _times.MicroTime,
}


@cache
def codec_of(annotation: str) -> Codec:
    """Types are written as text, so that no class is imported before it is needed."""
    return codec_for(eval(annotation, _NAMES))


def essence(media_type: str) -> str:
    """A media type without its parameters, in lower case."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    """Whether a media type is JSON, or a kind of it."""
    return essence(media_type).endswith(("/json", "+json"))

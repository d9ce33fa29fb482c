"""An API and its operations as data. The generated modules fill these in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

from .. import classes
from ..models import choice, formats, marks, times
from ..models.codecs import Codec
from ..models.hints import codec_for

Security: TypeAlias = Sequence[Sequence[str]]
"""Security requirements, of which one must be met. Each lists the schemes it needs."""

JSON = "application/json"
STREAMS = ("lines", "events")
"""The kinds of body that arrive piece by piece: JSON Lines, and server-sent events."""


class Scheme(NamedTuple):
    """How one credential is sent."""

    kind: Literal["bearer", "basic", "header", "query", "cookie"]
    key: str = ""
    """For an API key, the name of its header, query parameter or cookie."""

    @property
    def is_api_key(self) -> bool:
        """Whether the credential is an API key, and not a token or a login."""
        return self.key != ""


class Service(NamedTuple):
    """What all operations share."""

    server: str
    """A URL, or only a path if the spec names no host."""
    schemes: Mapping[str, Scheme]
    security: Security
    secret_names: Sequence[str] = ()
    """The properties and parameters that have the format `password`."""


class Parameter(NamedTuple):
    """An argument of a method, and how it is sent."""

    name: str
    place: Literal["path", "query", "header", "cookie", "form"]
    key: str = ""
    """Its name on the wire, if that differs from `name`."""
    style: str = ""
    """One of OpenAPI's styles, or "json". Empty for the default style of its place."""
    explode: bool | None = None
    """None for the default, which is true in a query or a cookie."""
    allow_reserved: bool = False
    type: str = ""
    """Its annotation as text. Given only if the value holds models."""

    @property
    def wire_name(self) -> str:
        """The parameter's name in a request."""
        return self.key or self.name


class Body(NamedTuple):
    """One way to send a request's body."""

    type: str
    """A Python annotation as text, such as "list[models.Pet]"."""
    media_type: str = JSON
    kind: Literal["json", "form", "multipart", "text", "bytes"] = "json"
    styles: Mapping[str, tuple[str, bool]] = {}
    """For a form, `style` and `explode` by field."""
    part_types: Mapping[str, str] = {}
    """For a form, media types by field."""


class Response(NamedTuple):
    """One possible response of an operation: a status and a media type."""

    status: str
    type: str = ""
    """The body's annotation as text, or empty if the spec describes no body."""
    media_type: str = JSON
    kind: Literal["json", "text", "bytes", "lines", "events"] = "json"

    @property
    def has_body(self) -> bool:
        """Whether the spec describes a body."""
        return self.type != ""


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
        self.security = security
        """None if the operation has the API's requirements. Empty if it is public."""
        self.server = server
        """The operation's own server, if any. It may be relative to the API's URL."""
        self.origin = origin
        """Where the spec is hosted, if `server` is relative to that, not the API."""
        self.scheme = scheme
        """Either "http" or "https", if a Swagger operation overrides the API's."""
        self.pages_by = pages_by
        """How the spec shows that the operation is paginated.

        It is "Link" for that header, or else the name of a parameter or an extension,
        such as "offset". It is empty if the spec shows no pagination.
        """

        self.parameters: list[Parameter] = []
        self.bodies: list[Body] = []
        self.responses: list[Response] = []
        for part in parts:
            if isinstance(part, Parameter):
                self.parameters.append(part)
            elif isinstance(part, Body):
                self.bodies.append(part)
            else:
                self.responses.append(part)

    def __repr__(self) -> str:
        return f"Operation({self.label!r})"

    @property
    def successes(self) -> list[Response]:
        """The responses with a 2xx status."""
        return [reply for reply in self.responses if reply.status.startswith("2")]

    def responses_for(self, status: int) -> list[Response]:
        """Return the responses that describe a status.

        The exact status is tried first, then a range such as `4XX`, then `default`. For
        an unlisted 2xx status, the first listed success comes before `default`.
        """
        candidates = [str(status), f"{status // 100}XX"]
        if 200 <= status < 300 and self.successes:
            candidates.append(self.successes[0].status)
        candidates.append("default")

        for candidate in candidates:
            responses = [reply for reply in self.responses if reply.status == candidate]
            if responses:
                return responses
        return []


_NAMES_IN_ANNOTATIONS = {
    **vars(choice),
    **vars(formats),
    **vars(marks),
    "Annotated": Annotated,
    "Any": Any,
    "Literal": Literal,
    "models": classes,
    "date": date,
    "datetime": datetime,
    "MicroTime": times.MicroTime,
}


@cache
def codec_of(annotation: str) -> Codec:
    """The codec for a type such as "list[models.Pet]".

    Operations have their types as text, so that no class is imported before its use.
    """
    return codec_for(eval(annotation, _NAMES_IN_ANNOTATIONS))


def essence(media_type: str) -> str:
    """A media type without its parameters, in lower case."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    """Whether a media type is JSON, or a kind of it."""
    return essence(media_type).endswith(("/json", "+json", "/x-json"))

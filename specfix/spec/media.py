"""Media types: what kind each is, and which one a client prefers."""

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["json", "form", "multipart", "lines", "events", "text", "bytes"]
"""How a body is encoded. "lines" is one JSON value a line, and "events" is server-sent events."""

_KINDS: dict[str, Kind] = {
    "*/*": "json",
    "application/*": "json",
    "application/json": "json",
    "text/json": "json",
    "application/x-www-form-urlencoded": "form",
    "text/event-stream": "events",
    "application/jsonl": "lines",
    "application/ndjson": "lines",
    "application/stream+json": "lines",
    "application/x-jsonlines": "lines",
    "application/x-ndjson": "lines",
    "application/xml": "text",
    "application/x-yaml": "text",
    "application/yaml": "text",
}
_BEST_FIRST: tuple[Kind, ...] = ("json", "form", "multipart", "text", "bytes", "lines", "events")


class Preference(NamedTuple):
    """Sorts media types, the best first. Each field breaks the ties of those before it."""

    kind_rank: int
    differs_from_plain_json: bool
    is_wildcard: bool
    is_json_patch: bool


def essence(media_type: str) -> str:
    """A media type without its parameters, in lower case."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    """Whether a media type is JSON, or a kind of it. A wildcard is not."""
    return "*" not in media_type and kind_of(media_type) == "json"


def kind_of(media_type: str) -> Kind:
    """How a body of this media type is encoded. A spec that allows any type gets JSON."""
    name = essence(media_type)
    if name in _KINDS:
        return _KINDS[name]
    if name.endswith(("+json", "-json")):
        return "json"
    if name.startswith("multipart/"):
        return "multipart"
    if name.startswith("text/") or name.endswith(("+xml", "+yaml")):
        return "text"
    return "bytes"


def preference(media_type: str) -> Preference:
    """A key for sorting media types, which puts plain JSON first."""
    return Preference(
        _BEST_FIRST.index(kind_of(media_type)),
        media_type.lower() != "application/json",
        "*" in media_type,
        essence(media_type) == "application/json-patch+json",
    )

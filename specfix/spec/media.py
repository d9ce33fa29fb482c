"""Media types: what kind each is, and which one a client prefers."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["json", "form", "multipart", "lines", "events", "text", "bytes"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("application/json", "text/json", "*/*", "application/*"), "json"),
    "application/x-www-form-urlencoded": "form",
    "text/event-stream": "events",
    **dict.fromkeys(("application/x-ndjson", "application/ndjson", "application/jsonl"), "lines"),
    **dict.fromkeys(("application/x-jsonlines", "application/stream+json"), "lines"),
    **dict.fromkeys(("application/xml", "application/yaml", "application/x-yaml"), "text"),
}
_ORDER: tuple[Kind, ...] = ("json", "form", "multipart", "text", "bytes", "lines", "events")


def essence(media_type: str) -> str:
    """A media type without its parameters, in lower case."""
    return media_type.partition(";")[0].strip().lower()


def is_json(media_type: str) -> bool:
    """Whether a media type that is no wildcard is JSON, or a kind of it."""
    return "*" not in media_type and kind_of(media_type) == "json"


def kind_of(media_type: str) -> Kind:
    """How a body of this type is spelt. A spec that allows any type gets JSON."""
    name = essence(media_type)
    if name in _KINDS:
        return _KINDS[name]
    if name.endswith(("+json", "-json")):
        return "json"
    if name.startswith("multipart/"):
        return "multipart"
    return "text" if name.startswith("text/") or name.endswith(("+xml", "+yaml")) else "bytes"


def preference(media_type: str) -> tuple[int, bool, bool, bool]:
    """A key for sorting: plain JSON first. Among equals, the spec's order holds."""
    is_unusual = media_type.lower() != "application/json"
    is_patch_list = essence(media_type) == "application/json-patch+json"
    return _ORDER.index(kind_of(media_type)), is_unusual, "*" in media_type, is_patch_list

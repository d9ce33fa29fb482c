"""JSON as the masker reads it, and pointers to the values that it has masked."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

WHOLE_BODY = ""
"""The JSON pointer to a whole document."""
_MAX_POINTERS_SIZE = 2**20


class Masked(NamedTuple):
    """A body as it may be recorded."""

    text: str
    pointers: list[str]
    """JSON pointers to the masked values. The list is empty if nothing was masked."""


class JsonObject(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a key which comes twice hides nothing."""


class JsonNumber(str):
    """A JSON number as it was written."""


class Place:
    """A key or an index within `parent`, which is None for the document itself."""

    __slots__ = ("key", "parent")

    def __init__(self, parent: Place | None, key: str | int) -> None:
        self.parent = parent
        self.key = key


def parse_json(text: str) -> Any:
    """Parse JSON so that nothing of it is lost. Raises ValueError if it is no JSON."""
    return json.loads(
        text,
        object_pairs_hook=JsonObject,
        parse_int=JsonNumber,
        parse_float=JsonNumber,
        parse_constant=JsonNumber,
    )


def pointers_to(places: Iterable[Place | None]) -> list[str]:
    """The JSON pointers to some places, each once."""
    pointers = []
    size = 0
    for place in places:
        if size > _MAX_POINTERS_SIZE:
            # Pointers can outgrow the body, so beyond a limit all of it is marked.
            pointers.append(WHOLE_BODY)
            break
        pointer = _pointer_to(place)
        pointers.append(pointer)
        size += len(pointer)
    return list(dict.fromkeys(pointers))


def _pointer_to(place: Place | None) -> str:
    steps = []
    while place is not None:
        steps.append("/" + str(place.key).replace("~", "~0").replace("/", "~1"))
        place = place.parent
    return "".join(reversed(steps))

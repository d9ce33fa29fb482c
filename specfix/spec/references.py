"""Where a raw document has references, and where they lead. Nothing else follows a `$ref`."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from specfix.document import ABSENT, Json, Location, from_pointer, to_pointer, value_at
from specfix.document.limits import MAX_REFERENCE_CHAIN

_DATA_KEYS = frozenset({"example", "default", "enum", "const", "value"})
_NAME_MAPS = frozenset(
    {"properties", "patternProperties", "definitions", "$defs", "schemas", "responses"}
    | {"parameters", "headers", "requestBodies", "paths", "content", "examples", "links"}
)


class Target(NamedTuple):
    """A value in a document and its location, such as what a reference leads to."""

    location: Location
    value: Json


def reference_in(node: Json) -> str | None:
    """The `$ref` of an object, if it has one."""
    if isinstance(node, dict):
        ref = node.get("$ref")
        if isinstance(ref, str):
            return ref
    return None


def pointer_to(location: Location) -> str:
    """A place in the same document, as a `$ref` spells it."""
    return "#" + quote(to_pointer(location), safe="/~")


def reference_to(location: Location) -> dict[str, Json]:
    """An object that refers to a place in the same document."""
    return {"$ref": pointer_to(location)}


def look_up(root: Json, ref: str | None) -> Target | None:
    """What one reference names. None if it leads nowhere, or out of the document."""
    if ref is None or not ref.startswith("#/"):
        return None
    location: list[str | int] = []
    value = root
    for key in from_pointer(ref):
        parent = value
        value = value_at(parent, (key,))
        if value is ABSENT:
            return None
        location.append(int(key) if isinstance(parent, list) else key)
    return Target(tuple(location), value)


class Follower:
    """Follows the references of one document, and looks each up only once."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self.targets: dict[str, Target | None] = {}
        """The target of each reference that has been followed, or None if it leads nowhere."""

    def step(self, node: Json) -> Target | None:
        """What an object's `$ref` names. None if it has none, or if that leads nowhere."""
        ref = reference_in(node)
        if ref is None:
            return None
        if ref not in self.targets:
            self.targets[ref] = look_up(self._root, ref)
        return self.targets[ref]

    def follow(self, location: Location, node: Json) -> Target:
        """The object at the end of a chain of references, or an empty one if there is none."""
        for _ in range(MAX_REFERENCE_CHAIN):
            if not isinstance(node, dict):
                break
            if reference_in(node) is None:
                return Target(location, node)
            target = self.step(node)
            if target is None:
                break
            location, node = target
        return Target(location, {})


def objects_in(root: Json, location: Location = ()) -> Iterator[tuple[Location, dict[str, Json]]]:
    """Yield each object of a spec with its location, skipping examples, data and extensions."""
    if not isinstance(root, dict | list):
        return
    # The flag is set for an object such as `properties`, whose keys are names and not keywords.
    pending = [(location, root, False)]
    while pending:
        location, node, holds_names = pending.pop()
        if not isinstance(node, dict):
            for index, child in enumerate(node):
                if type(child) is dict:
                    pending.append(((*location, index), child, False))
            continue
        if not holds_names:
            yield location, node
        for key, child in node.items():
            # This loop sees every value of a spec, and `type` is faster than `isinstance`.
            kind = type(child)
            if kind is not dict and kind is not list:
                continue
            if holds_names:
                pending.append(((*location, key), child, False))
            elif not _is_data(key, child):
                pending.append(((*location, key), child, key in _NAME_MAPS))


def _is_data(key: str, value: Json) -> bool:
    """Whether a key holds literal data, in which a `$ref` is not a reference."""
    if key == "examples":
        # Only OpenAPI 3's named examples may be references. Swagger's are keyed by media type.
        return isinstance(value, list) or any("/" in name for name in value)
    return key in _DATA_KEYS or key.startswith("x-")

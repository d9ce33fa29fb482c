"""The places in a raw document where a `$ref` is a reference."""

from collections.abc import Iterator

from specfix.document import Json, Location

_DATA_KEYS = frozenset({"example", "default", "enum", "const", "value"})
_NAME_MAPS = frozenset(
    {"properties", "patternProperties", "definitions", "$defs", "schemas", "responses"}
    | {"parameters", "headers", "requestBodies", "paths", "content", "examples", "links"}
)


def objects_in(root: Json, location: Location = ()) -> Iterator[tuple[Location, dict[str, Json]]]:
    """The objects that are part of the spec itself, as examples and extensions are not."""
    pending = [(location, root, False)] if isinstance(root, dict | list) else []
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
            kind = type(child)
            if kind is not dict and kind is not list:
                continue
            if holds_names:
                pending.append(((*location, key), child, False))
            elif not _is_data(key, child):
                pending.append(((*location, key), child, key in _NAME_MAPS))


def _is_data(key: str, value: Json) -> bool:
    if key == "examples":
        # Only OpenAPI 3's named examples may be references. Swagger's are keyed by media type.
        return isinstance(value, list) or any("/" in name for name in value)
    return key in _DATA_KEYS or key[:2] == "x-"

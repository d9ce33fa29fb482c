"""The rules for the extensions that say how a CRD's lists and maps are merged."""

from collections import Counter
from collections.abc import Iterator

from specfix.kubernetes.crd_rules.keywords import LIST_KEYS, LIST_TYPE, MAP_TYPE, Schema


def list_faults(schema: Schema) -> Iterator[str]:
    """Yield why a server would refuse this schema's list type, list keys or map type."""
    yield from _extension_faults(schema, LIST_TYPE, "array", ("atomic", "set", "map"))
    yield from _extension_faults(schema, MAP_TYPE, "object", ("atomic", "granular"))

    list_type = schema.get(LIST_TYPE)
    items = schema.get("items", {})
    if LIST_KEYS in schema and list_type != "map":
        yield f"`{LIST_KEYS}` needs the list type map."
    if list_type in ("set", "map") and "nullable" in items:
        yield f"The items of a list of the type {list_type} cannot be nullable."
    if list_type == "set":
        yield from _set_faults(items)
    if list_type == "map":
        yield from _key_faults(schema.get(LIST_KEYS, []), items)


def _extension_faults(
    schema: Schema, extension: str, needed_type: str, choices: tuple[str, ...]
) -> Iterator[str]:
    if extension not in schema:
        return
    if schema[extension] not in choices:
        yield f"`{extension}` must be one of {', '.join(choices)}."
    if schema.get("type") != needed_type:
        yield f"`{extension}` needs the type {needed_type}."


def _set_faults(items: Schema) -> Iterator[str]:
    if items.get("type") == "object" and items.get(MAP_TYPE) != "atomic":
        yield f"The objects in a set need the `{MAP_TYPE}` atomic."
    if items.get("type") == "array" and items.get(LIST_TYPE, "atomic") != "atomic":
        yield "The lists in a set must be atomic."


def _key_faults(key_names: list[str], items: Schema) -> Iterator[str]:
    if not key_names:
        yield f"A list of the type map needs `{LIST_KEYS}`."
    if items.get("type") != "object":
        yield "The items of a list of the type map must be objects."
        return

    required = set(items.get("required", ()))
    for name, count in Counter(key_names).items():
        if count > 1:
            yield f"The list key {name!r} is named twice."
        key_schema = items.get("properties", {}).get(name)
        if key_schema is None:
            yield f"The list key {name!r} is no property of the items."
            continue
        if key_schema.get("type") in ("object", "array"):
            yield f"The list key {name!r} must be a scalar."
        if name not in required and "default" not in key_schema:
            yield f"The list key {name!r} must be required or have a default."
        if "nullable" in key_schema:
            yield f"The list key {name!r} cannot be nullable."

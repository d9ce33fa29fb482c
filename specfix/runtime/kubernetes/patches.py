"""What a patch leaves out or respells, so that it changes only what the program did."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..models.codecs import Codec
from ..models.errors import ModelError
from ..models.layout import Layout
from ..models.values import to_json
from .hooks import REQUEST, Request, setting
from .nulls import refuse_nulls_in_lists
from .origins import read_keys_in


def without_stored_nulls(
    codec: Codec, entries: Mapping[str, Any], stored: Mapping[str, Any]
) -> dict[str, Any]:
    """An object's entries, less the nulls that the server has already."""
    kept = {}
    for key, value in entries.items():
        if key not in stored:
            kept[key] = value
            continue
        inner, old = codec.within(key), stored[key]
        if value is None and old is None:
            continue
        if isinstance(value, Mapping) and isinstance(old, dict):
            value = without_stored_nulls(inner, value, old)
        elif isinstance(value, list) and isinstance(old, list):
            with setting(REQUEST, Request("PUT")):
                whole = inner.write(value)
            if _is_same(whole, old):
                continue
            refuse_nulls_in_lists(inner, whole)
        kept[key] = value
    return kept


def _is_same(one: Any, other: Any) -> bool:
    """To Python, True equals 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(
            _is_same(one[k], other[k]) for k in one
        )
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def is_stored(metadata: Mapping[Any, Any]) -> bool:
    """Whether this is the `to_dict()` of the metadata of an object from a server."""
    return bool(metadata.get("creation_timestamp") or metadata.get("managed_fields"))


def is_from_server(body: Mapping[Any, Any]) -> bool:
    """Whether a dict is a whole object as a server sends it, with wire names."""
    metadata = body.get("metadata")
    return (
        isinstance(metadata, Mapping)
        and "creationTimestamp" in metadata
        and "resourceVersion" in metadata
    )


def guard_against_old_values(body: Any, wire: dict[str, Any], is_respelt: bool) -> None:
    """Keep a `to_dict()` from reverting what another writer has changed since.

    The stock client sends snake_case keys as they are, so the server ignores them. Once
    respelt they count, and only a resource version shows whether they are still true.
    """
    metadata = wire.get("metadata")
    if metadata and metadata.get("resourceVersion"):
        return
    given = body.get("metadata") if isinstance(body, Mapping) else None
    if is_respelt and isinstance(given, Mapping) and given.get("resource_version"):
        wire["metadata"]["resourceVersion"] = given["resource_version"]
        return
    for key in read_keys_in(body):
        raise ModelError(
            f"this patch has a to_dict() but no resource version, so its `{key}` may "
            "be old, and revert another writer's change; give the metadata's "
            "resource_version, or send the model itself, or only the fields to change"
        )


def json_patch(layout: Layout, operations: Sequence[Any]) -> list[Any]:
    """A JSON patch with wire names, in its values and in its paths."""
    written = []
    for operation in operations:
        if not isinstance(operation, Mapping):
            written.append(to_json(operation))
            continue
        operation = dict(operation)
        if isinstance(operation.get("from"), str):
            operation["from"], _ = _follow(layout, operation["from"])
        if isinstance(operation.get("path"), str):
            operation["path"], codec = _follow(layout, operation["path"])
            if "value" in operation:
                # Here a null is a value, as it is in a whole object.
                with setting(REQUEST, Request("PUT")):
                    operation["value"] = codec.write(operation["value"])
        written.append(to_json(operation))
    return written


def _follow(codec: Codec, pointer: str) -> tuple[str, Codec]:
    """A JSON pointer with wire names, and the codec of the place that it leads to."""
    start, *steps = pointer.split("/")
    respelt = [start]
    for step in steps:
        respelt.append(codec.wire_name(step))
        codec = codec.within(step)
    return "/".join(respelt), codec

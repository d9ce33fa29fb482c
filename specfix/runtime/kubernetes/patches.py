"""What a patch leaves out or respells, so that it changes only what the program did.

To respell a key is to turn its snake_case name into its wire name. A stored value is
one that the server sent when the object was read.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..models.codecs import Codec
from ..models.errors import ModelError
from ..models.layout import Layout
from ..models.values import to_json
from .context import REQUEST, Request, setting
from .nulls import refuse_nulls_in_lists
from .origins import marked_keys_in


def without_stored_nulls(
    codec: Codec, entries: Mapping[str, Any], stored: Mapping[str, Any]
) -> dict[str, Any]:
    """Return an object's entries, less the nulls that the server has already."""
    kept = {}
    for key, value in entries.items():
        if key not in stored:
            kept[key] = value
            continue

        stored_value = stored[key]
        if value is None and stored_value is None:
            continue
        value_codec = codec.within(key)
        if isinstance(value, Mapping) and isinstance(stored_value, dict):
            value = without_stored_nulls(value_codec, value, stored_value)
        elif isinstance(value, list) and isinstance(stored_value, list):
            # A patch replaces a list whole, so it has either all of it or nothing.
            items = _write_with_nulls(value_codec, value)
            if _is_same_json(items, stored_value):
                continue
            refuse_nulls_in_lists(value_codec, items)
        kept[key] = value
    return kept


def _write_with_nulls(codec: Codec, value: Any) -> Any:
    """Write a value as for a PUT, in which a null is a value like any other."""
    with setting(REQUEST, Request("PUT")):
        return codec.write(value)


def _is_same_json(left: Any, right: Any) -> bool:
    """Like `==`, except that True does not equal 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        if left.keys() != right.keys():
            return False
        return all(_is_same_json(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_is_same_json, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def guard_against_old_values(body: Any, wire: dict[str, Any], is_respelt: bool) -> None:
    """Keep a `to_dict()` from reverting what another writer has changed since.

    The official client sends snake_case keys as they are, so the server ignores them.
    Once respelt they count, and only a resource version shows whether they are current.
    So this adds the body's version to `wire`, and raises if one is needed but missing.

    `body` is what the program gave, and `wire` is the JSON that was written from it.
    """
    sent_metadata = wire.get("metadata") or {}
    if sent_metadata.get("resourceVersion"):
        return

    given_metadata = _metadata_of_dict(body)
    if is_respelt and given_metadata.get("resource_version"):
        wire["metadata"]["resourceVersion"] = given_metadata["resource_version"]
        return

    if "managed_fields" in given_metadata and "managedFields" not in sent_metadata:
        # They were left out of the patch, so their age does not matter.
        body = {**body, "metadata": {**given_metadata, "managed_fields": None}}
    # A key is marked if it comes from the `to_dict()` of a model that a server sent.
    old_key = next(marked_keys_in(body), None)
    if old_key is not None:
        raise ModelError(
            f"this patch has a to_dict() but no resource version, so its `{old_key}` "
            "may be old, and revert another writer's change; give the metadata's "
            "resource_version, or send the model itself, or only the fields to change"
        )


def _metadata_of_dict(body: Any) -> Mapping[str, Any]:
    """Return a dict body's metadata, or {} if either is a model or is missing."""
    if isinstance(body, Mapping):
        metadata = body.get("metadata")
        if isinstance(metadata, Mapping):
            return metadata
    return {}


def json_patch(layout: Layout, operations: Sequence[Any]) -> list[Any]:
    """Return a JSON patch with wire names, in its values and in its paths."""
    patch = []
    for operation in operations:
        if isinstance(operation, Mapping):
            operation = _respell_operation(layout, operation)
        patch.append(to_json(operation))
    return patch


def _respell_operation(layout: Layout, given: Mapping[str, Any]) -> dict[str, Any]:
    operation = dict(given)
    if isinstance(given.get("from"), str):
        operation["from"], _ = _follow_pointer(layout, given["from"])
    if isinstance(given.get("path"), str):
        operation["path"], codec = _follow_pointer(layout, given["path"])
        if "value" in given:
            operation["value"] = _write_with_nulls(codec, given["value"])
    return operation


def _follow_pointer(codec: Codec, pointer: str) -> tuple[str, Codec]:
    """Return a JSON pointer with wire names, and the codec of the value it names."""
    start, *steps = pointer.split("/")
    wire_steps = [start]
    for step in steps:
        wire_steps.append(codec.wire_name(step))
        codec = codec.within(step)
    return "/".join(wire_steps), codec

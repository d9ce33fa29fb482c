"""Plain models as JSON text, without first making a copy of all that they hold.

The standard encoder walks lists and dicts by itself, and asks here for anything else.
The text is the same as that of `to_wire()`.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _times
from ._codecs import ANY, Codec, ListOf, MapOf, Nullable, OneOfValues, Scalar, Time
from ._layout import Layout
from ._values import to_json

Write: TypeAlias = Callable[[Any], Any]

_classes: dict[type, tuple[dict[str, str], list[tuple[str, Write]]]] = {}
"""For each class, its wire names by attribute, and the fields that need a writer."""


def encode(model: object) -> str:
    """The JSON text of a model."""
    return json.dumps(model, check_circular=False, default=_one_level)


def _one_level(value: Any) -> Any:
    kind = type(value)
    if kind is _times.Timestamp:
        return _times.spell(value)
    if (known := _classes.get(kind) or _learn(kind)) is None:
        if type(wire := to_json(value)) is kind:
            raise TypeError(f"Object of type {kind.__name__} is not JSON serializable")
        return wire
    keys, writers = known
    entries = {}
    try:
        for name, item in value.__dict__.items():
            entries[keys[name]] = item
    except KeyError:
        # It has unknown properties, too.
        return value.to_wire()
    for key, write in writers:
        if key in entries:
            entries[key] = write(entries[key])
    return entries


def _learn(kind: Any) -> Any:
    """Only for this package's own classes. A subclass may write itself otherwise."""
    if "__schema__" not in vars(kind) or not kind.__module__.startswith(
        f"{__package__}."
    ):
        return None
    fields = kind.__layout__.load().fields.values()
    writers = [(f.key, write) for f in fields if (write := _writer(f.codec))]
    _classes[kind] = {field.name: field.key for field in fields}, writers
    return _classes[kind]


def _writer(codec: Codec) -> Write | None:
    """A value was checked when it was set, but not what was added to it since."""
    codec = codec.inner if isinstance(codec, Nullable) else codec
    if _is_plain(codec) or isinstance(codec, Layout | Time):
        return None
    if isinstance(codec, ListOf | MapOf):
        item = codec.item if isinstance(codec, ListOf) else codec.value
        if _is_plain(item):
            return None
        if type(codec) is ListOf and isinstance(item, Layout):
            return _unless_all_are(item.model, codec.write)
    return codec.write


def _is_plain(codec: Codec) -> bool:
    return codec is ANY or type(codec) in (Scalar, OneOfValues)


def _unless_all_are(model: type, write: Write) -> Write:
    only = {model}
    return lambda v: (
        v if type(v) is list and only.issuperset(map(type, v)) else write(v)
    )

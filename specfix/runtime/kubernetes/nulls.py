"""Nulls that are data. A patch must not send them back, since there a null deletes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..models.codecs import ANY, Codec, Nullable
from ..models.errors import ModelError
from ..models.layout import Layout
from ..models.values import copy_json

Steps: TypeAlias = tuple[Any, ...]


def layout_of(codec: Codec) -> Layout | None:
    """The class that a codec is for, if it is for one."""
    inner = codec.inner if isinstance(codec, Nullable) else codec
    return inner.load() if isinstance(inner, Layout) else None


def holds_null(value: Any) -> bool:
    """Whether JSON is null, or has a null anywhere within."""
    if isinstance(value, dict):
        return any(map(holds_null, value.values()))
    if isinstance(value, list):
        return any(map(holds_null, value))
    return value is None


def free_form_nulls(codec: Codec, value: Any) -> Iterator[Steps]:
    """The way to each None that is in a free-form object, and so is no unset field."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            for steps in free_form_nulls(codec.within(index), item):
                yield index, *steps
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if item is None and _is_free_form(codec, key):
                yield (key,)
            for steps in free_form_nulls(codec.within(key), item):
                yield key, *steps


def _is_free_form(codec: Codec, key: object) -> bool:
    layout = layout_of(codec)
    if layout and layout.field_for(key):
        return False
    return codec.within(key) is ANY


def without_unset(codec: Codec, value: Any) -> Any:
    """A copy without its Nones, apart from those in free-form objects."""
    if isinstance(value, list):
        return [without_unset(codec.within(0), item) for item in value]
    if not isinstance(value, Mapping):
        return value
    entries = {}
    for key, item in value.items():
        if (
            item is not None
            or _is_free_form(codec, key)
            or _has_namesake(codec, key, value)
        ):
            entries[key] = without_unset(codec.within(key), item)
    return entries


def _has_namesake(codec: Codec, key: Any, given: Mapping[Any, Any]) -> bool:
    """Whether an unset `logLevel` shows that `log_level` beside it is another key."""
    layout = layout_of(codec)
    field = layout.fields.get(key) if layout and layout.additional else None
    return field is not None and field.name != key and field.name in given


def without_free_form_nulls(codec: Codec, value: Any) -> Any:
    """A copy that deletes nothing in a free-form object. A list is sent whole."""
    value = copy_json(value)
    for steps in list(free_form_nulls(codec, value)):
        if not _is_in_list(steps):
            holder = value
            for step in steps[:-1]:
                holder = holder[step]
            del holder[steps[-1]]
    return value


def refuse_nulls_in_lists(codec: Codec, value: Any) -> None:
    """A merge patch replaces a list whole, and the server drops the nulls in it."""
    for steps in free_form_nulls(codec, value):
        if _is_in_list(steps) and steps[-1] != "creationTimestamp":
            raise ModelError(
                "a list in this patch has a null in a free-form value, which the "
                "server would drop; use replace, apply or a JSON patch"
            )


def _is_in_list(steps: Steps) -> bool:
    return any(isinstance(step, int) for step in steps)

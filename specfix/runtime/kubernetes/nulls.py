"""Finds nulls that are data. A patch must not send them back, since they would delete.

A free-form object is one whose keys the spec leaves open, such as a Helm chart's
values. In such an object None is a real null, whereas in a declared field it may only
mean "unset".

`codec.within(key)` is the codec of the value under a key or an index.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..models.codecs import ANY, Codec, Nullable
from ..models.errors import ModelError
from ..models.layout import Layout
from ..models.values import copy_json

Location: TypeAlias = tuple[Any, ...]
"""The keys and indexes that lead to a value, such as `("parts", 0, "name")`."""


def layout_of(codec: Codec) -> Layout | None:
    """Return the layout of the class that a codec is for, if it is for one."""
    if isinstance(codec, Nullable):
        codec = codec.inner
    if isinstance(codec, Layout):
        return codec.load()
    return None


def holds_null(value: Any) -> bool:
    """Whether JSON is null, or has a null anywhere within."""
    if isinstance(value, dict):
        return any(map(holds_null, value.values()))
    if isinstance(value, list):
        return any(map(holds_null, value))
    return value is None


def free_form_nulls(codec: Codec, value: Any) -> Iterator[Location]:
    """Yield the location of each None that is in a free-form object."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            for location in free_form_nulls(codec.within(index), item):
                yield (index, *location)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if item is None and _is_free_form(codec, key):
                yield (key,)
            for location in free_form_nulls(codec.within(key), item):
                yield (key, *location)


def is_meaningful(null_location: Location) -> bool:
    """Whether a null is data, unlike the `creationTimestamp: null` that Go adds."""
    return bool(null_location[-1] != "creationTimestamp")


def without_unset(codec: Codec, value: Any) -> Any:
    """Return a copy without its Nones, apart from those in free-form objects."""
    if isinstance(value, list):
        return [without_unset(codec.within(0), item) for item in value]
    if not isinstance(value, Mapping):
        return value

    entries = {}
    for key, item in value.items():
        if item is not None:
            entries[key] = without_unset(codec.within(key), item)
        elif _is_free_form(codec, key) or _has_snake_case_twin(codec, key, value):
            entries[key] = None
    return entries


def without_free_form_nulls(codec: Codec, value: Any) -> Any:
    """Return a copy without the nulls in free-form objects, except within lists."""
    value = copy_json(value)
    for location in list(free_form_nulls(codec, value)):
        if _is_in_list(location):
            continue
        holder = value
        for key in location[:-1]:
            holder = holder[key]
        del holder[location[-1]]
    return value


def refuse_nulls_in_lists(codec: Codec, value: Any) -> None:
    """Raise for a free-form null in a list, which no merge patch can carry."""
    for location in free_form_nulls(codec, value):
        if _is_in_list(location) and is_meaningful(location):
            raise ModelError(
                "a list in this patch has a null in a free-form value, which the "
                "server would drop; use replace, apply or a JSON patch"
            )


def _is_free_form(codec: Codec, key: object) -> bool:
    layout = layout_of(codec)
    if layout is not None and layout.field_for(key):
        return False
    return codec.within(key) is ANY


def _has_snake_case_twin(codec: Codec, key: Any, given: Mapping[Any, Any]) -> bool:
    """Whether an object that allows any key has both `logLevel` and `log_level`.

    In that case `log_level` is a separate key. `logLevel` must be kept even if it is
    None, or else `log_level` would be taken for it and sent as `logLevel`.
    """
    layout = layout_of(codec)
    if layout is None or layout.additional is None:
        return False
    field = layout.fields.get(key)
    return field is not None and field.name != key and field.name in given


def _is_in_list(location: Location) -> bool:
    return any(isinstance(step, int) for step in location)

"""Corrects openapi-generator's `from_dict` and `to_dict`, which name each field."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import wraps
from typing import Any

from .correction import Correction
from .pydantic_marks import is_marked
from .pydantic_values import read

# The Kubernetes client's `to_dict` gives Python names, and another function gives the
# wire form. The client uses that one only while each names the other in this attribute.
_PAIR = "_openapi_generator_to_dict"
_ABSENT = object()
_LEFT_TO_THE_SDK = object()


def correct_dict_methods(model: Any, name: str, correction: Correction) -> None:
    """Wrap both methods, if the class has them and the correction concerns them."""
    if not {"from_dict", "to_dict"} <= vars(model).keys():
        return
    if not correction.nullable and not correction.changes_values:
        return
    from_dict = model.from_dict.__func__
    # A parent with a discriminator only hands the data on to a child.
    if "model_validate" in inspect.unwrap(from_dict).__code__.co_names:
        model.from_dict = classmethod(_reading(from_dict, name, correction))
    if not hasattr(model.to_dict, _PAIR):
        model.to_dict = _writing(model.to_dict, name, correction)
        return
    to_wire = _writing(getattr(model.to_dict, _PAIR), name, correction)
    model.to_dict = _with_added_key(model.to_dict, name, correction)
    setattr(model.to_dict, _PAIR, to_wire)
    setattr(to_wire, _PAIR, model.to_dict)
    if correction.added is not None and hasattr(model, "attribute_map"):
        model.attribute_map = {**model.attribute_map, name: correction.key}
        model.openapi_types = {**model.openapi_types, name: "object"}


class _WithValue:
    """Stands for the class within `from_dict`, and supplies one field's value."""

    def __init__(self, model: Any, key: str, value: Any) -> None:
        self._model, self._key, self._value = model, key, value

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def model_validate(self, data: dict[str, Any]) -> Any:
        data = {**data, self._key: self._value}
        if self._value is _ABSENT:
            del data[self._key]
        return self._model.model_validate(data)


def _reading(stock: Any, name: str, correction: Correction) -> Callable[..., Any]:
    @wraps(stock)
    def from_dict(cls: Any, obj: Any) -> Any:
        if not isinstance(obj, dict) or not is_marked(cls, name, correction):
            return stock(cls, obj)
        takes_python_names = hasattr(cls, "attribute_map")
        is_by_name = takes_python_names and correction.key not in obj
        given = name if is_by_name else correction.key
        value = _value_to_supply(obj.get(given, _ABSENT), correction)
        if value is _LEFT_TO_THE_SDK:
            return stock(cls, obj)
        rest = {key: item for key, item in obj.items() if key != given}
        return stock(_WithValue(cls, correction.key, value), rest)

    return from_dict


def _value_to_supply(value: Any, correction: Correction) -> Any:
    is_empty = value is None or value is _ABSENT
    if correction.own_type is not None or (is_empty and correction.nullable):
        return value
    if not is_empty and correction.also is not None:
        with suppress(ValueError):
            return read(correction.also, value)
    return _LEFT_TO_THE_SDK


def _writing(stock: Any, name: str, correction: Correction) -> Callable[..., Any]:
    @wraps(stock)
    def to_dict(self: Any) -> Any:
        if not is_marked(type(self), name, correction):
            return stock(self)
        value = getattr(self, name)
        if value is None or not correction.changes_values:
            written = stock(self)
            if value is None and correction.nullable and name in self.model_fields_set:
                written[correction.key] = None
            return written
        with suppress(AttributeError, TypeError):
            written = stock(self)
            # A read-only field is left out.
            is_sent = correction.key in written
            return {**written, correction.key: _plain(value)} if is_sent else written
        # The SDK's code took the value for a model, or a list of them.
        without = copy(self)
        vars(without)[name] = None
        return {**stock(without), correction.key: _plain(value)}

    return to_dict


def _with_added_key(
    stock: Any, name: str, correction: Correction
) -> Callable[..., Any]:
    @wraps(stock)
    def to_dict(self: Any, serialize: bool = False) -> Any:
        shown = stock(self, serialize)
        if correction.added is not None and is_marked(type(self), name, correction):
            as_shown = inspect.unwrap(stock).__globals__.get(
                "_to_legacy_value", lambda value, _: value
            )
            key = correction.key if serialize else name
            shown[key] = as_shown(getattr(self, name), serialize)
        return shown

    return to_dict


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    to_dict = getattr(type(value), "to_dict", None)
    return getattr(to_dict, _PAIR, to_dict)(value) if to_dict else value

"""Corrects openapi-generator's `from_dict` and `to_dict`, which name each field.

A name with `stock` in it means the SDK's original method. A corrected field carries a
mark, which `is_marked` looks for. A subclass that declares the field anew loses the
mark, and each wrapper then falls back to the original method.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any

from .correction import Correction
from .pydantic_marks import is_marked
from .pydantic_values import read

# The Kubernetes client's `to_dict` gives Python names, and a second function gives the
# wire form. The client uses the second only if the two refer to each other through this
# attribute.
_COUNTERPART = "_openapi_generator_to_dict"

# The data has no such key, so the field stays unset.
_ABSENT = object()
# The SDK's own `from_dict` should read the value.
_LEFT_TO_THE_SDK = object()


def correct_dict_methods(model: Any, name: str, correction: Correction) -> None:
    """Wrap both methods, if the class has them and the correction concerns them."""
    if "from_dict" not in vars(model) or "to_dict" not in vars(model):
        return
    if not correction.nullable and not correction.changes_values:
        return

    from_dict = model.from_dict.__func__
    # A parent with a discriminator builds nothing. It hands the data on to a child.
    builds_model = "model_validate" in inspect.unwrap(from_dict).__code__.co_names
    if builds_model:
        model.from_dict = classmethod(_wrap_from_dict(from_dict, name, correction))

    if hasattr(model.to_dict, _COUNTERPART):
        _correct_kubernetes_writing(model, name, correction)
    else:
        model.to_dict = _wrap_to_dict(model.to_dict, name, correction)


def _correct_kubernetes_writing(model: Any, name: str, correction: Correction) -> None:
    to_wire = _wrap_to_dict(getattr(model.to_dict, _COUNTERPART), name, correction)
    to_dict = _wrap_kubernetes_to_dict(model.to_dict, name, correction)
    setattr(to_dict, _COUNTERPART, to_wire)
    setattr(to_wire, _COUNTERPART, to_dict)
    model.to_dict = to_dict

    if correction.added is not None and hasattr(model, "attribute_map"):
        model.attribute_map = {**model.attribute_map, name: correction.key}
        model.openapi_types = {**model.openapi_types, name: "object"}


class _ModelWithValue:
    """Stands for the class within `from_dict`, and supplies one field's value."""

    def __init__(self, model: Any, key: str, value: Any) -> None:
        self._model = model
        self._key = key
        self._value = value

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def model_validate(self, data: dict[str, Any]) -> Any:
        data = dict(data)
        if self._value is _ABSENT:
            data.pop(self._key, None)
        else:
            data[self._key] = self._value
        return self._model.model_validate(data)


def _wrap_from_dict(
    stock: Any, name: str, correction: Correction
) -> Callable[..., Any]:
    """Return a `from_dict` that carries the field's value past the SDK's own code."""

    @wraps(stock)
    def from_dict(cls: Any, obj: Any) -> Any:
        if not isinstance(obj, dict) or not is_marked(cls, name, correction):
            return stock(cls, obj)

        given_key = correction.key
        if hasattr(cls, "attribute_map") and given_key not in obj:
            # The Kubernetes client takes Python names too.
            given_key = name
        value = _value_to_supply(obj.get(given_key, _ABSENT), correction)
        if value is _LEFT_TO_THE_SDK:
            return stock(cls, obj)

        others = dict(obj)
        others.pop(given_key, None)
        return stock(_ModelWithValue(cls, correction.key, value), others)

    return from_dict


def _value_to_supply(value: Any, correction: Correction) -> Any:
    """Return the value for `model_validate`, or `_ABSENT` or `_LEFT_TO_THE_SDK`."""
    if correction.own_type is not None:
        return value
    if value is None or value is _ABSENT:
        # The SDK's code turns both a null and a missing key into None. A nullable field
        # must keep them apart, since only the null is sent back.
        return value if correction.nullable else _LEFT_TO_THE_SDK
    if correction.also is None:
        return _LEFT_TO_THE_SDK
    try:
        return read(correction.also, value)
    except ValueError:
        return _LEFT_TO_THE_SDK


def _wrap_to_dict(stock: Any, name: str, correction: Correction) -> Callable[..., Any]:
    """Return a `to_dict` that gives the wire form of all that the field may hold."""
    key = correction.key

    @wraps(stock)
    def to_dict(self: Any) -> Any:
        if not is_marked(type(self), name, correction):
            return stock(self)

        value = getattr(self, name)
        if value is None:
            written = stock(self)
            if correction.nullable and name in self.model_fields_set:
                written[key] = None
            return written
        if not correction.changes_values:
            return stock(self)

        try:
            written = stock(self)
        except (AttributeError, TypeError):
            # The SDK's code expects a model or a list of models here, and the value is
            # neither. Let it write the other fields.
            without_value = copy(self)
            vars(without_value)[name] = None
            written = stock(without_value)
        else:
            if key not in written:
                # The SDK leaves out a field that has a value only if it is read-only.
                return written
        return {**written, key: _wire_form(value)}

    return to_dict


def _wrap_kubernetes_to_dict(
    stock: Any, name: str, correction: Correction
) -> Callable[..., Any]:
    """Return a `to_dict` with Python names that shows an added field too."""

    @wraps(stock)
    def to_dict(self: Any, serialize: bool = False) -> Any:
        shown = stock(self, serialize)
        if correction.added is None or not is_marked(type(self), name, correction):
            return shown

        value = getattr(self, name)
        # The SDK's `to_dict` converts each value with this function of its own module.
        to_legacy_value = inspect.unwrap(stock).__globals__.get("_to_legacy_value")
        if to_legacy_value is not None:
            value = to_legacy_value(value, serialize)
        key = correction.key if serialize else name
        shown[key] = value
        return shown

    return to_dict


def _wire_form(value: Any) -> Any:
    if isinstance(value, list):
        return [_wire_form(item) for item in value]
    if isinstance(value, dict):
        return {key: _wire_form(item) for key, item in value.items()}

    to_dict = getattr(type(value), "to_dict", None)
    if to_dict is None:
        return value
    to_wire = getattr(to_dict, _COUNTERPART, to_dict)
    return to_wire(value)

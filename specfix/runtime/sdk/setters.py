"""Corrects classes with `attribute_map`, whose setters do the checking.

Older generators, such as swagger-codegen, write such classes. A name with `stock` in it
means the SDK's original code.
"""

from __future__ import annotations

import re
from functools import wraps
from typing import Any

from .correction import Correction, Gone, Schema
from .type_strings import type_string
from .values import WrongType, convert, type_names, without_needless_retyping


def correct_property(model: Any, correction: Correction) -> None:
    """Put a check before the SDK's setter, and tell its ApiClient of a new type.

    The ApiClient is the SDK's class that reads replies, by each model's table of types.
    """
    if not isinstance(getattr(model, "attribute_map", None), dict):
        raise Gone("its class is now of a kind that specfix does not know")

    names_by_key = {key: name for name, key in model.attribute_map.items()}
    name = names_by_key.get(correction.key)
    if name is not None and isinstance(getattr(model, name, None), property):
        if correction.added is not None:
            # The SDK has gained the property itself.
            return
    elif name is None and correction.added is not None:
        name = correction.attribute
        _add_property(model, name, correction.key)
    else:
        raise Gone("the installed SDK has no such property")

    types = _own_type_table(model)
    declared = set(re.findall(r"\w+", types.get(name, "")))
    correction = without_needless_retyping(correction, declared)
    if correction.own_type is not None:
        types[name] = type_string(correction.own_type, model, fallback="object")
    elif correction.also is not None and not _can_read(declared, correction.also):
        types[name] = type_string(correction.also, model, fallback=types[name])
    _wrap_setter(model, name, correction)


def _can_read(declared: set[str], schema: Schema) -> bool:
    """Whether the declared types are enough for the ApiClient to read a schema."""
    if "object" in declared:
        # For this type, the ApiClient leaves any data as it is.
        return True
    needed = type_names(schema)
    # A schema without any type allows every value.
    return bool(needed) and needed <= declared


def _wrap_setter(model: Any, name: str, correction: Correction) -> None:
    """Store each newly allowed value directly, bypassing the SDK's own setter."""
    stock = getattr(model, name)
    storage = _storage_name(stock, name)

    def set_corrected(self: Any, value: Any) -> None:
        if value is None and correction.takes_none:
            setattr(self, storage, None)
        elif value is None:
            stock.fset(self, None)
        elif correction.own_type is not None:
            _check_limits(self, name, correction.own_type, value)
            setattr(self, storage, value)
        else:
            try:
                stock.fset(self, value)
            except (ValueError, TypeError):
                also = correction.also
                is_newly_allowed = also is not None and _fits(also, value)
                if not is_newly_allowed:
                    raise
                setattr(self, storage, value)

    setattr(model, name, stock.setter(set_corrected))


def _storage_name(stock: Any, name: str) -> str:
    """Return the attribute in which a property keeps its value."""
    # The getter is `return self._name`, but Python mangles some such names.
    names_in_getter: tuple[str, ...] = stock.fget.__code__.co_names
    for used_name in names_in_getter:
        if used_name.startswith("_"):
            return used_name
    return f"_{name}"


def _check_limits(instance: Any, name: str, schema: Schema, value: Any) -> None:
    """Like the SDK's own setters, check bounds and enums, but not the type."""
    settings = getattr(instance, "local_vars_configuration", None)
    if not getattr(settings, "client_side_validation", True):
        return
    try:
        convert(schema, value, _unchanged)
    except WrongType:
        return
    except ValueError as error:
        raise ValueError(f"Invalid value for `{name}` ({value}), {error}") from None


def _fits(schema: Schema, value: Any) -> bool:
    try:
        convert(schema, value, _unchanged)
    except ValueError:
        return False
    return True


def _unchanged(schema: Schema, value: Any) -> Any:
    return value


def _add_property(model: Any, name: str, key: str) -> None:
    """Give a class a getter, and an argument of `__init__`, for a new property."""
    stock_init = model.__init__
    storage = f"_{name}"

    @wraps(stock_init)
    def init(self: Any, *arguments: Any, **options: Any) -> None:
        value = options.pop(name, None)
        stock_init(self, *arguments, **options)
        # A subclass may have set the value already, or have a property of this name.
        vars(self).setdefault(storage, None)
        if value is not None:
            setattr(self, name, value)

    def get_value(self: Any) -> Any:
        # An object that was made or pickled earlier has no value for it.
        return getattr(self, storage, None)

    model.__init__ = init
    model.attribute_map = {**model.attribute_map, name: key}
    setattr(model, name, property(get_value))


def _own_type_table(model: Any) -> dict[str, str]:
    """Return the class's table of types. It is copied first if it is a parent's."""
    table = "openapi_types" if hasattr(model, "openapi_types") else "swagger_types"
    if table not in vars(model):
        setattr(model, table, dict(getattr(model, table)))
    types: dict[str, str] = getattr(model, table)
    return types

"""Corrects classes with `attribute_map`, whose setters do the checking."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import wraps
from typing import Any

from .correction import Correction, Gone, Schema
from .type_strings import type_string
from .values import WrongType, convert, type_names, without_done_retyping


def correct_property(model: Any, correction: Correction) -> None:
    """Put a check before the SDK's setter, and tell its ApiClient of a new type."""
    if not isinstance(getattr(model, "attribute_map", None), dict):
        raise Gone("its class is now of a kind that specfix does not know")
    names = {key: name for name, key in model.attribute_map.items()}
    name = names.get(correction.key)
    if name is None and correction.added is not None:
        name = _add_property(model, correction)
    elif name is None or not isinstance(getattr(model, name, None), property):
        raise Gone("the installed SDK has no such property")
    elif correction.added is not None:
        return
    types = _types_of(model)
    declared = set(re.findall(r"\w+", types.get(name, "")))
    correction = without_done_retyping(correction, declared)
    if correction.own_type is not None:
        types[name] = type_string(correction.own_type, model, "object")
    elif correction.also is not None and _lacks_a_type(declared, correction.also):
        types[name] = type_string(correction.also, model, types[name])
    _wrap_setter(model, name, correction)


def _lacks_a_type(declared: set[str], schema: Schema) -> bool:
    wanted = type_names(schema)
    return "object" not in declared and not (wanted and wanted <= declared)


def _wrap_setter(model: Any, name: str, correction: Correction) -> None:
    stock = getattr(model, name)
    # The getter is `return self._name`, but Python mangles some such names.
    storage = next((n for n in stock.fget.__code__.co_names if n[0] == "_"), f"_{name}")

    def set_corrected(self: Any, value: Any) -> None:
        if value is None:
            if not correction.takes_none:
                return stock.fset(self, value)  # type: ignore[no-any-return]
        elif correction.own_type is not None:
            _check_limits(self, name, correction.own_type, value)
        else:
            try:
                return stock.fset(self, value)  # type: ignore[no-any-return]
            except (ValueError, TypeError):
                if correction.also is None or not _fits(correction.also, value):
                    raise
        return setattr(self, storage, value)

    setattr(model, name, stock.setter(set_corrected))


def _check_limits(model: Any, name: str, schema: Schema, value: Any) -> None:
    """Like the SDK's own setters, this checks bounds and enums, but not the type."""
    settings = getattr(model, "local_vars_configuration", None)
    if getattr(settings, "client_side_validation", True):
        try:
            with suppress(WrongType):
                convert(schema, value, _as_it_is)
        except ValueError as error:
            raise ValueError(f"Invalid value for `{name}` ({value}), {error}") from None


def _fits(schema: Schema, value: Any) -> bool:
    with suppress(ValueError):
        convert(schema, value, _as_it_is)
        return True
    return False


def _as_it_is(schema: Schema, value: Any) -> Any:
    return value


def _add_property(model: Any, correction: Correction) -> str:
    name, stock_init = correction.attribute, model.__init__
    storage = f"_{name}"

    @wraps(stock_init)
    def init(self: Any, *arguments: Any, **options: Any) -> None:
        value = options.pop(name, None)
        stock_init(self, *arguments, **options)
        # A subclass may have set the value already, or have a property of this name.
        vars(self).setdefault(storage, None)
        if value is not None:
            setattr(self, name, value)

    model.__init__ = init
    model.attribute_map = {**model.attribute_map, name: correction.key}
    # An object that was made or pickled earlier has no value for it.
    setattr(model, name, property(lambda self: getattr(self, storage, None)))
    return name


def _types_of(model: Any) -> dict[str, str]:
    """The class's own table of types. It is copied first if it is a parent's."""
    table = "openapi_types" if hasattr(model, "openapi_types") else "swagger_types"
    if table not in vars(model):
        setattr(model, table, dict(getattr(model, table)))
    types: dict[str, str] = getattr(model, table)
    return types

"""Adapts a class's pydantic fields for the `kubernetes` package, from its version 37.

A stock class is that package's own class, which the generated one replaces.

An attribute normally has the same name as its field. But pydantic forbids a field name
such as `_from`, so that attribute is a property that forwards to its field.
"""

from __future__ import annotations

import inspect
from copy import copy
from operator import attrgetter
from typing import Any

import pydantic


def field_names(model: Any) -> dict[str, str]:
    """Return the name of pydantic's field for each attribute of a class."""
    # `openapi_types` lists the attributes, in the same order as the fields.
    return dict(zip(model.openapi_types, model.model_fields, strict=False))


def forward_attribute(model: type, name: str, field_name: str) -> None:
    """Give a class a property for an attribute whose field has another name."""

    def assign(instance: object, value: Any) -> None:
        setattr(instance, field_name, value)

    if name != field_name:
        setattr(model, name, property(attrgetter(field_name), assign))


def adopt_field(model: Any, stock: Any, name: str, hint: Any) -> None:
    """Add a stock class's attribute to a class, or replace its type with `hint`.

    The field is optional, unless the class already had it as a required field.
    """
    field_name = field_names(stock)[name]
    key = stock.attribute_map[name]
    existing = model.__pydantic_fields__.get(field_name)
    declaration: Any
    if existing is not None and existing.is_required():
        declaration = (hint, pydantic.Field(alias=key))
    else:
        hint = hint | None
        declaration = (hint, pydantic.Field(None, alias=key))

    # pydantic finishes a field only when it builds a class, so a throwaway one is made.
    holder = pydantic.create_model(
        "Holder", __config__=model.model_config, **{field_name: declaration}
    )
    model.__pydantic_fields__[field_name] = holder.model_fields[field_name]
    model.__annotations__[field_name] = hint
    forward_attribute(model, name, field_name)


def relax_field(model: Any, stock: Any, name: str) -> None:
    """Make an attribute optional, unless the stock class requires it too."""
    stock_field = stock.model_fields.get(field_names(stock).get(name))
    if stock_field is not None and stock_field.is_required():
        return

    key = model.attribute_map[name]
    fields = model.__pydantic_fields__
    for field_name, field in fields.items():
        if (field.alias or field_name) == key and field.is_required():
            optional_field = copy(field)
            optional_field.default = None
            fields[field_name] = optional_field


class SnakeCaseSignature:
    """A class's `__signature__`. That of pydantic would show the wire names."""

    def __get__(self, instance: object, model: Any) -> inspect.Signature:
        if instance is not None:
            raise AttributeError("__signature__")

        names_by_key = {key: name for name, key in model.attribute_map.items()}
        parameters = []
        for field_name, field in model.model_fields.items():
            default = inspect.Parameter.empty if field.is_required() else field.default
            parameter = inspect.Parameter(
                names_by_key.get(field.alias or field_name, field_name),
                inspect.Parameter.KEYWORD_ONLY,
                default=default,
                annotation=field.annotation,
            )
            parameters.append(parameter)
        return inspect.Signature(parameters)

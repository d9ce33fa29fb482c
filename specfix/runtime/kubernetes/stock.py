"""The Kubernetes client's own (stock) classes, and what their replacements must keep.

The spec may be older or newer than the client. Either way, a program that works with
the client must still find each attribute, and must not meet a new requirement.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from datetime import date, datetime
from importlib import import_module
from types import GenericAlias
from typing import Any

from ..models.codecs import Codec, Policy, Reading
from ..models.values import copy_json

MODELS = "kubernetes.client.models"

# How `openapi_types` spells containers. The group is the type of an item or a value.
LIST_TYPE = re.compile(r"[Ll]ist\[(.*)\]")
MAP_TYPE = re.compile(r"[Dd]ict[\[(]str, (.*)[\])]")

_HINTS_BY_TYPE_NAME: dict[str, Any] = {
    "str": str,
    "int": int,
    "float": float,
    "bool": bool,
    "date": date,
    "datetime": datetime,
    "bytes": str,
    "object": Any,
}


class StockModel(Codec):
    """The codec of a stock class, held by an attribute that the spec lacks."""

    nullable = False

    def __init__(self, model: Any) -> None:
        self.model = model
        self.wanted = f"an object for {model.__name__}"

    def fits(self, value: Any) -> bool:
        return isinstance(value, (Mapping, self.model))

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, Mapping):
            try:
                return self._read_by_client(copy_json(value))
            except ValueError:
                if reading.strict:
                    raise
        return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.read(value, Reading())

    def _read_by_client(self, data: dict[str, Any]) -> Any:
        if hasattr(self.model, "from_dict"):
            return self.model.from_dict(data)
        # Up to version 36 of `kubernetes`, only its ApiClient can read a model.
        api = import_module("kubernetes.client").ApiClient()
        return api._ApiClient__deserialize_model(data, self.model)


def take_place_of(stock: Any, model: Any, module_name: str) -> None:
    """Make a generated class pass for a stock class, which lives in that module."""
    layout = model.__layout__
    _adopt_attributes(stock, model)
    for name, key in model.attribute_map.items():
        # `__corrected__` lists the properties that an overlay has changed on purpose.
        if key not in model.__corrected__:
            # The attribute stays required only if the stock class requires it too.
            layout.relax(stock, name)
    _put_stock_attributes_first(stock, model)

    layout.finish_adoption(stock)
    # The fields have changed, so the layout must describe them again on its next use.
    layout.is_loaded = False
    _replace_stock_module(model, module_name)


def _adopt_attributes(stock: Any, model: Any) -> None:
    """Give the class each stock attribute and type, unless an overlay changed it."""
    for name, type_name in stock.openapi_types.items():
        key = stock.attribute_map[name]
        is_missing = key not in model.attribute_map.values()
        has_other_type = model.openapi_types.get(name, type_name) != type_name
        if is_missing or (has_other_type and key not in model.__corrected__):
            model.openapi_types[name] = type_name
            model.attribute_map[name] = key
            model.__layout__.set_field(stock, name, _hint_for(type_name, model))


def _put_stock_attributes_first(stock: Any, model: Any) -> None:
    types = {}
    keys = {}
    for name in (*stock.openapi_types, *model.openapi_types):
        if name in model.openapi_types:
            types[name] = model.openapi_types[name]
            keys[name] = model.attribute_map[name]
    model.openapi_types = types
    model.attribute_map = keys


def _replace_stock_module(model: Any, module_name: str) -> None:
    """Put a generated class's module in the place of the stock module `module_name`.

    Pickles and frameworks find a class by its module's name and its own.
    """
    module = sys.modules[model.__module__]
    # The class may just have taken the stock class's name, which its module lacks.
    setattr(module, model.__name__, model)
    sys.modules[module_name] = module
    setattr(sys.modules[MODELS], module_name.rpartition(".")[2], module)
    model.__module__ = module_name


def _hint_for(type_name: str, owner: type) -> Any:
    """Return the annotation for a type as `openapi_types` spells it."""
    if type_name in _HINTS_BY_TYPE_NAME:
        return _HINTS_BY_TYPE_NAME[type_name]
    if type_name == owner.__name__:
        return owner

    list_type = LIST_TYPE.fullmatch(type_name)
    if list_type:
        return GenericAlias(list, _hint_for(list_type[1], owner))
    map_type = MAP_TYPE.fullmatch(type_name)
    if map_type:
        return GenericAlias(dict, (str, _hint_for(map_type[1], owner)))
    return getattr(sys.modules[MODELS], type_name, Any)

"""The client's own classes, and what a class that replaces one has to keep of it.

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

_TYPES: dict[str, Any] = {
    **{each.__name__: each for each in (str, int, float, bool, date, datetime)},
    "bytes": str,
    "object": Any,
}


class StockModel(Codec):
    """A class of the client's own, held by an attribute that the spec lacks."""

    nullable = False

    def __init__(self, model: Any) -> None:
        self.model = model
        self.wanted = f"an object for {model.__name__}"

    def fits(self, value: Any) -> bool:
        return isinstance(value, (Mapping, self.model))

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, Mapping):
            try:
                return self._built_by_client(copy_json(value))
            except ValueError:
                if reading.strict:
                    raise
        return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.read(value, Reading())

    def _built_by_client(self, data: dict[str, Any]) -> Any:
        if hasattr(self.model, "from_dict"):
            return self.model.from_dict(data)
        api = import_module("kubernetes.client").ApiClient()
        return api._ApiClient__deserialize_model(data, self.model)


def take_place_of(stock: Any, model: Any, module_name: str) -> None:
    """Make a generated class pass for the client's own, which lives in that module."""
    layout, types, keys = model.__layout__, model.openapi_types, model.attribute_map
    for name, type_name in stock.openapi_types.items():
        key = stock.attribute_map[name]
        is_new = key not in keys.values()
        is_retyped = types.get(name, type_name) != type_name
        if is_new or (is_retyped and key not in model.__corrected__):
            types[name], keys[name] = type_name, key
            layout.set_field(stock, name, _hint_for(type_name, model))
    for name, key in keys.items():
        if key not in model.__corrected__:
            layout.relax(stock, name)
    order = [name for name in {**stock.openapi_types, **types} if name in types]
    model.openapi_types = {name: types[name] for name in order}
    model.attribute_map = {name: keys[name] for name in order}
    layout.finish_adoption(stock)
    layout.is_loaded = False
    _move(model, module_name)


def _move(model: Any, module_name: str) -> None:
    """Pickles and frameworks go by a class's module, so it gets the client's."""
    home = sys.modules[model.__module__]
    setattr(home, model.__name__, model)
    sys.modules[module_name] = home
    setattr(sys.modules[MODELS], module_name.rpartition(".")[2], home)
    model.__module__ = module_name


def _hint_for(type_name: str, owner: type) -> Any:
    """The annotation for a type as `openapi_types` spells it."""
    if item := re.fullmatch(r"[Ll]ist\[(.*)\]", type_name):
        return GenericAlias(list, _hint_for(item[1], owner))
    if value := re.fullmatch(r"[Dd]ict[\[(]str, (.*)[\])]", type_name):
        return GenericAlias(dict, (str, _hint_for(value[1], owner)))
    if type_name == owner.__name__:
        return owner
    return _TYPES.get(type_name) or getattr(sys.modules[MODELS], type_name, Any)

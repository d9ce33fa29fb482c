"""Models for the official Kubernetes client, from version 37."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar, cast

from pydantic import TypeAdapter

from . import _pydantic
from ._client import ClientModel
from ._codecs import Policy
from ._layout import ModelT


class Model(ClientModel, _pydantic.Model):
    __policy__: ClassVar[Policy] = Policy("warn")
    __validate_policy__: ClassVar[Policy] = Policy("warn")

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if "openapi_types" not in vars(cls):
            return
        cls.attribute_map = {}
        fields = cls.model_fields.items()
        for public, (name, field) in zip(cls.openapi_types, fields, strict=False):
            cls.attribute_map[public] = field.alias or name
            if public != name:
                # pydantic cannot have a field called `_from` or `schema`.
                setattr(cls, public, _forward(name))

    @classmethod
    def from_dict(cls: type[ModelT], data: Mapping[str, Any] | None) -> ModelT:
        """Build from a dict with snake_case or wire keys. A misspelt key raises."""
        # The client reads replies through this method too, and those keep all keys.
        caller = sys._getframe(1).f_globals.get("__name__", "")
        is_reply = caller.endswith(".api_client") or ".client.models." in caller
        model: Any = None
        if is_reply and isinstance(data, Mapping):
            model = cast("type[Model]", cls)._read_reply(data)
        elif data is not None:
            model = cls.__layout__.take(data, Policy())
        return cast("ModelT", model)

    @staticmethod
    @cache
    def _utc() -> tzinfo | None:
        return TypeAdapter(datetime).validate_python("2000-01-01T00:00:00Z").tzinfo


def _forward(name: str) -> property:
    return property(attrgetter(name), lambda model, value: setattr(model, name, value))


def _wire_form(model: Model) -> dict[str, Any]:
    return model.to_wire()


# The client follows this pair to the wire form. Without it, it sends snake_case keys.
vars(ClientModel.to_dict)["_openapi_generator_to_dict"] = _wire_form
vars(_wire_form)["_openapi_generator_to_dict"] = ClientModel.to_dict

"""Models for the official Kubernetes client, up to version 36.

Programs patch, subclass and pickle the client's models, so these are built the same
way: each attribute is a property, and its value is in `_name`.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cache, wraps
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from ..models import plain as _plain
from ..models import times as _times
from ..models.codecs import OneOfValues, Policy, Time
from ..models.declared import (
    REST,
    Declaration,
    DeclaredLayout,
    DeclaredModel,
    Field,
    declared_in,
)
from ..models.layout import Layout
from ..models.values import NULL
from . import hooks as _hooks
from .model import ClientLayout, ClientModel
from .replies import ReplyReader

__all__ = ["Field", "Model"]

_CONFIGURATION = "local_vars_configuration"
_STORED = "__stored__"
"""In a model that was read, its `stored_values`. In any other it is None, or absent."""
_NOTHING_STORED: dict[str, Any] = {}


class _Layout(ClientLayout, DeclaredLayout):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.generated: dict[str, Any] = {}
        """Its own properties and `__init__`, to tell when a program patches one."""
        parent = getattr(model, "__layout__", None)
        self.slots: dict[str, str] = dict(getattr(parent, "slots", {}))
        """By attribute, its key in an instance's `__dict__`."""
        self._unset = self._with_nothing_set()

    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        try:
            parser = import_module("dateutil.parser")
        except ImportError:
            return _times.UTC
        moment: datetime = parser.parse("2000-01-01T00:00Z")
        return moment.tzinfo

    def declare(self, name: str) -> None:
        """Put the property for one of the class's `__attributes__` in its place."""
        # The client writes `self.__exec` for `_exec`, which Python mangles.
        slot = f"_{self.model.__name__}_{name}" if name[0] == "_" else f"_{name}"
        self.slots[name] = slot
        self._unset = self._with_nothing_set()
        self.generated[name] = property(
            lambda model: model.__dict__.get(slot),
            lambda model, value: self.store(model, name, value),
            lambda model: self.store(model, name, None),
        )
        setattr(self.model, name, self.generated[name])

    def is_as_generated(self) -> bool:
        model = self.model
        return (
            "__schema__" in vars(model)
            and model.openapi_types.keys() == self.slots.keys()
            and all(getattr(model, name) is it for name, it in self.generated.items())
        )

    def store(self, model: Model, name: str, value: Any) -> None:
        field = self.load().by_name[name]
        is_null = value is None or value is NULL
        if (is_null or isinstance(field.codec, OneOfValues)) and _validates(model):
            self.take_field(field, value, Policy())
        is_micro = isinstance(field.codec, Time) and field.codec.is_micro
        if is_micro and isinstance(value, datetime) and not value.microsecond:
            # The client would write it without the six digits that the server demands.
            value = _times.to_micro(value)
        vars(model)[self.slots[name]] = None if is_null else value
        rest = getattr(model, REST, None)
        if value is NULL or (is_null and field.required and field.codec.nullable):
            setattr(model, REST, {**(rest or {}), field.key: NULL})
        elif rest:
            rest.pop(field.key, None)

    def build(
        self, values: dict[str, Any], rest: dict[str, Any], configuration: Any = None
    ) -> Any:
        model = object.__new__(self.model)
        model.__dict__ = state = self._unset.copy()
        state[_CONFIGURATION] = configuration or _default_configuration()
        slots = self.slots
        for name, value in values.items():
            state[slots[name]] = value
        model.__rest__ = rest or None
        model.__stored__ = _NOTHING_STORED
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        keys = model.attribute_map
        entries = {
            keys[name]: value
            for name in model.openapi_types
            if (value := getattr(model, name)) is not None
        }
        for key, value in (getattr(model, REST, None) or {}).items():
            was_read_as_null = value is None and key in self.fields
            if not (was_read_as_null and _hooks.may_be_patch()):
                entries.setdefault(key, value)
        if getattr(model, _STORED, None):
            return self.without_stored_nulls(model, entries)
        return entries

    def stored_values(self, model: Any) -> dict[str, Any] | None:
        return getattr(model, _STORED, None)

    def keep_stored_values(self, model: Any, stored: dict[str, Any]) -> None:
        setattr(model, _STORED, stored)

    def was_read(self, model: Any) -> bool:
        return self.stored_values(model) is not None

    def mark_built(self, model: Any) -> None:
        setattr(model, _STORED, None)

    def unknown_variant(self) -> Layout:
        layout: Layout = _plain.UnknownVariant.__layout__
        return layout

    def read_reply(self, data: Mapping[str, Any], call: _hooks.Call) -> Any:
        return ReplyReader(call).model(self.model, data)

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        model = self.model
        was_required = name in self.slots and model.__attributes__[name].required
        model.__attributes__[name] = Declaration(
            stock.attribute_map[name], was_required
        )
        model.__annotations__[name] = hint if was_required else hint | None
        self.declare(name)

    def relax(self, stock: Any, name: str) -> None:
        key, required = self.model.__attributes__[name]
        if required and not _refuses_none(stock, name):
            self.model.__attributes__[name] = Declaration(key, required=False)

    def finish_adoption(self, stock: Any) -> None:
        """Programs pass arguments by position, so those of the client come first."""
        model = self.model
        self.slots = {name: self.slots[name] for name in model.openapi_types}
        self._unset = self._with_nothing_set()
        first = [name for name in model.openapi_types if name in stock.openapi_types]
        names = list(dict.fromkeys([*first, _CONFIGURATION, *model.openapi_types]))
        code = model.__init__.__code__
        if names != list(code.co_varnames[1 : code.co_argcount]):
            model.__init__ = self.generated["__init__"] = _init_with(names, model)

    def _with_nothing_set(self) -> dict[str, Any]:
        return dict.fromkeys([_CONFIGURATION, *self.slots.values(), "discriminator"])


class Model(ClientModel, DeclaredModel):
    """As the client's own models do, it holds whatever it is given, dicts included."""

    # In slots, so that `vars()` shows what it shows for the client's own.
    __slots__ = ("__rest__", "__stored__")
    __layout_class__ = _Layout

    discriminator: Any = None
    local_vars_configuration: Any = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if own := declared_in(cls):
            cls.attribute_map = {n: each.key for n, each in cls.__attributes__.items()}
        for name in own:
            cls.__layout__.declare(name)
        cls.__layout__.generated["__init__"] = cls.__init__

    def __getstate__(self) -> dict[str, Any]:
        """As the client's own, so that a process without this package can load it."""
        state = vars(self).copy()
        # A whole Configuration holds the bearer token. That is not for a pickle.
        state[_CONFIGURATION] = SimpleNamespace(client_side_validation=_validates(self))
        if rest := getattr(self, REST, None):
            # NULL goes as a list of keys, since only this package could load it.
            nulls = [key for key, value in rest.items() if value is NULL]
            state[REST] = {k: v for k, v in rest.items() if v is not NULL}, nulls
        if self.__layout__.was_read(self):
            state[_STORED] = getattr(self, _STORED)
        return state

    def __setstate__(self, state: Any) -> None:
        layout = self.__layout__.load()
        vars(self).update(vars(layout.build({}, {})))
        if isinstance(state, tuple):
            # From older packages: the entries by wire name, and other attributes.
            entries, state = state
            fields = layout.fields
            rest = {k: v for k, v in entries.items() if v is None or k not in fields}
            for key in entries.keys() - rest.keys():
                vars(self)[layout.slots[fields[key].name]] = entries[key]
            state = {**state, REST: (rest, [])}
        vars(self).update(state)
        setattr(self, _STORED, vars(self).pop(_STORED, None))
        rest, nulls = vars(self).pop(REST, ({}, []))
        setattr(self, REST, {**rest, **dict.fromkeys(nulls, NULL)} or None)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        layout, given = self.__layout__.load(), arguments.get(_CONFIGURATION)
        vars(self).update(layout._unset)
        self.local_vars_configuration = given or _default_configuration()
        for name, field in layout.by_name.items():
            value = arguments.get(name)
            is_enum = isinstance(field.codec, OneOfValues) and isinstance(value, str)
            if (
                given
                and is_enum
                and getattr(type(self), name) is layout.generated.get(name)
            ):
                # This is how client 36 builds a reply, and an enum binds no reply.
                vars(self)[layout.slots[name]] = value
            elif value is not None or field.required:
                setattr(self, name, value)


def _default_configuration() -> SimpleNamespace:
    """As much of the default Configuration as a model uses. A copy of it is slow."""
    module = sys.modules.get("kubernetes.client.configuration")
    default = module and module.Configuration._default
    validates = getattr(default, "client_side_validation", True)
    return SimpleNamespace(client_side_validation=validates)


def _validates(model: Model) -> bool:
    configuration = model.local_vars_configuration or _default_configuration()
    return bool(getattr(configuration, "client_side_validation", True))


def _refuses_none(stock: Any, name: str) -> bool:
    instance = object.__new__(stock)
    vars(instance)[_CONFIGURATION] = SimpleNamespace(client_side_validation=True)
    try:
        setattr(instance, name, None)
    except ValueError:
        return True
    return False


def _init_with(names: list[str], model: type[Model]) -> Any:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter(name, kind, default=None) for name in names]
    signature = inspect.Signature([inspect.Parameter("self", kind), *parameters])

    @wraps(model.__init__)
    def init(self: Model, *arguments: Any, **keywords: Any) -> None:
        Model._fill(self, signature.bind(self, *arguments, **keywords).arguments)

    vars(init)["__signature__"] = signature
    return init

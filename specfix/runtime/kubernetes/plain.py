"""Models for the official client, the `kubernetes` package, up to its version 36.

Programs patch, subclass and pickle the client's models, so these are built the same
way: each attribute is a property, and its value is in `_name`.

What those attributes cannot express is in the dict `__rest__`, by wire name. It holds
the unknown fields, and also tells a null field from an unset one:

- None means that the server sent a null. Such a null stays out of a patch.
- NULL means that the program set a null. Such a null is always sent.

A stock class is one of the client's own. `ClientLayout` documents the methods that
`_Layout` overrides.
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
from ..models.plain import UnknownVariant
from ..models.times import UTC, to_micro
from ..models.values import NULL
from .context import may_be_patch
from .layout import ClientLayout
from .model import ClientModel
from .reading import ReadCall
from .replies import ReplyReader

__all__ = ["Field", "Model"]

_CONFIGURATION = "local_vars_configuration"
_STORED = "__stored__"
"""The attribute that holds, by wire name, the server's values that contain a null.

It has three states. None or absent: the program built the model. Empty: it was read
from a reply without such values. Otherwise: it was read, and these are the values.
"""
_NOTHING_STORED: dict[str, Any] = {}
"""That attribute's value if the reply had no such nulls. It is never changed."""


class _Layout(ClientLayout, DeclaredLayout):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.generated: dict[str, Any] = {}
        """The class's properties and `__init__`, to tell when a program patches one."""
        parent_layout = getattr(model, "__layout__", None)
        self.state_keys: dict[str, str] = dict(getattr(parent_layout, "state_keys", {}))
        """By attribute, its key in an instance's `__dict__`."""
        self.empty_state = self._new_empty_state()
        """The `__dict__` of an instance in which nothing is set."""

    def _new_empty_state(self) -> dict[str, Any]:
        return dict.fromkeys(
            [_CONFIGURATION, *self.state_keys.values(), "discriminator"]
        )

    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        try:
            parser = import_module("dateutil.parser")
        except ImportError:
            return UTC
        moment: datetime = parser.parse("2000-01-01T00:00Z")
        return moment.tzinfo

    def declare(self, name: str) -> None:
        """Give the class the property for one of its `__attributes__`."""
        state_key = f"_{name}"
        if name.startswith("_"):
            # The client writes `self.__exec` for `_exec`, which Python mangles.
            state_key = f"_{self.model.__name__}{state_key}"
        self.state_keys[name] = state_key
        self.empty_state = self._new_empty_state()

        self.generated[name] = property(
            lambda model: model.__dict__.get(state_key),
            lambda model, value: self.store(model, name, value),
            lambda model: self.store(model, name, None),
        )
        setattr(self.model, name, self.generated[name])

    def is_as_generated(self) -> bool:
        """Whether the class is a generated one that the program has not patched."""
        is_programs_subclass = "__schema__" not in vars(self.model)
        if is_programs_subclass:
            return False
        if self.model.openapi_types.keys() != self.state_keys.keys():
            return False
        return not any(map(self.is_patched, self.generated))

    def is_patched(self, name: str) -> bool:
        """Whether the program has replaced a generated property or `__init__`."""
        return getattr(self.model, name) is not self.generated.get(name)

    def store(self, model: Model, name: str, value: Any) -> None:
        """Set an attribute. As in the client, only None and enums are checked."""
        field = self.load().by_name[name]
        codec = field.codec
        is_null = value is None or value is NULL
        if (is_null or isinstance(codec, OneOfValues)) and _validates(model):
            self.take_field(field, value, Policy())

        is_micro = isinstance(codec, Time) and codec.is_micro
        if is_micro and isinstance(value, datetime) and not value.microsecond:
            # The client would write it without the six digits that the server demands.
            value = to_micro(value)
        vars(model)[self.state_keys[name]] = None if is_null else value

        # The attribute is None either way, so a null to be sent is noted in REST.
        rest = getattr(model, REST, None) or {}
        # A required field cannot be unset, so there None is a null too.
        none_is_null = field.required and codec.nullable
        if value is NULL or (value is None and none_is_null):
            setattr(model, REST, {**rest, field.key: NULL})
        else:
            rest.pop(field.key, None)

    def build(
        self, values: dict[str, Any], rest: dict[str, Any], configuration: Any = None
    ) -> Any:
        state = self.empty_state.copy()
        state[_CONFIGURATION] = configuration or _default_configuration()
        state_keys = self.state_keys
        for name, value in values.items():
            state[state_keys[name]] = value

        model = object.__new__(self.model)
        model.__dict__ = state
        model.__rest__ = rest or None
        model.__stored__ = _NOTHING_STORED
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        keys = model.attribute_map
        entries = {}
        for name in model.openapi_types:
            value = getattr(model, name)
            if value is not None:
                entries[keys[name]] = value

        rest = getattr(model, REST, None)
        if rest:
            for key, value in rest.items():
                was_read_as_null = value is None and key in self.fields
                if was_read_as_null and may_be_patch():
                    continue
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

    def mark_as_not_read(self, model: Any) -> None:
        setattr(model, _STORED, None)

    def unknown_variant(self) -> Layout:
        layout: Layout = UnknownVariant.__layout__
        return layout

    def read_reply(self, data: Mapping[str, Any], call: ReadCall) -> Any:
        return ReplyReader(call).read_model(self.model, data)

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        attributes = self.model.__attributes__
        is_required = name in self.state_keys and attributes[name].required
        if not is_required:
            hint = hint | None
        attributes[name] = Declaration(stock.attribute_map[name], is_required)
        self.model.__annotations__[name] = hint
        self.declare(name)

    def relax(self, stock: Any, name: str) -> None:
        declaration = self.model.__attributes__[name]
        if declaration.required and not _refuses_none(stock, name):
            self.model.__attributes__[name] = declaration._replace(required=False)

    def finish_adoption(self, stock: Any) -> None:
        model = self.model
        self.state_keys = {name: self.state_keys[name] for name in model.openapi_types}
        self.empty_state = self._new_empty_state()

        # Programs pass arguments by position, so the stock class's come first.
        stock_names = []
        new_names = []
        for name in model.openapi_types:
            if name in stock.openapi_types:
                stock_names.append(name)
            else:
                new_names.append(name)
        parameters = [*stock_names, _CONFIGURATION, *new_names]

        # `inspect.signature` would be too slow for the hundreds of classes.
        code = model.__init__.__code__
        current_parameters = list(code.co_varnames[1 : code.co_argcount])  # No `self`.
        if parameters != current_parameters:
            model.__init__ = _init_with(parameters, model)
            self.generated["__init__"] = model.__init__


class Model(ClientModel, DeclaredModel):
    """As the client's own models do, it holds whatever it is given, dicts included."""

    # In slots, so that `vars()` shows what it shows for the client's own.
    __slots__ = ("__rest__", "__stored__")
    __layout_class__ = _Layout

    discriminator: Any = None
    local_vars_configuration: Any = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own_fields = declared_in(cls)
        if own_fields:
            cls.attribute_map = {}
            for name, declaration in cls.__attributes__.items():
                cls.attribute_map[name] = declaration.key
        for name in own_fields:
            cls.__layout__.declare(name)
        cls.__layout__.generated["__init__"] = cls.__init__

    def __getstate__(self) -> dict[str, Any]:
        """Return a state that a process with only the stock client can load too."""
        state = vars(self).copy()
        # A whole Configuration holds the bearer token. That is not for a pickle.
        state[_CONFIGURATION] = SimpleNamespace(client_side_validation=_validates(self))

        rest = getattr(self, REST, None)
        if rest:
            # NULL goes as a list of keys, since only this package could load it.
            values = {}
            null_keys = []
            for key, value in rest.items():
                if value is NULL:
                    null_keys.append(key)
                else:
                    values[key] = value
            state[REST] = (values, null_keys)

        if self.__layout__.was_read(self):
            state[_STORED] = getattr(self, _STORED)
        return state

    def __setstate__(self, state: Any) -> None:
        layout = self.__layout__.load()
        if isinstance(state, tuple):
            state = _upgrade_state(layout, *state)

        # The class may have gained attributes since the pickle was written.
        vars(self).update(layout.empty_state)
        vars(self)[_CONFIGURATION] = _default_configuration()
        vars(self).update(state)

        setattr(self, _STORED, vars(self).pop(_STORED, None))
        values, null_keys = vars(self).pop(REST, ({}, []))
        rest = values | dict.fromkeys(null_keys, NULL)
        setattr(self, REST, rest or None)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        """Set the attributes from the arguments of a generated `__init__`."""
        layout = self.__layout__.load()
        configuration = arguments.get(_CONFIGURATION)
        vars(self).update(layout.empty_state)
        self.local_vars_configuration = configuration or _default_configuration()

        for name, field in layout.by_name.items():
            value = arguments.get(name)
            is_enum = isinstance(field.codec, OneOfValues) and isinstance(value, str)
            if is_enum and configuration and not layout.is_patched(name):
                # Version 36 of the client passes a configuration when it reads a reply.
                # A server may send new enum values, so the setter's check is skipped.
                vars(self)[layout.state_keys[name]] = value
            elif value is not None or field.required:
                setattr(self, name, value)


def _upgrade_state(
    layout: _Layout, entries: dict[str, Any], other_attributes: dict[str, Any]
) -> dict[str, Any]:
    """Convert a pickled state of specfix 0.1, whose entries are by wire name."""
    state = {}
    rest = {}
    for key, value in entries.items():
        if value is None or key not in layout.fields:
            rest[key] = value
        else:
            state[layout.state_keys[layout.fields[key].name]] = value
    return {**state, **other_attributes, REST: (rest, [])}


def _default_configuration() -> SimpleNamespace:
    """Return the one setting of the default Configuration that a model uses.

    Copying the whole Configuration, as the client does, is slow.
    """
    validates = True
    module = sys.modules.get("kubernetes.client.configuration")
    if module is not None:
        default = module.Configuration._default
        validates = getattr(default, "client_side_validation", True)
    return SimpleNamespace(client_side_validation=validates)


def _validates(model: Model) -> bool:
    configuration = model.local_vars_configuration or _default_configuration()
    return bool(getattr(configuration, "client_side_validation", True))


def _refuses_none(stock: Any, name: str) -> bool:
    """Whether a stock class requires an attribute. Only its setter knows."""
    instance = object.__new__(stock)
    vars(instance)[_CONFIGURATION] = SimpleNamespace(client_side_validation=True)
    try:
        setattr(instance, name, None)
    except ValueError:
        return True
    return False


def _init_with(names: list[str], model: type[Model]) -> Any:
    """Return an `__init__` for a class, with these parameters in this order."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter(name, kind, default=None) for name in names]
    signature = inspect.Signature([inspect.Parameter("self", kind), *parameters])

    @wraps(model.__init__)
    def init(self: Model, *arguments: Any, **keywords: Any) -> None:
        Model._fill(self, signature.bind(self, *arguments, **keywords).arguments)

    vars(init)["__signature__"] = signature
    return init

"""Models on the standard library alone.

An instance's `__dict__` has the fields that are set, with None for a null. For a field
that is not set, Python finds the class's own None. Unknown keys are in one dict, under
the name `REST`.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any

from .base import is_generated
from .codecs import Policy
from .declared import REST, DeclaredLayout, DeclaredModel, Field, declared_in
from .errors import suggestion
from .fields import FieldSpec
from .layout import Layout

__all__ = ["Field", "Model"]

# These get past a model's own checks. They are looked up once, since `build` is hot.
_new_object = object.__new__
_set_attribute = object.__setattr__

_POLICY = Policy()


class _PlainLayout(DeclaredLayout):
    @cached_property
    def keys(self) -> dict[str, str]:
        """Wire names, by attribute."""
        return {name: field.key for name, field in self.model.__attributes__.items()}

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        # `rest` has the fields that are null, and the unknown keys.
        if rest:
            unknown = {}
            for key, value in rest.items():
                if key in self.fields:
                    values[self.fields[key].name] = None
                else:
                    unknown[key] = value
            if unknown:
                values[REST] = unknown

        model = _new_object(self.model)
        _set_attribute(model, "__dict__", values)
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        keys = self.keys
        entries = {}
        for name, value in model.__dict__.items():
            if name in keys:
                entries[keys[name]] = value
            elif name == REST:
                entries.update(value)
        return entries

    def unknown_variant(self) -> Layout:
        layout: Layout = UnknownVariant.__layout__
        return layout

    def store(self, model: Model, field: FieldSpec, value: Any) -> None:
        """Check a value and set it. None unsets an optional field."""
        if value is None and not field.required:
            vars(model).pop(field.name, None)
        else:
            vars(model)[field.name] = self.take_field(field, value, _POLICY)


class Model(DeclaredModel):
    """The base of every generated class. It checks each value that is set."""

    __layout_class__ = _PlainLayout

    def __init_subclass__(cls, **options: Any) -> None:
        _let_super_reach_fields(cls)
        super().__init_subclass__(**options)

        required = []
        for name, field in declared_in(cls).items():
            setattr(cls, name, None)
            # A tag, such as `kind`, is filled in from `__tags__` if it is left out.
            if field.required and field.key not in cls.__tags__:
                required.append(name)
        if required and "__init__" in vars(cls):
            cls.__init__ = _reporting_missing(cls.__init__, required)  # type: ignore[method-assign]

    if not TYPE_CHECKING:
        # A type checker that saw `__setattr__` would allow any attribute.

        def __setattr__(self, name, value):
            model = type(self)
            layout = self.__layout__.load()
            field = layout.by_name.get(name)
            # A subclass may have put a property in the place of a field.
            if field and not hasattr(getattr(model, name), "__set__"):
                layout.store(self, field, value)
            elif hasattr(model, name) or not is_generated(model):
                # A property, or an attribute of a program's own subclass.
                _set_attribute(self, name, value)
            else:
                hint = suggestion(name, layout.by_name)
                raise AttributeError(f"{model.__name__} has no {name!r}{hint}")

        def __delattr__(self, name):
            if name in self.__attributes__:
                setattr(self, name, None)
            else:
                super().__delattr__(name)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self.to_wire() == other.to_wire()

    def __repr__(self) -> str:
        values = vars(self)
        arguments = []
        for name in self.__attributes__:
            if name not in values:
                continue
            if values[name] is None:
                arguments.append(f"{name}=NULL")
            else:
                arguments.append(f"{name}={values[name]!r}")
        if self.model_extra:
            arguments.append(f"model_extra={self.model_extra!r}")
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the entries by wire name, and a subclass's own attributes."""
        own_attributes = {}
        for name, value in vars(self).items():
            if name not in self.__attributes__ and name != REST:
                own_attributes[name] = value
        return self.__layout__.entries(self), own_attributes

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        """Restore a pickle by wire names, as the class's fields may have changed."""
        entries, own_attributes = state
        names = {field.key: name for name, field in self.__attributes__.items()}
        unknown = {}
        for key, value in entries.items():
            if key in names:
                vars(self)[names[key]] = value
            else:
                unknown[key] = value
        if unknown:
            vars(self)[REST] = unknown
        vars(self).update(own_attributes)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        """Check and set the arguments of a generated `__init__`."""
        layout = self.__layout__.load()
        for name, field in layout.by_name.items():
            value = arguments.get(name)
            if value is None and not field.required:
                value = self.__tags__.get(field.key)
            if value is not None or field.required:
                layout.store(self, field, value)


class _StoredValue:
    """A field's value for `super()`, which looks in classes, not in the instance."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, model: Model | None, owner: type) -> Any:
        if model is None:
            return None
        return vars(model).get(self._name)


def _let_super_reach_fields(model: type[Model]) -> None:
    """Make `super().name` work in a subclass that wraps the field `name`.

    Only an overridden field gets the descriptor, since a descriptor slows reading.
    """
    for name in model.__attributes__:
        owners = [owner for owner in model.__mro__ if name in vars(owner)]
        # The first class in the MRO overrides all the others.
        for overridden in owners[1:]:
            if issubclass(overridden, Model) and vars(overridden)[name] is None:
                setattr(overridden, name, _StoredValue(name))


def _reporting_missing(init: Any, required: list[str]) -> Any:
    """Wrap `__init__`, so that a missing argument raises ModelError, not TypeError."""
    if not init.__code__.co_kwonlyargcount:
        # The wrapper passes on only keywords, but this may take positional arguments.
        return init

    @wraps(init)
    def checked_init(self: Model, /, **arguments: Any) -> None:
        for name in required:
            # An unknown argument may be the missing one, misspelt. Python reports that.
            if name not in arguments and arguments.keys() <= self.__attributes__.keys():
                layout = self.__layout__.load()
                layout.require(layout.by_name[name], {}, _POLICY)
        init(self, **arguments)

    return checked_init


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""

    __schema__ = ""

"""Models on the standard library alone.

An instance's `__dict__` has the fields that are set, with None for a null. For a field
that is not set, Python finds the class's own None.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any

from .codecs import Policy
from .declared import REST, DeclaredLayout, DeclaredModel, Field, declared_in
from .errors import suggestion
from .layout import FieldSpec, Layout

__all__ = ["Field", "Model"]

_new, _set = object.__new__, object.__setattr__


class _PlainLayout(DeclaredLayout):
    @cached_property
    def keys(self) -> dict[str, str]:
        """Wire names, by attribute."""
        return {name: each.key for name, each in self.model.__attributes__.items()}

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        if rest:
            for key in [key for key in rest if key in self.fields]:
                values[self.fields[key].name] = None
                del rest[key]
            if rest:
                values[REST] = rest
        model = _new(self.model)
        _set(model, "__dict__", values)
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        keys, entries = self.keys, {}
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
        if value is None and not field.required:
            vars(model).pop(field.name, None)
        else:
            vars(model)[field.name] = self.take_field(field, value, Policy())


class Model(DeclaredModel):
    """The base of every generated class. It checks each value that is set."""

    __layout_class__ = _PlainLayout

    def __init_subclass__(cls, **options: Any) -> None:
        _let_super_reach_fields(cls)
        super().__init_subclass__(**options)
        own = declared_in(cls)
        for name in own:
            setattr(cls, name, None)
        required = [
            n for n, f in own.items() if f.required and f.key not in cls.__tags__
        ]
        if required and "__init__" in vars(cls):
            cls.__init__ = _reporting_missing(cls.__init__, required)  # type: ignore[method-assign]

    if not TYPE_CHECKING:
        # With this in sight, a type checker would allow any attribute.

        def __setattr__(self, name, value):
            layout, model = self.__layout__.load(), type(self)
            field = layout.by_name.get(name)
            if field and not hasattr(getattr(model, name), "__set__"):
                layout.store(self, field, value)
            elif hasattr(model, name) or "__schema__" not in vars(model):
                # A property, or an attribute of a program's own subclass.
                _set(self, name, value)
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
        shown = [
            f"{name}={'NULL' if values[name] is None else repr(values[name])}"
            for name in self.__attributes__
            if name in values
        ]
        if self.model_extra:
            shown.append(f"model_extra={self.model_extra!r}")
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The entries by wire name, and a subclass's own attributes."""
        ours = {*self.__attributes__, REST}
        others = {name: each for name, each in vars(self).items() if name not in ours}
        return self.__layout__.entries(self), others

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        entries, others = state
        names = {field.key: name for name, field in self.__attributes__.items()}
        vars(self).update({names[k]: v for k, v in entries.items() if k in names})
        if rest := {key: value for key, value in entries.items() if key not in names}:
            vars(self)[REST] = rest
        vars(self).update(others)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        layout = self.__layout__.load()
        for name, field in layout.by_name.items():
            value = arguments.get(name)
            if value is None and not field.required:
                value = self.__tags__.get(field.key)
            if value is not None or field.required:
                layout.store(self, field, value)


class _Stored:
    """A field's value for `super()`, which looks in classes, not in the instance."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, model: Model | None, owner: type) -> Any:
        return None if model is None else vars(model).get(self._name)


def _let_super_reach_fields(model: type[Model]) -> None:
    """Only a field that a subclass overrides gets this, since it slows reading."""
    for name in model.__attributes__:
        for owner in [each for each in model.__mro__ if name in vars(each)][1:]:
            if issubclass(owner, Model) and vars(owner)[name] is None:
                setattr(owner, name, _Stored(name))


def _reporting_missing(init: Any, required: list[str]) -> Any:
    """Type checkers see a required argument, and a run without it raises ModelError."""
    if not init.__code__.co_kwonlyargcount:
        return init

    @wraps(init)
    def checked(self: Model, /, **arguments: Any) -> None:
        for name in required:
            if name not in arguments and arguments.keys() <= self.__attributes__.keys():
                layout = self.__layout__.load()
                layout.require(layout.by_name[name], {}, Policy())
        init(self, **arguments)

    return checked


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""

    __schema__ = ""

"""Models on pydantic 2. They are checked by the same codecs as plain ones."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ._base import AnnotatedLayout, WireModel
from ._codecs import ANY, Policy
from ._errors import ModelError, suggestion
from ._layout import FieldSpec, Layout

_new, _set = object.__new__, object.__setattr__
# pydantic finishes a class on first use, and two threads must not do that at once.
_REBUILDING = threading.RLock()


class PydanticLayout(AnnotatedLayout):
    def describe_fields(self) -> list[FieldSpec]:
        model = self.model
        if not getattr(model, "__pydantic_fields_complete__", False):
            # A class that refers to others through `_classes` is completed on demand.
            model.model_rebuild(_parent_namespace_depth=0)
        fields = []
        for name, info in model.model_fields.items():
            hint: Any = info.annotation
            for mark in info.metadata:
                hint = Annotated[hint, mark]
            codec = self.codec_for(hint, not info.is_required())
            key = name if info.alias is None else info.alias
            fields.append(FieldSpec(name, key, codec, info.is_required()))
        self._unset = dict.fromkeys(field.name for field in fields)
        self._keys = {field.name: field.key for field in fields}
        return fields

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        given = set(values)
        if rest:
            given.update(self.fields[key].name for key in rest if key in self.fields)
            rest = {key: item for key, item in rest.items() if key not in self.fields}
        model = _new(self.model)
        _set(model, "__dict__", self._unset | values)
        _set(model, "__pydantic_fields_set__", given)
        _set(model, "__pydantic_extra__", rest)
        _set(model, "__pydantic_private__", None)
        if model.__pydantic_post_init__:
            model.model_post_init(None)
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        keys, given = self._keys, model.__pydantic_fields_set__
        entries = {
            keys[name]: value
            for name, value in model.__dict__.items()
            if (value is not None or name in given) and name in keys
        }
        if model.__pydantic_extra__:
            entries.update(model.__pydantic_extra__)
        return entries

    def unknown_variant(self) -> Layout:
        layout: Layout = UnknownVariant.__layout__
        return layout

    def by_wire_name(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A keyword names an attribute, even where it is also another's wire name."""
        for name in arguments:
            if self.additional is None and self.field_for(name) is None:
                self.respell({name: None}, Policy())
        return {self._keys.get(name, name): each for name, each in arguments.items()}


class _Checked(dict[str, Any]):
    """Values by wire name that the codecs have already passed."""


class Model(WireModel, BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True, protected_namespaces=())

    __layout_class__: ClassVar[type[Layout]] = PydanticLayout
    __policy__: ClassVar[Policy] = Policy()
    __validate_policy__: ClassVar[Policy] = Policy("keep", keeps_none=True)

    if not TYPE_CHECKING:
        # Type checkers derive each class's signature from its fields.

        def __init__(self, /, **fields):
            layout = self.__layout__.load()
            try:
                values = layout.take_fields(
                    layout.by_wire_name(fields), self.__policy__
                )
            except ModelError as error:
                raise as_validation_error(error, type(self).__name__) from None
            self.__pydantic_validator__.validate_python(
                _Checked(values), self_instance=self
            )

        # Or else `model_validate` would go through it, and refuse unknown fields.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name, value):
            layout = self.__layout__.load()
            field = layout.by_name.get(name)
            if field is None:
                if not (name.startswith("_") or hasattr(type(self), name)):
                    hint = suggestion(name, layout.by_name)
                    raise AttributeError(f"{type(self).__name__} has no {name!r}{hint}")
                return super().__setattr__(name, value)
            try:
                self.__dict__[name] = layout.take_field(field, value, self.__policy__)
            except ModelError as error:
                raise as_validation_error(error, type(self).__name__) from None
            if value is None and not field.required:
                return self.__pydantic_fields_set__.discard(name)
            return self.__pydantic_fields_set__.add(name)

        def __delattr__(self, name):
            if name in self.__layout__.load().by_name:
                return setattr(self, name, None)
            return super().__delattr__(name)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth=2, **options):
            # This method's own frame is one more for pydantic to skip.
            depth = _parent_namespace_depth and _parent_namespace_depth + 1
            with _REBUILDING:
                was_built = super().model_rebuild(
                    _parent_namespace_depth=depth, **options
                )
            if options.get("force"):
                cls.__layout__.is_loaded = False
            return was_built

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self.to_wire() == other.to_wire()

    @model_validator(mode="before")
    @classmethod
    def _take_fields(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or isinstance(data, _Checked):
            return data
        return cls.__layout__.take_fields(data, cls.__validate_policy__)

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_checked(cls, value: Any, handler: Any, info: ValidationInfo) -> Any:
        """pydantic would turn 1 into 1.0, so it checks only what no codec knows."""
        field = cls.__layout__.load().by_name[info.field_name or ""]
        if field.codec is ANY:
            return handler(value)
        return cls.__layout__.take_field(field, value, cls.__validate_policy__)


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""


def as_validation_error(error: ModelError, title: str) -> Exception:
    """An error that programs can catch as ModelError or as ValidationError."""
    if isinstance(error, ValidationError):
        return error
    # Before pydantic 2.10, ValidationError cannot be subclassed.
    with suppress(TypeError):
        detail = {"type": "value_error", "input": None, "ctx": {"error": error}}
        both: Exception = _error_class().from_exception_data(
            title, [{**detail, "loc": error.steps}]
        )
        vars(both).update(vars(copy(error)))
        return both
    return error


@cache
def _error_class() -> Any:
    def reduce(both: Any) -> Any:
        # pickle cannot find this class by name, so the error is made again.
        plain = ModelError(both.reason)
        vars(plain).update(vars(both))
        return as_validation_error, (plain, both.title)

    members = {"__init__": lambda *_: None, "__module__": ModelError.__module__}
    members["__reduce__"] = reduce
    return type("ModelError", (ModelError, ValidationError), members)

"""Models on pydantic 2. They are checked by the same codecs as plain ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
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

from ._base import WireModel
from ._codecs import ANY, Policy
from ._errors import ModelError, suggestion
from ._hints import codec_for
from ._layout import FieldSpec


class _Checked(dict[str, Any]):
    """Values by wire name that the codecs have already passed."""


class Model(WireModel, BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True, protected_namespaces=())

    __validate_policy__: ClassVar[Policy] = Policy("keep", keeps_none=True)

    if not TYPE_CHECKING:
        # Type checkers derive each class's signature from its fields.

        def __init__(self, /, **fields):
            try:
                values = self.__layout__.take_fields(
                    self._named(fields), self.__policy__
                )
            except ModelError as error:
                raise _as_validation_error(error, type(self)) from None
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
                raise _as_validation_error(error, type(self)) from None
            if value is None and not field.required:
                return self.__pydantic_fields_set__.discard(name)
            return self.__pydantic_fields_set__.add(name)

        def __delattr__(self, name):
            if name in self.__layout__.load().by_name:
                return setattr(self, name, None)
            return super().__delattr__(name)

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

    @classmethod
    def _named(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """A keyword names an attribute, even where it is also another's wire name."""
        layout = cls.__layout__.load()
        for name in arguments:
            if layout.additional is None and layout.field_for(name) is None:
                layout.respell({name: None}, Policy())
        by_name = layout.by_name
        return {by_name[n].key if n in by_name else n: v for n, v in arguments.items()}

    def _entries(self) -> dict[str, Any]:
        fields, given = self.__layout__.load().by_name, self.__pydantic_fields_set__
        entries = {
            fields[name].key: value
            for name, value in self.__dict__.items()
            if (value is not None or name in given) and name in fields
        }
        if self.__pydantic_extra__:
            entries.update(self.__pydantic_extra__)
        return entries

    @classmethod
    def _fields(cls) -> list[FieldSpec]:
        if not getattr(cls, "__pydantic_fields_complete__", False):
            # Classes that refer to each other are complete only once all are imported.
            cls.model_rebuild(_parent_namespace_depth=0)
        fields = []
        for name, info in cls.model_fields.items():
            hint: Any = info.annotation
            for mark in info.metadata:
                hint = Annotated[hint, mark]
            codec = codec_for(hint, not info.is_required())
            key = name if info.alias is None else info.alias
            fields.append(FieldSpec(name, key, codec, info.is_required()))
        return fields

    @classmethod
    def _builder(cls, fields: list[FieldSpec]) -> Callable[[dict[str, Any]], Any]:
        names = {field.key: field.name for field in fields}
        blank = dict.fromkeys(names.values())
        new, put = object.__new__, object.__setattr__
        has_post_init = cls.__pydantic_post_init__ is not None

        def build(values: dict[str, Any]) -> Model:
            attributes, given, extra = blank.copy(), set(), {}
            for key, value in values.items():
                if name := names.get(key):
                    attributes[name] = value
                    given.add(name)
                else:
                    extra[key] = value
            model = new(cls)
            put(model, "__dict__", attributes)
            put(model, "__pydantic_fields_set__", given)
            put(model, "__pydantic_extra__", extra)
            put(model, "__pydantic_private__", None)
            if has_post_init:
                model.model_post_init(None)
            return model

        return build

    @staticmethod
    def _without_schema(data: Any) -> Model:
        return UnknownVariant.from_wire(data)


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""


def _as_validation_error(error: ModelError, model: type) -> Exception:
    """An error that programs can catch as ModelError or as ValidationError."""
    # Before pydantic 2.10, ValidationError cannot be subclassed.
    with suppress(TypeError):
        detail = {"type": "value_error", "input": None, "ctx": {"error": error}}
        both: Exception = _error_class().from_exception_data(
            model.__name__, [{**detail, "loc": (error.property or "",)}]
        )
        vars(both).update(vars(error))
        return both
    return error


@cache
def _error_class() -> Any:
    members = {"__init__": lambda *_: None, "__module__": ModelError.__module__}
    return type("ModelError", (ModelError, ValidationError), members)

"""Models on pydantic 2. They are checked by the same codecs as plain ones."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationInfo,
    field_validator,
    model_validator,
)

from .base import WireModel
from .codecs import ANY, Policy
from .errors import ModelError, suggestion
from .fields import FieldSpec
from .layout import Layout
from .pydantic_errors import as_validation_error
from .pydantic_layout import ByPydantic, PassThrough, PydanticLayout
from .values import NULL, copy_json

# pydantic finishes a class on first use, and two threads must not do that at once.
_REBUILDING = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A forked process must inherit neither a half-built class nor a held lock.
    os.register_at_fork(
        before=_REBUILDING.acquire,
        after_in_parent=_REBUILDING.release,
        after_in_child=_REBUILDING.release,
    )


class Model(WireModel, BaseModel):
    """The base of every generated class. It checks each value that is set."""

    model_config = ConfigDict(extra="allow", defer_build=True, protected_namespaces=())

    __layout_class__: ClassVar[type[Layout]] = PydanticLayout
    __unknown_variant__: ClassVar[type[Model]]
    # How values are taken by a constructor or an assignment, and by `model_validate`.
    __policy__: ClassVar[Policy] = Policy()
    __validate_policy__: ClassVar[Policy] = Policy("keep", keeps_none=True)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__layout__.is_subclass:
            # Resolve the bases' annotations now. pydantic would otherwise look for
            # the classes that they name in the subclass's module.
            for base in cls.__bases__:
                if issubclass(base, Model):
                    base.__layout__.load()

    if not TYPE_CHECKING:
        # Type checkers derive each class's signature from its fields.

        def __init__(self, /, **fields):
            layout = self.__layout__.load()
            try:
                given = layout.by_wire_name(fields)
            except ModelError as error:
                raise as_validation_error(error, type(self).__name__) from None

            if layout.has_built or layout.is_subclass:
                layout.validate(given, self.__policy__, self)
                return
            # pydantic-core sets itself up during a first validation, behind locks of
            # its own. A process that was forked meanwhile would wait for them forever.
            with _REBUILDING:
                layout.validate(given, self.__policy__, self)
                layout.has_built = True

        # Without this flag, `model_validate` would call `__init__`, which refuses
        # unknown fields.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name, value):
            layout = self.__layout__.load()
            field = layout.by_name.get(name)
            if field is not None:
                _set_field(self, field, value)
            elif name.startswith("_") or hasattr(type(self), name):
                # A private attribute, or a property.
                super().__setattr__(name, value)
            else:
                hint = suggestion(name, layout.by_name)
                raise AttributeError(f"{type(self).__name__} has no {name!r}{hint}")

        def __delattr__(self, name):
            if name in self.__layout__.load().by_name:
                setattr(self, name, None)
            else:
                super().__delattr__(name)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth=2, **options):
            depth = _parent_namespace_depth
            if depth:
                # This method's own frame is one more for pydantic to skip.
                depth += 1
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

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Restore a pickle, and add the fields that the spec has gained since."""
        super().__setstate__(state)
        extra = self.__pydantic_extra__ or {}
        for field in self.__layout__.load().fields.values():
            if field.name in vars(self):
                continue
            if field.key in extra:
                self.__pydantic_fields_set__.add(field.name)
            vars(self)[field.name] = extra.pop(field.key, None)
        object.__setattr__(self, "__pydantic_extra__", extra)

    @model_validator(mode="before")
    @classmethod
    def _take_fields(cls, data: Any) -> Any:
        """Put what `model_validate` is given through the codecs."""
        if not isinstance(data, Mapping) or isinstance(data, PassThrough):
            return data
        layout = cls.__layout__
        if layout.is_subclass:
            return layout.unchecked(data, cls.__validate_policy__)
        return layout.take_fields(data, cls.__validate_policy__)

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_checked(cls, value: Any, handler: Any, info: ValidationInfo) -> Any:
        """Check a field with its codec, since pydantic would coerce, as from 1 to 1.0.

        Only free-form fields and a subclass's own fields are left to pydantic.
        """
        field = cls.__layout__.load().by_name[info.field_name or ""]
        if field.codec is ANY:
            return handler(copy_json(value))
        if isinstance(field.codec, ByPydantic):
            return handler(value)
        return cls.__layout__.take_field(field, value, cls.__validate_policy__)


def _set_field(model: Model, field: FieldSpec, value: Any) -> None:
    """Check a value and set it. None unsets an optional field."""
    layout = model.__layout__
    try:
        if not layout.is_subclass:
            vars(model)[field.name] = layout.take_field(field, value, model.__policy__)
        elif value is NULL:
            layout.assign(model, field.name, None)
        else:
            layout.assign(model, field.name, value)
    except ModelError as error:
        raise as_validation_error(error, type(model).__name__) from None

    if value is None and not field.required:
        model.__pydantic_fields_set__.discard(field.name)
    else:
        model.__pydantic_fields_set__.add(field.name)


class _Absent:
    """Hides `ABCMeta.register`, which pydantic would take for a field's default."""

    def __get__(self, instance: object, owner: type) -> Any:
        raise AttributeError("register")


if not TYPE_CHECKING:
    Model.register = _Absent()


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""


Model.__unknown_variant__ = UnknownVariant

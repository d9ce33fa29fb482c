"""Corrects one field of a pydantic model. The class's other fields are left alone."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from copy import copy
from functools import cached_property
from operator import attrgetter
from types import FunctionType
from typing import Annotated, Any, ForwardRef

import pydantic
from pydantic._internal._decorators import Decorator
from pydantic.fields import FieldInfo

from .correction import Correction, Gone
from .pydantic_dicts import correct_dict_methods
from .pydantic_marks import Corrected, is_marked
from .pydantic_values import is_coerced, read
from .rebuilding import names_in, subclasses_of
from .values import without_done_retyping


def correct_field(model: Any, correction: Correction) -> list[type]:
    """Gives the classes that have changed: the model, and a program's subclasses."""
    name = _field_name(model, correction.key)
    if name is None and correction.added is None:
        raise Gone("the installed SDK has no such property")
    if name is not None:
        correction = _still_needed(model.model_fields[name], correction)
    if not correction.takes_none and not correction.changes_values:
        return []
    name = name or correction.attribute
    sdk = model.__module__.partition(".")[0]
    # The SDK's own subclasses have their own corrections. Later ones inherit this one.
    heirs = [
        each
        for each in subclasses_of(model)
        if each.__module__.partition(".")[0] != sdk and not _declares(each, model, name)
    ]
    for each in (model, *heirs):
        _correct_declaration(each, name, correction)
        _correct_validation(each, name, correction)
        _correct_speakeasy_writing(each, name, correction)
    correct_dict_methods(model, name, correction)
    return [model, *heirs]


def _declares(subclass: type, model: type, name: str) -> bool:
    """Whether a program's subclass has its own meaning for a name."""
    own = (base for base in subclass.__mro__ if base not in model.__mro__)
    return any(
        name in vars(base) or name in getattr(base, "__annotations__", ())
        for base in own
    )


def _field_name(model: Any, key: str) -> str | None:
    fields: dict[str, Any] = model.model_fields
    for name, field in fields.items():
        marked = (getattr(mark, "alias", None) for mark in field.metadata)
        aliases = (field.serialization_alias, field.alias, field.validation_alias)
        named = (each for each in (*aliases, *marked) if each and isinstance(each, str))
        if next(named, name) == key:
            return name
    # An annotation that refers to a later class has not given up its alias yet.
    unresolved = (
        name
        for name, field in fields.items()
        if not getattr(field, "_complete", True)
        or isinstance(field.annotation, ForwardRef)
    )
    return next((name for name in unresolved if _letters(name) == _letters(key)), None)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _still_needed(field: FieldInfo, correction: Correction) -> Correction:
    """Without the parts that the installed SDK has caught up with."""
    if _is_corrected(field):
        # It comes from a corrected parent, so it says nothing of the SDK.
        return correction
    if correction.added is not None:
        return Correction(correction.target, correction.key)
    is_optional = correction.optional and field.is_required()
    declared = names_in(field.annotation)
    return without_done_retyping(correction._replace(optional=is_optional), declared)


def _is_corrected(field: FieldInfo) -> bool:
    return any(isinstance(mark, Corrected) for mark in field.metadata)


def _correct_declaration(model: Any, name: str, correction: Correction) -> None:
    if name not in model.model_fields:
        _add_field(model, name, correction.key)
    # A copy, since classes can share a FieldInfo.
    field = model.model_fields[name] = copy(model.model_fields[name])
    field.metadata = [*field.metadata, Corrected(correction)]
    is_unresolved = not getattr(field, "_complete", True)
    if is_unresolved:
        # pydantic will make this field anew, from what the class body said.
        field._original_annotation = Annotated[
            field._original_annotation, field.metadata[-1]
        ]
    if correction.optional and field.is_required():
        _default_to_none(field)
        if is_unresolved:
            assigned = field._original_assignment
            is_field = isinstance(assigned, FieldInfo)
            field._original_assignment = (
                _default_to_none(copy(assigned)) if is_field else None
            )


def _default_to_none(field: FieldInfo) -> FieldInfo:
    field.default = None
    field._attributes_set = {**field._attributes_set, "default": None}
    return field


def _add_field(model: Any, name: str, key: str) -> None:
    either = pydantic.AliasChoices(key, name)
    declared = pydantic.Field(None, alias=key, validation_alias=either)
    anything: Any = Any
    model.model_fields[name] = FieldInfo.from_annotated_attribute(anything, declared)
    # A subclass finds its fields through the annotations.
    model.__annotations__[name] = Any
    setattr(model, name, _NoneIfAbsent())
    _spare_properties_of_subclasses(model, name)
    keeps_extras = model.model_config.get("extra") == "allow"
    if keeps_extras and key != name and not hasattr(model, key):
        # Until now, programs have used this value under its name on the wire.
        alias = property(attrgetter(name), lambda self, new: setattr(self, name, new))
        setattr(model, key, alias)


def _spare_properties_of_subclasses(model: Any, name: str) -> None:
    """pydantic would take a subclass's property of this name for a default."""
    stock = model.__pydantic_init_subclass__.__func__

    def on_subclass(cls: Any, /, **options: Any) -> None:
        default = getattr(cls.model_fields.get(name), "default", None)
        if isinstance(default, property | cached_property | FunctionType):
            del cls.model_fields[name]
            setattr(cls, name, default)
            cls.model_rebuild(force=True, raise_errors=False)
        stock(cls, **options)

    model.__pydantic_init_subclass__ = classmethod(on_subclass)


class _NoneIfAbsent:
    """An object that was made or pickled earlier has no value for an added field."""

    def __get__(self, instance: object, owner: type) -> None:
        if instance is None:
            raise AttributeError


def _correct_validation(model: Any, name: str, correction: Correction) -> None:
    """Wrap the field's validation, with all of the SDK's own validators inside."""
    validators = model.__pydantic_decorators__.field_validators
    is_checked = any({name, "*"} & {*each.info.fields} for each in validators.values())
    if not is_checked and not correction.changes_values:
        return

    def validate(cls: type, value: Any, stock: Callable[[Any], Any]) -> Any:
        if not is_marked(cls, name, correction):
            return stock(value)
        if value is None:
            return None if correction.takes_none else stock(value)
        if correction.own_type is not None:
            return read(correction.own_type, value)
        if correction.also is None:
            return stock(value)
        try:
            held = stock(value)
        except (ValueError, TypeError) as error:
            try:
                return read(correction.also, value)
            except ValueError:
                raise error from None
        try:
            return read(correction.also, value) if is_coerced(value, held) else held
        except ValueError:
            return held

    decorator = pydantic.field_validator(name, mode="wrap", check_fields=False)
    _register(model, validators, decorator(validate))


def _correct_speakeasy_writing(model: Any, name: str, correction: Correction) -> None:
    """Speakeasy's serializers list by hand the fields whose None is sent as null."""
    if not correction.takes_none or not _is_speakeasy(model):
        return
    serializers = model.__pydantic_decorators__.model_serializers
    stock = [*serializers.values()][-1].func if serializers else None
    if stock is None and not correction.nullable:
        return
    arity = len(inspect.signature(stock).parameters) if stock else 0

    def write(self: Any, handler: Any, info: Any) -> Any:
        written = stock(*(self, handler, info)[:arity]) if stock else handler(self)
        key = correction.key if stock or info.by_alias else name
        if vars(self).get(name) is None and is_marked(type(self), name, correction):
            if correction.nullable and name in self.model_fields_set:
                written[key] = None
            else:
                written.pop(key, None)
        return written

    _register(model, serializers, pydantic.model_serializer(mode="wrap")(write))


def _is_speakeasy(model: Any) -> bool:
    return any(base.__module__.endswith(".types.basemodel") for base in model.__mro__)


def _register(model: Any, decorators: dict[str, Any], decorated: Any) -> None:
    """Do what pydantic does for a decorated method in a class body."""
    name = f"_corrected_{decorated.wrapped.__name__}_{id(decorated.wrapped)}"
    setattr(model, name, decorated.wrapped)
    decorators[name] = Decorator.build(
        model, cls_var_name=name, shim=None, info=decorated.decorator_info
    )

"""Corrects one field of a pydantic model. The class's other fields are left alone.

A corrected field has a mark, `Corrected`, in its metadata. Subclasses inherit the
wrappers that are added here, so each wrapper first checks that the field still has its
mark. A name with `stock` in it means the SDK's original code. Fern and Speakeasy
are generators of SDKs.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from copy import copy
from functools import cached_property
from types import FunctionType
from typing import Annotated, Any, ForwardRef

import pydantic
from pydantic._internal._decorators import Decorator
from pydantic.fields import FieldInfo

from .correction import Correction, Gone, Schema
from .pydantic_annotations import names_in
from .pydantic_dicts import correct_dict_methods
from .pydantic_marks import Corrected, is_marked
from .pydantic_values import is_coerced, read
from .rebuilding import subclasses_of, top_package
from .values import without_needless_retyping


def correct_field(model: Any, correction: Correction) -> list[type]:
    """Apply a correction. Return the classes that changed, which need rebuilding."""
    name = _field_name(model, correction.key)
    if name is not None:
        correction = _still_needed(model.model_fields[name], correction)
    elif correction.added is not None:
        name = correction.attribute
    else:
        raise Gone("the installed SDK has no such property")
    if not correction.takes_none and not correction.changes_values:
        return []

    classes = [model, *_user_subclasses(model, name)]
    for cls in classes:
        _correct_declaration(cls, name, correction)
        _correct_validation(cls, name, correction)
        _correct_speakeasy_writing(cls, name, correction)
    correct_dict_methods(model, name, correction)
    return classes


def _user_subclasses(model: type, name: str) -> list[type]:
    """Return the subclasses outside the SDK that inherit a field.

    The SDK's subclasses have their own corrections. A subclass that is defined later
    inherits the corrected field.
    """
    subclasses = []
    for subclass in subclasses_of(model):
        is_of_sdk = top_package(subclass) == top_package(model)
        if not is_of_sdk and not _redeclares(subclass, model, name):
            subclasses.append(subclass)
    return subclasses


def _redeclares(subclass: type, model: type, name: str) -> bool:
    """Whether a subclass of a model has its own meaning for a name."""
    for base in subclass.__mro__:
        if base in model.__mro__:
            continue
        if name in vars(base) or name in getattr(base, "__annotations__", ()):
            return True
    return False


def _field_name(model: Any, key: str) -> str | None:
    """Return the Python name of the field that has a name on the wire."""
    fields: dict[str, Any] = model.model_fields
    for name, field in fields.items():
        if _wire_name(name, field) == key:
            return name

    # If an annotation refers to a class that is not defined yet, pydantic has not read
    # its alias. Such a field is matched by the letters of its name.
    for name, field in fields.items():
        is_quoted = isinstance(field.annotation, ForwardRef)
        if (is_quoted or _is_incomplete(field)) and _letters(name) == _letters(key):
            return name
    return None


def _wire_name(name: str, field: FieldInfo) -> str:
    aliases = [field.serialization_alias, field.alias, field.validation_alias]
    for mark in field.metadata:
        # Fern keeps the alias in metadata of its own.
        aliases.append(getattr(mark, "alias", None))
    for alias in aliases:
        if alias and isinstance(alias, str):
            return alias
    return name


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _is_incomplete(field: FieldInfo) -> bool:
    """Whether pydantic will recreate a field from its original declaration."""
    return not getattr(field, "_complete", True)


def _still_needed(field: FieldInfo, correction: Correction) -> Correction:
    """Return a correction without the parts that the installed SDK has made itself."""
    if any(isinstance(mark, Corrected) for mark in field.metadata):
        # The field comes from a corrected parent, so it says nothing of the SDK.
        return correction
    if correction.added is not None:
        # The SDK has gained the property itself, so nothing is left to change.
        return Correction(correction.target, correction.key)
    if not field.is_required():
        correction = correction._replace(optional=False)
    return without_needless_retyping(correction, names_in(field.annotation))


def _correct_declaration(model: Any, name: str, correction: Correction) -> None:
    """Mark the field as corrected, and give it a default if it becomes optional."""
    if name not in model.model_fields:
        _add_field(model, name, correction.key)

    # Classes can share a FieldInfo, so a copy is changed.
    field = copy(model.model_fields[name])
    model.model_fields[name] = field
    mark = Corrected(correction)
    field.metadata = [*field.metadata, mark]
    if _is_incomplete(field):
        field._original_annotation = Annotated[field._original_annotation, mark]

    if correction.optional and field.is_required():
        _make_optional(field)


def _make_optional(field: Any) -> None:
    _default_to_none(field)
    if _is_incomplete(field):
        # The field will be recreated from what stands after its `=`. That must become
        # `None`, or else a `Field(...)` whose default is None.
        assignment = None
        if isinstance(field._original_assignment, FieldInfo):
            assignment = copy(field._original_assignment)
            _default_to_none(assignment)
        field._original_assignment = assignment


def _default_to_none(field: FieldInfo) -> None:
    field.default = None
    field._attributes_set = {**field._attributes_set, "default": None}


def _add_field(model: Any, name: str, key: str) -> None:
    """Add an optional field of any type. The correction's validator checks it."""
    either_name = pydantic.AliasChoices(key, name)
    declared = pydantic.Field(None, alias=key, validation_alias=either_name)
    any_type: Any = Any
    model.model_fields[name] = FieldInfo.from_annotated_attribute(any_type, declared)
    # A subclass finds its fields through the annotations.
    model.__annotations__[name] = Any
    setattr(model, name, _NoneIfAbsent())
    _spare_properties_of_subclasses(model, name)

    keeps_extras = model.model_config.get("extra") == "allow"
    if keeps_extras and key != name and not hasattr(model, key):
        # Until now, programs have used this value under its name on the wire.
        alias = property(
            lambda self: getattr(self, name),
            lambda self, value: setattr(self, name, value),
        )
        setattr(model, key, alias)


def _spare_properties_of_subclasses(model: Any, name: str) -> None:
    """Keep a subclass's property or method that has the name of an added field.

    pydantic would otherwise treat it as the field's default value.
    """
    stock_init_subclass = model.__pydantic_init_subclass__.__func__

    def init_subclass(cls: Any, /, **options: Any) -> None:
        default = getattr(cls.model_fields.get(name), "default", None)
        if isinstance(default, property | cached_property | FunctionType):
            del cls.model_fields[name]
            setattr(cls, name, default)
            cls.model_rebuild(force=True, raise_errors=False)
        stock_init_subclass(cls, **options)

    model.__pydantic_init_subclass__ = classmethod(init_subclass)


class _NoneIfAbsent:
    """Gives None for an added field, on objects made or pickled before it existed."""

    def __get__(self, instance: object, owner: type) -> None:
        if instance is None:
            # On the class itself, pydantic would mistake a value for a default.
            raise AttributeError


def _correct_validation(model: Any, name: str, correction: Correction) -> None:
    """Wrap the field's validation, with all of the SDK's own validators inside."""
    if not correction.changes_values and not _has_validator(model, name):
        # Only None is newly allowed. `Corrected` lets that through, and the SDK has no
        # validator that could refuse it.
        return

    def validate(cls: type, value: Any, stock: Callable[[Any], Any]) -> Any:
        if not is_marked(cls, name, correction):
            return stock(value)
        if value is None:
            return None if correction.takes_none else stock(value)
        if correction.own_type is not None:
            return read(correction.own_type, value)
        if correction.also is not None:
            return _read_with_fallback(value, stock, correction.also)
        return stock(value)

    decorator = pydantic.field_validator(name, mode="wrap", check_fields=False)
    validators = model.__pydantic_decorators__.field_validators
    _register(model, validators, decorator(validate))


def _has_validator(model: Any, name: str) -> bool:
    for validator in model.__pydantic_decorators__.field_validators.values():
        if name in validator.info.fields or "*" in validator.info.fields:
            return True
    return False


def _read_with_fallback(value: Any, stock: Callable[[Any], Any], also: Schema) -> Any:
    """Let the SDK read a value. What it refuses or coerces may still fit `also`."""
    try:
        held = stock(value)
    except (ValueError, TypeError) as stock_error:
        try:
            return read(also, value)
        except ValueError:
            raise stock_error from None

    if not is_coerced(value, held):
        return held
    try:
        return read(also, value)
    except ValueError:
        return held


def _correct_speakeasy_writing(model: Any, name: str, correction: Correction) -> None:
    """Make a Speakeasy model send a field's None as null only if it is nullable.

    Speakeasy's serializers have a hard-coded list of the nullable fields.
    """
    if not correction.takes_none or not _is_speakeasy(model):
        return
    serializers = model.__pydantic_decorators__.model_serializers
    if not serializers and not correction.nullable:
        # Without a serializer, the model leaves out every None, which is right here.
        return

    stock = None
    argument_count = 0
    if serializers:
        # pydantic uses only the last serializer, which may or may not take `info`.
        stock = list(serializers.values())[-1].func
        argument_count = len(inspect.signature(stock).parameters)

    def write(self: Any, handler: Any, info: Any) -> Any:
        if stock is None:
            written = handler(self)
            key = correction.key if info.by_alias else name
        else:
            arguments = [self, handler, info]
            written = stock(*arguments[:argument_count])
            key = correction.key

        if vars(self).get(name) is None and is_marked(type(self), name, correction):
            was_set_explicitly = name in self.model_fields_set
            if correction.nullable and was_set_explicitly:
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

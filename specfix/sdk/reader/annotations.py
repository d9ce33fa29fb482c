"""The annotation of a pydantic field, as a schema.

An annotation is first read into its alternatives: a schema for each member of a union, and None
for null. The empty schema `{}` allows any value. In these functions, `open_aliases` are the type
aliases that are being read, since an alias may refer to itself. A `mark` is one item of an
annotation's metadata, such as `Field(ge=0)`.
"""

from __future__ import annotations

import types
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from .schemas import BY_TYPE_NAME, Schema, array_of, enum_of, map_of, nullable
from .tags import note_tag

# These map the attributes of pydantic's constraints to keywords.
_NUMBER_KEYWORDS = {
    "ge": "minimum",
    "gt": "minimum",
    "le": "maximum",
    "lt": "maximum",
    "multiple_of": "multipleOf",
}
_EXCLUSIVE_FLAGS = {"gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_SIZE_KEYWORDS = {
    "string": {"min_length": "minLength", "max_length": "maxLength"},
    "array": {"min_length": "minItems", "max_length": "maxItems"},
    "object": {"min_length": "minProperties", "max_length": "maxProperties"},
}

# What stands for a value that was left out, in SDKs from the generators Speakeasy and Stainless.
_PLACEHOLDERS = ("Unset", "NotGiven", "Omit")


def is_pydantic(cls: object) -> bool:
    """Whether this is a pydantic 2 model. The interpreter need not have pydantic."""
    bases = getattr(cls, "__mro__", ())[1:]
    return any(base.__module__ == "pydantic.main" and hasattr(base, "model_dump") for base in bases)


def alternatives_of(annotation: Any, open_aliases: tuple[Any, ...] = ()) -> list[Schema | None]:
    """Return a schema for each type that an annotation allows. None stands for null."""
    if annotation is None or annotation is type(None):
        return [None]

    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        inner, *metadata = arguments
        alternatives = alternatives_of(inner, open_aliases)
        apply_metadata(alternatives, metadata)
        return alternatives
    if origin in (Union, types.UnionType):
        alternatives = []
        for member in arguments:
            alternatives += alternatives_of(member, open_aliases)
        return alternatives
    if origin is Literal:
        return _alternatives_of_literal(arguments)

    # This is `list` for both `list[str]` and `list`.
    head = origin or annotation
    if type(head).__name__ == "TypeAliasType":
        if head in open_aliases:
            return [{}]
        meaning = head.__value__[arguments] if arguments else head.__value__
        return alternatives_of(meaning, (*open_aliases, head))
    if hasattr(annotation, "__supertype__"):
        # It is a NewType.
        return alternatives_of(annotation.__supertype__, open_aliases)
    if getattr(annotation, "__name__", "") in _PLACEHOLDERS:
        # A placeholder is never sent, so it adds no alternative.
        return []
    if isinstance(head, type):
        return [_schema_of_class(head, arguments, open_aliases)]
    return [{}]


def apply_metadata(alternatives: list[Schema | None], metadata: Iterable[Any]) -> None:
    """Add the bounds, patterns and tags in an annotation's metadata to its alternatives."""
    for mark in metadata:
        # A Field() has metadata of its own.
        if isinstance(getattr(mark, "metadata", None), list):
            apply_metadata(alternatives, mark.metadata)
        for schema in alternatives:
            if schema:
                _add_limits(schema, mark)
                note_tag(schema, mark)


def joined(alternatives: list[Schema | None]) -> Schema:
    """Return one schema for some alternatives, without regard to null."""
    if {} in alternatives:
        return {}
    members = []
    for schema in alternatives:
        if schema is not None and schema not in members:
            members.append(schema)

    # openapi-generator spells bytes as `bytes | str`, and a number as `float | int`.
    for member in members:
        if member.get("format") == "byte":
            return member
    if any(member.get("type") == "number" for member in members):
        members = [member for member in members if member.get("type") != "integer"]

    if not members:
        return {}
    if len(members) == 1:
        return members[0]
    return {"anyOf": members}


def _alternatives_of_literal(arguments: tuple[Any, ...]) -> list[Schema | None]:
    values = []
    for argument in arguments:
        values.append(argument.value if isinstance(argument, Enum) else argument)
    if None in values:
        return [enum_of(values), None]
    return [enum_of(values)]


def _schema_of_class(
    cls: type, arguments: tuple[Any, ...], open_aliases: tuple[Any, ...]
) -> Schema:
    if issubclass(cls, Enum) or is_pydantic(cls):
        # document.py replaces the class with a pointer once all classes have their schema names.
        return {"$ref": cls}

    if issubclass(cls, Mapping):
        if len(arguments) < 2:
            return map_of({})
        value_type = arguments[1]
        return map_of(_schema_of_item(value_type, open_aliases))

    if arguments and (cls is Iterable or issubclass(cls, Collection)):
        is_fixed_tuple = cls is tuple and arguments[-1] is not Ellipsis
        if is_fixed_tuple:
            # Each position has its own type, which OpenAPI 3.0 cannot say.
            return array_of({})
        return array_of(_schema_of_item(arguments[0], open_aliases))

    for base in cls.__mro__:
        if base.__name__ in BY_TYPE_NAME:
            return dict(BY_TYPE_NAME[base.__name__])
    return {}


def _schema_of_item(annotation: Any, open_aliases: tuple[Any, ...]) -> Schema:
    """Return the schema of the values in a list or a dict."""
    alternatives = alternatives_of(annotation, open_aliases)
    schema = joined(alternatives)
    if schema and None in alternatives:
        return nullable(schema)
    return schema


def _add_limits(schema: Schema, mark: Any) -> None:
    type_name = schema.get("type", "")
    if type_name in ("integer", "number"):
        for attribute, keyword in _NUMBER_KEYWORDS.items():
            limit = getattr(mark, attribute, None)
            if isinstance(limit, int | float):
                schema[keyword] = limit
                if attribute in _EXCLUSIVE_FLAGS:
                    schema[_EXCLUSIVE_FLAGS[attribute]] = True

    for attribute, keyword in _SIZE_KEYWORDS.get(type_name, {}).items():
        size = getattr(mark, attribute, None)
        if isinstance(size, int):
            schema[keyword] = size

    if type_name == "string":
        pattern = getattr(mark, "pattern", None)
        if pattern:
            # It may be text, or compiled.
            schema["pattern"] = getattr(pattern, "pattern", pattern)

"""The annotation of a pydantic field, as a schema."""

from __future__ import annotations

import types
from collections.abc import Collection, Iterable, Mapping
from enum import Enum
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from .schemas import BY_TYPE_NAME, Schema, enum_of, map_of, nullable

_RANGE = {"ge": "minimum", "gt": "minimum", "le": "maximum", "lt": "maximum"}
_EXCLUSIVE = {"gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_SIZE_KEYWORDS = {"string": "Length", "array": "Items", "object": "Properties"}
# What stands for a value that was left out, in Speakeasy's and Stainless's SDKs.
_PLACEHOLDERS = ("Unset", "NotGiven", "Omit")


def is_pydantic(cls: object) -> bool:
    """Whether this is a pydantic 2 model."""
    bases = getattr(cls, "__mro__", ())[1:]
    return any(base.__module__ == "pydantic.main" and hasattr(base, "model_dump") for base in bases)


def alternatives(annotation: Any, aliases: tuple[Any, ...] = ()) -> list[Schema | None]:
    """A schema for each type that an annotation allows. None stands for null."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is None or annotation is type(None):
        return [None]
    if origin is Annotated:
        return with_limits(alternatives(arguments[0], aliases), arguments[1:])
    if origin in (Union, types.UnionType):
        return [found for each in arguments for found in alternatives(each, aliases)]
    if origin is Literal:
        values = [each.value if isinstance(each, Enum) else each for each in arguments]
        return [enum_of(values), *([None] if None in values else [])]
    alias = origin or annotation
    if type(alias).__name__ == "TypeAliasType":
        if alias in aliases:
            return [{}]
        meaning = alias.__value__[arguments] if arguments else alias.__value__
        return alternatives(meaning, (*aliases, alias))
    if hasattr(annotation, "__supertype__"):
        return alternatives(annotation.__supertype__, aliases)
    if getattr(annotation, "__name__", "") in _PLACEHOLDERS:
        return []
    return [_of_class(alias, arguments, aliases) if isinstance(alias, type) else {}]


def with_limits(schemas: list[Schema | None], marks: Iterable[Any]) -> list[Schema | None]:
    """The schemas, with the bounds and patterns among some metadata of an annotation."""
    for mark in marks:
        if isinstance(getattr(mark, "metadata", None), list):
            with_limits(schemas, mark.metadata)
        for schema in filter(None, schemas):
            _add_limits(schema, mark)
            _note_tag(schema, mark)
    return schemas


def joined(schemas: list[Schema | None]) -> Schema:
    """One schema for some alternatives, without regard to null."""
    members = [each for index, each in enumerate(schemas) if each and each not in schemas[:index]]
    # openapi-generator spells a number as float or int, and bytes as bytes or str.
    if any(each.get("type") == "number" for each in members):
        members = [each for each in members if each.get("type") != "integer"]
    if any(each.get("format") == "byte" for each in members):
        members = [each for each in members if each.get("format") == "byte"][:1]
    if {} in schemas or not members:
        return {}
    return members[0] if len(members) == 1 else {"anyOf": members}


def schema_of(annotation: Any, aliases: tuple[Any, ...] = ()) -> Schema:
    """The schema of a list's items, or of any other value that is not a field."""
    found = alternatives(annotation, aliases)
    schema = joined(found)
    return nullable(schema) if schema and None in found else schema


def _of_class(cls: type, arguments: tuple[Any, ...], aliases: tuple[Any, ...]) -> Schema:
    if issubclass(cls, Enum) or is_pydantic(cls):
        return {"$ref": cls}
    if issubclass(cls, Mapping):
        return map_of(schema_of(arguments[1], aliases) if arguments[1:] else {})
    if arguments and (cls is Iterable or issubclass(cls, Collection)):
        has_one_type = cls is not tuple or arguments[-1] is ...
        return {"type": "array", "items": schema_of(arguments[0], aliases) if has_one_type else {}}
    known = (BY_TYPE_NAME.get(base.__name__) for base in cls.__mro__)
    return dict(next(filter(None, known), {}))


def _note_tag(member: Schema, mark: Any) -> None:
    """Mark a union's member with the name of the property that picks it, or with its value."""
    chooser = getattr(mark, "discriminator", None)
    if "$ref" in member and isinstance(name := getattr(chooser, "discriminator", chooser), str):
        member["tag-name"] = name
    elif "$ref" in member and type(mark).__name__ == "Tag":
        member["tag-value"] = mark.tag


def _add_limits(schema: Schema, mark: Any) -> None:
    if schema.get("type") in ("integer", "number"):
        for name, keyword in {**_RANGE, "multiple_of": "multipleOf"}.items():
            if isinstance(limit := getattr(mark, name, None), int | float):
                schema[keyword] = limit
                schema.update({_EXCLUSIVE[name]: True} if name in _EXCLUSIVE else {})
    elif size := _SIZE_KEYWORDS.get(schema.get("type", "")):
        for end in ("min", "max"):
            if isinstance(limit := getattr(mark, f"{end}_length", None), int):
                schema[end + size] = limit
        if size == "Length" and (pattern := getattr(mark, "pattern", None)):
            schema["pattern"] = getattr(pattern, "pattern", pattern)

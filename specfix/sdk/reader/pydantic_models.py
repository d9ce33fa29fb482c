"""pydantic 2 models, from any generator."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from .annotations import alternatives, is_pydantic, joined, with_limits
from .checks import add_checks
from .schemas import Described, Schema, nullable, object_of

_CHOICE_FIELD = re.compile(r"(one|any)of_schema_\d+_validator")
_PAIRED_TO_DICT = "_openapi_generator_to_dict"


def is_model(cls: Any) -> bool:
    """Whether a class is a model of the API, and not a base class or a part of the client."""
    if not is_pydantic(cls) or cls.__pydantic_generic_metadata__["parameters"]:
        return False
    return (bool(cls.model_fields) and cls.__name__ != "ApiResponse") or "from_dict" in vars(cls)


def describe(cls: Any, classes: dict[str, type]) -> Described:
    """The schema of a model. `classes` resolves the names that its annotations leave open."""
    if not getattr(cls, "__pydantic_fields_complete__", cls.__pydantic_complete__):
        is_rebuilt = cls.model_rebuild(raise_errors=False)
        if not is_rebuilt:
            cls.model_rebuild(_types_namespace=classes)
    fields = dict(cls.model_fields)
    if cls.__pydantic_root_model__:
        return Described(_field_schema(cls, "root", may_be_null=True), "root")
    choices = [found for name in fields if (found := _CHOICE_FIELD.fullmatch(name))]
    if choices and "actual_instance" in fields:
        members = [joined(alternatives(fields[each[0]].annotation)) for each in choices]
        return Described({f"{choices[0][1]}Of": members}, "choice")
    if hasattr(cls, "from_dict"):
        # There openapi-generator keeps the properties that it does not know.
        fields.pop("additional_properties", None)
    keys = {name: _wire_name(name, field) for name, field in fields.items()}
    sent_as_null = _sent_as_null(cls, list(fields))
    required = [keys[name] for name, field in fields.items() if field.is_required()]
    properties = {
        key: _field_schema(cls, name, may_be_null=key in required or key in sent_as_null)
        for name, key in keys.items()
    }
    public_names = getattr(cls, "attribute_map", None) or keys
    attributes = {key: name for name, key in public_names.items()}
    return Described(object_of(properties, required), attributes=attributes)


def _wire_name(name: str, field: Any) -> str:
    # Fern keeps the alias in metadata of its own.
    marked = (getattr(mark, "alias", None) for mark in field.metadata)
    names = (field.serialization_alias, field.alias, field.validation_alias, *marked)
    return next((each for each in names if each and isinstance(each, str)), name)


def _field_schema(cls: Any, name: str, may_be_null: bool) -> Schema:
    field = cls.model_fields[name]
    found = with_limits(alternatives(field.annotation), [field])
    schema = joined(found)
    for validator in cls.__pydantic_decorators__.field_validators.values():
        if name in validator.info.fields and "$ref" not in schema:
            add_checks(schema, validator.func)
    takes_null = None in found or {} in found
    return nullable(schema) if may_be_null and takes_null else schema


def _sent_as_null(cls: Any, names: list[str]) -> list[str]:
    """Every optional field takes None. One that is nullable also sends it."""
    with suppress(Exception):
        empty = cls.model_construct(**dict.fromkeys(names))
        if to_dict := getattr(cls, "to_dict", None):
            return list(getattr(to_dict, _PAIRED_TO_DICT, to_dict)(empty))
        return list(empty.model_dump(by_alias=True, exclude_none=True, warnings=False))
    return []

"""pydantic 2 models, from any generator."""

from __future__ import annotations

import re
from typing import Any

from .annotations import alternatives_of, apply_metadata, is_pydantic, joined
from .checks import add_checks
from .schemas import Description, Schema, nullable, object_of

# openapi-generator makes a class of a union, with such a field for each member.
_MEMBER_FIELD = re.compile(r"(one|any)of_schema_\d+_validator")
# The Kubernetes client's `to_dict` gives Python names. This attribute of that method is a function
# that gives wire names.
_WIRE_TO_DICT = "_openapi_generator_to_dict"


def is_model(cls: Any) -> bool:
    """Whether a class is a model of the API, and not a base class or a part of the client."""
    if not is_pydantic(cls):
        return False
    has_open_type_variables = bool(cls.__pydantic_generic_metadata__["parameters"])
    if has_open_type_variables:
        return False
    if "from_dict" in vars(cls):
        # openapi-generator gives this method to every model, even to one without fields.
        return True
    return bool(cls.model_fields) and cls.__name__ != "ApiResponse"


def describe(cls: Any, models_by_name: dict[str, type]) -> Description:
    """Describe a model. `models_by_name` resolves forward references in its annotations."""
    _resolve_annotations(cls, models_by_name)
    if cls.__pydantic_root_model__:
        return Description(_field_schema(cls, "root", may_be_null=True), "root", attributes={})

    member_fields = [name for name in cls.model_fields if _MEMBER_FIELD.fullmatch(name)]
    if member_fields and "actual_instance" in cls.model_fields:
        return _describe_union(cls, member_fields)
    return _describe_object(cls)


def _resolve_annotations(cls: Any, models_by_name: dict[str, type]) -> None:
    # Older versions of pydantic have only `__pydantic_complete__`.
    if getattr(cls, "__pydantic_fields_complete__", cls.__pydantic_complete__):
        return
    is_rebuilt = cls.model_rebuild(raise_errors=False)
    if not is_rebuilt:
        cls.model_rebuild(_types_namespace=models_by_name)


def _describe_union(cls: Any, member_fields: list[str]) -> Description:
    keyword = "oneOf" if member_fields[0].startswith("oneof") else "anyOf"
    members = []
    for name in member_fields:
        members.append(joined(alternatives_of(cls.model_fields[name].annotation)))
    return Description({keyword: members}, "choice", attributes={})


def _describe_object(cls: Any) -> Description:
    fields = dict(cls.model_fields)
    if hasattr(cls, "from_dict"):
        # openapi-generator keeps unknown properties in this field, which is not in the API.
        fields.pop("additional_properties", None)
    keys = {name: _wire_name(name, field) for name, field in fields.items()}
    required = [keys[name] for name in fields if fields[name].is_required()]
    sent_as_null = _keys_sent_as_null(cls, list(fields))

    properties = {}
    for name, key in keys.items():
        may_be_null = key in required or key in sent_as_null
        properties[key] = _field_schema(cls, name, may_be_null)

    # The Kubernetes client's public names can differ from those of its fields.
    public_keys = getattr(cls, "attribute_map", None) or keys
    attributes = {key: name for name, key in public_keys.items()}
    return Description(object_of(properties, required), "model", attributes)


def _wire_name(name: str, field: Any) -> str:
    aliases = [field.serialization_alias, field.alias, field.validation_alias]
    for mark in field.metadata:
        # The generator Fern keeps the alias in metadata of its own.
        aliases.append(getattr(mark, "alias", None))
    for alias in aliases:
        if alias and isinstance(alias, str):
            return alias
    return name


def _field_schema(cls: Any, name: str, may_be_null: bool) -> Schema:
    """Return a field's schema.

    Unless `may_be_null` is set, a None in the annotation only means that the field is optional.
    """
    field = cls.model_fields[name]
    alternatives = alternatives_of(field.annotation)
    apply_metadata(alternatives, [field])
    schema = joined(alternatives)
    for validator in cls.__pydantic_decorators__.field_validators.values():
        if name in validator.info.fields and "$ref" not in schema:
            add_checks(schema, validator.func)

    takes_anything = {} in alternatives
    takes_none = None in alternatives or takes_anything
    if may_be_null and takes_none:
        return nullable(schema)
    return schema


def _keys_sent_as_null(cls: Any, names: list[str]) -> list[str]:
    """Return the keys that a model writes when all of its fields are set to None.

    Every optional field takes None. Only one that is nullable also sends it.
    """
    try:
        instance = cls.model_construct(**dict.fromkeys(names))
        to_dict = getattr(cls, "to_dict", None)
        if to_dict is None:
            return list(instance.model_dump(by_alias=True, exclude_none=True, warnings=False))
        to_wire = getattr(to_dict, _WIRE_TO_DICT, to_dict)
        return list(to_wire(instance))
    except Exception:
        # The SDK's own code may fail in any way on such an instance.
        return []

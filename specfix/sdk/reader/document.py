"""The whole SDK as one document, or the reason why it cannot be read."""

from __future__ import annotations

import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from typing import Any

from . import mapped_classes, pydantic_models
from .annotations import is_pydantic
from .discovery import Found, search, version_of
from .schemas import Described, Schema, enum_of

_WITHOUT_SETTERS = "with `attribute_map` but no setters"
_UNREADABLE = ("pydantic 1", _WITHOUT_SETTERS)
"""Such classes are surely models, so an SDK that has some is not read whole."""
_SUPPORTED = (
    "specfix corrects pydantic 2 models, and classes with `attribute_map` and setters."
    " Generate a client from the API's spec instead, with `specfix init SPEC --api`."
)


def answer_for(name: str) -> dict[str, Any]:
    """`{"document": ...}` for a module, or `{"refusal": [message, next_step]}`."""
    warnings.simplefilter("ignore")
    try:
        root = import_module(name)
    except (Exception, SystemExit) as error:
        message = f"{sys.executable} cannot import it ({type(error).__name__}: {error})."
        return {"refusal": [message, "Install the SDK there, or choose another with --python."]}
    found = search(root)
    models = [c for c in found.classes if pydantic_models.is_model(c) or mapped_classes.is_model(c)]
    if not any(is_pydantic(cls) or vars(cls).get("attribute_map") for cls in models):
        return {
            "refusal": [f"It has no models that specfix can read. {_census(found)}", _SUPPORTED]
        }
    return {"document": _document(name, version_of(root), models, found)}


def _document(module: str, version: str, models: list[type], found: Found) -> Schema:
    unread = list(found.unread)
    others = Counter(_family_of(cls) for cls in set(found.classes) - set(models))
    unread += (f"{others[each]} of its classes ({each})" for each in _UNREADABLE if others[each])
    described = _describe_all(models, unread)
    tags = _take_tags(described)
    names = _names_for(list(described))
    for each in described.values():
        for reference in list(_references(each.schema)):
            name = names.get(reference.pop("$ref"))
            reference.update({"$ref": f"#/components/schemas/{name}"} if name else {})
    ordered = sorted(described, key=names.__getitem__)
    facts = {
        "classes": {names[cls]: _class_facts(cls, described[cls], names, tags) for cls in ordered},
        "replies": found.replies,
        "unread": unread,
    }
    return {
        "openapi": "3.0.3",
        "info": {"title": module, "version": version},
        "paths": {},
        "components": {"schemas": {names[cls]: described[cls].schema for cls in ordered}},
        "x-python-sdk": {key: value for key, value in facts.items() if value},
    }


def _describe_all(models: list[type], unread: list[str]) -> dict[type, Described]:
    """The models, and the classes that they refer to. One that fails is added to `unread`."""
    by_name = {cls.__name__: cls for cls in models}
    described, pending, seen = {}, list(models), set(models)
    for cls in pending:
        try:
            described[cls] = _describe(cls, by_name)
        except Exception as error:
            unread.append(f"{cls.__module__}.{cls.__name__} ({type(error).__name__}: {error})")
            continue
        for other in (reference["$ref"] for reference in _references(described[cls].schema)):
            if other not in seen and other.__qualname__.replace(".", "").isidentifier():
                seen.add(other)
                pending.append(other)
    return described


def _describe(cls: type, classes: dict[str, type]) -> Described:
    if issubclass(cls, Enum):
        return Described(enum_of(member.value for member in cls), "enum")
    if is_pydantic(cls):
        return pydantic_models.describe(cls, classes)
    return mapped_classes.describe(cls)


def _take_tags(described: dict[type, Described]) -> dict[type, dict[str, str]]:
    """By class, each property by which a union picks it, and how: by "name" or by "function".

    The enum class of such a property has one entry, with no key.
    """
    tags: dict[type, dict[str, str]] = {}
    for reference in [each for whole in described.values() for each in _references(whole.schema)]:
        name, value = reference.pop("tag-name", None), reference.pop("tag-value", None)
        member = described.get(reference["$ref"], Described({}))
        for key, schema in member.schema.get("properties", {}).items() if name or value else ():
            enum_class = next((each["$ref"] for each in _references(schema)), None)
            values = described[enum_class].schema if enum_class in described else schema
            if name in (key, (member.attributes or {}).get(key, key)):
                tags.setdefault(reference["$ref"], {})[key] = "name"
            elif value in values.get("enum", ()):
                tags.setdefault(reference["$ref"], {}).setdefault(key, "function")
                if enum_class:
                    tags[enum_class] = {"": "function"}
    return tags


def _references(schema: Schema) -> Iterator[Schema]:
    if "$ref" in schema:
        yield schema
    inner = [*schema.get("properties", {}).values()]
    inner += (each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, ()))
    inner += (schema[key] for key in ("items", "additionalProperties") if key in schema)
    for each in inner:
        yield from _references(each)


def _names_for(classes: list[type]) -> dict[type, str]:
    """A class's own name. Of several namesakes, all but the nearest also get their module."""
    names: dict[str, type] = {}

    def distance(cls: type) -> tuple[int, bool, str]:
        return cls.__module__.count("."), ".models" not in cls.__module__, cls.__module__

    for cls in sorted(classes, key=distance):
        name = cls.__qualname__
        names[f"{cls.__module__}.{name}" if name in names else name] = cls
    return {cls: name for name, cls in names.items()}


def _class_facts(
    cls: type, described: Described, names: dict[type, str], tags: dict[type, dict[str, str]]
) -> dict[str, Any]:
    attributes = described.attributes or {}
    facts = {
        "class": f"{cls.__module__}:{cls.__qualname__}",
        "kind": described.kind,
        "bases": [names[base] for base in cls.__mro__[1:] if base in names],
        "tags": tags.get(cls),
        "attributes": {key: name for key, name in attributes.items() if key != name},
    }
    return {key: value for key, value in facts.items() if value}


def _census(found: Found) -> str:
    counts = Counter(map(_family_of, found.classes)).most_common()
    seen = ", ".join(f"{family}: {count}" for family, count in counts)
    failed = f" It could not import {found.unread[0]}." if found.unread else ""
    return (f"The classes found are {seen}." if seen else "It defines no class.") + failed


def _family_of(cls: type) -> str:
    signs = {
        "__fields__": "pydantic 1",
        "__attrs_attrs__": "attrs",
        "__dataclass_fields__": "dataclasses",
        "__required_keys__": "TypedDict",
        "__struct_fields__": "msgspec",
        "DESCRIPTOR": "protobuf",
        "_attribute_map": "AutoRest",
        "attribute_map": _WITHOUT_SETTERS,
    }
    if is_pydantic(cls):
        return "pydantic 2 without fields"
    own = {name for base in cls.__mro__ for name in vars(base)}
    return next((family for sign, family in signs.items() if sign in own), "plain")

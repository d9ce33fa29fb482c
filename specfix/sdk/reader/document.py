"""The whole SDK as one document, or the reason why it cannot be read."""

from __future__ import annotations

import sys
import warnings
from enum import Enum
from importlib import import_module
from typing import Any

from . import mapped_classes, pydantic_models
from .annotations import is_pydantic
from .discovery import Inventory, search, version_of
from .families import summary_of, unreadable_models
from .schemas import Description, enum_of, references_in
from .tags import Tags, take_tags

_SUPPORTED = (
    "specfix corrects pydantic 2 models, and classes with `attribute_map` and setters."
    " Generate a client from the API's spec instead, with `specfix init SPEC --api`."
)


def answer_for(module: str) -> dict[str, Any]:
    """Return `{"document": ...}` for a module, or `{"refusal": [message, next_step]}`."""
    warnings.simplefilter("ignore")
    try:
        root = import_module(module)
    except (Exception, SystemExit) as error:
        message = f"{sys.executable} cannot import it ({type(error).__name__}: {error})."
        return {"refusal": [message, "Install the SDK there, or choose another with --python."]}

    inventory = search(root)
    models = [cls for cls in inventory.classes if _is_model(cls)]
    if not any(_has_fields(cls) for cls in models):
        message = f"It has no models that specfix can read. {summary_of(inventory)}"
        return {"refusal": [message, _SUPPORTED]}
    return {"document": _document(module, version_of(root), models, inventory)}


def _is_model(cls: type) -> bool:
    return pydantic_models.is_model(cls) or mapped_classes.is_model(cls)


def _has_fields(model: type) -> bool:
    """Whether a model has fields. Older generators write an enum with an empty `attribute_map`."""
    return is_pydantic(model) or bool(vars(model).get("attribute_map"))


def _document(
    module: str, version: str, models: list[type], inventory: Inventory
) -> dict[str, Any]:
    unread = inventory.unread + unreadable_models(set(inventory.classes) - set(models))
    descriptions, failures = _describe_all(models)
    unread += failures
    tags = take_tags(descriptions)
    names = _schema_names(list(descriptions))

    schemas = {}
    classes = {}
    for cls in sorted(descriptions, key=lambda cls: names[cls]):
        description = descriptions[cls]
        _name_references(description, names)
        schemas[names[cls]] = description.schema
        classes[names[cls]] = _class_facts(cls, description, names, tags)

    facts = {"classes": classes, "replies": inventory.replies, "unread": unread}
    return {
        "openapi": "3.0.3",
        "info": {"title": module, "version": version},
        "paths": {},
        "components": {"schemas": schemas},
        "x-python-sdk": _without_empty_values(facts),
    }


def _describe_all(models: list[type]) -> tuple[dict[type, Description], list[str]]:
    """Return descriptions of the models and the classes they refer to, and a line per failure."""
    models_by_name = {cls.__name__: cls for cls in models}
    descriptions = {}
    failures = []
    queue = list(models)
    queued = set(models)
    # The queue grows while it is read.
    for cls in queue:
        try:
            descriptions[cls] = _describe(cls, models_by_name)
        except Exception as error:
            failures.append(f"{cls.__module__}.{cls.__name__} ({type(error).__name__}: {error})")
            continue
        for reference in references_in(descriptions[cls].schema):
            target = reference["$ref"]
            if target not in queued and _has_importable_name(target):
                queued.add(target)
                queue.append(target)
    return descriptions, failures


def _has_importable_name(cls: type) -> bool:
    """Whether a class can be imported by name, unlike `Page[Pet]` or a local class."""
    return cls.__qualname__.replace(".", "").isidentifier()


def _describe(cls: type, models_by_name: dict[str, type]) -> Description:
    if issubclass(cls, Enum):
        return Description(enum_of(member.value for member in cls), "enum", attributes={})
    if is_pydantic(cls):
        return pydantic_models.describe(cls, models_by_name)
    return mapped_classes.describe(cls)


def _schema_names(classes: list[type]) -> dict[type, str]:
    """Return each class's schema name, which is normally the name of the class.

    If several classes share a name, all but the first by `_name_priority` get their module as a
    prefix.
    """
    by_name: dict[str, type] = {}
    for cls in sorted(classes, key=_name_priority):
        name = cls.__qualname__
        if name in by_name:
            name = f"{cls.__module__}.{name}"
        by_name[name] = cls
    return {cls: name for name, cls in by_name.items()}


def _name_priority(cls: type) -> tuple[int, bool, str]:
    """Return a sort key that puts shallow modules first, and then those under `models`."""
    module = cls.__module__
    depth = module.count(".")
    is_outside_models = ".models" not in module
    return depth, is_outside_models, module


def _name_references(description: Description, names: dict[type, str]) -> None:
    """Replace the class in each `$ref` with a pointer, or drop the `$ref` if it has no schema."""
    for reference in references_in(description.schema):
        cls = reference.pop("$ref")
        if cls in names:
            reference["$ref"] = f"#/components/schemas/{names[cls]}"


def _class_facts(
    cls: type, description: Description, names: dict[type, str], tags: Tags
) -> dict[str, Any]:
    """Return a class's entry under `x-python-sdk`, which specfix reads as an `SdkClass`."""
    respelt = {key: name for key, name in description.attributes.items() if key != name}
    _, *ancestors = cls.__mro__
    facts = {
        "class": f"{cls.__module__}:{cls.__qualname__}",
        "kind": description.kind,
        "bases": [names[base] for base in ancestors if base in names],
        "tags": tags.get(cls),
        "attributes": respelt,
    }
    return _without_empty_values(facts)


def _without_empty_values(facts: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if value}

"""The kinds of class that the reader cannot read, counted for the user.

A class's *family* is the library or the generator that it is made with, such as attrs or protobuf.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from .annotations import is_pydantic
from .discovery import Inventory

_PYDANTIC_1 = "pydantic 1"
_WITHOUT_SETTERS = "with `attribute_map` but no setters"
_FAMILY_BY_ATTRIBUTE = {
    "__fields__": _PYDANTIC_1,
    "__attrs_attrs__": "attrs",
    "__dataclass_fields__": "dataclasses",
    "__required_keys__": "TypedDict",
    "__struct_fields__": "msgspec",
    "DESCRIPTOR": "protobuf",
    "_attribute_map": "AutoRest",
    "attribute_map": _WITHOUT_SETTERS,
}


def summary_of(inventory: Inventory) -> str:
    """Say what was found in an SDK that has no readable model."""
    counts = Counter(_family_of(cls) for cls in inventory.classes)
    if counts:
        families = ", ".join(f"{family}: {count}" for family, count in counts.most_common())
        summary = f"The classes found are {families}."
    else:
        summary = "It defines no class."
    if inventory.unread:
        summary += f" It could not import {inventory.unread[0]}."
    return summary


def unreadable_models(other_classes: Iterable[type]) -> list[str]:
    """Return a phrase such as "3 of its classes (pydantic 1)" for each unreadable kind of model."""
    counts = Counter(_family_of(cls) for cls in other_classes)
    phrases = []
    for family in (_PYDANTIC_1, _WITHOUT_SETTERS):
        if counts[family]:
            phrases.append(f"{counts[family]} of its classes ({family})")
    return phrases


def _family_of(cls: type) -> str:
    if is_pydantic(cls):
        return "pydantic 2 without fields"
    for attribute, family in _FAMILY_BY_ATTRIBUTE.items():
        if any(attribute in vars(base) for base in cls.__mro__):
            return family
    return "plain"

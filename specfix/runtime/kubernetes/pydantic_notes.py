"""State that a model for client 37 keeps in pydantic's private attributes.

Pickles contain these names and values, so they must not change.
"""

from __future__ import annotations

from typing import Any

NULLS = "nulls"
"""By wire name, why a field's None is a null: WAS_READ or WAS_SET."""
STORED = "stored"
"""The layout's `stored_values`."""
BUILT = "built"
"""Present if the program built the model, and absent if it was read from a reply."""

WAS_READ = "read"
"""The server sent the null, so it stays out of a patch."""
WAS_SET = "set"
"""The program set the null, so it is always sent."""


def notes_of(model: Any) -> dict[str, Any]:
    """Return all of a model's notes. Change them only through `note`."""
    return model.__pydantic_private__ or {}


def note(model: Any, name: str, value: object) -> None:
    # A new dict, since a shallow copy of the model shares the old one.
    notes = {**notes_of(model), name: value}
    object.__setattr__(model, "__pydantic_private__", notes)


def null_origin(model: Any, key: str) -> str | None:
    """Return WAS_READ or WAS_SET for a field that is null, and None for any other."""
    origin: str | None = notes_of(model).get(NULLS, {}).get(key)
    return origin


def set_null_origin(model: Any, key: str, origin: str | None) -> None:
    nulls = notes_of(model).get(NULLS, {})
    note(model, NULLS, {**nulls, key: origin})

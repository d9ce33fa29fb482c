"""Notes on where a pydantic model's data came from: the server, or the program.

From version 37 of the `kubernetes` package, the models are pydantic's. In a patch a
null deletes, so a model must know which of its nulls the server sent. It keeps such
notes in pydantic's dict of private attributes, under the keys NULLS, STORED and BUILT.

Pickles contain the values of the constants below, so those must not change.
"""

from __future__ import annotations

from typing import Any

NULLS = "nulls"
"""A dict with the origin of each null field, WAS_READ or WAS_SET, by wire name.

A field that holds None and has no origin is not null, but unset.
"""
STORED = "stored"
"""A dict with the values that the server sent with a null in them, by wire name."""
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
    """Set one of a model's notes. `name` is NULLS, STORED or BUILT."""
    # A new dict, since a shallow copy of the model shares the old one.
    notes = {**notes_of(model), name: value}
    object.__setattr__(model, "__pydantic_private__", notes)


def null_origin(model: Any, key: str) -> str | None:
    """Return WAS_READ or WAS_SET for a field that is null, and None for any other."""
    origin: str | None = notes_of(model).get(NULLS, {}).get(key)
    return origin


def set_null_origin(model: Any, key: str, origin: str | None) -> None:
    """Note where a field's null came from, or with None, that it is no longer null."""
    nulls = notes_of(model).get(NULLS, {})
    note(model, NULLS, {**nulls, key: origin})

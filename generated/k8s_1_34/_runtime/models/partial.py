"""Models for patches, which hold only the fields that are to change."""

from __future__ import annotations

from typing import Any

from .codecs import Policy
from .layout import ModelT

_PARTIAL = Policy(is_partial=True)


def partial(model: type[ModelT], /, **fields: Any) -> ModelT:
    """Build a model whose required fields may be missing, at any depth.

    Names and types are checked as usual. Give a dict, or another partial model, for a
    nested object, and NULL for a field that the patch is to delete.
    """
    layout = getattr(model, "__layout__", None)
    if not isinstance(model, type) or not hasattr(layout, "take_fields"):
        raise TypeError(
            f"partial() takes a generated class that has fields, not {model!r:.80}"
        )
    by_name = model.__layout__.load().by_name
    # A keyword names an attribute, even where it is also another's wire name.
    given = {by_name[n].key if n in by_name else n: v for n, v in fields.items()}
    instance: ModelT = model.__layout__.take(given, _PARTIAL)
    return instance

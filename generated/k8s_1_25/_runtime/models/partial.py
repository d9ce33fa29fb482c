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
    if not isinstance(model, type) or not hasattr(model, "__layout__"):
        raise TypeError(
            f"partial() takes a generated class that has fields, not {model!r:.80}"
        )

    layout = model.__layout__.load()
    instance: ModelT = layout.take(layout.keywords_by_wire_name(fields), _PARTIAL)
    return instance

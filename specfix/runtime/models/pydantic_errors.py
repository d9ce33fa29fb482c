"""Errors that are both a ModelError and pydantic's ValidationError."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from functools import cache
from typing import Any

from pydantic import ValidationError

from .errors import ModelError


def as_validation_error(error: ModelError, title: str) -> Exception:
    """An error that programs can catch as ModelError or as ValidationError."""
    if isinstance(error, ValidationError):
        return error
    # Before pydantic 2.10, ValidationError cannot be subclassed.
    with suppress(TypeError):
        detail = {"type": "value_error", "input": None, "ctx": {"error": error}}
        both: Exception = _error_class().from_exception_data(
            title, [{**detail, "loc": error.steps}]
        )
        vars(both).update(vars(copy(error)))
        return both
    return error


@cache
def _error_class() -> Any:
    def reduce(both: Any) -> Any:
        # pickle cannot find this class by name, so the error is made again.
        plain = ModelError(both.reason)
        vars(plain).update(vars(both))
        return as_validation_error, (plain, both.title)

    members = {"__init__": lambda *_: None, "__module__": ModelError.__module__}
    members["__reduce__"] = reduce
    return type("ModelError", (ModelError, ValidationError), members)

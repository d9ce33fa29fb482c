"""Errors that are both a ModelError and pydantic's ValidationError."""

from __future__ import annotations

from functools import cache
from typing import Any

from pydantic import ValidationError

from .errors import ModelError


def as_validation_error(error: ModelError, title: str) -> Exception:
    """Return an error that programs can catch as ModelError or as ValidationError."""
    if isinstance(error, ValidationError):
        return error

    detail = {
        "type": "value_error",
        "input": None,
        "ctx": {"error": error},
        "loc": error.steps,
    }
    try:
        combined: Exception = _error_class().from_exception_data(title, [detail])
    except TypeError:
        # Before pydantic 2.10, ValidationError cannot be subclassed.
        return error
    vars(combined).update(vars(error))
    return combined


@cache
def _error_class() -> Any:
    """Return a subclass of both errors. Tracebacks show it as a plain ModelError."""
    members = {
        "__module__": ModelError.__module__,
        "__init__": _skip_init,
        "__reduce__": _reduce,
    }
    return type("ModelError", (ModelError, ValidationError), members)


def _skip_init(*arguments: Any) -> None:
    """Ignore pydantic's arguments. `as_validation_error` sets the attributes."""


def _reduce(combined: Any) -> Any:
    """pickle cannot find the class by name, so the error is made again."""
    error = ModelError(combined.reason)
    vars(error).update(vars(combined))
    return as_validation_error, (error, combined.title)

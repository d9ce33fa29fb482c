"""Patches the Kubernetes `ApiClient` to read replies through this package's models."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from types import ModuleType
from typing import Any, NamedTuple

from ..models.collector import without_collecting
from .context import setting

_HOOKED = "_reads_generated_models"

_IS_READING_REPLY: ContextVar[bool] = ContextVar("is_reading_reply", default=False)


class ReadCall(NamedTuple):
    """The context of one call of the client's deserializer."""

    api: Any
    """The `ApiClient`."""
    models: ModuleType
    """The module in which the client looks classes up by name."""
    stock_read: Callable[[Any, Any, Any], Any]
    """The client's own reader. It takes the `ApiClient`, the data and a class."""
    strict: bool
    """Whether a missing field or a wrong type raises an error."""
    is_reply: bool
    """False for a dict that a program hands in, where None only means unset."""


def hook_reading(api_client: Any, models: ModuleType) -> None:
    """Patch the `ApiClient` class, once, so that models read their own replies."""
    if _HOOKED in vars(api_client):
        return
    setattr(api_client, _HOOKED, True)
    stock_deserialize = api_client.deserialize
    stock_read = api_client._ApiClient__deserialize_model

    @wraps(stock_deserialize)
    def deserialize(*arguments: Any, **keywords: Any) -> Any:
        with setting(_IS_READING_REPLY, True):
            return without_collecting(lambda: stock_deserialize(*arguments, **keywords))

    def read(self: Any, data: Any, model: Any) -> Any:
        if not isinstance(data, dict) or not is_client_model(model):
            return stock_read(self, data, model)
        strict = _is_strict(self, data, model)
        call = ReadCall(self, models, stock_read, strict, _IS_READING_REPLY.get())
        return model.__layout__.read_reply(data, call)

    api_client.deserialize = deserialize
    api_client._ApiClient__deserialize_model = read


def is_client_model(model: object) -> bool:
    """Whether a class was generated for the client, in this package or in another."""
    return hasattr(model, "__strict_replies__")


def _is_strict(api: Any, data: dict[str, Any], model: Any) -> bool:
    """Whether a missing field or a wrong type in this data is to raise an error."""
    # `install(strict=False)` turns `__strict_replies__` off. And a reply may be of
    # another kind than expected, as when a delete returns the object and not a Status.
    if not model.__strict_replies__ or model.__layout__.is_other_kind(data):
        return False
    return bool(getattr(api.configuration, "client_side_validation", True))

"""Has the client's `ApiClient` read and send through the models, which lose nothing."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from types import ModuleType
from typing import Any, NamedTuple

from ._catalog import Catalog
from ._collector import without_collecting

_MARK = "_reads_generated_models"

METHOD: ContextVar[str] = ContextVar("method", default="")
"""The HTTP method of the request whose body is being written, if there is one."""
_is_reading_reply: ContextVar[bool] = ContextVar("is_reading_reply", default=False)
_is_within_body: ContextVar[bool] = ContextVar("is_within_body", default=False)


class Call(NamedTuple):
    """What reading one reply needs of the client."""

    api: Any
    models: ModuleType
    """Where the client looks classes up by name."""
    stock_read: Callable[[Any, Any, Any], Any]
    strict: bool
    is_reply: bool
    """False for a dict that a program hands in. Its Nones mean no more than absence."""


def is_patching() -> bool:
    """Whether the body of a patch is being written. There, a null deletes."""
    return METHOD.get() == "PATCH"


def hook_surrounding_client() -> None:
    """A package that has replaced a client's `models` folder needs no install()."""
    package = __name__.rpartition(".")[0]
    client, _, folder = package.rpartition(".")
    api_client = getattr(sys.modules.get(f"{client}.api_client"), "ApiClient", None)
    if folder == "models" and hasattr(api_client, "_ApiClient__deserialize_model"):
        hook_reading(api_client, sys.modules[package])


def hook_reading(api_client: Any, models: ModuleType) -> None:
    """Patch the `ApiClient` class, once, so that models read their own replies."""
    if _MARK in vars(api_client):
        return
    setattr(api_client, _MARK, True)
    stock_read = api_client._ApiClient__deserialize_model
    stock_parse = api_client.deserialize

    @wraps(stock_parse)
    def parse(*arguments: Any, **options: Any) -> Any:
        with _set(_is_reading_reply, True):
            return without_collecting(lambda: stock_parse(*arguments, **options))

    def read(self: Any, data: Any, model: Any) -> Any:
        if not isinstance(data, dict) or not hasattr(model, "__strict_replies__"):
            return stock_read(self, data, model)
        layout = model.__layout__
        strict = model.__strict_replies__ and not layout.is_other_kind(data)
        strict = strict and getattr(self.configuration, "client_side_validation", True)
        call = Call(self, models, stock_read, strict, _is_reading_reply.get())
        return layout.read_reply(data, call)

    api_client.deserialize = parse
    api_client._ApiClient__deserialize_model = read
    for name in ("_ApiClient__call_api", "param_serialize"):
        if hasattr(api_client, name):
            setattr(api_client, name, _noting_method(getattr(api_client, name)))


def hook_sending(
    api_client: Any, catalog: Catalog, is_ours: Callable[[Any], bool]
) -> None:
    """Patch the `ApiClient` class so that models write their own bodies."""
    stock_write = api_client.sanitize_for_serialization

    @wraps(stock_write)
    def write(self: Any, obj: Any) -> Any:
        if is_ours(obj):
            obj = obj.to_wire()
            # A subclass that overrides this method expects to see each value.
            if type(self).sanitize_for_serialization is write:
                return obj
            with _set(_is_within_body, True):
                return stock_write(self, obj)
        # Only a whole body goes by its kind: an owner reference names a kind too.
        if _is_within_body.get():
            return stock_write(self, obj)
        if isinstance(obj, dict):
            version = obj.get("apiVersion", obj.get("api_version"))
            if model := catalog.model_of(version, obj.get("kind")):
                obj = model.__layout__.write(obj)
        with _set(_is_within_body, True):
            return stock_write(self, obj)

    api_client.sanitize_for_serialization = write


def _noting_method(prepare: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the function that serializes a request, which is told no method itself."""
    names = list(inspect.signature(prepare).parameters)
    if "method" not in names:
        return prepare
    position = names.index("method")

    @wraps(prepare)
    def noting(*arguments: Any, **options: Any) -> Any:
        is_positional = position < len(arguments)
        method = arguments[position] if is_positional else options.get("method")
        with _set(METHOD, str(method).upper()):
            return prepare(*arguments, **options)

    return noting


@contextmanager
def _set(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)

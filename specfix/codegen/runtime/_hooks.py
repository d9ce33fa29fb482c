"""Has the client's `ApiClient` read and send through the models, which lose nothing."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from types import ModuleType
from typing import Any, NamedTuple

from ._catalog import Catalog
from ._collector import without_collecting

_MARK = "_reads_generated_models"
# What only a server sets. `to_dict()` has them, and the client sends them in vain.
_BOOKKEEPING = ("resource_version", "managed_fields")

_method: ContextVar[str] = ContextVar("method", default="")
_is_within_body: ContextVar[bool] = ContextVar("is_within_body", default=False)


class Call(NamedTuple):
    """What reading one reply needs of the client."""

    api: Any
    models: ModuleType
    """Where the client looks classes up by name."""
    stock_read: Callable[[Any, Any, Any], Any]
    strict: bool


def is_patching() -> bool:
    """Whether the body of a patch is being written. There, a null deletes."""
    return _method.get() == "PATCH"


def hook_surrounding_client() -> None:
    """A package that has replaced a client's `models` folder needs no install()."""
    package = __name__.rpartition(".")[0]
    client, _, folder = package.rpartition(".")
    api_client = getattr(sys.modules.get(f"{client}.api_client"), "ApiClient", None)
    if folder == "models" and hasattr(api_client, "_ApiClient__deserialize_model"):
        hook_reading(api_client, sys.modules[package])


def hook_reading(api_client: Any, models: ModuleType) -> None:
    if _MARK in vars(api_client):
        return
    setattr(api_client, _MARK, True)
    stock_read = api_client._ApiClient__deserialize_model
    stock_parse = api_client.deserialize

    @wraps(stock_parse)
    def parse(*arguments: Any, **options: Any) -> Any:
        return without_collecting(lambda: stock_parse(*arguments, **options))

    def read(self: Any, data: Any, model: Any) -> Any:
        if not isinstance(data, dict) or not hasattr(model, "__strict_replies__"):
            return stock_read(self, data, model)
        layout = model.__layout__
        strict = model.__strict_replies__ and not layout.is_other_kind(data)
        strict = strict and getattr(self.configuration, "client_side_validation", True)
        return layout.read_reply(data, Call(self, models, stock_read, strict))

    api_client.deserialize = parse
    api_client._ApiClient__deserialize_model = read
    for name in ("_ApiClient__call_api", "param_serialize"):
        if hasattr(api_client, name):
            setattr(api_client, name, _noting_method(getattr(api_client, name)))


def hook_sending(
    api_client: Any, catalog: Catalog, is_ours: Callable[[Any], bool]
) -> None:
    stock_write = api_client.sanitize_for_serialization

    @wraps(stock_write)
    def write(self: Any, obj: Any) -> Any:
        if is_ours(obj):
            return obj.to_wire()
        # Only a whole body goes by its kind: an owner reference names a kind too.
        if _is_within_body.get():
            return stock_write(self, obj)
        if isinstance(obj, dict):
            version = obj.get("apiVersion", obj.get("api_version"))
            if model := catalog.model_of(version, obj.get("kind")):
                obj = model.__layout__.write(_without_bookkeeping(obj))
        token = _is_within_body.set(True)
        try:
            return stock_write(self, obj)
        finally:
            _is_within_body.reset(token)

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
        token = _method.set(str(method).upper())
        try:
            return prepare(*arguments, **options)
        finally:
            _method.reset(token)

    return noting


def _without_bookkeeping(body: dict[str, Any]) -> dict[str, Any]:
    """Respelt, they would fail a copy, and a patch of an object that has moved on."""
    metadata = body.get("metadata")
    is_from_to_dict = isinstance(metadata, dict) and "self_link" in metadata
    if not is_from_to_dict or _method.get() not in ("POST", "PATCH"):
        return body
    kept = {k: v for k, v in body["metadata"].items() if k not in _BOOKKEEPING}
    return {**body, "metadata": kept}

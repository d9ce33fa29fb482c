"""Has the client's `ApiClient` send through the models, which lose nothing."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from functools import wraps
from types import ModuleType
from typing import Any

from ._catalog import Catalog
from ._hooks import REQUEST, Request, setting
from ._imports import after_import
from ._kinds import is_generated, kind_at, kind_of

_METHODS = {"create": "POST", "replace": "PUT", "patch": "PATCH"}

_is_written: ContextVar[bool] = ContextVar("is_written", default=False)
"""Whether the client is going through a body that already has its wire form."""


class Written(dict[str, Any]):
    """A body in its wire form. Every generated package knows it by its attribute."""

    is_wire_form = True


def wire_form(model: Any, method: str) -> dict[str, Any]:
    """A model from any generated package, as the body of a request."""
    # Each package tracks the request for itself, and only one is installed.
    with getattr(model.__layout__, "sending", nullcontext)(method):
        wire: dict[str, Any] = model.to_wire()
    return wire


def hook_sending(api_client: Any, catalog: Catalog, is_pydantic: bool) -> None:
    """Patch the `ApiClient` class so that models write their own bodies."""
    stock_write = api_client.sanitize_for_serialization

    @wraps(stock_write)
    def write(self: Any, obj: Any) -> Any:
        if is_generated(type(obj)) and not (is_pydantic and _has_own_to_dict(obj)):
            obj = wire_form(obj, REQUEST.get().method)
            # A subclass that overrides this method expects to see each value.
            if type(self).sanitize_for_serialization is write:
                return obj
        elif _is_written.get():
            # Only a whole body goes by its kind: an owner reference names a kind too.
            return stock_write(self, obj)
        elif isinstance(obj, dict) and (model := _model_of(obj, catalog)):
            obj = model.__layout__.write(obj)
        with setting(_is_written, True):
            return stock_write(self, obj)

    api_client.sanitize_for_serialization = write
    after_import("kubernetes.client.api.custom_objects_api", _hook_custom_objects)


def _has_own_to_dict(model: object) -> bool:
    """Client 37 sends a subclass's own `to_dict`, where there is one."""
    owner = next(
        (each for each in type(model).__mro__ if "to_dict" in vars(each)), None
    )
    return owner is not None and owner.__name__ != "ClientModel"


def _model_of(body: dict[Any, Any], catalog: Catalog) -> Any:
    """The class for a dict: that of its `kind`, or else that of the request's path."""
    if hasattr(body, "is_wire_form"):
        return None
    version = body.get("apiVersion", body.get("api_version"))
    if model := catalog.model_of(version, body.get("kind")):
        return model
    request = REQUEST.get()
    if body is not request.body or request.method not in _METHODS.values():
        return None
    kind = kind_at(catalog.package, request.path)
    if kind is None or body.get("kind") not in (None, kind.name):
        return None
    return catalog.model_for(kind.schema)


def _hook_custom_objects(module: ModuleType) -> None:
    api = module.CustomObjectsApi
    for name, call in list(vars(api).items()):
        if method := _METHODS.get(name.partition("_")[0]):
            setattr(api, name, _taking_models(call, method))


def _taking_models(call: Callable[..., Any], method: str) -> Callable[..., Any]:
    """Wraps a method of `CustomObjectsApi`, which is made for dicts."""
    position = list(inspect.signature(call).parameters).index("body")

    @wraps(call)
    def taking_models(*arguments: Any, **options: Any) -> Any:
        is_positional = position < len(arguments)
        model = arguments[position] if is_positional else options.get("body")
        if not is_generated(type(model)):
            return call(*arguments, **options)
        with setting(REQUEST, Request(method)):
            body = arguments[0].api_client.sanitize_for_serialization(model)
        is_whole = method != "PATCH" or "apply" in str(options.get("_content_type"))
        if is_whole and (kind := kind_of(model)):
            body = kind.stamp(body)
        if is_positional:
            arguments = (
                *arguments[:position],
                Written(body),
                *arguments[position + 1 :],
            )
        else:
            options["body"] = Written(body)
        # Client 37 checks the body by copying it into a plain dict.
        with setting(_is_written, True):
            return call(*arguments, **options)

    return taking_models

"""Has the client's `ApiClient` send through the models, which lose nothing."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cache, wraps
from types import ModuleType
from typing import Any, NamedTuple

from .. import PACKAGE
from ..models.catalog import Catalog
from ..models.codecs import ANY
from ..models.errors import ModelError
from ..models.hints import class_named
from ..models.layout import Layout
from .hooks import REQUEST, Request, hook_reading, hook_requests, is_apply, setting
from .imports import after_import
from .kinds import is_generated, kind_at, kind_of
from .nulls import free_form_nulls
from .patches import guard_against_old_values, is_from_server, json_patch

_CLIENTS = ("kubernetes.client", "kubernetes.aio.client", "kubernetes_asyncio.client")
_MARK = "_sends_generated_models"
_METHODS = {"create": "POST", "replace": "PUT", "patch": "PATCH"}

_is_written: ContextVar[bool] = ContextVar("is_written", default=False)
"""Whether the client is going through a body that already has its wire form."""


class Written(dict[str, Any]):
    """A body in its wire form. Every generated package knows it by its attribute."""

    is_wire_form = True


def wire_form(model: Any, method: str) -> dict[str, Any]:
    """A model from any generated package, as the body of a request."""
    sending = getattr(model.__layout__, "sending", None)
    # Each package tracks the request for itself, and only one is installed.
    with sending(method) if sending else nullcontext():
        wire: dict[str, Any] = model.to_wire()
    if not sending and method == "PATCH":
        _refuse_doubtful_nulls(model, wire)
    return wire


def _refuse_doubtful_nulls(model: Any, wire: dict[str, Any]) -> None:
    """A package without `client` does not remember which nulls it has read."""
    if not (wire.get("metadata") or {}).get("uid"):
        return
    if any(steps[-1] != "creationTimestamp" for steps in free_form_nulls(ANY, wire)):
        raise ModelError(
            f"a null in this {type(model).__name__} may be the server's own, which a "
            "patch would delete; send a partial(), or set `client` for its package"
        )


def hook_clients() -> None:
    """Have each Kubernetes client send these models whole, even without install()."""
    client, _, folder = PACKAGE.rpartition(".")
    api_client = getattr(sys.modules.get(f"{client}.api_client"), "ApiClient", None)
    if folder == "models" and hasattr(api_client, "_ApiClient__deserialize_model"):
        # The package has replaced the client's own folder, and needs no install().
        hook_reading(api_client, sys.modules[PACKAGE])
        if _MARK not in vars(api_client) or vars(api_client)[_MARK].catalog is None:
            hook_sending(api_client, class_named("_models"))
    _await_clients()


@cache
def _await_clients() -> None:
    for client in _CLIENTS:
        after_import(f"{client}.api_client", _hook_models_only)


def _hook_models_only(module: ModuleType) -> None:
    api_client = getattr(module, "ApiClient", None)
    if api_client and _MARK not in vars(api_client):
        hook_sending(api_client, None)


def hook_sending(api_client: Any, catalog: Catalog | None) -> None:
    """Patch the `ApiClient` class so that models write their own bodies.

    With a catalog, a dict of one of its kinds is respelt too.
    """
    stock_write = api_client.sanitize_for_serialization
    earlier = vars(api_client).get(_MARK)
    if earlier and earlier.catalog is catalog:
        return
    if earlier and earlier.catalog is None and earlier.write is stock_write:
        stock_write = stock_write.__wrapped__
    if not earlier or earlier.package != PACKAGE:
        hook_requests(api_client)
    is_pydantic = hasattr(api_client, "param_serialize")

    @wraps(stock_write)
    def write(self: Any, obj: Any) -> Any:
        if is_generated(type(obj)) and not (is_pydantic and _has_own_to_dict(obj)):
            obj = _model_body(obj)
            # A subclass that overrides this method expects to see each value.
            if type(self).sanitize_for_serialization is write:
                return obj
        elif _is_written.get() or catalog is None:
            # Only a whole body goes by its kind: an owner reference names a kind too.
            return stock_write(self, obj)
        elif isinstance(obj, dict):
            obj = _dict_body(obj, catalog)
        elif isinstance(obj, list | tuple):
            obj = _list_body(obj, catalog)
        with setting(_is_written, True):
            return stock_write(self, obj)

    api_client.sanitize_for_serialization = write
    setattr(api_client, _MARK, _Hook(PACKAGE, catalog, write))
    if catalog and api_client.__module__ == "kubernetes.client.api_client":
        after_import("kubernetes.client.api.custom_objects_api", _hook_custom_objects)
        after_import("kubernetes.dynamic.client", _hook_dynamic_client)


class _Hook(NamedTuple):
    """What a hooked `ApiClient` remembers, for whichever package comes next."""

    package: str
    catalog: Catalog | None
    write: Callable[[Any, Any], Any]


def _model_body(model: Any) -> dict[str, Any]:
    request, layout = REQUEST.get(), model.__layout__
    if request.method != "PATCH" or not isinstance(layout, Layout):
        return wire_form(model, request.method or "UNKNOWN")
    wire: dict[str, Any] = model.to_wire()
    if model is request.body:
        guard_against_old_values(model, wire, request.is_respelt)
    return wire


def _dict_body(body: dict[Any, Any], catalog: Catalog) -> Any:
    model = _model_of(body, catalog)
    if model is None:
        return body
    request = REQUEST.get()
    if not request.method:
        request = Request("UNKNOWN")
    request.is_from_server = is_from_server(body)
    with setting(REQUEST, request):
        wire = model.__layout__.write(body)
    if request.method == "PATCH":
        guard_against_old_values(body, wire, request.is_respelt)
    return wire


def _list_body(body: Sequence[Any], catalog: Catalog) -> Any:
    request = REQUEST.get()
    if body is not request.body or request.method != "PATCH":
        return body
    kind = kind_at(catalog.package, request.path)
    if kind is None:
        return body
    return json_patch(catalog.model_for(kind.schema).__layout__, body)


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
    if body is not request.body:
        return None
    if request.method == "DELETE":
        is_known = "V1DeleteOptions" in catalog.modules
        return catalog.load("V1DeleteOptions") if is_known else None
    kind = kind_at(catalog.package, request.path)
    if kind is None or body.get("kind") not in (None, kind.name):
        return None
    return catalog.model_for(kind.schema)


def _hook_custom_objects(module: ModuleType) -> None:
    api = module.CustomObjectsApi
    for name, call in list(vars(api).items()):
        if method := _METHODS.get(name.partition("_")[0]):
            setattr(api, name, _taking_models(call, method))


def _hook_dynamic_client(module: ModuleType) -> None:
    """It would send a model's `to_dict()`, in which each unset field is a null."""
    client = module.DynamicClient
    for name, method in {**_METHODS, "server_side_apply": "APPLY"}.items():
        if name in vars(client):
            setattr(client, name, _taking_models(vars(client)[name], method))


def _taking_models(call: Callable[..., Any], method: str) -> Callable[..., Any]:
    """Wraps a method that is made for dicts."""
    position = list(inspect.signature(call).parameters).index("body")

    @wraps(call)
    def taking_models(*arguments: Any, **options: Any) -> Any:
        is_positional = position < len(arguments)
        model = arguments[position] if is_positional else options.get("body")
        if not is_generated(type(model)):
            return call(*arguments, **options)
        content_type = options.get("_content_type") or options.get("content_type")
        purpose = "APPLY" if is_apply(content_type) else method
        api_client = vars(arguments[0]).get("api_client") or arguments[0].client
        with setting(REQUEST, Request(purpose, body=model)):
            body = api_client.sanitize_for_serialization(model)
        if purpose != "PATCH" and (kind := kind_of(model)):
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

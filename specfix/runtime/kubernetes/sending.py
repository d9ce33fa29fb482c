"""Patches the client's `ApiClient` so that this package's models write request bodies.

The client's own serializer would drop unknown fields and explicit nulls.

"The client" is the `kubernetes` package, or one of its async counterparts. A program
may import several generated packages, and each of them patches the same class.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, wraps
from types import ModuleType
from typing import Any, NamedTuple

from .. import PACKAGE
from ..import_hook import after_import
from ..models.catalog import Catalog
from ..models.hints import class_named
from .bodies import WireBody, write_dict, write_list, write_model
from .connection import is_pydantic_client
from .context import APPLY, REQUEST, Request, hook_requests, is_apply, setting
from .kinds import is_generated, kind_of
from .reading import hook_reading

_CLIENTS = ("kubernetes.client", "kubernetes.aio.client", "kubernetes_asyncio.client")
_HOOK = "_sends_generated_models"
_METHODS_BY_VERB = {"create": "POST", "replace": "PUT", "patch": "PATCH"}

_IS_WRITTEN: ContextVar[bool] = ContextVar("is_written", default=False)
"""Whether the client is going through a body that already has its wire form."""


class _Hook(NamedTuple):
    """A record left on a patched `ApiClient`, for the next package that patches it."""

    package: str
    catalog: Catalog | None
    """The package's classes, or None if the hook writes only models and no dicts."""
    write: Any
    """The wrapper of `sanitize_for_serialization`."""


def _hook_of(api_client: Any) -> _Hook | None:
    hook: _Hook | None = vars(api_client).get(_HOOK)
    return hook


def hook_clients() -> None:
    """Patch each Kubernetes client to send all fields, even without install()."""
    api_client = _enclosing_api_client()
    if api_client is not None:
        hook_reading(api_client, sys.modules[PACKAGE])
        hook = _hook_of(api_client)
        if hook is None or hook.catalog is None:
            # The package's `__init__` has its Catalog under this name.
            hook_sending(api_client, class_named("_models"))
    _hook_clients_once_imported()


def _enclosing_api_client() -> Any:
    """Return the `ApiClient` whose `models` folder this package is, if there is one."""
    client, _, folder = PACKAGE.rpartition(".")
    api_client = getattr(sys.modules.get(f"{client}.api_client"), "ApiClient", None)
    if folder == "models" and hasattr(api_client, "_ApiClient__deserialize_model"):
        return api_client
    return None


@cache
def _hook_clients_once_imported() -> None:
    for client in _CLIENTS:
        after_import(f"{client}.api_client", _hook_for_models_only)


def _hook_for_models_only(module: ModuleType) -> None:
    api_client = getattr(module, "ApiClient", None)
    if api_client is not None and _hook_of(api_client) is None:
        hook_sending(api_client, None)


def hook_sending(api_client: Any, catalog: Catalog | None) -> None:
    """Patch the `ApiClient` class so that models write their own bodies.

    With a catalog, a dict of one of its kinds also gets wire names for snake_case keys.
    """
    stock_write = api_client.sanitize_for_serialization
    earlier = _hook_of(api_client)
    if earlier is not None:
        if earlier.catalog is catalog:
            return
        is_outermost_wrapper = earlier.write is stock_write
        if earlier.catalog is None and is_outermost_wrapper:
            # The new hook does all that the earlier one did, so it takes its place.
            stock_write = stock_write.__wrapped__
    # Each package has its own `REQUEST`, and so needs this hook once.
    if earlier is None or earlier.package != PACKAGE:
        hook_requests(api_client)

    write = _writing_through_models(
        stock_write, catalog, is_pydantic_client(api_client)
    )
    api_client.sanitize_for_serialization = write
    setattr(api_client, _HOOK, _Hook(PACKAGE, catalog, write))

    if catalog is not None and api_client.__module__ == "kubernetes.client.api_client":
        after_import("kubernetes.client.api.custom_objects_api", _hook_custom_objects)
        after_import("kubernetes.dynamic.client", _hook_dynamic_client)


def _writing_through_models(
    stock_write: Callable[[Any, Any], Any], catalog: Catalog | None, is_pydantic: bool
) -> Callable[[Any, Any], Any]:
    """Wrap `sanitize_for_serialization`, which calls itself for each inner value."""

    @wraps(stock_write)
    def write(self: Any, obj: Any) -> Any:
        # From version 37, the client uses pydantic, and sends the result of a
        # subclass's own `to_dict`. So such a model is left to the client.
        if is_generated(type(obj)) and not (is_pydantic and _has_own_to_dict(obj)):
            obj = write_model(obj)
            # The result is final. It goes through the client's method below only for a
            # subclass that overrides the method, and so expects to see each value.
            is_overridden = type(self).sanitize_for_serialization is not write
            if not is_overridden:
                return obj
        elif _IS_WRITTEN.get() or catalog is None:
            # Only the top-level dict is looked up by its `kind`. A nested dict, such as
            # an owner reference, may have the `kind` of another object.
            return stock_write(self, obj)
        elif isinstance(obj, dict):
            obj = write_dict(obj, catalog)
        elif isinstance(obj, list | tuple):
            obj = write_list(obj, catalog)

        with setting(_IS_WRITTEN, True):
            return stock_write(self, obj)

    return write


def _has_own_to_dict(model: object) -> bool:
    for base in type(model).__mro__:
        if "to_dict" in vars(base):
            # By name, since each generated package has a ClientModel of its own.
            return base.__name__ != "ClientModel"
    return False


def _hook_custom_objects(module: ModuleType) -> None:
    api = module.CustomObjectsApi
    for name, function in list(vars(api).items()):
        verb = name.partition("_")[0]
        if verb in _METHODS_BY_VERB:
            setattr(api, name, _taking_models(function, _METHODS_BY_VERB[verb]))


def _hook_dynamic_client(module: ModuleType) -> None:
    """Make `DynamicClient` accept models.

    Unpatched, it sends a model's `to_dict()`, in which each unset field is a null.
    """
    client = module.DynamicClient
    methods = {**_METHODS_BY_VERB, "server_side_apply": APPLY}
    for name, method in methods.items():
        if name in vars(client):
            setattr(client, name, _taking_models(vars(client)[name], method))


def _taking_models(function: Callable[..., Any], method: str) -> Callable[..., Any]:
    """Wrap a method whose `body` is meant to be a dict, so that it takes a model."""
    body_position = list(inspect.signature(function).parameters).index("body")

    @wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        is_positional = body_position < len(arguments)
        model = arguments[body_position] if is_positional else keywords.get("body")
        if not is_generated(type(model)):
            return function(*arguments, **keywords)

        content_type = keywords.get("_content_type") or keywords.get("content_type")
        api = arguments[0]  # The method's `self`.
        body = _body_for(api, model, APPLY if is_apply(content_type) else method)

        new_arguments = list(arguments)
        if is_positional:
            new_arguments[body_position] = body
        else:
            keywords["body"] = body
        # From version 37, the client copies the body into a plain dict. That is no
        # longer a `WireBody`, so the variable must say that it is written already.
        with setting(_IS_WRITTEN, True):
            return function(*new_arguments, **keywords)

    return wrapper


def _body_for(api: Any, model: Any, method: str) -> WireBody:
    """Write a model for a `CustomObjectsApi` or a `DynamicClient`."""
    api_client = vars(api).get("api_client") or api.client
    with setting(REQUEST, Request(method, body=model)):
        body = api_client.sanitize_for_serialization(model)

    # The server demands `apiVersion` and `kind` in a whole object, but not in a patch.
    if method != "PATCH":
        kind = kind_of(model)
        if kind is not None:
            body = kind.stamp(body)
    return WireBody(body)

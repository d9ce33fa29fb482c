"""Tells the code that writes a body which request that body is for.

The same model is written differently for a create and for a patch, where a null
deletes. The client's `sanitize_for_serialization` is given only the body, so the rest
travels in a context variable.

"The client" is the `kubernetes` package. To respell a key is to turn its snake_case
name into its wire name, the name in JSON.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

# The methods of `ApiClient` that know the request, up to version 36 and from 37 on.
_PREPARING_METHODS = ("_ApiClient__call_api", "param_serialize")

# A request's method is an HTTP method, or one of these three.
APPLY = "APPLY"
"""A server-side apply. It is sent as a PATCH, but a null in it deletes nothing."""
UNKNOWN_METHOD = "UNKNOWN"
"""A program has the client write a body, and may then send that with any method."""
NO_REQUEST = ""
"""The client is not involved, as when a program calls `to_wire()`."""


class Request:
    """The request that a body is written for, and what the body has shown so far."""

    def __init__(
        self, method: str = NO_REQUEST, path: str = "", body: object = None
    ) -> None:
        self.method = method
        self.path = path
        self.body = body
        self.has_dump = False
        """Whether the body contains the result of a model's `to_dict()`."""
        self.is_respelt = False
        """Whether the body has a key that the server would ignore unless respelt."""
        self.is_from_server = False
        """Whether the body is a dict that a server sent, and so has wire names."""


# A mutable default is safe here: no code sets the flags if the method is NO_REQUEST.
REQUEST: ContextVar[Request] = ContextVar("request", default=Request())  # noqa: B039


@contextmanager
def setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    """Give a context variable a value until the `with` block ends."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def may_be_patch() -> bool:
    """Whether a null in the body that is being written could delete something."""
    return REQUEST.get().method in ("PATCH", UNKNOWN_METHOD)


def is_apply(content_type: object) -> bool:
    """Whether a PATCH is a server-side apply, where a null is a value."""
    return "apply-patch" in str(content_type)


def hook_requests(api_client: Any) -> None:
    """Patch the `ApiClient` class so that it sets `REQUEST` for each request."""
    for name in _PREPARING_METHODS:
        if hasattr(api_client, name):
            setattr(api_client, name, _with_request_set(getattr(api_client, name)))


def _with_request_set(prepare: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method of the client that prepares a request."""
    parameters = list(inspect.signature(prepare).parameters)
    if "method" not in parameters:
        return prepare

    def request_of(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Request:
        positional = dict(zip(parameters, arguments, strict=False))
        return _request_from(positional | keywords)

    @wraps(prepare)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        with setting(REQUEST, request_of(arguments, keywords)):
            return prepare(*arguments, **keywords)

    @wraps(prepare)
    async def async_wrapper(*arguments: Any, **keywords: Any) -> Any:
        with setting(REQUEST, request_of(arguments, keywords)):
            return await prepare(*arguments, **keywords)

    if inspect.iscoroutinefunction(prepare):
        return async_wrapper
    return wrapper


def _request_from(arguments: Mapping[str, Any]) -> Request:
    method = str(arguments.get("method")).upper()
    headers = arguments.get("header_params") or {}
    if is_apply(headers.get("Content-Type")):
        method = APPLY

    # In the paths of `CustomObjectsApi`, these parameters tell the kind.
    path = str(arguments.get("resource_path"))
    path_parameters = arguments.get("path_params") or {}
    for name in ("group", "version", "plural"):
        if name in path_parameters:
            path = path.replace("{" + name + "}", str(path_parameters[name]))

    return Request(method, path, arguments.get("body"))

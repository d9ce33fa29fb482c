"""Has the client's `ApiClient` read through the models, and say what it sends."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from types import ModuleType
from typing import Any, NamedTuple

from ..models.collector import without_collecting

_MARK = "_reads_generated_models"


class Request:
    """What a body is being written for."""

    def __init__(self, method: str = "", path: str = "", body: object = None) -> None:
        self.method = method
        """That of HTTP, or APPLY, or UNKNOWN for a dict that may be sent in any way."""
        self.path = path
        self.body = body
        self.has_dump = False
        """Whether a `to_dict()` was met in the body."""
        self.is_respelt = False
        """Whether it has a snake_case key whose value could change the object."""
        self.is_from_server = False
        """Whether the body is a dict that a server sent, and so has wire names."""


REQUEST: ContextVar[Request] = ContextVar("request", default=Request())  # noqa: B039
_is_reading_reply: ContextVar[bool] = ContextVar("is_reading_reply", default=False)


class Call(NamedTuple):
    """What reading one reply needs of the client."""

    api: Any
    models: ModuleType
    """Where the client looks classes up by name."""
    stock_read: Callable[[Any, Any, Any], Any]
    strict: bool
    is_reply: bool
    """False for a dict that a program hands in. Its Nones mean no more than absence."""


def may_be_patch() -> bool:
    """Whether a null in the body that is being written could delete something."""
    return REQUEST.get().method in ("PATCH", "UNKNOWN")


def is_apply(content_type: object) -> bool:
    """Whether a PATCH is a server-side apply, where a null is a value."""
    return "apply-patch" in str(content_type)


def hook_reading(api_client: Any, models: ModuleType) -> None:
    """Patch the `ApiClient` class, once, so that models read their own replies."""
    if _MARK in vars(api_client):
        return
    setattr(api_client, _MARK, True)
    stock_read = api_client._ApiClient__deserialize_model
    stock_parse = api_client.deserialize

    @wraps(stock_parse)
    def parse(*arguments: Any, **options: Any) -> Any:
        with setting(_is_reading_reply, True):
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


def hook_requests(api_client: Any) -> None:
    """Patch the `ApiClient` class so that `REQUEST` says what a body is for."""
    for name in ("_ApiClient__call_api", "param_serialize"):
        if hasattr(api_client, name):
            setattr(api_client, name, _noting_request(getattr(api_client, name)))


def _noting_request(prepare: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps the function that has a body serialized, but does not say what for."""
    names = list(inspect.signature(prepare).parameters)
    if "method" not in names:
        return prepare

    def request_of(arguments: tuple[Any, ...], options: dict[str, Any]) -> Request:
        given = dict(zip(names, arguments, strict=False)) | options
        path, values = str(given.get("resource_path")), given.get("path_params") or {}
        for key in ("group", "version", "plural"):
            if key in values:
                path = path.replace(f"{{{key}}}", str(values[key]))
        method = str(given.get("method")).upper()
        if is_apply((given.get("header_params") or {}).get("Content-Type")):
            method = "APPLY"
        return Request(method, path, given.get("body"))

    @wraps(prepare)
    def noting(*arguments: Any, **options: Any) -> Any:
        with setting(REQUEST, request_of(arguments, options)):
            return prepare(*arguments, **options)

    @wraps(prepare)
    async def noting_async(*arguments: Any, **options: Any) -> Any:
        with setting(REQUEST, request_of(arguments, options)):
            return await prepare(*arguments, **options)

    return noting_async if inspect.iscoroutinefunction(prepare) else noting


@contextmanager
def setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    """Give a context variable a value for a while."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)

"""Requests through the official `ApiClient`, with its credentials and its errors.

The numbers 36 and 37 are major versions of the `kubernetes` package.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

from .server_warnings import pass_on_warnings

JSON = "application/json"

_SECONDS_OF_GRACE = 30
"""How much longer than a stream's duration to wait before timing out."""
_ASYNC_CLIENTS = ("kubernetes.aio", "kubernetes_asyncio")


class Connection:
    """Hides how the versions of the client differ in sending a request."""

    def __init__(self, api_client: Any, timeout: float | None) -> None:
        if api_client is not None and not _is_blocking_client(api_client):
            given = f"{type(api_client).__module__}.{type(api_client).__name__}"
            raise TypeError(f"expected kubernetes.client.ApiClient, got {given}")
        self._given_client = api_client
        self._timeout = timeout

    @cached_property
    def _api(self) -> Any:
        """The `ApiClient`. It is made on first use, so a kubeconfig may load late."""
        return self._given_client or import_module("kubernetes.client").ApiClient()

    def fetch(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        content_type: str = JSON,
    ) -> Any:
        """Return the parsed reply. Raises the client's ApiException for an error."""
        reply = self._send(method, path, query or {}, body, content_type, self._timeout)
        return json.loads(reply.data)

    def stream(self, path: str, query: Mapping[str, object], seconds: int) -> Any:
        """Return urllib3's unread response to a GET that lasts up to `seconds`."""
        return self._send("GET", path, query, None, JSON, seconds + _SECONDS_OF_GRACE)

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object],
        body: object,
        content_type: str,
        read_timeout: float | None,
    ) -> Any:
        query_params = []
        for name, value in query.items():
            if value is not None:
                query_params.append((name, value))
        request = {
            "resource_path": path,
            "method": method,
            "query_params": query_params,
            "header_params": {"Accept": JSON, "Content-Type": content_type},
            "body": body,
            "auth_settings": ["BearerToken"],
        }

        timeouts = None
        if read_timeout:
            timeouts = (self._timeout, read_timeout)

        if is_pydantic_client(self._api):
            response = _send_from_37(self._api, request, timeouts)
        else:
            response = _send_up_to_36(self._api, request, timeouts)
        pass_on_warnings(response)
        return response


def _send_up_to_36(api: Any, request: dict[str, Any], timeouts: object) -> Any:
    return api.call_api(
        **request,
        _preload_content=False,
        _return_http_data_only=True,
        _request_timeout=timeouts,
    )


def _send_from_37(api: Any, request: dict[str, Any], timeouts: object) -> Any:
    reply = api.call_api(*api.param_serialize(**request), _request_timeout=timeouts)
    if reply.status >= 300:
        text = reply.read().decode(errors="replace")
        # This raises the subclass for the status.
        api_exception().from_response(http_resp=reply, body=text, data=None)
    return reply.response


def _is_blocking_client(api_client: Any) -> bool:
    is_async = type(api_client).__module__.startswith(_ASYNC_CLIENTS)
    return hasattr(api_client, "call_api") and not is_async


def is_pydantic_client(api_client: Any) -> bool:
    """Whether an `ApiClient`, or its class, is that of version 37 or later."""
    return hasattr(api_client, "param_serialize")


def api_exception() -> Any:
    """Return the class of the client's errors."""
    return import_module("kubernetes.client.exceptions").ApiException

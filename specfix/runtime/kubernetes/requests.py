"""Requests through the official `ApiClient`, with its credentials and its errors."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cached_property
from importlib import import_module
from typing import Any

from .server_warnings import pass_on_warnings

_JSON = "application/json"
_SECONDS_OF_GRACE = 30
_ASYNC_CLIENTS = ("kubernetes.aio", "kubernetes_asyncio")


class Connection:
    """Hides how the versions of the client differ in sending a request."""

    def __init__(self, api_client: Any, timeout: float | None) -> None:
        call = getattr(api_client, "call_api", None)
        is_async = type(api_client).__module__.startswith(_ASYNC_CLIENTS)
        if api_client is not None and (call is None or is_async):
            found = f"{type(api_client).__module__}.{type(api_client).__name__}"
            raise TypeError(f"expected kubernetes.client.ApiClient, got {found}")
        self._given = api_client
        self._timeout = timeout

    @cached_property
    def _api(self) -> Any:
        """Made on first use, so a program may load its kubeconfig after `resource`."""
        return self._given or import_module("kubernetes.client").ApiClient()

    def fetch(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        content_type: str = _JSON,
    ) -> Any:
        """The parsed reply. Raises the client's ApiException for an error."""
        reply = self._send(method, path, query or {}, body, content_type, self._timeout)
        return json.loads(reply.data)

    def stream(self, path: str, query: Mapping[str, object], seconds: int) -> Any:
        """urllib3's response to a GET, still unread. It may be silent for so long."""
        return self._send("GET", path, query, None, _JSON, seconds + _SECONDS_OF_GRACE)

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object],
        body: object,
        content_type: str,
        read_timeout: float | None,
    ) -> Any:
        request = {
            "resource_path": path,
            "method": method,
            "query_params": [(k, v) for k, v in query.items() if v is not None],
            "header_params": {"Accept": _JSON, "Content-Type": content_type},
            "body": body,
            "auth_settings": ["BearerToken"],
        }
        api = self._api
        timeout = read_timeout and (self._timeout, read_timeout)
        if not hasattr(api, "param_serialize"):
            reply = api.call_api(
                **request,
                _preload_content=False,
                _return_http_data_only=True,
                _request_timeout=timeout,
            )
            pass_on_warnings(reply)
            return reply
        reply = api.call_api(*api.param_serialize(**request), _request_timeout=timeout)
        if reply.status >= 300:
            text = reply.read().decode(errors="replace")
            api_exception().from_response(http_resp=reply, body=text, data=None)
        pass_on_warnings(reply)
        return reply.response


def as_yaml(wire: object) -> bytes:
    """JSON that is YAML too. The server's parser refuses an emoji as two escapes."""
    text = json.dumps(wire, ensure_ascii=False)
    return re.sub("[\x7f-\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text).encode()


def api_exception() -> Any:
    """The class of the client's errors."""
    return import_module("kubernetes.client.exceptions").ApiException

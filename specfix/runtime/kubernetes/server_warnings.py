"""Turns an API server's `Warning` headers into Python warnings."""

from __future__ import annotations

import re
from functools import wraps
from typing import Any

from ..models.warning import warn_program

# For example: 299 - "unknown field \"spec.size\""
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
_HAS_WARNED = "_has_warned"


def pass_on_warnings(reply: Any) -> None:
    """Give a Python warning for each `Warning` header of a reply, once."""
    response = _urllib3_response(reply)
    header = getattr(response, "headers", {}).get("Warning")
    if not isinstance(header, str) or _HAS_WARNED in vars(response):
        return

    setattr(response, _HAS_WARNED, True)
    for quoted in _WARNING.findall(header):
        text = re.sub(r"\\(.)", r"\1", quoted)
        warn_program(f"The API server warns: {text}")


def _urllib3_response(reply: Any) -> Any:
    # The client may have wrapped it, under a name that depends on its version.
    for name in ("urllib3_response", "response"):
        if hasattr(reply, name):
            return getattr(reply, name)
    return reply


def hook_warnings(rest_client: Any) -> None:
    """Patch the `RESTClientObject` class, which would drop the warnings of a write."""
    stock_request = rest_client.request

    @wraps(stock_request)
    def request(self: Any, method: str, *arguments: Any, **keywords: Any) -> Any:
        reply = stock_request(self, method, *arguments, **keywords)
        if method.upper() != "GET":
            pass_on_warnings(reply)
        return reply

    rest_client.request = request

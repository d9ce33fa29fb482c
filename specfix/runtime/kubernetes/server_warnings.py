"""Passes on what an API server warns of, such as a field that it has dropped."""

from __future__ import annotations

import re
from functools import wraps
from typing import Any

from ..models.spelling import warn_program

_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')
_MARK = "_has_warned"


def pass_on_warnings(reply: Any) -> None:
    """Warn of each `Warning` header of a reply, once."""
    # The client wraps urllib3's response, under a name that depends on its version.
    reply = getattr(reply, "urllib3_response", getattr(reply, "response", reply))
    header = getattr(reply, "headers", {}).get("Warning")
    if not isinstance(header, str) or _MARK in vars(reply):
        return
    setattr(reply, _MARK, True)
    for quoted in _WARNING.findall(header):
        text = re.sub(r"\\(.)", r"\1", quoted)
        warn_program(f"The API server warns: {text}")


def hook_warnings(rest_client: Any) -> None:
    """Patch the `RESTClientObject` class, which would drop the warnings of a write."""
    stock_request = rest_client.request

    @wraps(stock_request)
    def request(self: Any, method: str, *arguments: Any, **options: Any) -> Any:
        reply = stock_request(self, method, *arguments, **options)
        if method.upper() != "GET":
            pass_on_warnings(reply)
        return reply

    rest_client.request = request

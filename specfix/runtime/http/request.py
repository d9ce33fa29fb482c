"""From a method's arguments to a URL, headers and a body."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from ..models.codecs import Policy
from ..models.errors import ModelError
from ..models.formats import as_file
from ..models.json_text import dumps
from .bodies import Payload, payload_for
from .spec import Operation, Parameter, codec_of
from .styles import (
    checked_headers,
    escape,
    escape_cookie,
    escape_unreserved,
    spell_header,
    spell_pairs,
    spell_path,
    wire_value,
)

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Call(NamedTuple):
    """An operation, and the arguments that its method was given."""

    operation: Operation
    arguments: Mapping[str, Any]


class Draft(NamedTuple):
    """A request that still lacks its credentials."""

    url: str
    headers: dict[str, str]
    cookies: list[str]
    payload: Payload


def draft_of(call: Call, server: str, is_async: bool) -> Draft:
    """Raises ValueError or ModelError if an argument cannot be sent."""
    operation, arguments = call
    path: dict[str, str] = {}
    query, cookies, headers, form = [], [], {}, {}
    for parameter in operation.parameters:
        if (value := arguments[parameter.name]) is None:
            continue
        name, place, key, style, explode, allow_reserved, _ = parameter
        key = key or name
        if place == "form":
            form[key] = as_file(value)
            continue
        value = _wire(parameter, value)
        if place == "path":
            path[key] = spell_path(key, value, style, bool(explode))
        elif place == "header":
            headers[key] = spell_header(value, style, bool(explode))
        elif value not in ([], {}):
            escaped = escape_unreserved if allow_reserved else escape
            escaped = escape_cookie if place == "cookie" else escaped
            pairs = spell_pairs(key, value, style, explode is not False, escaped)
            spelt = [f"{name}={text}" for name, text in pairs]
            query += spelt if place == "query" else []
            cookies += spelt if place == "cookie" else []
    segments, fixed_query = _template(operation.path)
    url = server + "/".join(
        [_segment(s, path) if len(s) > 1 else s[0] for s in segments]
    )
    if query or fixed_query:
        url += "?" + "&".join([*fixed_query, *query])
    payload = _payload(call, form, is_async) if operation.bodies else Payload({})
    headers = payload.headers | headers
    return Draft(url, headers and checked_headers(headers), cookies, payload)


def _wire(parameter: Parameter, value: Any) -> Any:
    if parameter.type:
        codec = codec_of(parameter.type)
        try:
            value = codec.write(codec.take(value, Policy()))
        except ModelError as error:
            raise error.by_program() from None
    value = wire_value(value)
    return dumps(value) if parameter.style == "json" else value


def _payload(call: Call, form: dict[str, Any], is_async: bool) -> Payload:
    body = call.arguments["body"]
    if form or (
        body is None and any(p.place == "form" for p in call.operation.parameters)
    ):
        whole = body.to_wire() if hasattr(body, "to_wire") else body
        if not isinstance(whole, Mapping | None):
            raise TypeError("beside form fields, `body` must be a model or a dict")
        body = {**(whole or {}), **form}
    if body is None:
        return Payload({})
    content_type = call.arguments.get("content_type")
    return payload_for(call.operation.bodies, body, content_type, is_async)


@cache
def _template(path: str) -> tuple[list[list[str]], list[str]]:
    """A path's segments, and any query that the spec wrote into it.

    In each segment, text and the names of placeholders take turns.
    """
    path, _, query = path.partition("#")[0].partition("?")
    segments = [
        _PLACEHOLDER.split(each) for each in f"/{path.removeprefix('/')}".split("/")
    ]
    for parts in segments:
        parts[::2] = [quote(text, safe="%!$&'()*+,;=:@") for text in parts[::2]]
    return segments, [each for each in query.split("&") if each and "{" not in each]


def _segment(parts: list[str], values: dict[str, str]) -> str:
    names, pieces = parts[1::2], parts.copy()
    pieces[1::2] = given = [values.get(name, "") for name in names]
    text = "".join(pieces)
    # No escaping keeps these in their place: servers and proxies resolve `%2E%2E` too.
    if text in ("", ".", "..") or not all(given):
        raise ValueError(f"`{names[0]}` is part of the path, and cannot be {text!r}")
    return text

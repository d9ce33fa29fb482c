"""From a method's arguments to a URL, headers and a body."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from ..models.formats import as_file
from ..models.json_text import dumps
from .bodies import Payload, checked_value, payload_for
from .spec import Operation, Parameter, codec_of
from .styles import (
    Escape,
    checked_headers,
    escape_all,
    escape_allowing_reserved,
    escape_cookie,
    header_text,
    path_text,
    styled_pairs,
    wire_value,
)

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


class Call(NamedTuple):
    """An operation, and the arguments that its method was given."""

    operation: Operation
    arguments: Mapping[str, Any]


class Draft(NamedTuple):
    """A request that still lacks its credentials."""

    method: str
    url: str
    headers: dict[str, str]
    cookies: list[str]
    """Each as `name=value`."""
    payload: Payload


class _Segment(NamedTuple):
    """A path's segment, such as `v{major}.json`."""

    start: str
    """The text before the first placeholder."""
    placeholders: list[tuple[str, str]]
    """The name of each placeholder, and the text that follows it."""


class _PathTemplate(NamedTuple):
    segments: list[_Segment]
    query: list[str]
    """Some specs write a query into the path, as in `/messages?beta=true`."""


def draft_of(call: Call, server: str, is_async: bool) -> Draft:
    """The request for a call. Raises ValueError or ModelError for a bad argument."""
    template = _parse_path(call.operation.path)
    path_values = {}
    query = template.query.copy()
    headers = {}
    cookies = []
    form_fields = {}

    for parameter in call.operation.parameters:
        value = call.arguments[parameter.name]
        if value is None:
            continue
        key = parameter.wire_name
        if parameter.place == "form":
            form_fields[key] = as_file(value)
            continue

        value = _wire_argument(parameter, value)
        # In a path or a header, `explode` is false by default.
        explode = bool(parameter.explode)
        if parameter.place == "path":
            path_values[key] = path_text(key, value, parameter.style, explode)
        elif parameter.place == "header":
            headers[key] = header_text(value, parameter.style, explode)
        elif parameter.place == "cookie":
            cookies += _pairs(parameter, key, value, escape_cookie)
        elif parameter.allow_reserved:
            query += _pairs(parameter, key, value, escape_allowing_reserved)
        else:
            query += _pairs(parameter, key, value, escape_all)

    url = server
    for segment in template.segments:
        url += "/" + _fill(segment, path_values)
    if query:
        url += "?" + "&".join(query)

    payload = _payload(call, form_fields, is_async)
    headers = checked_headers(payload.headers | headers)
    return Draft(call.operation.method, url, headers, cookies, payload)


def _wire_argument(parameter: Parameter, value: Any) -> Any:
    """An argument as JSON data, or as JSON text if its parameter's style is "json"."""
    if parameter.type:
        codec = codec_of(parameter.type)
        value = codec.write(checked_value(codec, value))
    value = wire_value(value)
    if parameter.style == "json":
        return dumps(value)
    return value


def _pairs(parameter: Parameter, key: str, value: Any, escape: Escape) -> list[str]:
    """Each `name=value` that an argument adds to the query or to the cookies."""
    if value in ([], {}):
        return []
    explode = parameter.explode
    if explode is None:
        explode = True  # The default for a query or a cookie.
    pairs = styled_pairs(key, value, parameter.style, explode, escape)
    return [f"{name}={text}" for name, text in pairs]


def _payload(call: Call, form_fields: dict[str, Any], is_async: bool) -> Payload:
    operation = call.operation
    if not operation.bodies:
        return Payload({})

    # In Swagger 2, form fields are parameters. The caller may give them as arguments,
    # in `body`, or both.
    body = call.arguments["body"]
    if body is None:
        if not any(parameter.place == "form" for parameter in operation.parameters):
            return Payload({})
        body = form_fields
    elif form_fields:
        if hasattr(body, "to_wire"):
            body = body.to_wire()
        if not isinstance(body, Mapping):
            raise TypeError("beside form fields, `body` must be a model or a dict")
        body = {**body, **form_fields}

    content_type = call.arguments.get("content_type")
    return payload_for(operation.bodies, body, content_type, is_async)


@cache
def _parse_path(path: str) -> _PathTemplate:
    without_fragment = path.partition("#")[0]
    path, _, query = without_fragment.partition("?")

    segments = []
    for segment in path.removeprefix("/").split("/"):
        # The split gives fixed text at even indexes, and names at odd ones.
        pieces = _PLACEHOLDER.split(segment)
        texts = [quote(text, safe="%!$&'()*+,;=:@") for text in pieces[0::2]]
        names = pieces[1::2]
        segments.append(_Segment(texts[0], list(zip(names, texts[1:], strict=True))))

    # A pair with a placeholder, such as `id={id}`, has no fixed value to send.
    fixed_pairs = [pair for pair in query.split("&") if pair and "{" not in pair]
    return _PathTemplate(segments, fixed_pairs)


def _fill(segment: _Segment, values: dict[str, str]) -> str:
    """Return a segment with its placeholders filled in.

    Raises ValueError for an empty value, `.` or `..`, which would lead to another path.
    """
    text = segment.start
    if not segment.placeholders:
        return text

    for name, following in segment.placeholders:
        value = values.get(name, "")
        if not value:
            raise ValueError(f"`{name}` is part of the path, and cannot be ''")
        text += value + following

    # Escaping the dots would not help: servers and proxies resolve `%2E%2E` too.
    if text in (".", ".."):
        name, _ = segment.placeholders[0]
        raise ValueError(f"`{name}` is part of the path, and cannot be {text!r}")
    return text

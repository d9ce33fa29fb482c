"""Values as the text of a path, a query, a header, a cookie or a form.

The styles are OpenAPI's. With `form`, the list `["a", "b"]` is `key=a,b`, or
`key=a&key=b` if it is exploded.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeAlias
from urllib.parse import quote

from ..models.json_text import dumps
from ..models.values import SCALARS, to_json

Escape: TypeAlias = Callable[[str], str]

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def escape_all(text: str) -> str:
    """Escape text so that it means only itself, wherever it stands in a URL."""
    # Most values need no escaping, and this check is faster than `quote`.
    if text.isascii() and text.isalnum():
        return text
    return quote(text, safe="")


def escape_allowing_reserved(text: str) -> str:
    """Escape for `allowReserved`, which keeps `/` and `:`, but not `&` or `#`."""
    escaped = quote(text, safe="%:/?@!$'()*,")
    return re.sub("%(?![0-9A-Fa-f]{2})", "%25", escaped)


def escape_cookie(text: str) -> str:
    """Escape only what a cookie cannot hold, since few servers unescape one."""
    return quote(text, safe="!#$%&'()*+/:<=>?@[]^`{|}")


def wire_value(value: Any) -> Any:
    """A program's value as JSON data. It may hold dates, enums and models."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise ValueError("a datetime needs a time zone, such as timezone.utc")
    if isinstance(value, list | tuple | set | frozenset | range | Iterator):
        return [wire_value(item) for item in value]
    return to_json(value)


def text_of(value: Any) -> str:
    """One value as text. An object or a list becomes JSON."""
    if isinstance(value, bool | dict | list):
        return dumps(value)
    if isinstance(value, bytes):
        return value.decode()
    if value is None:
        return ""
    return str(value)


def path_text(key: str, value: Any, style: str, explode: bool) -> str:
    """The text that takes the place of `{key}` in a path."""
    if style == "label":
        separator = "." if explode else ","
        return "." + _joined(value, explode, escape_all, separator)

    if style == "matrix":
        segment = ""
        for name, text in styled_pairs(key, value, "form", explode, escape_all):
            segment += f";{name}={text}" if text else f";{name}"
        return segment

    return _joined(value, explode, escape_all, _separator(style, escape_all))


def header_text(value: Any, style: str, explode: bool) -> str:
    """The value of a header."""
    return _joined(value, explode, str, _separator(style, str))


def styled_pairs(
    key: str, value: Any, style: str, explode: bool, escape: Escape
) -> list[tuple[str, str]]:
    """The escaped names and values that a value adds to a query, cookie or form."""
    pairs = []
    if style == "deepObject":
        for name, item in nested_keys(key, value):
            pairs.append((escape(name), escape(text_of(item))))
    elif explode and isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, dict):
                item = dumps(item)
            if item is not None:
                pairs += styled_pairs(name, item, "form", True, escape)
    elif explode and isinstance(value, list):
        for item in value:
            pairs.append((escape(key), escape(text_of(item))))
    else:
        text = _joined(value, False, escape, _separator(style, escape))
        pairs.append((escape(key), text))
    return pairs


def nested_keys(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each scalar within a value, under a key such as `items[0][price]`.

    An empty list or object counts as an empty string.
    """
    if not isinstance(value, dict | list):
        yield key, value
    elif not value:
        yield key, ""
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from nested_keys(f"{key}[{name}]", item)
    else:
        for index, item in enumerate(value):
            yield from nested_keys(f"{key}[{index}]", item)


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers with their names in lower case. Raises if one cannot be sent."""
    checked = {}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("the name of a header has a character that it may not")
        # The value stays out of the message, since it may be a secret.
        if not isinstance(value, str) or _CONTROL_CHARACTER.search(value):
            raise ValueError(f"the header {name} must be text, with no line break")
        checked[name.lower()] = value.strip(" \t")
    return checked


def _separator(style: str, escape: Escape) -> str:
    if style in _SEPARATORS:
        return escape(_SEPARATORS[style])
    return ","


def _joined(value: Any, explode: bool, escape: Escape, separator: str) -> str:
    """A value without its own name, such as `a,b`, `R,1,G,2` or `R=1,G=2`."""
    if isinstance(value, list):
        return separator.join(escape(text_of(item)) for item in value)

    if isinstance(value, dict):
        equals = "=" if explode else separator
        entries = []
        for name, item in value.items():
            entries.append(escape(str(name)) + equals + escape(text_of(item)))
        return separator.join(entries)

    if type(value) is str:
        return escape(value)
    return escape(text_of(value))

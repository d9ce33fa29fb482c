"""Values as the text of a path, a query, a header, a cookie or a form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

from ..models.json_text import dumps
from ..models.values import SCALARS, to_json

_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def escape(text: str) -> str:
    """Text that means nothing but itself, wherever it stands in a URL."""
    return text if text.isascii() and text.isalnum() else quote(text, safe="")


def escape_unreserved(text: str) -> str:
    """For `allowReserved`. What would end the value is escaped all the same."""
    return re.sub("%(?![0-9A-Fa-f]{2})", "%25", quote(text, safe="%:/?@!$'()*,"))


def escape_cookie(text: str) -> str:
    """Few servers unescape a cookie, so only what it cannot hold is escaped."""
    return quote(text, safe="!#$%&'()*+/:<=>?@[]^`{|}")


def wire_value(value: Any) -> Any:
    """A program's value as JSON: dates, enums and models too."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, datetime) and value.utcoffset() is None:
        raise ValueError("a datetime needs a time zone, such as timezone.utc")
    is_collection = isinstance(value, list | tuple | set | frozenset | range | Iterator)
    return [wire_value(each) for each in value] if is_collection else to_json(value)


def text_of(value: Any) -> str:
    """One value as text. An object or a list within another is JSON."""
    if isinstance(value, bool | dict | list):
        return dumps(value)
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)


def spell_simple(
    value: Any, explode: bool, escaped: Callable[[str], str], separator: str = ","
) -> str:
    """The style `simple`, which has no name in it."""
    if type(value) is str:
        return escaped(value)
    if isinstance(value, dict):
        pairs = [(escaped(str(k)), escaped(text_of(v))) for k, v in value.items()]
        return separator.join(("=" if explode else separator).join(p) for p in pairs)
    items = value if isinstance(value, list) else [value]
    return separator.join(escaped(text_of(item)) for item in items)


def spell_path(key: str, value: Any, style: str, explode: bool) -> str:
    """What takes the place of `{key}`."""
    if style == "label":
        return "." + spell_simple(value, explode, escape, "." if explode else ",")
    if style == "matrix":
        pairs = spell_pairs(key, value, "form", explode, escape)
        return "".join(
            f";{name}={text}" if text else f";{name}" for name, text in pairs
        )
    separator = escape(_SEPARATORS[style]) if style in _SEPARATORS else ","
    return spell_simple(value, explode, escape, separator)


def spell_header(value: Any, style: str, explode: bool) -> str:
    """The value of a header."""
    return spell_simple(value, explode, str, _SEPARATORS.get(style, ","))


def spell_pairs(
    key: str, value: Any, style: str, explode: bool, escaped: Callable[[str], str]
) -> list[tuple[str, str]]:
    """The names and values of a query, a cookie or a form, both escaped."""
    if style == "deepObject":
        return [(escaped(k), escaped(text_of(v))) for k, v in nested_keys(key, value)]
    if explode and isinstance(value, dict):
        return [
            pair
            for name, item in value.items()
            if item is not None
            for pair in spell_pairs(name, _flat(item), "form", True, escaped)
        ]
    if explode and isinstance(value, list):
        return [(escaped(key), escaped(text_of(item))) for item in value]
    separator = escaped(_SEPARATORS[style]) if style in _SEPARATORS else ","
    return [(escaped(key), spell_simple(value, False, escaped, separator))]


def nested_keys(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Keys such as `items[0][price]`. An empty list or object is an empty value."""
    if not isinstance(value, dict | list):
        yield key, value
    elif not value:
        yield key, ""
    else:
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        for name, item in entries:
            yield from nested_keys(f"{key}[{name}]", item)


def checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Headers by their names in lower case. Raises if one could be split in two."""
    checked = {}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("the name of a header has a character that it may not")
        # The value stays out of the message, since it may be a secret.
        if not isinstance(value, str) or _CONTROL.search(value):
            raise ValueError(f"the header {name} must be text, with no line break")
        checked[name.lower()] = value.strip(" \t")
    return checked


def _flat(value: Any) -> Any:
    return dumps(value) if isinstance(value, dict) else value

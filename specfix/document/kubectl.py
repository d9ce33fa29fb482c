"""YAML as Kubernetes reads it: version 1.1, in the dialect of Go's yaml package."""

import re

from specfix.document.limits import MAX_DIGITS
from specfix.document.numbers import SpeltInt, read_float
from specfix.document.values import Json, list_at, text_at, value_at

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "off", "Off", "OFF"), False),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(
    r"[-+]?(?:(?P<octal>0[0-7]*)|[1-9][0-9]*|0[bB][01]+|0[oO][0-7]+|0[xX][0-9a-fA-F]+)"
)
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


def is_kubernetes(data: Json) -> bool:
    """Whether a document is an object, a list of objects, or a watch event."""
    candidates = (data, value_at(data, ("object",)), *list_at(data)[:1])
    return any(text_at(each, "apiVersion") and text_at(each, "kind") for each in candidates)


def kubectl_scalar(text: str) -> Json:
    """What an unquoted scalar means: `yes` is true, and `0400` is 256."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > MAX_DIGITS:
        return text
    digits = text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer["octal"] else 0)
    if not _FLOAT.fullmatch(digits):
        return text
    # `089` is no octal number, so Go falls back on reading it as a decimal one.
    return int(digits) if digits.lstrip("+-").isdecimal() else read_float(digits)


def kubectl_key(text: str) -> str:
    """An unquoted key is read as a value first, so `on` ends up as "true"."""
    value = kubectl_scalar(text)
    if isinstance(value, int | float):
        return str(value if isinstance(value, int) else float(value)).lower().removesuffix(".0")
    return text


def ambiguous_number(value: Json) -> SpeltInt | None:
    """The first number in a YAML 1.2 value that Kubernetes would have read as another."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(ambiguous_number, items)), None)
    return value if isinstance(value, SpeltInt) and value.is_ambiguous else None

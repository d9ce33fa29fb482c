"""YAML as Kubernetes reads it: version 1.1, in the dialect of Go's yaml package."""

import math
import re
import struct

from specfix.document.limits import MAX_DIGITS
from specfix.document.numbers import SpeltInt, read_float
from specfix.document.values import Json, list_at, text_at, value_at

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "off", "Off", "OFF"), False),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
_INTEGER = re.compile(
    r"[-+]?(?:(?P<octal>0[0-7]*)|[1-9][0-9]*|0[bB][01]+|0[oO][0-7]+|0[xX][0-9a-fA-F]+)"
)
_SIGNED_BINARY = re.compile(r"0b([-+][01]+)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_INT64 = range(-(2**63), 2**63)
_UINT64 = range(2**64)
_MAX_FLOAT32 = 3.4028235e38


def is_kubernetes(data: Json) -> bool:
    """Whether a document is an object, a list with one, or a watch event."""
    for candidate in (data, value_at(data, ("object",)), *list_at(data)):
        kind = text_at(candidate, "kind")
        if kind and text_at(candidate, "apiVersion"):
            return True
        # specfix takes these as a source even if they name no apiVersion.
        if kind in ("CustomResourceDefinition", "CustomResourceDefinitionList"):
            return True
        if kind == "List" and is_kubernetes(list_at(candidate, "items")):
            return True
    return False


def kubectl_scalar(text: str) -> Json:
    """What an unquoted scalar means: `yes` is true, and `0400` is 256."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > MAX_DIGITS:
        return text
    if text[0] == "." and re.search(r"(?<![0-9])_|_(?![0-9])", text):
        return text
    digits = text.replace("_", "")
    integer = _integer(digits)
    if integer is not None:
        return integer
    if not _FLOAT.fullmatch(digits) or math.isinf(float(digits)):
        return text
    if not digits.lstrip("+-").isdecimal():
        return read_float(digits)
    # Go takes `089`, which is no octal number, and a number over 64 bits for floats.
    number = float(digits)
    return read_float(repr(number).removesuffix(".0"))


def _integer(digits: str) -> int | float | None:
    """None if Go finds no integer of 64 bits there."""
    if match := _INTEGER.fullmatch(digits):
        number = int(digits, 8 if match["octal"] else 0)
    elif match := _SIGNED_BINARY.fullmatch(digits):
        number = int(match[1], 2)
    else:
        return None
    if number in _INT64:
        return number
    if number in _UINT64 and not digits.startswith("+"):
        # Kubernetes has no unsigned numbers.
        return float(number)
    return None


def kubectl_key(value: str | int | float) -> str:
    """The JSON key for a scalar. A key is read as a value first, so `on` ends up as "true"."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value).lower()
    if math.isnan(value):
        return ".nan"
    if abs(value) > _MAX_FLOAT32:
        return ".inf" if value > 0 else "-.inf"
    # Go prints the fewest digits that give the same 32-bit float.
    packed = struct.pack("f", value)
    (rounded,) = struct.unpack("f", packed)
    for digits in range(6, 9):
        if struct.pack("f", float(f"{rounded:.{digits}g}")) == packed:
            break
    else:
        digits = 9
    if abs(rounded) >= 1e6:
        return re.sub(r"\.?0*e", "e", f"{rounded:.{digits - 1}e}")
    return f"{rounded:.{digits}g}"


def ambiguous_number(value: Json) -> SpeltInt | None:
    """The first number in a YAML 1.2 value that Kubernetes would have read as another."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(ambiguous_number, items)), None)
    return value if isinstance(value, SpeltInt) and value.is_ambiguous else None

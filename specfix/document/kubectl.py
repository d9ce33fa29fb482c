"""YAML as Kubernetes reads it: version 1.1, in the dialect of Go's yaml package."""

import math
import re
import struct

from specfix.document.limits import MAX_DIGITS
from specfix.document.numbers import SpeltInt, read_float
from specfix.document.values import Json, list_at, text_at, value_at

_NULL_WORDS = {"", "~", "null", "Null", "NULL"}
_TRUE_WORDS = {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"}
_FALSE_WORDS = {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"}
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_INTEGER = re.compile(
    r"""
    [-+]?
    (?: (?P<octal>0[0-7]*)  # with a bare leading zero, as in 0644
      | [1-9][0-9]*
      | 0[bB][01]+
      | 0[oO][0-7]+
      | 0[xX][0-9a-fA-F]+
    )
    """,
    re.VERBOSE,
)
_SIGNED_BINARY = re.compile(r"0b([-+][01]+)")
"""Go's yaml package also accepts a sign after the prefix, as in `0b-101`."""
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_UNDERSCORE_NOT_BETWEEN_DIGITS = re.compile(r"(?<![0-9])_|_(?![0-9])")
_INT64 = range(-(2**63), 2**63)
_UINT64 = range(2**64)
_MAX_FLOAT32 = 3.4028235e38
_MIN_WRITTEN_WITH_EXPONENT = 1e6


def is_kubernetes(data: Json) -> bool:
    """Whether a document is a Kubernetes object, a list with one, or a watch event."""
    for candidate in (data, value_at(data, ("object",)), *list_at(data)):
        kind = text_at(candidate, "kind")
        if kind and text_at(candidate, "apiVersion"):
            return True
        # specfix accepts a file of CRDs as a spec even if they name no apiVersion.
        if kind in ("CustomResourceDefinition", "CustomResourceDefinitionList"):
            return True
        if kind == "List" and is_kubernetes(list_at(candidate, "items")):
            return True
    return False


def kubectl_scalar(text: str) -> Json:
    """Return what an unquoted scalar means: `yes` is true, and `0400` is 256."""
    if text in _NULL_WORDS:
        return None
    if text in _TRUE_WORDS:
        return True
    if text in _FALSE_WORDS:
        return False
    may_be_number = text[0] in "+-.0123456789"
    if not may_be_number or len(text) > MAX_DIGITS:
        return text

    number = _number(text)
    if number is None:
        return text
    return number


def _number(text: str) -> int | float | None:
    """Return the number that Go reads from the text, or None if it reads none."""
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    # Go ignores every underscore, unless the text begins with a dot.
    if text.startswith(".") and _UNDERSCORE_NOT_BETWEEN_DIGITS.search(text):
        return None
    digits = text.replace("_", "")

    integer = _integer(digits)
    if integer is not None:
        return integer
    if not _FLOAT.fullmatch(digits) or math.isinf(float(digits)):
        return None
    if digits.lstrip("+-").isdecimal():
        # Go reads these as floats: an invalid octal such as `089`, and an integer over 64 bits.
        digits = repr(float(digits)).removesuffix(".0")
    return read_float(digits)


def _integer(digits: str) -> int | float | None:
    """Return the 64-bit integer that Go reads from the digits, or None if it reads none."""
    integer = _INTEGER.fullmatch(digits)
    if integer:
        # With base 0, Python goes by the prefix, but it refuses a bare leading zero.
        number = int(digits, 8 if integer["octal"] else 0)
    else:
        signed_binary = _SIGNED_BINARY.fullmatch(digits)
        if signed_binary is None:
            return None
        number = int(signed_binary[1], 2)

    if number in _INT64:
        return number
    if number in _UINT64 and not digits.startswith("+"):
        # Go reads this as unsigned, which Kubernetes lacks and turns into a float.
        return float(number)
    return None


def kubectl_key(value: str | int | float) -> str:
    """Return the JSON key for a scalar. A key is read as a value first, so `on` becomes "true"."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        # A bool is an int too, and `True` must become "true".
        return str(value).lower()
    if math.isnan(value):
        return ".nan"
    if value > _MAX_FLOAT32:
        return ".inf"
    if value < -_MAX_FLOAT32:
        return "-.inf"
    return _float32_text(value)


def _float32_text(value: float) -> str:
    """Write a number as Go does: with the fewest digits that give the same 32-bit float."""
    rounded = _as_float32(value)
    # `g` drops trailing zeros, so fewer than six digits need no try. Nine are always enough.
    for digits in (6, 7, 8, 9):
        text = f"{rounded:.{digits}g}"
        if _as_float32(float(text)) == rounded:
            break
    if abs(rounded) < _MIN_WRITTEN_WITH_EXPONENT:
        return text
    with_exponent = f"{rounded:.{digits - 1}e}"
    # Drop the trailing zeros: 1.50000e+06 becomes 1.5e+06.
    return re.sub(r"\.?0*e", "e", with_exponent)


def _as_float32(value: float) -> float:
    rounded: float = struct.unpack("f", struct.pack("f", value))[0]
    return rounded


def ambiguous_number(value: Json) -> SpeltInt | None:
    """Return the first number in a YAML 1.2 value that Kubernetes reads differently, as `0644`."""
    if isinstance(value, SpeltInt) and value.is_ambiguous:
        return value
    if isinstance(value, dict):
        value = list(value.values())
    for item in list_at(value):
        number = ambiguous_number(item)
        if number is not None:
            return number
    return None

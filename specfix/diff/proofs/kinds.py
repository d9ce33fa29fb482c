"""The kinds of value that a proof takes one at a time, and the bounds on each kind."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from specfix.document import Json, list_at, type_name
from specfix.spec.raw_schema import RawSchema

KINDS = ("null", "boolean", "integer", "fraction", "string", "array", "object")
"""Every value is of just one kind. A fraction is a number that is no integer."""
NUMBERS = ("integer", "fraction")
CONTAINERS = ("array", "object")

_SIZE_KEYWORDS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
}
_MAX_BOUND = 1e300
"""A bound beyond this is ignored, since arithmetic on it can overflow a float."""
_UP = 1
_DOWN = -1


class Bound(NamedTuple):
    """One end of a range. Bounds compare as tuples, so "above 1" is greater than "1"."""

    number: float
    nudge: int = 0
    """1 for just above the number, -1 for just below it, and 0 for the number itself."""


class Limits(NamedTuple):
    """The least and the greatest number, or size, that a value may have."""

    low: Bound
    high: Bound


_ANY_SIZE = Limits(Bound(0), Bound(math.inf))
_ANY_NUMBER = Limits(Bound(-math.inf), Bound(math.inf))


def kind_of(value: Json) -> str:
    """The one of `KINDS` that a value has."""
    if isinstance(value, float):
        return "integer" if value.is_integer() else "fraction"
    return type_name(value)


def kinds_of(schema: RawSchema) -> set[str]:
    """The kinds that a schema's own `type` allows."""
    if schema.raw is False:
        return set()
    if "type" not in schema.keywords:
        return set(KINDS)

    names = list_at(schema.keywords, "type") or [schema.keywords["type"]]
    kinds = set(map(str, names))
    if "number" in kinds:
        kinds.update(NUMBERS)
    return kinds


def no_limits(kind: str) -> Limits:
    """The limits that hold for every value of a kind."""
    return _ANY_SIZE if kind in _SIZE_KEYWORDS else _ANY_NUMBER


def limits_of(keywords: Mapping[str, Json], kind: str) -> Limits:
    """The limits that the keywords of one schema set on the values of a kind."""
    low, high = no_limits(kind)
    if kind in _SIZE_KEYWORDS:
        min_keyword, max_keyword = _SIZE_KEYWORDS[kind]
        if _is_usable_bound(keywords.get(min_keyword)):
            low = Bound(keywords[min_keyword])
        if _is_usable_bound(keywords.get(max_keyword)):
            high = Bound(keywords[max_keyword])
    elif kind in NUMBERS:
        for keyword in ("minimum", "exclusiveMinimum"):
            if _is_usable_bound(keywords.get(keyword)):
                low = max(low, _bound(keyword, keywords[keyword], kind, inwards=_UP))
        for keyword in ("maximum", "exclusiveMaximum"):
            if _is_usable_bound(keywords.get(keyword)):
                high = min(high, _bound(keyword, keywords[keyword], kind, inwards=_DOWN))
    return Limits(low, high)


def _bound(keyword: str, number: float, kind: str, inwards: int) -> Bound:
    """The bound that a keyword such as `minimum` sets on integers, or on fractions.

    `inwards` points into the allowed range: `_UP` for a lower bound. For example,
    `exclusiveMinimum: 1` gives 2 for integers, and "just above 1" for fractions.
    """
    is_exclusive = keyword.startswith("exclusive")
    if kind == "fraction":
        # A whole number is no fraction, so the fractions stop just short of it.
        if is_exclusive or number % 1 == 0:
            return Bound(number, inwards)
        return Bound(number)

    whole = math.ceil(number) if inwards == _UP else math.floor(number)
    if is_exclusive and whole == number:
        whole += inwards
    return Bound(whole)


def _is_usable_bound(value: Json) -> bool:
    return type(value) is not bool and isinstance(value, int | float) and abs(value) < _MAX_BOUND


def is_divisor(value: Json) -> bool:
    """Whether a value is one that `multipleOf` may have."""
    return type(value) is not bool and isinstance(value, int | float) and 0 < value < math.inf

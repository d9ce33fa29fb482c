"""Kinds of value, bounds, and whether a single value fits a schema."""

import math
from collections.abc import Callable, Mapping

from specfix.document import Json, list_at, type_name
from specfix.spec.patterns import has_pattern
from specfix.spec.raw_schema import RawSchema

KINDS = ("null", "boolean", "integer", "fraction", "string", "array", "object")
"""Every value is of just one. A fraction is a number that is no integer."""

_OF_TYPE = {"number": ("integer", "fraction")}
_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}


def kind_of(value: Json) -> str:
    """One of `KINDS`."""
    if isinstance(value, float):
        return "integer" if value.is_integer() else "fraction"
    return type_name(value)


def kinds_of(schema: RawSchema) -> set[str]:
    """The kinds that a schema's own `type` allows."""
    keywords = schema.keywords
    if "type" not in keywords:
        return set() if schema.raw is False else set(KINDS)
    names = map(str, list_at(keywords, "type") or [keywords["type"]])
    return {kind for name in names for kind in _OF_TYPE.get(name, (name,))}


def limits_of(
    keywords: Mapping[str, Json], kind: str
) -> tuple[tuple[float, int], tuple[float, int]]:
    """The least and the greatest number, or size, that some keywords allow.

    Each comes with a nudge inwards if it is exclusive, so that bounds compare as tuples.
    """
    if kind in _SIZES:
        low, high = (keywords.get(each + _SIZES[kind], "") for each in ("min", "max"))
        return (low if _is_number(low) else 0, 0), (high if _is_number(high) else math.inf, 0)
    lows, highs = [(-math.inf, 0)], [(math.inf, 0)]
    if kind in ("integer", "fraction"):
        lows += _bounds(keywords, "minimum", "exclusiveMinimum", 1, kind)
        highs += _bounds(keywords, "maximum", "exclusiveMaximum", -1, kind)
    return max(lows), min(highs)


def _bounds(
    keywords: Mapping[str, Json], inclusive: str, exclusive: str, inwards: int, kind: str
) -> list[tuple[float, int]]:
    written = (
        (keywords.get(inclusive), keywords.get(exclusive) is True),
        (keywords.get(exclusive), True),
    )
    bounds: list[tuple[float, int]] = []
    for number, is_exclusive in ((n, e) for n, e in written if n is not None and _is_number(n)):
        if kind == "fraction":
            bounds.append((number, inwards * (is_exclusive or number % 1 == 0)))
        else:
            whole = math.ceil(number) if inwards > 0 else math.floor(number)
            bounds.append((whole + inwards * (is_exclusive and whole == number), 0))
    return bounds


def _is_number(value: Json) -> bool:
    return type(value) is not bool and isinstance(value, int | float) and abs(value) < 1e300


def matches(text: str, pattern: Json) -> bool:
    """Whether a text has a pattern. An invalid pattern demands nothing. Raises TooIntricate."""
    return not isinstance(pattern, str) or has_pattern(text, pattern)


def _is_valid(value: Json, schema: Json) -> bool:
    # Most comparisons never get here, and are spared the import.
    import jsonschema_rs

    try:
        return jsonschema_rs.Draft202012Validator(schema).is_valid(value)
    except ValueError:
        return True


def fits(value: Json, schema: RawSchema) -> bool:
    """Whether a value that is neither a list nor an object is valid. Formats are not checked."""
    return _Trial(value).fits(schema)


class _Trial:
    """Tries one value against each schema only once, however many references lead there."""

    def __init__(self, value: Json) -> None:
        self._value = value
        self._verdicts: dict[int, bool] = {}

    def fits(self, schema: RawSchema) -> bool:
        if (key := id(schema.raw)) not in self._verdicts:
            # A schema that leads back to itself adds nothing by that.
            self._verdicts[key] = True
            self._verdicts[key] = _meets(self._value, schema, self.fits)
        return self._verdicts[key]


def _meets(value: Json, schema: RawSchema, fit: Callable[[RawSchema], bool]) -> bool:
    keywords = schema.keywords
    if value is None and schema.is_nullable:
        return True
    if not schema.lists(value):
        return False
    if kind_of(value) not in kinds_of(schema) or not _meets_bounds(value, keywords):
        return False
    target, one_of, any_of = schema.target(), schema.members("oneOf"), schema.members("anyOf")
    return (
        (target is None or fit(target))
        and all(map(fit, schema.members("allOf")))
        and (not any_of or any(map(fit, any_of)))
        and (not one_of or sum(map(fit, one_of)) == 1)
        and ("not" not in keywords or not fit(schema.inner("not")))
        and (
            "if" not in keywords or fit(schema.inner("then" if fit(schema.inner("if")) else "else"))
        )
    )


def _meets_bounds(value: Json, keywords: Mapping[str, Json]) -> bool:
    kind = kind_of(value)
    if kind in ("null", "boolean"):
        return True
    low, high = limits_of(keywords, kind)
    if not low <= (len(value) if kind == "string" else value, 0) <= high:
        return False
    if kind == "string":
        return "pattern" not in keywords or matches(value, keywords["pattern"])
    step = keywords.get("multipleOf")
    # `+ 0` makes a plain number of one that keeps its digits.
    return not _is_number(step) or _is_valid(value + 0, {"multipleOf": (step or 0) + 0})

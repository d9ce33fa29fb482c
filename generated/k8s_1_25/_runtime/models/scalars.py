"""The codecs of numbers and dates, and the codec for each of Python's scalar types."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

from .codecs import TEXT, Codec, OneOfValues, Policy, Reading, Scalar
from .errors import ModelError
from .json_text import parse_number
from .values import SCALARS, is_instance_of


class Number(Scalar):
    """Any number. A Decimal becomes a float that keeps its digits."""

    def __init__(self) -> None:
        super().__init__(float, "a number")

    def fits(self, value: Any) -> bool:
        return super().fits(value) or is_instance_of(value, "Decimal")

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) not in SCALARS and is_instance_of(value, "Decimal"):
            return parse_number(digits_of(value))
        return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.read(value, Reading())


def digits_of(decimal: Any) -> str:
    """Return a Decimal as JSON writes it."""
    if not decimal.is_finite():
        raise ModelError("expected a finite number")
    return str(decimal)


class Day(Codec):
    """A date without a time. In a reply, other text stays a string."""

    wanted = "a date"
    nullable = False

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | date) and not isinstance(value, datetime)

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, str):
            return _parse_date(value) or value
        return TEXT.read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        if not isinstance(value, str):
            return super().take(value, policy)
        day = _parse_date(value)
        if day is None:
            raise ModelError("expected a date such as 2024-01-31")
        return day


def _parse_date(text: str) -> date | None:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return None
    # Python also parses 20240131, which would be written back as 2024-01-31.
    if day.isoformat() != text:
        return None
    return day


SCALAR_CODECS: dict[type, Scalar] = {
    str: TEXT,
    int: Scalar(int, "an integer"),
    float: Number(),
    bool: Scalar(bool, "a boolean"),
}


def enum_codec(values: tuple[Any, ...]) -> OneOfValues:
    """Return the codec of `Literal[...]` with these values."""
    scalars = []
    for kind in dict.fromkeys(map(type, values)):
        scalars.append(SCALAR_CODECS.get(kind, TEXT))
    return OneOfValues(values, scalars)

"""JSON text in and out. No number is rounded on the way."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any


class ExactNumber(float):
    """A float that remembers its digits. `Decimal(str(number))` is exact."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __repr__(self) -> str:
        return self.digits

    def __reduce__(self) -> Any:
        return ExactNumber, (self.digits,)


_exact_numbers: ContextVar[list[ExactNumber] | None] = ContextVar(
    "exact_numbers", default=None
)
"""While `json_text` runs, the numbers whose digits the text must keep."""


def loads(text: str | bytes) -> Any:
    """Parse JSON text."""
    return json.loads(text, parse_float=parse_number)


def parse_number(digits: str) -> float:
    """Return a plain float if that prints as these digits, or else an ExactNumber."""
    number = float(digits)
    if repr(number) == digits:
        return number
    return ExactNumber(digits)


def wire_number(number: ExactNumber, is_decimal: bool = False) -> float:
    """Return a number as `to_wire` gives it.

    YAML writers and orjson refuse a subclass of float, so `1.10` becomes a plain float.
    The number stays exact within `json_text`, in a decimal field, and where a float
    would change its value.
    """
    exact_numbers = _exact_numbers.get()
    if exact_numbers is not None:
        exact_numbers.append(number)
        return number
    if is_decimal or not _fits_a_float(number):
        return number
    return float(number)


def _fits_a_float(number: ExactNumber) -> bool:
    # Few programs get here, and importing this would slow every start.
    from decimal import Decimal, InvalidOperation

    shortest = Decimal(repr(float(number)))
    # A server may print a float with 17 digits, so that 0.1 is 0.10000000000000001.
    in_full = Decimal(format(float(number), ".17g"))
    try:
        return Decimal(number.digits) in (shortest, in_full)
    except InvalidOperation:
        return False


def json_text(write: Callable[[], Any]) -> str:
    """Return what `write` gives as JSON text, in which each number has its digits."""
    exact_numbers: list[ExactNumber] = []
    token = _exact_numbers.set(exact_numbers)
    try:
        wire = write()
    finally:
        _exact_numbers.reset(token)
    if exact_numbers:
        return dumps(wire)
    return json.dumps(wire, check_circular=False)


def dumps(wire: Any) -> str:
    """Like `json.dumps`, which is quicker but would round an ExactNumber."""
    if isinstance(wire, ExactNumber):
        return wire.digits
    if isinstance(wire, list):
        return "[" + ", ".join(map(dumps, wire)) + "]"
    if isinstance(wire, dict):
        entries = []
        for key, value in wire.items():
            if not isinstance(key, str):
                # A number, a boolean or None becomes a string, as in `json.dumps`.
                key = json.dumps(key)
            entries.append(f"{json.dumps(key)}: {dumps(value)}")
        return "{" + ", ".join(entries) + "}"
    return json.dumps(wire)

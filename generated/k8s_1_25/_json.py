"""JSON text in and out. In a package with decimals, no number is rounded on the way."""

from __future__ import annotations

import json
from typing import Any

from ._digits import KEEPS_DIGITS


class ExactNumber(float):
    """A float that remembers its digits. `Decimal(str(number))` is exact."""

    def __init__(self, digits: str) -> None:
        self.digits = digits

    def __repr__(self) -> str:
        return self.digits

    def __reduce__(self) -> Any:
        return ExactNumber, (self.digits,)


def loads(text: str | bytes) -> Any:
    """Parse JSON text."""
    return json.loads(text, parse_float=_number) if KEEPS_DIGITS else json.loads(text)


def dumps(wire: Any) -> str:
    """JSON text for what `to_wire` gives."""
    return _spell(wire) if KEEPS_DIGITS else json.dumps(wire, check_circular=False)


def _number(text: str) -> float:
    number = float(text)
    return number if repr(number) == text else ExactNumber(text)


def _spell(value: Any) -> str:
    # The standard library writes every float by its own rules.
    if isinstance(value, ExactNumber):
        return value.digits
    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, dict):
        entries = (f"{json.dumps(str(k))}: {_spell(v)}" for k, v in value.items())
        return f"{{{', '.join(entries)}}}"
    return json.dumps(value)

"""Numbers that remember their digits, so that a document is written as it was read.

A float alone would turn `1.10` into `1.1`, and round a long bound. Only a number that Python would
spell differently gets one of these classes.
"""

import re
from decimal import Decimal, InvalidOperation
from typing import NamedTuple, Self

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_FLOAT_PARTS = re.compile(
    r"(?P<sign>[-+]?) 0*(?P<whole>[0-9]*) \.?(?P<fraction>[0-9]*) (?P<exponent>.*)", re.VERBOSE
)


class _FloatParts(NamedTuple):
    """The spelling `+.5e3` has the sign "+", the mantissa "0.5" and the exponent "e3"."""

    sign: str
    mantissa: str
    exponent: str


class SpeltFloat(float):
    """A float that remembers how it was written."""

    spelling: str
    is_from_yaml = False

    @property
    def as_json(self) -> str:
        """Its spelling, made legal for JSON, which lacks YAML's `.5`, `+1.0` and `1.`."""
        if _JSON_NUMBER.fullmatch(self.spelling):
            return self.spelling
        sign, mantissa, exponent = self._parts()
        return sign.removeprefix("+") + mantissa + exponent

    @property
    def as_yaml(self) -> str:
        """Its spelling for YAML. YAML 1.1 takes JSON's `1e3` for text, and needs `1.0e+3`."""
        sign, mantissa, exponent = self._parts()
        if self.is_from_yaml or not exponent:
            return self.spelling
        letter, power = exponent[0], exponent[1:]
        if not power.startswith(("+", "-")):
            exponent = f"{letter}+{power}"
        return sign + mantissa + exponent

    @property
    def exact(self) -> Decimal | float:
        """The number for comparing: a Decimal if a float would lose digits, and else a float."""
        rounded = float(self)
        try:
            written = Decimal(self.spelling)
        except InvalidOperation:
            return rounded
        if written == Decimal(repr(rounded)):
            return rounded
        return written

    def __repr__(self) -> str:
        return self.as_json

    def _parts(self) -> _FloatParts:
        match = _FLOAT_PARTS.fullmatch(self.spelling)
        assert match is not None
        sign, whole, fraction, exponent = match.groups()
        return _FloatParts(sign, f"{whole or 0}.{fraction or 0}", exponent)


class SpeltInt(int):
    """An integer that remembers how it was written. YAML allows `0x1F`, `+1` and `007`."""

    spelling: str

    @classmethod
    def of(cls, value: int, spelling: str) -> Self | int:
        """A plain int if Python would spell it the same way, and otherwise a SpeltInt."""
        if spelling == str(value):
            return value
        number = cls(value)
        number.spelling = spelling
        return number

    @property
    def is_ambiguous(self) -> bool:
        """Whether YAML 1.1 reads another number. To it, `0644` is octal."""
        looks_octal = bool(re.fullmatch(r"[-+]?0[0-7]+", self.spelling))
        # Up to 7, octal and decimal agree.
        return looks_octal and abs(self) > 7


def read_float(spelling: str, is_from_yaml: bool = False) -> float:
    """A plain float if Python would spell it the same way, and otherwise a SpeltFloat."""
    value = float(spelling)
    if spelling == repr(value):
        return value
    number = SpeltFloat(value)
    number.spelling = spelling
    number.is_from_yaml = is_from_yaml
    return number

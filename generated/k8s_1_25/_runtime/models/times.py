"""Timestamps that remember how they were spelt."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone
from typing import Annotated, Any, SupportsIndex, TypeAlias

UTC = timezone(timedelta(0))
SPELT_OUT_UTC = timezone(timedelta(0), "+00:00")
"""For a plain datetime that is to be written with `+00:00`, and not with `Z`."""
SIX_DIGITS = "six fraction digits"
MicroTime: TypeAlias = Annotated[datetime, SIX_DIGITS]
"""Kubernetes refuses such a time unless it has exactly six digits after the seconds."""

_RFC_3339 = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:\.(\d+))?(?:[Zz]|([+-]\d\d:\d\d))",
    re.ASCII,
)
is_usual = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\dZ", re.ASCII).fullmatch
"""Whether `spell` would write a time just so, which spares remembering its text."""


class Timestamp(datetime):
    """A datetime that is written as it was read, nanoseconds and all."""

    spelling: str | None = None

    def __repr__(self) -> str:
        return repr(self.plain())

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return (*super().__reduce_ex__(protocol)[:2], {"spelling": self.spelling})

    def plain(self) -> datetime:
        """The same moment as an ordinary datetime."""
        return datetime.combine(self.date(), self.timetz())


class MicroTimestamp(Timestamp):
    """Keeps its six digits even where the official client writes it."""

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        digits = "microseconds" if timespec == "auto" else timespec
        return super().isoformat(sep, digits)


def parse(text: str, kind: type[Timestamp] = Timestamp) -> Timestamp | None:
    """The time that RFC 3339 text means, or None if it is not such text."""
    if kind is Timestamp and is_usual(text):
        try:
            return kind.fromisoformat(f"{text[:-1]}+00:00")
        except ValueError:
            return None
    match = _RFC_3339.fullmatch(text)
    if match is None:
        return None
    day, clock, fraction, offset = match.groups()
    microseconds = f".{fraction:0<6.6}" if fraction else ""
    try:
        moment = kind.fromisoformat(f"{day}T{clock}{microseconds}{offset or '+00:00'}")
    except ValueError:
        return None
    moment.spelling = text
    return moment


def spell(moment: datetime) -> str:
    """A time as RFC 3339 text. One that was read is spelt as it was."""
    if isinstance(moment, Timestamp) and moment.spelling:
        return moment.spelling
    text = moment.isoformat()
    if moment.tzinfo is UTC:
        return f"{text[:-6]}Z"
    is_spelt_out = type(moment.tzinfo) is timezone and moment.tzname() == "+00:00"
    return text if is_spelt_out else text.replace("+00:00", "Z")


def to_micro(moment: datetime) -> datetime:
    """The same moment in UTC, as a time that is written with six digits."""
    if isinstance(moment, MicroTimestamp):
        return moment
    if moment.utcoffset() is not None:
        moment = moment.astimezone(UTC)
    return MicroTimestamp.combine(moment.date(), moment.timetz())

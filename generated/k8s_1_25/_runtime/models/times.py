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
"""A time that Kubernetes accepts only with exactly six digits after the seconds."""

_RFC_3339 = re.compile(
    r"""
    (\d{4}-\d\d-\d\d) [Tt\ ]      # the day
    (\d\d:\d\d:\d\d)              # the clock
    (?: \.(\d+) )?                # the fraction of a second
    (?: [Zz] | ([+-]\d\d:\d\d) )  # UTC, or the offset from it
    """,
    re.ASCII | re.VERBOSE,
)
is_usual = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\dZ", re.ASCII).fullmatch
"""Matches text that `spell` reproduces exactly, so its spelling need not be stored.

The hour 24 is excluded, since it would be written as 00 of the next day.
"""


class Timestamp(datetime):
    """A datetime that is written as it was read, nanoseconds and all."""

    spelling: str | None = None

    def __repr__(self) -> str:
        return repr(self.plain())

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        reduced: Any = super().__reduce_ex__(protocol)
        constructor, arguments, *_ = reduced
        return constructor, arguments, {"spelling": self.spelling}

    def plain(self) -> datetime:
        """Return the same moment as an ordinary datetime."""
        return datetime.combine(self.date(), self.timetz())


class MicroTimestamp(Timestamp):
    """A time with six fraction digits, even if the Kubernetes client writes it."""

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        if timespec == "auto":
            timespec = "microseconds"
        return super().isoformat(sep, timespec)


def parse(text: str, kind: type[Timestamp] = Timestamp) -> Timestamp | None:
    """Return the time that RFC 3339 text means, or None if it is not such text."""
    # Python 3.10 parses no `Z`, and a fraction only if it has three or six digits.
    if kind is Timestamp and is_usual(text):
        try:
            return kind.fromisoformat(f"{text[:-1]}+00:00")
        except ValueError:
            return None

    match = _RFC_3339.fullmatch(text)
    if match is None:
        return None
    day, clock, fraction, offset = match.groups()
    if fraction:
        clock += "." + fraction[:6].ljust(6, "0")
    try:
        moment = kind.fromisoformat(f"{day}T{clock}{offset or '+00:00'}")
    except ValueError:
        return None
    moment.spelling = text
    return moment


def spell(moment: datetime) -> str:
    """Return a time as RFC 3339 text. One that was read is spelt as it was."""
    if isinstance(moment, Timestamp) and moment.spelling:
        return moment.spelling
    text = moment.isoformat()
    if moment.tzinfo is UTC:
        return text.removesuffix("+00:00") + "Z"
    if type(moment.tzinfo) is timezone and moment.tzname() == "+00:00":
        # This is SPELT_OUT_UTC, or a copy of it.
        return text
    return text.replace("+00:00", "Z")


def to_micro(moment: datetime) -> datetime:
    """Return the same moment in UTC, as a time that is written with six digits."""
    if isinstance(moment, MicroTimestamp):
        return moment
    if moment.utcoffset() is not None:
        moment = moment.astimezone(UTC)
    return MicroTimestamp.combine(moment.date(), moment.timetz())

"""Timestamps as the Kubernetes client's own models hold them."""

from __future__ import annotations

from datetime import datetime, timedelta, tzinfo
from typing import Any

from ..models.codecs import Reading, Time
from ..models.times import SPELT_OUT_UTC, Timestamp, is_usual, spell


class ClientTime(Time):
    """Reads a timestamp as a plain datetime, as the client does.

    Libraries such as orjson refuse a subclass of datetime. So the subclass `Timestamp`
    is used only if a plain datetime would not be written back as the same text.
    """

    def __init__(self, is_micro: bool, utc: tzinfo | None) -> None:
        super().__init__(is_micro)
        self.utc = utc

    def read(self, value: Any, reading: Reading) -> Any:
        # A fast path for the form of nearly every timestamp: `2024-01-31T12:00:00Z`.
        if type(value) is str and not self.is_micro and is_usual(value):
            try:
                return datetime.fromisoformat(value[:-1]).replace(tzinfo=self.utc)
            except ValueError:
                pass

        moment = super().read(value, reading)
        if not isinstance(moment, Timestamp):
            return moment
        if self.is_micro and not moment.microsecond:
            # A plain datetime would be written without its six zeros.
            return moment

        # `spell` writes UTC as `Z`, unless the zone is the object SPELT_OUT_UTC.
        utc = SPELT_OUT_UTC if value.endswith("+00:00") else self.utc
        plain = plain_datetime(moment, utc)
        if spell(plain) == value:
            return plain
        return moment


def plain_datetime(moment: Timestamp, utc: tzinfo | None) -> datetime:
    """Return the moment as an ordinary datetime. If it is in UTC, its zone is `utc`."""
    if moment.utcoffset() == timedelta(0):
        return moment.plain().replace(tzinfo=utc)
    return moment.plain()

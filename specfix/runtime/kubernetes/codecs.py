"""Codecs that take what the models of client 37 take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any

import pydantic

from ..models.codecs import Codec, ListOf, Policy, Reading, Scalar
from ..models.errors import ModelError
from .model import ClientTime


@cache
def datetimes() -> pydantic.TypeAdapter[datetime]:
    """pydantic's reader of times. It is made on first use, since that is slow."""
    return pydantic.TypeAdapter(datetime)


class LaxTime(ClientTime):
    """Takes all that pydantic takes for a datetime, as the client's own models do."""

    def read(self, value: Any, reading: Reading) -> Any:
        moment = super().read(value, reading) if isinstance(value, str) else value
        try:
            return (
                moment if isinstance(moment, datetime) else self.take(value, Policy())
            )
        except ModelError:
            return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        moment = super().read(value, Reading()) if isinstance(value, str) else value
        try:
            is_done = isinstance(moment, datetime)
            return moment if is_done else datetimes().validate_python(moment)
        except pydantic.ValidationError:
            raise ModelError(
                "expected a timestamp such as 2024-01-31T12:00:00Z"
            ) from None


class LaxList(ListOf):
    """Takes a set, a generator or the keys of a dict too."""

    def fits(self, value: Any) -> bool:
        others = (str, bytes, bytearray, Mapping, pydantic.BaseModel)
        return isinstance(value, Iterable) and not isinstance(value, others)


class Exact(Scalar):
    """An enum's member or a numpy string becomes a plain one, which YAML can dump."""

    def take(self, value: Any, policy: Policy) -> Any:
        value = super().take(value.value if isinstance(value, Enum) else value, policy)
        return str(value) if isinstance(value, str) else value


class TextOrBytes(Exact):
    """A base64 field, which takes text or bytes."""

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | bytes)

    def write(self, value: Any) -> Any:
        return value.decode() if isinstance(value, bytes) else super().write(value)


class AnyObject(Codec):
    """The client's spec calls values of any type `object`."""

    nullable = False


class SchemaOrFlag(Codec):
    """A field of a CRD's schema that holds either a schema or a boolean."""

    wanted = "an object or a boolean"

    def fits(self, value: Any) -> bool:
        return isinstance(value, bool | Mapping | pydantic.BaseModel)

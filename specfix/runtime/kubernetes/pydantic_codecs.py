"""Codecs that accept the same loose input as the models of client 37."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any

import pydantic

from ..models.codecs import Codec, ListOf, Policy, Reading, Scalar
from ..models.errors import ModelError
from .times import ClientTime


@cache
def datetime_adapter() -> pydantic.TypeAdapter[datetime]:
    """Return pydantic's datetime parser. It is slow to build, so that is deferred."""
    return pydantic.TypeAdapter(datetime)


class LaxTime(ClientTime):
    """Takes all that pydantic takes for a datetime, as the client's own models do."""

    def read(self, value: Any, reading: Reading) -> Any:
        if isinstance(value, str):
            moment = super().read(value, reading)
            if isinstance(moment, datetime):
                return moment
        try:
            return self.take(value, Policy())
        except ModelError:
            return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        if isinstance(value, str):
            value = super().read(value, Reading())
        if isinstance(value, datetime):
            return value
        try:
            return datetime_adapter().validate_python(value)
        except pydantic.ValidationError:
            reason = "expected a timestamp such as 2024-01-31T12:00:00Z"
            raise ModelError(reason) from None


class LaxList(ListOf):
    """Takes a set, a generator or the keys of a dict too."""

    def fits(self, value: Any) -> bool:
        not_lists = (str, bytes, bytearray, Mapping, pydantic.BaseModel)
        return isinstance(value, Iterable) and not isinstance(value, not_lists)


class PlainScalar(Scalar):
    """Turns an enum's member or a numpy string into a plain value, which YAML dumps."""

    def take(self, value: Any, policy: Policy) -> Any:
        if isinstance(value, Enum):
            value = value.value
        value = super().take(value, policy)
        if isinstance(value, str):
            return str(value)
        return value


class TextOrBytes(PlainScalar):
    """A base64 field, which takes text or bytes."""

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | bytes)

    def write(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return value.decode()
        return super().write(value)


class AnyObject(Codec):
    """Any value but null. The client's spec calls values of any type `object`."""

    nullable = False


class SchemaOrFlag(Codec):
    """A field of a CRD's schema that holds either a schema or a boolean."""

    wanted = "an object or a boolean"

    def fits(self, value: Any) -> bool:
        return isinstance(value, bool | Mapping | pydantic.BaseModel)

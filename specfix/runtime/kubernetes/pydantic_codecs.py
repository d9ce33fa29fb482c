"""Codecs that accept the same loose input as the Kubernetes client's pydantic models.

From version 37, the client's own models let pydantic convert a value, such as a set to
a list. Programs rely on that, so the models that replace them must do the same.

A codec converts one type of value. `read` is for JSON from a server, `take` is for a
value that a program gives, and `write` returns JSON. `fits` checks only the type.
"""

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

_STRICT = Reading(strict=True)


@cache
def datetime_adapter() -> pydantic.TypeAdapter[datetime]:
    """Return pydantic's datetime parser. It is slow to build, so that is deferred."""
    return pydantic.TypeAdapter(datetime)


class LaxTime(ClientTime):
    """A timestamp in RFC 3339, or in any other form that pydantic accepts.

    For example, pydantic also accepts a date alone, or seconds since 1970.
    """

    def read(self, value: Any, reading: Reading) -> Any:
        moment = self._to_datetime(value)
        if moment is not None:
            return moment
        # The base class keeps other text as it is. It refuses a value of another type
        # if the reading is strict.
        return super().read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        moment = self._to_datetime(value)
        if moment is None:
            raise ModelError("expected a timestamp such as 2024-01-31T12:00:00Z")
        return moment

    def _to_datetime(self, value: Any) -> datetime | None:
        """Return a value as a datetime, or None if it is not a timestamp."""
        if isinstance(value, str):
            # The base class is tried first, since its result is written back as the
            # same text. It returns the string itself if that is not RFC 3339.
            value = super().read(value, _STRICT)
        if isinstance(value, datetime):
            return value
        try:
            return datetime_adapter().validate_python(value)
        except pydantic.ValidationError:
            return None


class LaxList(ListOf):
    """A list, which a program may also give as a set, a generator or a dict's keys."""

    def fits(self, value: Any) -> bool:
        # These are iterable too, but each is a single value.
        not_lists = (str, bytes, bytearray, Mapping, pydantic.BaseModel)
        return isinstance(value, Iterable) and not isinstance(value, not_lists)


class PlainScalar(Scalar):
    """A string, a number or a boolean that a program may give as an enum's member.

    It is stored as a plain value, since PyYAML's `safe_dump` refuses subclasses.
    """

    def take(self, value: Any, policy: Policy) -> Any:
        if isinstance(value, Enum):
            value = value.value
        value = super().take(value, policy)
        if isinstance(value, str):
            # This turns a subclass, such as numpy's string, into a plain `str`.
            return str(value)
        return value


class TextOrBytes(PlainScalar):
    """A base64 field. The value is already encoded, whether it is text or bytes."""

    def fits(self, value: Any) -> bool:
        return isinstance(value, str | bytes)

    def write(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return value.decode()
        return super().write(value)


class AnyObject(Codec):
    """Any value but null.

    The client's spec says `type: object` even where a string or a list is valid.
    """

    nullable = False


class SchemaOrFlag(Codec):
    """A schema or a boolean, such as `additionalProperties` in a CRD's schema."""

    wanted = "an object or a boolean"

    def fits(self, value: Any) -> bool:
        return isinstance(value, bool | Mapping | pydantic.BaseModel)

"""Formats for which a program may give a file, a UUID or a Decimal.

A reply's value in such a format is read as a plain string or number.
"""

from __future__ import annotations

import os
from typing import IO, TYPE_CHECKING, Annotated, Any, TypeAlias

from .codecs import Codec, Policy, Scalar
from .hints import Mark
from .json_text import ExactNumber, wire_number
from .scalars import Number, digits_of
from .values import is_instance_of

FileContent: TypeAlias = str | bytes | IO[bytes] | os.PathLike[str]


class File:
    """A file to upload, with the name and the media type that it is sent under."""

    def __init__(
        self, content: FileContent, name: str = "", media_type: str = ""
    ) -> None:
        self.content = content
        self.name = name
        self.media_type = media_type

    def __repr__(self) -> str:
        return f"File(name={self.name!r})"


def is_file(value: object) -> bool:
    """Whether a value is bytes or a file, which JSON cannot hold."""
    if isinstance(value, (bytes, bytearray, File, os.PathLike)):
        return True
    return callable(getattr(value, "read", None))


def as_file(value: Any) -> Any:
    """Turn `(name, content)` or `(name, content, media type)` into a `File`.

    Any other value is returned as it is.
    """
    if not isinstance(value, tuple) or len(value) not in (2, 3):
        return value
    name, content, *media_type = value
    if not isinstance(name, str):
        return value
    return File(content, name, *media_type)


class _Format(Mark):
    """Metadata in `Annotated[...]` that replaces the codec of the type before it."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self.codec


class _Binary(Scalar):
    """A string, for which a program may give a file."""

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) or is_file(as_file(value))

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        return as_file(value)


class _TextOf(Scalar):
    """A string, for which a program may give a UUID or a Decimal."""

    def __init__(self, class_name: str) -> None:
        super().__init__(str, "a string")
        self.class_name = class_name

    def fits(self, value: Any) -> bool:
        return super().fits(value) or is_instance_of(value, self.class_name)

    def take(self, value: Any, policy: Policy) -> Any:
        if not is_instance_of(value, self.class_name):
            return super().take(value, policy)
        if self.class_name == "Decimal":
            return digits_of(value)
        return str(value)


class _DecimalNumber(Number):
    """A number that keeps its exact digits in `to_wire`, even the zero of `1.10`."""

    def write(self, value: Any) -> Any:
        if isinstance(value, ExactNumber):
            return wire_number(value, is_decimal=True)
        return super().write(value)


UuidText: TypeAlias = Annotated[str, _Format(_TextOf("UUID"))]
DecimalText: TypeAlias = Annotated[str, _Format(_TextOf("Decimal"))]
DecimalNumber: TypeAlias = Annotated[float, _Format(_DecimalNumber())]

if TYPE_CHECKING:
    Binary: TypeAlias = (
        FileContent | File | tuple[str, FileContent] | tuple[str, FileContent, str]
    )
else:
    # pydantic has no schema for an open file.
    Binary = Annotated[str, _Format(_Binary(str, "a string or a file"))]

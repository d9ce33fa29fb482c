"""Formats for which a program may give a richer value than the one that it reads."""

from __future__ import annotations

import os
from typing import IO, TYPE_CHECKING, Annotated, Any, TypeAlias

from .codecs import Codec, Mark, Number, Policy, Scalar, digits_of
from .json_text import ExactNumber, wire_number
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
    kinds = (bytes, bytearray, File, os.PathLike)
    return isinstance(value, kinds) or callable(getattr(value, "read", None))


def as_file(value: Any) -> Any:
    """A `File` for `(name, content)` or `(name, content, media type)`."""
    is_entry = isinstance(value, tuple) and len(value) in (2, 3)
    if is_entry and isinstance(value[0], str):
        return File(value[1], value[0], *value[2:])
    return value


class _Binary(Scalar, Mark):
    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) or is_file(as_file(value))

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        return as_file(value)


class _TextOf(Scalar, Mark):
    """A string, for which a program may give a UUID or a Decimal."""

    def __init__(self, class_name: str) -> None:
        super().__init__(str, "a string")
        self.class_name = class_name

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self

    def fits(self, value: Any) -> bool:
        return super().fits(value) or is_instance_of(value, self.class_name)

    def take(self, value: Any, policy: Policy) -> Any:
        if not is_instance_of(value, self.class_name):
            return super().take(value, policy)
        if self.class_name == "Decimal":
            return digits_of(value)
        return str(value)


class _DecimalNumber(Number, Mark):
    """A number whose digits `to_wire` keeps too, even the last zero of `1.10`."""

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self

    def write(self, value: Any) -> Any:
        if isinstance(value, ExactNumber):
            return wire_number(value, is_decimal=True)
        return super().write(value)


UuidText: TypeAlias = Annotated[str, _TextOf("UUID")]
DecimalText: TypeAlias = Annotated[str, _TextOf("Decimal")]
DecimalNumber: TypeAlias = Annotated[float, _DecimalNumber()]

if TYPE_CHECKING:
    Binary: TypeAlias = (
        FileContent | File | tuple[str, FileContent] | tuple[str, FileContent, str]
    )
else:
    # pydantic has no schema for an open file.
    Binary = Annotated[str, _Binary(str, "a string or a file")]

"""Formats for which a program may give a richer value than the one that it reads."""

from __future__ import annotations

import os
from typing import IO, TYPE_CHECKING, Annotated, Any, TypeAlias

from ._codecs import Codec, Mark, Policy, Scalar
from ._errors import ModelError
from ._json import ExactNumber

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


class _Converting(Scalar, Mark):
    """Also takes the instances of a class, which it knows only by name."""

    def __init__(self, kind: type, wanted: str, class_name: str) -> None:
        super().__init__(kind, wanted)
        self.class_name = class_name

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self

    def fits(self, value: Any) -> bool:
        return super().fits(value) or self._converts(value)

    def take(self, value: Any, policy: Policy) -> Any:
        if not self._converts(value):
            return super().take(value, policy)
        if self.class_name == "Decimal" and not value.is_finite():
            raise ModelError("expected a finite number")
        return ExactNumber(str(value)) if self.kind is float else str(value)

    def write(self, value: Any) -> Any:
        return value if isinstance(value, ExactNumber) else super().write(value)

    def _converts(self, value: Any) -> bool:
        return any(each.__name__ == self.class_name for each in type(value).__mro__)


UuidText: TypeAlias = Annotated[str, _Converting(str, "a string", "UUID")]
DecimalText: TypeAlias = Annotated[str, _Converting(str, "a string", "Decimal")]
DecimalNumber: TypeAlias = Annotated[float, _Converting(float, "a number", "Decimal")]

if TYPE_CHECKING:
    Binary: TypeAlias = (
        FileContent | File | tuple[str, FileContent] | tuple[str, FileContent, str]
    )
else:
    # pydantic has no schema for an open file.
    Binary = Annotated[str, _Binary(str, "a string or a file")]

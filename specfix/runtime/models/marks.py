"""Marks: metadata in `Annotated[...]` for what a Python type cannot express."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from .attempts import once
from .codecs import ANY, Codec, ListOf, Policy, Reading
from .errors import ModelError
from .hints import Mark, class_named


class Again(Codec, Mark):
    """A recursive reference to a named list, map or union, from within itself.

    A list of such lists, `Tree`, is `list[Annotated[Any, Again("Tree")]]`.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.wanted = name

    def apply(self, codec: Codec, codec_for: Callable[[Any], Codec]) -> Codec:
        return self

    @cached_property
    def target(self) -> Codec:
        """The codec of the named type. It is found lazily, as it contains this one."""
        codec: Codec = class_named(self.name).__codec__()
        return codec

    @property
    def nullable(self) -> bool:  # type: ignore[override]
        return self.target.nullable

    def fits(self, value: Any) -> bool:
        return self.target.fits(value)

    # `once` caches each result while a union tries its members.

    def read(self, value: Any, reading: Reading) -> Any:
        return once(self.target, self.target.read, value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return once(self.target, self.target.take, value, policy)

    def write(self, value: Any) -> Any:
        return self.target.write(value)


class ByPosition(Mark):
    """Gives each position of a list its type. The last is for all further items."""

    def __init__(self, *hints: Any) -> None:
        self.hints = hints

    def apply(self, codec: Codec, codec_for: Callable[[Any], Codec]) -> Codec:
        return PositionalList([codec_for(hint) for hint in self.hints])


class PositionalList(ListOf):
    """The codec for `ByPosition`."""

    def __init__(self, codecs: list[Codec]) -> None:
        super().__init__(ANY)
        self.codecs = codecs

    def item_at(self, index: int) -> Codec:
        if index < len(self.codecs):
            return self.codecs[index]
        return self.codecs[-1]

    def read(self, value: Any, reading: Reading) -> Any:
        if not isinstance(value, list):
            return super().read(value, reading)
        items = []
        for index, item in enumerate(value):
            try:
                items.append(self.item_at(index).read(item, reading))
            except ModelError as error:
                raise error.at_index(index) from None
        return items


class OrAnything(Mark):
    """Marks that a value which does not fit the type is kept as it is.

    With `of_other_types`, only a value of another JSON type is kept.
    """

    def __init__(self, of_other_types: bool = False) -> None:
        self.of_other_types = of_other_types

    def apply(self, codec: Codec, codec_for: Callable[[Any], Codec]) -> Codec:
        return Tolerant(codec, self.of_other_types)


class Tolerant(Codec):
    """The codec for `OrAnything`."""

    def __init__(self, inner: Codec, of_other_types: bool) -> None:
        self.inner = inner
        self.wanted = inner.wanted
        self.is_tolerant = not of_other_types
        """Whether every value is kept, and not only one of another JSON type."""

    @property
    def nullable(self) -> bool:  # type: ignore[override]
        return self.inner.nullable

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def excuses(self, value: Any) -> bool:
        """Whether a value is kept even if the inner codec refuses it."""
        return self.is_tolerant or not self.inner.fits(value)

    def read(self, value: Any, reading: Reading) -> Any:
        try:
            return self.inner.read(value, reading)
        except ModelError:
            if not self.excuses(value):
                raise
        return ANY.read(value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        try:
            return self.inner.take(value, policy)
        except ModelError:
            if not self.excuses(value):
                raise
        return ANY.take(value, policy)

    def write(self, value: Any) -> Any:
        if self.is_tolerant and isinstance(value, dict):
            # This did not fit when it was read, so its keys must not be respelt.
            return ANY.write(value)
        return self.inner.write(value)

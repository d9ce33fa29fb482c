"""What an annotation says of a value, beyond its Python type."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from .codecs import ANY, Codec, ListOf, Mark, Policy, Reading, once
from .errors import ModelError
from .hints import class_named


class Again(Codec, Mark):
    """Stands for the named schema that it is written in, at any depth."""

    def __init__(self, name: str) -> None:
        self.wanted = self.name = name

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return self

    @cached_property
    def _whole(self) -> Codec:
        codec: Codec = class_named(self.name).__codec__()
        return codec

    def fits(self, value: Any) -> bool:
        return self._whole.fits(value)

    def read(self, value: Any, reading: Reading) -> Any:
        return once(self._whole, self._whole.read, value, reading)

    def take(self, value: Any, policy: Policy) -> Any:
        return once(self._whole, self._whole.take, value, policy)

    def take_item(self, value: Any, policy: Policy) -> Any:
        return once(self._whole, self._whole.take_item, value, policy)

    def write(self, value: Any) -> Any:
        return self._whole.write(value)


class ByPosition(Mark):
    """The types of a list's first items, and last of all that of the others."""

    def __init__(self, *hints: Any) -> None:
        self.hints = hints

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return _Positional([codec_for(hint) for hint in self.hints])


class _Positional(ListOf):
    def __init__(self, codecs: list[Codec]) -> None:
        super().__init__(ANY)
        self.codecs = codecs

    def read(self, value: Any, reading: Reading) -> Any:
        if not isinstance(value, list):
            return super().read(value, reading)
        return self._each(value, lambda codec, item: codec.read(item, reading))

    def take(self, value: Any, policy: Policy) -> Any:
        self.require_fit(value)
        return self._each(value, lambda codec, item: codec.take_item(item, policy))

    def _each(self, value: Any, work: Callable[[Codec, Any], Any]) -> list[Any]:
        items = []
        for index, item in enumerate(value):
            try:
                items.append(work(self.codecs[min(index, len(self.codecs) - 1)], item))
            except ModelError as error:
                raise error.at_index(index) from None
        return items


class OrAnything(Mark):
    """The spec allows other values too, which are kept as they are.

    With `of_other_types`, only those of another JSON type.
    """

    def __init__(self, of_other_types: bool = False) -> None:
        self.of_other_types = of_other_types

    def apply(self, codec: Codec, codec_for: Any) -> Codec:
        return _Tolerant(codec, self.of_other_types)


class _Tolerant(Codec):
    def __init__(self, inner: Codec, of_other_types: bool) -> None:
        self.inner = inner
        self.wanted = inner.wanted
        self.nullable = inner.nullable
        self.is_tolerant = not of_other_types
        self.of_other_types = of_other_types

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def read(self, value: Any, reading: Reading) -> Any:
        return self._either(value, lambda codec: codec.read(value, reading))

    def take(self, value: Any, policy: Policy) -> Any:
        return self._either(value, lambda codec: codec.take(value, policy))

    def write(self, value: Any) -> Any:
        is_kept = self.is_tolerant and isinstance(value, dict)
        return (ANY if is_kept else self.inner).write(value)

    def _either(self, value: Any, work: Callable[[Codec], Any]) -> Any:
        try:
            return work(self.inner)
        except ModelError:
            if self.of_other_types and self.inner.fits(value):
                raise
            return work(ANY)

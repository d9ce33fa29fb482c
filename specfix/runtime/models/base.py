"""What every model can do, whatever its style."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from .codecs import Codec, Policy, Reading
from .collector import without_collecting
from .errors import wrong_type
from .hints import class_named, codec_for, hint_of
from .json_text import json_text, loads
from .layout import Description, FieldSpec, Layout, ModelT


class AnnotatedLayout(Layout):
    """A layout that comes from the annotations of its class."""

    def describe(self) -> Description:
        additional = hint_of(self.model, "__additional__")
        variants = vars(self.model).get("__variants__", {})
        return Description(
            self.describe_fields(),
            additional=None if additional is None else self.codec_for(additional),
            variants={tag: class_named(n).__layout__ for tag, n in variants.items()},
            foreign_tags=self._tags_of_siblings(),
        )

    def _tags_of_siblings(self) -> dict[str, dict[str, str]]:
        model = self.model
        foreign: dict[str, dict[str, str]] = {}
        generated = next((c for c in model.__mro__ if "__schema__" in vars(c)), model)
        own = {generated.__name__, *model.__parents__, *model.__variants__.values()}
        for parent in map(class_named, model.__parents__):
            others = {t: n for t, n in parent.__variants__.items() if n not in own}
            if others:
                foreign.setdefault(parent.__discriminator__, others)
        return foreign

    def describe_fields(self) -> list[FieldSpec]:
        """The class's fields, which each style declares in its own way."""
        raise NotImplementedError

    def codec_for(self, hint: Any, may_be_absent: bool = False) -> Codec:
        """The codec for an annotation, as this style adapts it."""
        return codec_for(hint, may_be_absent, self.adapt)

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        """Lets a style put a codec of its own in the place of the usual one."""
        return codec


class WireModel:
    """The methods that models of every style share."""

    __slots__ = ()

    __schema__: ClassVar[str] = ""
    __discriminator__: ClassVar[str] = ""
    __variants__: ClassVar[dict[str, str]] = {}
    __parents__: ClassVar[Sequence[str]] = ()
    __tags__: ClassVar[dict[str, Any]] = {}
    __untyped__: ClassVar[bool] = False
    __layout_class__: ClassVar[type[Layout]] = Layout
    __layout__: ClassVar[Any]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__layout__ = cls.__layout_class__(cls)

    @classmethod
    def from_wire(cls: type[ModelT], data: Any, strict: bool = True) -> ModelT:
        """Read parsed JSON. `strict=False` tolerates missing fields and wrong types."""
        return without_collecting(lambda: _read(cls, data, Reading(strict)))

    @classmethod
    def from_json(cls: type[ModelT], text: str | bytes, strict: bool = True) -> ModelT:
        """`from_wire` of JSON text. Unlike `json.loads`, it rounds no number."""
        if cls.from_wire.__func__ is not vars(WireModel)["from_wire"].__func__:  # type: ignore[attr-defined]
            return cls.from_wire(loads(text), strict)
        reading = Reading(strict, owns_data=True)
        return without_collecting(lambda: _read(cls, loads(text), reading))

    @classmethod
    def from_dict(cls: type[ModelT], data: Mapping[str, Any]) -> ModelT:
        """Build from a dict with snake_case or wire keys. A misspelt key raises."""
        model: ModelT = cls.__layout__.take(data, Policy())
        return model

    def to_wire(self) -> dict[str, Any]:
        """The JSON to send: all that was read or set, and nothing else."""
        wire: dict[str, Any] = without_collecting(lambda: self.__layout__.write(self))
        return wire

    def to_json(self) -> str:
        """`to_wire` as JSON text, in which each number keeps its digits."""
        return without_collecting(lambda: json_text(self.to_wire))


def _read(model: type[ModelT], data: Any, reading: Reading) -> ModelT:
    if not isinstance(data, Mapping):
        raise wrong_type(data, model.__layout__.wanted)
    instance: ModelT = model.__layout__.read(data, reading)
    return instance


class OneOf:
    """A named union. It has no instances: it reads data as one of its members."""

    __schema__: ClassVar[str]

    @classmethod
    def from_wire(cls, data: Any, strict: bool = True) -> Any:
        return cls.__codec__().read(data, Reading(strict))

    @classmethod
    def from_json(cls, text: str | bytes, strict: bool = True) -> Any:
        return cls.from_wire(loads(text), strict)

    @classmethod
    def from_dict(cls, data: Any) -> Any:
        return cls.__codec__().take(data, Policy())

    @classmethod
    @cache
    def __codec__(cls) -> Codec:
        return codec_for(hint_of(cls, "members"))

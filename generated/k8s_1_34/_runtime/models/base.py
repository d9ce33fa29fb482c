"""The base classes of models and named unions, in both styles: plain and pydantic.

A layout is the codec of a model class: it reads, checks and writes its instances. A
variant is a class that a discriminator chooses in its parent's place, such as `Cat`
for `Pet`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from .codecs import Codec, Policy, Reading
from .collector import without_collecting
from .errors import wrong_type
from .fields import FieldSpec
from .hints import class_named, codec_for, hint_of
from .json_text import json_text, loads
from .layout import Description, Layout, ModelT


class AnnotatedLayout(Layout):
    """A layout that comes from the annotations of its class."""

    def describe(self) -> Description:
        fields = self.describe_fields()

        # A class annotates `__additional__` if its schema has `additionalProperties`.
        additional = None
        hint = hint_of(self.model, "__additional__")
        if hint is not None:
            additional = self.codec_for(hint)

        # `vars` leaves out inherited variants, so that a program's subclass reads data
        # as itself.
        variants = {}
        for tag, class_name in vars(self.model).get("__variants__", {}).items():
            variants[tag] = self.class_named(class_name).__layout__

        return Description(fields, additional, variants, self._tags_of_siblings())

    def _tags_of_siblings(self) -> dict[str, dict[str, str]]:
        """Return the discriminator values with which a parent chooses a sibling.

        For `Cat`, whose parent is `Pet`, this may be `{"kind": {"dog": "Dog"}}`.
        """
        model = self.model
        own_lineage = {
            _generated_class(model).__name__,
            *model.__parents__,
            *model.__variants__.values(),
        }

        sibling_tags: dict[str, dict[str, str]] = {}
        for parent in map(self.class_named, model.__parents__):
            siblings = {}
            for tag, class_name in parent.__variants__.items():
                if class_name not in own_lineage:
                    siblings[tag] = class_name
            if siblings:
                sibling_tags.setdefault(parent.__discriminator__, siblings)
        return sibling_tags

    def describe_fields(self) -> list[FieldSpec]:
        """Return the class's fields, which each style declares in its own way."""
        raise NotImplementedError

    def class_named(self, name: str) -> Any:
        """Return a parent or a variant of the class."""
        return class_named(name)

    def codec_for(self, hint: Any, may_be_absent: bool = False) -> Codec:
        """Return the codec for an annotation, as this style adapts it."""
        return codec_for(hint, may_be_absent, self.adapt)

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        """Return the codec to use. A style overrides this to replace some codecs."""
        return codec


def is_generated(model: type) -> bool:
    """Whether specfix wrote a class. A program's subclass only inherits its schema."""
    return "__schema__" in vars(model)


def _generated_class(model: type) -> type:
    for owner in model.__mro__:
        if is_generated(owner):
            return owner
    return model


class WireModel:
    """The methods that models of every style share."""

    __slots__ = ()

    # The name of the class's schema in the spec.
    __schema__: ClassVar[str] = ""
    # The property whose value chooses a variant, and the class for each such value.
    __discriminator__: ClassVar[str] = ""
    __variants__: ClassVar[dict[str, str]] = {}
    # The classes whose schemas this one extends through `allOf`.
    __parents__: ClassVar[Sequence[str]] = ()
    # Default values that identify this class in a union, such as {"kind": "cat"}.
    __tags__: ClassVar[dict[str, Any]] = {}
    # Whether the schema has no `type`, and so allows values other than objects.
    __untyped__: ClassVar[bool] = False
    # Each class has its own codec, which does the work of the methods below.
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
        model: Any = cls
        if model.from_wire.__func__ is not _FROM_WIRE:
            # A subclass has its own `from_wire`, which must not be skipped.
            instance: ModelT = model.from_wire(loads(text), strict)
            return instance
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


_FROM_WIRE = vars(WireModel)["from_wire"].__func__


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
        """Read parsed JSON. `strict=False` tolerates missing fields and wrong types."""
        return cls.__codec__().read(data, Reading(strict))

    @classmethod
    def from_json(cls, text: str | bytes, strict: bool = True) -> Any:
        """`from_wire` of JSON text. Unlike `json.loads`, it rounds no number."""
        return cls.from_wire(loads(text), strict)

    @classmethod
    def from_dict(cls, data: Any) -> Any:
        """Build from a dict with snake_case or wire keys. A misspelt key raises."""
        return cls.__codec__().take(data, Policy())

    @classmethod
    @cache
    def __codec__(cls) -> Codec:
        # A generated subclass spells out its union in the annotation of `members`.
        return codec_for(hint_of(cls, "members"))

"""What every model can do, whatever its style."""

from __future__ import annotations

import gc
import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from ._codecs import Policy
from ._errors import wrong_type
from ._hints import class_named, codec_for, hint_of
from ._layout import Description, FieldSpec, Layout, ModelT


class WireModel:
    __slots__ = ()

    __schema__: ClassVar[str] = ""
    __discriminator__: ClassVar[str] = ""
    __variants__: ClassVar[Mapping[str, str]] = {}
    __layout__: ClassVar[Layout]
    __policy__: ClassVar[Policy] = Policy()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__layout__ = Layout(cls, cls._describe)

    @classmethod
    def from_wire(cls: type[ModelT], data: Any, strict: bool = True) -> ModelT:
        """Read parsed JSON. `strict=False` tolerates missing fields and wrong types."""
        if not isinstance(data, Mapping):
            raise wrong_type(data, cls.__layout__.wanted)
        model: ModelT = without_collecting(cls.__layout__.read, data, strict, True)
        return model

    @classmethod
    def from_json(cls: type[ModelT], text: str | bytes, strict: bool = True) -> ModelT:
        """`from_wire` of JSON text, and quicker than parsing it first."""
        model: ModelT = without_collecting(
            lambda: cls.from_wire(json.loads(text), strict)
        )
        return model

    @classmethod
    def from_dict(cls: type[ModelT], data: Mapping[str, Any]) -> ModelT:
        """Build from a dict with snake_case or wire keys. A misspelt key raises."""
        model: ModelT = cls.__layout__.take(data, Policy())
        return model

    def to_wire(self) -> dict[str, Any]:
        """The JSON to send: all that was read or set, and nothing else."""
        wire: dict[str, Any] = without_collecting(self.__layout__.write, self)
        return wire

    def to_json(self) -> str:
        """`to_wire` as JSON text, and quicker than dumping that."""
        text: str = without_collecting(
            lambda: json.dumps(self.to_wire(), check_circular=False)
        )
        return text

    @classmethod
    def _describe(cls) -> Description:
        additional = hint_of(cls, "__additional__")
        return Description(
            cls._fields(),
            additional=None if additional is None else codec_for(additional),
            variants={
                tag: class_named(name).__layout__
                for tag, name in vars(cls).get("__variants__", {}).items()
            },
        )

    @classmethod
    def _fields(cls) -> list[FieldSpec]:
        raise NotImplementedError

    @classmethod
    def _builder(cls, fields: list[FieldSpec]) -> Callable[[dict[str, Any]], Any]:
        """A function from checked values, by wire name, to an instance."""
        raise NotImplementedError

    def _entries(self) -> dict[str, Any]:
        """A new dict of the values by wire name, with None for a null."""
        raise NotImplementedError


class OneOf:
    """A named union. It has no instances: it reads data as one of its members."""

    __schema__: ClassVar[str]

    @classmethod
    def from_wire(cls, data: Any, strict: bool = True) -> Any:
        return codec_for(hint_of(cls, "members")).read(data, strict)

    @classmethod
    def from_dict(cls, data: Any) -> Any:
        return codec_for(hint_of(cls, "members")).take(data, Policy())


def without_collecting(work: Callable[..., Any], *arguments: Any) -> Any:
    """Reading and writing make many objects and no garbage: collecting is wasted."""
    if not gc.isenabled():
        return work(*arguments)
    gc.disable()
    try:
        return work(*arguments)
    finally:
        gc.enable()

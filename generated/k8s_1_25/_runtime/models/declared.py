"""`Field` and `model_extra`, for the models that do not use pydantic."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any, ClassVar, NamedTuple

from .base import AnnotatedLayout, WireModel
from .fields import FieldSpec
from .hints import hint_of

REST = "__rest__"
"""The attribute that holds, by wire name, the data that fits none of the fields."""


class Declaration(NamedTuple):
    """What `Field` leaves in a class's body."""

    key: str
    required: bool


def Field(key: str, *, required: bool = False) -> Any:
    """Declare an attribute, with its name on the wire."""
    return Declaration(key, required)


class DeclaredLayout(AnnotatedLayout):
    """A layout whose fields are declared with `Field`."""

    def describe_fields(self) -> list[FieldSpec]:
        fields = []
        for name, (key, required) in self.model.__attributes__.items():
            hint = hint_of(self.model, name)
            codec = self.codec_for(hint, may_be_absent=not required)
            fields.append(FieldSpec(name, key, codec, required))
        return fields


class DeclaredModel(WireModel):
    """A model that collects its `Field`s, and those of its bases."""

    __attributes__: ClassVar[dict[str, Declaration]] = {}
    __rest__ = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__attributes__ = {**cls.__attributes__, **declared_in(cls)}

    @property
    def model_extra(self) -> MutableMapping[str, Any]:
        """The properties that the class has no attribute for."""
        return _Extra(self)


def declared_in(model: type) -> dict[str, Declaration]:
    """Return the `Field`s of a class's own body, by attribute."""
    declarations = {}
    for name, value in vars(model).items():
        if type(value) is Declaration:
            declarations[name] = value
    return declarations


class _Extra(MutableMapping[str, Any]):
    """A live view of a model's unknown properties. Reading it stores nothing."""

    def __init__(self, model: DeclaredModel) -> None:
        self._model = model
        self._field_keys = {field.key for field in model.__attributes__.values()}

    def __getitem__(self, key: str) -> Any:
        self._refuse_field(key)
        return self._rest()[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self._refuse_field(key)
        rest = self._rest()
        rest[key] = value
        object.__setattr__(self._model, REST, rest)

    def __delitem__(self, key: str) -> None:
        self._refuse_field(key)
        del self._rest()[key]

    def __iter__(self) -> Iterator[str]:
        for key in self._rest():
            if key not in self._field_keys:
                yield key

    def __len__(self) -> int:
        return len(self._rest().keys() - self._field_keys)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _rest(self) -> dict[str, Any]:
        return getattr(self._model, REST, None) or {}

    def _refuse_field(self, key: str) -> None:
        if key in self._field_keys:
            raise KeyError(f"{key} has an attribute of its own")

"""Models on the standard library alone. Each holds one dict, keyed as on the wire."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from functools import wraps
from typing import Any, ClassVar

from ._base import WireModel
from ._hints import codec_for, hint_of
from ._layout import FieldSpec
from ._packed import Packed, packing


def Field(key: str, *, required: bool = False) -> Any:
    """Declare an attribute, with its name on the wire."""
    return _Attribute(key, required)


class _Attribute:
    __slots__ = ("key", "required")

    def __init__(self, key: str, required: bool) -> None:
        self.key = key
        self.required = required

    def __get__(self, model: Model | None, owner: type) -> Any:
        if model is None:
            return self
        value = model._values.get(self.key)
        if type(value) is Packed:
            codec = model.__layout__.fields[self.key].codec.eager
            value = model._values[self.key] = codec.read(value.to_wire(), False)
        return value

    def __set__(self, model: Model, value: Any) -> None:
        field = model.__layout__.load().fields[self.key]
        if value is None and not self.required:
            model._values.pop(self.key, None)
        else:
            model._values[self.key] = model._checked(field, value)

    def __delete__(self, model: Model) -> None:
        self.__set__(model, None)


class _Slotted(type):
    """Gives generated classes no `__dict__`, so a misspelt attribute cannot be set."""

    def __new__(cls, name: str, bases: Any, body: Any, **options: Any) -> Any:
        slots = {"__slots__": ()} if "__schema__" in body else {}
        return super().__new__(cls, name, bases, {**slots, **body}, **options)


class Model(WireModel, metaclass=_Slotted):
    __slots__ = ("__weakref__", "_values")

    _values: dict[str, Any]
    __attributes__: ClassVar[dict[str, _Attribute]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own = {n: a for n, a in vars(cls).items() if isinstance(a, _Attribute)}
        cls.__attributes__ = {**cls.__attributes__, **own}
        required = [name for name, attribute in own.items() if attribute.required]
        if required and "__init__" in vars(cls):
            cls.__init__ = _reporting_missing(cls.__init__, required)  # type: ignore[method-assign]

    @property
    def model_extra(self) -> MutableMapping[str, Any]:
        """The properties that the class has no attribute for."""
        return _Extra(self._values, self.__layout__.load().fields)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self.to_wire() == other.to_wire()

    def __repr__(self) -> str:
        shown = [
            f"{name}={'NULL' if value is None else repr(getattr(self, name))}"
            for name, attribute in self.__attributes__.items()
            if (value := self._values.get(attribute.key, self)) is not self
        ]
        if self.model_extra:
            shown.append(f"model_extra={self.model_extra!r}")
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        # Packed bytes are for this version of Python only. Reading a field unpacks it.
        for name in self.__attributes__:
            getattr(self, name)
        return self._entries(), getattr(self, "__dict__", {})

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        self._values, others = state
        for name, value in others.items():
            setattr(self, name, value)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        self._values = {}
        for name, attribute in self.__attributes__.items():
            if arguments.get(name) is not None or attribute.required:
                attribute.__set__(self, arguments.get(name))

    def _checked(self, field: FieldSpec, value: Any) -> Any:
        return self.__layout__.take_field(field, value, self.__policy__)

    def _entries(self) -> dict[str, Any]:
        return self._values.copy()

    @classmethod
    def _fields(cls) -> list[FieldSpec]:
        fields = []
        for name, attribute in cls.__attributes__.items():
            codec = packing(codec_for(hint_of(cls, name), not attribute.required))
            fields.append(FieldSpec(name, attribute.key, codec, attribute.required))
        return fields

    @classmethod
    def _builder(cls, fields: list[FieldSpec]) -> Callable[[dict[str, Any]], Any]:
        new = object.__new__

        def build(values: dict[str, Any]) -> Model:
            model = new(cls)
            model._values = values
            return model

        return build

    @staticmethod
    def _without_schema(data: Any) -> Model:
        return UnknownVariant.from_wire(data)


class UnknownVariant(Model):
    """A member of a union that the spec does not list. `model_extra` has its data."""

    __slots__ = ()


class _Extra(MutableMapping[str, Any]):
    def __init__(self, values: dict[str, Any], fields: Mapping[str, object]) -> None:
        self._values = values
        self._fields = fields

    def __getitem__(self, key: str) -> Any:
        return self._values[self._own(key)]

    def __setitem__(self, key: str, value: Any) -> None:
        self._values[self._own(key)] = value

    def __delitem__(self, key: str) -> None:
        del self._values[self._own(key)]

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._values if key not in self._fields)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def _own(self, key: str) -> str:
        if key in self._fields:
            raise KeyError(f"{key} has an attribute of its own")
        return key


def _reporting_missing(init: Any, required: list[str]) -> Any:
    """Type checkers see a required argument, and a run without it raises ModelError."""
    if not init.__code__.co_kwonlyargcount:
        return init

    @wraps(init)
    def checked(self: Model, /, **arguments: Any) -> None:
        for name in required:
            if name not in arguments and arguments.keys() <= self.__attributes__.keys():
                layout = self.__layout__.load()
                layout.require(layout.by_name[name].key, {})
        init(self, **arguments)

    return checked

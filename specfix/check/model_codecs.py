"""The codecs that a generated package would have, made straight from shapes.

A shape is the type that a schema gives to its values, and a record is the shape of an object.

A package gets its codecs from the annotations that `codegen/annotations.py` writes. `check` must
not generate a package, so this module builds the same runtime codecs from a shape. It decides
nothing about a value itself. `tests/agreement` verifies that both ways give the same verdicts.
"""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Any

from specfix.check.effort import Effort
from specfix.document import Json, type_name
from specfix.runtime.models.base import AnnotatedLayout, WireModel
from specfix.runtime.models.choice import Choice, Hinted, Tagged, union_codec
from specfix.runtime.models.codecs import ANY, Codec, ListOf, MapOf, Nullable, OneOfValues, Policy
from specfix.runtime.models.fields import FieldSpec
from specfix.runtime.models.hints import codec_for
from specfix.runtime.models.layout import Description
from specfix.runtime.models.marks import Again, PositionalList, Tolerant
from specfix.runtime.models.scalars import SCALAR_CODECS, enum_codec
from specfix.spec import shapes
from specfix.spec.kubernetes import MICRO_TIME
from specfix.spec.shapes import Record, Shape
from specfix.spec.unions import Tag, union_of, with_variants

_MEMBERS_PER_STEP = 10
_PYTHON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
_DATE_FORMATS = {"date-time": datetime, MICRO_TIME: datetime, "date": date}


def codec_of(shape: Shape) -> Codec:
    """Return the codec with which a model would read a value of this shape."""
    # The `id` is part of the cache's key, since shapes can be equal and yet be read differently,
    # as an enum of 1 and one of 1.0 are.
    return _codec_of(id(shape), shape)


@lru_cache(maxsize=4096)
def _codec_of(identity: int, shape: Shape) -> Codec:
    members = shapes.members_of(with_variants(shape))
    codecs = []
    for member in members:
        if member != shapes.NULL:
            codecs.append(_single_codec(member))
    if not codecs:
        # A model keeps whatever comes where the spec has only null.
        return ANY

    codec = union_codec(codecs, has_null=shapes.NULL in members)
    if not isinstance(codec, Choice):
        return codec
    choice = _CountedChoice(codec.members, codec.has_null)
    if isinstance(shape, shapes.Choice):
        choice.marks = _marks_of(shape)
    return choice


def _single_codec(shape: Shape) -> Codec:
    """Return the codec of a shape that is neither a choice nor null."""
    if isinstance(shape, Record):
        layout: Codec = _class_for(shape).__layout__
        return layout
    if isinstance(shape, shapes.Recursion):
        return _Recursion(shape)
    if isinstance(shape, shapes.Scalar):
        return _scalar_codec(shape)
    if not isinstance(shape, shapes.ListOf | shapes.MapOf):
        return ANY

    codec = _container_codec(shape)
    if shape.is_untyped:
        # The schema has no `type`, so it allows values of other types too.
        return Tolerant(codec, of_other_types=True)
    return codec


def _scalar_codec(shape: shapes.Scalar) -> Codec:
    python_type = _PYTHON_TYPES[shape.type]
    if shape.enum:
        if any(isinstance(value, float) for value in shape.enum):
            return _FractionEnum(shape.enum, [SCALAR_CODECS[python_type]])
        return enum_codec(shape.enum)
    # The other formats differ from their type only in what else a program may give.
    return codec_for(_DATE_FORMATS.get(shape.format or "", python_type))


def _container_codec(shape: shapes.ListOf | shapes.MapOf) -> Codec:
    if isinstance(shape, shapes.MapOf):
        values = codec_of(shape.value)
        if shape.is_partial:
            values = Tolerant(values, of_other_types=False)
        return MapOf(values)
    if shape.positions:
        return PositionalList([codec_of(position) for position in shape.positions])
    return ListOf(codec_of(shape.item))


@lru_cache(maxsize=1024)
def _marks_of(choice: shapes.Choice) -> list[Hinted]:
    """Return the marks that a union's annotation would have, to tell its members apart.

    `Tagged` rules out the classes that a property's value does not name. `Hinted` only ranks them.
    """
    union = union_of(choice)
    marks: list[Hinted] = []
    if union.tag:
        marks.append(Tagged(union.tag.key, *_classes_by_value(union.tag)))
    for hint in union.hints:
        marks.append(Hinted(hint.key, *_classes_by_value(hint)))
    return marks


def _classes_by_value(tag: Tag) -> list[tuple[Json, str]]:
    pairs = []
    for record, values in tag.values.items():
        for value in values:
            pairs.append((value, _class_name(record)))
    return pairs


def _class_name(record: Record) -> str:
    """Return a name that no other record has. No finding shows it."""
    return f"Record{id(record)}"


@lru_cache(maxsize=4096)
def _class_for(record: Record) -> type[WireModel]:
    """Return a class with the constants that a generated one has. It never has instances."""
    constants = {
        "__layout_class__": RecordLayout,
        "__record__": record,
        "__schema__": record.name,
        "__untyped__": record.is_untyped,
        "__discriminator__": record.discriminator,
        "__variants__": {tag: _class_name(variant) for tag, variant in record.variants.items()},
        "__parents__": [_class_name(parent) for parent in record.parents],
    }
    return type(_class_name(record), (WireModel,), constants)


class RecordLayout(AnnotatedLayout):
    """The layout of the class that a record would become."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.record: Record = model.__record__

    # A record gets a second layout if the cache has dropped its first.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, RecordLayout) and other.record is self.record

    def __hash__(self) -> int:
        return id(self.record)

    def describe(self) -> Description:
        description = super().describe()
        if self.record.additional is None:
            return description
        return description._replace(additional=codec_of(self.record.additional))

    def describe_fields(self) -> list[FieldSpec]:
        fields = []
        for key, member in self.record.members.items():
            codec = codec_of(member.shape)
            if member.is_copied_from_base:
                codec = Tolerant(codec, of_other_types=False)
            fields.append(FieldSpec(key, key, codec, member.required))
        return fields

    def class_named(self, name: str) -> Any:
        return _class_for(self._relatives[name])

    @cached_property
    def _relatives(self) -> dict[str, Record]:
        records = [*self.record.parents, *self.record.variants.values()]
        return {_class_name(record): record for record in records}

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> None:
        """Build nothing: `check` only needs to know whether reading raises."""


class _Recursion(Again):
    """A recursive reference that finds its target among the shapes, and not in a package."""

    def __init__(self, shape: shapes.Recursion) -> None:
        super().__init__(shape.name)
        self._shape = shape

    @cached_property
    def target(self) -> Codec:
        return codec_of(self._shape.target)


class _FractionEnum(OneOfValues):
    """An enum that lists a float. A model takes any number, but `check` reports unlisted ones."""

    def enum_values(self) -> Sequence[Any]:
        return ()

    def take(self, value: Any, policy: Policy) -> Any:
        return self.scalars[0].take(value, policy)


class CountedAttempts(dict[Any, Any]):
    """The runtime's cache of each try of a union's member. An entry costs a step of `Effort`."""

    def __init__(self, effort: Effort) -> None:
        super().__init__()
        self._effort = effort

    def __setitem__(self, key: Any, outcome: Any) -> None:
        self._effort.spend(1)
        super().__setitem__(key, outcome)

    def count_members(self, choice: Choice) -> None:
        """Spend the steps for one look at each member of a union."""
        self._effort.spend((len(choice.layouts) + len(choice.others)) // _MEMBERS_PER_STEP)


class _CountedChoice(Choice):
    """A union that charges its trials to the work limit.

    To rank `list[Cat]` against `list[Dog]`, the runtime calls `take` on the unions within them.
    """

    def take(self, value: Any, policy: Policy) -> Any:
        if isinstance(policy.attempts, CountedAttempts):
            policy.attempts.count_members(self)
        return super().take(value, policy)


def type_names(codec: Codec) -> list[str]:
    """Return the types that a codec reads, as a spec names them, such as ["string", "null"]."""
    if isinstance(codec, Nullable):
        return [*type_names(codec.inner), "null"]
    if isinstance(codec, Tolerant):
        return type_names(codec.inner)
    if isinstance(codec, Again):
        return [codec.name]
    if not isinstance(codec, Choice):
        return [_widest_type(codec)]

    names = []
    for member in codec.members:
        names += type_names(member)
    if codec.has_null:
        names.append("null")
    return list(dict.fromkeys(names))


def _widest_type(codec: Codec) -> str:
    # 0.5 comes before 0, since a codec of numbers takes integers too.
    examples: list[Json] = ["", True, 0.5, 0, []]
    for example in examples:
        if codec.fits(example):
            return type_name(example)
    return "object"

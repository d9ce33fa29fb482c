"""The source of a model's fields: each one's declaration, and its parameter in `__init__`."""

from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.source import Brackets, Expression, literal
from specfix.codegen.target import Target
from specfix.spec.shapes import Scalar, Shape, members_of


class Field(NamedTuple):
    """All that decides how a field is spelt."""

    name: str
    key: str
    shape: Shape
    required: bool
    is_lent: bool
    tag: str | None
    """For a discriminator's tag, its value as source."""


class Lines(NamedTuple):
    """The source of one field."""

    declaration: str
    parameter: str
    """Empty in the pydantic style, whose classes have no `__init__` of their own."""


class FieldWriter:
    """Spells the fields of one package."""

    def __init__(self, target: Target, runtime: str) -> None:
        self._is_drop_in = bool(target.family)
        self._is_pydantic = target.style == "pydantic"
        self._runtime = runtime
        self._known: dict[Field, tuple[Lines, Annotator]] = {}
        """Large specs repeat most of their scalar fields, each of which is spelt only once."""

    def lines(self, field: Field, types: Annotator) -> Lines:
        """The source of a field, whose imports are added to `types`."""
        if not all(map(_is_spelt_like_its_equals, members_of(field.shape))):
            return self._spell(field, types)
        if (known := self._known.get(field)) is None:
            own = Annotator({}, set(), lambda _: True)
            known = self._known[field] = self._spell(field, own), own
        return known[0] if types.adopt(known[1]) else self._spell(field, types)

    def _spell(self, field: Field, types: Annotator) -> Lines:
        name, key, shape, required, is_lent, tag = field
        annotation = types.annotation(shape, optional=not required)
        annotation = types.tolerant(annotation) if is_lent else annotation
        default = tag or (None if required else "None")
        if self._is_pydantic:
            aliased = annotation if name == key else _with_alias(annotation, key, types)
            return Lines(source.assignment(name, aliased, default), "")
        arguments = (literal(key), "required=True") if required else (literal(key),)
        call = Brackets(f"{types.use(self._runtime, 'Field')}(", arguments, ")")
        given = annotation
        if (self._is_drop_in and required) or types.has_marks:
            given = types.annotation(shape, self._is_drop_in or not required, form="field")
        parameter = source.parameter(name, given, "None" if self._is_drop_in else default)
        return Lines(source.assignment(name, annotation, call), parameter)


def _with_alias(annotation: Expression, key: str, types: Annotator) -> Expression:
    alias = Brackets(f"{types.use('pydantic', 'Field')}(", (f"alias={literal(key)}",), ")")
    return Brackets(f"{types.use('typing', 'Annotated')}[", (annotation, alias), "]")


def _is_spelt_like_its_equals(shape: Shape) -> bool:
    # An enum of 1 equals one of 1.0.
    return type(shape) is Scalar and (shape.enum is None or shape.type == "string")

"""Shapes as the type annotations of one module, and the imports that those need."""

from collections.abc import Callable, Mapping, Set
from typing import Literal, TypeAlias

from specfix.codegen.source import Alternatives, Brackets, Expression, import_from, literal
from specfix.spec.kubernetes import MICRO_TIME
from specfix.spec.shapes import (
    ANYTHING,
    NULL,
    Anything,
    Choice,
    ListOf,
    MapOf,
    Record,
    Recursion,
    Scalar,
    Shape,
    members_of,
)
from specfix.spec.unions import Tag, union_of, with_variants

Form: TypeAlias = Literal["checked", "field", "argument", "result"]
"""Where a type stands. A class's own annotations are `checked` when it runs, so they have marks.
The others are for type checkers: a constructor's `field`, and a method's `argument` or `result`.
"""

PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_TAKING = ("field", "argument")
_FORMATS = {
    "date-time": ("datetime", "datetime"),
    "date": ("datetime", "date"),
    MICRO_TIME: ("._runtime.models.times", "MicroTime"),
    "uuid": ("._runtime.models.formats", "UuidText"),
    "decimal": ("._runtime.models.formats", "DecimalText"),
    "binary": ("._runtime.models.formats", "Binary"),
}
_ALSO_TAKEN = {"uuid": ("uuid", "UUID"), "decimal": ("decimal", "Decimal")}


class Annotator:
    """Spells the annotations of one module, and collects the imports that they need."""

    def __init__(
        self,
        names: Mapping[Record | Recursion, str],
        shadowed: Set[str],
        is_lazy: Callable[[Record], bool],
    ) -> None:
        """`shadowed` has the names that the module gives another meaning.

        A class that `is_lazy` is named through `models`, and not imported.
        """
        self.records: dict[Record, None] = {}
        """Those that the module names directly."""
        self._names = names
        self._shadowed = shadowed
        self._is_lazy = is_lazy
        self._imports: dict[str, set[str]] = {}
        self._used: set[str] = set()

    def use(self, module: str, name: str) -> str:
        """How this module spells a name from another."""
        is_shadowed = name in self._shadowed
        self._used.add(name)
        if is_shadowed or module != "builtins":
            self._imports.setdefault(module, set()).add(name)
        return f"_{name}" if is_shadowed else name

    def adopt(self, other: "Annotator") -> bool:
        """Take over another's imports, unless its names mean something else in this module."""
        if not other._used.isdisjoint(self._shadowed):
            return False
        for module, names in other._imports.items():
            self._imports.setdefault(module, set()).update(names)
        return True

    @property
    def has_marks(self) -> bool:
        """Whether any annotation so far is spelt otherwise in the form `field`."""
        return not {
            "._runtime.models.choice",
            "._runtime.models.formats",
            "._runtime.models.marks",
        }.isdisjoint(self._imports)

    def imports(self) -> dict[str, list[str]]:
        """By module, its import statements."""
        statements = {}
        for module, names in self._imports.items():
            ordered = sorted(names, key=lambda name: (not name.isupper(), name.islower(), name))
            plain = [name for name in ordered if name not in self._shadowed]
            renamed = [[f"{name} as _{name}"] for name in ordered if name in self._shadowed]
            groups = [plain, *renamed] if plain else renamed
            groups.sort(key=lambda group: ordered.index(group[0].partition(" ")[0]))
            statements[module] = [import_from(module, group) for group in groups]
        return statements

    def annotation(
        self, shape: Shape, optional: bool = False, form: Form = "checked"
    ) -> Expression:
        """The type of a shape."""
        members = members_of(with_variants(shape))
        if isinstance(members[0], Anything) or members[0] == NULL:
            return self.use("typing", "Any")
        parts = self._parts([member for member in members if member != NULL], form)
        if form == "checked" and isinstance(shape, Choice) and (marks := self._tag_marks(shape)):
            arguments = (Alternatives(tuple(parts)), *marks)
            parts = [Brackets(f"{self.use('typing', 'Annotated')}[", arguments, "]")]
        if optional or members[-1] == NULL:
            parts.append("None")
        return parts[0] if len(parts) == 1 else Alternatives(tuple(parts))

    def given(self, shape: Shape) -> list[Expression]:
        """The alternatives of the type of a method's argument."""
        return _alternatives(self.annotation(shape, form="argument"))

    def read(self, shape: Shape) -> list[Expression]:
        """The alternatives of the type of a method's result."""
        return _alternatives(self.annotation(shape, form="result"))

    def tolerant(self, annotation: Expression) -> Expression:
        """The same type, where a value that does not fit it is kept."""
        return self._mark(annotation, "OrAnything")

    def _tag_marks(self, choice: Choice) -> list[Expression]:
        _, tag, hints = union_of(choice)
        deciding = [self._tag_mark("Tagged", tag)] if tag else []
        return deciding + [self._tag_mark("Hinted", hint) for hint in hints]

    def _tag_mark(self, name: str, tag: Tag) -> Expression:
        pairs = tuple(
            Brackets("(", (literal(value), literal(self._names[record])), ")")
            for record, values in tag.values.items()
            for value in values
        )
        return Brackets(
            f"{self.use('._runtime.models.choice', name)}(", (literal(tag.key), *pairs), ")"
        )

    def _parts(self, members: list[Shape], form: Form) -> list[Expression]:
        formats = [each.format for each in members if isinstance(each, Scalar) and not each.enum]
        richer: list[Expression] = [
            self.use(*_ALSO_TAKEN[f]) for f in formats if form in _TAKING and f in _ALSO_TAKEN
        ]
        if form == "argument" and any(isinstance(each, Record) for each in members):
            richer.append(self._map(MapOf(ANYTHING), form))
        if len(members) == 1:
            return [self._single(members[0], form), *richer]
        if Scalar("number") in members:
            members = [member for member in members if member != Scalar("integer")]
        enums = [member for member in members if isinstance(member, Scalar) and _is_literal(member)]
        if len(enums) > 1:
            values = tuple(value for each in enums for value in each.enum or ())
            merged = set(enums[1:])
            members = [member for member in members if member not in merged]
            members[members.index(enums[0])] = Scalar("string", enum=values)
        return list(dict.fromkeys([*(self._single(each, form) for each in members), *richer]))

    def _class(self, record: Record) -> str:
        if not self._is_lazy(record):
            self.records[record] = None
            return self._names[record]
        return f"{self.use('._runtime.lazy', 'models')}.{self._names[record]}"

    def _single(self, shape: Shape, form: Form) -> Expression:
        if isinstance(shape, Record):
            return self._class(shape)
        if isinstance(shape, Recursion):
            anything = self.use("typing", "Any")
            return (
                self._mark(anything, "Again", literal(self._names[shape]))
                if form == "checked"
                else anything
            )
        if isinstance(shape, ListOf | MapOf):
            whole = self._list(shape, form) if isinstance(shape, ListOf) else self._map(shape, form)
            is_marked = form == "checked" and shape.is_untyped
            return self._mark(whole, "OrAnything", "of_other_types=True") if is_marked else whole
        assert isinstance(shape, Scalar)
        if _is_literal(shape):
            values = tuple(dict.fromkeys(map(literal, shape.enum or ())))
            return Brackets(f"{self.use('typing', 'Literal')}[", values, "]")
        is_plain = shape.format in _ALSO_TAKEN or (form, shape.format) == ("result", "binary")
        if shape.format not in _FORMATS or (is_plain and form != "checked"):
            return self.use("builtins", PYTHON_TYPES[shape.type])
        if shape.type == "number":
            return self.use("._runtime.models.formats", "DecimalNumber")
        return self.use(*_FORMATS[shape.format])

    def _list(self, shape: ListOf, form: Form) -> Expression:
        item = self.annotation(shape.item, form=form)
        kind = ("collections.abc", "Sequence") if form == "argument" else ("builtins", "list")
        whole = Brackets(f"{self.use(*kind)}[", (item,), "]")
        if form == "checked" and shape.positions:
            return self._mark(whole, "ByPosition", *map(self.annotation, shape.positions))
        return whole

    def _map(self, shape: MapOf, form: Form) -> Expression:
        value = self.annotation(shape.value, form=form)
        if form == "checked" and shape.is_partial:
            value = self.tolerant(value)
        kind = ("collections.abc", "Mapping") if form == "argument" else ("builtins", "dict")
        return Brackets(f"{self.use(*kind)}[", (self.use("builtins", "str"), value), "]")

    def _mark(self, inner: Expression, name: str, *arguments: Expression) -> Expression:
        mark = Brackets(f"{self.use('._runtime.models.marks', name)}(", arguments, ")")
        return Brackets(f"{self.use('typing', 'Annotated')}[", (inner, mark), "]")


def _alternatives(expression: Expression) -> list[Expression]:
    return list(expression.members) if isinstance(expression, Alternatives) else [expression]


def _is_literal(scalar: Scalar) -> bool:
    """Python has no literal type for a float, and 1 in an enum of numbers also allows 1.0."""
    values = scalar.enum or ()
    return bool(values) and not any(isinstance(value, float) for value in values)

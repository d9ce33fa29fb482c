"""Shapes as the type annotations of one module, and the imports that those need."""

from collections.abc import Callable, Collection, Mapping

from specfix.codegen.source import Alternatives, Brackets, Expression, import_from, literal
from specfix.spec.kubernetes import MICRO_TIME
from specfix.spec.shapes import (
    NULL,
    Anything,
    Choice,
    ListOf,
    MapOf,
    Record,
    Scalar,
    Shape,
    members_of,
)
from specfix.spec.unions import Tag, union_of, with_variants

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_FORMATS = {
    "date-time": ("datetime", "datetime"),
    "date": ("datetime", "date"),
    MICRO_TIME: ("._times", "MicroTime"),
}


class Annotator:
    """Spells the annotations of one module, and collects the imports that they need."""

    def __init__(
        self,
        names: Mapping[Record, str],
        shadowed: Collection[str],
        is_lazy: Callable[[Record], bool],
    ) -> None:
        """`shadowed` has the names that the module gives another meaning.

        A class that `is_lazy` is named through the `_classes` module, and not imported.
        """
        self.records: dict[Record, None] = {}
        """Those that the module names directly."""
        self.lazy_import: list[str] = []
        """The statement that imports `_classes`, if the module needs that."""
        self._names = names
        self._shadowed = shadowed
        self._is_lazy = is_lazy
        self._imports: dict[str, set[str]] = {}

    def use(self, module: str, name: str) -> str:
        """How this module spells a name from another."""
        is_shadowed = name in self._shadowed
        if is_shadowed or module != "builtins":
            self._imports.setdefault(module, set()).add(name)
        return f"_{name}" if is_shadowed else name

    @property
    def has_marks(self) -> bool:
        """Whether any annotation so far has marked a union."""
        return "._choice" in self._imports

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

    def annotation(self, shape: Shape, optional: bool = False, marked: bool = True) -> Expression:
        """The type of a shape. Unless `marked`, a union lacks `Tagged` and `Hinted`."""
        members = members_of(with_variants(shape))
        if isinstance(members[0], Anything) or members[0] == NULL:
            return self.use("typing", "Any")
        parts = self._parts([member for member in members if member != NULL], marked)
        if marked and isinstance(shape, Choice) and (marks := self._tag_marks(shape)):
            arguments = (Alternatives(tuple(parts)), *marks)
            parts = [Brackets(f"{self.use('typing', 'Annotated')}[", arguments, "]")]
        if optional or members[-1] == NULL:
            parts.append("None")
        return parts[0] if len(parts) == 1 else Alternatives(tuple(parts))

    def _tag_marks(self, choice: Choice) -> list[Expression]:
        _, tag, hints = union_of(choice)
        deciding = [self._mark("Tagged", tag)] if tag else []
        return deciding + [self._mark("Hinted", hint) for hint in hints]

    def _mark(self, name: str, tag: Tag) -> Expression:
        pairs = tuple(
            Brackets("(", (literal(value), literal(self._names[record])), ")")
            for record, values in tag.values.items()
            for value in values
        )
        return Brackets(f"{self.use('._choice', name)}(", (literal(tag.key), *pairs), ")")

    def _parts(self, members: list[Shape], marked: bool) -> list[Expression]:
        if len(members) == 1:
            return [self._single(members[0], marked)]
        if Scalar("number") in members:
            members = [member for member in members if member != Scalar("integer")]
        enums = [member for member in members if isinstance(member, Scalar) and _is_literal(member)]
        if len(enums) > 1:
            values = tuple(value for each in enums for value in each.enum or ())
            members = [member for member in members if member not in enums[1:]]
            members[members.index(enums[0])] = Scalar("string", enum=values)
        return list(dict.fromkeys(self._single(member, marked) for member in members))

    def _class(self, record: Record) -> str:
        if not self._is_lazy(record):
            self.records[record] = None
            return self._names[record]
        is_free = "models" not in self._shadowed
        self.lazy_import = [import_from(".", ["_classes as models" if is_free else "_classes"])]
        return f"{'models' if is_free else '_classes'}.{self._names[record]}"

    def _single(self, shape: Shape, marked: bool) -> Expression:
        if isinstance(shape, Record):
            return self._class(shape)
        if isinstance(shape, ListOf):
            item = self.annotation(shape.item, marked=marked)
            return Brackets(f"{self.use('builtins', 'list')}[", (item,), "]")
        if isinstance(shape, MapOf):
            arguments = (self.use("builtins", "str"), self.annotation(shape.value, marked=marked))
            return Brackets(f"{self.use('builtins', 'dict')}[", arguments, "]")
        assert isinstance(shape, Scalar)
        if _is_literal(shape):
            values = tuple(dict.fromkeys(map(literal, shape.enum or ())))
            return Brackets(f"{self.use('typing', 'Literal')}[", values, "]")
        return self.use(*_FORMATS.get(shape.format or "", ("builtins", _SCALARS[shape.type])))


def _is_literal(scalar: Scalar) -> bool:
    """Python has no literal type for a float, and 1 in an enum of numbers also allows 1.0."""
    values = scalar.enum or ()
    return bool(values) and not any(isinstance(value, float) for value in values)

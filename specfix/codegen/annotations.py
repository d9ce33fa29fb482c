"""Shapes as the type annotations of one module, and the imports that those need."""

from collections.abc import Callable, Collection, Iterator, Mapping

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
    either,
    members_of,
)

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_FORMATS = {
    "date-time": ("datetime", "datetime"),
    "date": ("datetime", "date"),
    MICRO_TIME: ("._times", "MicroTime"),
}


class Annotator:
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

    def annotation(self, shape: Shape, optional: bool = False) -> Expression:
        members = members_of(shape)
        if len(members) > 1 or (isinstance(shape, Record) and shape.variants):
            variants = (v for m in members if isinstance(m, Record) for v in m.variants.values())
            members = members_of(either(*members, *variants))
        if isinstance(members[0], Anything) or members[0] == NULL:
            return self.use("typing", "Any")
        parts = self._parts([member for member in members if member != NULL])
        if isinstance(shape, Choice) and shape.tags and len(parts) > 1:
            arguments = (Alternatives(tuple(parts)), *self._tag_marks(shape))
            parts = [Brackets(f"{self.use('typing', 'Annotated')}[", arguments, "]")]
        if optional or members[-1] == NULL:
            parts.append("None")
        return parts[0] if len(parts) == 1 else Alternatives(tuple(parts))

    def _tag_marks(self, choice: Choice) -> Iterator[Expression]:
        for key in dict.fromkeys(tag.key for tag in choice.tags):
            pairs = tuple(
                Brackets("(", (literal(tag.value), literal(self._names[tag.record])), ")")
                for tag in choice.tags
                if tag.key == key
            )
            yield Brackets(f"{self.use('._choice', 'Tagged')}(", (literal(key), *pairs), ")")

    def _parts(self, members: list[Shape]) -> list[Expression]:
        if len(members) == 1:
            return [self._single(members[0])]
        if Scalar("number") in members:
            members = [member for member in members if member != Scalar("integer")]
        enums = [member for member in members if isinstance(member, Scalar) and _is_literal(member)]
        if len(enums) > 1:
            values = tuple(value for each in enums for value in each.enum or ())
            members = [member for member in members if member not in enums[1:]]
            members[members.index(enums[0])] = Scalar("string", enum=values)
        return list(dict.fromkeys(map(self._single, members)))

    def _class(self, record: Record) -> str:
        if not self._is_lazy(record):
            self.records[record] = None
            return self._names[record]
        is_free = "models" not in self._shadowed
        self.lazy_import = [import_from(".", ["_classes as models" if is_free else "_classes"])]
        return f"{'models' if is_free else '_classes'}.{self._names[record]}"

    def _single(self, shape: Shape) -> Expression:
        if isinstance(shape, Record):
            return self._class(shape)
        if isinstance(shape, ListOf):
            return Brackets(f"{self.use('builtins', 'list')}[", (self.annotation(shape.item),), "]")
        if isinstance(shape, MapOf):
            arguments = (self.use("builtins", "str"), self.annotation(shape.value))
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

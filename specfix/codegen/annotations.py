"""Writes shapes as the type annotations of one module, and collects the imports that they need."""

from collections.abc import Callable, Mapping, Set
from typing import Literal, TypeAlias

from specfix.codegen.source import Alternatives, Brackets, Expression, import_from, literal
from specfix.document import Json
from specfix.spec.kubernetes import MICRO_TIME
from specfix.spec.shapes import (
    ANYTHING,
    NULL,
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
"""Where an annotation is used.

A class's own annotations are `checked`: the runtime validates data against them, guided by marks,
which are `Annotated` metadata such as `Tagged(...)`.
The other forms are only for type checkers: a constructor's `field`, and a method's `argument` or
`result`.
"""

PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}

LAZY_MODULE = "._runtime.lazy"
_CHOICE_MODULE = "._runtime.models.choice"
_FORMATS_MODULE = "._runtime.models.formats"
_MARKS_MODULE = "._runtime.models.marks"
_TIMES_MODULE = "._runtime.models.times"

_FORMAT_TYPES = {
    "date-time": ("datetime", "datetime"),
    "date": ("datetime", "date"),
    MICRO_TIME: (_TIMES_MODULE, "MicroTime"),
    "uuid": (_FORMATS_MODULE, "UuidText"),
    "decimal": (_FORMATS_MODULE, "DecimalText"),
    "binary": (_FORMATS_MODULE, "Binary"),
}
"""The module and the name of each format's type."""
_OTHER_INPUT_TYPES = {"uuid": ("uuid", "UUID"), "decimal": ("decimal", "Decimal")}
"""These formats are read as plain strings or numbers, but a program may also give such a type."""

_NUMBER = Scalar("number")
_INTEGER = Scalar("integer")


def _always(_: Record) -> bool:
    return True


class Annotator:
    """Spells the annotations of one module, and collects the imports that they need."""

    def __init__(
        self,
        names: Mapping[Record | Recursion, str],
        shadowed: Set[str],
        is_lazy: Callable[[Record], bool] = _always,
    ) -> None:
        """`shadowed` has the names that the module gives another meaning, such as a field `list`.

        A class for which `is_lazy` is true is spelt `models.Pet`, and is not imported.
        """
        self.imported_records: set[Record] = set()
        """The records whose classes the annotations name directly."""
        self._class_names = names
        self._shadowed = shadowed
        self._is_lazy = is_lazy
        self._imports: dict[str, set[str]] = {}
        self._used_names: set[str] = set()

    def use(self, module: str, name: str) -> str:
        """Notes an import, and returns how to spell the name here: `_list` if `list` is taken."""
        self._used_names.add(name)
        if name in self._shadowed:
            self._imports.setdefault(module, set()).add(name)
            return f"_{name}"
        if module != "builtins":
            self._imports.setdefault(module, set()).add(name)
        return name

    def shadows_names_of(self, other: "Annotator") -> bool:
        """Whether the annotations of `other` use a name that has another meaning in this module."""
        return not other._used_names.isdisjoint(self._shadowed)

    def add_imports_of(self, other: "Annotator") -> None:
        """Notes all the imports that `other` has collected."""
        for module, names in other._imports.items():
            self._imports.setdefault(module, set()).update(names)

    @property
    def has_marks(self) -> bool:
        """Whether any annotation so far has a mark or a format's type, unlike the form `field`."""
        imports = self._imports
        return _CHOICE_MODULE in imports or _FORMATS_MODULE in imports or _MARKS_MODULE in imports

    def imports(self) -> dict[str, list[str]]:
        """Returns the import statements by module, as ruff would write and order them."""
        statements = {}
        for module, names in self._imports.items():
            ordered = sorted(names, key=_import_order)
            unshadowed = [name for name in ordered if name not in self._shadowed]
            lines = []
            for name in ordered:
                if name in self._shadowed:
                    lines.append(import_from(module, [f"{name} as _{name}"]))
                elif name == unshadowed[0]:
                    # These names share one statement, which is sorted by the first of them.
                    lines.append(import_from(module, unshadowed))
            statements[module] = lines
        return statements

    def annotation(
        self, shape: Shape, optional: bool = False, form: Form = "checked"
    ) -> Expression:
        """Returns the type of a shape."""
        members = members_of(with_variants(shape))
        if NULL in members:
            members = tuple(member for member in members if member != NULL)
            optional = True
        if not members or ANYTHING in members:
            return self.use("typing", "Any")

        types = self._member_types(members, form)
        if form == "checked" and isinstance(shape, Choice):
            marks = self._tag_marks(shape)
            if marks:
                types = [self.annotated(Alternatives(tuple(types)), *marks)]
        if optional:
            types.append("None")

        if len(types) == 1:
            return types[0]
        return Alternatives(tuple(types))

    def argument_types(self, shape: Shape) -> list[Expression]:
        """Returns the alternatives of the type of a method's argument."""
        return _alternatives(self.annotation(shape, form="argument"))

    def result_types(self, shape: Shape) -> list[Expression]:
        """Returns the alternatives of the type of a method's result."""
        return _alternatives(self.annotation(shape, form="result"))

    def tolerant(self, annotation: Expression) -> Expression:
        """Returns the same type, marked so that a value that does not fit it is kept."""
        return self._marked(annotation, "OrAnything")

    def annotated(self, annotation: Expression, *marks: Expression) -> Expression:
        """Returns `Annotated[annotation, *marks]`."""
        return self.generic("typing", "Annotated", annotation, *marks)

    def generic(self, module: str, name: str, *arguments: Expression) -> Brackets:
        """Returns `name[*arguments]`, such as `list[int]`."""
        return Brackets(f"{self.use(module, name)}[", arguments, "]")

    def call(self, module: str, name: str, *arguments: Expression) -> Brackets:
        """Returns `name(*arguments)`."""
        return Brackets(f"{self.use(module, name)}(", arguments, ")")

    def _marked(self, annotation: Expression, mark: str, *arguments: Expression) -> Expression:
        return self.annotated(annotation, self.call(_MARKS_MODULE, mark, *arguments))

    def _tag_marks(self, choice: Choice) -> list[Expression]:
        """Returns the marks by which the runtime picks a union's class from a property's value.

        `Tagged` rules classes out. `Hinted` is for the other discriminators, which rule out none.
        """
        _, tag, hints = union_of(choice)
        marks = []
        if tag:
            marks.append(self._tag_mark("Tagged", tag))
        for hint in hints:
            marks.append(self._tag_mark("Hinted", hint))
        return marks

    def _tag_mark(self, mark: str, tag: Tag) -> Expression:
        """Returns a mark such as `Tagged("kind", ("cat", "Cat"), ("dog", "Dog"))`."""
        pairs = []
        for record, values in tag.values.items():
            class_name = literal(self._class_names[record])
            for value in values:
                pairs.append(Brackets("(", (literal(value), class_name), ")"))
        return self.call(_CHOICE_MODULE, mark, literal(tag.key), *pairs)

    def _member_types(self, members: tuple[Shape, ...], form: Form) -> list[Expression]:
        """Returns the types of a union's members, none of which is null, each once."""
        if len(members) == 1:
            types = [self._single_type(members[0], form)]
        else:
            types = [self._single_type(member, form) for member in _simplified(members)]

        is_given_by_program = form in ("field", "argument")
        if is_given_by_program:
            for member in members:
                if not isinstance(member, Scalar) or member.enum:
                    continue
                if member.format in _OTHER_INPUT_TYPES:
                    types.append(self.use(*_OTHER_INPUT_TYPES[member.format]))
        if form == "argument" and any(isinstance(member, Record) for member in members):
            # A method takes a dict in the place of a model.
            types.append(self._map_type(MapOf(ANYTHING), form))

        if len(types) == 1:
            # This is the usual case, and hashing a nested expression is slow.
            return types
        return list(dict.fromkeys(types))

    def _single_type(self, shape: Shape, form: Form) -> Expression:
        if isinstance(shape, Scalar):
            return self._scalar_type(shape, form)
        if isinstance(shape, Record):
            return self._class_type(shape)
        if isinstance(shape, Recursion):
            return self._recursive_type(shape, form)

        if isinstance(shape, ListOf):
            container = self._list_type(shape, form)
        else:
            assert isinstance(shape, MapOf)
            container = self._map_type(shape, form)
        if form == "checked" and shape.is_untyped:
            # A schema without `type` also allows values that are no list or object at all.
            return self._marked(container, "OrAnything", "of_other_types=True")
        return container

    def _scalar_type(self, scalar: Scalar, form: Form) -> Expression:
        if _is_literal(scalar):
            values = dict.fromkeys(map(literal, scalar.enum or ()))
            return self.generic("typing", "Literal", *values)
        if scalar.format not in _FORMAT_TYPES or _looks_plain(scalar.format, form):
            return self.use("builtins", PYTHON_TYPES[scalar.type])
        if scalar.type == "number":
            # Of the formats in `_FORMAT_TYPES`, a number can only have `decimal`.
            return self.use(_FORMATS_MODULE, "DecimalNumber")
        return self.use(*_FORMAT_TYPES[scalar.format])

    def _class_type(self, record: Record) -> str:
        name = self._class_names[record]
        if self._is_lazy(record):
            return f"{self.use(LAZY_MODULE, 'models')}.{name}"
        self.imported_records.add(record)
        return name

    def _recursive_type(self, recursion: Recursion, form: Form) -> Expression:
        """Returns `Any` for a list or a map that holds itself, and marks what to check it as."""
        anything = self.use("typing", "Any")
        if form == "checked":
            return self._marked(anything, "Again", literal(self._class_names[recursion]))
        return anything

    def _list_type(self, shape: ListOf, form: Form) -> Expression:
        item = self.annotation(shape.item, form=form)
        if form == "argument":
            return self.generic("collections.abc", "Sequence", item)

        list_type = self.generic("builtins", "list", item)
        if form == "checked" and shape.positions:
            return self._marked(list_type, "ByPosition", *map(self.annotation, shape.positions))
        return list_type

    def _map_type(self, shape: MapOf, form: Form) -> Expression:
        key = self.use("builtins", "str")
        value = self.annotation(shape.value, form=form)
        if form == "argument":
            return self.generic("collections.abc", "Mapping", key, value)

        if form == "checked" and shape.is_partial:
            # Only the values whose keys match `patternProperties` must have this type.
            value = self.tolerant(value)
        return self.generic("builtins", "dict", key, value)


def _import_order(name: str) -> tuple[int, str]:
    """Returns ruff's sort key for imported names: constants, classes, and then functions."""
    if name.isupper():
        return 0, name
    if name.islower():
        return 2, name
    return 1, name


def _alternatives(expression: Expression) -> list[Expression]:
    if isinstance(expression, Alternatives):
        return list(expression.members)
    return [expression]


def _simplified(members: tuple[Shape, ...]) -> list[Shape]:
    """Returns a union's members without `int` beside `float`, and with all its enums as one."""
    has_number = _NUMBER in members
    simplified: list[Shape] = []
    enum_position = None
    enum_values: list[Json] = []
    for member in members:
        if isinstance(member, Scalar) and _is_literal(member):
            if enum_position is None:
                enum_position = len(simplified)
            enum_values += member.enum or ()
        elif not (has_number and member == _INTEGER):
            simplified.append(member)

    if enum_position is not None:
        # A literal is spelt by its values alone, whatever its type says.
        simplified.insert(enum_position, Scalar("string", enum=tuple(enum_values)))
    return simplified


def _is_literal(scalar: Scalar) -> bool:
    """Whether a scalar is an enum that `Literal` can express, which it cannot for floats."""
    if not scalar.enum:
        return False
    return not any(isinstance(value, float) for value in scalar.enum)


def _looks_plain(format_name: str, form: Form) -> bool:
    """Whether a type checker should see a value of this format as a `str` or a `float`."""
    if format_name in _OTHER_INPUT_TYPES:
        return form != "checked"
    return format_name == "binary" and form == "result"

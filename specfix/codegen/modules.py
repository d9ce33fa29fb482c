"""All that a template prints for one class, settled in advance."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.cycles import cycle_mates
from specfix.codegen.fields import Field, FieldWriter
from specfix.codegen.kubernetes import openapi_type
from specfix.codegen.names import pydantic_field
from specfix.codegen.plan import Plan, PlannedClass
from specfix.codegen.runtime_files import model_module
from specfix.codegen.source import INDENT, Brackets, literal
from specfix.document import ABSENT, Json, Location, show
from specfix.spec import Schema
from specfix.spec.shapes import BOTH_WAYS, Member, Record
from specfix.spec.tags import own_tags

Reasons: TypeAlias = Mapping[Location, Sequence[str]]
"""Why overlays changed a schema or a property, by its location."""


class FieldView(NamedTuple):
    name: str
    key: str
    required: bool
    declaration: str
    docstring: str


class ModuleView(NamedTuple):
    name: str
    schema: str
    base: str
    imports: str
    docstring: str
    constants: list[str]
    fields: list[FieldView]
    parameters: list[str]
    """Of `__init__`, if the class has its own."""
    late_imports: list[str]

    @property
    def header(self) -> str:
        """The `class` line."""
        return source.class_header(self.name, self.base)


class ModuleBuilder:
    """Makes the view of each class, which `model.py.jinja` prints."""

    def __init__(self, plan: Plan, reasons: Reasons) -> None:
        self.plan = plan
        self.reasons = reasons
        self.family = plan.target.family
        self.is_pydantic = plan.target.style == "pydantic"
        self.runtime = f"._runtime.{model_module(plan.target)}"
        self.fields = FieldWriter(plan.target, self.runtime)
        records = [each.record for each in plan.classes if each.record]
        self.cycles = cycle_mates(records) if self.is_pydantic else {}
        self.class_names = {each.name for each in plan.classes}

    def model(self, planned: PlannedClass, record: Record) -> ModuleView:
        """The view of a class with fields."""
        attributes = planned.attributes
        if self.family and self.is_pydantic:
            attributes = {key: pydantic_field(name) for key, name in attributes.items()}
        neighbours = [self.plan.names[each] for each in record.neighbours()]
        shadowed = {planned.name, *planned.attributes.values(), *attributes.values(), *neighbours}
        types = Annotator(self.plan.names, shadowed, partial(self._is_lazy, record))
        fields, parameters = [], []
        tags = {} if self.family else own_tags(record)
        for key, member in record.members.items():
            name, required = attributes[key], member.required
            tag = literal(tags[key]) if key in tags else None
            field = Field(name, key, member.shape, required, member.is_lent, tag)
            declaration, parameter = self.fields.lines(field, types)
            docstring = source.docstring(self._field_documentation(member))
            fields.append(FieldView(name, key, required, declaration, docstring))
            if parameter:
                parameters.append(parameter)
        if self.family and not self.is_pydantic:
            anything = types.use("typing", "Any")
            parameters.append(f"{INDENT * 2}local_vars_configuration: {anything} = None,")
        elif parameters:
            parameters.insert(0, f"{INDENT * 2}*,")
        constants = self._constants(planned, record, tags, types)
        base = types.use(self.runtime, "Model")
        imports, late_imports = self._imports(types, record)
        docstring = source.docstring(self._class_documentation(record, attributes))
        return ModuleView(
            planned.name,
            planned.schema,
            base,
            imports,
            docstring,
            constants,
            fields,
            parameters,
            late_imports,
        )

    def union(self, planned: PlannedClass) -> ModuleView:
        """The view of a named union, whose class only picks a member."""
        types = Annotator(self.plan.names, self.class_names, lambda _: True)
        members = source.assignment("members", types.annotation(planned.shape), None)
        base = types.use("._runtime.models.base", "OneOf")
        docstring = source.docstring([_description(self.plan.spec[planned.schema])])
        constants = [source.assignment("__schema__", None, literal(planned.schema))]
        fields = [FieldView("members", "", True, members, "")]
        imports, _ = self._imports(types, None)
        return ModuleView(
            planned.name, planned.schema, base, imports, docstring, constants, fields, [], []
        )

    def _is_lazy(self, own: Record, other: Record) -> bool:
        """Whether a class is named through `models`, and not imported at the top.

        The pydantic style needs real imports, but in a cycle two threads could deadlock on them.
        """
        return other is not own and (not self.is_pydantic or other in self.cycles[own])

    def _constants(
        self, planned: PlannedClass, record: Record, tags: Mapping[str, Json], types: Annotator
    ) -> list[str]:
        constants = [source.assignment("__schema__", None, literal(planned.schema))]

        def add_table(name: str, entries: Mapping[str, Json]) -> None:
            text, table = types.use("builtins", "str"), types.use("builtins", "dict")
            held = types.use("typing", "Any") if name == "__tags__" else text
            annotation = f"{types.use('typing', 'ClassVar')}[{table}[{text}, {held}]]"
            items = tuple(f"{literal(key)}: {literal(value)}" for key, value in entries.items())
            constants.append(source.assignment(name, annotation, Brackets("{", items, "}")))

        if record.parents:
            parents = tuple(literal(self.plan.names[each]) for each in record.parents)
            constants.append(source.assignment("__parents__", None, source.tuple_of(parents)))
        if record.is_untyped:
            constants.append(source.assignment("__untyped__", None, "True"))
        if tags:
            add_table("__tags__", tags)
        if record.additional:
            inner = (types.annotation(record.additional),)
            annotation = Brackets(f"{types.use('typing', 'ClassVar')}[", inner, "]")
            constants.append(source.assignment("__additional__", annotation, None))
        if record.variants:
            key = literal(record.discriminator)
            constants.append(source.assignment("__discriminator__", None, key))
            add_table("__variants__", {t: self.plan.names[v] for t, v in record.variants.items()})
        if self.family:
            family, names = self.family, self.plan.names
            entries = {
                planned.attributes[key]: openapi_type(member.shape, family, names, record.owner)
                for key, member in record.members.items()
            }
            add_table("openapi_types", entries)
            members = record.members.items()
            corrected = [literal(k) for k, each in members if each.schema.location in self.reasons]
            if corrected:
                texts = f"{types.use('builtins', 'list')}[{types.use('builtins', 'str')}]"
                declared = f"{types.use('typing', 'ClassVar')}[{texts}]"
                keys = Brackets("[", tuple(corrected), "]")
                constants.append(source.assignment("__corrected__", declared, keys))
        return constants

    def _imports(self, types: Annotator, record: Record | None) -> tuple[str, list[str]]:
        """The block at the top, and the imports that must wait until the class exists."""
        names = [self.plan.names[each] for each in types.records if each is not record]
        names.sort(key=lambda name: source.natural_order(self.plan.modules[name]))
        classes = [source.import_from(f".{self.plan.modules[name]}", [name]) for name in names]
        is_late = self.is_pydantic and record is not None
        statements = types.imports()
        late = statements.pop("._runtime.lazy", []) if is_late else []
        ordered = sorted(statements)
        standard = [s for m in ordered if m[0] != "." and m != "pydantic" for s in statements[m]]
        local = [s for module in ordered if module[0] == "." for s in statements[module]]
        return source.import_block(standard, statements.get("pydantic", []), local + classes), late

    def _field_documentation(self, member: Member) -> list[str]:
        schema = member.schema
        paragraphs = [schema.description]
        if schema.deprecated:
            paragraphs.append("Deprecated.")
        if member.directions != BOTH_WAYS:
            paragraphs.append(
                f"Only in {'replies' if 'reply' in member.directions else 'requests'}."
            )
        if schema.default is not ABSENT and schema.default not in (None, "", {}):
            paragraphs.append(f"The spec's default is {show(schema.default)}.")
        reasons = self.reasons.get(schema.location, ())
        return paragraphs + [f"Corrected by an overlay: {reason}" for reason in reasons]

    def _class_documentation(self, record: Record, attributes: Mapping[str, str]) -> list[str]:
        paragraphs = [_description(record.schema)]
        for reason in self.reasons.get(record.schema.location, ()):
            paragraphs.append(f"Corrected by an overlay: {reason}")
        for key, member in record.members.items():
            for reason in self.reasons.get(member.schema.location, ()):
                paragraphs.append(f"`{attributes[key]}` is corrected by an overlay: {reason}")
        return paragraphs


def _description(schema: Schema) -> str:
    title = schema.keywords.get("title")
    return schema.description or (title if isinstance(title, str) else "")

"""Prepares the view of each class: all the pieces of source that `model.py.jinja` prints.

A "drop-in" is a package whose models replace those of the official Kubernetes client.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from specfix.codegen import source
from specfix.codegen.annotations import LAZY_MODULE, Annotator
from specfix.codegen.cycles import import_cycles
from specfix.codegen.fields import Field, FieldWriter
from specfix.codegen.kubernetes import openapi_type
from specfix.codegen.names import pydantic_field
from specfix.codegen.plan import Plan, PlannedClass
from specfix.codegen.runtime_files import model_module
from specfix.codegen.source import INDENT, Brackets, literal
from specfix.codegen.target import Family
from specfix.document import ABSENT, Json, Location, show
from specfix.spec import Schema
from specfix.spec.shapes import Member, Record
from specfix.spec.tags import own_tags

Reasons: TypeAlias = Mapping[Location, Sequence[str]]
"""Why overlays changed a schema or a property, by its location."""


class FieldView(NamedTuple):
    """One field, as a template gets it. docs/models.md promises these names."""

    name: str
    key: str
    required: bool
    declaration: str
    docstring: str


class ModuleView(NamedTuple):
    """One class, as a template gets it. docs/models.md promises these names."""

    name: str
    schema: str
    base: str
    imports: str
    docstring: str
    constants: list[str]
    fields: list[FieldView]
    parameters: list[str]
    """The parameters of `__init__`, if the class has its own."""
    late_imports: list[str]
    """The imports that must wait until the class exists."""

    @property
    def header(self) -> str:
        """The `class` line."""
        return source.class_header(self.name, self.base)


class ModuleBuilder:
    """Makes the view of each class of a plan."""

    def __init__(self, plan: Plan, reasons: Reasons) -> None:
        self._plan = plan
        self._reasons = reasons
        self._family = plan.target.family
        """The versions of the official client that a drop-in is for. None for other packages."""
        self._is_drop_in = plan.target.is_drop_in
        self._is_pydantic = plan.target.style == "pydantic"
        self._model_module = f"._runtime.{model_module(plan.target)}"
        self._field_writer = FieldWriter(plan.target, self._model_module)
        self._cycles: dict[Record, set[Record]] = {}
        if self._is_pydantic:
            records = [planned.record for planned in plan.classes if planned.record]
            self._cycles = import_cycles(records)

    def model(self, planned: PlannedClass, record: Record) -> ModuleView:
        """Returns the view of a class with fields."""
        field_names = planned.attributes
        if self._is_drop_in and self._is_pydantic:
            field_names = {key: pydantic_field(name) for key, name in field_names.items()}
        annotator = self._annotator_for(planned, record, field_names)
        # The official client's models have no default for a discriminator property.
        tags = {} if self._is_drop_in else own_tags(record)

        fields, field_parameters = self._fields(record, field_names, tags, annotator)
        parameters = self._init_parameters(field_parameters, annotator)

        constants = self._constants(planned, record, tags, annotator)
        if self._family:
            constants += self._drop_in_constants(planned, record, self._family, annotator)
        base = annotator.use(self._model_module, "Model")

        statements = annotator.imports()
        late_imports = []
        if self._is_pydantic:
            late_imports = statements.pop(LAZY_MODULE, [])
        return ModuleView(
            name=planned.name,
            schema=planned.schema,
            base=base,
            imports=self._import_block(statements, annotator.imported_records - {record}),
            docstring=source.docstring(self._class_documentation(record, field_names)),
            constants=constants,
            fields=fields,
            parameters=parameters,
            late_imports=late_imports,
        )

    def union(self, planned: PlannedClass) -> ModuleView:
        """Returns the view of a named union, whose class only picks a member."""
        annotator = Annotator(self._plan.names, shadowed=self._plan.by_name.keys())
        declaration = source.assignment("members", annotator.annotation(planned.shape), None)
        base = annotator.use("._runtime.models.base", "OneOf")
        return ModuleView(
            name=planned.name,
            schema=planned.schema,
            base=base,
            imports=self._import_block(annotator.imports(), set()),
            docstring=source.docstring([_description(self._plan.spec[planned.schema])]),
            constants=[source.assignment("__schema__", None, literal(planned.schema))],
            fields=[
                FieldView("members", key="", required=True, declaration=declaration, docstring="")
            ],
            parameters=[],
            late_imports=[],
        )

    def _fields(
        self,
        record: Record,
        field_names: Mapping[str, str],
        tags: Mapping[str, Json],
        annotator: Annotator,
    ) -> tuple[list[FieldView], list[str]]:
        """Returns the views of a record's fields, and their parameters in `__init__`."""
        views = []
        parameters = []
        for key, member in record.members.items():
            name = field_names[key]
            required = member.required
            tag = literal(tags[key]) if key in tags else None
            # A variant may have a copy of its base's property. The base's type for it applies only
            # where the base is expected, so the variant by itself accepts any value.
            keeps_any_value = member.is_copied_from_base
            field = Field(name, key, member.shape, required, keeps_any_value, tag)
            declaration, parameter = self._field_writer.source_of(field, annotator)
            docstring = source.docstring(self._field_documentation(member))
            views.append(FieldView(name, key, required, declaration, docstring))
            parameters.append(parameter)
        return views, parameters

    def _init_parameters(self, field_parameters: list[str], annotator: Annotator) -> list[str]:
        """Returns all the parameters of `__init__`, or none if the class inherits that method."""
        if self._is_pydantic:
            return []
        if self._is_drop_in:
            # The official client passes `local_vars_configuration` to its models. They also take
            # positional arguments, so there is no `*`.
            anything = annotator.use("typing", "Any")
            return [*field_parameters, f"{INDENT * 2}local_vars_configuration: {anything} = None,"]
        if not field_parameters:
            return []
        return [f"{INDENT * 2}*,", *field_parameters]

    def _annotator_for(
        self, planned: PlannedClass, record: Record, field_names: Mapping[str, str]
    ) -> Annotator:
        """Returns an annotator that avoids the names of a module's fields and classes."""
        shadowed = {planned.name, *planned.attributes.values(), *field_names.values()}
        for neighbour in record.neighbours():
            shadowed.add(self._plan.names[neighbour])
        return Annotator(self._plan.names, shadowed, partial(self._is_lazy, record))

    def _is_lazy(self, record: Record, referred: Record) -> bool:
        """Whether the module of `record` names another class through `models`, without an import.

        `models` imports each class on first use. The pydantic style needs real imports, and uses
        `models` only within a cycle, where two threads could deadlock on real imports.
        """
        if referred is record:
            return False
        if self._is_pydantic:
            return referred in self._cycles[record]
        return True

    def _constants(
        self, planned: PlannedClass, record: Record, tags: Mapping[str, Json], annotator: Annotator
    ) -> list[str]:
        """Returns the class attributes that tell the runtime what annotations cannot."""
        names = self._plan.names
        constants = [source.assignment("__schema__", None, literal(planned.schema))]
        if record.parents:
            parents = source.tuple_of(literal(names[parent]) for parent in record.parents)
            constants.append(source.assignment("__parents__", None, parents))
        if record.is_untyped:
            constants.append(source.assignment("__untyped__", None, "True"))
        if tags:
            anything = annotator.use("typing", "Any")
            constants.append(_dict_constant("__tags__", tags, anything, annotator))
        if record.additional:
            value_type = annotator.annotation(record.additional)
            annotation = annotator.generic("typing", "ClassVar", value_type)
            constants.append(source.assignment("__additional__", annotation, None))
        if record.variants:
            key = literal(record.discriminator)
            constants.append(source.assignment("__discriminator__", None, key))
            variants = {value: names[variant] for value, variant in record.variants.items()}
            text = annotator.use("builtins", "str")
            constants.append(_dict_constant("__variants__", variants, text, annotator))
        return constants

    def _drop_in_constants(
        self, planned: PlannedClass, record: Record, family: Family, annotator: Annotator
    ) -> list[str]:
        """Returns the class attributes that only a drop-in for the official client has."""
        openapi_types = {}
        corrected_keys = []
        for key, member in record.members.items():
            attribute = planned.attributes[key]
            type_text = openapi_type(member.shape, family, self._plan.names, record.owner)
            openapi_types[attribute] = type_text
            if member.schema.location in self._reasons:
                corrected_keys.append(literal(key))

        text = annotator.use("builtins", "str")
        constants = [_dict_constant("openapi_types", openapi_types, text, annotator)]
        if corrected_keys:
            list_type = annotator.generic("builtins", "list", text)
            annotation = str(annotator.generic("typing", "ClassVar", list_type))
            value = Brackets("[", tuple(corrected_keys), "]")
            constants.append(source.assignment("__corrected__", annotation, value))
        return constants

    def _import_block(self, statements: Mapping[str, list[str]], records: set[Record]) -> str:
        """Returns the imports at the top of a module, grouped and sorted as ruff does it."""
        standard_library = []
        third_party = []
        relative = []
        for module in sorted(statements):
            if module.startswith("."):
                relative += statements[module]
            elif module == "pydantic":
                third_party += statements[module]
            else:
                standard_library += statements[module]

        modules = self._plan.modules
        class_names = [self._plan.names[record] for record in records]
        for name in sorted(class_names, key=lambda name: source.natural_order(modules[name])):
            relative.append(source.import_from(f".{modules[name]}", [name]))
        return source.import_block(standard_library, third_party, relative)

    def _field_documentation(self, member: Member) -> list[str]:
        schema = member.schema
        paragraphs = [schema.description]
        if schema.deprecated:
            paragraphs.append("Deprecated.")
        if "request" not in member.directions:
            paragraphs.append("Only in replies.")
        if "reply" not in member.directions:
            paragraphs.append("Only in requests.")
        if schema.default is not ABSENT and schema.default not in (None, "", {}):
            paragraphs.append(f"The spec's default is {show(schema.default)}.")
        for reason in self._reasons.get(schema.location, ()):
            paragraphs.append(f"Corrected by an overlay: {reason}")
        return paragraphs

    def _class_documentation(self, record: Record, field_names: Mapping[str, str]) -> list[str]:
        paragraphs = [_description(record.schema)]
        for reason in self._reasons.get(record.schema.location, ()):
            paragraphs.append(f"Corrected by an overlay: {reason}")
        for key, member in record.members.items():
            for reason in self._reasons.get(member.schema.location, ()):
                paragraphs.append(f"`{field_names[key]}` is corrected by an overlay: {reason}")
        return paragraphs


def _dict_constant(
    name: str, entries: Mapping[str, Json], value_type: str, annotator: Annotator
) -> str:
    """Returns `name: ClassVar[dict[str, value_type]] = {...}`."""
    dict_type = annotator.generic("builtins", "dict", annotator.use("builtins", "str"), value_type)
    annotation = str(annotator.generic("typing", "ClassVar", dict_type))
    items = tuple(f"{literal(key)}: {literal(value)}" for key, value in entries.items())
    return source.assignment(name, annotation, Brackets("{", items, "}"))


def _description(schema: Schema) -> str:
    if schema.description:
        return schema.description
    title = schema.keywords.get("title")
    if isinstance(title, str):
        return title
    return ""

"""Which classes a package has, and what they and their attributes are called.

A "record" is the shape of an object with properties. An "inline" schema has no name in the spec,
and goes by an "identity" instead, such as `Pet.collar`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from specfix.codegen.api_plan import Method, plan_methods
from specfix.codegen.class_names import Naming, SchemasToName, name_classes
from specfix.codegen.identities import identities_of
from specfix.codegen.kubernetes import with_implied_models
from specfix.codegen.names import attribute_names, module_name
from specfix.codegen.selection import reachable_records, select
from specfix.codegen.target import Target
from specfix.document import Location, mapping_at
from specfix.errors import Place, Problem
from specfix.spec import Operation, Schema, Spec
from specfix.spec.flatten import MERGED
from specfix.spec.inline import schemas_of
from specfix.spec.sdk import Sdk
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import Record, Recursion, Shape, non_null_members

SchemaPath: TypeAlias = tuple[str, tuple[str, ...]]
"""A named schema, or an operation's inline one, and the properties that lead on from there."""


@dataclass(frozen=True, eq=False)
class PlannedClass:
    """One class of the package, and the schema that it stands for."""

    name: str
    schema: str
    shape: Shape
    """Its own record, or a union. An alias, a second name for a class, has that class's record."""
    record: Record | None
    """Its own record. None for an alias or a union."""
    target: Target
    sdk_attributes: Mapping[str, str] | None = None
    """For a class of an installed SDK, the names that it has for its properties."""

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Its attribute names, by wire name."""
        if self.record is None:
            return {}
        names = attribute_names(self.record.members, self.target)
        if self.sdk_attributes:
            for key, name in names.items():
                names[key] = self.sdk_attributes.get(key, name)
        return names


@dataclass(frozen=True)
class Plan:
    """A package's classes and their names. Rendering and comparing both start from this."""

    spec: Spec
    target: Target
    shaper: Shaper
    classes: list[PlannedClass]
    """Sorted by name."""
    names: dict[Record | Recursion, str]
    """The class name of each record and recursive type, even of those that `include` leaves out."""
    shapes: dict[str, Shape]
    """The shapes of named schemas by name, and of operations' inline schemas by identity."""
    schemas: set[str]
    """The named schemas that the package covers, with or without a class."""
    operations: list[Operation]
    """The operations that the package covers."""
    fallbacks: list[Problem]
    """A problem for each value that could not be typed, and so may be any JSON."""
    misfits: list[Problem]
    """A problem for each entry of `include` or `names` in the config that does not fit the spec."""
    has_api: bool
    address: str
    """The URL that the spec was downloaded from, if it was. Its servers may be relative."""

    @cached_property
    def methods(self) -> dict[str, Method]:
        """The client's methods, by their operations' labels."""
        if not self.has_api:
            return {}
        return plan_methods(self.spec, self.operations)

    @cached_property
    def modules(self) -> dict[str, str]:
        """The module of each class, by the class's name."""
        modules = {}
        for name in sorted(self.by_name):
            module = module_name(name)
            if module == "api" and self.has_api:
                # The client has that module.
                module = "api_"
            modules[name] = module
        return modules

    @cached_property
    def by_schema(self) -> dict[str, PlannedClass]:
        """The classes by `__schema__`, such as `Pet` or `Pet.collar`."""
        return {planned.schema: planned for planned in self.classes}

    @cached_property
    def by_name(self) -> dict[str, PlannedClass]:
        """The classes by their own names."""
        return {planned.name: planned for planned in self.classes}

    @cached_property
    def by_place(self) -> dict[SchemaPath, list[PlannedClass]]:
        """The classes by their `schema_path_of`. The members of a union share one path."""
        classes: dict[SchemaPath, list[PlannedClass]] = {}
        for planned in self.classes:
            if planned.record:
                classes.setdefault(schema_path_of(planned.record), []).append(planned)
        return classes

    def python_name(self, schema: str, path: Sequence[str] = ()) -> str | None:
        """Returns a schema's class, or a property's attribute, such as `V1Job.api_version`."""
        if not path:
            planned = self.by_schema.get(schema)
            return planned.name if planned else None

        *outer_keys, key = path
        planned = self.by_schema.get(".".join([schema, *outer_keys]))
        if planned is None or key not in planned.attributes:
            return None
        return f"{planned.name}.{planned.attributes[key]}"


def schema_path_of(record: Record) -> SchemaPath:
    """Returns where a record is, as a change names it: `("Pet", ("collar",))`.

    Unlike `record.path`, this has only properties, and no labels for the members of unions.
    """
    if not record.path:
        return record.owner, ()

    location = record.schema.location
    if MERGED in location:
        # A merged `allOf` has the locations of its parts, joined by MERGED. The first will do.
        location = location[: location.index(MERGED)]
    properties = []
    keys = iter(location)
    for key in keys:
        if key == "properties":
            # Taking the name here keeps a property that is called `properties` from counting twice.
            properties.append(str(next(keys, "")))
    return record.owner, tuple(properties)


def plan_package(
    spec: Spec,
    target: Target,
    include: Sequence[str] = (),
    naming: Naming | None = None,
    has_api: bool = False,
    address: str = "",
) -> Plan:
    """Returns the plan of a package, with a name for every class and attribute.

    With `include`, the plan has only the selected schemas and operations, and their dependencies.
    """
    spec = with_implied_models(spec, target.family)
    shaper = Shaper(spec)
    # The whole spec is named, so that `include` never changes what a class is called.
    named_shapes = {name: shaper.shape_of(name) for name in sorted(spec.raw_schemas)}
    inline_shapes = {}
    for inline in shaper.inline.values():
        inline_shapes[inline.identity] = shaper.shape_at(inline.schema)
    classes, misfits = _plan_classes(named_shapes, shaper, target, naming or Naming())

    names: dict[Record | Recursion, str] = {}
    for planned in classes:
        if planned.record:
            names[planned.record] = planned.name
        if planned.schema in shaper.recursions:
            names[shaper.recursions[planned.schema]] = planned.name

    plan = Plan(
        spec=spec,
        target=target,
        shaper=shaper,
        classes=sorted(classes, key=lambda planned: planned.name),
        names=names,
        shapes=inline_shapes | named_shapes,
        schemas=set(named_shapes),
        operations=list(spec.operations.values()),
        fallbacks=list(shaper.fallbacks.values()),
        misfits=misfits,
        has_api=has_api,
        address=address,
    )
    if include:
        return _narrow(plan, include)
    return plan


def plan_for_sdk(spec: Spec, upstream: Spec, sdk: Sdk) -> Plan:
    """Returns the classes and attributes that an installed SDK has, under its own names."""
    plan = plan_package(spec, Target(is_in_place=True))
    classes = []
    names = dict(plan.names)
    for planned in plan.classes:
        sdk_class = sdk.classes.get(planned.schema)
        if sdk_class:
            keys = mapping_at(upstream.raw_schemas, planned.schema, "properties")
            attributes = {key: sdk_class.attributes.get(key, key) for key in keys}
            planned = replace(planned, name=sdk_class.name, sdk_attributes=attributes)
        if planned.record:
            names[planned.record] = planned.name
        classes.append(planned)
    return replace(plan, classes=classes, names=names, fallbacks=[])


def _plan_classes(
    named_shapes: dict[str, Shape], shaper: Shaper, target: Target, naming: Naming
) -> tuple[list[PlannedClass], list[Problem]]:
    """Returns all the classes of a spec, and the entries of `names` that do not fit it."""
    objects = _named_objects(named_shapes)
    recursive_types = [name for name in shaper.recursions if name not in objects]
    class_shapes = dict(objects)
    for name in shaper.recursions:
        class_shapes[name] = named_shapes[name]

    records: dict[str, Record] = {}
    for name, shape in class_shapes.items():
        # A schema that only refers to another has that one's record, and becomes an alias.
        if isinstance(shape, Record) and _is_record_of(shape, name):
            records[name] = shape

    named_records = set(records.values())
    inline_records = [record for record in shaper.records.values() if record not in named_records]
    inline = identities_of(inline_records, named_shapes)
    records.update(inline)
    class_shapes.update(inline)

    words = {schema.identity: schema.words for schema in shaper.inline.values()}
    schemas = SchemasToName(list(objects), recursive_types, inline, words)
    names, misfits = name_classes(schemas, target, naming, Place(shaper.spec.name))

    classes = []
    for schema, shape in class_shapes.items():
        classes.append(PlannedClass(names[schema], schema, shape, records.get(schema), target))
    return classes, misfits


def _is_record_of(record: Record, schema: str) -> bool:
    """Whether a record is that of the named schema itself, and not of an object nested in it."""
    return record.owner == schema and not record.path


def _named_objects(named_shapes: dict[str, Shape]) -> dict[str, Shape]:
    """Returns the shapes of the schemas that can be objects. A nullable record is just a record."""
    objects = {}
    for name, shape in named_shapes.items():
        members = non_null_members(shape)
        if any(isinstance(member, Record) for member in members):
            objects[name] = members[0] if len(members) == 1 else shape
    return objects


def _narrow(plan: Plan, include: Sequence[str]) -> Plan:
    """Returns the part of a plan that `include` selects, with all that this part needs."""
    spec = plan.spec
    schemas_by_class = {planned.name: planned.schema for planned in plan.classes}
    selection = select(spec, include, schemas_by_class, plan.has_api)

    # Operations and inline classes bring schemas that have no name.
    unnamed_schemas: list[Schema] = []
    shapes: list[Shape] = []
    for operation in selection.operations:
        for schema in schemas_of(spec, operation):
            unnamed_schemas.append(schema)
            shapes.append(plan.shaper.shape_at(schema))
    inline_identities = selection.schemas - plan.schemas
    for identity in inline_identities:
        record = plan.by_schema[identity].record
        if record:
            unnamed_schemas.append(record.schema)
            shapes.append(record)

    schemas = spec.reachable(selection.schemas | _references_in(unnamed_schemas)) & plan.schemas
    shapes += [plan.shapes[name] for name in schemas]
    records = reachable_records(shapes)
    classes = []
    for planned in plan.classes:
        is_alias_or_union = planned.record is None
        is_needed = planned.schema in schemas if is_alias_or_union else planned.record in records
        if is_needed:
            classes.append(planned)

    locations = {spec.locations[name] for name in schemas}
    locations.update(schema.location for schema in unnamed_schemas)
    return replace(
        plan,
        classes=classes,
        schemas=schemas,
        operations=selection.operations,
        fallbacks=_fallbacks_within(plan.shaper, locations),
        misfits=plan.misfits + selection.unmatched,
    )


def _references_in(schemas: list[Schema]) -> set[str]:
    references = set()
    for schema in schemas:
        for inner in schema.walk():
            if inner.ref:
                references.add(inner.ref)
    return references


def _fallbacks_within(shaper: Shaper, locations: set[Location]) -> list[Problem]:
    """Returns the problems of the free-form values that are at, or within, one of the locations."""
    problems = []
    for location, problem in shaper.fallbacks.items():
        if any(location[:length] in locations for length in range(len(location) + 1)):
            problems.append(problem)
    return problems

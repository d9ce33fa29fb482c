"""Which classes a package has, and what they and their attributes are called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from specfix.codegen.api_plan import Method, plan_methods
from specfix.codegen.class_names import Names, Naming, identities_of
from specfix.codegen.kubernetes import with_implied_models
from specfix.codegen.names import ClassNamer, attribute_names, legal_class, module_name
from specfix.codegen.selection import reachable_records, select
from specfix.codegen.target import Target
from specfix.document import mapping_at
from specfix.errors import Place, Problem, did_you_mean
from specfix.spec import Operation, Spec
from specfix.spec.flatten import MERGED
from specfix.spec.inline import schemas_of
from specfix.spec.sdk import Sdk
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import NULL, Record, Recursion, Shape, members_of


@dataclass(frozen=True, eq=False)
class PlannedClass:
    """One class of the package, and the schema that it stands for."""

    name: str
    schema: str
    shape: Shape
    """A record of its own, another's record for an alias, or else a union."""
    record: Record | None
    target: Target
    sdk_attributes: Mapping[str, str] | None = None
    """For a class of an installed SDK, the names that it has for its properties."""

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Its attribute names, by wire name."""
        own = attribute_names(self.record.members if self.record else (), self.target)
        return {key: (self.sdk_attributes or own).get(key, own[key]) for key in own}


class FormerName(NamedTuple):
    """A name that the first release gave to a class that is now called otherwise."""

    name: str
    now: str


@dataclass(frozen=True)
class Plan:
    """A package's classes and their names. Rendering and comparing both start from this."""

    spec: Spec
    target: Target
    shaper: Shaper
    classes: list[PlannedClass]
    names: dict[Record | Recursion, str]
    shapes: dict[str, Shape]
    """Those of the named schemas, and by their identities those of the inline ones."""
    schemas: set[str]
    """The named schemas that the package covers, with or without a class."""
    operations: list[Operation]
    """Those that the package covers."""
    fallbacks: list[Problem]
    """The values that are free-form, because they could not be typed."""
    misfits: list[Problem]
    """The entries of `include` and `names` that do not fit this spec."""
    has_api: bool
    address: str
    """The URL that the spec was downloaded from, if it was. Its servers may be relative."""
    former_names: Sequence[FormerName] = ()
    """Always empty. Delete it, and `FormerName`, with its loop in `python_changes.py`."""

    @cached_property
    def methods(self) -> dict[str, Method]:
        """The client's methods, by their operations' labels."""
        return plan_methods(self.spec, self.operations) if self.has_api else {}

    @cached_property
    def modules(self) -> dict[str, str]:
        """The module of each name that the package exports."""
        modules = {name: module_name(name) for name in sorted(self.by_name)}
        # `api` is the client's.
        return {n: "api_" if m == "api" and self.has_api else m for n, m in modules.items()}

    @cached_property
    def by_schema(self) -> dict[str, PlannedClass]:
        """The classes by `__schema__`, such as `Pet` or `Pet.collar`."""
        return {each.schema: each for each in self.classes}

    @cached_property
    def by_name(self) -> dict[str, PlannedClass]:
        """The classes by their own names."""
        return {each.name: each for each in self.classes}

    @cached_property
    def by_place(self) -> dict[tuple[str, tuple[str, ...]], list[PlannedClass]]:
        """The classes by where their objects are in the data. A union's members share a place."""
        found: dict[tuple[str, tuple[str, ...]], list[PlannedClass]] = {}
        for each in self.classes:
            if each.record:
                found.setdefault(place_of(each.record), []).append(each)
        return found

    def meaning_of(self, name: str) -> PlannedClass | None:
        """The class that a program gets if it imports this name."""
        return self.by_name.get(name)

    def python_name(self, schema: str, path: Sequence[str] = ()) -> str | None:
        """The class or attribute for a property, such as `V1Job.api_version`, if any."""
        holder = self.by_schema.get(".".join([schema, *path[:-1]]))
        if holder is None or not path:
            return holder.name if holder else None
        attribute = holder.attributes.get(path[-1])
        return attribute and f"{holder.name}.{attribute}"


def place_of(record: Record) -> tuple[str, tuple[str, ...]]:
    """A record's owner, and only the properties on the way from there, as a change names it."""
    if not record.path:
        return record.owner, ()
    steps = takewhile(lambda step: step != MERGED, record.schema.location)
    return record.owner, tuple(str(next(steps, "")) for step in steps if step == "properties")


def plan_package(
    spec: Spec,
    target: Target,
    include: Sequence[str] = (),
    naming: Naming | None = None,
    has_api: bool = False,
    address: str = "",
) -> Plan:
    """Name every class and attribute. With `include`, keep only what that selects, and needs."""
    naming = naming or Naming()
    spec = with_implied_models(spec, target.family)
    shaper = Shaper(spec)
    # The whole spec is named, so that `include` never changes what a class is called.
    named = {name: shaper.shape_of(name) for name in sorted(spec.raw_schemas)}
    inline = {each.identity: shaper.shape_at(each.schema) for each in shaper.inline.values()}
    classes = _name_classes(named, shaper, target, naming._replace(own={}))
    own, misfits = _own_names(spec, naming.own, classes)
    if own:
        classes = _name_classes(named, shaper, target, naming._replace(own=own))
    names: dict[Record | Recursion, str] = {c.record: c.name for c in classes if c.record}
    names |= {shaper.recursions[c.schema]: c.name for c in classes if c.schema in shaper.recursions}
    classes.sort(key=lambda each: each.name)
    plan = Plan(
        spec,
        target,
        shaper,
        classes,
        names,
        shapes=inline | named,
        schemas=set(named),
        operations=list(spec.operations.values()),
        fallbacks=list(shaper.fallbacks.values()),
        misfits=misfits,
        has_api=has_api,
        address=address,
    )
    return _narrowed(plan, include) if include else plan


def plan_for_sdk(spec: Spec, upstream: Spec, sdk: Sdk) -> Plan:
    """The classes and attributes that an installed SDK has, under its own names."""
    plan = plan_package(spec, Target(is_in_place=True))
    classes = []
    for planned in plan.classes:
        if known := sdk.classes.get(planned.schema):
            keys = mapping_at(upstream.raw_schemas, planned.schema, "properties")
            attributes = {key: known.attributes.get(key, key) for key in keys}
            planned = replace(planned, name=known.name, sdk_attributes=attributes)
        classes.append(planned)
    names = plan.names | {each.record: each.name for each in classes if each.record}
    return replace(plan, classes=classes, names=names, fallbacks=[])


def _name_classes(
    shapes: dict[str, Shape], shaper: Shaper, target: Target, naming: Naming
) -> list[PlannedClass]:
    values = {n: [m for m in members_of(shape) if m != NULL] for n, shape in shapes.items()}
    objects = [name for name, each in values.items() if any(isinstance(m, Record) for m in each)]
    named = {
        name: values[name][0]
        if len(values[name]) == 1 and name not in shaper.recursions
        else shapes[name]
        for name in (*objects, *shaper.recursions)
    }
    own = {
        s: name for name, s in named.items() if isinstance(s, Record) and s.name == s.owner == name
    }
    identities = identities_of((r for r in shaper.records.values() if r not in own), shapes)
    records = {identity: record for record, identity in identities.items()}
    words = {each.identity: each.words for each in shaper.inline.values()}
    names = Names(list(named), records, words, set(objects), target, naming)
    records |= {name: record for record, name in own.items()}
    return [
        PlannedClass(names.by_schema[schema], schema, shape, records.get(schema), target)
        for schema, shape in (named | records).items()
    ]


def _own_names(
    spec: Spec, wanted: Mapping[str, str], classes: list[PlannedClass]
) -> tuple[dict[str, str], list[Problem]]:
    """The user's names by schema. A key may also be the name that the class would have."""
    if not wanted:
        return {}, []
    schemas = {each.name: each.schema for each in classes} | {c.schema: c.schema for c in classes}
    own = {schemas[key]: name for key, name in wanted.items() if key in schemas}
    namer, problems = ClassNamer(Target()), []
    for each in classes:
        if each.schema not in own:
            namer.take(each.name, each.schema)
    for key, name in wanted.items():
        if key not in schemas:
            message = f"`names` has {key!r}, which is no schema with a class."
            next_step = did_you_mean(key, schemas, "Check the name.")
        elif name != legal_class(name) or not name.isidentifier() or not name.isascii():
            message = f"{name!r} cannot be the name of a class."
            next_step = "Begin with a capital, and use letters and digits."
        elif not namer.take(name, schemas[key]):
            message = f"`names` gives {name} to {key!r}, but {namer.holder_of(name)!r} has it."
            next_step = "Choose another name, or rename that one too."
        else:
            continue
        own.pop(schemas.get(key, ""), None)
        problems.append(Problem(Place(spec.name), message, next_step))
    return own, problems


def _narrowed(plan: Plan, include: Sequence[str]) -> Plan:
    spec = plan.spec
    by_class = {each.name: each.schema for each in plan.classes}
    chosen, operations, unmatched = select(spec, include, by_class, plan.has_api)
    written = [schema for each in operations for schema in schemas_of(spec, each)]
    inline = [plan.by_schema[name].record for name in chosen - plan.schemas]
    covered = [*written, *(each.schema for each in inline if each)]
    chosen |= {inner.ref for schema in covered for inner in schema.walk() if inner.ref}
    schemas = spec.reachable(chosen) & plan.schemas
    shapes = [
        *(plan.shapes[name] for name in schemas),
        *filter(None, inline),
        *map(plan.shaper.shape_at, written),
    ]
    records = reachable_records(shapes)
    classes = [
        c for c in plan.classes if (c.record in records if c.record else c.schema in schemas)
    ]
    homes = [*(spec.locations[name] for name in schemas), *(each.location for each in covered)]
    fallbacks = plan.shaper.fallbacks.items()
    return replace(
        plan,
        classes=classes,
        schemas=schemas,
        operations=operations,
        fallbacks=[each for at, each in fallbacks if any(at[: len(h)] == h for h in homes)],
        misfits=[*plan.misfits, *unmatched],
    )

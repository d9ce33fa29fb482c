"""Which classes a package has, and what they and their attributes are called."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from specfix.codegen.kubernetes import with_discovery_models
from specfix.codegen.names import ClassNamer, attribute_names, base_name, module_name
from specfix.codegen.target import Target
from specfix.document import mapping_at
from specfix.errors import Place, Problem, did_you_mean
from specfix.spec import Spec
from specfix.spec.sdk import Sdk
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import NULL, Record, Shape, members_of, records_in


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
    def module(self) -> str:
        """The name of its module."""
        return module_name(self.name)

    @cached_property
    def attributes(self) -> dict[str, str]:
        """Its attribute names, by wire name."""
        own = attribute_names(self.record.members if self.record else (), self.target)
        return {key: (self.sdk_attributes or own).get(key, own[key]) for key in own}


@dataclass(frozen=True)
class Plan:
    """A package's classes and their names. Rendering and comparing both start from this."""

    spec: Spec
    target: Target
    classes: list[PlannedClass]
    names: dict[Record, str]
    shapes: dict[str, Shape]
    schemas: set[str]
    """The named schemas that the package covers, with or without a class."""
    fallbacks: list[Problem]
    """The values that are free-form, because they could not be typed."""
    unmatched: list[Problem]
    """The entries of `include` that match no schema."""

    @cached_property
    def by_schema(self) -> dict[str, PlannedClass]:
        """The classes by `__schema__`, such as `Pet` or `Pet.collar`."""
        return {each.schema: each for each in self.classes}

    def python_name(self, schema: str, path: Sequence[str] = ()) -> str | None:
        """The class or attribute for a property, such as `V1Job.api_version`, if any."""
        holder = self.by_schema.get(".".join([schema, *path[:-1]]))
        if holder is None or not path:
            return holder.name if holder else None
        attribute = holder.attributes.get(path[-1])
        return attribute and f"{holder.name}.{attribute}"


def plan_package(spec: Spec, target: Target, include: Sequence[str] = ()) -> Plan:
    """Name every class and attribute. With `include`, keep only what those schemas need."""
    if target.family:
        spec = with_discovery_models(spec, target.family)
    shaper = Shaper(spec)
    # The whole spec is named, so that `include` never changes what a class is called.
    shapes = {name: shaper.shape_of(name) for name in sorted(spec.raw_schemas)}
    classes = _name_classes(shapes, shaper.records.values(), target)
    names = {each.record: each.name for each in classes if each.record}
    schemas, fallbacks = set(shapes), shaper.fallbacks
    included, unmatched = _matching(spec, include, classes) if include else (set(), [])
    if include:
        schemas = spec.reachable(included) & schemas
        records = _reachable_records(shapes[name] for name in schemas)
        classes = [c for c in classes if (c.record in records if c.record else c.schema in schemas)]
        homes = [spec.locations[name] for name in schemas]
        fallbacks = {at: p for at, p in fallbacks.items() if any(at[: len(h)] == h for h in homes)}
    classes.sort(key=lambda each: each.name)
    return Plan(spec, target, classes, names, shapes, schemas, list(fallbacks.values()), unmatched)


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
    names = {each.record: each.name for each in classes if each.record}
    return replace(plan, classes=classes, names=names, fallbacks=[])


def _name_classes(
    shapes: dict[str, Shape], records: Iterable[Record], target: Target
) -> list[PlannedClass]:
    members = {
        name: [member for member in members_of(shape) if member != NULL]
        for name, shape in shapes.items()
    }
    with_class = {n for n, each in members.items() if any(isinstance(m, Record) for m in each)}
    namer = ClassNamer(target)
    # Kubernetes' own come first: no CRD or vendor's schema takes an official name from them.
    named = namer.name_schemas(name for name in with_class if name.startswith("io.k8s."))
    named |= namer.name_schemas(with_class - named.keys())
    classes = []
    for schema, name in named.items():
        only = members[schema][0] if len(members[schema]) == 1 else None
        is_own = isinstance(only, Record) and (only.owner, only.path) == (schema, ())
        record = only if is_own and isinstance(only, Record) else None
        classes.append(PlannedClass(name, schema, only or shapes[schema], record, target))
    taken = set(shapes)
    inline = set(records) - {each.record for each in classes}
    for record in sorted(inline, key=lambda each: (each.name, str(each.schema.location))):
        schema, number = record.name, 1
        while schema in taken:
            number += 1
            schema = f"{record.name}#{number}"
        taken.add(schema)
        owner = named.get(record.owner) or (record.owner and base_name(record.owner))
        name = namer.name_inline(owner, record.path, schema)
        classes.append(PlannedClass(name, schema, record, record, target))
    return classes


def _matching(
    spec: Spec, patterns: Sequence[str], classes: list[PlannedClass]
) -> tuple[set[str], list[Problem]]:
    spellings = {each.name: each.schema for each in classes if each.schema in spec.raw_schemas}
    spellings |= {name: name for name in spec.raw_schemas}
    found, unmatched = set(), []
    for pattern in patterns:
        matches = {name for name in spec.raw_schemas if fnmatchcase(name, pattern)}
        if pattern in spellings:
            matches.add(spellings[pattern])
        if not matches:
            short = [name for name in spec.raw_schemas if name.endswith(f".{pattern}")]
            next_step = did_you_mean(short[0] if short else pattern, spellings, "Check the name.")
            message = f"`include` {pattern!r} matches no schema."
            unmatched.append(Problem(Place(spec.name), message, next_step))
        found |= matches
    return found, unmatched


def _reachable_records(shapes: Iterable[Shape]) -> set[Record]:
    found: set[Record] = set()
    pending = [record for shape in shapes for record in records_in(shape)]
    while pending:
        if (record := pending.pop()) not in found:
            found.add(record)
            pending += (*record.neighbours(), *record.parents)
    return found

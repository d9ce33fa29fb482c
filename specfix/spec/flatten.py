"""Merges the parts of an `allOf` into one schema.

A schema whose `allOf` refers to another is that one's "child", and "extends" that "parent".
"""

from collections.abc import Mapping
from functools import reduce

from specfix.document import ABSENT, Json, Location, canonical
from specfix.spec.model import Discriminator, Schema
from specfix.spec.spec import Spec

MERGED = "(with)"
"""A step in the location of a schema that no document has, since it stands for several.

If two parts of an `allOf` declare the same property, its merged schema has the location
`(*later.location, MERGED, *earlier.location)`.
"""


def is_merged(schema: Schema) -> bool:
    """Whether a schema stands for several declarations of one property. See MERGED."""
    return MERGED in schema.location


def flatten(spec: Spec, schema: Schema) -> Schema:
    """Returns the schema behind any references, with the parts of its `allOf` merged into it."""
    schema = spec.resolve(schema)
    if not schema.all_of:
        return schema

    merged = _merge_parts(_parts_of(spec, schema))
    # A parent's discriminator chooses among its children, so a child does not inherit it, unless
    # the child has alternatives to choose among.
    discriminator = None
    if merged.one_of or merged.any_of or schema.discriminator:
        discriminator = merged.discriminator
    return merged._replace(location=schema.location, all_of=(), discriminator=discriminator)


def with_annotations(target: Schema, reference: Schema) -> Schema:
    """Returns a reference's target, with what the reference says beside `$ref`."""
    return _merge(target, reference._replace(types=()))


def ancestors(spec: Spec, schema: Schema | None) -> list[str]:
    """Returns the named schemas that a schema extends through `allOf`, the nearest first."""
    if schema is None:
        return []

    references: dict[str, None] = {}
    queue = [schema]
    for part in queue:
        if part.ref is None:
            queue += part.all_of
        elif part.ref not in references:
            target = spec.find(part.ref)
            if target:
                references[part.ref] = None
                queue.append(target)
    return [name for name in references if name in spec.raw_schemas]


def inherited_discriminator(spec: Spec, schema: Schema) -> Discriminator | None:
    """Returns the first discriminator among a schema's ancestors and itself."""
    for part in _parts_of(spec, schema):
        if part.discriminator:
            return part.discriminator
    return None


def enum_values_in(spec: Spec, schema: Schema) -> int:
    """Returns the number of enum values that flattening a schema has to compare."""
    enums = [part.enum for part in _parts_of(spec, schema) if part.enum]
    if len(enums) < 2:
        return 0
    return sum(map(len, enums))


def _parts_of(spec: Spec, schema: Schema) -> list[Schema]:
    """Returns the schemas that a schema extends, the most distant first, and then the schema."""
    parts: list[Schema] = []
    _collect_parts(spec, schema, parts, seen=set(), depth=0)
    return parts


def _collect_parts(
    spec: Spec, schema: Schema, parts: list[Schema], seen: set[Location], depth: int
) -> None:
    spec.limit_chain(depth, schema.ref or "allOf")
    target = spec.resolve(schema)
    if target.location in seen:
        # An `allOf` may lead back to itself.
        return
    seen.add(target.location)

    for part in target.all_of:
        _collect_parts(spec, part, parts, seen, depth + 1)
    is_parent = schema.ref is not None
    if is_parent and target.discriminator and _has_alternative_among(spec, target, seen):
        # This parent lists its children as alternatives, which a child must not inherit.
        target = target._replace(one_of=(), any_of=())
    parts.append(target._replace(ref=None))


def _has_alternative_among(spec: Spec, parent: Schema, children: set[Location]) -> bool:
    alternatives = parent.one_of + parent.any_of
    return any(spec.resolve(alternative).location in children for alternative in alternatives)


def _merge_parts(parts: list[Schema]) -> Schema:
    """Merges the parts in order. It equals `reduce(_merge, parts)`, but copies properties once."""
    declarations: dict[str, list[Schema]] = {}
    required: dict[str, None] = {}
    items = []
    remainders = []
    for part in parts:
        for name, schema in part.properties.items():
            declarations.setdefault(name, []).append(schema)
        required.update(dict.fromkeys(part.required))
        if part.items:
            items.append(part.items)
        remainders.append(part._replace(properties={}, required=(), items=None))

    merged = reduce(_merge, remainders)
    return merged._replace(
        properties={name: _intersection(schemas) for name, schemas in declarations.items()},
        required=tuple(required),
        items=_intersection(items) if items else None,
    )


def _merge(base: Schema, part: Schema) -> Schema:
    """Returns one schema for two. Where they cannot both hold, the later one wins."""
    properties = dict(base.properties)
    for name, schema in part.properties.items():
        if name in properties:
            properties[name] = _intersection([properties[name], schema])
        else:
            properties[name] = schema

    items = base.items or part.items
    if base.items and part.items:
        items = _intersection([base.items, part.items])

    common_types = tuple(name for name in part.types if name in base.types)
    return base._replace(
        types=common_types or part.types or base.types,
        format=part.format or base.format,
        nullable=base.nullable or part.nullable,
        enum=_common_values(base, part) or part.enum or base.enum,
        default=base.default if part.default is ABSENT else part.default,
        description=part.description or base.description,
        properties=properties,
        required=tuple(dict.fromkeys(base.required + part.required)),
        items=items,
        additional=base.additional if part.additional is None else part.additional,
        one_of=base.one_of + part.one_of,
        any_of=base.any_of + part.any_of,
        discriminator=part.discriminator or base.discriminator,
        read_only=base.read_only or part.read_only,
        write_only=base.write_only or part.write_only,
        deprecated=base.deprecated or part.deprecated,
        keywords=_merge_keywords(base.keywords, part.keywords),
        by_pattern={**base.by_pattern, **part.by_pattern},
        by_position=part.by_position or base.by_position,
        additional_items=part.additional_items or base.additional_items,
    )


def _common_values(base: Schema, part: Schema) -> tuple[Json, ...]:
    """Returns the values that are in the enums of both schemas."""
    if not base.enum or not part.enum:
        return ()
    allowed = set(map(canonical, base.enum))
    return tuple(value for value in part.enum if canonical(value) in allowed)


def _merge_keywords(earlier: Mapping[str, Json], later: Mapping[str, Json]) -> dict[str, Json]:
    """Merges two sets of keywords. The later value wins, but of two bounds the tighter wins."""
    merged = {**earlier, **later}
    for key in earlier.keys() & later.keys():
        if not isinstance(earlier[key], int | float) or not isinstance(later[key], int | float):
            continue
        if key.startswith(("min", "exclusiveMin")):
            merged[key] = max(earlier[key], later[key])
        elif key.startswith(("max", "exclusiveMax")):
            merged[key] = min(earlier[key], later[key])
    return merged


def _intersection(schemas: list[Schema]) -> Schema:
    """Returns a schema for the values that satisfy several, as an `allOf` that is not flattened."""
    if len(schemas) == 1:
        return schemas[0]
    schemas = _without_repeated_reference(schemas)
    if len(schemas) == 1:
        return schemas[0]

    parts: dict[Location, Schema] = {}
    description = ""
    for schema in schemas:
        description = schema.description or description
        if is_merged(schema):
            for part in schema.all_of:
                parts[part.location] = part
        else:
            parts[schema.location] = schema

    *earlier_parts, last_part = parts.values()
    if not earlier_parts:
        return last_part
    # The location names all the parts, each once, so merging a recursive schema comes to an end.
    location = [*last_part.location, MERGED]
    for part in earlier_parts:
        location += part.location
    return Schema(tuple(location), all_of=tuple(parts.values()), description=description)


def _without_repeated_reference(schemas: list[Schema]) -> list[Schema]:
    """Collapses a leading run of references to one target into the last reference of the run."""
    first = schemas[0]
    count = 1
    for schema in schemas[1:]:
        if first.ref is None or schema.ref != first.ref:
            break
        first = schema._replace(nullable=first.nullable or schema.nullable)
        count += 1
    return [first, *schemas[count:]]

"""One schema in the place of an `allOf` and its parts."""

from collections.abc import Callable, Mapping

from specfix.document import ABSENT, Json, Location, canonical
from specfix.spec.model import Discriminator, Schema
from specfix.spec.spec import Spec

MERGED = "(with)"
"""In the location of a schema that stands for several."""
_TIGHTER: dict[str, Callable[[float, float], float]] = {"min": max, "max": min}


def flatten(spec: Spec, schema: Schema) -> Schema:
    """The schema behind any references, with the parts of its `allOf` merged into it."""
    schema = spec.resolve(schema)
    if not schema.all_of:
        return schema
    first = _merge_all(_parts(spec, schema, set(), depth=0))
    # A parent's discriminator chooses among its children. It says nothing within a child.
    has_own_choice = first.one_of or first.any_of or schema.discriminator
    discriminator = first.discriminator if has_own_choice else None
    return first._replace(location=schema.location, all_of=(), discriminator=discriminator)


def _parts(spec: Spec, schema: Schema, seen: set[Location], depth: int) -> list[Schema]:
    """Inherited parts first, each once, so that an `allOf` may lead back to itself."""
    spec.limit_chain(depth, schema.ref or "allOf")
    target = spec.resolve(schema)
    if target.location in seen:
        return []
    seen.add(target.location)
    parts = [part for each in target.all_of for part in _parts(spec, each, seen, depth + 1)]
    if schema.ref is not None and target.discriminator and _lists_any(spec, target, seen):
        target = target._replace(one_of=(), any_of=())
    return [*parts, target._replace(ref=None)]


def _lists_any(spec: Spec, parent: Schema, children: set[Location]) -> bool:
    members = (*parent.one_of, *parent.any_of)
    return any(spec.resolve(member).location in children for member in members)


def _merge_all(parts: list[Schema]) -> Schema:
    """As `_merge` from left to right, without copying the properties again for each part."""
    by_name: dict[str, list[Schema]] = {}
    required: dict[str, None] = {}
    whole = None
    for part in parts:
        for name, inner in part.properties.items():
            by_name.setdefault(name, []).append(inner)
        required.update(dict.fromkeys(part.required))
        rest = part._replace(properties={}, required=(), items=None)
        whole = rest if whole is None else _merge(whole, rest)
    assert whole is not None
    items = [part.items for part in parts if part.items]
    return whole._replace(
        properties={name: _all(schemas) for name, schemas in by_name.items()},
        required=tuple(required),
        items=_all(items) if items else None,
    )


def _merge(base: Schema, part: Schema) -> Schema:
    properties = dict(base.properties)
    for name, schema in part.properties.items():
        properties[name] = _both(properties.get(name), schema) or schema
    enum = part.enum or base.enum
    if base.enum and part.enum:
        allowed = set(map(canonical, base.enum))
        enum = tuple(value for value in part.enum if canonical(value) in allowed) or enum
    return base._replace(
        types=tuple(name for name in part.types if name in base.types) or part.types or base.types,
        format=part.format or base.format,
        nullable=base.nullable or part.nullable,
        enum=enum,
        default=base.default if part.default is ABSENT else part.default,
        description=part.description or base.description,
        properties=properties,
        required=tuple(dict.fromkeys(base.required + part.required)),
        items=_both(base.items, part.items),
        additional=base.additional if part.additional is None else part.additional,
        one_of=base.one_of + part.one_of,
        any_of=base.any_of + part.any_of,
        discriminator=part.discriminator or base.discriminator,
        read_only=base.read_only or part.read_only,
        write_only=base.write_only or part.write_only,
        deprecated=base.deprecated or part.deprecated,
        keywords=_both_keywords(base.keywords, part.keywords),
        by_pattern={**base.by_pattern, **part.by_pattern},
        by_position=part.by_position or base.by_position,
        additional_items=part.additional_items or base.additional_items,
    )


def _both_keywords(first: Mapping[str, Json], second: Mapping[str, Json]) -> dict[str, Json]:
    """The later keyword counts, except that of two bounds the tighter does."""
    merged = {**first, **second}
    for key in first.keys() & second.keys():
        tighter = _TIGHTER.get(key.removeprefix("exclusive")[:3].lower())
        if tighter and all(isinstance(each[key], int | float) for each in (first, second)):
            merged[key] = tighter(first[key], second[key])
    return merged


def _both(first: Schema | None, second: Schema | None) -> Schema | None:
    """A schema for values that must satisfy two."""
    if first is None or second is None:
        return first or second
    return _all([first, second])


def _all(schemas: list[Schema]) -> Schema:
    """A schema for values that must satisfy several."""
    if len(schemas) == 1:
        return schemas[0]
    first, start = schemas[0], 1
    while start < len(schemas) and first.ref is not None and first.ref == schemas[start].ref:
        first = schemas[start]._replace(nullable=first.nullable or schemas[start].nullable)
        start += 1
    if start == len(schemas):
        return first
    # The location names all the parts, each once, so merging a recursive schema comes to an end.
    parts: dict[Location, Schema] = {}
    description = ""
    for schema in (first, *schemas[start:]):
        description = schema.description or description
        for part in _merged_from(schema):
            parts[part.location] = part
    *earlier, last = parts.values()
    location = (*last.location, MERGED, *(key for part in earlier for key in part.location))
    return Schema(location, all_of=(*earlier, last), description=description) if earlier else last


def _merged_from(schema: Schema) -> tuple[Schema, ...]:
    return schema.all_of if MERGED in schema.location else (schema,)


def inherited_discriminator(spec: Spec, schema: Schema) -> Discriminator | None:
    """The first discriminator among a schema's ancestors and itself."""
    found = (part.discriminator for part in _parts(spec, schema, set(), depth=0))
    return next(filter(None, found), None)


def enum_values_in(spec: Spec, schema: Schema) -> int:
    """The number of values in the enums that flattening a schema has to compare."""
    enums = [part.enum for part in _parts(spec, schema, set(), depth=0) if part.enum]
    return sum(map(len, enums)) if len(enums) > 1 else 0


def with_annotations(target: Schema, reference: Schema) -> Schema:
    """A reference's target, with what the reference says beside `$ref`."""
    return _merge(target, reference._replace(types=()))


def ancestors(spec: Spec, schema: Schema | None) -> list[str]:
    """The named schemas that a schema extends through `allOf`, directly or not."""
    found: dict[str, None] = {}
    pending = [schema] if schema else []
    for part in pending:
        if part.ref is None:
            pending += part.all_of
        elif part.ref not in found and (target := spec.find(part.ref)):
            found[part.ref] = None
            pending.append(target)
    return [name for name in found if name in spec.raw_schemas]

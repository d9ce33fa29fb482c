"""The place in a spec that a finding is about, and that a fix would edit.

A finding's `site` is where the spec declares the value's schema. Its `origin` is where that leads,
if it is a `$ref`. Its `subject` names the place for a report, such as ("Pet", "owner", "name").
"""

from specfix.check.finding import Finding
from specfix.document import Location, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten
from specfix.spec.shaper import Shaper
from specfix.spec.trail import properties_in

_ONLY_MEMBERS = (("allOf", 0), ("oneOf", 0), ("anyOf", 0), ("oneOf", 1), ("anyOf", 1))
"""Where the only member of a wrapper can be. In a union, it may come after a null."""


def written_location(schema: Schema) -> Location:
    """Return the location of the wrapper that a schema was unwrapped from, or else its own.

    `Spec` reads the wrapper `{allOf: [X]}` as X, which keeps the location `.../allOf/0`.
    """
    location = schema.location
    while location[-2:] in _ONLY_MEMBERS:
        location = location[:-2]
    return location


def subject_at(shaper: Shaper, location: Location) -> tuple[str, ...]:
    """The name of the schema around a location, and the properties that lead there."""
    properties = properties_in(location)
    owner = shaper.trail_to(location).owner
    if owner:
        return owner, *properties
    is_within_an_operation = location[0] == "paths" and len(location) > 4
    if is_within_an_operation:
        _, path, method, section, status, *_ = location
        side = f"response {status}" if section == "responses" else "request body"
        return f"{str(method).upper()} {path}, {side}", *properties
    if location[0] == "components":
        location = location[1:]
    return "/".join(map(str, location[:2])), *properties


def with_place(finding: Finding, root_schema: Schema, shaper: Shaper) -> Finding:
    """Fill in `site` and `origin` of a finding from `by_models`. `root_schema` is the sample's."""
    is_null = value_at(finding.sample.data, finding.location) is None
    is_absent = finding.id == "required-missing" and not is_null
    if finding.id == "unknown-property" or is_absent:
        # The fault is in the keys of an object, so the fix would edit that object's schema.
        if finding.record is None:
            return finding
        location = finding.record.schema.location
        return finding._replace(site=location, origin=location)

    schema = _schema_of_value(finding, root_schema, shaper.spec)
    if schema is None:
        return finding
    site = written_location(schema)
    finding = finding._replace(site=site, origin=shaper.spec.resolve(schema).location)
    if finding.key is None:
        finding = finding._replace(subject=subject_at(shaper, site))
    return finding


def _schema_of_value(finding: Finding, root_schema: Schema, spec: Spec) -> Schema | None:
    """Return the schema of the faulty value, or None if no single schema describes it."""
    record = finding.record
    schema: Schema | bool | None
    if finding.key is None:
        # The value is not within any property.
        schema = root_schema
    elif record is None:
        # The value is a union's tag, and chooses none of the members.
        return None
    elif finding.key in record.members:
        schema = record.members[finding.key].schema
    else:
        schema = record.schema.additional

    for step in finding.within:
        if not isinstance(schema, Schema):
            return None
        schema = _inner_schema(spec, schema, step)
    return schema if isinstance(schema, Schema) else None


def _inner_schema(spec: Spec, schema: Schema, step: str) -> Schema | bool | None:
    """The `items` or the `additional` of a schema, or of its first alternative that has any."""
    whole = flatten(spec, schema)
    for alternative in (whole, *whole.one_of, *whole.any_of):
        inner: Schema | bool | None = getattr(flatten(spec, alternative), step)
        if inner:
            return inner
    return None

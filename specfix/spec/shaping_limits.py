"""Limits on shaping, since a small spec can describe a vast number of classes and properties.

A "merged" record is made for a property that several parts of an `allOf` declare. Any other record
is "written": its schema stands in the spec. "Alternatives" are the schemas of `oneOf` and `anyOf`.
"""

from specfix.document import Location, to_pointer
from specfix.errors import Place, SpecfixError, shorten
from specfix.spec.flatten import enum_values_in, is_merged
from specfix.spec.model import Schema
from specfix.spec.shapes import Choice, ListOf, MapOf, Record, Shape
from specfix.spec.size import Quota
from specfix.spec.spec import Spec

_MAX_SHAPE_SIZE = 500
_MAX_PROPERTIES = 50_000
_MAX_MERGED_RECORDS = 200
_EXTRA_MERGED_RECORDS_PER_SCHEMA = 3

# All work is counted in properties. These say how other work compares with one property.
_VALUES_PER_PROPERTY = 20
_NAME_LENGTH_PER_PROPERTY = 200
_PROPERTIES_PER_ALTERNATIVE = 3


class ShapingLimits:
    """Counts the work of shaping one spec. Each `count_` method raises once that is too much."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._quota = Quota(_MAX_PROPERTIES, spec.root)
        self._written_records = 0
        self._merged_records = 0
        self._merged_parts: set[Location] = set()

    def count_record(self, record: Record) -> None:
        """Counts a new record."""
        schema = record.schema
        self._spend(schema, len(schema.properties) + len(record.name) // _NAME_LENGTH_PER_PROPERTY)
        if is_merged(schema):
            self._merged_records += 1
        else:
            self._written_records += 1

    def count_alternatives(self, schema: Schema) -> None:
        """Counts the properties that a record takes in from its alternatives, and from theirs."""
        size = 0
        seen = set()
        pending = [*schema.one_of, *schema.any_of]
        while pending:
            alternative = self._spec.resolve(pending.pop())
            if alternative.location not in seen:
                seen.add(alternative.location)
                size += _PROPERTIES_PER_ALTERNATIVE + len(alternative.properties)
                pending += alternative.one_of + alternative.any_of + alternative.all_of
        self._spend(schema, size)

    def count_flattening(self, schema: Schema) -> None:
        """Counts the enum values that merging an `allOf` compares."""
        self._spend(schema, enum_values_in(self._spec, schema) // _VALUES_PER_PROPERTY)

    def count_union(self, schema: Schema, record_count: int) -> None:
        """Counts the records of a union."""
        self._spend(schema, record_count // _VALUES_PER_PROPERTY)

    def allows_merged_record(self, schema: Schema) -> bool:
        """Whether there may be one more record for a property that several parts declare.

        Merging recursive schemas can give a record for every subset of them.
        """
        for part in schema.all_of:
            self._merged_parts.add(part.location)
        # The limit grows with the schemas, so that merging many, each in a few ways, is allowed.
        schema_count = len(self._merged_parts) + self._written_records
        limit = _MAX_MERGED_RECORDS + _EXTRA_MERGED_RECORDS_PER_SCHEMA * schema_count
        return self._merged_records < limit

    def _spend(self, schema: Schema, properties: int) -> None:
        if not self._quota.spend(properties):
            raise SpecfixError.at(
                Place(self._spec.name, pointer=shorten(to_pointer(schema.location))),
                "With all that they inherit or share, the schemas have more than the limit of"
                f" {self._quota.limit:,} properties.",
                "Remove those that you do not need with an overlay.",
            )


def is_too_long_to_spell(shape: Shape) -> bool:
    """Whether a shape has too many parts to write it out in each annotation that uses it."""
    return _size(shape) > _MAX_SHAPE_SIZE


def _size(shape: Shape) -> int:
    if isinstance(shape, ListOf):
        return 1 + _size(shape.item) + sum(map(_size, shape.positions))
    if isinstance(shape, MapOf):
        return 1 + _size(shape.value)
    if isinstance(shape, Choice):
        return sum(map(_size, shape.members))
    return 1

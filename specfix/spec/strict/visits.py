"""Estimates jsonschema-rs's work in "visits": applications of a subschema to a value."""

from collections.abc import Iterator

from specfix.document import Json, list_at, mapping_at
from specfix.spec.strict.definitions import Definitions, number_in

_IN_PLACE = ("not", "if", "then", "else")
_FOR_EACH_ITEM = ("items", "contains", "unevaluatedItems")
_FOR_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")


class Visits:
    """Counts in linear time what may take jsonschema-rs exponential time."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._counts: dict[tuple[int, int], int] = {}

    def forget(self) -> None:
        """Clear the cache. Call this before the counted values are freed, as it has their ids."""
        self._counts.clear()

    def count(self, schema: Json, value: Json) -> int:
        """Return the most visits that a schema from `Definitions` can make.

        A deferred definition, which is applied separately, counts as one visit.
        """
        if not isinstance(schema, dict):
            return 0
        if "$ref" not in schema:
            total = 1
            for inner, part in _applications(schema, value):
                total += self.count(inner, part)
            return total
        number = number_in(schema)
        visit = number, id(value)
        if visit not in self._counts:
            # jsonschema-rs, too, stops where a schema leads back to itself.
            self._counts[visit] = 1
            if number not in self._definitions.deferred:
                self._counts[visit] = self.count(self._definitions.schemas[number], value)
        return self._counts[visit]


def _applications(schema: dict[str, Json], value: Json) -> Iterator[tuple[Json, Json]]:
    """Each schema within a schema, with each value that it may be applied to."""
    for keyword in ("allOf", "anyOf", "oneOf"):
        for member in schema.get(keyword, ()):
            yield member, value
    for keyword in _IN_PLACE:
        if keyword in schema:
            yield schema[keyword], value
    if isinstance(value, list):
        yield from zip(list_at(schema, "prefixItems"), value, strict=False)
        for keyword in _FOR_EACH_ITEM:
            if keyword in schema:
                for item in value:
                    yield schema[keyword], item
    elif isinstance(value, dict):
        yield from _on_object(schema, value)


def _on_object(schema: dict[str, Json], value: dict[str, Json]) -> Iterator[tuple[Json, Json]]:
    properties = mapping_at(schema, "properties")
    by_pattern = mapping_at(schema, "patternProperties")
    dependent = mapping_at(schema, "dependentSchemas")
    for key, item in value.items():
        if key in dependent:
            yield dependent[key], value
        if "propertyNames" in schema:
            yield schema["propertyNames"], key
        for inner in by_pattern.values():
            yield inner, item
        if key in properties:
            yield properties[key], item
            continue
        for keyword in _FOR_OTHER_KEYS:
            if keyword in schema:
                yield schema[keyword], item

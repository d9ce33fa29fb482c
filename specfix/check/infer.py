"""Infers a schema from sample values, for a property or a body that the spec lacks."""

import re
from collections.abc import Callable, KeysView, Sequence
from functools import cached_property

from specfix.check.masks import MASKED
from specfix.check.vocabulary import Vocabulary
from specfix.document import Json, type_name
from specfix.spec import Spec
from specfix.spec.bounds import INTEGER_FORMATS
from specfix.spec.dialects import CRD
from specfix.spec.flatten import flatten
from specfix.spec.references import reference_to
from specfix.spec.spelling import Speller

_TEXT_FORMATS = {
    "date-time": re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII),
    "date": re.compile(r"\d{4}-\d\d-\d\d", re.ASCII),
}
_MIN_LIKENESS = 0.6
"""The share of keys that objects must have in common with a named schema to be taken for it."""
_MAX_CANDIDATES = 5
_MAX_DEPTH = 20


def format_of(values: Sequence[Json]) -> str | None:
    """Return "int64", "date-time" or "date" if all the values have that format, or else None."""
    if all(type(value) is int and value in INTEGER_FORMATS["int64"] for value in values):
        return "int64"
    for name, pattern in _TEXT_FORMATS.items():
        if all(isinstance(value, str) and pattern.fullmatch(value) for value in values):
            return name
    return None


class Inferrer:
    """Infers schemas in a spec's dialect. They lack `required`, which samples cannot prove."""

    def __init__(
        self, spec: Spec, vocabulary: Vocabulary, can_read: Callable[[str, Json], bool]
    ) -> None:
        """`can_read` says whether a named schema has the types and the required keys of a value."""
        self._spec = spec
        self._vocabulary = vocabulary
        self._can_read = can_read
        self._speller = Speller(spec.dialect)

    def schema_for(
        self, values: Sequence[Json], likely: str = "", depth: int = 0, holder: str = ""
    ) -> Json:
        """A schema that all the values fit.

        `likely` names the schema to try first for objects, and to take for an empty list.
        `holder` is the name of the property that has the values.
        """
        # A value that the recorder has masked may have been of any type.
        if MASKED in values or depth >= _MAX_DEPTH:
            return self._speller.anything()
        by_type: dict[str, list[Json]] = {}
        for value in values:
            by_type.setdefault(type_name(value), []).append(value)
        nulls = by_type.pop("null", [])
        if "number" in by_type:
            # The type "number" includes the integers.
            by_type.pop("integer", None)

        alternatives = []
        for name, alike in sorted(by_type.items()):
            if name == "object":
                alternatives.append(self._for_objects(alike, likely, depth, holder))
            elif name == "array":
                alternatives.append(self._for_lists(alike, likely, depth))
            elif name == "string" and format_of(alike):
                alternatives.append({"type": name, "format": format_of(alike)})
            else:
                alternatives.append({"type": name})
        schema = self._speller.either(alternatives)
        return self._speller.nullable(schema) if nulls else schema

    def _for_lists(self, lists: list[Json], likely: str, depth: int) -> Json:
        items = []
        for one_list in lists:
            items += one_list
        if likely and not items:
            return {"type": "array", "items": self._reference_to(likely)}
        return {"type": "array", "items": self.schema_for(items, likely, depth + 1)}

    def _for_objects(self, objects: list[Json], likely: str, depth: int, holder: str) -> Json:
        by_key: dict[str, list[Json]] = {}
        for members in objects:
            for key, value in members.items():
                by_key.setdefault(key, []).append(value)
        if not by_key:
            return self._speller.any_object()

        name = self._named_schema_for(objects, by_key.keys(), likely)
        if name:
            return self._reference_to(name)
        if self._vocabulary.is_map(objects, holder):
            values = []
            for members in objects:
                values += members.values()
            value_schema = self.schema_for(values, likely, depth + 1)
            return {"type": "object", "additionalProperties": value_schema or True}

        # In an envelope such as {"data": [...]}, the only list or object gets the likely schema.
        inner_keys = _keys_with(list, by_key) or _keys_with(dict, by_key)
        properties = {}
        for key, values in by_key.items():
            likely_here = likely if inner_keys == [key] else ""
            properties[key] = self.schema_for(values, likely_here, depth + 1, holder=key)
        return {"type": "object", "properties": properties}

    def _named_schema_for(
        self, objects: list[Json], keys: KeysView[str], likely: str
    ) -> str | None:
        """The named schema that has nearly these keys, and can read these objects."""
        if self._spec.dialect == CRD:
            # A CRD may have no references.
            return None
        for name in self._candidates(keys, likely)[:_MAX_CANDIDATES]:
            if all(self._can_read(name, members) for members in objects):
                return name
        return None

    def _candidates(self, keys: KeysView[str], likely: str) -> list[str]:
        """The schemas whose properties are much like some keys, the best first."""
        likeness = {}
        for name, properties in self._properties.items():
            shared = len(keys & properties)
            # Any schema may have one common key, such as `name`, by chance.
            if shared > 1:
                likeness[name] = shared / len(keys | properties)
        candidates = [name for name in likeness if likeness[name] >= _MIN_LIKENESS]
        # Among equals, the shortest name is mostly the general one: APIError, not APIRepoError.
        candidates.sort(key=lambda name: (-likeness[name], len(name), name))

        # The likely schema comes first, however many other properties it has.
        shared_with_likely = len(keys & self._properties.get(likely, set()))
        if shared_with_likely >= _MIN_LIKENESS * len(keys):
            candidates = list(dict.fromkeys([likely, *candidates]))
        return candidates

    @cached_property
    def _properties(self) -> dict[str, set[str]]:
        """The names of each named schema's properties."""
        spec = self._spec
        return {name: set(flatten(spec, spec[name]).properties) for name in spec.raw_schemas}

    def _reference_to(self, name: str) -> Json:
        return reference_to(self._spec.locations[name])


def _keys_with(kind: type, by_key: dict[str, list[Json]]) -> list[str]:
    keys = []
    for key, values in by_key.items():
        if any(isinstance(value, kind) for value in values):
            keys.append(key)
    return keys

"""A schema for values of which the spec says nothing, from all the samples of them."""

import re
from collections.abc import Callable, KeysView, Sequence
from functools import cached_property
from urllib.parse import quote

from specfix.check.masks import MASKED
from specfix.check.vocabulary import Vocabulary
from specfix.document import Json, to_pointer, type_name
from specfix.spec import Spec
from specfix.spec.dialects import CRD, OPENAPI_3_1, OPENAPI_3_2, SWAGGER, Dialect
from specfix.spec.flatten import flatten

_FORMATS = {
    "date-time": re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII),
    "date": re.compile(r"\d{4}-\d\d-\d\d", re.ASCII),
}
BITS = {"int32": 32, "int64": 64}
_MIN_LIKENESS = 0.6
_MAX_DEPTH = 20


def format_of(values: Sequence[Json]) -> str | None:
    """The format of date or time that all these values have, or int64 if they fit that."""
    if all(type(each) is int and each.bit_length() < BITS["int64"] for each in values):
        return "int64"
    for name, pattern in _FORMATS.items():
        if all(isinstance(each, str) and pattern.fullmatch(each) for each in values):
            return name
    return None


def null_flag(dialect: Dialect) -> dict[str, Json]:
    """The keyword that allows null, in a dialect that has no type for it."""
    return {dialect.null_flag or "nullable": True}


class Inferrer:
    """Writes schemas in a spec's own dialect. They require nothing: samples cannot prove that."""

    def __init__(
        self, spec: Spec, vocabulary: Vocabulary, can_read: Callable[[str, Json], bool]
    ) -> None:
        """`can_read` says whether a named schema has the types and the required keys of a value."""
        self._spec, self._vocabulary, self._can_read = spec, vocabulary, can_read

    @cached_property
    def _keys(self) -> dict[str, KeysView[str]]:
        spec = self._spec
        return {name: flatten(spec, spec[name]).properties.keys() for name in spec.raw_schemas}

    def schema_for(
        self, values: Sequence[Json], likely: str = "", depth: int = 0, holder: str = ""
    ) -> Json:
        """`likely` names the schema to try first for objects, and to take for an empty list.

        `holder` is the name of the property that has the values.
        """
        if MASKED in values:
            return self._either([])
        by_type: dict[str, list[Json]] = {}
        for value in values if depth < _MAX_DEPTH else ():
            by_type.setdefault(type_name(value), []).append(value)
        is_nullable = bool(by_type.pop("null", None))
        if "number" in by_type:
            by_type.pop("integer", None)
        members = []
        for name, alike in sorted(by_type.items()):
            members.append(self._typed(name, alike, likely, depth, holder))
        return self._nullable(self._either(members)) if is_nullable else self._either(members)

    def _typed(self, name: str, values: list[Json], likely: str, depth: int, holder: str) -> Json:
        if name == "string" and (found := format_of(values)):
            return {"type": name, "format": found}
        if name == "array":
            items = [item for each in values for item in each]
            is_hinted = likely and not items
            inner = (
                self._reference(likely) if is_hinted else self.schema_for(items, likely, depth + 1)
            )
            return {"type": name, "items": inner}
        if name != "object":
            return {"type": name}
        if named := self._named(values, likely):
            return self._reference(named)
        if not any(values):
            return {"type": name} | (self._either([]) if self._spec.dialect == CRD else {})
        if self._vocabulary.is_map(values, holder):
            inner = self.schema_for(
                [v for each in values for v in each.values()], likely, depth + 1
            )
            return {"type": name, "additionalProperties": inner or True}
        keys = dict.fromkeys(key for each in values for key in each)
        # A wrapper has one list, or else one object, which is where the likely schema went.
        lists, objects = (
            [key for key in keys if any(isinstance(each.get(key), kind) for each in values)]
            for kind in (list, dict)
        )
        holders = lists or objects
        properties = {}
        for key in keys:
            own = [value[key] for value in values if key in value]
            properties[key] = self.schema_for(
                own, likely if holders == [key] else "", depth + 1, key
            )
        return {"type": name, "properties": properties}

    def _named(self, objects: list[Json], likely: str) -> str | None:
        """The one named schema that has nearly these keys, and can read these objects."""
        keys = {key for each in objects for key in each}
        if not keys or self._spec.dialect == CRD:
            return None
        likeness = {
            name: len(keys & own) / len(keys | own)
            for name, own in self._keys.items()
            # Any schema may have one common key, such as `name`, by chance.
            if len(keys & own) > 1
        }
        if likely in self._keys and len(keys & self._keys[likely]) >= _MIN_LIKENESS * len(keys):
            # No other is above 1, so this one is tried first.
            likeness[likely] = 2
        # Among equals, the shortest name is mostly the general one: APIError, not APIRepoError.
        alike = (name for name in likeness if likeness[name] >= _MIN_LIKENESS)
        ranked = sorted(alike, key=lambda name: (-likeness[name], len(name), name))
        fitting = (name for name in ranked[:5] if all(self._can_read(name, v) for v in objects))
        return next(fitting, None)

    def _reference(self, name: str) -> Json:
        return {"$ref": "#" + quote(to_pointer(self._spec.locations[name]), safe="/~")}

    def _either(self, members: list[Json]) -> Json:
        if len(members) == 1:
            return members[0]
        if self._spec.dialect == CRD:
            return {"x-kubernetes-preserve-unknown-fields": True}
        if self._spec.dialect != SWAGGER:
            return {"anyOf": members} if members else {}
        # Swagger has no unions, but it has lists of types.
        types = [each.get("type", "object") for each in members]
        merged = {k: v for each in members for k, v in each.items() if k not in ("$ref", "format")}
        return merged | {"type": types} if members else {}

    def _nullable(self, schema: Json) -> Json:
        dialect = self._spec.dialect
        if dialect in (OPENAPI_3_1, OPENAPI_3_2):
            if "type" in schema:
                return schema | {"type": [schema["type"], "null"]}
            return {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]} if schema else {}
        wrapped = {"allOf": [schema]} if "$ref" in schema else schema
        return wrapped | null_flag(dialect)

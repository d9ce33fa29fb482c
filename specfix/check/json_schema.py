"""A spec's schemas, of any dialect, as JSON Schema 2020-12 that a validator can apply.

Each schema becomes a definition of its own, so that an error leads back to its place in the spec.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from json import dumps, loads
from typing import NamedTuple

import jsonschema_rs

from specfix.check.infer import BITS
from specfix.check.patterns import is_large, is_quick
from specfix.check.tags import Tags, tags_of
from specfix.document import (
    Json,
    Location,
    from_pointer,
    list_at,
    mapping_at,
    text_at,
    value_at,
)
from specfix.spec.bounds import LOWER_BOUNDS, UPPER_BOUNDS
from specfix.spec.dialects import OPENAPI_3_1, OPENAPI_3_2
from specfix.spec.kubernetes import is_go_type
from specfix.spec.model import Direction
from specfix.spec.parts import located, whole_of, written_parts
from specfix.spec.references import objects_in
from specfix.spec.schema_reader import INT_OR_STRING
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import Record, members_of
from specfix.spec.unions import spellings

_ASSERTIONS = (
    *("type", "enum", "const", "format", "pattern", "multipleOf", "uniqueItems", "required"),
    *(*LOWER_BOUNDS, *UPPER_BOUNDS, "minContains", "maxContains", "dependentRequired"),
)
_MAPS = ("properties", "patternProperties", "dependentSchemas")
_SINGLE = ("items", "additionalProperties", "then", "else")
_TESTS = ("not", "if", "contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems")
_IN_PLACE = ("allOf", "then", "else", "dependentSchemas")
_INTO_A_VALUE = ("properties", "additionalProperties", "items", "prefixItems", "additionalItems")
_UNAPPLIED = ("$dynamicRef", "$recursiveRef")
_LEFT_OUT = {"reply": ("writeOnly",), "request": ("readOnly",), None: ("readOnly", "writeOnly")}
_NULL = {"type": "null"}
_MARK: Json = {"not": {}}
_MAX_OWN_ERRORS = 30
_LARGE_ENUM = 300
SLOW_PATTERN = "slow-pattern-"
"""The start of a format's name. The caller matches the pattern that it stands for."""


class Key(NamedTuple):
    """One way to apply the schema at a location."""

    location: Location
    is_exact: bool = False
    """Within `not`, `if` and the like, the validator itself must decide each union."""
    is_part: bool = False
    """Within an `allOf`, a parent's discriminator does not lead back to its children."""


class Union(NamedTuple):
    """A union that is left to the caller, who can remember what each member made of a value.

    A validator tries each member anew at every depth, which takes exponential time.
    """

    location: Location
    members: list[int]
    is_exclusive: bool
    tags: Tags | None
    """What its discriminator says, if it has one."""


class Definitions:
    """The definitions for one direction, numbered as they are asked for."""

    def __init__(self, shaper: Shaper, direction: Direction | None) -> None:
        self.schemas: list[Json] = []
        self.locations: list[Location] = []
        self.unions: dict[int, Union] = {}
        """The definition of each of these refuses every value, to mark where it applies."""
        self.deferred: set[int] = set()
        """These are marked in the same way, and the caller applies each once to a value.

        They have several ways to one schema, as a diamond of `allOf`s has, and a validator
        would go them all.
        """
        self.exact_references: set[int] = set()
        """Those with a `$ref` that cannot be left to the caller, as one within `not`."""
        self.slow_patterns: dict[str, tuple[str, Location]] = {}
        """By the name of a format, a pattern and its place."""
        self.slow_key_patterns: dict[int, list[str]] = {}
        self.unapplied: set[Location] = set()
        """The keywords that are invalid, or that no validator here knows."""
        self._shaper, self._spec = shaper, shaper.spec
        self._left_out = _LEFT_OUT[direction]
        self._is_modern = self._spec.dialect in (OPENAPI_3_1, OPENAPI_3_2)
        self._names = {location: name for name, location in self._spec.locations.items()}
        self._numbers: dict[Key, int] = {}
        self._targets: set[int] = set()
        self._refers_to: list[list[int]] = []
        self._pending: deque[tuple[int, Key]] = deque()
        self._current = 0

    def number_of(self, location: Location) -> int:
        """The definition of the schema at a location, with all that it leads to."""
        number = self._number(Key(location))
        while self._pending:
            self._current, key = self._pending.popleft()
            self.schemas[self._current] = self._convert(key)
        return number

    def defer_all_references(self) -> None:
        """Make the documents that are yet to come small, at some cost for each value."""
        self.deferred |= self._targets

    def reached_from(self, root: int) -> set[int]:
        """The definitions that a definition leads to, short of what is deferred."""
        found: set[int] = set()
        pending = [root]
        while pending:
            new = set(self._refers_to[pending.pop()]) - found
            found |= new
            pending += new - self.deferred
        return found

    def document(self, number: int) -> Json:
        """A whole JSON Schema, with one definition as its root."""
        definitions = {"root": self.schemas[number]}
        for other in self.reached_from(number):
            definitions[str(other)] = _MARK if other in self.deferred else self.schemas[other]
        return {"$ref": "#/$defs/root", "$defs": definitions}

    def _number(self, key: Key) -> int:
        if key not in self._numbers:
            self._numbers[key] = self._add(True, key.location)
            self._pending.append((self._numbers[key], key))
        return self._numbers[key]

    def _add(self, schema: Json, location: Location) -> int:
        self.schemas.append(schema)
        self.locations.append(location)
        self._refers_to.append([])
        return len(self.schemas) - 1

    def _link(self, number: int) -> Json:
        self._refers_to[self._current].append(number)
        return {"$ref": f"#/$defs/{number}"}

    def _convert(self, key: Key) -> Json:
        raw = value_at(self._spec.root, key.location)
        if not isinstance(raw, dict):
            return raw is not False
        is_nullable = raw.get("x-nullable") is True or (
            raw.get("nullable") is True and not self._is_modern and "$ref" not in raw
        )
        if "$ref" in raw and not self._is_modern:
            raw = {"$ref": raw["$ref"]}
        schema = self._assertions(raw, key.location) | self._applicators(raw, key)
        if not key.is_exact and self._can_multiply(raw, key, schema):
            self.deferred.add(self._current)
        if "pattern" in schema and not is_quick(schema["pattern"]):
            format_name = f"{SLOW_PATTERN}{self._current}"
            self.slow_patterns[format_name] = schema.pop("pattern"), key.location
            schema["allOf"] = [*schema.get("allOf", ()), {"format": format_name}]
        if slow := [name for name in schema.get("patternProperties", ()) if not is_quick(name)]:
            self.slow_key_patterns[self._current] = slow
        if name := self._names.get(key.location):
            self._widen_as_go_does(name, schema)
        if is_nullable and (None in schema.get("enum", [None]) or "x-nullable" in raw):
            return {"if": _NULL, "else": schema}
        if is_nullable:
            # In OpenAPI 3.0 an enum must list the null itself.
            return {"if": _NULL, "then": {"enum": schema["enum"]}, "else": schema}
        return schema

    def _can_multiply(self, raw: dict[str, Json], key: Key, schema: dict[str, Json]) -> bool:
        """Whether a schema can make very many or large errors, or reach a value in several ways."""
        # Each error has a copy of its enum.
        if _demands_in(raw) > _MAX_OWN_ERRORS or len(list_at(raw, "enum")) > _LARGE_ENUM:
            return True
        if self._names.get(key.location) in self._spec.subtypes and not key.is_part:
            return "allOf" in schema
        ways = [
            *list_at(raw, "allOf"),
            *mapping_at(raw, "patternProperties").values(),
            *mapping_at(raw, "dependentSchemas").values(),
            *(raw[keyword] for keyword in ("then", "else") if keyword in raw),
        ]
        if "$ref" in raw:
            ways.append({"$ref": raw["$ref"]})
        if inner := {keyword: raw[keyword] for keyword in _INTO_A_VALUE if keyword in raw}:
            ways.append(inner)
        return len(ways) > 1 and sum(map(_has_a_reference, ways)) > 1

    def _widen_as_go_does(self, name: str, schema: dict[str, Json]) -> None:
        """A Quantity may be a number, and a RawExtension anything."""
        if name.startswith("io.k8s.apimachinery.") and "type" in schema:
            del schema["type"]
            schema |= {"type": list(types)} if (types := self._spec[name].types) else {}

    def _assertions(self, raw: dict[str, Json], at: Location) -> dict[str, Json]:
        found = {key: raw[key] for key in _ASSERTIONS if key in raw}
        # In the older dialects, `exclusiveMinimum` is only a flag on `minimum`.
        for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(found.get(exclusive), bool) and found.pop(exclusive) and bound in found:
                found[exclusive] = found.pop(bound)
        if raw.get("format") == INT_OR_STRING or raw.get("x-kubernetes-int-or-string") is True:
            found["type"] = ["integer", "string"]
        if bits := BITS.get(text_at(raw, "format")):
            found = {"minimum": -(2 ** (bits - 1)), "maximum": 2 ** (bits - 1) - 1} | found
        if found.get("type") == "file":
            del found["type"]
        if isinstance(required := found.pop("required", None), list):
            found["required"] = [k for k in required if not self._is_left_out(at, k)]
        if list_at(found, "enum") and any(is_go_type(str(step)) for step in at[1:3]):
            found["enum"] = [*found["enum"], ""]
        texts = {key: dumps({key: value}) for key, value in found.items()}
        sound = {}
        for key, text in texts.items():
            # A large pattern never reaches the validator.
            if (key == "pattern" and is_large(text_at(found, key))) or _is_sound(text):
                sound[key] = loads(text)[key]
        self.unapplied.update(
            (*at, key) for key in (*found, *_UNAPPLIED) if key in raw and key not in sound
        )
        return sound

    def _is_left_out(self, at: Location, name: Json) -> bool:
        """Whether a property belongs only to the other direction."""
        root = self._spec.root
        holders = (
            part
            for part, raw in written_parts(root, whole_of(at))
            if name in mapping_at(raw, "properties")
        )
        return isinstance(name, str) and any(
            raw.get(flag) is True
            for holder in holders
            for _, raw in written_parts(root, (*holder, "properties", name))
            for flag in self._left_out
        )

    def _applicators(self, raw: dict[str, Json], key: Key) -> dict[str, Json]:
        at = key.location
        needs_all = "unevaluatedProperties" in raw or "unevaluatedItems" in raw

        def inner(keyword: str, *steps: str | int) -> Json:
            is_exact = key.is_exact or keyword in _TESTS or (needs_all and keyword in _IN_PLACE)
            return self._link(
                self._number(Key((*at, keyword, *steps), is_exact, keyword == "allOf"))
            )

        schema: dict[str, Json] = {}
        for keyword in (*_SINGLE, *_TESTS):
            if isinstance(raw.get(keyword), dict | bool):
                schema[keyword] = raw[keyword] if isinstance(raw[keyword], bool) else inner(keyword)
        for keyword in _MAPS:
            if names := [n for n in mapping_at(raw, keyword) if self._is_usable(at, keyword, n)]:
                schema[keyword] = {name: inner(keyword, name) for name in names}
        for keyword in ("allOf", "prefixItems", "items"):
            if count := len(list_at(raw, keyword)):
                links = [inner(keyword, index) for index in range(count)]
                schema["allOf" if keyword == "allOf" else "prefixItems"] = links
        if list_at(raw, "items") and "additionalItems" in raw:
            schema["items"] = inner("additionalItems")
        extra = [*self._unions(raw, key, needs_all), *self._reference(raw, key, needs_all)]
        extra += self._variants(raw, key)
        return schema | {"allOf": [*schema.get("allOf", ()), *extra]} if extra else schema

    def _is_usable(self, at: Location, keyword: str, name: str) -> bool:
        if keyword == "patternProperties" and not _is_sound(dumps({"pattern": name})):
            self.unapplied.add((*at, keyword, name))
            return False
        return True

    def _unions(self, raw: dict[str, Json], key: Key, needs_all: bool) -> Iterator[Json]:
        is_exact = key.is_exact or needs_all
        for keyword in ("oneOf", "anyOf"):
            # A child that extends its own union is already one of the members.
            if key.is_part and "discriminator" in raw:
                continue
            places = [(*key.location, keyword, i) for i in range(len(list_at(raw, keyword)))]
            members = [self._number(Key(each, is_exact)) for each in places]
            # With a discriminator, generated code never asks whether a second member fits too.
            is_exclusive = keyword == "oneOf" and "discriminator" not in raw
            if members and is_exact:
                yield {"oneOf" if is_exclusive else "anyOf": list(map(self._link, members))}
            elif members:
                mark, tags = self._add(_MARK, key.location), tags_of(self._spec, places)
                self.unions[mark] = Union(key.location, members, is_exclusive, tags)
                yield self._link(mark)

    def _reference(self, raw: dict[str, Json], key: Key, needs_all: bool) -> Iterator[Json]:
        is_exact = key.is_exact or needs_all
        if ref := text_at(raw, "$ref"):
            if ref.startswith("#/") and (target := located(self._spec.root, from_pointer(ref))):
                if is_exact:
                    self.exact_references.add(self._current)
                number = self._number(Key(target, is_exact, key.is_part))
                if not is_exact:
                    self._targets.add(number)
                yield self._link(number)
            else:
                self.unapplied.add((*key.location, "$ref"))

    def _variants(self, raw: dict[str, Json], key: Key) -> Iterator[Json]:
        """A parent's discriminator says which child's schema an object must fit too."""
        name = self._names.get(key.location, "")
        if key.is_part or name not in self._spec.subtypes or {"oneOf", "anyOf"} & raw.keys():
            return
        for record in members_of(self._shaper.shape_of(name)):
            if not isinstance(record, Record):
                continue
            for text, variant in record.variants.items():
                tag = {record.discriminator: {"enum": list(spellings(text))}}
                test = {"type": "object", "required": list(tag), "properties": tag}
                child = Key(
                    self._spec.locations.get(variant.owner, key.location), key.is_exact, True
                )
                yield {"if": test, "then": self._link(self._number(child))}


def _demands_in(raw: Json) -> int:
    """About how many errors one value can have against a schema and its written parts."""
    parts = list_at(raw, "allOf")
    return len(list_at(raw, "required")) + len(parts) + sum(map(_demands_in, parts))


def _has_a_reference(raw: Json) -> bool:
    return any("$ref" in node for _, node in objects_in(raw))


@lru_cache(maxsize=4096)
def _is_sound(text: str) -> bool:
    """Whether the validator takes a schema of one keyword, given as JSON."""
    try:
        jsonschema_rs.Draft202012Validator(loads(text))
    except ValueError:
        return False
    return True

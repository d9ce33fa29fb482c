"""A spec's schemas, of any dialect, as JSON Schema 2020-12 that a validator can apply.

Each schema becomes a numbered definition of its own, so that an error leads back to its place in
the spec.

jsonschema-rs applies a schema anew each time that it reaches it, which can take exponential time.
So unions, and schemas that can be reached in several ways, are deferred: a placeholder that refuses
every value stands for each. Its error tells `StrictValidator` where to apply the real schema, once.

A "link" is a `$ref` to a definition. A schema is "tested" if another keyword, such as `not` or
`if`, depends on whether it passes, so it cannot be deferred. A pattern is "slow" unless it can be
matched in linear time. A "document" is the JSON Schema that jsonschema-rs gets for one definition.
"""

import json
from collections import deque
from typing import NamedTuple

from specfix.document import Json, Location, list_at, mapping_at, value_at
from specfix.spec.kubernetes import is_go_type
from specfix.spec.model import Direction
from specfix.spec.parts import whole_of, written_parts
from specfix.spec.patterns import is_linear
from specfix.spec.raw_schema import RawSchema
from specfix.spec.references import objects_in
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import records_among
from specfix.spec.strict.assertions import assertions_of, compiles, with_null_flag
from specfix.spec.strict.tags import Tags, tags_of
from specfix.spec.unions import spellings

SLOW_PATTERN = "slow-pattern-"
"""Starts the name of a format that stands for a pattern. Formats can call back into Python."""

_PLACEHOLDER: Json = {"not": {}}
_MAX_OWN_ERRORS = 30
_LARGE_ENUM = 300

_WITH_ONE_SCHEMA = ("items", "additionalProperties", "then", "else")
_WITH_NAMED_SCHEMAS = ("properties", "patternProperties", "dependentSchemas")
_TESTS = ("not", "if", "contains", "propertyNames", "unevaluatedProperties", "unevaluatedItems")
"""These keywords depend on whether their subschema passes, so it cannot be a placeholder."""
_IN_PLACE = ("allOf", "then", "else", "dependentSchemas")
"""These apply their subschemas to the value itself, and not to a value within it."""
_INTO_A_VALUE = ("properties", "additionalProperties", "items", "prefixItems", "additionalItems")
_NOT_REQUIRED_IN = {
    "reply": ("writeOnly",),
    "request": ("readOnly",),
    None: ("readOnly", "writeOnly"),
}
"""By direction, the flags that excuse a missing property. None is an unknown direction."""


class _Use(NamedTuple):
    """One way to apply the schema at a location. Each gets a definition."""

    location: Location
    is_tested: bool = False
    """Whether it is within `not`, `if` or the like, where nothing can be deferred."""
    is_part: bool = False
    """Whether it is within an `allOf`, where a parent's discriminator does not choose a child."""


class Union(NamedTuple):
    """A deferred `oneOf` or `anyOf`."""

    location: Location
    members: list[int]
    is_exclusive: bool
    tags: Tags | None


class SlowPattern(NamedTuple):
    """A pattern that jsonschema-rs must not match itself."""

    pattern: str
    location: Location


def number_in(link: Json) -> int:
    """The definition that a converted schema such as `{"$ref": "#/$defs/7"}` refers to."""
    _, _, number = link["$ref"].rpartition("/")
    return int(number)


class Definitions:
    """The definitions for one direction, numbered as they are asked for."""

    def __init__(self, shaper: Shaper, direction: Direction | None) -> None:
        self.schemas: list[Json] = []
        self.locations: list[Location] = []
        self.unions: dict[int, Union] = {}
        """By the number of its placeholder."""
        self.deferred: set[int] = set()
        """The definitions other than unions for which a document has a placeholder."""
        self.tested_references: set[int] = set()
        """The definitions with a `$ref` that cannot be deferred, such as one within `not`."""
        self.slow_patterns: dict[str, SlowPattern] = {}
        """By the name of the format that stands for it."""
        self.slow_key_patterns: dict[int, list[str]] = {}
        """The slow ones among each definition's `patternProperties`."""
        self.unapplied: set[Location] = set()
        """The keywords that are invalid, or that specfix cannot apply."""

        self._shaper = shaper
        self._spec = shaper.spec
        self._direction = direction
        self._names = {location: name for name, location in self._spec.locations.items()}
        self._numbers: dict[_Use, int] = {}
        self._reference_targets: set[int] = set()
        self._links: list[list[int]] = []
        """For each definition, the numbers of those that it refers to."""
        self._pending: deque[_Use] = deque()
        self._current = 0
        """The number of the definition that is being converted."""

    def number_of(self, location: Location) -> int:
        """Convert the schema at a location, with all that it leads to, and return its number."""
        number = self._number(_Use(location))
        while self._pending:
            use = self._pending.popleft()
            self._current = self._numbers[use]
            self.schemas[self._current] = self._convert(use)
        return number

    def defer_all_references(self) -> None:
        """Defer the target of each `$ref`. Later documents are smaller, but slower to apply."""
        self.deferred |= self._reference_targets

    def reached_from(self, root: int) -> set[int]:
        """The definitions that `root` leads to. The search does not go past a deferred one."""
        reached: set[int] = set()
        pending = [root]
        while pending:
            new = set(self._links[pending.pop()]) - reached
            reached |= new
            pending += new - self.deferred
        return reached

    def document(self, root: int) -> Json:
        """A whole JSON Schema, with one definition as its root."""
        definitions = {"root": self.schemas[root]}
        for number in self.reached_from(root):
            if number in self.deferred:
                definitions[str(number)] = _PLACEHOLDER
            else:
                definitions[str(number)] = self.schemas[number]
        return {"$ref": "#/$defs/root", "$defs": definitions}

    def _number(self, use: _Use) -> int:
        """Return a use's number. A new use is `true` until `number_of` gets to converting it."""
        if use not in self._numbers:
            self._numbers[use] = self._add(True, use.location)
            self._pending.append(use)
        return self._numbers[use]

    def _add(self, schema: Json, location: Location) -> int:
        self.schemas.append(schema)
        self.locations.append(location)
        self._links.append([])
        return len(self.schemas) - 1

    def _link(self, number: int) -> Json:
        """A reference from the definition that is being converted to another."""
        self._links[self._current].append(number)
        return {"$ref": f"#/$defs/{number}"}

    def _convert(self, use: _Use) -> Json:
        schema = RawSchema(self._spec, value_at(self._spec.root, use.location))
        if not isinstance(schema.raw, dict):
            # The schema `false` allows nothing. `true`, or a malformed schema, allows everything.
            return schema.raw is not False

        converted = self._assertions(schema, use.location) | self._inner_schemas(schema, use)
        parts = converted.pop("allOf", [])
        parts += self._unions(schema, use)
        parts += self._reference(schema, use)
        parts += self._variants(schema, use)
        if not use.is_tested and self._can_multiply(schema, use, has_parts=bool(parts)):
            self.deferred.add(self._current)

        if "pattern" in converted and not is_linear(converted["pattern"]):
            format_name = f"{SLOW_PATTERN}{self._current}"
            self.slow_patterns[format_name] = SlowPattern(converted.pop("pattern"), use.location)
            parts.append({"format": format_name})
        for pattern in converted.get("patternProperties", ()):
            if not is_linear(pattern):
                self.slow_key_patterns.setdefault(self._current, []).append(pattern)

        if parts:
            converted["allOf"] = parts
        return with_null_flag(converted, schema)

    def _assertions(self, schema: RawSchema, location: Location) -> dict[str, Json]:
        keywords, unapplied = assertions_of(schema)
        for keyword in unapplied:
            self.unapplied.add((*location, keyword))
        if "required" in keywords:
            names = keywords["required"]
            keywords["required"] = [
                name for name in names if self._is_sent_in_direction(location, name)
            ]

        # Go writes an empty string for an enum that is not set.
        if keywords.get("enum") and _is_in_go_type(location):
            keywords["enum"] = [*keywords["enum"], ""]
        # Kubernetes' Quantity may be a number, and its RawExtension anything, whatever their raw
        # schemas say. `Spec` has corrected their types.
        name = self._names.get(location, "")
        if name.startswith("io.k8s.apimachinery.") and "type" in keywords:
            del keywords["type"]
            if self._spec[name].types:
                keywords["type"] = list(self._spec[name].types)
        return keywords

    def _is_sent_in_direction(self, location: Location, name: str) -> bool:
        """Whether a property is sent in this direction, given its `readOnly` and `writeOnly`.

        The flag may be in any `allOf` part of the object at `location`, or of the property.
        """
        root = self._spec.root
        flags = _NOT_REQUIRED_IN[self._direction]
        for holder_location, holder in written_parts(root, whole_of(location)):
            if name not in mapping_at(holder, "properties"):
                continue
            for _, part in written_parts(root, (*holder_location, "properties", name)):
                if any(part.get(flag) is True for flag in flags):
                    return False
        return True

    def _inner_schemas(self, schema: RawSchema, use: _Use) -> dict[str, Json]:
        """The keywords that hold schemas, other than unions, with a link for each schema."""
        keywords = schema.keywords

        def link_to(keyword: str, *steps: str | int) -> Json:
            is_tested = use.is_tested or keyword in _TESTS
            if keyword in _IN_PLACE and _has_unevaluated_keyword(schema):
                is_tested = True
            location = (*use.location, keyword, *steps)
            return self._link(self._number(_Use(location, is_tested, is_part=keyword == "allOf")))

        converted: dict[str, Json] = {}
        for keyword in (*_WITH_ONE_SCHEMA, *_TESTS):
            if isinstance(keywords.get(keyword), bool):
                converted[keyword] = keywords[keyword]
            elif isinstance(keywords.get(keyword), dict):
                converted[keyword] = link_to(keyword)
        for keyword in _WITH_NAMED_SCHEMAS:
            for name in mapping_at(keywords, keyword):
                if keyword == "patternProperties" and not compiles(json.dumps({"pattern": name})):
                    self.unapplied.add((*use.location, keyword, name))
                else:
                    converted.setdefault(keyword, {})[name] = link_to(keyword, name)
        for keyword in ("allOf", "prefixItems", "items"):
            count = len(list_at(keywords, keyword))
            if count:
                # Older drafts list a tuple's schemas under `items`.
                new_keyword = "prefixItems" if keyword == "items" else keyword
                converted[new_keyword] = [link_to(keyword, index) for index in range(count)]
        if list_at(keywords, "items") and "additionalItems" in keywords:
            converted["items"] = link_to("additionalItems")
        return converted

    def _unions(self, schema: RawSchema, use: _Use) -> list[Json]:
        if use.is_part and "discriminator" in schema.keywords:
            # A child that extends its own union is already one of the members.
            return []
        is_tested = use.is_tested or _has_unevaluated_keyword(schema)
        unions = []
        for keyword in ("oneOf", "anyOf"):
            members = []
            for index in range(len(list_at(schema.keywords, keyword))):
                members.append(self._number(_Use((*use.location, keyword, index), is_tested)))
            if not members:
                continue
            is_exclusive = schema.is_exclusive(keyword)
            if is_tested:
                links = [self._link(member) for member in members]
                unions.append({"oneOf" if is_exclusive else "anyOf": links})
            else:
                placeholder = self._add(_PLACEHOLDER, use.location)
                tags = tags_of(self._spec, use.location, keyword)
                self.unions[placeholder] = Union(use.location, members, is_exclusive, tags)
                unions.append(self._link(placeholder))
        return unions

    def _reference(self, schema: RawSchema, use: _Use) -> list[Json]:
        if not schema.reference:
            return []
        target = self._spec.follower.step(schema.keywords)
        if target is None:
            self.unapplied.add((*use.location, "$ref"))
            return []
        is_tested = use.is_tested or _has_unevaluated_keyword(schema)
        number = self._number(_Use(target.location, is_tested, use.is_part))
        if is_tested:
            self.tested_references.add(self._current)
        else:
            self._reference_targets.add(number)
        return [self._link(number)]

    def _variants(self, schema: RawSchema, use: _Use) -> list[Json]:
        """An `if`/`then` for each tag of a parent's discriminator, to apply the child's schema."""
        is_union = "oneOf" in schema.keywords or "anyOf" in schema.keywords
        if is_union or not self._is_whole_parent(use):
            return []
        conditions = []
        for record in records_among(self._shaper.shape_of(self._names[use.location])):
            key = record.discriminator
            for text, variant in record.variants.items():
                has_tag = {
                    "type": "object",
                    "required": [key],
                    "properties": {key: {"enum": list(spellings(text))}},
                }
                location = self._spec.locations.get(variant.owner, use.location)
                child = self._number(_Use(location, use.is_tested, is_part=True))
                conditions.append({"if": has_tag, "then": self._link(child)})
        return conditions

    def _is_whole_parent(self, use: _Use) -> bool:
        """Whether other schemas extend this one, and it is used by itself here."""
        return not use.is_part and self._names.get(use.location) in self._spec.subtypes

    def _can_multiply(self, schema: RawSchema, use: _Use, has_parts: bool) -> bool:
        """Whether a schema can make very many or large errors, or reach a value in several ways."""
        if _possible_errors(schema.keywords) > _MAX_OWN_ERRORS:
            return True
        # Each error has a copy of its enum.
        if len(list_at(schema.keywords, "enum")) > _LARGE_ENUM:
            return True
        if self._is_whole_parent(use):
            return has_parts
        branches = _branches_of(schema)
        return len(branches) > 1 and sum(map(_has_a_reference, branches)) > 1


def _is_in_go_type(location: Location) -> bool:
    # A schema's name is the second key, as in `definitions/NAME`, or else the third.
    return any(is_go_type(str(key)) for key in location[1:3])


def _has_unevaluated_keyword(schema: RawSchema) -> bool:
    """Such a keyword depends on what the schema's parts evaluate, so those cannot be deferred."""
    return "unevaluatedProperties" in schema.keywords or "unevaluatedItems" in schema.keywords


def _branches_of(schema: RawSchema) -> list[Json]:
    """The pieces of a schema that may each come to apply to the same value."""
    keywords = schema.keywords
    branches = list(list_at(keywords, "allOf"))
    branches += mapping_at(keywords, "patternProperties").values()
    branches += mapping_at(keywords, "dependentSchemas").values()
    for keyword in ("then", "else"):
        if keyword in keywords:
            branches.append(keywords[keyword])
    if "$ref" in keywords:
        branches.append({"$ref": keywords["$ref"]})
    # These keywords never apply to the same inner value, so they count as one branch.
    inner = {keyword: keywords[keyword] for keyword in _INTO_A_VALUE if keyword in keywords}
    if inner:
        branches.append(inner)
    return branches


def _possible_errors(raw: Json) -> int:
    """About how many errors one value can have against a schema and its inline `allOf` parts."""
    parts = list_at(raw, "allOf")
    return len(list_at(raw, "required")) + len(parts) + sum(map(_possible_errors, parts))


def _has_a_reference(raw: Json) -> bool:
    return any("$ref" in node for _, node in objects_in(raw))

"""A value against the letter of its schema, as jsonschema-rs reads that."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import jsonschema_rs

from specfix.check.effort import Effort
from specfix.check.json_schema import SLOW_PATTERN, Definitions, Union
from specfix.check.masks import MASKED
from specfix.check.visits import Visits
from specfix.document import Json, Location, mapping_at, value_at
from specfix.document.limits import MAX_BACKTRACKING
from specfix.spec.model import Direction
from specfix.spec.shaper import Shaper

_INTO_A_VALUE = ("properties", "patternProperties", "additionalProperties", "items", "prefixItems")
_KEYED = ("required", "additionalProperties", "unevaluatedProperties")
# These fail or pass whatever the values within an object or a list are.
_ABOUT_STRUCTURE = (
    *("type", "required", "dependentRequired", "additionalProperties", "propertyNames"),
    *("minItems", "maxItems", "minProperties", "maxProperties"),
)
_ABOUT_SUBSCHEMAS = ("not", "oneOf", "anyOf")
_MAX_COMPILED_DEFINITIONS = 10_000
_STEPS_PER_ERROR = 3
_OPTIONS_PER_STEP = 30
_VISITS_PER_STEP = 20


class Violation(NamedTuple):
    """One keyword that a value does not meet."""

    keyword: str
    location: Location
    """Of the value. For `required` and `additionalProperties`, with the key at fault."""
    value: Json
    site: Location
    """The schema that is written for this value, such as a property's."""
    origin: Location
    """The schema that has the keyword, to which `site` may only refer."""


class _Way(NamedTuple):
    """How the validator came to an error."""

    site: Location
    """The schema that is written for the value at fault."""
    number: int
    """The definition that refuses it."""
    is_by_reference: bool
    conditions: list[int]
    """For each `if` on the way, the depth of the value that it tested."""


class Letter:
    """Judges the values of one spec in one direction. What it cannot know, it does not report."""

    def __init__(self, shaper: Shaper, direction: Direction | None, effort: Effort) -> None:
        self.definitions = Definitions(shaper, direction)
        self.undecided: set[Location] = set()
        """The patterns that took too long for some value."""
        self._effort, self._patterns = effort, effort.patterns
        self._visits = Visits(self.definitions.schemas)
        self._validator = cache(self._compiled)
        self._reached = cache(self.definitions.reached_from)
        self._needs_a_forecast = cache(self._can_be_slow)
        self._compiled_definitions = 0
        self._undecided_texts: set[str] = set()
        self._tried: dict[tuple[int, int], list[Violation]] = {}
        self._unknown: dict[int, bool] = {}

    def violations(self, value: Json, schema: Location) -> list[Violation]:
        """Every way in which a value fails. Raises ValueError if it cannot be judged."""
        number = self.definitions.number_of(schema)
        try:
            return self._of_whole(value, number)
        except ValueError:
            # jsonschema-rs takes no subclass of a number, such as SpeltFloat.
            return self._of_whole(json.loads(json.dumps(value)), number)

    def _of_whole(self, value: Json, number: int) -> list[Violation]:
        try:
            return self._of(value, number)
        except TimeoutError:
            return []
        finally:
            self._tried.clear()
            self._unknown.clear()
            self._undecided_texts.clear()
            self._visits.forget()

    def _compiled(self, number: int) -> Any:
        # Each member of a large union may lead to the whole spec.
        if self._compiled_definitions > _MAX_COMPILED_DEFINITIONS:
            self.definitions.defer_all_references()
        document = self.definitions.document(number)
        self._compiled_definitions += len(document["$defs"])
        formats: dict[str, Any] = {"byte": _is_base64}
        for other in (number, *self._reached(number)):
            if (name := f"{SLOW_PATTERN}{other}") in self.definitions.slow_patterns:
                formats[name] = partial(self._matches, *self.definitions.slow_patterns[name])
        return jsonschema_rs.Draft202012Validator(
            document,
            validate_formats=True,
            formats=formats,
            mask="",
            pattern_options=jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKING),
        )

    def _matches(self, pattern: str, at: Location, text: str) -> bool:
        if text == MASKED:
            return True
        verdict = self._patterns.matches(pattern, text)
        if verdict is None:
            self.undecided.add((*at, "pattern"))
            self._undecided_texts.add(text)
            self._unknown.clear()
        return verdict is not False

    def _of(self, value: Json, number: int) -> list[Violation]:
        if value == MASKED:
            return []
        attempt = number, id(value)
        if attempt not in self._tried:
            # A union that leads back to itself for the same value adds nothing.
            self._tried[attempt] = []
            validator = self._validator(number)
            if self._needs_a_forecast(number):
                self._forecast(value, number)
            distinct = {}
            for error in validator.iter_errors(value):
                for violation in self._read(error, value, number):
                    self._effort.spend(1)
                    keyword, location, _, site, origin = violation
                    distinct[keyword, location, site, origin] = violation
            self._tried[attempt] = list(distinct.values())
        return self._tried[attempt]

    def _can_be_slow(self, number: int) -> bool:
        reached, definitions = {number, *self._reached(number)}, self.definitions
        if not reached.isdisjoint(definitions.exact_references):
            return True
        return not reached.isdisjoint(definitions.slow_key_patterns)

    def _forecast(self, value: Json, number: int) -> None:
        """The validator cannot be stopped, so what would keep it too long is refused before."""
        definitions = self.definitions
        visits = self._visits.count(definitions.schemas[number], value, definitions.deferred)
        self._effort.spend(visits // _VISITS_PER_STEP)
        for other in self._reached(number) | {number}:
            for pattern in definitions.slow_key_patterns.get(other, ()):
                if not self._patterns.can_match_keys(pattern, value):
                    self.undecided.add((*definitions.locations[other], "patternProperties"))
                    raise TimeoutError

    def _read(self, error: Any, whole: Json, root: int) -> Iterator[Violation]:
        site, last, is_by_reference, conditions = self._follow(error.evaluation_path, root)
        location = _location_in(whole, error.instance_path)
        value, origin = value_at(whole, location), self.definitions.locations[last]
        keyword, facts = error.kind.name, error.kind.as_dict()
        for depth in conditions:
            if self._has_unknown(value_at(whole, location[:depth])):
                return
        inner = None
        if union := self.definitions.unions.get(last):
            inner = self._of_union(value, union)
        elif is_by_reference and keyword == "not" and last in self.definitions.deferred:
            inner = self._of(value, last)
        if inner is not None:
            for each in inner:
                # The last step of a keyed violation is the key at fault, and no step into a value.
                is_deeper = len(each.location) > (1 if each.keyword in _KEYED else 0)
                inner_site = each.site if is_deeper else site
                yield each._replace(location=(*location, *each.location), site=inner_site)
            return
        self._effort.spend(_STEPS_PER_ERROR + len(facts.get("options", ())) // _OPTIONS_PER_STEP)
        if self._is_in_doubt(keyword, value):
            return
        if keyword == "required":
            yield Violation(keyword, (*location, facts["property"]), None, site, origin)
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            for key in facts["unexpected"]:
                yield Violation(keyword, (*location, key), value[key], site, origin)
        elif keyword == "format" and facts["format"].startswith(SLOW_PATTERN):
            yield Violation("pattern", location, value, site, origin)
        else:
            keyword = str(error.evaluation_path[-1]) if keyword == "falseSchema" else keyword
            yield Violation(
                "not" if keyword in ("$ref", *_KEYED) else keyword, location, value, site, origin
            )

    def _is_in_doubt(self, keyword: str, value: Json) -> bool:
        """Whether a keyword may have failed only for a masked value, or an undecided pattern."""
        if isinstance(value, dict | list):
            return keyword not in _ABOUT_STRUCTURE and self._has_unknown(value)
        return value == MASKED or (keyword in _ABOUT_SUBSCHEMAS and self._has_unknown(value))

    def _has_unknown(self, value: Json) -> bool:
        if isinstance(value, str):
            return value == MASKED or value in self._undecided_texts
        if not isinstance(value, dict | list):
            return False
        if id(value) not in self._unknown:
            items = value.values() if isinstance(value, dict) else value
            self._unknown[id(value)] = any(map(self._has_unknown, items))
        return self._unknown[id(value)]

    def _follow(self, path: list[str | int], root: int) -> _Way:
        definitions, number = self.definitions, root
        node, site, is_new_value = definitions.schemas[root], definitions.locations[root], False
        is_by_reference, depth, conditions = False, 0, []
        steps = iter(path[1:])
        for step in steps:
            if step == "$ref" and isinstance(node, dict) and "$ref" in node:
                number = int(node["$ref"].rpartition("/")[2])
                node, is_by_reference = definitions.schemas[number], True
                site, is_new_value = definitions.locations[number] if is_new_value else site, False
                continue
            # The `if` that stands for `nullable` or a discriminator is written out in place.
            if step in ("then", "else") and "$ref" in mapping_at(node, "if"):
                conditions.append(depth)
            is_new_value = step in _INTO_A_VALUE
            depth += is_new_value
            node = value_at(node, (step,))
            if step in ("properties", "patternProperties", "prefixItems", "dependentSchemas"):
                node = value_at(node, (str(next(steps, "")),))
        return _Way(site, number, is_by_reference, conditions)

    def _of_union(self, value: Json, union: Union) -> list[Violation]:
        if value == MASKED:
            return []
        allowed = union.tags.members_for(value) if union.tags else range(len(union.members))
        if not allowed:
            return [Violation("anyOf", (), value, union.location, union.location)]
        self._effort.spend(len(allowed) - 1)
        attempts = [self._of(value, union.members[index]) for index in allowed]
        fitting = attempts.count([])
        if fitting > 1 and union.is_exclusive and not self._has_unknown(value):
            return [Violation("oneOf", (), value, union.location, union.location)]
        if fitting:
            return []
        likely = [each for each in attempts if not any(v[:2] == ("type", ()) for v in each)]
        if not likely:
            return [Violation("type", (), value, union.location, union.location)]
        best = min(likely, key=lambda each: (sum(map(_is_about_a_tag, each)), len(each)))
        if len(likely) > 1 and any(_is_about_a_tag(v) and v.location for v in best):
            # To give the nearest member this tag would make it stand for two things.
            return [Violation("anyOf", (), value, union.location, union.location)]
        for rival in likely:
            if rival is best or any(map(_is_about_a_tag, rival)):
                continue
            if self._has_unknown(value):
                # What is unknown might tell the two apart. Only what both find is sure.
                faults = {violation[:2] for violation in rival}
                best = [violation for violation in best if violation[:2] in faults]
        return best


def _is_base64(text: str) -> bool:
    """In either alphabet, and with or without padding, as decoders take it."""
    found = re.fullmatch(r"([A-Za-z0-9+/_-]*)={0,2}", re.sub(r"[\r\n]", "", text))
    return bool(found and len(found[1]) % 4 != 1)


def _is_about_a_tag(violation: Violation) -> bool:
    return violation.keyword in ("enum", "const") and len(violation.location) <= 1


def _location_in(value: Json, path: list[str | int]) -> Location:
    """The validator gives a key that looks like a number as one."""
    location: list[str | int] = []
    for step in path:
        location.append(str(step) if isinstance(value, dict) else step)
        value = value_at(value, (location[-1],))
    return tuple(location)

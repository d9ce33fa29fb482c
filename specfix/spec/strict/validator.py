"""Runs jsonschema-rs on a value, and maps each error back to its location in the spec.

definitions.py explains numbered definitions, placeholders and deferring. A value is "unknown" if it
was masked in a recording (replaced by a fixed text, to hide it), or if matching it against a
pattern timed out.

`_judge` runs jsonschema-rs once, and passes each error to `_violations_of_error`. If the error is a
placeholder's, that calls `_judge` again for the deferred schema, or for each member of the union.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import jsonschema_rs

from specfix.document import Json, Location, mapping_at, value_at
from specfix.document.limits import MAX_BACKTRACKING
from specfix.spec.model import Direction
from specfix.spec.patterns import Patterns, TooIntricate
from specfix.spec.shaper import Shaper
from specfix.spec.strict.assertions import plain
from specfix.spec.strict.definitions import (
    SLOW_PATTERN,
    Definitions,
    SlowPattern,
    Union,
    number_in,
)
from specfix.spec.strict.violations import ABOUT_A_KEY, Violation, of_nearest_member, of_union
from specfix.spec.strict.visits import Visits

_INTO_A_VALUE = ("properties", "patternProperties", "additionalProperties", "items", "prefixItems")
_FOLLOWED_BY_A_NAME = ("properties", "patternProperties", "prefixItems", "dependentSchemas")
_ABOUT_STRUCTURE = (
    "type",
    "required",
    "dependentRequired",
    "additionalProperties",
    "propertyNames",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
)
"""These fail or pass whatever the values within an object or a list are."""
_ABOUT_SUBSCHEMAS = ("not", "oneOf", "anyOf")

_MAX_COMPILED_DEFINITIONS = 10_000

# Work is counted in steps. These say how other work compares with one step.
_STEPS_PER_ERROR = 3
_OPTIONS_PER_STEP = 30
_VISITS_PER_STEP = 20


class _Trace(NamedTuple):
    """How jsonschema-rs came to an error."""

    site: Location
    """The schema that is written for the value at fault, such as a property's."""
    number: int
    """The definition that refuses it."""
    is_by_reference: bool
    """Whether the error's path passes through a `$ref` from the root definition."""
    tested_depths: list[int]
    """For each `if` on the way, the depth of the value that it tested."""


class StrictValidator:
    """Validates requests or replies. Errors that depend on an unknown value are left out."""

    def __init__(
        self,
        shaper: Shaper,
        direction: Direction | None,
        patterns: Patterns,
        spend: Callable[[int], None],
        masked: str,
    ) -> None:
        """`spend` counts steps, and may raise. The text `masked` stands for an unknown value."""
        self.definitions = Definitions(shaper, direction)
        self.undecided: set[Location] = set()
        """The patterns that took too long for some value."""
        self._patterns = patterns
        self._spend = spend
        self._masked = masked
        self._validator_for = cache(self._compile)
        self._reached_from = cache(self._definitions_within)
        self._can_be_slow = cache(self._has_slow_definitions)
        self._compiled_definitions = 0

        # These caches are keyed by the ids of one value's parts, and are cleared after that value.
        self._visits = Visits(self.definitions)
        self._judged: dict[tuple[int, int], list[Violation]] = {}
        self._holds_unknown: dict[int, bool] = {}
        self._undecided_texts: set[str] = set()

    def violations(self, value: Json, schema: Location) -> list[Violation]:
        """Every way in which a value fails. Raises ValueError if it cannot be judged."""
        number = self.definitions.number_of(schema)
        try:
            return self._judge_whole(value, number)
        except ValueError:
            # jsonschema-rs rejects subclasses of numbers, so it gets a copy without any.
            return self._judge_whole(plain(value), number)

    def _judge_whole(self, value: Json, number: int) -> list[Violation]:
        try:
            return self._judge(value, number)
        except TooIntricate:
            # The pattern is noted in `undecided`, and the value gets the benefit of the doubt.
            return []
        finally:
            self._visits.forget()
            self._judged.clear()
            self._holds_unknown.clear()
            self._undecided_texts.clear()

    def _judge(self, value: Json, number: int) -> list[Violation]:
        """Apply a definition to a value, and cache the violations."""
        if value == self._masked:
            return []
        cache_key = number, id(value)
        if cache_key in self._judged:
            return self._judged[cache_key]
        # A union that leads back to itself for the same value adds nothing.
        self._judged[cache_key] = []

        validator = self._validator_for(number)
        if self._can_be_slow(number):
            self._refuse_slow_work(value, number)
        distinct = {}
        for error in validator.iter_errors(value):
            for violation in self._violations_of_error(error, value, number):
                self._spend(1)
                key = violation.keyword, violation.location, violation.site, violation.origin
                distinct[key] = violation
        self._judged[cache_key] = list(distinct.values())
        return self._judged[cache_key]

    def _compile(self, root: int) -> Any:
        # Each member of a large union may lead to the whole spec, which would be compiled anew for
        # each. Deferring the references stops that.
        if self._compiled_definitions > _MAX_COMPILED_DEFINITIONS:
            self.definitions.defer_all_references()
        document = self.definitions.document(root)
        self._compiled_definitions += len(document["$defs"])

        formats: dict[str, Any] = {"byte": _is_base64}
        for number in self._reached_from(root):
            name = f"{SLOW_PATTERN}{number}"
            if name in self.definitions.slow_patterns:
                formats[name] = partial(self._may_match, self.definitions.slow_patterns[name])
        return jsonschema_rs.Draft202012Validator(
            document,
            validate_formats=True,
            formats=formats,
            mask="",
            pattern_options=jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKING),
        )

    def _definitions_within(self, root: int) -> set[int]:
        return self.definitions.reached_from(root) | {root}

    def _may_match(self, slow: SlowPattern, text: str) -> bool:
        if text == self._masked:
            return True
        verdict = self._patterns.matches(slow.pattern, text)
        if verdict is not None:
            return verdict
        self.undecided.add((*slow.location, "pattern"))
        self._undecided_texts.add(text)
        # One more text is unknown now, so the cached answers may be wrong.
        self._holds_unknown.clear()
        return True

    def _has_slow_definitions(self, root: int) -> bool:
        reached = self._reached_from(root)
        if not reached.isdisjoint(self.definitions.tested_references):
            return True
        return not reached.isdisjoint(self.definitions.slow_key_patterns)

    def _refuse_slow_work(self, value: Json, root: int) -> None:
        """Raise if validating would take too long, since jsonschema-rs cannot be interrupted."""
        definitions = self.definitions
        self._spend(self._visits.count(definitions.schemas[root], value) // _VISITS_PER_STEP)
        for number in self._reached_from(root):
            for pattern in definitions.slow_key_patterns.get(number, ()):
                if not self._patterns.can_match_keys(pattern, value):
                    self.undecided.add((*definitions.locations[number], "patternProperties"))
                    raise TooIntricate

    def _violations_of_error(self, error: Any, whole: Json, root: int) -> list[Violation]:
        """The violations that one error of jsonschema-rs stands for."""
        trace = self._trace(error.evaluation_path, root)
        location = _location_in(whole, error.instance_path)
        value = value_at(whole, location)
        for depth in trace.tested_depths:
            # An `if` that tested an unknown value may have taken the wrong branch.
            if self._has_unknown(value_at(whole, location[:depth])):
                return []

        keyword = error.kind.name
        if trace.number in self.definitions.unions:
            inner = self._judge_union(value, self.definitions.unions[trace.number])
            return _relocated(inner, location, trace.site)
        is_placeholder = keyword == "not" and trace.is_by_reference
        if is_placeholder and trace.number in self.definitions.deferred:
            return _relocated(self._judge(value, trace.number), location, trace.site)

        details = error.kind.as_dict()
        self._spend(_STEPS_PER_ERROR + len(details.get("options", ())) // _OPTIONS_PER_STEP)
        if self._is_in_doubt(keyword, value):
            return []
        # The schema that has the keyword, to which `trace.site` may only refer.
        origin = self.definitions.locations[trace.number]
        if keyword == "required":
            return [Violation(keyword, (*location, details["property"]), None, trace.site, origin)]
        if keyword in ABOUT_A_KEY:
            return [
                Violation(keyword, (*location, key), value[key], trace.site, origin)
                for key in details["unexpected"]
            ]
        return [Violation(_keyword_of(error, details), location, value, trace.site, origin)]

    def _trace(self, evaluation_path: list[str | int], root: int) -> _Trace:
        """Walk an error's path through the definitions."""
        number = root
        node = self.definitions.schemas[root]
        site = self.definitions.locations[root]
        is_by_reference = False
        has_entered_a_value = False
        depth = 0
        tested_depths = []

        # The first step leads to the root definition.
        steps = iter(evaluation_path[1:])
        for step in steps:
            if step == "$ref" and isinstance(node, dict) and "$ref" in node:
                number = number_in(node)
                node = self.definitions.schemas[number]
                is_by_reference = True
                if has_entered_a_value:
                    site = self.definitions.locations[number]
                has_entered_a_value = False
                continue
            # Only an `if` from the spec counts, and it always holds a `$ref`. Those that
            # `Definitions` adds, to test for a null or a tag, hold none.
            if step in ("then", "else") and "$ref" in mapping_at(node, "if"):
                tested_depths.append(depth)
            has_entered_a_value = step in _INTO_A_VALUE
            if has_entered_a_value:
                depth += 1
            node = value_at(node, (step,))
            if step in _FOLLOWED_BY_A_NAME:
                node = value_at(node, (str(next(steps, "")),))
        return _Trace(site, number, is_by_reference, tested_depths)

    def _judge_union(self, value: Json, union: Union) -> list[Violation]:
        if value == self._masked:
            return []
        positions = self._members_to_try(value, union)
        if not positions:
            return of_union("anyOf", value, union.location)

        self._spend(len(positions) - 1)
        members = [union.members[position] for position in positions]
        violations_by_member = [self._judge(value, member) for member in members]
        # A member fits if it has no violations.
        fitting_count = violations_by_member.count([])
        if fitting_count == 0:
            has_unknown = len(members) > 1 and self._has_unknown(value)
            return of_nearest_member(violations_by_member, value, union.location, has_unknown)
        if fitting_count > 1 and union.is_exclusive and not self._has_unknown(value):
            return of_union("oneOf", value, union.location)
        return []

    def _members_to_try(self, value: Json, union: Union) -> Sequence[int]:
        """A value without a tag, or with a masked one, can be any member."""
        if union.tags:
            tag = mapping_at(value).get(union.tags.key)
            if tag is not None and tag != self._masked:
                return union.tags.members_for(tag)
        return range(len(union.members))

    def _is_in_doubt(self, keyword: str, value: Json) -> bool:
        """Whether a keyword may have failed only for a masked value, or an undecided pattern."""
        if isinstance(value, dict | list):
            return keyword not in _ABOUT_STRUCTURE and self._has_unknown(value)
        if keyword in _ABOUT_SUBSCHEMAS:
            return self._has_unknown(value)
        return bool(value == self._masked)

    def _has_unknown(self, value: Json) -> bool:
        if isinstance(value, str):
            return value == self._masked or value in self._undecided_texts
        if not isinstance(value, dict | list):
            return False
        if id(value) not in self._holds_unknown:
            items = value.values() if isinstance(value, dict) else value
            self._holds_unknown[id(value)] = any(map(self._has_unknown, items))
        return self._holds_unknown[id(value)]


def _relocated(violations: list[Violation], location: Location, site: Location) -> list[Violation]:
    """Prefix the locations of an inner value's violations with that value's own `location`."""
    moved = []
    for violation in violations:
        if not violation.is_within:
            violation = violation._replace(site=site)
        moved.append(violation._replace(location=(*location, *violation.location)))
    return moved


def _keyword_of(error: Any, details: dict[str, Any]) -> str:
    """The keyword of the spec that an error is about."""
    keyword: str = error.kind.name
    if keyword == "format" and details["format"].startswith(SLOW_PATTERN):
        return "pattern"
    if keyword != "falseSchema":
        return keyword
    # The schema `false` refused the value, so the keyword that holds the `false` is reported.
    holder = str(error.evaluation_path[-1])
    if holder == "$ref" or holder in ABOUT_A_KEY:
        return "not"
    return holder


def _is_base64(text: str) -> bool:
    """Whether a text is standard or URL-safe base64, with or without padding."""
    one_line = re.sub(r"[\r\n]", "", text)
    match = re.fullmatch(r"(?P<digits>[A-Za-z0-9+/_-]*)={0,2}", one_line)
    # Digits come in groups of four. One digit left over is only six bits, and so not a byte.
    return match is not None and len(match["digits"]) % 4 != 1


def _location_in(value: Json, instance_path: list[str | int]) -> Location:
    """Convert an error's path to a Location. jsonschema-rs gives a key such as "200" as an int."""
    location: list[str | int] = []
    for step in instance_path:
        if isinstance(value, dict):
            step = str(step)
        location.append(step)
        value = value_at(value, (step,))
    return tuple(location)

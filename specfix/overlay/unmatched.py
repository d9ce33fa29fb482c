"""Decides the outcome of an action whose target matches nothing.

The outcome is "redundant" if the action removes something that upstream has already removed. It is
"skipped" if the action has `if-missing: skip` and its whole schema is absent. Otherwise the target
is taken to be wrong, and the outcome is "broken".

A "segment" is one step of the target, such as `.name` or `[?filter]`. A "scope" is a place that `$`
stands for: the spec, or one of several Kubernetes CRDs.
"""

from specfix.document import Json, Location, list_at, mapping_at, to_jsonpath, value_at
from specfix.errors import Problem, nearest, shorten
from specfix.overlay.budget import spend_on_action
from specfix.overlay.constraints import CONSTRAINTS
from specfix.overlay.jsonpath import Query
from specfix.overlay.model import Action, ActionResult
from specfix.spec.dialects import CRD, MERGED_CRDS, NAME_MAPS, OPENAPI_3_0, SWAGGER, dialect_of
from specfix.spec.parts import whole_of, written_parts

_SKIPPABLE_SECTIONS = (SWAGGER.schemas_at, OPENAPI_3_0.schemas_at, ("paths",))
"""With `if-missing: skip`, an entry of one of these may be absent, and so may the section."""
_KEYS_ABOVE_SCHEMAS = (SWAGGER.schemas_at[0], OPENAPI_3_0.schemas_at[0])
_MAX_LOCATIONS_FOR_HINTS = 100
_NEARLY_EQUAL = 0.9
"""How alike, from 0 to 1, a word must be to an enum's value to count as a misspelling of it."""

# An overlay's work is limited, and counted in steps. This much of each quick task is one step.
_VALUES_LISTED_PER_STEP = 4
_WORDS_COMPARED_PER_STEP = 16


def judge_unmatched(
    action: Action, query: Query, root: Json, scopes: list[Location]
) -> ActionResult:
    """The result of an action whose target selected nothing in any of the `scopes` for `$`."""
    miss = _Miss(query, root, scopes)
    if action.remove and miss.is_already_removed():
        return ActionResult(action, "redundant")
    if action.may_skip and miss.lacks_whole_schema():
        return ActionResult(action, "skipped")
    return ActionResult(action, "broken", problem=miss.as_problem(action))


class _Miss:
    """How far a query got before it selected nothing."""

    def __init__(self, query: Query, root: Json, scopes: list[Location]) -> None:
        self._query = query
        self._root = root
        self._last_segment = len(query.segments) - 1
        self._failed_segment = 0
        """The index of the segment that selected nothing, in the scopes where it got furthest."""
        self._reached: list[Location] = []
        """What the segments before that one selected."""

        for scope in scopes:
            nodes, matched_segments = query.descend(value_at(root, scope))
            if matched_segments > self._failed_segment:
                self._failed_segment = matched_segments
                self._reached = []
            if matched_segments == self._failed_segment:
                for node in nodes:
                    self._reached.append((*scope, *node.location))

    def is_already_removed(self) -> bool:
        """Whether what the action would remove is missing from a schema that is otherwise there."""
        if self._is_about_required():
            # If the filter names a property that exists, that property is no longer required.
            return self._query.accepts_any(self._property_names())
        if self._failed_segment != self._last_segment:
            # The schema itself is missing.
            return False
        if self._query.filtered_key() == "enum":
            return not self._has_misspelt_enum_value()
        if self._query.key(self._last_segment) not in CONSTRAINTS:
            return False
        # Under `properties`, a key such as `format` is a property's name, not a keyword.
        return not any(map(_holds_names, self._reached))

    def lacks_whole_schema(self) -> bool:
        """Whether a whole schema, path or CRD version is missing, and not just a part of one."""
        location = self._reached[0]
        first_key = self._query.key(0)
        missing_key = self._query.key(self._failed_segment)
        # A filter, a wildcard, an index or `..` has no key.
        failed_at_search = missing_key is None
        is_crd = dialect_of(self._root) == CRD

        # The action is for an OpenAPI spec, and this is a CRD.
        if is_crd and first_key in _KEYS_ABOVE_SCHEMAS:
            return True
        # A target picks a CRD's version by a filter, before it enters `openAPIV3Schema`.
        is_in_merged_crd = location[:1] == (MERGED_CRDS,)
        if is_crd or is_in_merged_crd:
            return failed_at_search and "openAPIV3Schema" not in location
        # The action is for a CRD, and this is an OpenAPI spec.
        if first_key == "spec":
            return True
        # The action searches the whole spec, as `$..name` does.
        if failed_at_search and not location:
            return True

        missing_location = (*location, missing_key)
        for section in _SKIPPABLE_SECTIONS:
            lacks_entry = location == section
            lacks_section = section[: len(missing_location)] == missing_location
            if lacks_entry or lacks_section:
                return True
        return False

    def as_problem(self, action: Action) -> Problem:
        """Say where the target stops matching, and what it may have meant."""
        if self._is_about_required() and self._query.words(self._last_segment):
            location = self._schema_around_required(self._reached[0])
            name = self._query.words(self._last_segment)[0]
            lack = f"has no property {name!r}"
            next_step = self._next_step(self._last_segment, self._property_names())
        else:
            location = self._reached[0]
            key = self._query.key(self._failed_segment)
            if key is None:
                lack = f"has no {self._query.segments[self._failed_segment]}"
            else:
                lack = f"has no {key!r}"
            next_step = self._next_step(self._failed_segment, self._candidates())

        message = f"The target matches nothing: {shorten(to_jsonpath(location))} {shorten(lack)}."
        return Problem(action.place, message, next_step)

    def _next_step(self, segment: int, candidates: list[str]) -> str:
        """Advice on correcting the target, with a suggestion from `candidates` if one is close."""
        # `$.definitions.io.k8s.Job` is a common slip for `$.definitions['io.k8s.Job']`.
        rest_of_target = ".".join(self._query.names()[segment:])
        dotted_names = []
        for name in candidates:
            if "." in name and rest_of_target.startswith(name):
                dotted_names.append(name)
        if dotted_names:
            return f"Write a name that holds dots as ['{max(dotted_names, key=len)}']."

        match = self._nearest(segment, candidates)
        if match:
            return f"Did you mean {match!r}?"
        return "Correct the target, or delete the action if upstream has removed it."

    def _is_about_required(self) -> bool:
        """Whether the target is `SCHEMA.required[?...]`, and that schema exists."""
        if self._query.filtered_key() != "required":
            return False
        required_segment = self._last_segment - 1
        return self._failed_segment >= required_segment

    def _schema_around_required(self, reached: Location) -> Location:
        """The schema's location, given that of its `required` list or of the schema itself."""
        if self._failed_segment == self._last_segment:
            return reached[:-1]
        return reached

    def _property_names(self) -> list[str]:
        """The names that the `required` of the target could hold."""
        names: list[str] = []
        for location in self._reached:
            schema_location = whole_of(self._schema_around_required(location))
            for _, part in written_parts(self._root, schema_location):
                names += mapping_at(part, "properties")
        return names

    def _has_misspelt_enum_value(self) -> bool:
        """Whether the filter asks for a value that is nearly one of the enum's."""
        values = self._candidates()
        for word in self._query.words(self._last_segment):
            for value in values:
                # `nearest` misses swapped letters in a short word, so anagrams count too.
                if sorted(word) == sorted(value):
                    return True
        return self._nearest(self._last_segment, values, cutoff=_NEARLY_EQUAL) is not None

    def _candidates(self) -> list[str]:
        """The names that the target may have meant: keys and strings where it stopped matching."""
        candidates = []
        for location in self._reached[:_MAX_LOCATIONS_FOR_HINTS]:
            container = value_at(self._root, location)
            values = [*mapping_at(container), *list_at(container)]
            # A filter such as `[?@.name == 'limit']` looks at the members of a list's items.
            for item in list_at(container):
                values += mapping_at(item).values()
            spend_on_action(len(values) // _VALUES_LISTED_PER_STEP)

            for value in values:
                if isinstance(value, str):
                    candidates.append(value)
        return list(dict.fromkeys(candidates))

    def _nearest(self, segment: int, candidates: list[str], cutoff: float = 0.6) -> str | None:
        """The candidate that a word of a segment may be a misspelling of, last word first."""
        words = self._query.words(segment)
        spend_on_action(len(words) * len(candidates) // _WORDS_COMPARED_PER_STEP)
        for word in reversed(words):
            match = nearest(word, candidates, cutoff)
            if match:
                return match
        return None


def _holds_names(location: Location) -> bool:
    """Whether the keys of the object at a location are names, as those of `properties` are."""
    if not location or location[-1] not in NAME_MAPS:
        return False
    is_itself_a_property = location[-2:-1] == ("properties",)
    return not is_itself_a_property

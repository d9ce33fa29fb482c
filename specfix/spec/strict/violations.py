"""A keyword that a value does not meet, and which member of a union to blame."""

from typing import NamedTuple

from specfix.document import Json, Location

ABOUT_A_KEY = ("required", "additionalProperties", "unevaluatedProperties")


class Violation(NamedTuple):
    """One keyword that a value does not meet."""

    keyword: str
    location: Location
    """Where the value is. For a keyword in `ABOUT_A_KEY`, it ends with the key at fault."""
    value: Json
    site: Location
    """The schema that is written for this value, such as a property's."""
    origin: Location
    """The schema that has the keyword, to which `site` may only refer."""

    @property
    def is_within(self) -> bool:
        """Whether it is about a value inside the one that was judged."""
        if self.keyword in ABOUT_A_KEY:
            return len(self.location) > 1
        return len(self.location) > 0

    @property
    def is_about_a_tag(self) -> bool:
        """Whether the value, or one of its own properties, is not among those listed."""
        return self.keyword in ("enum", "const") and len(self.location) <= 1


def of_union(keyword: str, value: Json, location: Location) -> list[Violation]:
    """The violation of a union as a whole, where no one member is to blame."""
    return [Violation(keyword, (), value, location, location)]


def of_nearest_member(
    attempts: list[list[Violation]], value: Json, location: Location, has_unknown: bool
) -> list[Violation]:
    """What to report of a value that fits no member of the union at `location`.

    `attempts` has the violations of each member. The value is invalid whichever is chosen.
    `has_unknown` says whether part of the value is masked, or was too slow to match to a pattern.
    """
    candidates = [attempt for attempt in attempts if not _has_another_type(attempt)]
    if not candidates:
        return of_union("type", value, location)

    nearest = min(candidates, key=lambda attempt: (_wrong_tags_in(attempt), len(attempt)))
    has_wrong_tag = any(violation.is_about_a_tag and violation.is_within for violation in nearest)
    if len(candidates) > 1 and has_wrong_tag:
        # The tag fits no member. Blaming the nearest would suggest adding the tag to its enum.
        return of_union("anyOf", value, location)
    if not has_unknown:
        return nearest

    # A masked value might have selected another member, so report only the faults common to all.
    for rival in candidates:
        if not _wrong_tags_in(rival):
            nearest = _shared_with(nearest, rival)
    return nearest


def _shared_with(own: list[Violation], others: list[Violation]) -> list[Violation]:
    faults = {(violation.keyword, violation.location) for violation in others}
    return [violation for violation in own if (violation.keyword, violation.location) in faults]


def _has_another_type(attempt: list[Violation]) -> bool:
    return any(violation.keyword == "type" and not violation.is_within for violation in attempt)


def _wrong_tags_in(attempt: list[Violation]) -> int:
    return sum(violation.is_about_a_tag for violation in attempt)

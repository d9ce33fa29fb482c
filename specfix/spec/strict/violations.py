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
        """Whether the value, or one of its own properties, fails an `enum` or a `const`."""
        return self.keyword in ("enum", "const") and len(self.location) <= 1


def of_union(keyword: str, value: Json, location: Location) -> list[Violation]:
    """The violation of a union as a whole, where no one member is to blame."""
    return [Violation(keyword, (), value, location, location)]


def of_nearest_member(
    by_member: list[list[Violation]], value: Json, location: Location, has_unknown: bool
) -> list[Violation]:
    """What to report of a value that fits no member of the union at `location`.

    `by_member` has the value's violations for each member. The nearest member is the one with the
    fewest wrong tags, and then the fewest violations.
    `has_unknown` says whether part of the value is masked, or was too slow to match to a pattern.
    """
    candidates = [faults for faults in by_member if not _has_wrong_type(faults)]
    if not candidates:
        return of_union("type", value, location)

    nearest = min(candidates, key=lambda faults: (_count_wrong_tags(faults), len(faults)))
    has_wrong_tag = any(violation.is_about_a_tag and violation.is_within for violation in nearest)
    if len(candidates) > 1 and has_wrong_tag:
        # The tag fits no member. Blaming the nearest would suggest adding the tag to its enum.
        return of_union("anyOf", value, location)
    if not has_unknown:
        return nearest

    # A masked value might have selected another member, so report only the faults common to all.
    for rival in candidates:
        if _count_wrong_tags(rival) == 0:
            nearest = _shared_with(nearest, rival)
    return nearest


def _shared_with(own: list[Violation], others: list[Violation]) -> list[Violation]:
    faults = {(violation.keyword, violation.location) for violation in others}
    return [violation for violation in own if (violation.keyword, violation.location) in faults]


def _has_wrong_type(faults: list[Violation]) -> bool:
    return any(violation.keyword == "type" and not violation.is_within for violation in faults)


def _count_wrong_tags(faults: list[Violation]) -> int:
    return sum(violation.is_about_a_tag for violation in faults)

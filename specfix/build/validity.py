"""Faults of the corrected spec: upstream's own warn, and those of an overlay stop the run."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from specfix.build.build import Build
from specfix.document import to_jsonpath
from specfix.errors import Notice, Problem, shorten
from specfix.overlay import apply_actions
from specfix.spec.validation import UNCHECKED, Fault, Validity, find_faults

_MAX_BLAMED = 20


def validity_notices(build: Build, validity: Validity) -> list[Notice]:
    """A warning for each fault of upstream's, and an error at each action that adds one."""
    warnings = [_inherited(build, fault) for fault in validity.inherited]
    return [*warnings, *_introduced(build, validity.introduced[:_MAX_BLAMED])]


def _inherited(build: Build, fault: Fault) -> Notice:
    place = build.upstream.place(fault.location)
    if fault.message.startswith(UNCHECKED):
        next_step = "Simplify its schema, or remove it, with an overlay."
        return Problem(place, fault.message, next_step).as_warning("not-validated")
    message, next_step = f"Upstream is invalid. {fault.message}", "An overlay can mend it."
    return Problem(place, message, fault.hint or next_step).as_warning("upstream-invalid")


def _introduced(build: Build, faults: list[Fault]) -> Iterator[Notice]:
    applied = [each.action for each in build.outcomes if each.outcome == "applied"]

    @cache
    def faults_after(count: int) -> set[object]:
        root, _ = apply_actions(build.upstream.document.data, applied[:count])
        return {fault.identity for fault in find_faults(root)}

    for fault in faults:
        # Replaying finds the cause even where it is far away, as with a removed schema.
        index = bisect_left(
            range(1, len(applied)), True, key=lambda n: fault.identity in faults_after(n)
        )
        where = shorten(to_jsonpath(fault.location))
        effect = "too slow to check" if fault.message.startswith(UNCHECKED) else "invalid"
        message = f"This action makes the spec {effect} at {where}. {fault.message}"
        problem = Problem(applied[index].place, message, fault.hint or "Correct the action.")
        yield problem.as_error("overlay-invalid")

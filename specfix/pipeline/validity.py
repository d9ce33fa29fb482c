"""Faults of the corrected spec: upstream's own warn, and those of an overlay stop the run."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from specfix.document import to_jsonpath
from specfix.errors import Notice, Problem, shorten
from specfix.overlay import Action, apply_actions
from specfix.pipeline.build import Build
from specfix.pipeline.validation import Validity, find_faults
from specfix.spec.validation import OUT_OF_TIME, UNCHECKED, Fault

_MAX_BLAMED = 20
_MAX_REPLAYED = 10


def validity_notices(build: Build, validity: Validity) -> list[Notice]:
    """A warning for each fault of upstream's, and an error at each action that adds one."""
    warnings = [_inherited(build, fault) for fault in validity.inherited]
    return [*warnings, *_introduced(build, validity.introduced[:_MAX_BLAMED])]


def _inherited(build: Build, fault: Fault) -> Notice:
    place = build.upstream.place(fault.location)
    if fault.message.startswith(UNCHECKED):
        next_step = "Simplify its schema, or remove it, with an overlay."
        problem = Problem(place, fault.message, next_step)
        if fault.message == OUT_OF_TIME and build.is_corrected:
            # An overlay may have spoilt one of the defaults that were passed over.
            return problem.as_error("not-validated")
        return problem.as_warning("not-validated")
    message, next_step = f"Upstream is invalid. {fault.message}", "An overlay can mend it."
    return Problem(place, message, fault.hint or next_step).as_warning("upstream-invalid")


def _introduced(build: Build, faults: list[Fault]) -> Iterator[Notice]:
    applied = [each.action for each in build.outcomes if each.outcome == "applied"]

    @cache
    def faults_after(count: int) -> set[object]:
        root, _ = apply_actions(build.upstream.document.data, applied[:count])
        return {fault.identity for fault in find_faults(root)}

    def cause_of(fault: Fault) -> Action:
        if len(applied) > _MAX_REPLAYED and (editor := _only_editor(build, fault)):
            return editor
        # Replaying finds the cause even where it is far away, as with a removed schema.
        counts = range(1, len(applied))
        return applied[bisect_left(counts, True, key=lambda n: fault.identity in faults_after(n))]

    for fault in faults:
        if faults_after.cache_info().currsize > _MAX_REPLAYED:
            # Each replay validates the whole spec. The next run names the remaining faults.
            return
        where = shorten(to_jsonpath(fault.location))
        effect = "too slow to check" if fault.message.startswith(UNCHECKED) else "invalid"
        message = f"This action makes the spec {effect} at {where}. {fault.message}"
        problem = Problem(cause_of(fault).place, message, fault.hint or "Correct the action.")
        yield problem.as_error("overlay-invalid")


def _only_editor(build: Build, fault: Fault) -> Action | None:
    """The action that wrote the very place of a fault, if no other did."""
    editors = []
    for outcome in build.outcomes:
        for edit in outcome.edits:
            if fault.location[: len(edit.location)] == edit.location:
                editors.append(outcome.action)
                break
    # A reference may have lost its target to an action that edited something else.
    if len(editors) != 1 or fault.message.startswith("The reference"):
        return None
    return editors[0]

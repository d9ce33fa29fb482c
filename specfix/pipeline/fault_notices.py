"""Reporting a corrected spec's faults: upstream's as warnings, and the overlays' as errors."""

from bisect import bisect_left
from collections.abc import Hashable

from specfix.document import to_jsonpath
from specfix.errors import Notice, Problem, shorten
from specfix.overlay import Action, ActionResult, apply_actions
from specfix.pipeline.build import Build
from specfix.pipeline.validation import Validity, find_faults
from specfix.spec.faults import OUT_OF_TIME, UNCHECKED, Fault

_MAX_BLAMED = 20
"""How many of the faults that overlays introduced are traced to their action, and reported."""
_MAX_REPLAYS = 10
"""A replay applies some of the actions, and validates the whole spec again."""


def validity_notices(build: Build, validity: Validity) -> list[Notice]:
    """Return a warning for each fault of upstream's, and an error at each action that adds one."""
    notices = [_inherited(build, fault) for fault in validity.inherited]

    blame = _Blame(build)
    for fault in validity.introduced[:_MAX_BLAMED]:
        # Each replay validates the whole spec. The next run names the remaining faults.
        if blame.replays > _MAX_REPLAYS:
            break
        notices.append(_introduced(fault, blame.cause_of(fault)))
    return notices


def _is_unchecked_default(fault: Fault) -> bool:
    """Return whether a fault only says that a default took too long to validate."""
    return fault.message.startswith(UNCHECKED)


def _inherited(build: Build, fault: Fault) -> Notice:
    place = build.upstream.place(fault.location)
    if not _is_unchecked_default(fault):
        message = f"Upstream is invalid. {fault.message}"
        next_step = fault.hint or "An overlay can mend it."
        return Problem(place, message, next_step).as_warning("upstream-invalid")

    problem = Problem(place, fault.message, "Simplify its schema, or remove it, with an overlay.")
    if fault.message == OUT_OF_TIME and build.is_corrected:
        # This is an error, since an overlay may have made one of the unchecked defaults invalid.
        return problem.as_error("not-validated")
    return problem.as_warning("not-validated")


def _introduced(fault: Fault, cause: Action) -> Notice:
    where = shorten(to_jsonpath(fault.location))
    effect = "too slow to check" if _is_unchecked_default(fault) else "invalid"
    message = f"This action makes the spec {effect} at {where}. {fault.message}"
    next_step = fault.hint or "Correct the action."
    return Problem(cause.place, message, next_step).as_error("overlay-invalid")


class _Blame:
    """Finds the action that introduced a fault, by bisecting the list of actions.

    Each step is a replay: it applies the first N actions and validates the result. That finds the
    cause even where it is far from the fault, as with a removed schema.
    """

    def __init__(self, build: Build) -> None:
        self._build = build
        self._actions = build.applied_actions
        self._faults_by_count: dict[int, set[Hashable]] = {}

    @property
    def replays(self) -> int:
        """How many times it has validated the spec."""
        return len(self._faults_by_count)

    def cause_of(self, fault: Fault) -> Action:
        """Return the action after which the spec has this fault."""
        # With few actions every replay is affordable. With more, a shortcut saves some.
        if len(self._actions) > _MAX_REPLAYS:
            editor = self._only_editor(fault)
            if editor:
                return editor

        def is_faulty_after(index: int) -> bool:
            return fault.identity in self._faults_after(index + 1)

        # The last action needs no replay: the spec is known to be faulty after it.
        earlier = range(len(self._actions) - 1)
        first_faulty = bisect_left(earlier, True, key=is_faulty_after)
        return self._actions[first_faulty]

    def _faults_after(self, count: int) -> set[Hashable]:
        if count not in self._faults_by_count:
            root, _ = apply_actions(self._build.upstream.document.data, self._actions[:count])
            self._faults_by_count[count] = {fault.identity for fault in find_faults(root)}
        return self._faults_by_count[count]

    def _only_editor(self, fault: Fault) -> Action | None:
        """Return the action that wrote the value at fault, or None unless exactly one did."""
        # A reference may have lost its target to an action that edited something else.
        is_about_a_reference = fault.message.startswith("The reference")
        if is_about_a_reference:
            return None
        editors = [result for result in self._build.outcomes if _wrote(result, fault)]
        if len(editors) != 1:
            return None
        return editors[0].action


def _wrote(result: ActionResult, fault: Fault) -> bool:
    """Return whether an action edited the faulty value, or something that holds it."""
    return any(fault.location[: len(edit.location)] == edit.location for edit in result.edits)

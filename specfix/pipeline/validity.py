"""Faults of the corrected spec: upstream's own warn, and those of an overlay stop the run."""

from bisect import bisect_left
from functools import cache

from specfix.document import to_jsonpath, to_pointer
from specfix.errors import Place, Problem, shorten
from specfix.overlay import apply_actions
from specfix.pipeline.correction import Correction
from specfix.pipeline.results import Result
from specfix.spec.validation import UNCHECKED, Validity, find_faults

_MAX_BLAMED = 20


def note_validity(result: Result, correction: Correction, validity: Validity) -> None:
    for fault in validity.inherited:
        place = Place(correction.document.name, pointer=to_pointer(fault.location))
        if fault.message.startswith(UNCHECKED):
            next_step = "Simplify its schema, or remove it, with an overlay."
            result.warn("not-validated", Problem(place, fault.message, next_step))
            continue
        message = f"Upstream is invalid. {fault.message}"
        result.warn(
            "upstream-invalid", Problem(place, message, fault.hint or "An overlay can mend it.")
        )
    applied = [each.action for each in correction.results if each.outcome == "applied"]

    @cache
    def faults_after(count: int) -> set[object]:
        root, _ = apply_actions(correction.document.data, applied[:count])
        return {fault.identity for fault in find_faults(root)}

    for fault in validity.introduced[:_MAX_BLAMED]:
        # Replaying finds the cause even where it is far away, as with a removed schema.
        index = bisect_left(
            range(1, len(applied)), True, key=lambda n: fault.identity in faults_after(n)
        )
        where = shorten(to_jsonpath(fault.location))
        effect = "too slow to check" if fault.message.startswith(UNCHECKED) else "invalid"
        message = f"This action makes the spec {effect} at {where}. {fault.message}"
        next_step = fault.hint or "Correct the action."
        result.fail("overlay-invalid", Problem(applied[index].place, message, next_step))

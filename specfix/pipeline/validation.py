"""Validating a corrected spec, and telling upstream's faults from the overlays'."""

from typing import NamedTuple

from specfix.document import Json
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance
from specfix.errors import shorten
from specfix.spec.dialects import crds_in, dialect_of
from specfix.spec.validation import MAX_MESSAGE, OUT_OF_TIME, Fault, spec_faults


class Validity(NamedTuple):
    """The faults of a corrected spec: those that upstream had, and those that overlays added."""

    inherited: list[Fault]
    introduced: list[Fault]


def validate(upstream: Json, corrected: Json) -> Validity:
    """Find the corrected spec's faults. Upstream is validated only if there are any."""
    faults = find_faults(corrected)
    if not faults or corrected is upstream:
        return Validity(faults, [])
    # Without a whole check, nothing shows which faults are the overlays'.
    if unfinished := [fault for fault in faults if fault.message == OUT_OF_TIME]:
        return Validity(unfinished[:1], [])
    known = {fault.identity for fault in find_faults(upstream)}
    return Validity(
        inherited=[fault for fault in faults if fault.identity in known],
        introduced=[fault for fault in faults if fault.identity not in known],
    )


def find_faults(root: Json) -> list[Fault]:
    """Every fault of one document."""
    dialect = dialect_of(root)
    if dialect is None:
        return [Fault((), "The document is no longer a spec.")]
    faults = set(spec_faults(root, dialect))
    allowance = Allowance(MAX_PATTERN_SECONDS)
    for crd_location, crd in crds_in(root):
        from specfix.kubernetes.crd_rules.checks import crd_faults

        for location, message in crd_faults(crd_location, crd, allowance):
            faults.add(Fault(location, shorten(message, MAX_MESSAGE)))
    return sorted(faults, key=lambda fault: (list(map(str, fault.location)), fault.message))

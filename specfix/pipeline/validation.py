"""Validating a corrected spec, and telling upstream's faults from those of the overlays."""

from importlib import import_module
from typing import NamedTuple, TypeAlias

from specfix.document import Json
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance
from specfix.errors import shorten
from specfix.pipeline.worker import Worker
from specfix.spec.dialects import crds_in, dialect_of
from specfix.spec.faults import OUT_OF_TIME, Fault
from specfix.spec.validation import MAX_MESSAGE, spec_faults


class Validity(NamedTuple):
    """The faults of a corrected spec: those that upstream had, and those that overlays added."""

    inherited: list[Fault]
    introduced: list[Fault]


ValidationWorker: TypeAlias = Worker[[Json, Json], Validity]


def validation_worker() -> ValidationWorker:
    """Return a worker for `validate`. Enter its `with` block as early as you can.

    Importing the validator takes as long as validating a large spec. The worker does that while
    its parent reads the spec.
    """
    return Worker(validate, warm_up=lambda: import_module("specfix.spec.library_checks"))


def validate(upstream: Json, corrected: Json) -> Validity:
    """Find the corrected spec's faults. Upstream is validated only if there are any."""
    faults = find_faults(corrected)
    if not faults or corrected is upstream:
        return Validity(inherited=faults, introduced=[])

    # A validation that ran out of time is incomplete, so its faults cannot be put down to overlays.
    for fault in faults:
        if fault.message == OUT_OF_TIME:
            return Validity(inherited=[fault], introduced=[])

    known = {fault.identity for fault in find_faults(upstream)}
    return Validity(
        inherited=[fault for fault in faults if fault.identity in known],
        introduced=[fault for fault in faults if fault.identity not in known],
    )


def find_faults(root: Json) -> list[Fault]:
    """Return every fault of one document, ordered by location."""
    dialect = dialect_of(root)
    if dialect is None:
        return [Fault((), "The document is no longer a spec.")]

    faults = set(spec_faults(root, dialect))
    allowance = Allowance(MAX_PATTERN_SECONDS)
    for crd_location, crd in crds_in(root):
        # These rules take about 15 ms to import, and most specs have no CRD.
        from specfix.kubernetes.crd_rules.checks import crd_faults

        for location, message in crd_faults(crd_location, crd, allowance):
            faults.add(Fault(location, shorten(message, MAX_MESSAGE)))
    return sorted(faults, key=_sort_key)


def _sort_key(fault: Fault) -> tuple[list[str], str]:
    # A location has both keys and indexes, which do not compare with each other.
    return list(map(str, fault.location)), fault.message

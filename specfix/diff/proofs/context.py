"""What all the proofs of one comparison share, and the limits on their work."""

from collections.abc import Hashable

from specfix.diff.proofs.fingerprints import Fingerprints
from specfix.diff.proofs.kinds import CONTAINERS, NUMBERS
from specfix.diff.proofs.value_sets import ValueSet
from specfix.document import Json
from specfix.spec.patterns import TooIntricate
from specfix.spec.size import Quota

_MAX_STEPS_OF_A_PROOF = 50_000
_MAX_SHARED_STEPS = 10_000
_STEPS_OF_A_SHORT_PROOF = 30
# A step on a large `ValueSet` costs more: one extra step for this many of its schemas (parts),
# of its unions' members, or of its enum values.
_PARTS_PER_STEP = 8
_MEMBERS_PER_STEP_FOR_CONTAINERS = 100
_MEMBERS_PER_STEP_FOR_SCALARS = 4
_ENUM_VALUES_PER_STEP = 32


class ProofContext:
    """The quotas and the caches of one comparison."""

    def __init__(self, root: Json) -> None:
        """The quotas grow with the size of the document `root`."""
        self.long_steps = Quota(_MAX_SHARED_STEPS, root)
        """For the steps that a proof takes beyond `_STEPS_OF_A_SHORT_PROOF`."""
        self.short_steps = Quota(_MAX_SHARED_STEPS, root)
        """For the first steps of each proof, so that a few long proofs starve no others."""
        self.fingerprints = Fingerprints()
        self.emptiness: dict[Hashable, bool] = {}
        """For lists of schemas, whether no value fits all of them."""


class StepCounter:
    """Counts the work of one proof."""

    def __init__(self, context: ProofContext) -> None:
        self._context = context
        self._steps = 0

    def count(self, values: ValueSet, kind: str) -> None:
        """Count one step, weighted by the size of `values`. Raises TooIntricate over a limit."""
        steps = 1 + len(values.parts) // _PARTS_PER_STEP
        if kind in CONTAINERS:
            steps += values.member_count // _MEMBERS_PER_STEP_FOR_CONTAINERS
        else:
            # A single value is tried against every member of a union.
            steps += values.member_count // _MEMBERS_PER_STEP_FOR_SCALARS
        if kind == "string" or kind in NUMBERS:
            steps += values.enum_size // _ENUM_VALUES_PER_STEP

        self._steps += steps
        quota = self._context.long_steps
        if self._steps <= _STEPS_OF_A_SHORT_PROOF:
            quota = self._context.short_steps
        if not quota.spend(steps) or self._steps > _MAX_STEPS_OF_A_PROOF:
            raise TooIntricate

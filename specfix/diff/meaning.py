"""Rows about a schema, corrected by what can be proved of the values that it allows."""

from collections.abc import Iterator

from specfix.diff.change import Change
from specfix.diff.inclusion import Findings, includes
from specfix.diff.values import Values
from specfix.document import ABSENT, Json, same, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import MERGED
from specfix.spec.raw_schema import RawSchema

# What a row says of the values, by its id and its case.
_BOTH, _WIDER, _NARROWER = frozenset({"wider", "narrower"}), {"wider"}, {"narrower"}
_CLAIMS = {
    **dict.fromkeys(("bound-tightened", "enum-added", "enum-value-removed"), _NARROWER),
    **dict.fromkeys(("nullable-removed", "property-became-required"), _NARROWER),
    **dict.fromkeys(("bound-loosened", "enum-removed", "enum-value-added"), _WIDER),
    **dict.fromkeys(("nullable-added", "property-became-optional"), _WIDER),
    "alternative-removed": _NARROWER,
    "alternative-added": _WIDER,
    "property-added": _WIDER,
    "property-removed": _BOTH,
}
_BY_CASE = (
    "type-changed",
    "pattern-changed",
    "constraint-changed",
    "additional-properties-changed",
)
# If no value shows one of these, it is only another spelling.
_ONLY_OF_VALUES = (*_BY_CASE, "bound-tightened", "bound-loosened")
# These also change an annotation in Python.
_ALSO_OF_TYPES = {"enum-added", "enum-value-removed", "nullable-removed", "alternative-removed"}
_ALSO_OF_TYPES |= {"property-became-required"}


class Meaning:
    """A schema before and after, as it is written."""

    def __init__(
        self, specs: tuple[Spec, Spec], old: Schema, new: Schema, is_outermost: bool
    ) -> None:
        self._specs = specs
        self._old = list(_raw_parts(specs[0], old, is_outermost))
        self._new = list(_raw_parts(specs[1], new, is_outermost))

    def is_untouched(self) -> bool:
        """Whether both have a place in their specs, and the very same stands there."""
        return bool(self._old) and same(self._old, self._new)

    def settled(self, changes: list[Change], blank: Change, findings: Findings) -> list[Change]:
        """Without what is disproved, and with a copy of `blank` for what no row accounts for."""
        if not self._old or not self._new:
            return changes
        prints = findings.prints
        if list(map(prints.of, self._old)) == list(map(prints.of, self._new)):
            return [each for change in changes if (each := _within(change, set()))]
        sides = zip(self._specs, (self._old, self._new), strict=True)
        old, new = (Values(RawSchema(spec, raw) for raw in raws) for spec, raws in sides)
        return _proved(changes, old, new, blank, findings)


def _raw_parts(spec: Spec, schema: Schema, is_outermost: bool) -> Iterator[Json]:
    at = schema.location
    if MERGED in at:
        yield from (raw for part in schema.all_of for raw in _raw_parts(spec, part, False))
        return
    # A Schema takes the place of a wrapper whose only member it is.
    while is_outermost and isinstance(at[-1], int) and at[-2] in ("allOf", "oneOf", "anyOf"):
        at = at[:-2]
    if (raw := value_at(spec.root, at)) is not ABSENT and not isinstance(raw, list):
        yield raw


def _proved(
    changes: list[Change], old: Values, new: Values, blank: Change, findings: Findings
) -> list[Change]:
    proofs = {"narrower": includes(new, old, findings), "wider": includes(old, new, findings)}
    possible = {effect for effect, is_disproved in proofs.items() if not is_disproved}
    kept = [each for change in changes if (each := _within(change, possible))]
    untold = possible.difference(*map(claims_of, kept))
    if not untold:
        return kept
    if any(proofs[each] is None for each in untold):
        detail = "It is too intricate for specfix to tell which values it allows now."
        return [*kept, blank._replace(detail=detail, case="undecided")]
    if untold == _WIDER:
        return [*kept, blank._replace(detail="It may allow other values now.", case="wider")]
    is_exclusive = any(union.is_exclusive for union in new.unions)
    why = "fit none or several of its alternatives" if is_exclusive else "be refused"
    detail = f"A value that was valid may now {why}. specfix cannot rule that out."
    return [*kept, blank._replace(detail=detail, case=_case_for(untold))]


def claims_of(change: Change) -> set[str]:
    """Whether a row says that the values are "wider", "narrower", both or neither."""
    if change.case == "harmless":
        return set()
    if change.id in _BY_CASE:
        return {change.case} if change.case in _BOTH else set(_BOTH)
    is_demand = (change.id, change.case) == ("property-added", "required")
    return set(_BOTH if is_demand else _CLAIMS.get(change.id, ()))


def _within(change: Change, possible: set[str]) -> Change | None:
    """The row, if the values can only have changed in these ways."""
    if change.is_beyond_proof or (change.case == "undecided" and possible):
        return change
    left = claims_of(change) & possible
    if change.id in _ALSO_OF_TYPES and not left:
        return change._replace(case="harmless")
    if change.id in _ONLY_OF_VALUES and not left:
        return None
    return change._replace(case=_case_for(left)) if change.id in _BY_CASE else change


def _case_for(effects: set[str]) -> str:
    return min(effects) if len(effects) == 1 else ""

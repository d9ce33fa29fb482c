"""The effects of a change: whether it makes a schema allow more values, fewer, or both.

A change's `id` says what changed, and its `case` refines that. Together they decide how serious it
is. The case is "harmless" if the allowed values are provably the same, and "undecided" if the
proof was too long.
"""

from collections.abc import Set

from specfix.diff.change import Change

WIDER = "wider"
"""Some value is allowed that was not."""
NARROWER = "narrower"
"""Some value is no longer allowed."""

_BOTH = frozenset({WIDER, NARROWER})
_EFFECTS = {
    "alternative-added": {WIDER},
    "alternative-removed": {NARROWER},
    "bound-loosened": {WIDER},
    "bound-tightened": {NARROWER},
    "enum-added": {NARROWER},
    "enum-removed": {WIDER},
    "enum-value-added": {WIDER},
    "enum-value-removed": {NARROWER},
    "nullable-added": {WIDER},
    "nullable-removed": {NARROWER},
    "property-added": {WIDER},
    "property-removed": {WIDER, NARROWER},
    "property-became-optional": {WIDER},
    "property-became-required": {NARROWER},
}
# For these ids, the case is the effect. A change without a case can have both effects.
_WITH_EFFECT_AS_CASE = frozenset(
    {"type-changed", "pattern-changed", "constraint-changed", "additional-properties-changed"}
)
# A change with one of these ids is dropped if it provably has no effect.
_ONLY_ABOUT_VALUES = _WITH_EFFECT_AS_CASE | {"bound-tightened", "bound-loosened"}
# These change a Python annotation, so without an effect they are kept as "harmless".
_ALSO_ABOUT_TYPES = frozenset(
    {
        "alternative-removed",
        "enum-added",
        "enum-value-removed",
        "nullable-removed",
        "property-became-required",
    }
)


def effects_of(change: Change) -> Set[str]:
    """The effects that a change claims: `WIDER`, `NARROWER`, both or neither."""
    if change.case == "harmless":
        return set()
    if change.id in _WITH_EFFECT_AS_CASE:
        return {change.case} if change.case in _BOTH else _BOTH
    if change.id == "property-added" and change.case == "required":
        return _BOTH
    return _EFFECTS.get(change.id, set())


def case_for(effects: Set[str]) -> str:
    """The case of a change that has these effects: the only effect, or else an empty string."""
    if len(effects) == 1:
        return next(iter(effects))
    return ""


def limit_effects(changes: list[Change], possible: Set[str]) -> list[Change]:
    """The changes, each dropped or given another case if its effects are not `possible`."""
    kept = []
    for change in changes:
        is_still_undecided = change.case == "undecided" and bool(possible)
        if change.matters_despite_same_values or is_still_undecided:
            kept.append(change)
            continue

        effects = effects_of(change) & possible
        if not effects and change.id in _ONLY_ABOUT_VALUES:
            continue
        if not effects and change.id in _ALSO_ABOUT_TYPES:
            change = change._replace(case="harmless")
        elif change.id in _WITH_EFFECT_AS_CASE:
            change = change._replace(case=case_for(effects))
        kept.append(change)
    return kept

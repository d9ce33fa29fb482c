"""Checks the changes to a schema's keywords against the values that the schema allows.

Keywords can mislead in both directions. A rewritten schema may allow the same values, and a
harmless-looking edit may refuse some. So this module tries to prove that each version includes the
other, and corrects the list of changes by the result.
"""

from typing import NamedTuple

from specfix.diff.change import Change, Site, Subject
from specfix.diff.effects import NARROWER, WIDER, case_for, effects_of, limit_effects
from specfix.diff.nulls import hidden_null_change
from specfix.diff.proofs.context import ProofContext
from specfix.diff.proofs.inclusion import includes
from specfix.diff.proofs.value_sets import ValueSet
from specfix.diff.traits import is_nullable_in_models
from specfix.document import ABSENT, Json, Location, same, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import MERGED
from specfix.spec.raw_schema import RawSchema

_COMPOSITIONS = ("allOf", "oneOf", "anyOf")


class Version(NamedTuple):
    """The old or the new version of a schema, as models read it and as it is written."""

    spec: Spec
    schema: Schema
    written: list[Json]
    """Its raw JSON: several values if it is merged from parts, and none if the spec lacks it."""

    @classmethod
    def of(cls, spec: Spec, schema: Schema, is_outermost: bool) -> "Version":
        """The version of a schema in a spec.

        For a wrapper with one member, such as `allOf: [X]`, `schema` is just X. With
        `is_outermost`, `written` is the whole wrapper, whose own keywords count too.
        """
        return cls(
            spec.with_dialect_at(schema.location), schema, _as_written(spec, schema, is_outermost)
        )

    def raw_schemas(self) -> list[RawSchema]:
        """The values of `written`, to be read by the rules of the spec's dialect."""
        return [RawSchema(self.spec, raw) for raw in self.written]


def _as_written(spec: Spec, schema: Schema, is_outermost: bool) -> list[Json]:
    location = schema.location
    if MERGED in location:
        # No document has this schema. It is merged from the parts of an `allOf`.
        parts = []
        for part in schema.all_of:
            parts += _as_written(spec, part, is_outermost=False)
        return parts

    if is_outermost:
        location = _outermost_wrapper(location)
    raw = value_at(spec.root, location)
    if raw is ABSENT or isinstance(raw, list):
        return []
    return [raw]


def _outermost_wrapper(location: Location) -> Location:
    """A location without the steps into compositions at its end, such as `("allOf", 0)`."""
    while isinstance(location[-1], int) and location[-2] in _COMPOSITIONS:
        location = location[:-2]
    return location


def is_untouched(old: Version, new: Version) -> bool:
    """Whether both versions are the very same text, in the same dialect."""
    if not old.written or old.spec.dialect.name != new.spec.dialect.name:
        return False
    return same(old.written, new.written)


def corrected_by_proof(
    changes: list[Change], old: Version, new: Version, subject: Subject, context: ProofContext
) -> list[Change]:
    """The changes without the disproved ones, plus one for any effect that none reports.

    An effect is that the schema allows more values (`WIDER`) or fewer (`NARROWER`).
    """
    if not old.written or not new.written:
        return changes
    old_schemas = old.raw_schemas()
    new_schemas = new.raw_schemas()
    fingerprint_of = context.fingerprints.of
    if list(map(fingerprint_of, old_schemas)) == list(map(fingerprint_of, new_schemas)):
        return limit_effects(changes, possible=set())

    old_values = ValueSet(old_schemas)
    new_values = ValueSet(new_schemas)
    # If the new values include the old, the schema is no narrower, and conversely no wider.
    # A verdict is None if its proof was too long.
    is_ruled_out = {
        NARROWER: includes(wide=new_values, narrow=old_values, context=context),
        WIDER: includes(wide=old_values, narrow=new_values, context=context),
    }
    possible = {effect for effect, verdict in is_ruled_out.items() if not verdict}
    undecided = {effect for effect, verdict in is_ruled_out.items() if verdict is None}
    kept = limit_effects(changes, possible)

    site = Site(old.schema.location, new.schema.location, _COMPOSITIONS)
    # Where models accept null on both sides, the strict rules may still allow it on only one.
    if possible and _both_look_nullable(old, new):
        null_change = hidden_null_change(old_values, new_values, subject, site)
        if null_change is not None and not _is_reported(null_change, kept):
            kept.append(null_change)

    unreported = set(possible)
    for change in kept:
        unreported -= effects_of(change)
    if not unreported:
        return kept

    case = "undecided" if unreported & undecided else case_for(unreported)
    return [*kept, Change("constraint-changed", subject, site, _wording(case, new_values), case)]


def _both_look_nullable(old: Version, new: Version) -> bool:
    if not is_nullable_in_models(old.spec, old.schema):
        return False
    return is_nullable_in_models(new.spec, new.schema)


def _is_reported(change: Change, changes: list[Change]) -> bool:
    """Whether the same change is listed already, from a member of the schema's union."""
    for other in changes:
        if other.subject == change.subject and other.detail == change.detail:
            return True
    return False


def _wording(case: str, new_values: ValueSet) -> str:
    """The detail of a `constraint-changed` that only a proof has found."""
    if case == "undecided":
        return "It is too intricate for specfix to tell which values it allows now."
    if case == WIDER:
        return "It may allow other values now."
    outcome = "be refused"
    if any(union.is_exclusive for union in new_values.unions):
        outcome = "fit none or several of its alternatives"
    return f"A value that was valid may now {outcome}. specfix cannot rule that out."

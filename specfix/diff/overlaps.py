"""A `oneOf` that is written as before, and refuses more because one of its members allows more."""

from collections.abc import Iterator, Set

from specfix.diff.change import Change, Site, Subject
from specfix.diff.proofs.context import ProofContext
from specfix.diff.proofs.inclusion import are_disjoint
from specfix.document import Json, Location, list_at, same, value_at
from specfix.spec import Spec
from specfix.spec.raw_schema import RawSchema
from specfix.spec.references import objects_in, reference_in
from specfix.spec.trail import properties_in

_MAX_MEMBERS = 50


def overlap_changes(
    old: Spec, new: Spec, widened: Set[str], context: ProofContext
) -> Iterator[Change]:
    """A change for each such `oneOf`. `widened` has the named schemas that allow more now."""
    if not widened or not new.dialect.has_unions:
        return
    for location, node in objects_in(new.root):
        if "oneOf" not in node or not RawSchema(new, node).is_exclusive("oneOf"):
            continue
        members = list_at(node, "oneOf")
        grown = [member for member in members if _name_of(new, member) in widened]
        if not grown or not same(value_at(old.root, (*location, "oneOf")), members):
            continue

        rivals = members[:_MAX_MEMBERS]
        # So many pairs would take long even if each proof were short.
        if not context.long_steps.spend(len(grown) * len(rivals) // 2):
            case = "undecided"
            detail = "It is too intricate for specfix to tell whether its alternatives overlap now."
        elif _any_overlap_now(old, new, grown, rivals, context):
            case = "narrower"
            name = _name_of(new, grown[0])
            detail = f"{name} allows more, so a value may now fit several alternatives."
        else:
            continue
        site = Site(location, location, ("oneOf",))
        yield Change("constraint-changed", _subject_at(new, location), site, detail, case)


def _name_of(spec: Spec, member: Json) -> str | None:
    """The named schema that a member refers to, or into."""
    reference = reference_in(member)
    if reference is None:
        return None
    return spec.owner_of(reference)


def _any_overlap_now(
    old: Spec, new: Spec, grown: list[Json], rivals: list[Json], context: ProofContext
) -> bool:
    """Whether a grown member and a rival were provably disjoint, and no longer are."""

    def overlap_now(first: Json, second: Json) -> bool:
        if not are_disjoint(RawSchema(old, first), RawSchema(old, second), context):
            return False
        return not are_disjoint(RawSchema(new, first), RawSchema(new, second), context)

    for member in grown:
        for rival in rivals:
            # A proof can succeed in one direction only.
            if rival is not member and (overlap_now(member, rival) or overlap_now(rival, member)):
                return True
    return False


def _subject_at(spec: Spec, location: Location) -> Subject:
    path = properties_in(location)
    home = spec.dialect.schemas_at
    if location[: len(home)] == home:
        return Subject(str(location[len(home)]), path)

    labels = []
    for operation in spec.operations.values():
        if location[: len(operation.location)] == operation.location:
            labels.append(operation.label)
    is_sent = "responses" not in location[:4] and "webhooks" not in location[:4]
    return Subject(None, path, tuple(labels), "request" if is_sent else "reply", is_sent)

"""Finds a `oneOf` whose text is unchanged, but whose members have come to overlap.

A value must fit exactly one member of a `oneOf`. So if a member refers to a schema that has become
wider, a value that was valid may now fit two members and be refused.
"""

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
"""A widened member is checked for overlap with only this many members of its union."""
_DEPTH_OF_RESPONSES = 4
"""The length of a location such as `("paths", "/pets", "get", "responses")`."""


def overlap_changes(
    old: Spec, new: Spec, widened: Set[str], context: ProofContext
) -> Iterator[Change]:
    """A change for each `oneOf` that may overlap now. `widened` names the wider schemas."""
    if not widened or not new.dialect.has_unions:
        return
    for location, node in objects_in(new.root):
        if "oneOf" not in node or not RawSchema(new, node).is_exclusive("oneOf"):
            continue
        members = list_at(node, "oneOf")
        widened_members = [member for member in members if _name_of(new, member) in widened]
        if not widened_members:
            continue
        if not same(value_at(old.root, (*location, "oneOf")), members):
            # An edited `oneOf` is covered by the comparison of its schema.
            continue

        checked_members = members[:_MAX_MEMBERS]
        # The pairs are charged to the quota, since many take long even if each proof is short.
        pair_count = len(widened_members) * len(checked_members) // 2
        is_within_quota = context.long_steps.spend(pair_count)
        if not is_within_quota:
            case = "undecided"
            detail = "It is too intricate for specfix to tell whether its alternatives overlap now."
        elif _any_overlap_now(old, new, widened_members, checked_members, context):
            case = "narrower"
            name = _name_of(new, widened_members[0])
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
    old: Spec,
    new: Spec,
    widened_members: list[Json],
    checked_members: list[Json],
    context: ProofContext,
) -> bool:
    """Whether a widened member and another were provably disjoint, and no longer are."""

    def overlap_now(first: Json, second: Json) -> bool:
        if not are_disjoint(RawSchema(old, first), RawSchema(old, second), context):
            return False
        return not are_disjoint(RawSchema(new, first), RawSchema(new, second), context)

    for member in widened_members:
        for other in checked_members:
            # `are_disjoint` may find a proof for only one order of the two, so try both.
            if other is not member and (overlap_now(member, other) or overlap_now(other, member)):
                return True
    return False


def _subject_at(spec: Spec, location: Location) -> Subject:
    """The named schema, or else the request or reply of an operation, that holds a location."""
    path = properties_in(location)
    home = spec.dialect.schemas_at
    if location[: len(home)] == home:
        return Subject(str(location[len(home)]), path)

    labels = []
    for operation in spec.operations.values():
        if location[: len(operation.location)] == operation.location:
            labels.append(operation.label)
    start = location[:_DEPTH_OF_RESPONSES]
    # A webhook's request comes from the server, and its response goes there.
    is_received = ("responses" in start) != ("webhooks" in start)
    if is_received:
        return Subject(None, path, tuple(labels), part="reply", direction="received")
    return Subject(None, path, tuple(labels), part="request", direction="sent")

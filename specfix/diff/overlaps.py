"""A `oneOf` that is written as before, and refuses more because one of its members allows more."""

from collections.abc import Iterator, Set

from specfix.diff.change import Change, Site, Subject
from specfix.diff.inclusion import Findings, are_apart
from specfix.diff.values import Values
from specfix.document import Location, list_at, same, text_at, value_at
from specfix.spec import Spec
from specfix.spec.dialects import CRD, SWAGGER
from specfix.spec.raw_schema import RawSchema
from specfix.spec.references import objects_in
from specfix.spec.trail import properties_in

_MAX_MEMBERS = 50


def overlap_changes(
    old: Spec, new: Spec, widened: Set[str], findings: Findings
) -> Iterator[Change]:
    """`widened` has the named schemas that allow more than they did."""
    if not widened or new.dialect in (SWAGGER, CRD):
        return
    for at, node in objects_in(new.root):
        if "oneOf" not in node or "discriminator" in node:
            continue
        members = list_at(node, "oneOf")
        grown = [each for each in members if new.owner_of(text_at(each, "$ref")) in widened]
        if not grown or not same(value_at(old.root, (*at, "oneOf")), members):
            continue
        # So many pairs would take long even if each proof were short.
        if not findings.long_steps.spend(len(grown) * min(len(members), _MAX_MEMBERS) // 2):
            detail = "It is too intricate for specfix to tell whether its alternatives overlap now."
            site = Site(at, at, ("oneOf",))
            yield Change("constraint-changed", _subject_at(new, at), site, detail, "undecided")
            continue
        pairs = (
            [(Values([RawSchema(spec, one)]), RawSchema(spec, other)) for spec in (old, new)]
            for member in grown
            for each in members[:_MAX_MEMBERS]
            for one, other in ((member, each), (each, member))
            if each is not member
        )
        if any(are_apart(*was, findings) and not are_apart(*now, findings) for was, now in pairs):
            name = new.owner_of(grown[0]["$ref"])
            detail = f"{name} allows more, so a value may now fit several alternatives."
            site = Site(at, at, ("oneOf",))
            yield Change("constraint-changed", _subject_at(new, at), site, detail, "narrower")


def _subject_at(spec: Spec, at: Location) -> Subject:
    path = properties_in(at)
    if at[:2] == ("components", "schemas"):
        return Subject(str(at[2]), path)
    labels = (o.label for o in spec.operations.values() if at[: len(o.location)] == o.location)
    is_sent = not {"responses", "webhooks"}.intersection(at[:4])
    return Subject(None, path, tuple(labels), "request" if is_sent else "reply", is_sent)

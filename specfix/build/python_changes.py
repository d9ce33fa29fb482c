"""Changes to the generated Python that the spec alone does not show."""

from collections.abc import Iterator

from specfix.codegen.plan import Plan
from specfix.diff.change import NOWHERE, Change, Subject
from specfix.spec.identity import identity_of
from specfix.spec.shapes import Record, records_in


def python_changes(old: Plan, new: Plan) -> Iterator[Change]:
    """A new style or client, and classes and attributes that are renamed or gone."""
    before_and_after = {(t.style, t.family, t.is_in_place) for t in (old.target, new.target)}
    if len(before_and_after) > 1:
        detail = f"The models were for {old.target}, and are now for {new.target}."
        yield Change("target-changed", Subject(part="the package"), NOWHERE, detail)
    for before in old.classes:
        after = new.by_schema.get(before.schema)
        record = before.record
        subject = Subject(record.owner, record.path) if record else Subject(before.schema)
        if after is None:
            # A class that goes with its schema or its property has a row already.
            if not subject.path and before.schema in new.spec.raw_schemas:
                yield Change("class-removed", subject, NOWHERE, f"The class {before.name} is gone.")
            continue
        if before.name != after.name:
            yield Change("class-renamed", subject, NOWHERE, f"{before.name} is now {after.name}.")
        for key, name in before.attributes.items():
            if (now := after.attributes.get(key, name)) != name:
                detail = f"{before.name}.{name} is now {after.name}.{now}."
                yield Change(
                    "attribute-renamed",
                    subject._replace(path=(*subject.path, key)),
                    NOWHERE,
                    detail,
                )


def retyped_attributes(old: Plan, new: Plan) -> Iterator[Change]:
    """Attributes whose data is alike but whose class is another, as after inlining."""
    for before in old.classes:
        after = new.by_schema.get(before.schema)
        if not (before.record and after and after.record):
            continue
        for key in sorted(before.record.members.keys() & after.record.members.keys()):
            was, now = (
                records_in(each.members[key].shape) for each in (before.record, after.record)
            )
            if was and now and _known_as(old, was).isdisjoint(_known_as(new, now)):
                subject = Subject(before.record.owner, (*before.record.path, key))
                detail = f"It took {old.names[was[0]]}, and now takes {new.names[now[0]]}."
                yield Change("attribute-retyped", subject, NOWHERE, detail)


def _known_as(plan: Plan, records: list[Record]) -> set[tuple[str, str]]:
    """The class names and identities of some records.

    An attribute has kept its class if either one is the same in both plans.
    """
    names = {("class", plan.names[each]) for each in records}
    return names | {("object", identity_of(plan.spec, each)) for each in records}

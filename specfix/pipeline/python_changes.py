"""Changes to the generated Python that the spec alone does not show."""

from collections.abc import Collection, Iterator

from specfix.codegen.plan import Plan, PlannedClass
from specfix.diff.change import NOWHERE, Change, Subject
from specfix.diff.pairing import counterparts, renamed_parameters
from specfix.diff.rules import RULES, Rule
from specfix.spec.access import schemes_of
from specfix.spec.shapes import Record, Scalar, records_in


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
        if new.meaning_of(before.name) is not after:
            yield Change("class-renamed", subject, NOWHERE, f"{before.name} is now {after.name}.")
        if old.target == new.target and _keys_of(before) == _keys_of(after):
            # The same properties get the same attributes.
            continue
        for key, name in before.attributes.items():
            if (now := after.attributes.get(key, name)) != name:
                detail = f"{before.name}.{name} is now {after.name}.{now}."
                yield Change(
                    "attribute-renamed",
                    subject._replace(path=(*subject.path, key)),
                    NOWHERE,
                    detail,
                )


def _keys_of(planned: PlannedClass) -> tuple[list[str], object]:
    return list(planned.record.members if planned.record else ()), planned.sdk_attributes


def lost_names(old: Plan, new: Plan, told: Collection[Change]) -> Iterator[Change]:
    """Classes of inline objects, and aliases, that are gone or changed although no row says so."""
    explained = [each.subject for each in told if _always_breaks(each)]
    owners = {each.schema for each in explained}
    labels = {label for each in explained for label in each.operations}
    for before in old.classes:
        record = before.record
        if not record or before.schema in new.by_schema or before.schema in old.spec.raw_schemas:
            continue
        is_told = record.owner in owners or record.owner.partition(", ")[0] in labels
        if not is_told and before.name not in new.modules:
            subject = Subject(record.owner, record.path)
            yield Change("class-removed", subject, NOWHERE, f"The class {before.name} is gone.")
    for alias in old.former_names:
        was, now = old.by_name[alias.now], new.meaning_of(alias.name)
        subject = Subject(was.record.owner, was.record.path) if was.record else Subject(was.schema)
        if now is None and was.schema in new.by_schema and alias.name != alias.now:
            detail = f"The old name {alias.name} is gone. The class is {alias.now}."
            yield Change("class-renamed", subject, NOWHERE, detail)
        elif now and now.schema != was.schema and alias.name != alias.now:
            detail = f"The old name {alias.name} meant {alias.now}, and now means {now.name}."
            yield Change("class-renamed", subject, NOWHERE, detail)


def _always_breaks(change: Change) -> bool:
    is_loss = change.id.endswith(("-removed", "type-changed"))
    return is_loss and RULES[change.id, change.case] == Rule("breaking")


def retyped_attributes(old: Plan, new: Plan) -> Iterator[Change]:
    """Attributes whose data is alike but whose class is another, as after inlining."""
    for before in old.classes:
        after = new.by_schema.get(before.schema)
        if not (before.record and after and after.record):
            continue
        for key in sorted(before.record.members.keys() & after.record.members.keys()):
            if isinstance(before.record.members[key].shape, Scalar):
                continue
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
    return names | {("object", each.name) for each in records}


def method_changes(old: Plan, new: Plan) -> Iterator[Change]:
    """Methods and arguments that are renamed or gone, although their operations are not."""
    if old.has_api and not new.has_api:
        yield Change("target-changed", Subject(part="the package"), NOWHERE, "The client is gone.")
        return
    keys = [{each for each in schemes_of(plan.spec).values() if each.key} for plan in (old, new)]
    if old.has_api and len(keys[0]) == 1 < len(keys[1]):
        detail = "The spec has several API keys now, so `api_key` must be a dict."
        yield Change("target-changed", Subject(part="the package"), NOWHERE, detail)
    pairs = counterparts(old.spec, new.spec) if old.methods else {}
    for label, before in old.methods.items():
        after, subject = new.methods.get(pairs.get(label, "")), Subject(operations=(label,))
        if after is None:
            if label in pairs:
                yield Change("method-removed", subject, NOWHERE, f"{before.dotted} is gone.")
            continue
        if before.dotted != after.dotted:
            detail = f"{before.dotted} is now {after.dotted}."
            yield Change("method-renamed", subject, NOWHERE, detail)
        names = {(each.place, each.name.lower()): name for name, each in after.arguments.items()}
        exact = {(each.place, each.name): name for name, each in after.arguments.items()}
        renamed = renamed_parameters(before.operation, after.operation)
        for name, each in before.arguments.items():
            wire = renamed.get(each.name, each.name) if each.place == "path" else each.name
            now = exact.get((each.place, wire)) or names.get((each.place, wire.lower()))
            if now and now != name:
                detail = f"The argument {name} of {after.dotted} is now {now}."
                yield Change("argument-renamed", subject, NOWHERE, detail)

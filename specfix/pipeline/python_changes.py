"""Changes to the generated Python that the spec alone does not show.

Each function compares two plans, which have a package's classes and methods with their names.
A record is an object with properties. These changes have no location in the spec, so their site is
`NOWHERE`. A plan's `target` is its style of models, and the Kubernetes client that they fit.
"""

from collections.abc import Collection, Iterator

from specfix.codegen.api_plan import Method
from specfix.codegen.plan import Plan, PlannedClass
from specfix.codegen.target import Target
from specfix.diff.change import NOWHERE, Change, Subject
from specfix.diff.pairing import counterparts, renamed_parameters
from specfix.diff.rules import RULES, Rule
from specfix.pipeline.changes import target_change
from specfix.spec.access import security_schemes_of
from specfix.spec.shapes import Record, Scalar, records_in


def model_changes(old: Plan, new: Plan) -> Iterator[Change]:
    """Yield a change of style or client, and each class or attribute that is renamed or gone."""
    if not _is_same_kind(old.target, new.target):
        yield target_change(f"The models were for {old.target}, and are now for {new.target}.")

    for before in old.classes:
        subject = _subject_of(before)
        after = new.by_schema.get(before.schema)
        if after is None:
            # If the class's schema or property was removed too, the spec's diff reports that.
            is_named_schema = not subject.path
            if is_named_schema and before.schema in new.spec.raw_schemas:
                yield _class_removed(before)
            continue

        if before.name != after.name:
            yield Change("class-renamed", subject, NOWHERE, f"{before.name} is now {after.name}.")
        if not _surely_have_same_attributes(before, after):
            yield from _renamed_attributes(before, after)


def lost_inline_classes(old: Plan, new: Plan, reported: Collection[Change]) -> Iterator[Change]:
    """Yield the classes of inline objects that are gone, although no `reported` change says so."""
    schemas_with_losses = set()
    operations_with_losses: set[str] = set()
    for change in reported:
        if _is_always_a_loss(change):
            schemas_with_losses.add(change.subject.schema)
            operations_with_losses.update(change.subject.operations)

    for before in old.classes:
        is_named_schema = before.schema in old.spec.raw_schemas
        if before.record is None or is_named_schema:
            continue
        still_exists = before.schema in new.by_schema or before.name in new.modules
        if still_exists:
            continue
        # The owner is a named schema, or a part of an operation: "POST /pets, request body".
        owner = before.record.owner
        operation, _, _ = owner.partition(", ")
        if owner not in schemas_with_losses and operation not in operations_with_losses:
            yield _class_removed(before)


def retyped_attributes(old: Plan, new: Plan) -> Iterator[Change]:
    """Yield a change for each attribute that now takes another class, as after inlining."""
    for before in old.classes:
        after = new.by_schema.get(before.schema)
        if after is None or before.record is None or after.record is None:
            continue

        old_members = before.record.members
        new_members = after.record.members
        for key in sorted(old_members.keys() & new_members.keys()):
            # Most properties are scalars, so this saves time.
            if isinstance(old_members[key].shape, Scalar):
                continue
            held_before = records_in(old_members[key].shape)
            held_after = records_in(new_members[key].shape)
            both_hold_classes = held_before and held_after
            if both_hold_classes and not _share_a_class(old, held_before, new, held_after):
                subject = Subject(before.record.owner, (*before.record.path, key))
                old_class = old.names[held_before[0]]
                new_class = new.names[held_after[0]]
                detail = f"It took {old_class}, and now takes {new_class}."
                yield Change("attribute-retyped", subject, NOWHERE, detail)


def method_changes(old: Plan, new: Plan) -> Iterator[Change]:
    """Yield a change for each method or argument that is renamed or gone.

    Only operations that both specs have are considered.
    """
    if not old.has_api:
        return
    if not new.has_api:
        yield target_change("The client is gone.")
        return
    if _count_api_keys(old) == 1 and _count_api_keys(new) > 1:
        yield target_change("The spec has several API keys now, so `api_key` must be a dict.")

    new_labels = counterparts(old.spec, new.spec)
    for label, before in old.methods.items():
        # The spec's diff reports an operation that is gone.
        if label not in new_labels:
            continue

        subject = Subject(operations=(label,))
        after = new.methods.get(new_labels[label])
        if after is None:
            yield Change("method-removed", subject, NOWHERE, f"{before.dotted} is gone.")
            continue
        if before.dotted != after.dotted:
            detail = f"{before.dotted} is now {after.dotted}."
            yield Change("method-renamed", subject, NOWHERE, detail)
        yield from _renamed_arguments(before, after, subject)


def _is_same_kind(old: Target, new: Target) -> bool:
    """Return whether programs can use the models for both targets in the same way."""
    return (
        old.style == new.style and old.family == new.family and old.is_in_place == new.is_in_place
    )


def _subject_of(planned: PlannedClass) -> Subject:
    if planned.record:
        return Subject(planned.record.owner, planned.record.path)
    return Subject(planned.schema)


def _class_removed(planned: PlannedClass) -> Change:
    detail = f"The class {planned.name} is gone."
    return Change("class-removed", _subject_of(planned), NOWHERE, detail)


def _surely_have_same_attributes(before: PlannedClass, after: PlannedClass) -> bool:
    """Return whether two classes are sure to have the same attribute names.

    Working out the names is slow, and this quick test spares most classes that work.
    """
    return (
        before.target == after.target
        and before.sdk_attributes == after.sdk_attributes
        and _properties_of(before) == _properties_of(after)
    )


def _properties_of(planned: PlannedClass) -> list[str]:
    return list(planned.record.members) if planned.record else []


def _renamed_attributes(before: PlannedClass, after: PlannedClass) -> Iterator[Change]:
    holder = _subject_of(before)
    for key, old_name in before.attributes.items():
        new_name = after.attributes.get(key, old_name)
        if new_name != old_name:
            subject = Subject(holder.schema, (*holder.path, key))
            detail = f"{before.name}.{old_name} is now {after.name}.{new_name}."
            yield Change("attribute-renamed", subject, NOWHERE, detail)


def _is_always_a_loss(change: Change) -> bool:
    """Return whether a change removes or retypes something, and breaks senders and receivers."""
    is_loss = change.id.endswith(("-removed", "type-changed"))
    breaks_both_sides = Rule("breaking", only_sent=None, only_received=None)
    return is_loss and RULES[change.id, change.case] == breaks_both_sides


def _share_a_class(
    old: Plan, old_records: list[Record], new: Plan, new_records: list[Record]
) -> bool:
    """Return whether any old class is among the new ones, by its name or by its schema."""
    old_names = {old.names[record] for record in old_records}
    old_schemas = {record.name for record in old_records}
    for record in new_records:
        if new.names[record] in old_names or record.name in old_schemas:
            return True
    return False


def _count_api_keys(plan: Plan) -> int:
    return len({scheme for scheme in security_schemes_of(plan.spec).values() if scheme.key})


def _renamed_arguments(before: Method, after: Method, subject: Subject) -> Iterator[Change]:
    by_exact_name = {}
    by_lower_name = {}
    for argument, parameter in after.arguments.items():
        by_exact_name[parameter.place, parameter.name] = argument
        by_lower_name[parameter.place, parameter.name.lower()] = argument

    renamed_in_path = renamed_parameters(before.operation, after.operation)
    for old_name, parameter in before.arguments.items():
        wire_name = parameter.name
        if parameter.place == "path":
            wire_name = renamed_in_path.get(wire_name, wire_name)

        new_name = by_exact_name.get((parameter.place, wire_name))
        if new_name is None:
            new_name = by_lower_name.get((parameter.place, wire_name.lower()))
        if new_name and new_name != old_name:
            detail = f"The argument {old_name} of {after.dotted} is now {new_name}."
            yield Change("argument-renamed", subject, NOWHERE, detail)

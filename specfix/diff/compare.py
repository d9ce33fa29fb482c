"""Every difference between two specs."""

from collections.abc import Callable, Iterator

from specfix.diff.change import Change, Site, Subject
from specfix.diff.effects import WIDER, effects_of
from specfix.diff.operations import operation_changes
from specfix.diff.overlaps import overlap_changes
from specfix.diff.schemas import SchemaComparer
from specfix.diff.settings import crd_changes, root_changes
from specfix.diff.traits import regraded_as_required
from specfix.document import list_at, same, value_at
from specfix.spec import Spec
from specfix.spec.dialects import CRD
from specfix.spec.references import objects_in, reference_in
from specfix.spec.sections import all_but_schemas

_READ_OR_WRITE_ONLY_CHANGES = ("read-only-changed", "write-only-changed")


def compare_specs(
    old: Spec, new: Spec, cause_of: Callable[[Change], object] = lambda _: None
) -> list[Change]:
    """Every change from one spec to another.

    Equal changes to several operations are merged into one, unless `cause_of` returns different
    causes for them, such as two actions of an overlay.
    """
    comparer = SchemaComparer(old, new)
    changes: list[Change] = []
    for name in sorted({*old.raw_schemas, *new.raw_schemas}):
        changes += _named_schema_changes(comparer, name)

    widened = set()
    for change in changes:
        if change.subject.schema is not None and WIDER in effects_of(change):
            widened.add(change.subject.schema)
    changes += overlap_changes(old, new, widened, comparer.proofs)

    changes += crd_changes(old, new)
    has_operations = CRD not in (old.dialect, new.dialect)
    if has_operations and not _share_all_but_schemas(old, new):
        changes += operation_changes(comparer, cause_of)
        changes += root_changes(old, new)
    return changes


def _named_schema_changes(comparer: SchemaComparer, name: str) -> Iterator[Change]:
    old = comparer.old
    new = comparer.new
    location = new.locations.get(name) or old.locations[name]
    subject = Subject(name, anchor=location)
    if name not in old.raw_schemas:
        yield Change("schema-added", subject, Site.of_value(location), "New schema.")
        return
    if name not in new.raw_schemas:
        yield Change("schema-removed", subject, Site.of_value(location), "The schema is gone.")
        return
    if old.dialect == new.dialect and same(old.raw_schemas[name], new.raw_schemas[name]):
        return

    for change in comparer.compare(old[name], new[name], subject):
        is_of_the_whole_schema = not change.subject.path
        is_inherited = is_of_the_whole_schema and change.id in _READ_OR_WRITE_ONLY_CHANGES
        # A property that refers to this schema inherits its `readOnly` and `writeOnly`, and a
        # change to those is more serious if that property is required.
        if is_inherited and _is_used_by_a_required_property(new, name):
            change = regraded_as_required(change, new, new[name])
        yield change


def _is_used_by_a_required_property(spec: Spec, name: str) -> bool:
    """Whether any required property refers to a named schema."""
    for _, node in objects_in(spec.root):
        for key in list_at(node, "required"):
            reference = reference_in(value_at(node, ("properties", str(key))))
            if reference is not None and spec.owner_of(reference) == name:
                return True
    return False


def _share_all_but_schemas(old: Spec, new: Spec) -> bool:
    """Whether the specs are the very same objects outside their named schemas.

    This is a fast path for a corrected spec, which shares with upstream all that no overlay
    touched.
    """
    before = all_but_schemas(old)
    after = all_but_schemas(new)
    return before.keys() == after.keys() and all(before[key] is after[key] for key in before)

"""Changes as rows: judged, named in Python, tied to their actions, and held against a level."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING

from specfix.codegen.plan import Plan, plan_package
from specfix.codegen.target import target_for
from specfix.diff.change import Change
from specfix.diff.compare import compare_specs
from specfix.diff.rules import LEVELS, RULES, Level
from specfix.diff.usage import Usage
from specfix.errors import Problem, counted
from specfix.pipeline.python_api import python_changes, retyped_attributes
from specfix.pipeline.results import ChangeRow, Result
from specfix.project.config import Accepted, Package
from specfix.spec import Spec

if TYPE_CHECKING:
    from specfix.overlay import Action


def plan_for(package: Package, spec: Spec, is_lenient: bool = False) -> Plan:
    target = target_for(package.style, package.client, package.place)
    return plan_package(spec, target, package.include, is_lenient)


def change_rows(
    old: Spec,
    new: Spec,
    new_plan: Plan,
    old_plan: Plan | None = None,
    is_release: bool = False,
    action_for: Callable[[Change], "Action | None"] = lambda _: None,
) -> list[ChangeRow]:
    """With `is_release`, programs exist that were written against the old plan's classes."""
    changes = compare_specs(old, new, action_for)
    if old_plan:
        changes += python_changes(old_plan, new_plan)
    if old_plan and is_release:
        told = {str(change.subject) for change in changes if change.id == "type-changed"}
        changes += (c for c in retyped_attributes(old_plan, new_plan) if str(c.subject) not in told)
    usages = Usage(old), Usage(new)
    rows = []
    for change in changes:
        schema, path = change.subject.schema, change.subject.path
        is_gone = schema is not None and schema not in new.raw_schemas
        reach = partial(usages[not is_gone].of, change.subject)
        rule = RULES[change.id, change.case]
        level = rule.level_for(reach().use) if rule.only_sent or rule.only_received else rule.level
        names = (plan.python_name(schema, path) for plan in (new_plan, old_plan) if plan and schema)
        python = next(filter(None, names), None)
        rows.append(ChangeRow(change, level, reach, python, action_for(change)))
    return sorted(rows, key=lambda row: -LEVELS.index(row.level))


def within_package(result: Result, package: Package, plans: Iterable[Plan]) -> None:
    """Leave out the changes that `include` keeps from the package's users."""
    if not package.include or package.patched_spec or not result.changes:
        return
    schemas = {name for plan in plans for name in plan.schemas}
    kept = [
        r for r in result.changes if r.change.subject.schema in schemas or not r.change.site.keys
    ]
    if left_out := len(result.changes) - len(kept):
        result.remarks.append(f"Not counted: {counted(left_out, 'change')} outside `include`.")
    result.changes = kept


def hold_to_level(result: Result, level: Level | None, accepted: Sequence[Accepted] = ()) -> None:
    rows = result.changes or []
    for entry in accepted:
        matching = [row for row in rows if _accepts(entry, row.change)]
        for row in matching:
            row.accepted = entry.reason
        if not matching:
            message = f"The accepted change {entry.id} ({entry.reason}) matches nothing here."
            result.warn(
                "accept-unused", Problem(entry.place, message, "Delete it once it is past.")
            )
    failing = LEVELS[LEVELS.index(level) :] if level else ()
    if any(row.level in failing and row.accepted is None for row in rows):
        result.status = max(result.status, 1)


def _accepts(entry: Accepted, change: Change) -> bool:
    subject = change.subject
    return (
        fnmatchcase(change.id, entry.id)
        and fnmatchcase(subject.schema or "", entry.schema)
        and fnmatchcase(".".join(subject.path), entry.property)
        and all(fnmatchcase(label, entry.operation) for label in subject.operations or [""])
    )

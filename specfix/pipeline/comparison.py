"""What differs between two builds. Every command that compares goes through this."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from specfix.diff.change import Change, Subject
from specfix.diff.compare import compare_specs
from specfix.diff.losses import Losses
from specfix.diff.rules import LEVELS, RULES
from specfix.diff.usage import Usage
from specfix.document import same
from specfix.errors import counted
from specfix.files import display
from specfix.pipeline.actions import ActionRow, paired_actions
from specfix.pipeline.aside import aside
from specfix.pipeline.attribution import Attribution
from specfix.pipeline.changes import ChangeRow, package_change
from specfix.pipeline.python_changes import (
    lost_names,
    method_changes,
    python_changes,
    retyped_attributes,
)

if TYPE_CHECKING:
    from specfix.codegen.plan import Plan
    from specfix.overlay import Action
    from specfix.pipeline.build import Build

_MANY_OPERATIONS = 200


@dataclass(frozen=True)
class Comparison:
    """An old build against a new one. Each property is worked out once, on demand."""

    old: Build
    new: Build

    @cached_property
    def is_same_upstream(self) -> bool:
        """Whether both builds start from the same document."""
        old, new = self.old.upstream.document, self.new.upstream.document
        # A folder of CRDs has no text of its own.
        return old.text == new.text and (bool(old.text) or same(old.data, new.data))

    @cached_property
    def actions(self) -> list[ActionRow]:
        """The actions of both builds, each with what was done to it and its earlier outcome."""
        return paired_actions(self.old.outcomes, self.new.outcomes)

    @cached_property
    def spec_changes(self) -> list[ChangeRow]:
        """The changes to the spec alone, the gravest first. This spares planning the old build."""
        return self._rows(self._in_spec(), old_plan=None)

    @cached_property
    def changes(self) -> list[ChangeRow]:
        """The changes to the spec and to the Python API, the gravest first."""
        old, new = self.old, self.new
        in_spec, in_python, _ = self._found
        changes = [*in_spec, *in_python]
        if new.package.has_models:
            changes += (*self.retyped, *lost_names(*self._plans, in_spec))
        rows = self._rows(changes, old.plan)
        if old.package.out.resolve() == new.package.out.resolve():
            return rows
        move = f"It moves from {display(old.package.out)} to {display(new.package.out)}."
        return [package_change(move), *rows]

    @cached_property
    def retyped(self) -> list[Change]:
        """The attributes that take another class, although their data is the same."""
        in_spec, _, retyped = self._found
        told = {str(c.subject) for c in in_spec if (c.id, c.case) == ("type-changed", "")}
        return [each for each in retyped if str(each.subject) not in told]

    def within_package(self) -> tuple[list[ChangeRow], list[str]]:
        """The changes that `include` lets reach the package's users, and a remark on the rest."""
        if not self.new.package.include or self.new.package.patched_spec:
            return self.changes, []
        schemas = self.old.plan.schemas | self.new.plan.schemas
        labels = {each.label for plan in self._plans for each in plan.operations}
        kept = [
            row
            for row in self.changes
            if row.change.subject.schema in schemas
            or not labels.isdisjoint(row.change.subject.operations)
            or not row.change.site.keys
            # Servers and security schemes concern every method.
            or (self.new.package.api and not any(row.change.subject[:3]))
        ]
        left_out = len(self.changes) - len(kept)
        remark = f"Not counted: {counted(left_out, 'change')} outside `include`."
        return kept, [remark] if left_out else []

    @cached_property
    def _plans(self) -> tuple[Plan, Plan]:
        new_plan = self.new.plan
        self.old.spec.reuse_from(self.new.spec)
        return self.old.plan, new_plan

    @cached_property
    def _found(self) -> tuple[list[Change], list[Change], list[Change]]:
        """The changes to the spec, to Python's names, and to the classes of attributes.

        The specs are compared on a second core. That takes longer than all else here.
        """
        _ = self.new.spec.operations
        self.old.spec.reuse_from(self.new.spec)
        is_large = len(self.old.spec.operations) >= _MANY_OPERATIONS
        with aside(self._in_spec, is_large) as in_spec:
            in_python = [*python_changes(*self._plans), *method_changes(*self._plans)]
            retyped = list(retyped_attributes(*self._plans))
            if is_large:
                self._usages[1].prepare()
            return in_spec(), in_python, retyped

    @cached_property
    def _usages(self) -> tuple[Usage, Usage]:
        return Usage(self.old.spec), Usage(self.new.spec)

    def _in_spec(self) -> list[Change]:
        return compare_specs(self.old.spec, self.new.spec, self._action_for)

    @cached_property
    def _attribution(self) -> Attribution:
        """Only an action that differs between the builds can be the cause of a change."""
        edited = sorted((r for r in self.actions if r.edit), key=lambda r: r.edit != "removed")
        by_target = {row.result.action.target.text: row.result.action for row in edited}
        # An action also causes the change that comes from what it no longer does.
        former = [
            before._replace(action=by_target[target])
            for before in self.old.outcomes
            if (target := before.action.target.text) in by_target
        ]
        return Attribution([*former, *(row.result for row in edited)])

    def _action_for(self, change: Change) -> Action | None:
        return self._attribution.action_for(change, loosely=self.is_same_upstream)

    def _rows(self, changes: Iterable[Change], old_plan: Plan | None) -> list[ChangeRow]:
        old_usage, new_usage = self._usages
        changes, rows = list(changes), []
        losses = Losses(self.old.spec, changes)
        for change in changes:
            schema = change.subject.schema
            is_gone = schema is not None and schema not in self.new.spec.raw_schemas
            reach = partial((old_usage if is_gone else new_usage).of, change.subject)
            rule = RULES[change.id, change.case]
            depends_on_use = rule.only_sent or rule.only_received
            level = rule.level_for(reach().use) if depends_on_use else rule.level
            old_name, new_name = (
                _python_name(plan, change.subject) if plan else None
                for plan in (old_plan, self.new.plan)
            )
            new_name = None if change.id == "property-removed" and old_name else new_name
            action, api = self._action_for(change), partial(losses.api_of, change)
            rows.append(ChangeRow(change, level, reach, old_name, new_name, action, lost_with=api))
        return sorted(rows, key=lambda row: -LEVELS.index(row.level))


def _python_name(plan: Plan, subject: Subject) -> str | None:
    if subject.schema and (name := plan.python_name(subject.schema, subject.path)):
        return name
    *path, key = subject.path or [None]
    for owner in subject.owners[:1]:
        for holder in plan.by_place.get((owner, tuple(map(str, path))), ()):
            if key is None or key in holder.attributes:
                return holder.name if key is None else f"{holder.name}.{holder.attributes[key]}"
        if own := plan.by_schema.get(".".join((owner, *subject.path))):
            return own.name
    method = plan.methods.get(subject.operations[0]) if subject.operations else None
    name = subject.part.partition(" ")[2]
    for argument, parameter in method.arguments.items() if method else ():
        if (
            method
            and subject.part.startswith(parameter.place)
            and name.lower() == parameter.name.lower()
        ):
            return f"{method.dotted}({argument})"
    return method and method.dotted

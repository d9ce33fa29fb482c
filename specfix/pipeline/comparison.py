"""What differs between two builds. Every command that compares goes through this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from specfix.codegen.plan import Plan
from specfix.diff.change import Change
from specfix.diff.compare import compare_specs
from specfix.diff.losses import Losses
from specfix.diff.rules import LEVELS, RULES
from specfix.diff.usage import Usage
from specfix.document import same
from specfix.errors import counted
from specfix.files import display
from specfix.pipeline.actions import ActionRow, paired_actions
from specfix.pipeline.attribution import Attribution
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow, package_change
from specfix.pipeline.python_changes import (
    lost_inline_classes,
    method_changes,
    model_changes,
    retyped_attributes,
)
from specfix.pipeline.python_names import python_name
from specfix.pipeline.worker import Worker

if TYPE_CHECKING:
    from specfix.overlay import Action

_OPERATIONS_WORTH_A_FORK = 200


class _Differences(NamedTuple):
    in_spec: list[Change]
    in_python: list[Change]
    """Classes, attributes, methods and arguments that are renamed or gone."""
    retyped: list[Change]
    """Attributes that take another class."""


@dataclass(frozen=True)
class Comparison:
    """An old build against a new one. Each property is worked out once, on demand.

    A build's "plan" has the classes and methods of its package, with their Python names.
    """

    old: Build
    new: Build

    @cached_property
    def is_same_upstream(self) -> bool:
        """Whether both builds start from the same document."""
        old = self.old.upstream.document
        new = self.new.upstream.document
        if old.text or new.text:
            return old.text == new.text
        # A folder of CRDs has no text of its own.
        return same(old.data, new.data)

    @cached_property
    def actions(self) -> list[ActionRow]:
        """The actions of both builds, each with how its text was edited and its earlier outcome."""
        return paired_actions(self.old.outcomes, self.new.outcomes)

    @cached_property
    def spec_changes(self) -> list[ChangeRow]:
        """The changes to the spec alone, the most severe first. They have no old Python names."""
        return self._rows(self._compare_specs(), old_plan=None)

    @cached_property
    def changes(self) -> list[ChangeRow]:
        """The changes to the spec and to the Python API, the most severe first."""
        differences = self._differences
        changes = differences.in_spec + differences.in_python
        if self.new.package.has_models:
            changes += self.retyped
            changes += lost_inline_classes(self.old.plan, self.new.plan, differences.in_spec)
        rows = self._rows(changes, self.old.plan)

        old_folder = self.old.package.out
        new_folder = self.new.package.out
        if old_folder.resolve() != new_folder.resolve():
            detail = f"It moves from {display(old_folder)} to {display(new_folder)}."
            rows.insert(0, package_change(detail))
        return rows

    @cached_property
    def retyped(self) -> list[Change]:
        """The attributes that take another class, although their data is the same."""
        reported = set()
        for change in self._differences.in_spec:
            # A type that is replaced has a row already. One that only got "wider" or "narrower"
            # has that word as its `case`, and its row does not tell of the new class.
            if change.id == "type-changed" and change.case == "":
                reported.add(str(change.subject))
        retyped = self._differences.retyped
        return [change for change in retyped if str(change.subject) not in reported]

    def within_package(self) -> tuple[list[ChangeRow], list[str]]:
        """Return the changes to what the package includes, and a remark if there are others."""
        rows = self.changes
        # With `patched-spec`, the package's users get the whole spec.
        if not self.new.package.include or self.new.package.patched_spec:
            return rows, []

        included = [row for row in rows if self._is_included(row.change)]
        left_out = len(rows) - len(included)
        if not left_out:
            return included, []
        return included, [f"Not counted: {counted(left_out, 'change')} outside `include`."]

    def _is_included(self, change: Change) -> bool:
        subject = change.subject
        # A change to the Python API alone can only be about something that the package has.
        is_python_only = not change.site.keys
        if is_python_only:
            return True
        if subject.schema in self.old.plan.schemas or subject.schema in self.new.plan.schemas:
            return True
        if not self._included_operations.isdisjoint(subject.operations):
            return True
        # Servers and security schemes concern every method.
        is_about_whole_api = not (subject.schema or subject.path or subject.operations)
        return is_about_whole_api and self.new.package.api

    @cached_property
    def _included_operations(self) -> set[str]:
        operations = self.old.plan.operations + self.new.plan.operations
        return {operation.label for operation in operations}

    @cached_property
    def _differences(self) -> _Differences:
        """Every difference. Comparing the specs takes longest, so a second core does that."""
        # Whatever the new spec has read or planned, the old one reuses where it is the same.
        _ = self.new.spec.operations  # This fills the cache that `reuse_from` draws on.
        self.old.spec.reuse_from(self.new.spec)
        is_large = len(self.old.spec.operations) >= _OPERATIONS_WORTH_A_FORK

        with Worker(self._compare_specs, is_worthwhile=is_large) as worker:
            worker.begin()
            new_plan = self.new.plan
            # Planning has read the new spec's schemas, so there is more to reuse now.
            self.old.spec.reuse_from(self.new.spec)
            old_plan = self.old.plan

            in_python = [*model_changes(old_plan, new_plan), *method_changes(old_plan, new_plan)]
            retyped = list(retyped_attributes(old_plan, new_plan))
            if is_large:
                # The rows will need this, and the process would otherwise only wait for the worker.
                self._new_usage.prepare()
            return _Differences(worker.result(), in_python, retyped)

    def _compare_specs(self) -> list[Change]:
        return compare_specs(self.old.spec, self.new.spec, self._action_for)

    @cached_property
    def _old_usage(self) -> Usage:
        return Usage(self.old.spec)

    @cached_property
    def _new_usage(self) -> Usage:
        return Usage(self.new.spec)

    @cached_property
    def _attribution(self) -> Attribution:
        """The finder of causes, which considers only the actions that differ between the builds."""
        removed = []
        added_or_changed = []
        for row in self.actions:
            if row.edit == "removed":
                removed.append(row.result)
            elif row.edit in ("added", "changed"):
                added_or_changed.append(row.result)
        # `Attribution` blames the last action on a value, and should prefer one that still exists.
        edited = removed + added_or_changed

        # Changing an action undoes the edits of its old version, so those are credited to it too.
        by_target = {result.action.target.text: result.action for result in edited}
        former_effects = []
        for before in self.old.outcomes:
            successor = by_target.get(before.action.target.text)
            if successor:
                former_effects.append(before._replace(action=successor))
        return Attribution(former_effects + edited)

    def _action_for(self, change: Change) -> Action | None:
        # If upstream moved too, an edit nearby is no sign that an action is the cause.
        return self._attribution.action_for(change, accept_nearby=self.is_same_upstream)

    def _rows(self, changes: Sequence[Change], old_plan: Plan | None) -> list[ChangeRow]:
        losses = Losses(self.old.spec, changes)
        rows = [self._row(change, old_plan, losses) for change in changes]
        return sorted(rows, key=lambda row: LEVELS.index(row.level), reverse=True)

    def _row(self, change: Change, old_plan: Plan | None, losses: Losses) -> ChangeRow:
        subject = change.subject
        is_schema_gone = (
            subject.schema is not None and subject.schema not in self.new.spec.raw_schemas
        )
        usage = self._old_usage if is_schema_gone else self._new_usage

        rule = RULES[change.id, change.case]
        level = rule.level
        # Some levels depend on whether a client sends or receives the subject. Finding that out
        # takes reading every operation, so it is done only for those.
        if rule.only_sent or rule.only_received:
            level = rule.level_for(usage.of(subject).use)

        old_name = python_name(old_plan, subject) if old_plan else None
        new_name = python_name(self.new.plan, subject)
        if change.id == "property-removed" and old_name:
            # The attribute is gone, so whatever the new plan finds there is something else.
            new_name = None

        return ChangeRow(
            change,
            level,
            reach=partial(usage.of, subject),
            old_python=old_name,
            new_python=new_name,
            action=self._action_for(change),
            lost_with=partial(losses.api_of, change),
        )

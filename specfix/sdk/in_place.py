"""A build for an installed SDK: which action each correction, or each refusal, comes from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from specfix.errors import Notice, Place, Problem
from specfix.sdk.corrections import Correction, Planner, Refusal, plan_corrections
from specfix.spec.sdk import Sdk

if TYPE_CHECKING:
    from specfix.overlay import Action
    from specfix.pipeline.build import Build

_POSSIBLE = {
    *("property-became-optional", "nullable-added", "enum-value-added", "enum-removed"),
    *("bound-loosened", "description-changed"),
}
_NEXT_STEP = "Remove the action, or generate whole models from the API's spec."


@dataclass(frozen=True)
class InPlace:
    """What a build's overlays mean for the classes of its SDK."""

    build: Build
    sdk: Sdk

    @property
    def corrections(self) -> list[Correction]:
        """What the generated package will do."""
        return self._planned[0]

    def notices(self) -> list[Notice]:
        """An error at each action whose change cannot be made in place, or else any warnings."""
        problems = [problem for each in self._planned[1] for problem in self._problems(each)]
        for row in self.build.corrections:
            if row.change.subject.schema is None and row.level != "docs" and row.action:
                message = f"This action changes {row.change.subject}, which is not a model."
                problems.append(Problem(row.action.place, message, _NEXT_STEP))
        errors = [problem.as_error("not-in-place") for problem in dict.fromkeys(problems)]
        return errors or [each.as_warning("no-effect") for each in dict.fromkeys(self._idle())]

    def actions_on(self, schema: str, key: str) -> list[Action]:
        """The actions that changed a property, or with no key, the class itself."""
        return list(dict.fromkeys(action for action, _ in self._causes(schema, key)))

    def retired_by(self, today: InPlace) -> set[Action]:
        """The actions whose every correction is one that today's SDK does not need."""
        planner = Planner(today.build.upstream.spec, today.sdk)
        needed: set[Action] = set()
        seen: set[Action] = set()
        for correction in self.corrections:
            actions = self.actions_on(correction.origin, correction.key)
            seen.update(actions)
            if not planner.has_caught_up(correction, self.build.spec[correction.schema]):
                needed.update(actions)
        return seen - needed

    @cached_property
    def _planned(self) -> tuple[list[Correction], list[Refusal]]:
        return plan_corrections(self.build.upstream.spec, self.build.spec, self.sdk)

    def _idle(self) -> Iterator[Problem]:
        """The actions that change the spec in a way that means nothing to the SDK."""
        used = {a for each in self.corrections for a in self.actions_on(each.origin, each.key)}
        for row in self.build.corrections:
            if row.action and row.action not in used and row.level != "docs":
                message = f"The action on {row.change.subject} changes nothing in the SDK."
                yield Problem(
                    row.action.place, message, "If a crash remains, it has another cause."
                )

    def _problems(self, refusal: Refusal) -> Iterator[Problem]:
        causes = list(self._causes(refusal.schema, refusal.key))
        suspects = [action for action, change in causes if change not in _POSSIBLE]
        places = [
            action.place for action in suspects or self.actions_on(refusal.schema, refusal.key)
        ]
        subject = f"{refusal.schema}.{refusal.key}".rstrip(".")
        message = f"The action on {subject} {refusal.what}, which cannot be done in place."
        for place in places or [Place(self.build.spec.name)]:
            yield Problem(place, message, _NEXT_STEP)

    def _causes(self, schema: str, key: str) -> Iterator[tuple[Action, str]]:
        """Each action with the id of its change, or with none if only its edits show it."""
        is_model = schema in self.sdk.classes and self.sdk.classes[schema].kind == "model"
        path = (key,) if key and is_model else ()
        told = set()
        for row in self.build.corrections:
            subject = row.change.subject
            if (
                row.action
                and subject.schema == schema
                and (subject.path[:1] == path or not is_model)
            ):
                told.add(row.action)
                yield row.action, row.change.id
        home = ("components", "schemas", schema, *(("properties", key) if path else ()))
        for outcome in self.build.outcomes if path or not told else ():
            is_there = any(edit.location[: len(home)] == home for edit in outcome.edits)
            if is_there and outcome.action not in told:
                yield outcome.action, ""

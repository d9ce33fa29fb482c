"""Correcting an installed SDK in place: which action causes each correction or refusal.

A correction is a change that the generated package makes to one of the SDK's own classes at run
time. A refusal is a change to the spec that cannot be made in that way. Both name a
class by its `schema`, and a property by its `key`, which is `WHOLE_CLASS` for the class itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from specfix.diff.change import Change
from specfix.diff.rules import Level
from specfix.document import Location
from specfix.errors import Notice, Place, Problem
from specfix.overlay import Action, ActionResult
from specfix.sdk.corrections import (
    WHOLE_CLASS,
    Correction,
    CorrectionPlan,
    Planner,
    Refusal,
    plan_corrections,
)
from specfix.spec import Spec
from specfix.spec.sdk import Sdk

_ALWAYS_POSSIBLE = {
    "property-became-optional",
    "nullable-added",
    "enum-value-added",
    "enum-removed",
    "bound-loosened",
    "description-changed",
}
"""An action that only makes changes with these ids is not the likely cause of a refusal."""
_NEXT_STEP = "Remove the action, or generate whole models from the API's spec."


class Effect(NamedTuple):
    """A change that an action makes to the SDK's spec."""

    action: Action
    change: Change
    level: Level


class _Cause(NamedTuple):
    """An action that changed a class or a property, and the id of that change."""

    action: Action
    change_id: str
    """This is empty if the diff shows no change, and only the action's edits point to it."""


@dataclass(frozen=True)
class InPlace:
    """What some overlays mean for the classes of an SDK."""

    sdk: Sdk
    upstream: Spec
    corrected: Spec
    outcomes: Sequence[ActionResult]
    effects: Sequence[Effect]

    @property
    def corrections(self) -> list[Correction]:
        """What the generated package will do to the SDK."""
        return self._plan.corrections

    def notices(self) -> list[Notice]:
        """Return an error at each action whose change cannot be made in place.

        If there is no such action, return a warning at each action that has no effect on the SDK.
        """
        impossible = dict.fromkeys(self._impossible_actions())
        if impossible:
            return [problem.as_error("not-in-place") for problem in impossible]
        ineffective = dict.fromkeys(self._ineffective_actions())
        return [problem.as_warning("no-effect") for problem in ineffective]

    def actions_on(self, schema: str, key: str) -> list[Action]:
        """Return the actions that changed a property, or the class if `key` is WHOLE_CLASS."""
        actions = [cause.action for cause in self._causes(schema, key)]
        return list(dict.fromkeys(actions))

    def retired_by(self, newer_spec: Spec, newer_sdk: Sdk) -> set[Action]:
        """Return the actions whose corrections are all unnecessary in a newer SDK."""
        planner = Planner(newer_spec, newer_sdk)
        used: set[Action] = set()
        still_needed: set[Action] = set()
        for correction in self.corrections:
            actions = self.actions_on(correction.origin, correction.key)
            used.update(actions)
            if not planner.has_caught_up(correction, self.corrected[correction.schema]):
                still_needed.update(actions)
        return used - still_needed

    @cached_property
    def _plan(self) -> CorrectionPlan:
        return plan_corrections(self.upstream, self.corrected, self.sdk)

    def _impossible_actions(self) -> Iterator[Problem]:
        for refusal in self._plan.refusals:
            subject = f"{refusal.schema}.{refusal.key}".rstrip(".")
            message = f"The action on {subject} {refusal.what}, which cannot be done in place."
            for place in self._places_to_blame(refusal):
                yield Problem(place, message, _NEXT_STEP)

        for effect in self.effects:
            if effect.change.subject.schema is None and effect.level != "docs":
                message = f"This action changes {effect.change.subject}, which is not a model."
                yield Problem(effect.action.place, message, _NEXT_STEP)

    def _ineffective_actions(self) -> Iterator[Problem]:
        used: set[Action] = set()
        for correction in self.corrections:
            used.update(self.actions_on(correction.origin, correction.key))

        for effect in self.effects:
            if effect.action not in used and effect.level != "docs":
                message = f"The action on {effect.change.subject} changes nothing in the SDK."
                next_step = "If a crash remains, it has another cause."
                yield Problem(effect.action.place, message, next_step)

    def _places_to_blame(self, refusal: Refusal) -> list[Place]:
        causes = self._causes(refusal.schema, refusal.key)
        if not causes:
            return [Place(self.corrected.name)]
        suspects = [cause for cause in causes if cause.change_id not in _ALWAYS_POSSIBLE]
        return [cause.action.place for cause in suspects or causes]

    def _causes(self, schema: str, key: str) -> list[_Cause]:
        """Return the causes of the changes to a property, or to a class for WHOLE_CLASS."""
        class_location = ("components", "schemas", schema)
        effects = [effect for effect in self.effects if effect.change.subject.schema == schema]
        is_model = schema in self.sdk.classes and self.sdk.classes[schema].kind == "model"

        # The path of a change leads from its schema to the part that changed.
        if is_model and key != WHOLE_CLASS:
            on_property = [effect for effect in effects if effect.change.subject.path[:1] == (key,)]
            causes = _causes_of(on_property)
            return causes + self._other_editors((*class_location, "properties", key), causes)

        # For a model, only the changes to the class itself count here. Any other class, such as an
        # enum, is corrected as a whole, so all its changes count.
        if is_model:
            effects = [effect for effect in effects if not effect.change.subject.path]
        # The edits within a class include those of all its properties, so they are a last resort.
        return _causes_of(effects) or self._other_editors(class_location, known=[])

    def _other_editors(self, location: Location, known: list[_Cause]) -> list[_Cause]:
        """Return the actions that edited something within a location, except the `known` ones."""
        known_actions = {cause.action for cause in known}
        causes = []
        for result in self.outcomes:
            if result.action not in known_actions and _edits_within(result, location):
                causes.append(_Cause(result.action, change_id=""))
        return causes


def _causes_of(effects: list[Effect]) -> list[_Cause]:
    return [_Cause(effect.action, effect.change.id) for effect in effects]


def _edits_within(result: ActionResult, location: Location) -> bool:
    return any(edit.location[: len(location)] == location for edit in result.edits)

"""Planning the deletion of the actions that upstream has made redundant: they change nothing."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.document import Document, parse
from specfix.files import identity, real_path
from specfix.overlay import Action, Outcome, parse_overlay
from specfix.overlay.authoring import without_actions
from specfix.pipeline.build import Build


class TrimmedOverlay(NamedTuple):
    """An overlay that loses some actions."""

    path: Path
    deleted: set[int]
    """The indexes of the actions to delete, in the file as it is now."""
    document: Document
    """The overlay as it will be."""


class Retirement(NamedTuple):
    """The redundant actions of a project, and what becomes of their overlays."""

    overlays: dict[str, TrimmedOverlay]
    """The overlays that are to change, by name."""
    undeletable: list[Action]
    """Redundant actions that cannot be deleted without disturbing their file."""

    def deletes(self, action: Action) -> bool:
        """Return whether an action is to be deleted."""
        overlay = self.overlays.get(action.overlay.name)
        return overlay is not None and action.index in overlay.deleted

    def applied_to(self, build: Build) -> Build:
        """Return the same build, with the overlays as they will be."""
        present = build.overlays.actions
        if not any(self.deletes(action) for action in present):
            return build

        actions: list[Action] = []
        for name in build.overlays.folders:
            if name in self.overlays:
                actions += parse_overlay(self.overlays[name].document)
            else:
                actions += [action for action in present if action.overlay.name == name]
        return replace(build, overlays=replace(build.overlays, actions=tuple(actions)))


class _ActionKey(NamedTuple):
    """Identifies an action, even if two packages know its file by two names."""

    file: Hashable
    number: int
    """The action's index in its file."""


class _EditableOverlay(NamedTuple):
    path: Path
    actions: list[Action]


def plan_retirement(updated: Sequence[Build], others: Sequence[Build]) -> Retirement:
    """Find the actions that are redundant in the `updated` builds, and that no build needs.

    `others` are the project's remaining builds, which may share an overlay with those.
    """
    needed = _actions_with(("applied", "broken"), [*updated, *others])
    redundant = _actions_with(("redundant",), updated) - needed

    overlays = {}
    undeletable = []
    for name, (path, own_actions) in _editable_overlays(updated).items():
        file = identity(path)
        actions = [action for action in own_actions if (file, action.index) in redundant]
        if not actions:
            continue

        indexes = {action.index for action in actions}
        text = without_actions(actions[0].overlay, indexes)
        if text is None:
            undeletable += actions
        else:
            overlays[name] = TrimmedOverlay(path, indexes, parse(text.encode(), name))
    return Retirement(overlays, undeletable)


def _actions_with(outcomes: Sequence[Outcome], builds: Sequence[Build]) -> set[_ActionKey]:
    """Return the actions that have one of these outcomes in any of the builds."""
    keys = set()
    for build in builds:
        files = {name: identity(path) for name, path in _real_paths(build).items()}
        for result in build.outcomes:
            if result.outcome in outcomes:
                keys.add(_ActionKey(files[result.action.overlay.name], result.action.index))
    return keys


def _editable_overlays(builds: Sequence[Build]) -> dict[str, _EditableOverlay]:
    """Return the overlays within the project, by name. Other projects may share those outside."""
    overlays: dict[str, _EditableOverlay] = {}
    for build in builds:
        paths = _real_paths(build)
        root = real_path(build.package.root)
        for action in build.overlays.actions:
            name = action.overlay.name
            if action.is_builtin or not paths[name].is_relative_to(root):
                continue
            if name not in overlays:
                overlays[name] = _EditableOverlay(paths[name], [])
            overlays[name].actions.append(action)
    return overlays


def _real_paths(build: Build) -> dict[str, Path]:
    return {name: real_path(build.overlays.path_of(name)) for name in build.overlays.folders}

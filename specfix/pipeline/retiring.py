"""The project's own actions that upstream has made redundant, and its overlays without them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.document import Document, parse
from specfix.files import identity, real_path
from specfix.overlay import Action, Outcome, parse_overlay
from specfix.overlay.authoring import without_actions
from specfix.pipeline.build import Build


class Retirement(NamedTuple):
    """By their names, the overlays that are to change."""

    overlays: dict[str, Document]
    """As they will be."""
    paths: dict[str, Path]
    indexes: dict[str, set[int]]
    stuck: list[Action]
    """Redundant actions that cannot be deleted without disturbing their file."""

    def takes(self, action: Action) -> bool:
        """Whether an action is deleted."""
        return action.index in self.indexes.get(action.overlay.name, ())

    def applied_to(self, build: Build) -> Build:
        """The same build, with the overlays as they will be."""
        if not any(map(self.takes, build.overlays.actions)):
            return build
        actions: list[Action] = []
        for name in build.overlays.folders:
            own = [each for each in build.overlays.actions if each.overlay.name == name]
            actions += parse_overlay(self.overlays[name]) if name in self.overlays else own
        return replace(build, overlays=replace(build.overlays, actions=tuple(actions)))


def retirement(updated: Sequence[Build], others: Sequence[Build]) -> Retirement:
    """An action stays if any package of the project still needs it, under any name of its file."""
    needed = set()
    for build in (*updated, *others):
        needed |= _actions_with(build, ("applied", "broken"))
    redundant = set()
    for build in updated:
        redundant |= _actions_with(build, ("redundant",)) - needed
    found = Retirement({}, {}, {}, [])
    for name, (path, own) in _editable(updated).items():
        file = identity(path)
        actions = [action for action in own if (file, action.index) in redundant]
        if not actions:
            continue
        indexes = {action.index for action in actions}
        if (text := without_actions(actions[0].overlay, indexes)) is None:
            found.stuck.extend(actions)
        else:
            found.overlays[name] = parse(text.encode(), name)
            found.paths[name], found.indexes[name] = path, indexes
    return found


def _actions_with(build: Build, outcomes: Sequence[Outcome]) -> set[tuple[Hashable, int]]:
    """The file and the index of each action that has one of these outcomes."""
    files = {name: identity(_path_of(build, name)) for name in build.overlays.folders}
    actions = (result.action for result in build.outcomes if result.outcome in outcomes)
    return {(files[action.overlay.name], action.index) for action in actions}


def _editable(builds: Sequence[Build]) -> Mapping[str, tuple[Path, list[Action]]]:
    """The actions by overlay. One outside the project's folder may serve other projects too."""
    found: dict[str, tuple[Path, list[Action]]] = {}
    for build in builds:
        paths = {name: _path_of(build, name) for name in build.overlays.folders}
        root = real_path(build.package.root)
        for action in build.overlays.actions:
            path = paths[action.overlay.name]
            if not action.is_builtin and path.is_relative_to(root):
                found.setdefault(action.overlay.name, (path, []))[1].append(action)
    return found


def _path_of(build: Build, name: str) -> Path:
    return real_path(build.overlays.folders[name] / Path(name).name)

"""The project's own actions that upstream has made redundant, and its overlays without them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.build.build import Build
from specfix.document import Document, parse
from specfix.overlay import Action, parse_overlay
from specfix.overlay.authoring import without_actions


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
    """An action stays if any package of the project still needs it."""
    outcomes = [each for build in (*updated, *others) for each in build.outcomes]
    needed = {
        _key(each.action) for each in outcomes if each.outcome not in ("redundant", "skipped")
    }
    found = Retirement({}, {}, {}, [])
    for name, (path, actions) in _redundant(updated).items():
        if not (actions := [each for each in actions if _key(each) not in needed]):
            continue
        indexes = {each.index for each in actions}
        if (text := without_actions(actions[0].overlay, indexes)) is None:
            found.stuck.extend(actions)
        else:
            found.overlays[name] = parse(text.encode(), name)
            found.paths[name], found.indexes[name] = path, indexes
    return found


def _redundant(builds: Sequence[Build]) -> Mapping[str, tuple[Path, list[Action]]]:
    """By overlay. One outside the project's folder may serve other projects too."""
    found: dict[str, tuple[Path, list[Action]]] = {}
    for build in builds:
        for action in (each.action for each in build.outcomes if each.outcome == "redundant"):
            name = action.overlay.name
            path = (build.overlays.folders[name] / Path(name).name).resolve()
            if not action.is_builtin and path.is_relative_to(build.package.root.resolve()):
                found.setdefault(name, (path, []))[1].append(action)
    return found


def _key(action: Action) -> tuple[str, int]:
    return action.overlay.name, action.index

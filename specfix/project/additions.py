"""Adds actions to an overlay file, and their evidence beside it."""

import os
from pathlib import Path

from specfix.document import Document, Json, canonical, dump, list_at, mapping_at, parse, syntax_for
from specfix.errors import counted
from specfix.files import (
    decompress_within_limit,
    display,
    has_content,
    is_stream,
    read_bytes,
    stored_bytes,
)
from specfix.overlay import parse_overlay
from specfix.overlay.authoring import new_overlay, with_actions
from specfix.project.writing import Batch


def add_actions(
    batch: Batch, path: Path, title: str, actions: list[Json], repeats_are_needed: bool = False
) -> str:
    """Adds actions to an overlay file, which may be new. Returns a message for the user.

    An action that the overlay already has is left out, unless `repeats_are_needed`. A caller
    sets that if it has applied the overlay, and found each action to be needed even so.
    """
    name = display(path)
    nothing_to_add = f"There is no action to add to {name}."
    if not actions:
        return nothing_to_add

    stored = None if is_stream(path) else stored_bytes(path)
    content = decompress_within_limit(stored or b"", name)
    if content.strip():
        overlay = parse(content, name)
        present = _actions_in(overlay)
        if not repeats_are_needed:
            effects = [effect_of(action) for action in present]
            actions = [action for action in actions if effect_of(action) not in effects]
        if not actions:
            return nothing_to_add
        text = with_line_ends_of(content, with_actions(overlay, _made_distinct(actions, present)))
    else:
        text = new_overlay(title, _made_distinct(actions, []), syntax_for(path, "yaml"))

    batch.edit(path, stored, text.encode())
    return f"Wrote {counted(len(actions), 'action')} to {name}."


def effect_of(action: Json) -> Json:
    """Returns a key for comparing raw actions by what they do, ignoring their descriptions."""
    return [action.get(key) for key in ("target", "update", "remove", "copy")]


def with_line_ends_of(content: bytes, text: str) -> str:
    """Returns a file's new text, with the line ends that the file has."""
    if b"\r\n" in content:
        return text.replace("\n", "\r\n")
    return text


def has_actions(path: Path) -> bool:
    """Whether a file is more than an empty overlay."""
    content = read_bytes(path)
    if not content.strip():
        return False
    return bool(list_at(parse(content, display(path)).data, "actions"))


def _actions_in(overlay: Document) -> list[Json]:
    """Returns an overlay's raw actions. Raises if it is invalid, but allows empty `actions`."""
    root = mapping_at(overlay.data)
    has_empty_actions = "actions" in root and root["actions"] in (None, [])
    if "overlay" in root and has_empty_actions:
        return []
    return [action.raw for action in parse_overlay(overlay)]


def _made_distinct(actions: list[Json], present: list[Json]) -> list[Json]:
    """Returns the actions, with a number in the description of each that repeats another.

    An action can be needed twice, but the standard forbids two that are equal.
    """
    seen = set(map(canonical, present))
    distinct_actions = []
    for action in actions:
        description = action.get("description", "")
        number = 1
        while canonical(action) in seen:
            number += 1
            action = action | {"description": f"{description} ({number})"}
        seen.add(canonical(action))
        distinct_actions.append(action)
    return distinct_actions


class EvidenceFolder:
    """The `evidence` folder beside an overlay. Existing files in it are never replaced.

    Evidence is a sample payload that shows why an action is needed.
    """

    def __init__(self, batch: Batch, overlay: Path) -> None:
        self._batch = batch
        self._folder = overlay.parent / "evidence"
        self._added: dict[Path, bytes] = {}

    def add(self, actions: list[Json], name: str, evidence: Json) -> list[Json]:
        """Writes a file of evidence. Returns the actions, which now name it."""
        content = dump(evidence, "json").encode()
        path = self._folder / f"{name}.json"
        number = 1
        while not self._store(path, content):
            number += 1
            path = self._folder / f"{name}-{number}.json"

        extension = {"x-specfix": {"evidence": f"evidence/{path.name}"}}
        return [action | extension for action in actions]

    def _store(self, path: Path, content: bytes) -> bool:
        """Writes a file unless there is one. Returns whether the file then has this content."""
        if path in self._added:
            return self._added[path] == content
        if os.path.lexists(path):
            return has_content(path, content)
        self._batch.edit(path, None, content)
        self._added[path] = content
        return True

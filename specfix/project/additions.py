"""New actions into an overlay file."""

import os
from itertools import chain, count
from pathlib import Path

from specfix.document import Json, canonical, dump, list_at, mapping_at, parse, syntax_for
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
    batch: Batch, path: Path, title: str, actions: list[Json], is_tried: bool = False
) -> str:
    """Write a new overlay, or add to an existing one what it does not have yet. Gives a remark.

    `is_tried` says that each action was found necessary on top of that overlay, so all are added.
    """
    stored = stored_bytes(path) if actions and not is_stream(path) else None
    content = decompress_within_limit(stored or b"", display(path))
    if content.strip():
        overlay = parse(content, display(path))
        root = mapping_at(overlay.data)
        is_blank = "overlay" in root and root.get("actions", 0) in (None, [])
        present = [each.raw for each in ([] if is_blank else parse_overlay(overlay))]
        effects = list(map(effect_of, present))
        actions = actions if is_tried else [a for a in actions if effect_of(a) not in effects]
        text = with_actions(overlay, _told_apart(actions, present)) if actions else ""
        text = with_line_ends_of(content, text)
    else:
        text = new_overlay(title, _told_apart(actions, []), syntax_for(path, "yaml"))
    if not actions:
        return f"There is no action to add to {display(path)}."
    batch.edit(path, stored, text.encode())
    return f"Wrote {counted(len(actions), 'action')} to {display(path)}."


def _told_apart(actions: list[Json], present: list[Json]) -> list[Json]:
    """An action can be needed twice, but the standard forbids two that are equal."""
    seen, distinct = set(map(canonical, present)), []
    for action in actions:
        unique, numbers = action, count(2)
        while canonical(unique) in seen:
            unique = action | {"description": f"{action.get('description', '')} ({next(numbers)})"}
        seen.add(canonical(unique))
        distinct.append(unique)
    return distinct


def with_line_ends_of(content: bytes, text: str) -> str:
    """A file's new text, with the line ends that the file has."""
    return text.replace("\n", "\r\n") if b"\r\n" in content else text


def has_actions(path: Path) -> bool:
    """Whether a file is more than an empty overlay."""
    content = read_bytes(path)
    return bool(content.strip() and list_at(parse(content, display(path)).data, "actions"))


class EvidenceFolder:
    """The files of evidence beside an overlay. None that is there is ever replaced."""

    def __init__(self, batch: Batch, overlay: Path) -> None:
        self._batch = batch
        self._folder = overlay.parent / "evidence"
        self._added: dict[Path, bytes] = {}

    def add(self, actions: list[Json], name: str, evidence: Json) -> list[Json]:
        """Write a file of evidence. Gives the actions, which now name it."""
        content = dump(evidence, "json").encode()
        for stem in chain([name], (f"{name}-{number}" for number in count(2))):
            path = self._folder / f"{stem}.json"
            if path not in self._added and not os.path.lexists(path):
                self._batch.edit(path, None, content)
                self._added[path] = content
            if self._added.get(path) == content or has_content(path, content):
                break
        named = {"x-specfix": {"evidence": f"evidence/{path.name}"}}
        return [action | named for action in actions]


def effect_of(action: Json) -> Json:
    """What a raw action does, without its reason: equal for two that do the same."""
    return [action.get(key) for key in ("target", "update", "remove", "copy")]

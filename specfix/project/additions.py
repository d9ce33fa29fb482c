"""New actions into an overlay file."""

from itertools import chain, count
from pathlib import Path

from specfix.document import Json, canonical, dump, list_at, parse, syntax_for
from specfix.errors import counted
from specfix.files import display, has_content, read_bytes
from specfix.overlay import parse_overlay
from specfix.overlay.authoring import new_overlay, with_actions
from specfix.project.writing import write_whole


def add_actions(path: Path, title: str, actions: list[Json], is_tried: bool = False) -> str:
    """Write a new overlay, or add to an existing one what it does not have yet. Gives a remark.

    `is_tried` says that each action was found necessary on top of that overlay, so all are added.
    """
    content = read_bytes(path) if actions and path.exists() else b""
    if content.strip():
        overlay = parse(content, display(path))
        is_blank = isinstance(overlay.data, dict) and overlay.data.get("actions", 0) in (None, [])
        present = [each.raw for each in ([] if is_blank else parse_overlay(overlay))]
        effects = list(map(effect_of, present))
        actions = actions if is_tried else [a for a in actions if effect_of(a) not in effects]
        text = with_actions(overlay, _told_apart(actions, present)) if actions else ""
        text = with_line_ends_of(content, text)
    else:
        text = new_overlay(title, _told_apart(actions, []), syntax_for(path, "yaml"))
    if not actions:
        return f"There is no action to add to {display(path)}."
    write_whole(path, text.encode())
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


def with_evidence(overlay: Path, actions: list[Json], name: str, evidence: Json) -> list[Json]:
    """Write a file of evidence beside an overlay. Gives the actions, which now name it."""
    content = dump(evidence, "json").encode()
    for stem in chain([name], (f"{name}-{number}" for number in count(2))):
        path = overlay.parent / "evidence" / f"{stem}.json"
        if not path.exists():
            write_whole(path, content)
        if has_content(path, content):
            break
    return [action | {"x-specfix": {"evidence": f"evidence/{path.name}"}} for action in actions]


def effect_of(action: Json) -> Json:
    """What a raw action does, without its reason: equal for two that do the same."""
    return [action.get(key) for key in ("target", "update", "remove", "copy")]

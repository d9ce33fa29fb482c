"""New actions into an overlay file."""

from pathlib import Path

from specfix.document import Json, parse, syntax_for
from specfix.errors import counted
from specfix.files import display, read_bytes
from specfix.overlay import parse_overlay
from specfix.overlay.authoring import new_overlay, with_actions
from specfix.project.writing import write_whole


def add_actions(path: Path, title: str, actions: list[Json]) -> str:
    """Write a new overlay, or add to an existing one what it does not have yet. Gives a remark."""
    content = read_bytes(path) if actions and path.exists() else b""
    if content.strip():
        overlay = parse(content, display(path))
        is_blank = isinstance(overlay.data, dict) and overlay.data.get("actions", 0) in (None, [])
        present = [effect_of(each.raw) for each in ([] if is_blank else parse_overlay(overlay))]
        actions = [action for action in actions if effect_of(action) not in present]
        text = with_actions(overlay, actions) if actions else ""
        if b"\r\n" in content:
            text = text.replace("\n", "\r\n")
    else:
        text = new_overlay(title, actions, syntax_for(path, "yaml"))
    if not actions:
        return f"There is no action to add to {display(path)}."
    write_whole(path, text.encode())
    return f"Wrote {counted(len(actions), 'action')} to {display(path)}."


def effect_of(action: Json) -> Json:
    """What a raw action does, without its reason: equal for two that do the same."""
    return [action.get(key) for key in ("target", "update", "remove", "copy")]

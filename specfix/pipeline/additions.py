"""New actions into an overlay file."""

from pathlib import Path

from specfix.document import Json, parse, syntax_for
from specfix.errors import counted
from specfix.overlay import parse_overlay
from specfix.overlay.authoring import new_overlay, with_actions
from specfix.pipeline.results import Result
from specfix.project.files import display, read_bytes, write_whole


def add_actions(path: Path, title: str, actions: list[Json], result: Result) -> None:
    """Write a new overlay, or add to an existing one what it does not have yet."""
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
    if actions:
        write_whole(path, text.encode())
        result.remarks.append(f"Wrote {counted(len(actions), 'action')} to {display(path)}.")
    else:
        result.remarks.append(f"There is no action to add to {display(path)}.")


def effect_of(action: Json) -> Json:
    return [action.get(key) for key in ("target", "update", "remove", "copy")]

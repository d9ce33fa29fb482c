"""Actions as the text of an overlay: a new one, or an existing one with its comments kept."""

import re
from textwrap import indent

from specfix.document import Document, Json, Syntax, dump, parse, same
from specfix.document.yaml_reader import yaml_marks
from specfix.errors import SpecfixError
from specfix.overlay.model import Action
from specfix.overlay.parse import parse_overlay


def new_overlay(title: str, actions: list[Json], syntax: Syntax = "yaml") -> str:
    """The text of an overlay file that holds these actions."""
    info = {"title": title, "version": "1.0.0"}
    return dump({"overlay": "1.1.0", "info": info, "actions": actions}, syntax)


def as_actions(actions: list[Json]) -> list[Action]:
    """Raw actions, ready to be tried before they are written."""
    return parse_overlay(parse(new_overlay("", actions, "json").encode(), "the new actions"))


def with_actions(overlay: Document, actions: list[Json]) -> str:
    """The overlay's text with actions added after its last one."""
    wanted = {**overlay.data, "actions": [*(overlay.data["actions"] or ()), *actions]}
    if overlay.syntax == "json":
        return dump(wanted, "json")
    text = _spliced(overlay, actions)
    try:
        is_sound = same(parse(text.encode(), overlay.name).data, wanted)
    except SpecfixError:
        is_sound = False
    if not is_sound:
        raise SpecfixError.at(
            overlay.place(("actions",)),
            "specfix cannot add to this list without disturbing the file.",
            "Write `actions` as a block list, one `-` a line, or name another file with --to.",
        )
    return text


def _spliced(overlay: Document, actions: list[Json]) -> str:
    lines = [line + "\n" for line in overlay.text.removesuffix("\n").split("\n")]
    marks = yaml_marks(overlay.text)
    start = marks[0, "actions"].line
    later = [mark.line - 1 for at, mark in marks.items() if len(at) == 2 and mark.line > start]
    later += [number for number in range(start, len(lines)) if lines[number].startswith("...")]
    end = min(later, default=len(lines))
    while end > start and re.match(r"\s*$|#", lines[end - 1]):
        end -= 1
    dashes = (re.match(r"( *)-\s", line) for line in lines[start:end])
    margin = next((dash[1] for dash in dashes if dash), "  ")
    lines[start - 1] = re.sub(r":\s*\[\s*\]", ":", lines[start - 1])
    return "".join([*lines[:end], indent(dump(actions, "yaml"), margin), *lines[end:]])

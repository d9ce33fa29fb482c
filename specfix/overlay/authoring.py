"""Actions as the text of an overlay: a new one, or an existing one with its comments kept."""

import re
from collections.abc import Set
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
    if not _reads_as(text, overlay.name, wanted):
        raise SpecfixError.at(
            overlay.place(("actions",)),
            "specfix cannot add to this list without disturbing the file.",
            "Write `actions` as a block list, one `-` a line, or name another file with --to.",
        )
    return text


def without_actions(overlay: Document, indexes: Set[int]) -> str | None:
    """The overlay's text without some actions, or None if they cannot be cut out cleanly."""
    actions = [each for index, each in enumerate(overlay.data["actions"]) if index not in indexes]
    wanted = {**overlay.data, "actions": actions}
    if overlay.syntax == "json":
        return dump(wanted, "json")
    text = _cut(overlay, indexes)
    return text if _reads_as(text, overlay.name, wanted) else None


def _reads_as(text: str, name: str, wanted: Json) -> bool:
    try:
        return same(parse(text.encode(), name).data, wanted)
    except SpecfixError:
        return False


def _lines_of(overlay: Document) -> list[str]:
    return [line + "\n" for line in overlay.text.removesuffix("\n").split("\n")]


def _cut(overlay: Document, indexes: Set[int]) -> str:
    """Comments between actions stay. Those within a deleted action go with it."""
    lines = _lines_of(overlay)
    marks = yaml_marks(overlay.text)
    for index in sorted(indexes, reverse=True):
        start = marks[0, "actions", index].line - 1
        while start and not re.match(r" *-(\s|$)", lines[start]):
            start -= 1
        margin, end = len(lines[start]) - len(lines[start].lstrip(" ")), start + 1
        for number in range(start + 1, len(lines)):
            if lines[number].startswith(" " * (margin + 1)) and lines[number].strip():
                end = number + 1
            elif not re.match(r"\s*(#|$)", lines[number]):
                break
        is_spaced = not lines[start - 1].strip() and not "".join(lines[end : end + 1]).strip()
        del lines[start - 1 if is_spaced else start : end]
    is_emptied = len(indexes) == len(overlay.data["actions"])
    if is_emptied and (at := marks[0, "actions"].line) <= len(lines):
        lines[at - 1] = lines[at - 1].replace(":", ": []", 1)
    return "".join(lines)


def _spliced(overlay: Document, actions: list[Json]) -> str:
    lines = _lines_of(overlay)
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

"""Actions as the text of an overlay: a new one, or an existing one with its comments kept.

YAML is edited line by line. The result is then parsed, to check that it means what it should.
Lines are counted from 0 here.
"""

import re
from collections.abc import Set
from textwrap import indent

from specfix.document import Document, Json, Syntax, dump, parse, same
from specfix.errors import SpecfixError
from specfix.overlay.model import Action
from specfix.overlay.parse import parse_overlay

_LIST_ITEM = re.compile(r"(?P<margin> *)-\s")
_BLANK_OR_COMMENT = re.compile(r"\s*(#|$)")
_END_OF_YAML_DOCUMENT = "..."
_EMPTY_LIST = re.compile(r":\s*\[\s*\]")


def new_overlay(title: str, actions: list[Json], syntax: Syntax = "yaml") -> str:
    """The text of an overlay file that holds these actions."""
    info = {"title": title, "version": "1.0.0"}
    return dump({"overlay": "1.1.0", "info": info, "actions": actions}, syntax)


def as_actions(actions: list[Json]) -> list[Action]:
    """Parse raw actions, so that they can be tried before they are written."""
    text = new_overlay("", actions, "json")
    return parse_overlay(parse(text.encode(), "the new actions"))


def with_actions(overlay: Document, actions: list[Json]) -> str:
    """The overlay's text with actions added after its last one."""
    old_actions = overlay.data["actions"] or []
    wanted = {**overlay.data, "actions": [*old_actions, *actions]}
    if overlay.syntax == "json":
        return dump(wanted, "json")

    text = _append_to_yaml(overlay, actions)
    if not _reads_as(text, overlay.name, wanted):
        raise SpecfixError.at(
            overlay.place(("actions",)),
            "specfix cannot add to this list without disturbing the file.",
            "Write `actions` as a block list, one `-` a line, or name another file with --to.",
        )
    return text


def without_actions(overlay: Document, indexes: Set[int]) -> str | None:
    """The overlay's text without some actions, or None if they cannot be cut out cleanly."""
    kept_actions = []
    for index, action in enumerate(overlay.data["actions"]):
        if index not in indexes:
            kept_actions.append(action)
    wanted = {**overlay.data, "actions": kept_actions}
    if overlay.syntax == "json":
        return dump(wanted, "json")

    text = _cut_from_yaml(overlay, indexes)
    if not _reads_as(text, overlay.name, wanted):
        return None
    return text


def _reads_as(text: str, name: str, wanted: Json) -> bool:
    try:
        return same(parse(text.encode(), name).data, wanted)
    except SpecfixError:
        return False


def _append_to_yaml(overlay: Document, actions: list[Json]) -> str:
    lines = _lines_of(overlay)
    key_line = _line_of(overlay, "actions")
    end = _end_of_actions(overlay, lines)

    # New actions are indented like the first that is there, or else by two spaces.
    margin = "  "
    for line in lines[key_line + 1 : end]:
        item = _LIST_ITEM.match(line)
        if item:
            margin = item["margin"]
            break

    # `actions: []` becomes `actions:`, so that a block list can follow.
    lines[key_line] = _EMPTY_LIST.sub(":", lines[key_line])
    lines.insert(end, indent(dump(actions, "yaml"), margin))
    return "".join(lines)


def _end_of_actions(overlay: Document, lines: list[str]) -> int:
    """The line after the last action."""
    start = _line_of(overlay, "actions") + 1
    key_lines = {_line_of(overlay, key) for key in overlay.data}

    # The list ends at the next key of the overlay, or at the end of the document.
    end = start
    while end < len(lines):
        if end in key_lines or lines[end].startswith(_END_OF_YAML_DOCUMENT):
            break
        end += 1

    # Blank lines, and comments that are not indented, belong to what follows.
    while end > start and (lines[end - 1].isspace() or lines[end - 1].startswith("#")):
        end -= 1
    return end


def _cut_from_yaml(overlay: Document, indexes: Set[int]) -> str:
    """The text without some actions and the comments within them. Other comments stay."""
    lines = _lines_of(overlay)
    for index in sorted(indexes, reverse=True):
        # The dash may stand on a line of its own, before the action's first key.
        start = _line_of(overlay, "actions", index)
        while start > 0 and not _LIST_ITEM.match(lines[start]):
            start -= 1
        end = _end_of_item(lines, start)

        # Of the blank lines on both sides of an action, one is enough.
        is_blank_after = end >= len(lines) or lines[end].isspace()
        if lines[start - 1].isspace() and is_blank_after:
            start -= 1
        del lines[start:end]

    key_line = _line_of(overlay, "actions")
    is_emptied = len(indexes) == len(overlay.data["actions"])
    # With a flow list, the cut may have taken the key's line too. The caller refuses that result.
    if is_emptied and key_line < len(lines):
        lines[key_line] = lines[key_line].replace(":", ": []", 1)
    return "".join(lines)


def _end_of_item(lines: list[str], start: int) -> int:
    """The line after the list item whose dash is on the line `start`."""
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if _margin_of(line) > _margin_of(lines[start]) and not line.isspace():
            end = number + 1
        elif not _BLANK_OR_COMMENT.match(line):
            break
    return end


def _margin_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _lines_of(overlay: Document) -> list[str]:
    """The overlay's lines, each with a line end."""
    # `splitlines` would also split at characters that end no line in YAML.
    return [line + "\n" for line in overlay.text.removesuffix("\n").split("\n")]


def _line_of(overlay: Document, *location: str | int) -> int:
    line = overlay.place(location).line
    assert line is not None
    return line - 1

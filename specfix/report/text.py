"""Reports for a terminal, or as plain lines for a pipe or a log."""

import re
from collections.abc import Iterable
from textwrap import wrap
from typing import NamedTuple

import typer

from specfix.errors import shorten
from specfix.escaping import printable
from specfix.report.blocks import (
    Block,
    Cell,
    Command,
    Heading,
    Mark,
    Row,
    Table,
    spans,
    without_empty_columns,
)

_MAX_MINOR_ROWS = 8
_MAX_MAJOR_ROWS = 50
_MAX_COLUMN_WIDTH = 64
_MAX_SPAN_LENGTH = 400
_MIN_WIDTH = 20
_INDENT = "  "
_START_OF_A_COMMAND = re.compile(
    r"""
      ^\s* : (?= : )              # GitHub's runners run a line that begins with `::`.
    | \#\# (?= (?:vso)? \[ )      # They and Azure's run `##[` or `##vso[` anywhere in a line.
    """,
    re.VERBOSE,
)
_COLOURS = {
    "breaking": "red",
    "broken": "red",
    "error": "red",
    "required-missing": "red",
    "wrong-type": "red",
    "caution": "yellow",
    "safe": "green",
    "applied": "green",
    "redundant": "cyan",
    "docs": "bright_black",
    "skipped": "bright_black",
}


class _Style(NamedTuple):
    is_brief: bool
    in_colour: bool
    width: int | None


def inert(line: str) -> str:
    """The line in a form that no terminal and no CI runner takes for a command.

    Control characters are made printable, and a space is put into `::` or `##[`.
    """
    return _START_OF_A_COMMAND.sub(r"\g<0> ", printable(line))


def as_text(blocks: Iterable[Block], is_brief: bool, in_colour: bool, width: int | None) -> str:
    """The report for `--format text`. Without a `width`, no line is broken."""
    style = _Style(is_brief, in_colour, width)
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            lines += _table_lines(block, style)
        elif isinstance(block, Heading):
            if lines:
                lines.append("")
            lines += _heading_lines(block, style)
        elif isinstance(block, Command):
            # It is not broken, so that it can be copied.
            lines.append(inert(_INDENT + block.text))
        else:
            lines += _wrapped(block.text, width)
    return "".join(f"{line}\n" for line in lines)


def _wrapped(text: str, width: int | None, indent: str = "") -> list[str]:
    text = inert(indent + text)
    if width is None or len(text) <= width:
        return [text]
    # One column is kept free, since `inert` may add a space to a wrapped line.
    room = max(width - 1, _MIN_WIDTH)
    lines = wrap(text, room, subsequent_indent=indent * 2, break_on_hyphens=False)
    return list(map(inert, lines))


def _heading_lines(heading: Heading, style: _Style) -> list[str]:
    lines = _wrapped(heading.text, style.width)
    if style.in_colour:
        return [typer.style(line, bold=True) for line in lines]
    return lines


def _table_lines(table: Table, style: _Style) -> list[str]:
    if not table.rows:
        return []
    lines = []
    shown = table.rows
    if table.title:
        lines.append(_title(table, style))
        if style.is_brief:
            shown = table.rows[: _MAX_MINOR_ROWS if table.is_minor else _MAX_MAJOR_ROWS]

    lines += _row_lines(without_empty_columns(table._replace(rows=shown)).rows, style)
    if len(shown) < len(table.rows):
        lines.append(f"{_INDENT}and {len(table.rows) - len(shown):,} more, which --verbose lists")
    return lines


def _title(table: Table, style: _Style) -> str:
    if not style.in_colour:
        return table.title
    first_word = table.title.split()[0].lower()
    return typer.style(table.title, fg=_COLOURS.get(first_word), bold=True)


def _row_lines(rows: list[Row], style: _Style) -> list[str]:
    texts_by_row = [list(map(_cell_text, row)) for row in rows]
    aligned = _aligned(texts_by_row)
    is_too_wide = style.width is not None and max(map(len, aligned)) > style.width

    lines = []
    for row, texts, aligned_line in zip(rows, texts_by_row, aligned, strict=True):
        row_lines = [aligned_line]
        if is_too_wide:
            # Narrow columns would break names, so the table runs on as prose.
            row_lines = _wrapped("  ".join(filter(None, texts)), style.width, _INDENT)
        if style.in_colour:
            row_lines = [_coloured(line, row) for line in row_lines]
        lines += row_lines
    return lines


def _aligned(texts_by_row: list[list[str]]) -> list[str]:
    """One line for each row, with its cells padded into columns."""
    widths = []
    for column in zip(*texts_by_row, strict=True):
        widths.append(min(max(map(len, column)), _MAX_COLUMN_WIDTH))

    lines = []
    for texts in texts_by_row:
        padded = map(str.ljust, texts, widths)
        lines.append(inert(_INDENT + "  ".join(padded).rstrip()))
    return lines


def _cell_text(cell: Cell) -> str:
    return " ".join(printable(shorten(span.strip(), _MAX_SPAN_LENGTH)) for span in spans(cell))


def _coloured(line: str, row: Row) -> str:
    """A line of a row, with each `Mark` (a level or an outcome, such as "safe") in its colour."""
    marks = set()
    for cell in row:
        for span in spans(cell):
            if isinstance(span, Mark):
                marks.add(span)
    for mark in marks:
        styled = typer.style(mark, fg=_COLOURS.get(mark, "yellow"))
        line = line.replace(f" {mark}", f" {styled}", 1)
    return line

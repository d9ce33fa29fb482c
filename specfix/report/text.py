"""Reports for a terminal, or as plain lines for a pipe or a log."""

import re
from collections.abc import Iterable, Iterator
from textwrap import wrap

import typer

from specfix.errors import shorten
from specfix.escaping import printable
from specfix.report.blocks import (
    Block,
    Cell,
    Command,
    Heading,
    Mark,
    Table,
    spans,
    without_empty_columns,
)

_MINOR_ROWS = 8
_MAJOR_ROWS = 50
_MAX_PADDING = 64
_COLOURS = {
    **dict.fromkeys(("breaking", "broken", "error", "required-missing", "wrong-type"), "red"),
    **dict.fromkeys(("safe", "applied"), "green"),
    **dict.fromkeys(("docs", "skipped"), "bright_black"),
    "caution": "yellow",
    "redundant": "cyan",
}


def inert(line: str) -> str:
    """A line that no terminal and no CI runner takes for a command."""
    return re.sub(r"^(\s*):(?=:)|##(?=(?:vso)?\[)", lambda m: m[0] + " ", printable(line))


def as_text(blocks: Iterable[Block], is_brief: bool, in_colour: bool, width: int | None) -> str:
    """The report for `--format text`. Without a `width`, no line is broken."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            lines += _table(block, is_brief, in_colour, width) if block.rows else ()
        elif isinstance(block, Heading):
            own = _wrapped(block.text, width)
            lines += [""] * bool(lines) + [f"\x1b[1m{x}\x1b[0m" if in_colour else x for x in own]
        elif isinstance(block, Command):
            lines.append(inert(f"  {block.text}"))
        else:
            lines += _wrapped(block.text, width)
    return "".join(f"{line}\n" for line in lines)


def _wrapped(text: str, width: int | None, margin: str = "") -> list[str]:
    text = inert(margin + text)
    if width is None or len(text) <= width:
        return [text]
    # `inert` may add a space to a line.
    lines = wrap(text, max(width - 1, 20), subsequent_indent=margin * 2, break_on_hyphens=False)
    return list(map(inert, lines))


def _table(table: Table, is_brief: bool, in_colour: bool, width: int | None) -> Iterator[str]:
    room = _MINOR_ROWS if table.is_minor else _MAJOR_ROWS
    hidden = len(table.rows) - room if is_brief and table.title else 0
    table = without_empty_columns(table._replace(rows=table.rows[:room]) if hidden > 0 else table)
    cells = [[_plain(cell) for cell in row] for row in table.rows]
    widths = [min(max(map(len, column)), _MAX_PADDING) for column in zip(*cells, strict=True)]
    aligned = [inert("  " + "  ".join(map(str.ljust, row, widths)).rstrip()) for row in cells]
    if table.title:
        colour = _COLOURS.get(table.title.split()[0].lower())
        yield typer.style(table.title, fg=colour, bold=True) if in_colour else table.title
    # Narrow columns would break names, so a table that is too wide runs on as prose.
    is_too_wide = width is not None and max(map(len, aligned)) > width
    for row, texts, line in zip(table.rows, cells, aligned, strict=True):
        lines = _wrapped("  ".join(filter(None, texts)), width, "  ") if is_too_wide else [line]
        yield from (_coloured(each, row) for each in lines) if in_colour else lines
    if hidden > 0:
        yield f"  and {hidden:,} more, which --verbose lists"


def _plain(cell: Cell) -> str:
    return " ".join(printable(shorten(span.strip(), 400)) for span in spans(cell))


def _coloured(line: str, row: tuple[Cell, ...]) -> str:
    for mark in {span for cell in row for span in spans(cell) if isinstance(span, Mark)}:
        styled = typer.style(mark, fg=_COLOURS.get(mark, "yellow"))
        line = line.replace(f" {mark}", f" {styled}", 1)
    return line

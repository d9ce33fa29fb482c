"""Reports for a terminal, or as plain lines for a pipe or a log."""

import io
import re
import shutil
from collections.abc import Iterable, Iterator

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
    **dict.fromkeys(("docs", "skipped"), "dim"),
    "redundant": "cyan",
}


def inert(line: str) -> str:
    """A line that no terminal and no CI runner takes for a command."""
    return re.sub(r"^(\s*):(?=:)|##(?=(?:vso)?\[)", lambda m: m[0] + " ", printable(line))


def as_text(blocks: Iterable[Block], is_brief: bool, in_colour: bool) -> str:
    """The report for `--format text`."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            lines += _table(block, is_brief, in_colour) if block.rows else ()
        elif isinstance(block, Heading):
            text = inert(block.text)
            lines += [""] * bool(lines) + [f"\x1b[1m{text}\x1b[0m" if in_colour else text]
        else:
            lines.append(inert(("  " if isinstance(block, Command) else "") + block.text))
    return "".join(f"{line}\n" for line in lines)


def _table(table: Table, is_brief: bool, in_colour: bool) -> Iterator[str]:
    room = _MINOR_ROWS if table.is_minor else _MAJOR_ROWS
    hidden = len(table.rows) - room if is_brief and table.title else 0
    table = without_empty_columns(table._replace(rows=table.rows[:room]) if hidden > 0 else table)
    if in_colour:
        yield from _rich_table(table)
    else:
        cells = [[_plain(cell) for cell in row] for row in table.rows]
        widths = [min(max(map(len, column)), _MAX_PADDING) for column in zip(*cells, strict=True)]
        if table.title:
            yield table.title
        for row in cells:
            yield inert("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    if hidden > 0:
        yield f"  and {hidden:,} more, which --verbose lists"


def _plain(cell: Cell) -> str:
    return " ".join(printable(shorten(span.strip(), 400)) for span in spans(cell))


def _rich_table(table: Table) -> list[str]:
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    def styled(span: str) -> Text:
        return Text(_plain(span), _COLOURS.get(span, "yellow") if isinstance(span, Mark) else "")

    grid = RichTable(
        box=None, padding=(0, 0, 0, 2), show_header=bool(table.title), header_style="dim"
    )
    for column in table.columns:
        grid.add_column(column, overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text(" ").join(map(styled, spans(cell))) for cell in row))
    output = io.StringIO()
    width = shutil.get_terminal_size().columns
    console = Console(file=output, force_terminal=True, color_system="standard", width=width)
    if table.title:
        colour = _COLOURS.get(
            table.title.split()[0].lower(), "yellow" if "Caution" in table.title else ""
        )
        console.print(Text(table.title, f"bold {colour}"))
    console.print(grid)
    return [line.rstrip() for line in output.getvalue().splitlines()]

"""Reports as Markdown that fits in a GitHub comment."""

from bisect import bisect_right
from collections.abc import Iterable

from specfix.errors import shorten
from specfix.escaping import markdown_code, markdown_link, markdown_text
from specfix.report.blocks import (
    Block,
    Cell,
    Code,
    Command,
    Heading,
    Link,
    Table,
    spans,
    without_empty_columns,
)

# GitHub's limit is 65,536. The rest is room for what a workflow adds.
_MAX_SIZE = 65_000
_FOLD_FROM = 10
_MAX_ROWS = 2_000


def as_markdown(blocks: Iterable[Block]) -> str:
    """The report for `--format markdown`.

    If it is too long, rows are cut from the minor tables first, and the report says how many.
    """
    parts = [
        _Table(b) if isinstance(b, Table) else _simple(b)
        for b in blocks
        if not isinstance(b, Table) or b.rows
    ]

    def document(allowance: int) -> str:
        """Up to `_MAX_ROWS`, the allowance is for each major table. The rest is for the minor."""
        major, minor = min(allowance, _MAX_ROWS), max(allowance - _MAX_ROWS, 0)
        return "\n\n".join(p if isinstance(p, str) else p.text(major, minor) for p in parts) + "\n"

    allowances = range(2 * _MAX_ROWS + 1)
    fitting = bisect_right(
        allowances, _MAX_SIZE, key=lambda n: len(document(n).encode(errors="replace"))
    )
    text = document(max(fitting - 1, 0))
    if not fitting:
        text = (
            text.encode(errors="replace")[:_MAX_SIZE].decode(errors="ignore").rpartition("\n\n")[0]
        )
        text += "\n\nThe rest does not fit.\n"
    return text


def _simple(block: Block) -> str:
    assert not isinstance(block, Table)
    if isinstance(block, Command):
        return markdown_code(block.text)
    return ("## " if isinstance(block, Heading) else "") + markdown_text(shorten(block.text, 1000))


class _Table:
    def __init__(self, table: Table) -> None:
        self.table = table = without_empty_columns(table)
        self.rows = [f"| {' | '.join(map(_cell, row))} |" for row in table.rows[:_MAX_ROWS]]

    def text(self, major: int, minor: int) -> str:
        table = self.table
        rows = self.rows[: minor if table.is_minor else major]
        header = [f"| {' | '.join(table.columns)} |", "|" + "---|" * len(table.columns)]
        paragraphs = ["\n".join(header + rows)] if rows else []
        if hidden := len(table.rows) - len(rows):
            paragraphs.append(f"{hidden:,} more not shown. The JSON report has them all.")
        if table.title and table.is_minor and len(table.rows) >= _FOLD_FROM:
            paragraphs = [f"<details><summary>{table.title}</summary>", *paragraphs, "</details>"]
        elif table.title:
            paragraphs.insert(0, f"### {table.title}")
        return "\n\n".join(paragraphs)


def _cell(cell: Cell) -> str:
    return " ".join(map(_span, spans(cell)))


def _span(span: str) -> str:
    if isinstance(span, Link):
        return markdown_link(shorten(span, 400))
    return (markdown_code if isinstance(span, Code) else markdown_text)(shorten(span, 400))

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
    Paragraph,
    Table,
    spans,
    without_empty_columns,
)

# GitHub's limit for a comment is 65,536. The rest is room for what a workflow adds.
_MAX_BYTES = 65_000
_MAX_ROWS = 2_000
_MIN_ROWS_TO_FOLD = 10
_MAX_SPAN_LENGTH = 400
_MAX_PARAGRAPH_LENGTH = 1_000


class _MarkdownTable:
    """A table whose rows are escaped once, and which can then be shown at any length."""

    def __init__(self, table: Table) -> None:
        self._table = without_empty_columns(table)
        self._lines = []
        for row in self._table.rows[:_MAX_ROWS]:
            self._lines.append(_table_line(map(_cell, row)))

    def text(self, allowance: int) -> str:
        """The table, cut to an allowance of rows from 0 to twice `_MAX_ROWS`.

        A major table shows `allowance` rows, and a minor one `allowance - _MAX_ROWS`. So as the
        allowance falls, minor tables lose all their rows before a major one loses any.
        """
        table = self._table
        if table.is_minor:
            allowance = max(allowance - _MAX_ROWS, 0)
        shown = self._lines[:allowance]

        paragraphs = []
        if shown:
            header = [_table_line(table.columns), "|" + "---|" * len(table.columns)]
            paragraphs.append("\n".join(header + shown))
        hidden = len(table.rows) - len(shown)
        if hidden:
            paragraphs.append(f"{hidden:,} more not shown. The JSON report has them all.")

        if table.title and table.is_minor and len(table.rows) >= _MIN_ROWS_TO_FOLD:
            paragraphs = [f"<details><summary>{table.title}</summary>", *paragraphs, "</details>"]
        elif table.title:
            paragraphs.insert(0, f"### {table.title}")
        return "\n\n".join(paragraphs)


def as_markdown(blocks: Iterable[Block]) -> str:
    """The report for `--format markdown`.

    If it is too long, rows are cut from the minor tables first, and the report says how many.
    """
    parts: list[str | _MarkdownTable] = []
    for block in blocks:
        if not isinstance(block, Table):
            parts.append(_prose(block))
        elif block.rows:
            parts.append(_MarkdownTable(block))

    def size_with(allowance: int) -> int:
        return len(_document(parts, allowance).encode(errors="replace"))

    # The size grows with the allowance, so a binary search finds the largest that fits.
    first_too_large = bisect_right(range(2 * _MAX_ROWS + 1), _MAX_BYTES, key=size_with)
    if first_too_large > 0:
        return _document(parts, first_too_large - 1)

    # It is too long even without any rows, so it ends after the last paragraph that fits.
    start = _document(parts, 0).encode(errors="replace")[:_MAX_BYTES].decode(errors="ignore")
    return start.rpartition("\n\n")[0] + "\n\nThe rest does not fit.\n"


def _document(parts: list[str | _MarkdownTable], allowance: int) -> str:
    paragraphs = []
    for part in parts:
        if isinstance(part, str):
            paragraphs.append(part)
        else:
            paragraphs.append(part.text(allowance))
    return "\n\n".join(paragraphs) + "\n"


def _prose(block: Heading | Paragraph | Command) -> str:
    if isinstance(block, Command):
        return markdown_code(block.text)
    text = markdown_text(shorten(block.text, _MAX_PARAGRAPH_LENGTH))
    if isinstance(block, Heading):
        return f"## {text}"
    return text


def _table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    return " ".join(map(_span, spans(cell)))


def _span(span: str) -> str:
    text = shorten(span, _MAX_SPAN_LENGTH)
    if isinstance(span, Link):
        return markdown_link(text)
    if isinstance(span, Code):
        return markdown_code(text)
    return markdown_text(text)

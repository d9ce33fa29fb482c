"""A report for people, before it is text or Markdown. Every string in it is plain text."""

from typing import NamedTuple, TypeAlias


class Code(str):
    """A name or a path."""


class Mark(str):
    """A level or an outcome, which a terminal colours."""


class Link(str):
    """A URL."""


Cell: TypeAlias = str | tuple[str, ...]


class Heading(NamedTuple):
    """The title of one package's part of a report."""

    text: str


class Paragraph(NamedTuple):
    """A line of prose."""

    text: str


class Table(NamedTuple):
    """Rows under a title."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    is_minor: bool = False
    """Markdown folds it, and a terminal shows only its first rows."""


class Command(NamedTuple):
    """A command for the reader to run next."""

    text: str


Block: TypeAlias = Heading | Paragraph | Table | Command


def spans(cell: Cell) -> list[str]:
    """The pieces of a cell that are not empty."""
    return [span for span in (cell if isinstance(cell, tuple) else (cell,)) if span]


def without_empty_columns(table: Table) -> Table:
    """The table without the columns that no row fills."""
    used = [i for i in range(len(table.columns)) if any(spans(row[i]) for row in table.rows)]
    rows = [tuple(row[i] for i in used) for row in table.rows]
    return table._replace(columns=tuple(table.columns[i] for i in used), rows=rows)

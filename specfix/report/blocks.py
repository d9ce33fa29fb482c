"""The blocks that a report is made of, before it is printed as text or as Markdown.

Strings are not escaped yet. The subclasses of `str` say how a span of text is styled.
"""

from typing import NamedTuple, TypeAlias


class Code(str):
    """A name or a path."""


class Mark(str):
    """A change's level or an action's outcome, which a terminal colours."""


class Link(str):
    """A URL."""


Cell: TypeAlias = str | tuple[str, ...]
"""One span of text, or several that are shown with spaces between them."""
Row: TypeAlias = tuple[Cell, ...]


class Heading(NamedTuple):
    """The title of one package's part of a report."""

    text: str


class Paragraph(NamedTuple):
    """A line of prose."""

    text: str


class Table(NamedTuple):
    """Rows under a title. A table without rows is not shown."""

    title: str
    columns: tuple[str, ...]
    rows: list[Row]
    is_minor: bool = False
    """Markdown folds a minor table, and a terminal shows only its first rows."""


class Command(NamedTuple):
    """A command for the reader to run next."""

    text: str


Block: TypeAlias = Heading | Paragraph | Table | Command


def spans(cell: Cell) -> list[str]:
    """The pieces of a cell that are not empty."""
    if isinstance(cell, str):
        cell = (cell,)
    return list(filter(None, cell))


def without_empty_columns(table: Table) -> Table:
    """The table without the columns that no row fills."""
    filled = []
    for index in range(len(table.columns)):
        if any(spans(row[index]) for row in table.rows):
            filled.append(index)

    rows = []
    for row in table.rows:
        rows.append(tuple(row[index] for index in filled))
    return table._replace(columns=tuple(table.columns[index] for index in filled), rows=rows)

"""The changes in a report: advice, and then either every change or a brief digest.

A digest has a line for each "cause": changes that belong together, as when one API is withdrawn.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from specfix.commands.result import Result
from specfix.diff.rules import LEVELS, Level
from specfix.errors import counted
from specfix.pipeline.changes import ChangeRow
from specfix.report.blocks import Block, Code, Paragraph, Row, Table
from specfix.report.causes import Cause, causes_of, rank, single_cause
from specfix.report.names import first_few, short_name

_MAX_CAUSES = {"breaking": 30, "caution": 8}
"""How many causes a digest shows of each level. The other levels get no table there."""
_MAX_UNGROUPED = 8
_USE_IN_WORDS = {"sent": "sent", "received": "received", "both": "sent and received"}
_COLUMNS = ("What", "Change", "Python", "Used at", "Use", "Action")


def advice(result: Result) -> Iterator[Block]:
    """What the reader has to do, before any detail."""
    if not result.changes:
        return
    rows = relevant_rows(result.changes)
    levels = Counter(row.level for row in rows if not row.accepted)
    # With `--used-by` every row has a list of uses, and without it none does.
    has_used_by = result.changes[0].uses is not None
    programs = "your programs" if has_used_by else "programs"
    if levels["breaking"]:
        text = f"Adapt {programs} to {counted(levels['breaking'], 'breaking change')}."
    elif levels["caution"]:
        text = f"Check {programs} against {counted(levels['caution'], 'change')}. None is breaking."
    else:
        text = f"There is nothing to do for {programs}."
    if result.bump:
        text += f" The client's next release is a {result.bump} one."
    yield Paragraph(text)

    dangerous = [row for row in sorted(rows, key=rank) if row.endangers_replies]
    if dangerous:
        yield Paragraph(
            f"Replies must now have {_names(dangerous)}. The new client will crash against an"
            " older server that leaves one out. `specfix patch optional` prevents that."
        )


def relevant_rows(rows: Sequence[ChangeRow]) -> list[ChangeRow]:
    """The changes that can fail a run: with `--used-by` the used ones, and otherwise all."""
    return [row for row in rows if row.is_relevant]


def listing(rows: Sequence[ChangeRow], levels: Sequence[Level], is_brief: bool) -> Iterator[Block]:
    """A table for each of some levels.

    A brief listing groups changes by cause, only names the safe ones, and omits those to docs.
    """
    if is_brief:
        rows = relevant_rows(rows)
    for level in levels:
        of_level = [row for row in rows if row.level == level]
        title = f"{level.capitalize()} ({len(of_level):,})"
        is_major = level in _MAX_CAUSES
        if not is_brief:
            table_rows = [
                _table_row(single_cause(row), is_brief) for row in sorted(of_level, key=rank)
            ]
            yield Table(title, _COLUMNS, table_rows, is_minor=not is_major)
        elif is_major:
            yield from _digest(title, of_level, _MAX_CAUSES[level])
        elif level == "safe" and of_level:
            yield Paragraph(f"{title}: {_names(of_level)}.")


def tally(rows: Sequence[ChangeRow]) -> Paragraph:
    """How many changes there are of each level."""
    if not rows:
        return Paragraph("No changes for the models.")
    used = relevant_rows(rows)
    levels = Counter(row.level for row in used)
    counts = []
    for level in reversed(LEVELS):
        if levels[level]:
            counts.append(f"{levels[level]:,} {level}")
    if len(used) < len(rows):
        counts.append(f"{len(rows) - len(used):,} not used")
    return Paragraph(f"{counted(len(rows), 'change')}: {', '.join(counts)}.")


def _digest(title: str, rows: list[ChangeRow], max_causes: int) -> Iterator[Block]:
    """A table of the first causes of some changes, and a line about the rest."""
    causes = _causes_or_rows(rows)
    shown = causes[:max_causes]
    if len(causes) > _MAX_UNGROUPED:
        shown = list(map(_with_one_name, shown))
    yield Table(title, _COLUMNS, [_table_row(cause, is_brief=True) for cause in shown])

    hidden = []
    for cause in causes[max_causes:]:
        hidden += cause.rows
    if hidden:
        yield Paragraph(f"And {len(hidden):,} more, which --verbose lists: {_names(hidden)}.")


def _causes_or_rows(rows: list[ChangeRow]) -> list[Cause]:
    """The changes grouped by cause, or one by one if there are only a few."""
    if len(rows) <= _MAX_UNGROUPED:
        return list(map(single_cause, sorted(rows, key=rank)))
    return causes_of(rows)


def _with_one_name(cause: Cause) -> Cause:
    """The cause with its Python name in place of the spec's, to keep a long table narrow."""
    # A withdrawn API, which `lost_with` returns, keeps its name: no one class stands for it.
    if cause.python and not cause.rows[0].lost_with():
        return cause._replace(what=cause.python)
    return cause


def _names(rows: Sequence[ChangeRow]) -> str:
    return first_few(row.python or short_name(row) for row in rows)


def _table_row(cause: Cause, is_brief: bool) -> Row:
    first = cause.rows[0]
    acceptance = ""
    if first.accepted:
        acceptance = f"Accepted: {first.accepted}"
    python = cause.python
    if python == cause.what:
        python = ""
    return (
        Code(cause.what),
        (cause.detail, acceptance),
        Code(python),
        Code(_lines_of_use(cause, is_brief)),
        _direction(cause, is_brief),
        Code(_place_of_action(first)),
    )


def _lines_of_use(cause: Cause, is_brief: bool) -> str:
    """The cell "Used at", such as "app.py:3, app.py:9 (possible)"."""
    certain = []
    possible = []
    for row in cause.rows:
        for use in row.uses or ():
            if use.is_certain:
                certain.append(f"{use.file}:{use.line}")
            else:
                possible.append(f"{use.file}:{use.line} (possible)")
    if is_brief:
        return first_few(certain + possible)
    return ", ".join(certain + possible)


def _direction(cause: Cause, is_brief: bool) -> str:
    """The cell "Use", such as "received, 3 operations". A digest has only "sent" or "received"."""
    row = cause.rows[0]
    if is_brief:
        # A group's rows can differ in direction, and that of a removed schema is slow to find.
        if len(cause.rows) > 1 or row.change.id == "schema-removed":
            return ""
        use = row.reach().use
        return use if use in ("sent", "received") else ""

    use, operations = row.reach()
    words = []
    if use:
        words.append(_USE_IN_WORDS[use])
    # A change to operations names them already.
    if operations and row.change.subject.schema:
        words.append(counted(operations, "operation"))
    return ", ".join(words)


def _place_of_action(row: ChangeRow) -> str:
    """The file and the line of the action that caused a change, such as "pets.yaml:12"."""
    if row.action is None:
        return ""
    file_name = row.action.overlay.name.rpartition("/")[2]
    return f"{file_name}:{row.action.place.line}"

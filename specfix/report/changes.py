"""The changes in a report: what to do about them, and then a digest or every row."""

from collections import Counter
from collections.abc import Iterator, Sequence

from specfix.commands.result import Result
from specfix.diff.rules import LEVELS, Level
from specfix.errors import counted
from specfix.pipeline.changes import ChangeRow
from specfix.report.blocks import Block, Cell, Code, Paragraph, Table
from specfix.report.causes import Cause, alone, causes_of, rank, short_name, some

_ROOM = {"breaking": 30, "caution": 8}
"""How many causes a brief report shows of each level. The other levels get no table there."""
_FEW = 8
_USES = {"sent": "sent", "received": "received", "both": "sent and received"}
_COLUMNS = ("What", "Change", "Python", "Used at", "Use", "Action")


def advice(result: Result) -> Iterator[Block]:
    """What the reader has to do, before any detail."""
    if not result.changes:
        return
    rows = counting(result.changes)
    levels = Counter(row.level for row in rows if not row.accepted)
    whose = "your programs" if result.changes[0].uses is not None else "programs"
    if levels["breaking"]:
        todo = f"Adapt {whose} to {counted(levels['breaking'], 'breaking change')}."
    elif levels["caution"]:
        todo = f"Check {whose} against {counted(levels['caution'], 'change')}. None is breaking."
    else:
        todo = f"There is nothing to do for {whose}."
    yield Paragraph(
        f"{todo} The client's next release is a {result.bump} one." if result.bump else todo
    )
    if demands := [row for row in sorted(rows, key=rank) if row.endangers_replies]:
        names = some([row.python or short_name(row) for row in demands])
        yield Paragraph(
            f"Replies must now have {names}. The new client will crash against an older server"
            " that leaves one out. `specfix patch optional` prevents that."
        )


def counting(rows: Sequence[ChangeRow]) -> list[ChangeRow]:
    """With `--used-by`, only the changes that are used. Otherwise all."""
    return [row for row in rows if row.counts]


def listing(rows: Sequence[ChangeRow], levels: Sequence[Level], is_brief: bool) -> Iterator[Block]:
    """The changes of some levels. If `is_brief`, by their causes, and the harmless as counts."""
    for level in levels:
        chosen = [row for row in (counting(rows) if is_brief else rows) if row.level == level]
        title = f"{level.capitalize()} ({len(chosen):,})"
        if not is_brief:
            cells = [_cells(alone(row), is_brief) for row in sorted(chosen, key=rank)]
            yield Table(title, _COLUMNS, cells, is_minor=level not in _ROOM)
        elif level in _ROOM:
            room, is_few = _ROOM[level], len(chosen) <= _FEW
            causes = list(map(alone, sorted(chosen, key=rank))) if is_few else causes_of(chosen)
            shown = causes[:room] if len(causes) <= _FEW else map(_by_one_name, causes[:room])
            yield Table(title, _COLUMNS, [_cells(each, is_brief) for each in shown])
            if rest := [row for each in causes[room:] for row in each.rows]:
                yield Paragraph(f"And {len(rest):,} more, which --verbose lists: {_names(rest)}.")
        elif chosen and level == "safe":
            yield Paragraph(f"{title}: {_names(chosen)}.")


def tally(rows: Sequence[ChangeRow]) -> Paragraph:
    """How many changes there are of each level."""
    if not rows:
        return Paragraph("No changes for the models.")
    used = counting(rows)
    levels = Counter(row.level for row in used)
    counts = [f"{levels[level]:,} {level}" for level in reversed(LEVELS) if levels[level]]
    counts += [f"{len(rows) - len(used):,} not used"] * (len(used) < len(rows))
    return Paragraph(f"{counted(len(rows), 'change')}: {', '.join(counts)}.")


def _by_one_name(cause: Cause) -> Cause:
    """A long report has no room for both the spec's name and Python's."""
    first = cause.rows[0]
    is_named = cause.python and not first.lost_with()
    return cause._replace(what=cause.python) if is_named else cause


def _names(rows: Sequence[ChangeRow]) -> str:
    return some([row.python or short_name(row) for row in rows])


def _cells(cause: Cause, is_brief: bool) -> tuple[Cell, ...]:
    first = cause.rows[0]
    use, operations = (
        (None, 0) if is_brief and first.change.id == "schema-removed" else first.reach()
    )
    words = [_USES[use]] if use and len(cause.rows) == 1 else []
    if operations and first.change.subject.schema and not is_brief:
        words.append(counted(operations, "operation"))
    uses = sorted((u for row in cause.rows for u in row.uses or ()), key=lambda u: not u.is_certain)
    lines = [f"{each.file}:{each.line}{'' if each.is_certain else ' (possible)'}" for each in uses]
    action = first.action
    return (
        Code(cause.what),
        (cause.detail, f"Accepted: {first.accepted}" if first.accepted else ""),
        Code("" if cause.python == cause.what else cause.python),
        Code(some(lines) if is_brief else ", ".join(lines)),
        "" if is_brief and use == "both" else ", ".join(words),
        Code(f"{action.overlay.name.rpartition('/')[2]}:{action.place.line}" if action else ""),
    )

"""What each command's report says, and in which order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from specfix.commands.result import FindingRow, Output, Result
from specfix.diff.rules import LEVELS
from specfix.errors import counted
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import ChangeRow
from specfix.report.blocks import Block, Cell, Code, Command, Heading, Link, Mark, Paragraph, Table
from specfix.report.causes import some
from specfix.report.changes import advice, listing, tally

_SCREEN_ROWS = 22
_ROWS_AROUND_A_SUMMARY = 6
_OUTCOMES = ("broken", "applied", "redundant", "skipped")
_CRASHES = ("required-missing", "wrong-type", "undeclared-null", "not-in-enum")


def outline(command: str, results: Sequence[Result], is_brief: bool) -> Iterator[Block]:
    """The blocks of a command's report, for text or Markdown. `is_brief` shortens long lists."""
    for result in results:
        if heading := ": ".join(filter(None, (result.package, result.title))):
            yield Heading(heading)
        if command in ("regen", "apply"):
            room = max(_SCREEN_ROWS // len(results) - _ROWS_AROUND_A_SUMMARY, 4)
            yield from _summary(result, room if is_brief else None)
        elif result.changes is not None or command == "update":
            yield from _comparison(command, result, is_brief)
        yield from _findings(command, result.findings or [])
        if result.output:
            yield Paragraph(_output(result.output))
        yield from map(Paragraph, result.remarks)
    for text in dict.fromkeys(result.next_command for result in results if result.next_command):
        yield Paragraph("To take the update:" if command == "drift" else "Next:")
        yield Command(text)


def _summary(result: Result, room: int | None) -> Iterator[Block]:
    """Each action with what it changed. The broken always show, and the rest share the `room`."""
    actions = result.actions or []
    changes = defaultdict(list)
    for change in result.changes or ():
        changes[change.action].append(change)
    groups = [[row for row in actions if row.result.outcome == each] for each in _OUTCOMES]
    broken, applied, redundant, skipped = groups
    by_turns = [row for turn in zip_longest(applied, redundant) for row in turn if row] + skipped
    chosen = {id(row) for row in broken + by_turns[:room]}
    rows: list[tuple[Cell, ...]] = [
        (
            Mark(row.result.outcome),
            Code(row.result.action.subject),
            _effect(changes[row.result.action], row.result.action.subject),
            "proven" if row.proofs and all(proof.holds for proof in row.proofs) else "",
        )
        for group in groups
        for row in group
        if id(row) in chosen
    ]
    yield Table("", ("Outcome", "Action", "Change", "Evidence"), rows)
    counts = ", ".join(
        f"{len(g)} {outcome}" for outcome, g in zip(_OUTCOMES, groups, strict=True) if g
    )
    more = " --verbose lists all." if len(rows) < len(actions) else ""
    yield Paragraph(
        f"{counted(len(actions), 'action')}: {counts}.{more}" if actions else "No overlays."
    )
    if room is None and result.changes:
        yield from listing(result.changes, LEVELS[::-1], is_brief=False)
        yield tally(result.changes)


def _effect(rows: Sequence[ChangeRow], subject: str) -> Cell:
    if not rows:
        return ""
    first = rows[0].change
    name = ".".join(first.subject.path) or first.subject.schema or ""
    lead = "" if subject.endswith(name.rpartition(".")[2]) else f"{name}:"
    more = f"(and {len(rows) - 1} more)" if len(rows) > 1 else ""
    return Mark(rows[0].level), lead, first.detail, more


def _output(output: Output) -> str:
    details = "" if output.methods is None else f", {counted(output.methods, 'method')}"
    details += f", {counted(output.free_form, 'value')} free-form" if output.free_form else ""
    details += " corrected in place" if output.is_in_place else ""
    state = "up to date"
    if output.differing:
        files = counted(len(output.differing), "file")
        state = f"{files} changed" if output.is_written else f"{files} stale"
    return f"{output.folder}: {counted(output.classes, 'class', 'classes')}{details}; {state}."


def _needs_a_look(row: ActionRow) -> bool:
    return row.has_new_outcome or row.upstream_changed or row.result.outcome == "broken"


def _comparison(command: str, result: Result, is_brief: bool) -> Iterator[Block]:
    rows, actions = result.changes or (), result.actions or []
    yield from advice(result)
    if command == "review":
        yield from _actions([r for r in actions if r.edit or _needs_a_look(r)])
    yield from listing(rows, ["breaking"], is_brief)
    if command in ("drift", "update"):
        yield from _replayed_actions(actions, is_brief)
    yield from listing(rows, ["caution", "safe", "docs"], is_brief)
    if result.changes is not None:
        yield tally(rows)


def _replayed_actions(rows: Sequence[ActionRow], is_brief: bool) -> Iterator[Block]:
    # A user cannot edit a built-in action, and needs to see it only if it stops the update.
    built_in = [
        r for r in rows if is_brief and r.result.action.is_builtin and r.result.outcome != "broken"
    ]
    own = [row for row in rows if row not in built_in]
    yield from _actions([r for r in own if _needs_a_look(r) and not r.edit], "Actions to look at")
    if deleted := [row.result.action.subject for row in own if row.edit]:
        yield Paragraph(f"No longer needed: {some(deleted) if is_brief else ', '.join(deleted)}.")
    steady = [row for row in own if not row.edit and not _needs_a_look(row)]
    title = f"Actions with the same outcome ({len(steady)})"
    if not is_brief:
        cells = [(Mark(r.result.outcome), Code(r.result.action.subject)) for r in steady]
        yield Table(title, ("Outcome", "Action"), list(cells), is_minor=True)
    elif steady:
        yield Paragraph(f"{counted(len(steady), 'action')} with the same outcome.")
    if built_in:
        outcomes = Counter(str(row.result.outcome) for row in built_in)
        counts = ", ".join(f"{outcomes[each]} {each}" for each in _OUTCOMES if outcomes[each])
        news = sum(row.has_new_outcome for row in built_in)
        yield Paragraph(f"Built-in actions: {counts}." + f" {news} changed outcome." * bool(news))


def _actions(rows: Sequence[ActionRow], title: str = "Actions") -> Iterator[Block]:
    cells: list[tuple[Cell, ...]] = []
    for row in rows:
        action, outcome = row.result.action, row.result.outcome
        state: Cell = Mark(outcome)
        if row.edit == "removed":
            state = ("was", Mark(outcome))
        elif row.has_new_outcome:
            state = (Mark(outcome), f"(was {row.previous})")
        notes = [f"{proof.file} {proof.message}." for proof in row.proofs]
        if row.upstream_changed:
            notes.append("Upstream changed its target.")
        if row.has_new_outcome and outcome == "redundant" and not action.is_builtin:
            notes.append("It can be retired.")
        reason = (action.description or "No reason is given.", Link(action.link))
        cells.append((row.edit or "", state, Code(action.subject), reason, tuple(notes)))
    yield Table(f"{title} ({len(cells)})", ("Edit", "Outcome", "Action", "Reason", "Notes"), cells)


def _findings(command: str, rows: Sequence[FindingRow]) -> Iterator[Block]:
    if any(row.operations for row in rows):
        yield from _faults(rows)
        return
    if command != "probe":
        yield Table(
            "", ("Finding", "Where", "Path", "Message"), [_finding_cells(r, command) for r in rows]
        )
        return
    for verdict in dict.fromkeys(row.id for row in rows):
        cells: list[tuple[Cell, ...]] = [
            (Code(f"{row.schema}.{row.property}" if row.schema else str(row.place)), row.message)
            for row in rows
            if row.id == verdict
        ]
        title = f"{verdict.replace('-', ' ').capitalize()} ({len(cells)})"
        is_minor = verdict in ("required", "zero-filled")
        yield Table(title, ("Field", "What happens"), cells, is_minor)


def _faults(rows: Sequence[FindingRow]) -> Iterator[Block]:
    """The faults in recorded traffic, by their kind, and the most frequent first."""
    for kind in sorted({row.id for row in rows}, key=lambda each: (each not in _CRASHES, each)):
        alike = sorted((row for row in rows if row.id == kind), key=lambda row: -row.times)
        cells: list[tuple[Cell, ...]] = []
        for row in alike:
            field = ".".join(filter(None, (row.schema, row.property)))
            first, *others = row.operations or ("",)
            where = f"{first} and {len(others)} more" if others else first
            # The title and the field say all that these two messages do.
            is_told = kind in ("undeclared-null", "unknown-property") and "?" not in row.message
            what = (Code(field), "" if is_told and field else row.message)
            cells.append((what, f"{row.times:,}x", Code(where), Code(str(row.place))))
        title = f"{kind} ({len(alike)})"
        yield Table(title, ("Fault", "Times", "Operations", "First at"), cells, is_minor=True)


def _finding_cells(row: FindingRow, command: str) -> tuple[Cell, ...]:
    label = ("error" if row.is_failure else "warning") if command == "lint" else row.id
    times = f"({row.times:,} times)" if row.times > 1 else ""
    owner = f"In {row.schema}." if row.schema else ""
    return Mark(label), Code(str(row.place)), Code(row.path), (row.message, owner, times)


def problems(results: Sequence[Result]) -> Iterator[Block]:
    """What a terminal gets on stderr, for a report that is read on its own."""
    notices = list(dict.fromkeys(notice for result in results for notice in result.notices))
    for severity in ("error", "warning"):
        cells: list[tuple[Cell, ...]] = [
            (Code(str(each.problem.place)), (each.problem.message, each.problem.next_step))
            for each in notices
            if each.severity == severity
        ]
        title = f"{severity.capitalize()}s ({len(cells)})"
        yield Table(title, ("Where", "Problem"), cells, is_minor=severity == "warning")

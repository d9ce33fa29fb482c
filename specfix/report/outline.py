"""What each command's report says, and in which order."""

from collections.abc import Iterator, Sequence

from specfix.commands.result import Output, Result
from specfix.diff.rules import LEVELS
from specfix.errors import Notice, counted
from specfix.report.actions import applied_actions, replayed_actions, reviewed_actions
from specfix.report.blocks import Block, Code, Command, Heading, Paragraph, Row, Table
from specfix.report.changes import advice, listing, tally
from specfix.report.findings import finding_tables
from specfix.report.names import distinct

_SCREEN_ROWS = 22
_ROWS_AROUND_THE_ACTIONS = 6
_MIN_ACTIONS_SHOWN = 4


def outline(command: str, results: Sequence[Result], is_brief: bool) -> Iterator[Block]:
    """The blocks of a command's report, for text or Markdown. `is_brief` shortens long lists."""
    for result in results:
        heading = ": ".join(filter(None, (result.package, result.title)))
        if heading:
            yield Heading(heading)
        if command in ("regen", "apply"):
            yield from _corrections(result, is_brief, packages=len(results))
        elif result.changes is not None or command == "update":
            # `changes` is None if nothing was compared. An update still reports its actions then.
            yield from _comparison(command, result, is_brief)
        yield from finding_tables(command, result.findings or [])
        if result.output:
            yield _output_summary(result.output)
        yield from map(Paragraph, result.remarks)

    for next_command in distinct(result.next_command for result in results):
        yield Paragraph("To take the update:" if command == "drift" else "Next:")
        yield Command(next_command)


def problems(results: Sequence[Result]) -> Iterator[Block]:
    """The errors and warnings, for a report that is read without what went to stderr."""
    notices: list[Notice] = []
    for result in results:
        notices += result.notices

    for severity in ("error", "warning"):
        rows: list[Row] = []
        for notice in dict.fromkeys(notices):
            if notice.severity == severity:
                place, message, next_step = notice.problem
                rows.append((Code(str(place)), (message, next_step)))
        title = f"{severity.capitalize()}s ({len(rows)})"
        yield Table(title, ("Where", "Problem"), rows, is_minor=severity == "warning")


def _corrections(result: Result, is_brief: bool, packages: int) -> Iterator[Block]:
    """What the overlays did. In a brief report, all the packages share one screen."""
    max_rows = None
    if is_brief:
        rows_per_package = _SCREEN_ROWS // packages
        max_rows = max(rows_per_package - _ROWS_AROUND_THE_ACTIONS, _MIN_ACTIONS_SHOWN)
    yield from applied_actions(result.actions or [], result.changes or [], max_rows)
    if result.changes and not is_brief:
        yield from listing(result.changes, LEVELS[::-1], is_brief=False)
        yield tally(result.changes)


def _comparison(command: str, result: Result, is_brief: bool) -> Iterator[Block]:
    changes = result.changes or []
    actions = result.actions or []
    yield from advice(result)
    if command == "review":
        yield reviewed_actions(actions)
    yield from listing(changes, ["breaking"], is_brief)
    if command in ("drift", "update"):
        yield from replayed_actions(actions, is_brief)
    yield from listing(changes, ["caution", "safe", "docs"], is_brief)
    if result.changes is not None:
        yield tally(changes)


def _output_summary(output: Output) -> Paragraph:
    """A line such as "generated/api: 12 classes, 5 methods; 2 files changed"."""
    contents = counted(output.classes, "class", "classes")
    if output.methods is not None:
        contents += f", {counted(output.methods, 'method')}"
    if output.free_form:
        contents += f", {counted(output.free_form, 'value')} free-form"
    if output.is_in_place:
        # The package corrects the classes of an installed SDK.
        contents += " corrected in place"

    files = counted(len(output.differing), "file")
    if not output.differing:
        state = "up to date"
    elif output.is_written:
        state = f"{files} changed"
    else:
        state = f"{files} stale"
    return Paragraph(f"{output.folder}: {contents}; {state}.")

"""Reports go to stdout. Progress, warnings and errors go to stderr."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, TextIO

import typer

from specfix.cli.progress import ProgressLine
from specfix.commands.result import Result, exit_status
from specfix.errors import Notice, Severity, SpecfixError, shorten
from specfix.report.github import as_annotations
from specfix.report.markdown import as_markdown
from specfix.report.outline import outline, problems
from specfix.report.text import as_text, inert
from specfix.sources.access import Access
from specfix.sources.context import Context

_MAX_NOTICES_OF_AN_ID = {"warning": 5, "error": 20}
_MAX_NOTICE_LENGTH = 1_000
_NO_ID = ""
"""The id for the problems that stop a command. Unlike notices, they have none of their own."""
_COLOURS = {"warning": "yellow", "error": "red"}


@contextmanager
def working(access: Access, python: str | None = None) -> Iterator[Context]:
    """Yield the context for a command's work, which shows its progress on a terminal.

    Leave the block before printing anything, so that the progress line is cleared.
    """
    if not sys.stderr.isatty():
        yield Context(access, python=python)
        return

    line = ProgressLine()
    try:
        yield Context(access, on_progress=line.show, python=python)
    finally:
        line.clear()


def finish(
    command: str,
    results: Sequence[Result],
    report_format: str,
    verbose: bool = False,
    stream: TextIO | None = None,
) -> NoReturn:
    """Print the report and the notices, and exit with the results' status."""
    stream = stream or sys.stdout
    stream.write(_report(command, results, report_format, verbose, stream))
    stream.flush()
    finish_without_report(results, verbose)


def finish_without_report(results: Sequence[Result], verbose: bool) -> NoReturn:
    """Print only the notices, and exit with the results' status."""
    notices: list[Notice] = []
    for result in results:
        notices += result.notices
    _show_notices(notices, verbose)
    raise typer.Exit(exit_status(results))


def show_failure(error: SpecfixError) -> None:
    """Print why a command could not do its job."""
    _show_notices([problem.as_error(_NO_ID) for problem in error.problems], verbose=False)


def _report(
    command: str, results: Sequence[Result], report_format: str, verbose: bool, stream: TextIO
) -> str:
    if report_format == "json":
        # Imported here, since defining the module's classes takes about 10 ms.
        from specfix.report.json_report import as_json

        return as_json(results)

    if report_format == "github":
        return as_annotations(results)

    if report_format == "markdown":
        # Only a comparison can be too long for a pull request's comment. Its result is the one
        # that recommends a version bump.
        has_comparison = any(result.bump for result in results)
        is_brief = not verbose and has_comparison
        return as_markdown([*problems(results), *outline(command, results, is_brief)])

    is_brief = not verbose
    blocks = outline(command, results, is_brief)
    return as_text(blocks, is_brief, _has_colour(stream), _width_of(stream))


def _width_of(stream: TextIO) -> int | None:
    """Return the width that text must fit, or None if lines may be of any length."""
    # A user asks for a width by setting COLUMNS alone. readline exports it together with LINES,
    # unasked, which must not wrap the lines of a log.
    is_asked_for = "COLUMNS" in os.environ and "LINES" not in os.environ
    if stream.isatty() or is_asked_for:
        return shutil.get_terminal_size().columns
    return None


def _has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _show_notices(notices: list[Notice], verbose: bool) -> None:
    """Print the warnings and then the errors. Unless `verbose`, only the first few of each id."""
    distinct = dict.fromkeys(notices)
    counts: Counter[tuple[Severity, str]] = Counter()
    hidden: Counter[tuple[Severity, str]] = Counter()
    for notice in sorted(distinct, key=lambda notice: notice.severity == "error"):
        kind = (notice.severity, notice.id)
        counts[kind] += 1
        if verbose or counts[kind] <= _MAX_NOTICES_OF_AN_ID[notice.severity]:
            _say(notice.severity, shorten(str(notice.problem), _MAX_NOTICE_LENGTH))
        else:
            hidden[kind] += 1

    for (severity, notice_id), count in hidden.items():
        if notice_id == _NO_ID:
            _say(severity, f"{count:,} more.")
        else:
            _say(severity, f"{count:,} more ({notice_id}); --verbose lists all.")


def _say(severity: Severity, text: str) -> None:
    label = f"{severity}:"
    if _has_colour(sys.stderr):
        label = typer.style(label, fg=_COLOURS[severity], bold=True)
    print(label, inert(text), file=sys.stderr)

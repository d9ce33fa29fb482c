"""Results to stdout. Progress, warnings and errors to stderr."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, TextIO

import typer

from specfix.cli.progress import ProgressLine
from specfix.commands.result import Result
from specfix.errors import Notice, Severity, SpecfixError, shorten
from specfix.report.text import as_text, inert
from specfix.sources.access import Access
from specfix.sources.context import Context

_NOTICES_OF_A_KIND = {"warning": 5, "error": 20}


def finish(
    command: str,
    results: Sequence[Result],
    report_format: str,
    verbose: bool,
    stream: TextIO | None = None,
) -> NoReturn:
    """Print the report and the notices, and exit with the results' status."""
    stream = stream or sys.stdout
    stream.write(_report(command, results, report_format, verbose, stream))
    stream.flush()
    conclude(results, verbose)


def conclude(results: Sequence[Result], verbose: bool) -> NoReturn:
    """Print only the notices, and exit with the results' status."""
    _show_notices([notice for result in results for notice in result.notices], verbose)
    raise typer.Exit(max(result.status for result in results))


def show_failure(error: SpecfixError) -> None:
    """Print why a command could not do its job."""
    _show_notices([Notice("error", "", problem) for problem in error.problems], verbose=False)


@contextmanager
def working(access: Access, python: str | None = None) -> Iterator[Context]:
    """The context for a command's work. Leave it before reporting, so that the bar is gone."""
    line = ProgressLine() if sys.stderr.isatty() else None
    try:
        yield Context(access, line.show if line else None, python=python)
    finally:
        if line:
            line.clear()


def _report(
    command: str, results: Sequence[Result], report_format: str, verbose: bool, stream: TextIO
) -> str:
    if report_format == "json":
        from specfix.report.json_report import as_json

        return as_json(results)
    if report_format == "github":
        from specfix.report.github import as_annotations

        return as_annotations(results)
    from specfix.report.outline import outline, problems

    if report_format == "markdown":
        from specfix.report.markdown import as_markdown

        is_brief = not verbose and any(each.bump for each in results)
        return as_markdown([*problems(results), *outline(command, results, is_brief)])
    # readline exports both variables unasked, which must not break the lines of a log.
    has_width = stream.isatty() or ("COLUMNS" in os.environ and "LINES" not in os.environ)
    width = shutil.get_terminal_size().columns if has_width else None
    return as_text(outline(command, results, not verbose), not verbose, _has_colour(stream), width)


def _show_notices(notices: list[Notice], verbose: bool) -> None:
    seen: Counter[tuple[Severity, str]] = Counter()
    for severity, notice_id, problem in sorted(
        dict.fromkeys(notices), key=lambda n: n.severity == "error"
    ):
        seen[severity, notice_id] += 1
        if verbose or seen[severity, notice_id] <= _NOTICES_OF_A_KIND[severity]:
            _say(severity, shorten(str(problem), 1000))
    for (severity, notice_id), count in seen.items():
        if not verbose and (hidden := count - _NOTICES_OF_A_KIND[severity]) > 0:
            _say(
                severity,
                f"{hidden:,} more"
                + (f" ({notice_id}); --verbose lists all." if notice_id else "."),
            )


def _say(severity: str, text: str) -> None:
    label = f"{severity}:"
    if _has_colour(sys.stderr):
        label = typer.style(label, fg="red" if severity == "error" else "yellow", bold=True)
    print(label, inert(text), file=sys.stderr)


def _has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

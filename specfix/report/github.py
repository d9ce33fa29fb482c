"""Results as GitHub Actions workflow commands, which become annotations on a line."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.commands.result import FindingRow, Result
from specfix.errors import Place, shorten
from specfix.escaping import printable
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import OLDER_SERVERS, ChangeRow
from specfix.report.causes import Cause, causes_of, single_cause
from specfix.report.changes import relevant_rows

_SEVERITY_OF_A_LEVEL = {"breaking": "error", "caution": "warning", "safe": "notice"}
# GitHub shows at most this many annotations of each severity for one step.
_MAX_OF_A_SEVERITY = 10
_MAX_MESSAGE_LENGTH = 1_000
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"}


class _Annotation(NamedTuple):
    severity: str
    title: str
    message: str
    place: Place | None = None


def as_annotations(results: Iterable[Result]) -> str:
    """The report for `--format github`."""
    by_severity: dict[str, list[_Annotation]] = {"error": [], "warning": [], "notice": []}
    for result in results:
        for annotation in _annotations_of(result):
            if result.package:
                annotation = annotation._replace(title=f"{result.package}: {annotation.title}")
            by_severity[annotation.severity].append(annotation)

    shown = []
    for severity, annotations in by_severity.items():
        if len(annotations) > _MAX_OF_A_SEVERITY:
            kept = annotations[: _MAX_OF_A_SEVERITY - 1]
            message = f"{len(annotations) - len(kept):,} more. The other formats list them."
            shown += [*kept, _Annotation(severity, "more", message)]
        else:
            shown += annotations
    return "".join(map(_command, shown))


def _annotations_of(result: Result) -> Iterator[_Annotation]:
    for notice in result.notices:
        place, message, next_step = notice.problem
        yield _Annotation(notice.severity, notice.id, f"{message} {next_step}".strip(), place)
    for row in result.actions or ():
        if _is_worth_reporting(row):
            yield _action_annotation(row)
    has_failed = bool(result.status)
    if result.next_command and has_failed:
        yield _Annotation("notice", "next step", f"Run: {result.next_command}")
    yield from _change_annotations(result.changes or ())
    yield from map(_finding_annotation, result.findings or ())


def _is_worth_reporting(row: ActionRow) -> bool:
    if row.result.outcome == "broken":
        # `result.notices` reports a broken action already.
        return False
    if row.edit in ("added", "changed") or row.has_new_outcome:
        return True
    return row.result.outcome == "redundant" and not row.result.action.is_builtin


def _action_annotation(row: ActionRow) -> _Annotation:
    action = row.result.action
    outcome = row.result.outcome
    severity = "warning" if outcome == "redundant" else "notice"
    message = f"The action on {action.subject} is {outcome}. {action.description}"
    return _Annotation(severity, outcome, message.strip(), action.place)


def _change_annotations(rows: Sequence[ChangeRow]) -> Iterator[_Annotation]:
    for level in _SEVERITY_OF_A_LEVEL:
        of_level = [row for row in relevant_rows(rows) if row.level == level]
        if len(of_level) < _MAX_OF_A_SEVERITY:
            causes = list(map(single_cause, of_level))
        else:
            causes = causes_of(of_level)
        yield from map(_cause_annotation, causes)


def _cause_annotation(cause: Cause) -> _Annotation:
    row = cause.rows[0]
    what = cause.what if len(cause.rows) > 1 else str(row.change.subject)
    message = f"{what}: {cause.detail}"
    if row.endangers_replies:
        message += f" {OLDER_SERVERS}"
    if cause.python:
        message += f" In Python: {cause.python}"

    place = None
    if row.uses:
        place = Place(row.uses[0].file, row.uses[0].line)
    elif row.action:
        place = row.action.place
    severity = "notice" if row.accepted else _SEVERITY_OF_A_LEVEL[row.level]
    return _Annotation(severity, f"{row.level}: {row.change.id}", message, place)


def _finding_annotation(finding: FindingRow) -> _Annotation:
    message = finding.message
    if finding.path:
        message = f"{finding.path}: {message}"
    severity = "error" if finding.is_failure else "warning"
    return _Annotation(severity, finding.id, message, finding.place)


def _command(annotation: _Annotation) -> str:
    """A line such as "::error file=a.yaml,line=3,title=stale::The output is stale."."""
    severity, title, message, place = annotation
    properties = {}
    if place is not None:
        file = _in_workspace(place.file)
        if file:
            properties["file"] = file
            if place.line:
                properties["line"] = str(place.line)
        if not file or place.pointer:
            # GitHub can point only to a file and a line, so the message gives any other place.
            message = f"{place}: {message}"
    properties["title"] = title

    pairs = [f"{key}={_escaped(value, _PROPERTY_ESCAPES)}" for key, value in properties.items()]
    message = _escaped(shorten(message, _MAX_MESSAGE_LENGTH), _MESSAGE_ESCAPES)
    return f"::{severity} {','.join(pairs)}::{message}\n"


def _in_workspace(file: str) -> str | None:
    """A file's path from the repository's root, as GitHub needs it. None if it is not a file."""
    # It may be a URL or any other text, for which Path.is_file can raise.
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    path = Path(file).resolve()
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if path.is_relative_to(workspace):
        return path.relative_to(workspace).as_posix()
    return file


def _escaped(text: str, escapes: dict[str, str]) -> str:
    """Text that cannot end a workflow command or start one, as `##[` does on old runners."""
    lines = "\n".join(map(printable, text.splitlines()))
    return lines.translate(str.maketrans(escapes)).replace("##[", "## [")

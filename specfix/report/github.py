"""Results as GitHub Actions workflow commands, which become annotations on a line."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from specfix.commands.result import Result
from specfix.errors import Place, shorten
from specfix.escaping import printable
from specfix.pipeline.changes import OLDER_SERVERS
from specfix.report.causes import Cause, alone, causes_of
from specfix.report.changes import counting

_SEVERITIES = {"breaking": "error", "caution": "warning", "safe": "notice"}
# GitHub shows no more for one step.
_MAX_OF_A_SEVERITY = 10
_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTIES = {**_IN_MESSAGES, ":": "%3A", ",": "%2C"}


def as_annotations(results: Iterable[Result]) -> str:
    """The report for `--format github`."""
    lines = [line for result in results for line in _annotations(result)]
    shown = []
    for severity in ("error", "warning", "notice"):
        own = [each for each in lines if each.startswith(f"::{severity} ")]
        if len(own) > _MAX_OF_A_SEVERITY:
            message = f"{len(own) - _MAX_OF_A_SEVERITY + 1:,} more. The other formats list them."
            own[_MAX_OF_A_SEVERITY - 1 :] = [_annotation(severity, "more", None, message)]
        shown += own
    return "".join(shown)


def _annotations(result: Result) -> Iterator[str]:
    lead = f"{result.package}: " if result.package else ""
    for notice in result.notices:
        place, message, next_step = notice.problem
        yield _annotation(
            notice.severity, lead + notice.id, place, f"{message} {next_step}".strip()
        )
    for row in result.actions or ():
        action, outcome = row.result.action, row.result.outcome
        is_news = row.edit in ("added", "changed") or row.has_new_outcome
        if outcome != "broken" and (is_news or (outcome == "redundant" and not action.is_builtin)):
            severity = "warning" if outcome == "redundant" else "notice"
            message = f"The action on {action.subject} is {outcome}. {action.description}"
            yield _annotation(severity, lead + outcome, action.place, message.strip())
    if result.next_command and result.status:
        yield _annotation("notice", f"{lead}next step", None, f"Run: {result.next_command}")
    for level in _SEVERITIES:
        rows = [row for row in counting(result.changes or ()) if row.level == level]
        is_few = len(rows) < _MAX_OF_A_SEVERITY
        yield from (
            _of_a_cause(each, lead) for each in (map(alone, rows) if is_few else causes_of(rows))
        )
    for finding in result.findings or ():
        message = f"{finding.path}: {finding.message}" if finding.path else finding.message
        severity = "error" if finding.is_failure else "warning"
        yield _annotation(severity, lead + finding.id, finding.place, message)


def _of_a_cause(cause: Cause, lead: str) -> str:
    row = cause.rows[0]
    message = f"{row.change.subject if len(cause.rows) == 1 else cause.what}: {cause.detail}"
    message += f" {OLDER_SERVERS}" if row.endangers_replies else ""
    message += f" In Python: {cause.python}" if cause.python else ""
    place = row.action.place if row.action else None
    place = Place(row.uses[0].file, row.uses[0].line) if row.uses else place
    severity = "notice" if row.accepted else _SEVERITIES[row.level]
    return _annotation(severity, f"{lead}{row.level}: {row.change.id}", place, message)


def _annotation(severity: str, title: str, place: Place | None, message: str) -> str:
    properties = {}
    if place and (file := _in_workspace(place.file)):
        properties = {"file": file, **({"line": str(place.line)} if place.line else {})}
    if place and (not properties or place.pointer):
        message = f"{place}: {message}"
    listed = (
        f"{k}={_escaped(v, _IN_PROPERTIES)}" for k, v in {**properties, "title": title}.items()
    )
    return f"::{severity} {','.join(listed)}::{_escaped(shorten(message, 1000), _IN_MESSAGES)}\n"


def _in_workspace(file: str) -> str | None:
    """GitHub finds a file by its path from the repository's root, wherever the step runs."""
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    path, workspace = Path(file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return path.relative_to(workspace).as_posix() if path.is_relative_to(workspace) else file


def _escaped(text: str, escapes: dict[str, str]) -> str:
    lines = "\n".join(map(printable, text.splitlines()))
    return lines.translate(str.maketrans(escapes)).replace("##[", "## [")

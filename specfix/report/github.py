"""Results as GitHub Actions workflow commands, which become annotations on a line."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from specfix.commands.result import Result
from specfix.errors import Place, shorten
from specfix.escaping import printable

_SEVERITIES = {"breaking": "error", "caution": "warning", "safe": "notice"}
_IN_MESSAGES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTIES = {**_IN_MESSAGES, ":": "%3A", ",": "%2C"}


def as_annotations(results: Iterable[Result]) -> str:
    """The report for `--format github`."""
    return "".join(line for result in results for line in _annotations(result))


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
    for each in result.changes or ():
        if each.level in _SEVERITIES:
            severity = "notice" if each.accepted else _SEVERITIES[each.level]
            message = f"{each.change.subject}: {each.change.detail}"
            message += f" In Python: {each.python}" if each.python else ""
            line = each.action.place if each.action else None
            yield _annotation(severity, f"{lead}{each.level}: {each.change.id}", line, message)
    if result.next_command and result.status:
        yield _annotation("notice", f"{lead}next step", None, f"Run: {result.next_command}")
    for finding in result.findings or ():
        message = f"{finding.path}: {finding.message}" if finding.path else finding.message
        severity = "error" if finding.is_failure else "warning"
        yield _annotation(severity, lead + finding.id, finding.place, message)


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

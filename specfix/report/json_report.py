"""Results as one JSON object. Programs depend on it: keys are added, and never changed."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from specfix.commands.result import FindingRow, Output, Result
from specfix.document import Json, to_pointer
from specfix.errors import Notice
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import OLDER_SERVERS, ChangeRow

if TYPE_CHECKING:
    from specfix.overlay import Action
    from specfix.uses.found import Use


def as_json(results: Sequence[Result]) -> str:
    """The report for `--format json`."""
    report: dict[str, Json] = {"version": 1}
    if bumps := [each.bump for each in results if each.bump]:
        report["bump"] = max(bumps, key=("none", "patch", "minor", "major").index)
    for result in results:
        package = {"package": result.package} if result.package else {}
        for name, rows in _lists(result):
            report.setdefault(name, []).extend({**package, **row} for row in rows)
    # Old CI runners take `##[` for a command, anywhere in a line.
    return json.dumps(report, indent=2).replace("##[", "#\\u0023[") + "\n"


def _lists(result: Result) -> Iterator[tuple[str, list[Json]]]:
    if result.actions is not None:
        yield "actions", [_action(row) for row in result.actions]
    if result.changes is not None:
        yield "changes", [_change(row) for row in result.changes]
    if result.findings is not None:
        yield "findings", [_finding(row) for row in result.findings]
    if result.output:
        yield "outputs", [_output(result.output)]
    yield "problems", [_notice(notice) for notice in result.notices]


def _identity(action: "Action") -> Json:
    return {"overlay": action.overlay.name, "index": action.index, "target": action.raw["target"]}


def _action(row: ActionRow) -> Json:
    result, action = row.result, row.result.action
    return {
        **_identity(action),
        "outcome": result.outcome,
        "matches": len(result.matches),
        "line": action.place.line,
        "description": action.description,
        "message": result.problem and f"{result.problem.message} {result.problem.next_step}",
        "evidence": [proof._asdict() for proof in row.proofs],
        "edit": row.edit,
        "previous_outcome": row.previous,
        "upstream_changed": row.upstream_changed,
    }


def _change(row: ChangeRow) -> Json:
    change, subject, reach = row.change, row.change.subject, row.reach()
    return {
        "id": change.id,
        "level": row.level,
        "schema": subject.schema,
        "property": ".".join(subject.path) or None,
        "pointer": to_pointer(change.location),
        "message": f"{subject}: {change.detail}" + f" {OLDER_SERVERS}" * row.endangers_replies,
        "action": row.action and _identity(row.action),
        "python": row.python,
        "use": reach.use,
        "operations": reach.operations,
        "labels": subject.operations,
        "accepted": row.accepted,
        **({} if row.uses is None else {"uses": list(map(_use, row.uses))}),
    }


def _use(use: "Use") -> Json:
    return {"file": use.file, "line": use.line, "possible": not use.is_certain}


def _finding(row: FindingRow) -> Json:
    return {
        "id": row.id,
        "file": row.place.file,
        "line": row.place.line,
        "path": row.path,
        "schema": row.schema,
        "property": row.property,
        "message": row.message,
        "count": row.times,
        "fails": row.is_failure,
        **(
            {"operation": row.operations[0], "operations": row.operations} if row.operations else {}
        ),
    }


def _output(output: Output) -> Json:
    return {
        "folder": output.folder,
        "classes": output.classes,
        "free_form": output.free_form,
        "files": output.differing,
        "stale": bool(output.differing) and not output.is_written,
    }


def _notice(notice: Notice) -> Json:
    place, message, next_step = notice.problem
    where = {"file": place.file, "line": place.line, "pointer": place.pointer}
    return {
        "id": notice.id,
        "severity": notice.severity,
        **where,
        "message": f"{message} {next_step}".strip(),
    }

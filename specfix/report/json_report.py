"""From a command's results to its `Report`, and to that report as one JSON object."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from specfix.commands.result import FindingRow, Output, Result, exit_status
from specfix.document import Json, to_pointer
from specfix.errors import Notice
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.changes import BUMPS, OLDER_SERVERS, ChangeRow
from specfix.report import json_rows

_VERSION = 1


def report_of(results: Sequence[Result]) -> json_rows.Report:
    """Return one report with the rows of all the results."""
    actions = []
    changes = []
    findings = []
    outputs = []
    problems = []
    for result in results:
        package = result.package or None
        for action in result.actions or ():
            actions.append(_action(action, package))
        for change in result.changes or ():
            changes.append(_change(change, package))
        for finding in result.findings or ():
            findings.append(_finding(finding, package))
        if result.output:
            outputs.append(_output(result.output, package))
        for notice in result.notices:
            problems.append(_problem(notice, package))

    bumps = [result.bump for result in results if result.bump]
    return json_rows.Report(
        ok=exit_status(results) == 0,
        version=_VERSION,
        bump=max(bumps, key=BUMPS.index, default=None),
        actions=actions,
        changes=changes,
        findings=findings,
        outputs=outputs,
        problems=problems,
    )


def as_json(results: Sequence[Result]) -> str:
    """Return the report for `--format json`, with only those lists that the command has."""
    report = report_of(results)
    data: dict[str, Json] = {"version": report.version}
    if report.bump:
        data["bump"] = report.bump
    if any(result.actions is not None for result in results):
        data["actions"] = _as_data(report.actions)
    if any(result.changes is not None for result in results):
        data["changes"] = _as_data(report.changes)
    if any(result.findings is not None for result in results):
        data["findings"] = _as_data(report.findings)
    if report.outputs:
        data["outputs"] = _as_data(report.outputs)
    data["problems"] = _as_data(report.problems)

    # `default` is for the rows within rows, such as an action's evidence.
    text = json.dumps(data, indent=2, default=_as_dict)
    # Old CI runners take `##[` for a command, anywhere in a line.
    return text.replace("##[", "#\\u0023[") + "\n"


def _as_data(rows: Sequence[object]) -> list[Json]:
    return [_as_dict(row) for row in rows]


def _as_dict(row: Any) -> dict[str, Json]:
    """A row's fields, without each one whose value equals its `LEFT_OUT_IF` metadata."""
    data = dict(vars(row))
    for field in fields(row):
        if field.metadata and data[field.name] == field.metadata[json_rows.LEFT_OUT_IF]:
            del data[field.name]
    return data


def _action(row: ActionRow, package: str | None) -> json_rows.Action:
    result = row.result
    action = result.action
    message = None
    if result.problem:
        message = f"{result.problem.message} {result.problem.next_step}"

    evidence = []
    for proof in row.proofs:
        evidence.append(
            json_rows.Evidence(file=proof.file, holds=proof.holds, message=proof.message)
        )

    return json_rows.Action(
        package=package,
        overlay=action.overlay.name,
        index=action.index,
        target=action.raw["target"],
        outcome=result.outcome,
        matches=len(result.matches),
        line=action.place.line,
        description=action.description,
        message=message,
        evidence=evidence,
        edit=row.edit,
        previous_outcome=row.previous,
        upstream_changed=row.upstream_changed,
    )


def _change(row: ChangeRow, package: str | None) -> json_rows.Change:
    change = row.change
    subject = change.subject
    reach = row.reach()
    message = f"{subject}: {change.detail}"
    if row.endangers_replies:
        message += f" {OLDER_SERVERS}"

    return json_rows.Change(
        package=package,
        id=change.id,
        level=row.level,
        schema=subject.schema,
        property=".".join(subject.path) or None,
        pointer=to_pointer(change.location),
        message=message,
        action=_cause_of(row),
        python=row.python,
        use=reach.use,
        operations=reach.operations,
        labels=list(subject.operations),
        accepted=row.accepted,
        uses=_uses_of(row),
    )


def _cause_of(row: ChangeRow) -> json_rows.Cause | None:
    action = row.action
    if action is None:
        return None
    return json_rows.Cause(
        overlay=action.overlay.name, index=action.index, target=action.raw["target"]
    )


def _uses_of(row: ChangeRow) -> list[json_rows.Use] | None:
    if row.uses is None:
        return None
    uses = []
    for use in row.uses:
        uses.append(json_rows.Use(file=use.file, line=use.line, possible=not use.is_certain))
    return uses


def _finding(row: FindingRow, package: str | None) -> json_rows.Finding:
    return json_rows.Finding(
        package=package,
        id=row.id,
        file=row.place.file,
        line=row.place.line,
        path=row.path,
        schema=row.schema,
        property=row.property,
        message=row.message,
        count=row.times,
        fails=row.is_failure,
        operation=row.operations[0] if row.operations else None,
        operations=list(row.operations),
    )


def _output(output: Output, package: str | None) -> json_rows.Output:
    return json_rows.Output(
        package=package,
        folder=output.folder,
        classes=output.classes,
        free_form=output.free_form,
        files=output.differing,
        stale=bool(output.differing) and not output.is_written,
    )


def _problem(notice: Notice, package: str | None) -> json_rows.Problem:
    problem = notice.problem
    return json_rows.Problem(
        package=package,
        id=notice.id,
        severity=notice.severity,
        file=problem.place.file,
        line=problem.place.line,
        pointer=problem.place.pointer,
        message=f"{problem.message} {problem.next_step}".strip(),
    )

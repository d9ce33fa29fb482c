"""The lint command: whether overlays are valid, with no spec at hand."""

from collections.abc import Sequence
from pathlib import Path

from specfix.commands.result import FindingRow, Result
from specfix.document import parse
from specfix.errors import Problem, SpecfixError, counted
from specfix.files import read_bytes
from specfix.overlay import advice_on, parse_overlay
from specfix.project.overlays import OverlayFile, overlay_files


def lint(overlays: Sequence[str]) -> Result:
    """Report each fault in an overlay as a finding. Raise if a file cannot be read."""
    files = overlay_files(overlays, Path.cwd())
    if not files:
        message = "There is no overlay here, so nothing was checked."
        raise SpecfixError.at(overlays[0], message, "Name a folder with a JSON or YAML file in it.")

    findings = []
    for file in files:
        findings += _findings_in(file)

    invalid_files = {row.place.file for row in findings if row.is_failure}
    verdict = f"{len(invalid_files)} invalid" if invalid_files else "valid"
    return Result(findings=findings, remarks=[f"{counted(len(files), 'overlay')}: {verdict}."])


def _findings_in(file: OverlayFile) -> list[FindingRow]:
    content = read_bytes(file.path)
    try:
        actions = parse_overlay(parse(content, file.name), strict=True)
    except SpecfixError as error:
        return [_row("invalid-overlay", problem, is_failure=True) for problem in error.problems]

    findings = []
    for action in actions:
        for advice_id, problem in advice_on(action):
            findings.append(_row(advice_id, problem, is_failure=False))
    return findings


def _row(finding_id: str, problem: Problem, is_failure: bool) -> FindingRow:
    return FindingRow(
        id=finding_id,
        place=problem.place,
        path="",
        schema=None,
        property=None,
        message=f"{problem.message} {problem.next_step}",
        is_failure=is_failure,
    )

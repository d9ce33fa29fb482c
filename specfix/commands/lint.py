"""Whether overlays are valid, with no spec at hand."""

from collections.abc import Sequence
from pathlib import Path

from specfix.commands.result import FindingRow, Result
from specfix.document import parse
from specfix.errors import Problem, SpecfixError, counted
from specfix.files import read_bytes
from specfix.overlay import advice_on, parse_overlay
from specfix.project.overlays import overlay_files


def lint(overlays: Sequence[str]) -> Result:
    """A fault in an overlay is a finding. A file that cannot be read is an error."""
    files = overlay_files(overlays, Path.cwd())
    if not files:
        message = "There is no overlay here, so nothing was checked."
        raise SpecfixError.at(overlays[0], message, "Name a folder with a JSON or YAML file in it.")
    findings = []
    for path, name in files:
        content = read_bytes(path)
        try:
            actions = parse_overlay(parse(content, name), by_the_letter=True)
        except SpecfixError as error:
            findings += [_row("invalid-overlay", problem, True) for problem in error.problems]
        else:
            findings += [_row(*advice, False) for action in actions for advice in advice_on(action)]
    invalid = len({row.place.file for row in findings if row.is_failure})
    remark = f"{counted(len(files), 'overlay')}: {f'{invalid} invalid' if invalid else 'valid'}."
    return Result(findings=findings, remarks=[remark])


def _row(row_id: str, problem: Problem, is_failure: bool) -> FindingRow:
    message = f"{problem.message} {problem.next_step}"
    return FindingRow(row_id, problem.place, "", None, None, message, is_failure=is_failure)

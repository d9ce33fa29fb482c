"""The commands that work on overlays alone: apply and lint."""

from collections.abc import Sequence
from pathlib import Path

from specfix.document import Document, dump, parse, syntax_for
from specfix.document.kubectl import ambiguous_number, is_kubernetes
from specfix.errors import Problem, SpecfixError, counted
from specfix.escaping import without_secrets
from specfix.overlay import Action, advice_on, apply_actions, parse_overlay
from specfix.pipeline.correction import load_overlays, note_outcomes
from specfix.pipeline.results import FindingRow, Result
from specfix.pipeline.upstream import note_doubt
from specfix.project.config import Access
from specfix.project.files import read_bytes, read_document, write_whole
from specfix.project.overlays import overlay_files
from specfix.project.progress import OnProgress
from specfix.project.sources import local_path, read_folder, refuse_other_schemes
from specfix.project.urls import expand_source, is_url


def apply(
    source: str,
    overlays: Sequence[str],
    output: Path | None,
    strict: bool,
    access: Access,
    on_progress: OnProgress | None,
) -> tuple[Result, str]:
    """The result, and the corrected document's text unless it went to `output`."""
    actions = load_overlays(overlays, Path.cwd()).actions
    document = _read_as_written(expand_source(source), access, on_progress)
    if is_kubernetes(document.data):
        _refuse_ambiguous_numbers(actions)
    root, outcomes = apply_actions(document.data, actions)
    result = Result(title=document.name)
    note_doubt(result, document)
    note_outcomes(result, outcomes, strict)
    if strict or any(each.is_incompatible for each in outcomes):
        if result.status:
            return result, ""
    else:
        # The standard has a target that matches nothing succeed.
        result.notices = [notice._replace(severity="warning") for notice in result.notices]
        result.status = 0
    text = dump(root, syntax_for(output, document.syntax) if output else document.syntax)
    if output:
        write_whole(output, text.encode())
    return result, "" if output else text


def _refuse_ambiguous_numbers(actions: Sequence[Action]) -> None:
    for action in actions:
        if number := ambiguous_number(action.update):
            octal = int(number.spelling, 8)
            message = (
                f"{number.spelling} is {int(number)} in an overlay, but {octal} to Kubernetes."
            )
            raise SpecfixError.at(action.place, message, "Write the one that you mean.")


def _read_as_written(source: str, access: Access, on_progress: OnProgress | None) -> Document:
    """Any JSON or YAML document, with its references left as they are."""
    if not is_url(source):
        refuse_other_schemes(source)
        path = local_path(source, Path.cwd())
        return (
            read_folder(path, like_kubectl=True)
            if path.is_dir()
            else read_document(path, like_kubectl=True)
        )
    from specfix.project.fetch import download

    found, name = download(source, access, "", on_progress), without_secrets(source)
    assert found is not None
    return found.parsed(name, like_kubectl=True)


def lint(overlays: Sequence[str]) -> Result:
    files = overlay_files(overlays, Path.cwd())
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
    return Result(findings=findings, remarks=[remark], status=int(invalid > 0))


def _row(row_id: str, problem: Problem, is_failure: bool) -> FindingRow:
    message = f"{problem.message} {problem.next_step}"
    return FindingRow(row_id, problem.place, "", None, None, message, is_failure=is_failure)

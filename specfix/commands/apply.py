"""The apply command: overlays applied to any JSON or YAML document, which need not be a spec."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.commands.choosing import COMMAND_LINE, project_around
from specfix.commands.result import Result
from specfix.document import Document, Json, dump, syntax_for
from specfix.errors import Notice, Severity, SpecfixError, has_errors
from specfix.files import STDIN
from specfix.overlay import ActionResult, apply_actions
from specfix.pipeline.actions import (
    action_rows,
    all_skipped_notices,
    ambiguous_numbers,
    outcome_notices,
)
from specfix.pipeline.load import load_overlays
from specfix.project.config import Package
from specfix.project.inputs import Inputs
from specfix.project.sources import open_source
from specfix.project.writing import batch_in, folders_of
from specfix.sources.context import Context
from specfix.sources.upstream import doubts_about


class Applied(NamedTuple):
    """What came of applying overlays to a document."""

    result: Result
    original: Document
    corrected: Json
    """This must not be used if the result has an error."""
    output: Path | None
    """The file to write the corrected document to, or None if there is none."""

    def as_text(self) -> str:
        """Return the corrected document in the output file's syntax, or else the original's."""
        syntax = self.original.syntax
        if self.output:
            syntax = syntax_for(self.output, syntax)
        return dump(self.corrected, syntax)


def apply(
    source: str, overlays: Sequence[str], output: Path | None, strict: bool, context: Context
) -> Applied:
    """Apply the overlays. Unless that gives an error, write the document to `output`, if given."""
    # As an output, `-` means stdout, which the caller writes to.
    if str(output) == STDIN:
        output = None
    if output:
        _refuse_as_output(output, source, overlays, context)

    actions = load_overlays(overlays, Path.cwd()).actions
    document = open_source(source, Path.cwd()).read_as_written(context)
    corrected, outcomes = apply_actions(document.data, actions)
    problems = list(ambiguous_numbers(outcomes, document.data))
    if problems:
        raise SpecfixError(*problems)

    notices = _notices(document, outcomes, strict)
    result = Result(title=document.name, actions=action_rows(outcomes), notices=notices)
    applied = Applied(result, document, corrected, output)
    if output and not has_errors(notices):
        content = applied.as_text().encode()
        with batch_in(*folders_of(output)) as batch:
            batch.write(output, content)
    return applied


def _refuse_as_output(output: Path, source: str, overlays: Sequence[str], context: Context) -> None:
    """Raise if the output is one of the run's own inputs, or one of the surrounding project's."""
    own_inputs = Package(
        name="",
        root=Path.cwd(),
        sources=[source],
        out=Path.cwd(),
        place=COMMAND_LINE,
        overlays=overlays,
        access=context.access,
    )
    project = project_around(replaced=output)
    Inputs([own_inputs], project).refuse_as_output(output, "--output")


def _notices(document: Document, outcomes: list[ActionResult], strict: bool) -> list[Notice]:
    # A "broken" action is one that could not be applied. If its target only matches nothing, the
    # Overlay standard counts that as a success.
    if_broken: Severity = "warning"
    # The standard fails one that does not suit its target, such as a list merged into an object.
    if strict or any(result.is_incompatible for result in outcomes):
        if_broken = "error"

    return [
        *doubts_about(document),
        *outcome_notices(outcomes, strict, if_broken),
        *all_skipped_notices(outcomes, document, strict),
    ]

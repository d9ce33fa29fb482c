"""Overlays applied to any JSON or YAML document, which need not be a spec."""

from collections.abc import Sequence
from pathlib import Path

from specfix.commands.result import Result
from specfix.document import dump, syntax_for
from specfix.errors import Place, Severity, SpecfixError, has_errors
from specfix.overlay import apply_actions
from specfix.pipeline.actions import ActionRow, ambiguous_numbers, if_all_skipped, outcome_notices
from specfix.pipeline.load import load_overlays
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.sources import open_source
from specfix.project.writing import batch_in, folders_of
from specfix.sources.context import Context
from specfix.sources.upstream import doubts_about


def apply(
    source: str,
    overlays: Sequence[str],
    output: Path | None,
    strict: bool,
    context: Context,
    config: Config | None,
) -> tuple[Result, str]:
    """The result, and the corrected document's text unless it went to `output`.

    `config` is that of the project around, whose files `output` must leave alone too.
    """
    if output:
        place = Place("the command line")
        own = Package("", Path.cwd(), [source], Path.cwd(), place, overlays, access=context.access)
        Inputs([own], config).refuse_as_output(output, "--output")
    actions = load_overlays(overlays, Path.cwd()).actions
    document = open_source(source, Path.cwd()).read_as_written(context)
    root, outcomes = apply_actions(document.data, actions)
    if problems := list(ambiguous_numbers(outcomes, document.data)):
        raise SpecfixError(*problems)
    # The standard has a target that matches nothing succeed.
    is_exacting = strict or any(each.is_incompatible for each in outcomes)
    if_broken: Severity = "error" if is_exacting else "warning"
    notices = [*doubts_about(document), *outcome_notices(outcomes, strict, if_broken)]
    notices += if_all_skipped(outcomes, document, strict)
    result = Result(title=document.name, actions=list(map(ActionRow, outcomes)), notices=notices)
    if has_errors(notices):
        return result, ""
    text = dump(root, syntax_for(output, document.syntax) if output else document.syntax)
    if output:
        with batch_in(*folders_of(output)) as batch:
            batch.write(output, text.encode())
    return result, "" if output else text

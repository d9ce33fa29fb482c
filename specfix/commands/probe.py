"""The probe command: manifests against a live API server."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.build.samples import read_samples
from specfix.commands.result import FindingRow, Result
from specfix.errors import SpecfixError, counted
from specfix.escaping import without_secrets
from specfix.evidence.finding import Finding
from specfix.evidence.fixes import Fixer, with_reason
from specfix.evidence.probe import FAULTS, Observation, Prober, strongest
from specfix.project.additions import add_actions
from specfix.sources.context import Context
from specfix.sources.server import ApiServer
from specfix.sources.source import open_source
from specfix.sources.urls import is_url
from specfix.spec import Spec


def probe(
    paths: Sequence[Path],
    url: str,
    context: Context,
    *,
    rate: float,
    aggregated: bool,
    suggest: Path | None,
) -> Result:
    """Send each manifest by dry run, with one required field left out at a time."""
    if not is_url(url) or "?" in url or "#" in url:
        message = "This is not the address of a server."
        raise SpecfixError.at(without_secrets(url), message, "Write https://HOST:PORT.")
    manifests = read_samples(paths)
    context = context._replace(access=replace(context.access, may_leave_origin=False))
    spec = open_source(f"{url.rstrip('/')}/openapi/v2", Path.cwd()).read_spec(context).spec
    prober = Prober(spec, ApiServer(url, context.access, rate), trusts_aggregated=aggregated)
    observations: list[Observation] = []
    for done, manifest in enumerate(manifests):
        if context.on_progress:
            context.on_progress("Manifests", done, len(manifests))
        observations += prober.probe(manifest)
    observations = strongest(observations)
    faults = [each for each in observations if each.verdict in FAULTS]
    fields = counted(sum(1 for each in observations if each.record), "required field")
    remarks = [f"{counted(len(manifests), 'manifest')}, {fields}: {len(faults)} to correct."]
    if unprobed := sum(1 for each in observations if not each.record and not each.location):
        remarks.append(f"Not probed: {counted(unprobed, 'manifest')}.")
    if suggest:
        remarks.append(_suggest(suggest, spec, faults))
    return Result(
        findings=[_row(each) for each in observations],
        remarks=remarks,
        is_inconclusive={each.verdict for each in observations} == {"inconclusive"},
    )


def _suggest(path: Path, spec: Spec, faults: list[Observation]) -> str:
    fixer = Fixer(spec)
    actions = [
        action
        for each in faults
        if each.record
        for action in with_reason(fixer.optional(each.record, each.key), each.message)
    ]
    return add_actions(path, "Required fields that the server does not require", actions)


def _row(seen: Observation) -> FindingRow:
    finding = Finding(
        seen.verdict, seen.manifest, seen.location, seen.message, seen.record, seen.key or None
    )
    return FindingRow.of(finding, is_failure=seen.verdict in FAULTS)

"""The probe command: manifests against a live API server."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.check.finding import Finding
from specfix.check.fixes import Fixer, with_reason
from specfix.commands.result import FindingRow, Result
from specfix.errors import SpecfixError, counted
from specfix.escaping import without_secrets
from specfix.kubernetes.kubectl import Kubectl
from specfix.kubernetes.probe import FAULTS, Observation, Prober, strongest
from specfix.kubernetes.server import ApiServer
from specfix.pipeline.samples import read_samples
from specfix.project.additions import add_actions
from specfix.project.config import Config
from specfix.project.inputs import Inputs
from specfix.project.sources import open_source
from specfix.project.turns import exclusive_project
from specfix.project.writing import batch_in, folders_of
from specfix.sources.context import Context
from specfix.sources.urls import cluster_context, is_url
from specfix.spec import Spec


def probe(
    paths: Sequence[Path],
    server: str,
    context: Context,
    *,
    rate: float,
    aggregated: bool,
    suggest: Path | None,
    config: Config | None,
) -> Result:
    """Send each manifest by dry run, with one required field left out at a time."""
    is_cluster = cluster_context(server) is not None
    if not is_cluster and (not is_url(server) or "?" in server or "#" in server):
        message = "This is not the address of a server."
        next_step = "Write cluster:, or https://HOST:PORT."
        raise SpecfixError.at(without_secrets(server), message, next_step)
    if suggest:
        Inputs([], config).refuse_as_overlay(suggest, "--suggest")
    manifests = read_samples(paths)
    context = context._replace(access=replace(context.access, may_leave_origin=False))
    source = server if is_cluster else f"{server.rstrip('/')}/openapi/v2"
    spec = open_source(source, Path.cwd()).read_spec(context).spec
    api = Kubectl(server, rate) if is_cluster else ApiServer(server, context.access, rate)
    prober = Prober(spec, api, trusts_aggregated=aggregated)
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
        with exclusive_project(config):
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
    with batch_in(*folders_of(path)) as batch:
        return add_actions(batch, path, "Required fields that the server does not require", actions)


def _row(seen: Observation) -> FindingRow:
    finding = Finding(
        seen.verdict, seen.manifest, seen.location, seen.message, seen.record, seen.key or None
    )
    return FindingRow.of(finding, is_failure=seen.verdict in FAULTS)

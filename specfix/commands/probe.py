"""The probe command: asking a live Kubernetes API server which required fields it enforces.

An observation is a "fault" if it shows that the spec is wrong to require a field.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.check.finding import Finding
from specfix.check.fixes import Fixer, with_reason
from specfix.commands.result import FindingRow, Result
from specfix.document import Json
from specfix.errors import SpecfixError, counted
from specfix.escaping import without_secrets
from specfix.kubernetes.asking import Server
from specfix.kubernetes.kubectl import Kubectl
from specfix.kubernetes.probe import Prober
from specfix.kubernetes.server import ApiServer
from specfix.kubernetes.verdicts import Observation, strongest
from specfix.pipeline.samples import read_samples
from specfix.project.additions import add_actions
from specfix.project.config import Config
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.sources import open_source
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
    """Send each manifest by dry run, with one required field left out at a time.

    With `aggregated`, kinds that an extension server handles are sent too, though it may ignore
    the dry run. `suggest` is an overlay file that gets an action for each fault.
    """
    _refuse_invalid_address(server)
    if suggest:
        Inputs([], config).refuse_as_overlay(suggest, "--suggest")
    manifests = read_samples(paths)

    # The spec decides what is safe to send, so it must come from this very server, and no
    # redirect may lead to another.
    context = context._replace(access=replace(context.access, may_leave_origin=False))
    spec, api_server = _connect(server, context, rate)
    prober = Prober(spec, api_server, trusts_aggregated=aggregated)

    observations: list[Observation] = []
    for index, manifest in enumerate(manifests):
        if context.on_progress:
            context.on_progress("Manifests", index, len(manifests))
        observations += prober.probe(manifest)
    observations = strongest(observations)

    remarks = _summary(len(manifests), observations)
    if suggest:
        with exclusive_project(config):
            remarks.append(_suggest(suggest, spec, observations))

    verdicts = {observation.verdict for observation in observations}
    return Result(
        findings=[_row(observation) for observation in observations],
        remarks=remarks,
        is_inconclusive=verdicts == {"inconclusive"},
    )


def _refuse_invalid_address(server: str) -> None:
    is_plain_url = is_url(server) and "?" not in server and "#" not in server
    if cluster_context(server) is None and not is_plain_url:
        message = "This is not the address of a server."
        next_step = "Write cluster:, or https://HOST:PORT."
        raise SpecfixError.at(without_secrets(server), message, next_step)


def _connect(server: str, context: Context, rate: float) -> tuple[Spec, Server]:
    """Return the server's own spec, and a client for sending it dry runs."""
    if cluster_context(server) is not None:
        upstream = open_source(server, Path.cwd()).read_spec(context)
        return upstream.spec, Kubectl(server, rate)
    upstream = open_source(f"{server.rstrip('/')}/openapi/v2", Path.cwd()).read_spec(context)
    return upstream.spec, ApiServer(server, context.access, rate)


def _summary(manifest_count: int, observations: list[Observation]) -> list[str]:
    field_count = 0
    fault_count = 0
    unprobed_count = 0
    for observation in observations:
        is_about_a_field = bool(observation.record)
        is_about_a_manifest = not observation.location
        if is_about_a_field:
            field_count += 1
        elif is_about_a_manifest:
            unprobed_count += 1
        if observation.is_fault:
            fault_count += 1

    manifests = counted(manifest_count, "manifest")
    fields = counted(field_count, "required field")
    remarks = [f"{manifests}, {fields}: {fault_count} to correct."]
    if unprobed_count:
        remarks.append(f"Not probed: {counted(unprobed_count, 'manifest')}.")
    return remarks


def _suggest(path: Path, spec: Spec, observations: list[Observation]) -> str:
    """Add an action for each fault to an overlay file, and return a remark on that."""
    fixer = Fixer(spec)
    actions: list[Json] = []
    for observation in observations:
        if observation.is_fault and observation.record:
            fix = fixer.optional(observation.record, observation.key)
            actions += with_reason(fix, observation.message)

    with batch_in(*folders_of(path)) as batch:
        return add_actions(batch, path, "Required fields that the server does not require", actions)


def _row(observation: Observation) -> FindingRow:
    finding = Finding(
        observation.verdict,
        observation.manifest,
        observation.location,
        observation.message,
        observation.record,
        observation.key or None,
    )
    return FindingRow.of(finding, is_failure=observation.is_fault)

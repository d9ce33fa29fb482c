"""The probe command: manifests against a live API server."""

from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError, counted
from specfix.escaping import without_secrets
from specfix.evidence.finding import Finding
from specfix.evidence.fixes import Fixer, with_reason
from specfix.evidence.probe import FAULTS, Observation, Prober, strongest
from specfix.pipeline.additions import add_actions
from specfix.pipeline.inputs import read_payloads
from specfix.pipeline.results import FindingRow, Result
from specfix.project.config import Access
from specfix.project.progress import OnProgress
from specfix.project.server import ApiServer
from specfix.project.sources import download_source
from specfix.project.urls import is_url
from specfix.spec import Spec


def probe(
    paths: Sequence[Path],
    url: str,
    access: Access,
    rate: float,
    aggregated: bool,
    suggest: Path | None,
    on_progress: OnProgress | None,
) -> Result:
    if not is_url(url) or "?" in url or "#" in url:
        message = "This is not the address of a server."
        raise SpecfixError.at(without_secrets(url), message, "Write https://HOST:PORT.")
    manifests = read_payloads(paths)
    access = access._replace(may_leave_origin=False)
    served = download_source(f"{url.rstrip('/')}/openapi/v2", access, "", on_progress)
    assert served is not None
    spec = Spec(served.document.data, served.document.name)
    prober = Prober(spec, ApiServer(url, access, rate), trusts_aggregated=aggregated)
    observations: list[Observation] = []
    for done, manifest in enumerate(manifests):
        if on_progress:
            on_progress("Manifests", done, len(manifests))
        observations += prober.probe(manifest)
    observations = strongest(observations)
    faults = [each for each in observations if each.verdict in FAULTS]
    result = Result(findings=[_row(each) for each in observations], status=int(bool(faults)))
    fields = counted(sum(1 for each in observations if each.record), "required field")
    result.remarks.append(
        f"{counted(len(manifests), 'manifest')}, {fields}: {len(faults)} to correct."
    )
    if unprobed := sum(1 for each in observations if not each.record and not each.location):
        result.remarks.append(f"Not probed: {counted(unprobed, 'manifest')}.")
    if observations and all(each.verdict == "inconclusive" for each in observations):
        result.status = 2
    if suggest:
        fixer = Fixer(spec)
        actions = [
            action
            for each in faults
            if each.record
            for action in with_reason(fixer.optional(each.record, each.key), each.message)
        ]
        add_actions(suggest, "Required fields that the server does not require", actions, result)
    return result


def _row(seen: Observation) -> FindingRow:
    finding = Finding(
        seen.verdict, seen.manifest, seen.location, seen.message, seen.record, seen.key or None
    )
    names = finding.schema, finding.property_path
    return FindingRow(
        finding.id,
        finding.place,
        finding.path,
        *names,
        seen.message,
        is_failure=seen.verdict in FAULTS,
    )

"""The check command: real payloads against the corrected spec, or against what came back."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from specfix.errors import SpecfixError, counted, did_you_mean
from specfix.evidence.check import check_payload
from specfix.evidence.finding import Finding, grouped
from specfix.evidence.payloads import Payload
from specfix.evidence.returned import compare_returned
from specfix.evidence.suggest import suggest_actions
from specfix.pipeline.additions import add_actions
from specfix.pipeline.correction import correct, load_overlays, note_outcomes
from specfix.pipeline.inputs import read_payloads
from specfix.pipeline.lookup import Lookup
from specfix.pipeline.results import FindingRow, Result
from specfix.pipeline.upstream import obtain
from specfix.project.config import Package
from specfix.project.progress import OnProgress
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import ListOf, Shape


def check(
    paths: Sequence[Path],
    package: Package,
    schema: str | None,
    suggest: Path | None,
    on_progress: OnProgress | None,
) -> Result:
    result, spec = _corrected(package, on_progress)
    shape = Lookup(spec).shape(schema) if schema else None
    payloads = read_payloads(paths, splits_arrays=not isinstance(shape, ListOf))
    findings = list(_findings(payloads, spec, shape))
    result.findings = [_row(finding) for finding in grouped(findings)]
    failing = len({id(finding.payload) for finding in findings})
    result.remarks.append(
        f"{counted(len(payloads), 'payload')}: {f'{failing:,} failing' if failing else 'all fit'}."
    )
    result.status = max(result.status, int(failing > 0))
    if suggest:
        add_actions(
            suggest,
            "Corrections that real payloads call for",
            suggest_actions(spec, findings),
            result,
        )
        if typos := len(grouped(finding for finding in findings if finding.is_typo)):
            result.remarks.append(
                f"Left alone: {counted(typos, 'likely typo')}. Correct the payload."
            )
    return result


def check_returned(
    paths: Sequence[Path], returned: Path, package: Package | None, on_progress: OnProgress | None
) -> Result:
    """A spec is not needed. With one, a dropped key that it does not know gets the nearest name."""
    sent = read_payloads(paths)
    findings = list(compare_returned(sent, read_payloads([returned])))
    result = Result()
    if package:
        result, spec = _corrected(package, on_progress)
        known = [payload for payload in sent if payload.kind in spec.kinds]
        causes = {(id(f.payload), f.location): f for f in _findings(known, spec, None)}
        for index, finding in enumerate(findings):
            if cause := causes.get((id(finding.payload), finding.location)):
                more = "" if "Did you mean" in finding.message else f" {cause.message}"
                findings[index] = finding._replace(
                    record=cause.record, message=finding.message + more
                )
    result.findings = [_row(finding) for finding in grouped(findings)]
    result.status = max(result.status, int(bool(findings)))
    if not findings:
        result.remarks.append("All that was sent came back.")
    return result


def _corrected(package: Package, on_progress: OnProgress | None) -> tuple[Result, Spec]:
    overlays = load_overlays(package.overlays, package.root)
    correction = correct(obtain(package, on_progress).document, overlays)
    result = Result(package.name if package.is_configured else None)
    note_outcomes(result, correction.results)
    return result, correction.corrected


def _findings(payloads: list[Payload], spec: Spec, shape: Shape | None) -> Iterator[Finding]:
    shaper = Shaper(spec)

    @cache
    def hint_for(kind: str) -> str:
        return did_you_mean(kind, map(" ".join, spec.kinds), "Name a schema with --schema.")

    for payload in payloads:
        if shape is not None:
            yield from check_payload(payload, shape)
        elif name := spec.kinds.get(payload.kind):
            yield from check_payload(payload, shaper.shape_of(name))
        elif all(payload.kind) and spec.kinds:
            wanted = " ".join(payload.kind)
            hint = hint_for(wanted)
            yield Finding("unknown-kind", payload, (), f"The spec has no {wanted}. {hint}")
        else:
            message = "Nothing says which schema this payload is of."
            place = payload.document.place(payload.location)
            raise SpecfixError.at(place, message, "Give it apiVersion and kind, or use --schema.")


def _row(finding: Finding) -> FindingRow:
    names = finding.schema, finding.property_path
    return FindingRow(
        finding.id, finding.place, finding.path, *names, finding.message, finding.times
    )

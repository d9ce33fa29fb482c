"""The check command: real payloads against the corrected spec, or against what came back."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from specfix.build.actions import ActionRow
from specfix.build.build import Build
from specfix.build.load import load
from specfix.build.lookup import Lookup
from specfix.build.samples import read_samples
from specfix.commands.result import FindingRow, Result
from specfix.errors import SpecfixError, counted, did_you_mean
from specfix.evidence.check import check_sample
from specfix.evidence.finding import Finding, grouped
from specfix.evidence.returned import compare_returned
from specfix.evidence.samples import Sample
from specfix.evidence.suggest import suggest_actions
from specfix.project.additions import add_actions
from specfix.project.config import Package
from specfix.project.pinning import pin_imported
from specfix.sources.context import Context
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from specfix.spec.shapes import ListOf, Shape


def check(
    paths: Sequence[Path],
    package: Package,
    schema: str | None,
    suggest: Path | None,
    context: Context,
) -> Result:
    """Check payloads against the corrected spec, and add the fixes to `suggest`, if given."""
    build = load(package, context)
    shape = Lookup(build.spec).shape(schema) if schema else None
    samples = read_samples(paths, splits_arrays=not isinstance(shape, ListOf))
    findings = list(_findings(samples, build.spec, shape))
    failing = len({id(finding.sample) for finding in findings})
    verdict = f"{failing:,} failing" if failing else "all fit"
    remarks = [f"{counted(len(samples), 'payload')}: {verdict}."]
    if build.in_place:
        remarks.append(
            "Not checked: bounds, patterns and the form of times, which an SDK may refuse."
        )
    if suggest:
        title = "Corrections that real payloads call for"
        remarks.append(add_actions(suggest, title, suggest_actions(build.spec, findings)))
        if typos := len(grouped(finding for finding in findings if finding.is_typo)):
            remarks.append(f"Left alone: {counted(typos, 'likely typo')}. Correct the payload.")
    return _result(build, findings, remarks)


def check_returned(
    paths: Sequence[Path],
    returned: Path,
    package: Package | None,
    schema: str | None,
    context: Context,
) -> Result:
    """Compare what was sent with what came back. With a spec, an unknown key gets a hint."""
    sent = read_samples(paths)
    findings = list(compare_returned(sent, read_samples([returned])))
    build = load(package, context) if package else None
    if build:
        shape = Lookup(build.spec).shape(schema) if schema else None
        known = [sample for sample in sent if shape or build.spec.schema_for(sample.kind)]
        causes = {(id(f.sample), f.location): f for f in _findings(known, build.spec, shape)}
        findings = [_explained(f, causes.get((id(f.sample), f.location))) for f in findings]
    return _result(build, findings, [] if findings else ["All that was sent came back."])


def _explained(finding: Finding, cause: Finding | None) -> Finding:
    if cause is None:
        return finding
    more = "" if "Did you mean" in finding.message else f" {cause.message}"
    return finding._replace(record=cause.record, message=finding.message + more)


def _result(build: Build | None, findings: list[Finding], remarks: list[str]) -> Result:
    pinned = pin_imported(build.package, build.upstream) if build else []
    return Result(
        build.package.name if build and build.package.is_configured else None,
        actions=list(map(ActionRow, build.outcomes)) if build else None,
        findings=[FindingRow.of(finding) for finding in grouped(findings)],
        notices=build.notices() if build else (),
        remarks=[*pinned, *remarks],
    )


def _findings(samples: list[Sample], spec: Spec, shape: Shape | None) -> Iterator[Finding]:
    shaper = Shaper(spec)

    @cache
    def hint_for(kind: str) -> str:
        return did_you_mean(kind, map(" ".join, spec.kinds), "Name a schema with --schema.")

    for sample in samples:
        if shape is not None:
            yield from check_sample(sample, shape)
        elif name := spec.schema_for(sample.kind):
            yield from check_sample(sample, shaper.shape_of(name))
        elif all(sample.kind) and spec.kinds:
            wanted = " ".join(sample.kind)
            hint = hint_for(wanted)
            yield Finding("unknown-kind", sample, (), f"The spec has no {wanted}. {hint}")
        else:
            message = "Nothing says which schema this payload is of."
            place = sample.document.place(sample.location)
            raise SpecfixError.at(place, message, "Give it apiVersion and kind, or use --schema.")

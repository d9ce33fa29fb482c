"""The check command: real payloads against the corrected spec, or against what came back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.check.effort import TooManySteps
from specfix.check.examples import examples_in
from specfix.check.finding import Finding, grouped
from specfix.check.judge import Judge, operation_named
from specfix.check.returned import compare_returned
from specfix.check.samples import About, Sample
from specfix.codegen.lookup import Lookup
from specfix.commands.result import FindingRow, Result
from specfix.document import to_pointer
from specfix.errors import SpecfixError, counted, first_few
from specfix.files import identity, is_stream
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.build import Build, Overlays
from specfix.pipeline.load import load, load_overlays
from specfix.pipeline.refreshing import refreshed
from specfix.pipeline.samples import Gatherer, read_samples
from specfix.pipeline.suggesting import suggest
from specfix.project.additions import EvidenceFolder, add_actions, has_actions
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.pinning import pin_imported
from specfix.project.turns import exclusive_project
from specfix.project.writing import Batch, batch_in, folders_of
from specfix.sources.context import Context
from specfix.spec import Spec
from specfix.spec.shapes import ListOf


class Wanted(NamedTuple):
    """What the command line says of the payloads, and how they are to be judged."""

    schema: str | None = None
    operation: str | None = None
    status: int | None = None
    examples: bool = False
    strict: bool = False


def check(
    paths: Sequence[Path],
    package: Package,
    wanted: Wanted,
    overlay: Path | None,
    context: Context,
    config: Config | None,
) -> Result:
    """Check payloads against the corrected spec, and add the fixes to `overlay`, if given."""
    if overlay:
        Inputs([package], config).refuse_as_overlay(overlay, "--suggest")
    build = load(package, context)
    context.announce("Reading the payloads")
    judge, gatherer = Judge(build.spec), _gatherer(build.spec, wanted)
    samples = gatherer.gather(paths) if paths else []
    if wanted.examples:
        samples += _examples(build)
    findings = _findings(judge, _counting(samples, context), wanted.strict)
    if not findings:
        _require_a_body(samples)
    remarks = list(_doubts(build, judge, samples, gatherer))
    if not wanted.strict:
        remarks += _beyond_the_models(build.spec, samples, findings)
    if overlay:
        context.announce("Working out the fixes")
        with exclusive_project(config), batch_in(*folders_of(overlay)) as batch:
            current = _with_overlay(refreshed(build, context), overlay)
            left = findings
            if current is not build:
                # What an overlay already mends is not suggested again.
                judge = Judge(current.spec)
                left = _findings(judge, samples, wanted.strict)
            remarks += _suggest(batch, current, overlay, judge, samples, left, wanted.strict)
    remarks.append(_verdict(build.spec, samples, findings, gatherer.exchanges))
    return _result(build, findings, remarks)


def _gatherer(spec: Spec, wanted: Wanted) -> Gatherer:
    if wanted.operation:
        operation = operation_named(spec, wanted.operation)
        successes = [int(each) for each in operation.responses if re.fullmatch("2[0-9]{2}", each)]
        status = wanted.status or min(successes, default=200)
        about = About(operation=operation.label, status=status, is_reply=True, is_private=True)
        return Gatherer(spec, about, splits_arrays=False)
    if not wanted.schema:
        return Gatherer(spec, About(), splits_arrays=True)
    lookup = Lookup(spec)
    about = About(lookup.reference(wanted.schema), is_reply=wanted.strict)
    return Gatherer(spec, about, not isinstance(lookup.shape(wanted.schema), ListOf))


def _examples(build: Build) -> list[Sample]:
    if samples := examples_in(build.spec, build.upstream.document):
        return samples
    message = "The spec has no examples, so nothing was checked."
    raise SpecfixError.at(build.spec.name, message, "Check a payload or a recording instead.")


def _require_a_body(samples: list[Sample]) -> None:
    """Statuses that fit are no all-clear if every body is unknown."""
    lacking = [each for each in samples if each.about.content == "unknown"]
    if lacking and all(each.about.content != "json" for each in samples):
        message = "Each body is left out, cut, or packed in an unknown way, so none was checked."
        next_step = "Save the recording with its content, or give curl --compressed."
        raise SpecfixError.at(lacking[0].document.name, message, next_step)


def _counting(samples: list[Sample], context: Context) -> Iterator[Sample]:
    for done, sample in enumerate(samples):
        if context.on_progress:
            context.on_progress("Checking", done, len(samples))
        yield sample


def _findings(judge: Judge, samples: Iterable[Sample], strict: bool) -> list[Finding]:
    return [each for sample in samples for each in judge.findings(sample, strict)]


def _beyond_the_models(spec: Spec, samples: list[Sample], findings: list[Finding]) -> list[str]:
    known = {(id(each.sample), each.location) for each in findings}
    judge = Judge(spec)
    by_letter = (each for sample in samples for each in judge.findings_by_letter(sample))
    try:
        more = grouped(each for each in by_letter if (id(each.sample), each.location) not in known)
    except TooManySteps:
        return ["specfix cannot tell what --strict would find: that takes too many steps."]
    return [f"--strict would find {counted(len(more), 'more fault')}."] if more else []


def _doubts(build: Build, judge: Judge, samples: list[Sample], gatherer: Gatherer) -> Iterator[str]:
    """All that was not checked."""
    if build.in_place:
        yield "Not checked: bounds, patterns and the form of times, which an SDK may refuse."
    if gatherer.guessed_base is not None:
        size = gatherer.guessed_base
        base = f"one of {counted(size, 'segment')}" if size else "that there is none"
        yield f"No request is under the spec's base path, so specfix assumed {base}."
    if gatherer.skipped:
        counts = ", ".join(f"{n:,} {reason}" for reason, n in gatherer.skipped.items())
        yield f"Not checked: {counted(gatherer.skipped.total(), 'exchange')} ({counts})."
    if lacking := sum(each.about.content == "unknown" for each in samples):
        yield f"Not checked: {counted(lacking, 'body', 'bodies')}, left out, cut or packed."
    if judge.unjudged:
        yield f"Not checked: {counted(judge.unjudged, 'value')} too deep, or not valid Unicode."
    if gatherer.masked:
        yield f"Not checked: {counted(gatherer.masked, 'masked value')}."
    if undecided := sorted(map(to_pointer, judge.undecided)):
        yield f"Not checked: specfix cannot tell in time what matches {first_few(undecided)}."
    if unapplied := sorted(map(to_pointer, judge.unapplied)):
        yield f"Not applied, as invalid or unknown: {first_few(unapplied)}."


def _verdict(spec: Spec, samples: list[Sample], findings: list[Finding], exchanges: int) -> str:
    if not exchanges:
        failing = len({id(finding.sample) for finding in findings})
        verdict = f"{failing:,} failing" if failing else "all fit"
        return f"{counted(len(samples), 'payload')}: {verdict}."
    covered = {each.about.operation for each in samples} & spec.operations.keys()
    wrong = {each.sample.about.operation for each in findings} & covered
    faults = f"{counted(len(grouped(findings)), 'fault')} in {counted(len(wrong), 'operation')}"
    total = sum(not each.is_webhook for each in spec.operations.values())
    return (
        f"{counted(exchanges, 'exchange')}: {faults if findings else 'all fit'}."
        f" They cover {len(covered):,} of the spec's {counted(total, 'operation')}."
    )


def _with_overlay(build: Build, overlay: Path) -> Build:
    """The build, with the actions of this overlay too."""
    if not overlay.is_file() or is_stream(overlay) or not has_actions(overlay):
        return build
    for name, folder in build.overlays.folders.items():
        if identity(folder / Path(name).name) == identity(overlay):
            return build
    own = load_overlays([str(overlay.absolute())], Path()).actions
    return replace(build, overlays=Overlays((*build.overlays.actions, *own)))


def _suggest(
    batch: Batch,
    build: Build,
    overlay: Path,
    judge: Judge,
    samples: list[Sample],
    findings: list[Finding],
    strict: bool,
) -> Iterator[str]:
    mends, unfixed = suggest(build, judge, samples, findings, strict)
    actions, folder = [], EvidenceFolder(batch, overlay)
    for own_actions, name, evidence in mends:
        if evidence and not is_stream(overlay):
            actions += folder.add(own_actions, name, evidence)
        else:
            actions += own_actions
    title = "Corrections that real payloads call for"
    yield add_actions(batch, overlay, title, actions, is_tried=True)
    by_reason: dict[str, list[str]] = {}
    for (first, *_), _, reason in unfixed:
        name = ".".join(filter(None, (first.schema, first.property_path)))
        by_reason.setdefault(reason, []).append(name or first.sample.about.operation or first.id)
    for reason, names in by_reason.items():
        yield f"No safe fix for {first_few(list(dict.fromkeys(names)))}: {reason}."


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
        about = About(Lookup(build.spec).reference(schema) if schema else "")
        known = [s._replace(about=about) for s in sent if schema or build.spec.schema_for(s.kind)]
        found = _findings(Judge(build.spec), known, strict=False)
        causes = {(id(each.sample.data), each.location): each for each in found}
        findings = [_explained(f, causes.get((id(f.sample.data), f.location))) for f in findings]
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

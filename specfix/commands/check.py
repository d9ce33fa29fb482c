"""The check command: validating real payloads against the corrected spec.

With `--returned`, it instead finds the values that were sent to a server and did not come back.

A `Sample` is one payload, and its `About` names the schema or the operation that it must fit.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from specfix.check.examples import examples_in
from specfix.check.exchanges import operation_named
from specfix.check.finding import Finding, grouped
from specfix.check.judge import Judge
from specfix.check.returned import compare_returned
from specfix.check.samples import About, Sample
from specfix.codegen.lookup import Lookup
from specfix.commands.check_fixes import add_fixes
from specfix.commands.check_remarks import strict_remarks, summary, unchecked_remarks
from specfix.commands.choosing import one_package, project_around, refuse_together
from specfix.commands.result import FindingRow, Result
from specfix.errors import SpecfixError
from specfix.pipeline.actions import action_rows
from specfix.pipeline.build import Build
from specfix.pipeline.load import load
from specfix.pipeline.samples import SampleReader, read_samples
from specfix.project.config import Package
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.pinning import pin_imported
from specfix.sources.context import Context
from specfix.spec import Operation, Spec
from specfix.spec.shapes import ListOf


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `specfix check`."""

    payloads: Sequence[Path]
    specs: Sequence[str]
    overlays: Sequence[str]
    schema: str | None
    operation: str | None
    status: int | None
    examples: bool
    strict: bool
    suggest: Path | None
    returned: Path | None
    package: str | None
    config: Path | None


def check(options: Options, context: Context) -> Result:
    """Check the payloads, and with `suggest`, add the fixes to that overlay."""
    _refuse_bad_options(options)
    if options.returned:
        return _check_returned(options, options.returned, context)
    return _check_against_spec(options, context)


def _refuse_bad_options(options: Options) -> None:
    if not options.payloads and not options.examples:
        raise SpecfixError.at("check", "What is to be checked?", "Name a file, or use --examples.")
    if options.schema:
        refuse_together("--schema", {"--operation": options.operation})

    if options.status is not None:
        if not 100 <= options.status <= 599:
            message = f"{options.status} is not an HTTP status."
            raise SpecfixError.at("--status", message, "Give a number from 100 to 599.")
        if not options.operation:
            raise SpecfixError.at("--status", "This needs an operation.", "Add --operation.")

    if options.returned:
        only_against_a_spec = {
            "--suggest": options.suggest,
            "--operation": options.operation,
            "--examples": options.examples,
            "--strict": options.strict,
        }
        refuse_together("--returned", only_against_a_spec)


def _chosen_package(options: Options) -> Package:
    return one_package(options.specs, options.overlays, options.package, options.config)


def _check_against_spec(options: Options, context: Context) -> Result:
    package = _chosen_package(options)
    project = None
    if options.suggest:
        project = project_around(options.config)
        Inputs([package], project).refuse_as_overlay(options.suggest, "--suggest")
    build = load(package, context)

    context.announce("Reading the payloads")
    reader = _reader_for(build.spec, options)
    samples = []
    if options.payloads:
        samples += reader.read(options.payloads)
    if options.examples:
        samples += _examples(build)

    judge = Judge(build.spec)
    findings: list[Finding] = []
    for done, sample in enumerate(samples):
        if context.on_progress:
            context.on_progress("Checking", done, len(samples))
        findings += judge.findings(sample, options.strict)
    if not findings:
        _refuse_unknown_bodies(samples)

    remarks = unchecked_remarks(build, judge, samples, reader)
    if not options.strict:
        remarks += strict_remarks(build.spec, samples, findings)
    if options.suggest:
        context.announce("Working out the fixes")
        with exclusive_project(project):
            remarks += add_fixes(options.suggest, build, samples, findings, options.strict, context)
    remarks.append(summary(build.spec, samples, findings, reader.exchanges))
    return _result(build, findings, remarks)


def _reader_for(spec: Spec, options: Options) -> SampleReader:
    if options.operation:
        operation = operation_named(spec, options.operation)
        status = options.status or _first_success(operation)
        about = About(operation=operation.label, status=status, is_reply=True, is_private=True)
        return SampleReader(spec, about, splits_arrays=False)

    if options.schema:
        lookup = Lookup(spec)
        # With `--strict`, the spec alone says which keys are allowed. So the payload then counts as
        # a reply, in which an unknown key is not reported as a typo.
        about = About(lookup.reference(options.schema), is_reply=options.strict)
        is_list = isinstance(lookup.shape(options.schema), ListOf)
        return SampleReader(spec, about, splits_arrays=not is_list)

    return SampleReader(spec, About(), splits_arrays=True)


def _first_success(operation: Operation) -> int:
    successes = [status for status in operation.responses if re.fullmatch("2[0-9]{2}", status)]
    return int(min(successes, default="200"))


def _examples(build: Build) -> list[Sample]:
    samples = examples_in(build.spec, build.upstream.document)
    if not samples:
        message = "The spec has no examples, so nothing was checked."
        raise SpecfixError.at(build.spec.name, message, "Check a payload or a recording instead.")
    return samples


def _refuse_unknown_bodies(samples: list[Sample]) -> None:
    """Raise if some bodies are unreadable and none is JSON, since then no body was checked."""
    if any(sample.about.content == "json" for sample in samples):
        return
    for sample in samples:
        if sample.about.content == "unknown":
            message = (
                "Each body is left out, cut, or packed in an unknown way, so none was checked."
            )
            next_step = "Save the recording with its content, or give curl --compressed."
            raise SpecfixError.at(sample.document.name, message, next_step)


def _check_returned(options: Options, returned: Path, context: Context) -> Result:
    """Compare what was sent with what came back. With a spec, an unknown key gets a hint."""
    package = None
    asks_for_a_spec = any(
        (options.specs, options.overlays, options.package, options.config, options.schema)
    )
    if asks_for_a_spec:
        package = _chosen_package(options)

    sent = read_samples(options.payloads)
    findings = list(compare_returned(sent, read_samples([returned])))
    build = None
    if package:
        build = load(package, context)
        findings = _with_causes(findings, sent, build.spec, options.schema)

    remarks = [] if findings else ["All that was sent came back."]
    return _result(build, findings, remarks)


def _with_causes(
    losses: list[Finding], sent: list[Sample], spec: Spec, schema: str | None
) -> list[Finding]:
    """Add the spec's explanation to each finding of a lost value, such as an unknown key."""
    about = About(Lookup(spec).reference(schema)) if schema else About()
    judge = Judge(spec)
    causes = {}
    for sample in sent:
        has_schema = schema or spec.schema_for(sample.kind)
        if has_schema:
            for cause in judge.findings(sample._replace(about=about), strict=False):
                causes[id(cause.sample.data), cause.location] = cause

    explained = []
    for loss in losses:
        key = (id(loss.sample.data), loss.location)
        if key in causes:
            loss = _with_cause(loss, causes[key])
        explained.append(loss)
    return explained


def _with_cause(loss: Finding, cause: Finding) -> Finding:
    message = loss.message
    # A loss may already suggest the key that was meant, which the cause would only repeat.
    if "Did you mean" not in message:
        message += f" {cause.message}"
    return loss._replace(record=cause.record, message=message)


def _result(build: Build | None, findings: list[Finding], remarks: list[str]) -> Result:
    rows = [FindingRow.of(finding) for finding in grouped(findings)]
    if build is None:
        return Result(findings=rows, remarks=remarks)

    package = build.package
    return Result(
        package=package.name if package.is_configured else None,
        actions=action_rows(build.outcomes),
        findings=rows,
        notices=build.notices(),
        remarks=pin_imported(package, build.upstream) + remarks,
    )

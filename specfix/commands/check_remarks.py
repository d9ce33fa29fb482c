"""What `check` says below its findings: what it could not check, and a summary.

A "sample" is one payload. An "exchange" is a request and its reply, in a recording of traffic.
"""

from specfix.check.effort import TooManySteps
from specfix.check.finding import Finding, grouped
from specfix.check.judge import Judge
from specfix.check.samples import Sample
from specfix.document import to_pointer
from specfix.errors import counted, first_few
from specfix.pipeline.build import Build
from specfix.pipeline.samples import SampleReader
from specfix.spec import Spec


def unchecked_remarks(
    build: Build, judge: Judge, samples: list[Sample], reader: SampleReader
) -> list[str]:
    """Return a remark for each kind of input that was skipped, and for a guessed base path."""
    remarks = []
    corrects_installed_sdk = build.in_place
    if corrects_installed_sdk:
        remarks.append(
            "Not checked: bounds, patterns and the form of times, which an SDK may refuse."
        )

    if reader.guessed_segments is not None:
        base = "that there is none"
        if reader.guessed_segments > 0:
            base = f"one of {counted(reader.guessed_segments, 'segment')}"
        remarks.append(f"No request is under the spec's base path, so specfix assumed {base}.")

    if reader.skipped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in reader.skipped.items())
        remarks.append(f"Not checked: {counted(reader.skipped.total(), 'exchange')} ({reasons}).")

    unknown_bodies = [sample for sample in samples if sample.about.content == "unknown"]
    if unknown_bodies:
        bodies = counted(len(unknown_bodies), "body", "bodies")
        remarks.append(f"Not checked: {bodies}, left out, cut or packed.")

    if judge.unjudged:
        values = counted(judge.unjudged, "value")
        remarks.append(f"Not checked: {values} too deep, or not valid Unicode.")
    if reader.masked:
        remarks.append(f"Not checked: {counted(reader.masked, 'masked value')}.")
    if judge.undecided:
        patterns = first_few(sorted(map(to_pointer, judge.undecided)))
        remarks.append(f"Not checked: specfix cannot tell in time what matches {patterns}.")
    if judge.unapplied:
        keywords = first_few(sorted(map(to_pointer, judge.unapplied)))
        remarks.append(f"Not applied, as invalid or unknown: {keywords}.")
    return remarks


def strict_remarks(spec: Spec, samples: list[Sample], findings: list[Finding]) -> list[str]:
    """Return a remark if `--strict` would find faults beyond these findings."""
    reported = {(id(finding.sample), finding.location) for finding in findings}
    judge = Judge(spec)
    further = []
    try:
        for sample in samples:
            for finding in judge.strict_findings(sample):
                if (id(finding.sample), finding.location) not in reported:
                    further.append(finding)
    except TooManySteps:
        return ["specfix cannot tell what --strict would find: that takes too many steps."]

    if not further:
        return []
    return [f"--strict would find {counted(len(grouped(further)), 'more fault')}."]


def summary(spec: Spec, samples: list[Sample], findings: list[Finding], exchanges: int) -> str:
    """Return the last line of the report, such as "3 payloads: 1 failing."."""
    if exchanges:
        return _summary_of_traffic(spec, samples, findings, exchanges)

    failing = {id(finding.sample) for finding in findings}
    verdict = f"{len(failing):,} failing" if failing else "all fit"
    return f"{counted(len(samples), 'payload')}: {verdict}."


def _summary_of_traffic(
    spec: Spec, samples: list[Sample], findings: list[Finding], exchanges: int
) -> str:
    covered = {sample.about.operation for sample in samples} & spec.operations.keys()
    verdict = "all fit"
    if findings:
        faulty = {finding.sample.about.operation for finding in findings} & covered
        faults = counted(len(grouped(findings)), "fault")
        verdict = f"{faults} in {counted(len(faulty), 'operation')}"

    calls = [operation for operation in spec.operations.values() if not operation.is_webhook]
    return (
        f"{counted(exchanges, 'exchange')}: {verdict}."
        f" They cover {len(covered):,} of the spec's {counted(len(calls), 'operation')}."
    )

"""`check --suggest`: adding the fixes for some findings to an overlay, with their evidence."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from specfix.check.finding import Finding
from specfix.check.judge import Judge
from specfix.check.samples import Sample
from specfix.check.suggest import Fix
from specfix.errors import first_few
from specfix.files import identity, is_stream
from specfix.pipeline.build import Build, Overlays
from specfix.pipeline.load import load_overlays
from specfix.pipeline.refreshing import refreshed
from specfix.pipeline.suggesting import Suggestion, suggest
from specfix.project.additions import EvidenceFolder, add_actions, has_actions
from specfix.project.writing import Batch, batch_in, folders_of
from specfix.sources.context import Context

_TITLE = "Corrections that real payloads call for"


def add_fixes(
    overlay: Path,
    build: Build,
    samples: list[Sample],
    findings: list[Finding],
    strict: bool,
    context: Context,
) -> list[str]:
    """Write the fixes. Return remarks on what was written, and on what has no safe fix."""
    with batch_in(*folders_of(overlay)) as batch:
        current = _with_overlay(refreshed(build, context), overlay)
        if current is not build:
            # The findings were made before these files were read, which may mend some already.
            judge = Judge(current.spec)
            findings = []
            for sample in samples:
                findings += judge.findings(sample, strict)

        suggestions = suggest(current, samples, findings, strict)
        written = _write(batch, overlay, suggestions.mends)
    return [written, *_unfixed_remarks(suggestions.unfixed)]


def _with_overlay(build: Build, overlay: Path) -> Build:
    """Return the build with the actions of this overlay too, or itself if that adds none."""
    if not overlay.is_file() or is_stream(overlay) or not has_actions(overlay):
        return build
    for name in build.overlays.folders:
        if identity(build.overlays.path_of(name)) == identity(overlay):
            return build

    added = load_overlays([str(overlay.absolute())], Path())
    actions = build.overlays.actions + added.actions
    return replace(build, overlays=Overlays(actions, build.overlays.folders | added.folders))


def _write(batch: Batch, overlay: Path, suggestions: list[Suggestion]) -> str:
    evidence_folder = EvidenceFolder(batch, overlay)
    actions = []
    for suggestion in suggestions:
        # A stream, such as /dev/stdout, has no folder that the evidence could go to.
        if suggestion.evidence and not is_stream(overlay):
            actions += evidence_folder.add(suggestion.actions, suggestion.name, suggestion.evidence)
        else:
            actions += suggestion.actions
    # The fixes were worked out with this overlay applied. So each is needed, even if the overlay
    # has an equal action already.
    return add_actions(batch, overlay, _TITLE, actions, repeats_are_needed=True)


def _unfixed_remarks(unfixed: list[Fix]) -> list[str]:
    subjects_by_reason = defaultdict(list)
    for fix in unfixed:
        subjects_by_reason[fix.reason].append(_subject_of(fix.findings[0]))

    remarks = []
    for reason, subjects in subjects_by_reason.items():
        distinct = list(dict.fromkeys(subjects))
        remarks.append(f"No safe fix for {first_few(distinct)}: {reason}.")
    return remarks


def _subject_of(finding: Finding) -> str:
    """Return the property that a finding is about, or else its operation, or else its id."""
    names = [name for name in (finding.schema, finding.property_path) if name]
    return ".".join(names) or finding.sample.about.operation or finding.id

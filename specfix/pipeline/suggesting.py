"""From findings to the actions that mend them all, each with its evidence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from specfix.check.effort import Effort, TooManySteps
from specfix.check.evidence import exhibit_for
from specfix.check.finding import Finding
from specfix.check.fixes import with_reason
from specfix.check.judge import Judge
from specfix.check.samples import Sample
from specfix.check.suggest import Fix, Suggester
from specfix.document import Json, Location, canonical
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.pipeline.build import Build
from specfix.spec import Spec

_MAX_ROUNDS = 12
_USUAL_ROUNDS = 4
_STEPS_PER_TRIAL = 4_000
_NO_USE = "no edit mended it"
_MALFORMED = "the spec is malformed there"
_HARMFUL = "its fix would let a value fit several members of a `oneOf`"


class Suggestion(NamedTuple):
    """Some raw actions for one fault."""

    actions: list[Json]
    name: str
    """For its file of evidence."""
    evidence: Json | None


class Suggestions(NamedTuple):
    """What can be mended, and what cannot."""

    mends: list[Suggestion]
    unfixed: list[Fix]


def suggest(
    build: Build, judge: Judge, samples: Sequence[Sample], findings: list[Finding], strict: bool
) -> Suggestions:
    """A fix can bring more faults to light, so it checks again until nothing new is found."""
    # All the rounds share one limit.
    judge = Judge(judge.spec, Effort(_USUAL_ROUNDS))
    mixed: set[Location] = set()
    while True:
        applied, unfixed, last = _rounds(judge, samples, findings, strict, mixed)
        # A new format suited the values that failed, but not the others.
        formats = [
            fix.findings[0].origin for fix in applied if fix.findings[0].id == "wrong-format"
        ]
        if not (again := {at for at in formats if formats.count(at) > 1} - mixed):
            break
        mixed |= again
    upstream = Judge(build.upstream.spec, judge.effort) if build.is_corrected else judge
    mends, has_steps_left = [], True
    for fix in applied:
        first, evidence = fix.findings[0], None
        try:
            if has_steps_left:
                evidence = exhibit_for(first, strict, upstream, last)
        except TooManySteps:
            # The actions are tried and right. Only their evidence is missing.
            has_steps_left = False
        mends.append(Suggestion(with_reason(fix.actions, fix.reason), _name_of(first), evidence))
    return Suggestions(mends, unfixed)


def _rounds(
    judge: Judge,
    samples: Sequence[Sample],
    findings: list[Finding],
    strict: bool,
    mixed: set[Location],
) -> tuple[list[Fix], list[Fix], Judge]:
    applied: list[Fix] = []
    refusals: dict[object, str] = {}
    for rounds_left in range(_MAX_ROUNDS, -1, -1):
        fixes = Suggester(judge, samples, mixed).fixes(findings, refusals) if findings else []
        new = list({canonical(fix.actions): fix for fix in fixes if fix.actions}.values())
        if not new or not rounds_left:
            unfixed = [fix._replace(reason=_NO_USE) if fix.actions else fix for fix in fixes]
            return applied, unfixed, judge
        kept, judge, findings = _harmless(new, judge, samples, findings, strict)
        for fix in (fix for fix in new if not any(fix is each for each in kept)):
            is_broken = _corrected([fix], judge) is None
            refusals[canonical(fix.actions)] = _MALFORMED if is_broken else _HARMFUL
        refusals |= {canonical(fix.actions): _NO_USE for fix in kept}
        applied += kept
    raise AssertionError("the last round returns")


def _harmless(
    fixes: list[Fix], judge: Judge, samples: Sequence[Sample], findings: list[Finding], strict: bool
) -> tuple[list[Fix], Judge, list[Finding]]:
    """The fixes that apply and leave each `oneOf` able to choose, and the state after them."""
    if after := _corrected(fixes, judge):
        left = [each for sample in samples for each in after.findings(sample, strict)]
        if _ambiguous(left) <= _ambiguous(findings):
            return fixes, after, left
    judge.effort.spend(_STEPS_PER_TRIAL)
    kept: list[Fix] = []
    for half in (fixes[: len(fixes) // 2], fixes[len(fixes) // 2 :]) if len(fixes) > 1 else ():
        more, judge, findings = _harmless(half, judge, samples, findings, strict)
        kept += more
    return kept, judge, findings


def _corrected(fixes: list[Fix], judge: Judge) -> Judge | None:
    """The judge of the spec with these fixes. None if one of their actions is broken."""
    actions = as_actions([action for fix in fixes for action in fix.actions])
    root, results = apply_actions(judge.spec.root, actions)
    is_broken = any(each.outcome == "broken" for each in results)
    return None if is_broken else Judge(Spec(root, judge.spec.name), judge.effort)


def _ambiguous(findings: list[Finding]) -> set[tuple[int, Location]]:
    return {(id(f.sample), f.location) for f in findings if f.id == "several-alternatives"}


def _name_of(finding: Finding) -> str:
    about = finding.sample.about
    subject = (
        finding.schema and f"{finding.schema.rpartition('.')[2]} {finding.property_path or ''}"
    )
    words = f"{subject or f'{about.operation} {about.status}'} {finding.id}"
    return "-".join(re.findall(r"[a-z0-9]+", words.lower()))[-80:].strip("-")

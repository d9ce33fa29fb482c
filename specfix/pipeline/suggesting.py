"""Working out the overlay actions that fix the findings of `check`, each with its evidence.

A fix can reveal more faults, so the samples are checked again after each round of fixes.
A `Judge` checks samples against one spec, and its `Effort` limits the steps that this may take.
"""

import re
from collections import Counter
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
"""The limit on steps allows for checking every sample this many times."""
_STEPS_PER_TRIAL = 4_000
"""The steps that are charged each time a group of fixes is tried and rejected."""
_MAX_NAME_LENGTH = 80

_INEFFECTIVE = "no edit mended it"
_MALFORMED = "the spec is malformed there"
_HARMFUL = "its fix would let a value fit several members of a `oneOf`"


class Suggestion(NamedTuple):
    """The actions for one fault, as they are written in an overlay."""

    actions: list[Json]
    name: str
    """The name for its file of evidence."""
    evidence: Json | None


class Suggestions(NamedTuple):
    """The suggested actions, and the faults that have no safe fix."""

    mends: list[Suggestion]
    unfixed: list[Fix]


def suggest(
    build: Build, samples: Sequence[Sample], findings: list[Finding], strict: bool
) -> Suggestions:
    """Work out the actions that mend the `findings`, which are those of the build's spec."""
    # All the rounds share one limit on their work.
    judge = Judge(build.spec, Effort(_USUAL_ROUNDS))

    # If a schema's format is fixed twice, the first fix suited only some of its values. The search
    # then starts again, knowing that this schema has values of mixed formats.
    mixed_formats: set[Location] = set()
    while True:
        search = _Search(judge, samples, findings, strict)
        unfixed = search.run(mixed_formats)
        fixed_twice = _formats_fixed_twice(search.applied)
        if fixed_twice.issubset(mixed_formats):
            break
        mixed_formats |= fixed_twice

    upstream = Judge(build.upstream.spec, judge.effort) if build.is_corrected else judge
    return Suggestions(_with_evidence(search.applied, strict, upstream, search.judge), unfixed)


class _Search:
    """Applies fixes to a spec, round by round, until the samples call for no new one."""

    def __init__(
        self, judge: Judge, samples: Sequence[Sample], findings: list[Finding], strict: bool
    ) -> None:
        self.applied: list[Fix] = []
        self.judge = judge
        """The judge of the spec with all the fixes so far."""
        self._findings = findings
        self._samples = samples
        self._strict = strict
        self._refusals: dict[object, str] = {}
        """Why not to propose a list of actions again, by the `canonical` form of that list."""

    def run(self, mixed_formats: set[Location]) -> list[Fix]:
        """Apply all the fixes that help, and return the faults that remain."""
        proposed = self._propose(mixed_formats)
        for _ in range(_MAX_ROUNDS):
            fixes = _distinct_edits(proposed)
            if not fixes:
                break
            self._apply_round(fixes)
            proposed = self._propose(mixed_formats)

        unfixed = []
        for fix in proposed:
            # A fix without actions already says why there are none. The others ran out of rounds.
            if fix.actions:
                fix = fix._replace(reason=_INEFFECTIVE)
            unfixed.append(fix)
        return unfixed

    def _propose(self, mixed_formats: set[Location]) -> list[Fix]:
        if not self._findings:
            return []
        suggester = Suggester(self.judge, self._samples, mixed_formats)
        return suggester.fixes(self._findings, self._refusals)

    def _apply_round(self, fixes: list[Fix]) -> None:
        harmless = self._apply_harmless(fixes)
        self.applied += harmless

        harmless_ids = {id(fix) for fix in harmless}
        for fix in fixes:
            if id(fix) in harmless_ids:
                # The fix has been applied, so it can be proposed again only if it did not help.
                reason = _INEFFECTIVE
            elif self._judge_after([fix]) is None:
                reason = _MALFORMED
            else:
                reason = _HARMFUL
            self._refusals[canonical(fix.actions)] = reason

    def _apply_harmless(self, fixes: list[Fix]) -> list[Fix]:
        """Apply and return the fixes that work, and make no value fit several `oneOf` members.

        All the fixes are tried at once. If that fails, each half is tried by itself, recursively.
        """
        judge = self._judge_after(fixes)
        if judge:
            findings: list[Finding] = []
            for sample in self._samples:
                findings += judge.findings(sample, self._strict)
            newly_ambiguous = _ambiguous_values(findings) - _ambiguous_values(self._findings)
            if not newly_ambiguous:
                self.judge = judge
                self._findings = findings
                return fixes

        self.judge.effort.spend(_STEPS_PER_TRIAL)
        if len(fixes) == 1:
            return []
        middle = len(fixes) // 2
        return self._apply_harmless(fixes[:middle]) + self._apply_harmless(fixes[middle:])

    def _judge_after(self, fixes: list[Fix]) -> Judge | None:
        """Return the judge of the spec with these fixes too, or None if an action is broken."""
        actions = []
        for fix in fixes:
            actions += fix.actions

        spec = self.judge.spec
        root, results = apply_actions(spec.root, as_actions(actions))
        if any(result.outcome == "broken" for result in results):
            return None
        return Judge(Spec(root, spec.name), self.judge.effort)


def _distinct_edits(fixes: list[Fix]) -> list[Fix]:
    """Return the fixes that have actions, with one fix for all that have the same actions."""
    by_actions = {}
    for fix in fixes:
        if fix.actions:
            by_actions[canonical(fix.actions)] = fix
    return list(by_actions.values())


def _ambiguous_values(findings: list[Finding]) -> set[tuple[int, Location]]:
    """Return the sample and the location of each value that fits several members of a `oneOf`."""
    values = set()
    for finding in findings:
        if finding.id == "several-alternatives":
            values.add((id(finding.sample), finding.location))
    return values


def _formats_fixed_twice(fixes: list[Fix]) -> set[Location]:
    """Return the location of each schema whose `format` more than one of the fixes changes."""
    counts: Counter[Location] = Counter()
    for fix in fixes:
        finding = fix.findings[0]
        if finding.id == "wrong-format":
            counts[finding.origin] += 1
    return {location for location, count in counts.items() if count > 1}


def _with_evidence(
    fixes: list[Fix], strict: bool, upstream: Judge, corrected: Judge
) -> list[Suggestion]:
    suggestions = []
    has_steps_left = True
    for fix in fixes:
        finding = fix.findings[0]
        evidence = None
        if has_steps_left:
            try:
                evidence = exhibit_for(finding, strict, upstream, corrected)
            except TooManySteps:
                # The actions are tried and right. Only their evidence is missing.
                has_steps_left = False
        actions = with_reason(fix.actions, fix.reason)
        suggestions.append(Suggestion(actions, _evidence_name(finding), evidence))
    return suggestions


def _evidence_name(finding: Finding) -> str:
    """Return a name such as `pet-tag-required-missing`."""
    if finding.schema:
        # Of "io.k8s.api.core.v1.Pod", this keeps "Pod".
        _, _, short_name = finding.schema.rpartition(".")
        subject = f"{short_name} {finding.property_path or ''}"
    else:
        about = finding.sample.about
        subject = f"{about.operation} {about.status}"

    words = re.findall(r"[a-z0-9]+", f"{subject} {finding.id}".lower())
    return "-".join(words)[-_MAX_NAME_LENGTH:].strip("-")

"""An action's evidence must fail against upstream, and pass against the corrected spec."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from specfix.check.by_models import check_sample
from specfix.check.evidence import is_exhibit, shows_a_mend
from specfix.check.finding import Finding
from specfix.check.judge import Judge
from specfix.check.samples import samples_in
from specfix.document import Document
from specfix.errors import Notice, Problem, SpecfixError
from specfix.files import portable, read_document
from specfix.overlay import Action, ActionResult
from specfix.pipeline.build import Build
from specfix.spec.shaper import Shaper

_HOLDS = "fails upstream and passes corrected"
_PROVES_NOTHING = "passes upstream too, so it proves nothing"


class Proof(NamedTuple):
    """What one file of evidence shows of its action."""

    file: str
    holds: bool
    message: str


def prove(build: Build) -> dict[Action, list[Proof]]:
    """Check the evidence of each action that applied. Raises if a file cannot be read."""
    judges = Judge(build.upstream.spec), Judge(build.spec)
    proofs: dict[Action, list[Proof]] = {}
    for outcome in build.outcomes:
        action = outcome.action
        for name in action.evidence if outcome.outcome in ("applied", "redundant") else ():
            document = _read_evidence(build, action, name)
            if outcome.outcome == "redundant":
                continue
            if is_exhibit(document.data):
                proof = _of_exhibit(name, document, judges)
            else:
                before, after = (_findings(document, outcome, each.shaper) for each in judges)
                proof = _judge(name, before, after, outcome)
            # Built-in evidence meets specs of every version and extent, and need not fit all.
            if proof.holds or not action.is_builtin:
                proofs.setdefault(action, []).append(proof)
    return proofs


def proof_notices(proofs: Mapping[Action, Sequence[Proof]]) -> list[Notice]:
    """An error for each proof that does not hold."""
    next_step = "Use a payload that shows this fault alone, or correct the action."
    problems = (
        Problem(action.place, f"The evidence {proof.file} {proof.message}.", next_step)
        for action, own in proofs.items()
        for proof in own
        if not proof.holds
    )
    return [problem.as_error("evidence-fails") for problem in problems]


def _read_evidence(build: Build, action: Action, name: str) -> Document:
    path = build.overlays.folders[action.overlay.name] / portable(name)
    try:
        return read_document(path)
    except SpecfixError as error:
        place, cause, next_step = error.problems[0]
        message = f"Its evidence cannot be read. {place}: {cause}"
        raise SpecfixError.at(action.place, message, next_step) from None


def _of_exhibit(name: str, document: Document, judges: tuple[Judge, Judge]) -> Proof:
    fails, left = shows_a_mend(document, *judges)
    if left:
        return Proof(name, False, f"still fails: {left.message.rstrip('.')}")
    if not fails:
        return Proof(name, False, _PROVES_NOTHING)
    return Proof(name, True, _HOLDS)


def _findings(document: Document, outcome: ActionResult, shaper: Shaper) -> list[Finding] | None:
    """A payload without a kind is taken for the schema that the action edits."""
    spec, at = shaper.spec, outcome.matches[0]
    findings = []
    for sample in samples_in(document):
        name = spec.schema_for(sample.kind)
        name = name or next(
            (n for n, home in spec.locations.items() if at[: len(home)] == home), None
        )
        if name is None:
            return None
        findings += check_sample(sample, shaper.shape_of(name))
    return findings


def _judge(
    name: str, before: list[Finding] | None, after: list[Finding] | None, outcome: ActionResult
) -> Proof:
    if after is None:
        return Proof(name, False, "has no apiVersion and kind that the spec knows")
    if after:
        return Proof(name, False, f"still fails at {after[0].path}: {after[0].message.rstrip('.')}")
    if before == []:
        return Proof(name, False, _PROVES_NOTHING)
    relaxed = {
        edit.item
        for edit in outcome.edits
        if edit.location[-1:] == ("required",) and isinstance(edit.item, str)
    }
    if (
        before
        and len(relaxed) == len(outcome.edits)
        and not any(each.key in relaxed for each in before)
    ):
        return Proof(name, False, "fails upstream only in ways that this action does not mend")
    return Proof(name, True, _HOLDS)

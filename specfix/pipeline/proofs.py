"""Checking each action's evidence: the sample payloads that show why the action is needed.

Evidence must fail against upstream, and pass against the corrected spec. A file of evidence holds
either plain payloads or an "exhibit": one value, with the schema or operation that it belongs to.
A `Judge` checks values against one spec.
"""

from collections.abc import Mapping, Sequence

from specfix.check.by_models import check_sample
from specfix.check.evidence import check_exhibit, is_exhibit
from specfix.check.finding import Finding
from specfix.check.judge import Judge
from specfix.check.samples import samples_in
from specfix.document import Document, Location
from specfix.errors import Notice, Problem, SpecfixError
from specfix.files import portable, read_document
from specfix.overlay import Action, ActionResult
from specfix.pipeline.actions import Proof, name_edited_in_required
from specfix.pipeline.build import Build
from specfix.spec import Spec

_HOLDS = "fails upstream and passes corrected"
_PROVES_NOTHING = "passes upstream too, so it proves nothing"


def prove(build: Build) -> dict[Action, list[Proof]]:
    """Check the evidence of each action that applied. Raise if a file cannot be read."""
    upstream = Judge(build.upstream.spec)
    corrected = Judge(build.spec)
    proofs: dict[Action, list[Proof]] = {}
    for result in build.outcomes:
        if result.outcome not in ("applied", "redundant"):
            continue

        action = result.action
        for name in action.evidence:
            # A redundant action changed nothing and needs no proof, but its file must be readable.
            document = _read_evidence(build, action, name)
            if result.outcome == "redundant":
                continue

            if is_exhibit(document.data):
                proof = _proof_by_exhibit(name, document, upstream, corrected)
            else:
                proof = _proof_by_payloads(name, document, result, upstream, corrected)
            # A built-in overlay serves many specs, and its evidence need not hold for each.
            if proof.holds or not action.is_builtin:
                proofs.setdefault(action, []).append(proof)
    return proofs


def proof_notices(proofs: Mapping[Action, Sequence[Proof]]) -> list[Notice]:
    """Return an error for each proof that does not hold."""
    notices = []
    for action, own_proofs in proofs.items():
        for proof in own_proofs:
            if not proof.holds:
                message = f"The evidence {proof.file} {proof.message}."
                next_step = "Use a payload that shows this fault alone, or correct the action."
                notices.append(Problem(action.place, message, next_step).as_error("evidence-fails"))
    return notices


def _read_evidence(build: Build, action: Action, name: str) -> Document:
    path = build.overlays.folders[action.overlay.name] / portable(name)
    try:
        return read_document(path)
    except SpecfixError as error:
        cause = error.problems[0]
        message = f"Its evidence cannot be read. {cause.place}: {cause.message}"
        raise SpecfixError.at(action.place, message, cause.next_step) from None


def _proof_by_exhibit(name: str, document: Document, upstream: Judge, corrected: Judge) -> Proof:
    """Judge an exhibit, which is the kind of evidence that `check --suggest` writes."""
    fails_upstream, remaining = check_exhibit(document, upstream, corrected)
    if remaining:
        return Proof(name, False, f"still fails: {remaining.message.rstrip('.')}")
    if not fails_upstream:
        return Proof(name, False, _PROVES_NOTHING)
    return Proof(name, True, _HOLDS)


def _proof_by_payloads(
    name: str, document: Document, result: ActionResult, upstream: Judge, corrected: Judge
) -> Proof:
    """Judge a file of plain payloads."""
    # Each is None if that spec has no schema for a payload, and empty if all the payloads fit.
    before = _findings(document, result, upstream)
    after = _findings(document, result, corrected)
    if after is None:
        return Proof(name, False, "has no apiVersion and kind that the spec knows")
    if after:
        return Proof(name, False, f"still fails at {after[0].path}: {after[0].message.rstrip('.')}")

    # If upstream has no schema for a payload, the overlays added that, which counts as a mend.
    if before is None:
        return Proof(name, True, _HOLDS)
    if not before:
        return Proof(name, False, _PROVES_NOTHING)
    if _are_unrelated_to_action(before, result):
        return Proof(name, False, "fails upstream only in ways that this action does not mend")
    return Proof(name, True, _HOLDS)


def _findings(document: Document, result: ActionResult, judge: Judge) -> list[Finding] | None:
    """Return the faults of the payloads in a file, or None if one of them has no schema.

    A payload without a known Kubernetes `kind` is checked against the schema that the action edits.
    """
    findings = []
    for sample in samples_in(document):
        name = judge.spec.schema_for(sample.kind) or _schema_around(judge.spec, result.matches[0])
        if name is None:
            return None
        findings += check_sample(sample, judge.shaper.shape_of(name))
    return findings


def _schema_around(spec: Spec, location: Location) -> str | None:
    for name, start in spec.locations.items():
        if location[: len(start)] == start:
            return name
    return None


def _are_unrelated_to_action(findings: list[Finding], result: ActionResult) -> bool:
    """Return whether an action only makes properties optional, and no finding is about those."""
    made_optional = set()
    for edit in result.edits:
        name = name_edited_in_required(edit)
        if name is not None:
            made_optional.add(name)

    has_other_edits = len(made_optional) != len(result.edits)
    if has_other_edits:
        return False
    return not any(finding.key in made_optional for finding in findings)

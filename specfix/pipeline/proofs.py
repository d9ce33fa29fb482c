"""An action's evidence must fail against upstream, and pass against the corrected spec."""

from specfix.document import Document
from specfix.errors import Problem, SpecfixError
from specfix.evidence.check import check_payload
from specfix.evidence.finding import Finding
from specfix.evidence.payloads import payloads_in
from specfix.overlay import ActionResult
from specfix.pipeline.correction import Correction
from specfix.pipeline.results import Proof, Result
from specfix.project.config import portable
from specfix.project.files import read_document
from specfix.spec.shaper import Shaper


def note_proofs(result: Result, correction: Correction) -> None:
    shapers = Shaper(correction.upstream), Shaper(correction.corrected)
    for row in result.actions or ():
        action = row.result.action
        for name in action.evidence if row.result.outcome in ("applied", "redundant") else ():
            try:
                document = read_document(
                    correction.overlays.folders[action.overlay.name] / portable(name),
                    like_kubectl=True,
                )
            except SpecfixError as error:
                place, cause, next_step = error.problems[0]
                message = f"Its evidence cannot be read. {place}: {cause}"
                raise SpecfixError.at(action.place, message, next_step) from None
            if row.result.outcome == "redundant":
                continue
            before, after = (_findings(document, row.result, shaper) for shaper in shapers)
            proof = _judge(name, before, after, row.result)
            # Built-in evidence meets specs of every version and extent, and need not fit all.
            if proof.holds or not action.is_builtin:
                row.proofs.append(proof)
            if not proof.holds and not action.is_builtin:
                message = f"The evidence {name} {proof.message}."
                next_step = "Use a payload that shows this fault alone, or correct the action."
                result.fail("evidence-fails", Problem(action.place, message, next_step))


def _findings(document: Document, outcome: ActionResult, shaper: Shaper) -> list[Finding] | None:
    """A payload without a kind is taken for the schema that the action edits."""
    spec, at = shaper.spec, outcome.matches[0]
    findings = []
    for payload in payloads_in(document):
        name = spec.kinds.get(payload.kind)
        name = name or next(
            (n for n, home in spec.locations.items() if at[: len(home)] == home), None
        )
        if name is None:
            return None
        findings += check_payload(payload, shaper.shape_of(name))
    return findings


def _judge(
    name: str, before: list[Finding] | None, after: list[Finding] | None, outcome: ActionResult
) -> Proof:
    if after is None:
        return Proof(name, False, "has no apiVersion and kind that the spec knows")
    if after:
        return Proof(name, False, f"still fails at {after[0].path}: {after[0].message.rstrip('.')}")
    if before == []:
        return Proof(name, False, "passes upstream too, so it proves nothing")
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
    return Proof(name, True, "fails upstream and passes corrected")

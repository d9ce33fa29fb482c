"""Overlay actions as rows of a report: their outcomes, and their counterparts in another build.

An action is "applied" if it changed the spec, "redundant" if it had nothing to change, and "broken"
if it could not be applied. It is "skipped" if its schema is absent and it has `if-missing: skip`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from specfix.document import Document, Json, Location, Stream, canonical, value_at
from specfix.document.kubectl import ambiguous_number, is_kubernetes
from specfix.errors import Notice, Place, Problem, Severity
from specfix.spec.dialects import MERGED_CRDS

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult, Edit, Outcome

ActionEdit: TypeAlias = Literal["added", "changed", "removed"]


class Proof(NamedTuple):
    """Whether one file of evidence (a sample payload) shows that its action is needed."""

    file: str
    holds: bool
    message: str


class ActionRow(NamedTuple):
    """An action's outcome, with whatever else the command knows of it."""

    result: ActionResult
    proofs: Sequence[Proof] = ()
    edit: ActionEdit | None = None
    """How the action's text was edited since the older build. It is None if it is the same."""
    previous: Outcome | None = None
    """Its outcome in the older build, if that had the action."""
    upstream_changed: bool = False
    """Whether upstream has changed what the action corrects."""
    is_failure: bool = False
    """Whether this row makes the command fail."""

    @property
    def has_new_outcome(self) -> bool:
        """Whether its outcome differs from that in the older build."""
        return self.previous not in (None, self.result.outcome)


def action_rows(outcomes: Sequence[ActionResult]) -> list[ActionRow]:
    """Return a row for each action, with nothing but its outcome."""
    return [ActionRow(result) for result in outcomes]


def name_edited_in_required(edit: Edit) -> str | None:
    """Return the name that an edit adds to or removes from a `required` list, if it does that."""
    if edit.location[-1:] == ("required",) and isinstance(edit.item, str):
        return edit.item
    return None


def outcome_notices(
    outcomes: Sequence[ActionResult], strict: bool, if_broken: Severity = "error"
) -> Iterator[Notice]:
    """Yield the warnings and errors about each action.

    With `strict`, a redundant action is an error. `if_broken` is the severity for a broken action.
    """
    for result in outcomes:
        for problem in result.action.ignored:
            yield problem.as_warning("unknown-key")
        if result.doubt:
            # The action removed a constraint that still applies from elsewhere, as by an `allOf`.
            yield result.doubt.as_warning("still-binds")
        if result.problem:
            yield Notice(if_broken, "action-broken", result.problem)
        elif strict and result.outcome == "redundant":
            yield _redundancy(result.action).as_error("action-redundant")


def _redundancy(action: Action) -> Problem:
    message = f"The action on {action.subject} is redundant: it changes nothing."
    if action.is_builtin:
        return Problem(action.place, message, "It is built in, so leave out --strict.")
    return Problem(action.place, message, "Delete it.")


def ambiguous_numbers(outcomes: Sequence[ActionResult], root: Json) -> Iterator[Problem]:
    """Yield a problem for each action that puts a number like `0644` into a Kubernetes object.

    An overlay reads such a number as decimal, but Kubernetes reads it as octal.
    """
    for result in outcomes:
        number = ambiguous_number(result.action.update)
        if not number:
            continue
        if any(_is_within_kubernetes(root, match) for match in result.matches):
            spelling = number.spelling
            octal = int(spelling, 8)
            message = f"{spelling} is {int(number)} in an overlay, but {octal} to Kubernetes."
            yield Problem(result.action.place, message, "Write the one that you mean.")


def _is_within_kubernetes(root: Json, location: Location) -> bool:
    top_level = location[:1]
    if top_level == (MERGED_CRDS,):
        return True
    if isinstance(root, Stream):
        # In a file of several YAML documents, a location starts with the index of its document.
        return is_kubernetes(value_at(root, top_level))
    return is_kubernetes(root)


def all_skipped_notices(
    outcomes: Sequence[ActionResult], document: Document, strict: bool
) -> list[Notice]:
    """Return a warning if the overlays seem to be for another spec, or with `strict` an error."""
    if {result.outcome for result in outcomes} != {"skipped"}:
        return []

    message = "Every action is skipped, since this spec has none of their schemas."
    problem = Problem(Place(document.name), message, "Check the overlays.")
    if strict:
        return [problem.as_error("all-skipped")]
    return [problem.as_warning("all-skipped")]


def paired_actions(old: Sequence[ActionResult], new: Sequence[ActionResult]) -> list[ActionRow]:
    """Return a row for each new action, then one for each old action that has no counterpart.

    An action that only moved, within a file or to another, is unchanged.
    """
    unpaired = {result.action: result for result in old}
    paired: dict[Action, ActionRow] = {}
    # These go from the surest sign that two actions are the same one, to the weakest.
    for key_of in (_whole_text, _target, _description):
        if not unpaired:
            break
        candidates: defaultdict[Hashable, list[ActionResult]] = defaultdict(list)
        for before in unpaired.values():
            candidates[key_of(before.action)].append(before)

        edit: ActionEdit | None = None if key_of is _whole_text else "changed"
        for after in new:
            if after.action in paired:
                continue
            key = key_of(after.action)
            # Two actions are not the same one just because both lack a description.
            if key and candidates[key]:
                before = candidates[key].pop(0)
                del unpaired[before.action]
                paired[after.action] = ActionRow(after, edit=edit, previous=before.outcome)

    rows = []
    for after in new:
        rows.append(paired.get(after.action) or ActionRow(after, edit="added"))
    for before in unpaired.values():
        rows.append(ActionRow(before, edit="removed"))
    return rows


def _whole_text(action: Action) -> Hashable:
    return canonical(action.raw)


def _target(action: Action) -> Hashable:
    return canonical(action.raw["target"])


def _description(action: Action) -> Hashable:
    return canonical(action.raw.get("description"))

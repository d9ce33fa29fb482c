"""Overlay actions as rows of a report: their outcomes, and their counterparts in another build."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from specfix.document import Document, Json, Location, Stream, canonical, value_at
from specfix.document.kubectl import ambiguous_number, is_kubernetes
from specfix.errors import Notice, Place, Problem, Severity
from specfix.spec.dialects import MERGED_CRDS

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult, Outcome
    from specfix.pipeline.proofs import Proof


class ActionRow(NamedTuple):
    """An action's outcome, with whatever else the command knows of it."""

    result: ActionResult
    proofs: Sequence[Proof] = ()
    edit: Literal["added", "changed", "removed"] | None = None
    """What was done to it since the older build."""
    previous: Outcome | None = None
    """Its outcome in the older build."""
    upstream_changed: bool = False
    is_failure: bool = False

    @property
    def has_new_outcome(self) -> bool:
        """Whether its outcome differs from that in the older build."""
        return self.previous not in (None, self.result.outcome)


def outcome_notices(
    outcomes: Sequence[ActionResult], strict: bool, if_broken: Severity = "error"
) -> Iterator[Notice]:
    """What there is to say of each action. `strict` fails one that is redundant."""
    for each in outcomes:
        yield from (problem.as_warning("unknown-key") for problem in each.action.ignored)
        if each.doubt:
            yield each.doubt.as_warning("still-binds")
        if each.problem:
            yield Notice(if_broken, "action-broken", each.problem)
        elif strict and each.outcome == "redundant":
            message = f"The action on {each.action.subject} is redundant: it changes nothing."
            is_own = not each.action.is_builtin
            next_step = "Delete it." if is_own else "It is built in, so leave out --strict."
            yield Problem(each.action.place, message, next_step).as_error("action-redundant")


def ambiguous_numbers(outcomes: Sequence[ActionResult], root: Json) -> Iterator[Problem]:
    """A problem for each action that puts a number such as `0644` into a Kubernetes object."""
    for outcome in outcomes:
        number = ambiguous_number(outcome.action.update)
        if number and any(_is_within_kubernetes(root, match) for match in outcome.matches):
            octal = int(number.spelling, 8)
            message = (
                f"{number.spelling} is {int(number)} in an overlay, but {octal} to Kubernetes."
            )
            yield Problem(outcome.action.place, message, "Write the one that you mean.")


def _is_within_kubernetes(root: Json, location: Location) -> bool:
    if location[:1] == (MERGED_CRDS,):
        return True
    if isinstance(root, Stream):
        return is_kubernetes(value_at(root, location[:1]))
    return is_kubernetes(root)


def if_all_skipped(
    outcomes: Sequence[ActionResult], document: Document, strict: bool
) -> list[Notice]:
    """A warning that the overlays are for another spec. `strict` makes it an error."""
    if not outcomes or any(each.outcome != "skipped" for each in outcomes):
        return []
    message = "Every action is skipped, since this spec has none of their schemas."
    problem = Problem(Place(document.name), message, "Check the overlays.")
    return [Notice("error" if strict else "warning", "all-skipped", problem)]


def paired_actions(old: Sequence[ActionResult], new: Sequence[ActionResult]) -> list[ActionRow]:
    """A row for each new action, then one for each old action that has no counterpart.

    An action that only moved, within a file or to another, is unchanged.
    """
    rows: dict[Action, ActionRow] = {}
    unpaired = {before.action: before for before in old}
    # From the surest sign that two actions are the same one, to the weakest.
    signs: list[Callable[[Json], object]] = [canonical, lambda raw: raw["target"], _reason]
    for sign in signs if old else ():
        waiting: dict[object, list[ActionResult]] = {}
        for before in unpaired.values():
            waiting.setdefault(sign(before.action.raw), []).append(before)
        for after in (each for each in new if each.action not in rows):
            if (key := sign(after.action.raw)) and waiting.get(key):
                before = unpaired.pop(waiting[key].pop(0).action)
                edit: Literal["changed"] | None = None if sign is canonical else "changed"
                rows[after.action] = ActionRow(after, edit=edit, previous=before.outcome)
    kept = [rows.get(after.action) or ActionRow(after, edit="added") for after in new]
    return kept + [ActionRow(before, edit="removed") for before in unpaired.values()]


def _reason(raw: Json) -> object:
    return raw.get("description")

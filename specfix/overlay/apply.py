"""Actions applied in order, each to the result of the one before."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from specfix.document import ABSENT, Json, Location, list_at, mapping_at, to_jsonpath, value_at
from specfix.errors import Problem, SpecfixError, shorten
from specfix.overlay.budget import BUDGET, OverBudget
from specfix.overlay.builtin import builtin_target
from specfix.overlay.constraints import Constraint, constraint_of
from specfix.overlay.editor import Editor, Incompatible, OverLimit, kind_of
from specfix.overlay.jsonpath import Query, QueryError
from specfix.overlay.model import Action, ActionResult
from specfix.overlay.unmatched import judge_unmatched
from specfix.spec.dialects import MERGED_CRDS, crds_in

_OF_A_CRD = {"spec", "metadata", "status"}


def apply_actions(root: Json, actions: Iterable[Action]) -> tuple[Json, list[ActionResult]]:
    """The corrected document and each action's outcome. `root` is not changed."""
    with BUDGET.shared(root):
        return _apply_all(root, list(actions))


def _apply_all(root: Json, actions: list[Action]) -> tuple[Json, list[ActionResult]]:
    editor = Editor(root, [action.update for action in actions])
    results: list[ActionResult] = []
    bound_elsewhere: dict[int, Constraint] = {}
    for action in actions:
        root = editor.root
        target = builtin_target(action.target, root) if action.is_builtin else action.target
        try:
            with _within_limits(action):
                lifted = constraint_of(target, root, _scopes(root)) if action.remove else None
                if lifted and lifted.binding(root):
                    bound_elsewhere[len(results)] = lifted
                results.append(_apply(editor, action, target))
        except Incompatible as error:
            next_step = "Correct the action, or remove the old value in an action before it."
            broken = _broken(action, (), str(error), next_step)
            results.append(broken._replace(is_incompatible=True))
    editor.drop_emptied_required()
    # Judged last, since a later action may remove the constraint from its new place.
    for index, lifted in bound_elsewhere.items():
        with _within_limits(actions[index]):
            place = lifted.binding(editor.root)
        if place:
            results[index] = _still_bound(results[index], lifted, place)
    return editor.root, results


@contextmanager
def _within_limits(action: Action) -> Iterator[None]:
    try:
        yield
    except OverLimit as error:
        raise SpecfixError.at(action.place, str(error), "Narrow the action.") from None
    except (QueryError, OverBudget) as error:
        message = f"The query cannot be run: {error}."
        next_step = "Simplify it, or name the place that it is after without `..` or a filter."
        raise SpecfixError.at(action.place, message, next_step) from None


def _still_bound(result: ActionResult, lifted: Constraint, place: Location) -> ActionResult:
    # A value is allowed only if every enum has it, so leaving one of them is enough.
    if lifted.is_item and lifted.keyword == "enum" and result.outcome != "broken":
        return result
    still = f"the constraint still binds, from {shorten(to_jsonpath(place))}."
    if result.outcome == "applied":
        message = f"This action applies, but {still}"
        return result._replace(doubt=Problem(result.action.place, message, "Remove it there too."))
    return _broken(
        result.action, (), f"The target matches nothing, but {still}", "Remove it there."
    )


def _apply(editor: Editor, action: Action, target: Query) -> ActionResult:
    matches = _select(editor.root, target)
    if () in matches[:1] and list_at(editor.root, MERGED_CRDS):
        # A bare `$` is the spec and each CRD too, so the keys of the update tell which is meant.
        matches = matches[1:] if _OF_A_CRD & mapping_at(action.update).keys() else matches[:1]
    if not matches:
        return judge_unmatched(action, target, editor.root, _scopes(editor.root))
    editor.edits = []
    if action.remove:
        editor.remove(matches)
    elif action.copy is not None and action.update is not ABSENT:
        message = "By the standard, `update` and `copy` in one action cancel each other."
        return _broken(action, matches, message, "Give each an action of its own.")
    elif action.copy is not None:
        sources = _select(editor.root, action.copy)
        if len(sources) != 1:
            message = f"`copy` must select one value, but selects {len(sources)}."
            return _broken(action, matches, message, "Correct its path.")
        _update(editor, matches, editor.fresh(value_at(editor.root, sources[0]), 0))
    elif action.update is not ABSENT:
        _update(editor, matches, action.update)
    edits = tuple(editor.edits)
    return ActionResult(action, "applied" if edits else "redundant", matches, edits)


def _update(editor: Editor, matches: tuple[Location, ...], value: Json) -> None:
    kinds = sorted({kind_of(value_at(editor.root, location)) for location in matches})
    if len(kinds) > 1:
        raise Incompatible(f"The target selects values of mixed kinds: {', '.join(kinds)}.")
    for location in matches:
        editor.update(location, value)


def _scopes(root: Json) -> list[Location]:
    """The places that `$` stands for: a spec, and each CRD in turn."""
    crds = [location for location, _ in crds_in(root)]
    return [(), *crds] if not crds or list_at(root, MERGED_CRDS) else crds


def _select(root: Json, query: Query) -> tuple[Location, ...]:
    scopes = _scopes(root)
    found = [
        (*scope, *node.location) for scope in scopes for node in query.find(value_at(root, scope))
    ]
    if not found and () not in scopes:
        found = [node.location for node in query.find(root)]
    return tuple(dict.fromkeys(found))


def _broken(action: Action, matches: tuple[Location, ...], message: str, step: str) -> ActionResult:
    return ActionResult(action, "broken", matches, problem=Problem(action.place, message, step))

"""Applies an overlay's actions in order, each to the result of the one before.

A document may hold several Kubernetes CRDs, alone or merged into a spec. A target is then run once
for each "scope": each place that `$` stands for. A removed constraint "still binds" if it also
applies from another schema, such as one behind a `$ref`.

An action is "redundant" if it has nothing left to change, and "broken" if it cannot do its job.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from specfix.document import ABSENT, Json, Location, list_at, mapping_at, to_jsonpath, value_at
from specfix.errors import Problem, SpecfixError, shorten
from specfix.overlay.budget import OverBudget, overlay_budget
from specfix.overlay.builtin import builtin_target
from specfix.overlay.constraints import Constraint, constraint_of
from specfix.overlay.editor import Editor, Incompatible, OverLimit, kind_of
from specfix.overlay.jsonpath import Query, QueryError
from specfix.overlay.model import Action, ActionResult
from specfix.overlay.unmatched import judge_unmatched
from specfix.spec.dialects import MERGED_CRDS, crds_in

_ROOT: Location = ()
_TOP_LEVEL_KEYS_OF_A_CRD = {"spec", "metadata", "status"}


def apply_actions(root: Json, actions: Iterable[Action]) -> tuple[Json, list[ActionResult]]:
    """The corrected document and each action's outcome. `root` is not changed."""
    with overlay_budget(root):
        return _apply_all(root, list(actions))


def _apply_all(root: Json, actions: list[Action]) -> tuple[Json, list[ActionResult]]:
    editor = Editor(root, [action.update for action in actions])
    results = []
    # By an action's index, the constraint that it removes, if another schema has it too.
    constraints_to_recheck: dict[int, Constraint] = {}

    for index, action in enumerate(actions):
        target = action.target
        if action.is_builtin:
            target = builtin_target(target, editor.root)
        with _within_limits(action):
            if action.remove:
                constraint = constraint_of(target, editor.root, _scopes(editor.root))
                if constraint and constraint.binds_from(editor.root):
                    constraints_to_recheck[index] = constraint
            results.append(_apply(editor, action, target))
    editor.drop_emptied_required()

    # These are judged last, since a later action may remove the constraint from its other place.
    for index, constraint in constraints_to_recheck.items():
        with _within_limits(actions[index]):
            location = constraint.binds_from(editor.root)
        if location:
            results[index] = _still_bound(results[index], constraint, location)
    return editor.root, results


@contextmanager
def _within_limits(action: Action) -> Iterator[None]:
    """Turn an overrun of any limit into an error that names the action."""
    try:
        yield
    except OverLimit as error:
        raise SpecfixError.at(action.place, str(error), "Narrow the action.") from None
    except (QueryError, OverBudget) as error:
        message = f"The query cannot be run: {error}."
        next_step = "Simplify it, or name the place that it is after without `..` or a filter."
        raise SpecfixError.at(action.place, message, next_step) from None


def _apply(editor: Editor, action: Action, target: Query) -> ActionResult:
    matches = _select(editor.root, target)
    if not matches:
        return judge_unmatched(action, target, editor.root, _scopes(editor.root))

    if matches[0] == _ROOT and list_at(editor.root, MERGED_CRDS):
        # The target is a bare `$`, in a spec that has CRDs merged into it.
        matches = _spec_or_crds(matches, action.update)

    try:
        return _edit(editor, action, matches)
    except Incompatible as error:
        next_step = "Correct the action, or remove the old value in an action before it."
        problem = Problem(action.place, str(error), next_step)
        return ActionResult(action, "broken", problem=problem, is_incompatible=True)


def _spec_or_crds(matches: tuple[Location, ...], update: Json) -> tuple[Location, ...]:
    """Of the matches of `$`, keep the CRDs if the update has a CRD's keys, and else the spec."""
    spec_match, *crd_matches = matches
    if _TOP_LEVEL_KEYS_OF_A_CRD.isdisjoint(mapping_at(update)):
        return (spec_match,)
    return tuple(crd_matches)


def _edit(editor: Editor, action: Action, matches: tuple[Location, ...]) -> ActionResult:
    """Do what an action says at each of its matches. Raises Incompatible."""
    editor.edits = []
    if action.remove:
        editor.remove(matches)
    elif action.copy is not None:
        if action.update is not ABSENT:
            message = "By the standard, `update` and `copy` in one action cancel each other."
            return _broken(action, matches, message, "Give each an action of its own.")
        sources = _select(editor.root, action.copy)
        if len(sources) != 1:
            message = f"`copy` must select one value, but selects {len(sources)}."
            return _broken(action, matches, message, "Correct its path.")
        # Copied first, since it may lie within a match and must not change while it is merged.
        value = editor.new_copy(value_at(editor.root, sources[0]), depth=0)
        _update(editor, matches, value)
    elif action.update is not ABSENT:
        _update(editor, matches, action.update)

    if not editor.edits:
        return ActionResult(action, "redundant", matches)
    return ActionResult(action, "applied", matches, tuple(editor.edits))


def _update(editor: Editor, matches: tuple[Location, ...], value: Json) -> None:
    kinds = {kind_of(value_at(editor.root, location)) for location in matches}
    if len(kinds) > 1:
        raise Incompatible(f"The target selects values of mixed kinds: {', '.join(sorted(kinds))}.")
    for location in matches:
        editor.update(location, value)


def _scopes(root: Json) -> list[Location]:
    """The places that `$` stands for: a spec, and each CRD in turn."""
    crd_locations = [location for location, _ in crds_in(root)]
    is_only_crds = bool(crd_locations) and not list_at(root, MERGED_CRDS)
    if is_only_crds:
        return crd_locations
    return [_ROOT, *crd_locations]


def _select(root: Json, query: Query) -> tuple[Location, ...]:
    """The locations that a query selects, each once."""
    scopes = _scopes(root)
    locations = query.locations(root, scopes)
    if not locations and _ROOT not in scopes:
        # A target may also address the file as it is, as in `$.items[0]` or `$[0]`.
        locations = query.locations(root, [_ROOT])
    return tuple(dict.fromkeys(locations))


def _still_bound(result: ActionResult, constraint: Constraint, location: Location) -> ActionResult:
    """The result of a removal whose constraint still applies, from the schema at `location`."""
    # A value is allowed only if every enum has it, so removing it from one of them is enough.
    if constraint.is_item and constraint.keyword == "enum" and result.outcome != "broken":
        return result

    action = result.action
    still_binds = f"the constraint still binds, from {shorten(to_jsonpath(location))}."
    if result.outcome == "applied":
        message = f"This action applies, but {still_binds}"
        return result._replace(doubt=Problem(action.place, message, "Remove it there too."))
    return _broken(action, (), f"The target matches nothing, but {still_binds}", "Remove it there.")


def _broken(
    action: Action, matches: tuple[Location, ...], message: str, next_step: str
) -> ActionResult:
    problem = Problem(action.place, message, next_step)
    return ActionResult(action, "broken", matches, problem=problem)

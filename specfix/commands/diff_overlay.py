"""`diff --format overlay`: the overlay that turns the old spec into the new."""

from collections.abc import Sequence
from pathlib import Path

from specfix.diff.as_overlay import actions_between, actions_for
from specfix.document import Json, same
from specfix.errors import SpecfixError
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions, new_overlay
from specfix.pipeline.comparison import Comparison
from specfix.spec import Spec
from specfix.spec.dialects import CRD


def as_overlay(comparisons: Sequence[Comparison], only: Sequence[str]) -> str:
    """Return the overlay's text. A non-empty `only` limits it to the changes with those ids."""
    if len(comparisons) != 1:
        message = "An overlay is for one package."
        raise SpecfixError.at("--format overlay", message, "Choose one with --package.")

    (comparison,) = comparisons
    old = comparison.old.spec
    new = comparison.new.spec
    if only:
        changes = [row.change for row in comparison.changes if row.change.id in only]
        actions = actions_for(changes, old, new)
    else:
        actions = _whole_difference(old, new)

    # The Overlay standard requires at least one action.
    if not actions:
        actions = [{"target": "$", "description": "There is no difference."}]
    return new_overlay(f"From {Path(old.name).name} to {Path(new.name).name}", actions)


def _whole_difference(old: Spec, new: Spec) -> list[Json]:
    if not _have_as_many_documents(old.root, new.root):
        raise _no_overlay_for(new)

    actions = list(actions_between(old.root, new.root))
    if actions and old.dialect == CRD:
        # In a file of several CRDs, `$` matches each CRD, so an action that is meant for one may
        # change another too. Applying the actions shows whether that happens.
        patched, _ = apply_actions(old.root, as_actions(actions))
        if not same(patched, new.root):
            raise _no_overlay_for(new)
    return actions


def _have_as_many_documents(old: Json, new: Json) -> bool:
    """Return whether both files are single objects, or lists with the same number of CRDs."""
    if isinstance(old, dict) or isinstance(new, dict):
        return isinstance(old, dict) and isinstance(new, dict)
    return len(old) == len(new)


def _no_overlay_for(new: Spec) -> SpecfixError:
    message = "No overlay can turn one of these files of CRDs into the other."
    return SpecfixError.at(new.name, message, "Compare one CRD at a time.")

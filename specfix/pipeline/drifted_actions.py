"""How a new version of upstream affects each action: its outcome, or its target, may change."""

from collections.abc import Sequence

from specfix.diff.compare import compare_specs
from specfix.document import ABSENT, Location
from specfix.errors import Notice, Problem
from specfix.overlay import ActionResult
from specfix.pipeline.actions import ActionRow, name_edited_in_required
from specfix.pipeline.comparison import Comparison
from specfix.spec.dialects import NAME_MAPS


def drifted_actions(comparison: Comparison) -> list[ActionRow]:
    """Return a row for each action, given two builds that have the same overlays.

    An action whose outcome differs between the builds is marked as a failure.
    """
    changed = _changed_locations(comparison)
    rows = []
    for row, before in zip(comparison.actions, comparison.old.outcomes, strict=True):
        upstream_changed = _any_overlap(_corrected_locations(before), changed)
        rows.append(row._replace(upstream_changed=upstream_changed, is_failure=row.has_new_outcome))
    return rows


def upstream_change_warnings(rows: Sequence[ActionRow]) -> list[Notice]:
    """Return a warning for each action that has the same outcome on a target that has changed."""
    warnings = []
    for row in rows:
        if row.upstream_changed and not row.has_new_outcome:
            action = row.result.action
            message = f"Upstream has changed {action.subject} beneath this action."
            problem = Problem(action.place, message, "Check that it is still right.")
            warnings.append(problem.as_warning("upstream-changed"))
    return warnings


def _changed_locations(comparison: Comparison) -> list[Location]:
    """Return the places in the old upstream where the new one differs, other than in its prose."""
    if comparison.is_same_upstream:
        return []

    locations = []
    for change in compare_specs(comparison.old.upstream.spec, comparison.new.upstream.spec):
        site = change.site
        if site.keys == ("required",) and site.item is not ABSENT:
            # A name that joins or leaves `required` counts as a change to that property.
            locations.append((*site.old, "properties", site.item))
        elif change.id != "description-changed":
            # `site.old` is the object that changed. The first key, if any, stands for the change.
            locations.append((*site.old, *site.keys[:1]))
    return locations


def _corrected_locations(result: ActionResult) -> set[Location]:
    """Return the locations of the properties, or other objects, that an action corrects."""
    locations = set()
    for edit in result.edits:
        location = edit.location
        required_name = name_edited_in_required(edit)
        if required_name is not None:
            schema_location = location[:-1]
            locations.add((*schema_location, "properties", required_name))
        elif _is_keyword(location):
            object_location = location[:-1]
            locations.add(object_location)
        else:
            locations.add(location)
    return locations


def _is_keyword(location: Location) -> bool:
    """Return whether a location ends in a keyword of some object, such as a property's `type`.

    The name of a property, schema or path is not one, and neither is a top-level key.
    """
    if len(location) < 2:
        return False
    parent_key = location[-2]
    return parent_key not in NAME_MAPS


def _any_overlap(targets: set[Location], changed: list[Location]) -> bool:
    """Return whether any target is a changed location, lies within one, or holds one."""
    for target in targets:
        for location in changed:
            if target[: len(location)] == location[: len(target)]:
                return True
    return False

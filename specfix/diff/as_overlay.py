"""Turns the differences between two specs into the actions of a standard overlay.

A change's *site* is where it is written: the location of an object in each spec, and keys in it.
"""

import re
from collections.abc import Hashable, Iterable, Iterator

from specfix.diff.change import Change, Site
from specfix.document import (
    ABSENT,
    Json,
    Location,
    canonical,
    jsonpath_literal,
    list_at,
    mapping_at,
    same,
    to_jsonpath,
    value_at,
)
from specfix.spec import Spec
from specfix.spec.dialects import CRD
from specfix.spec.references import objects_in, reference_in

_ENDS_IN_AN_INDEX = re.compile(r"\[\d+\]$")


def actions_between(old: Json, new: Json, location: Location = ()) -> Iterator[Json]:
    """The actions that turn one object, or one list of the same length, into another."""
    updates = {}
    keys = {**old, **new} if isinstance(old, dict) else range(len(old))
    for key in keys:
        before = value_at(old, (key,))
        after = value_at(new, (key,))
        if same(before, after):
            continue
        if _can_edit_in_place(before, after):
            yield from actions_between(before, after, (*location, key))
            continue
        list_edits = _list_edits(before, after, (*location, key))
        if list_edits:
            yield from list_edits
            continue

        # An update would be merged with an object or a list, and not replace it.
        would_merge = isinstance(before, dict | list) or isinstance(after, dict | list)
        if before is not ABSENT and (after is ABSENT or would_merge):
            yield _removal((*location, key))
        if after is not ABSENT:
            updates[key] = after
    if updates:
        yield _update(location, updates)


def actions_for(changes: Iterable[Change], old: Spec, new: Spec) -> list[Json]:
    """The actions that make only these changes, each with a description of its change."""
    distinct: dict[Hashable, Json] = {}
    added_schemas = set()
    for change in changes:
        if change.id == "schema-added":
            added_schemas.add(change.subject.schema)
        for action in _actions_for_change(change, old, new):
            reason = f"{change.subject}: {change.detail}"
            distinct.setdefault(canonical(action), _with_description(action, reason))
    actions = list(distinct.values())

    missing_schemas = {}
    for name in sorted(_schemas_referred_to(actions, new)):
        if name in new.raw_schemas and name not in old.raw_schemas and name not in added_schemas:
            missing_schemas[name] = new.raw_schemas[name]
    if missing_schemas:
        action = _update(old.dialect.schemas_at, missing_schemas)
        actions.append(
            _with_description(action, "The new schemas that the actions above refer to.")
        )
    return _with_removals_by_index_last(actions)


def _schemas_referred_to(actions: list[Json], spec: Spec) -> set[str]:
    """The named schemas that the updates of some actions lead to, directly or not."""
    names = set()
    for action in actions:
        for _, node in objects_in(action.get("update")):
            name = spec.owner_of(reference_in(node) or "")
            if name:
                names.add(name)
    return spec.reachable(names)


def _with_removals_by_index_last(actions: list[Json]) -> list[Json]:
    """The actions with removals by index last, the highest first, so that no index shifts."""
    by_index = []
    others = []
    for action in actions:
        if "remove" in action and _ENDS_IN_AN_INDEX.search(action["target"]):
            by_index.append(action)
        else:
            others.append(action)
    # The length comes first, so that `[10]` counts as higher than `[9]`.
    by_index.sort(key=lambda action: (len(action["target"]), action["target"]), reverse=True)
    return others + by_index


def _actions_for_change(change: Change, old: Spec, new: Spec) -> Iterator[Json]:
    name = change.subject.schema or ""
    site = change.site
    if _is_written_elsewhere(name, site, old, new):
        # Edit the named schema itself, so that other users of the shared one are unaffected.
        before = {name: old.raw_schemas[name]}
        after = {name: new.raw_schemas[name]}
        yield from actions_between(before, after, old.locations[name][:-1])
        return
    if not site.keys:
        # It is a change to the Python alone, which no action makes.
        return

    yield from _actions_at_site(change, old.root, new.root)
    # A property that comes or goes may need an edit of `required` too. Its site is the object
    # `properties`, so the schema that holds `required` is one step up.
    key = site.keys[0]
    holder = site.old[:-1]
    if change.id == "property-removed" and key in list_at(old.root, *holder, "required"):
        yield _item_removal((*holder, "required"), key)
    if change.id == "property-added" and change.case == "required":
        yield _update(holder, {"required": [key]})


def _is_written_elsewhere(name: str, site: Site, old: Spec, new: Spec) -> bool:
    """Whether a named schema's change is written in a shared schema that it refers to."""
    if name not in old.locations or name not in new.locations:
        return False
    old_home = old.locations[name]
    new_home = new.locations[name]
    if old.with_dialect_at(old_home).dialect == CRD:
        # A CRD cannot use `$ref`, so its schemas are always edited where they are written.
        return False
    return not (_is_within(site.old, old_home) and _is_within(site.new, new_home))


def _is_within(location: Location, outer: Location) -> bool:
    return location[: len(outer)] == outer


def _actions_at_site(change: Change, old_root: Json, new_root: Json) -> Iterator[Json]:
    """The actions that edit the object or the list in which a change is written."""
    site = change.site
    key = site.keys[0]
    before = value_at(old_root, site.old)
    after = value_at(new_root, site.new)
    is_list_index = isinstance(key, int)
    # `site.item` is an enum value or a required name that only one side has, or else ABSENT.
    if _has_item(list_at(before, key), site.item):
        yield _item_removal((*site.old, key), site.item)
    elif _has_item(list_at(after, key), site.item):
        yield _update(site.old, {key: [site.item]})
    elif is_list_index and change.id.endswith("-removed"):
        yield _removal((*site.old, key))
    elif is_list_index or before is ABSENT:
        # The value is a new item of a list, or the old spec lacks the object around it.
        value = value_at(after, (key,))
        if value is not ABSENT:
            yield _creation(old_root, site.old, key, value)
    else:
        old_keys = _only_keys(before, site.keys)
        new_keys = _only_keys(after, site.keys)
        if same(old_keys, new_keys) and _can_edit_in_place(before, after):
            # The keys do not show the change, so it is written somewhere else in the object.
            yield from actions_between(before, after, site.old)
        else:
            yield from actions_between(old_keys, new_keys, site.old)


def _has_item(items: list[Json], wanted: Json) -> bool:
    return any(same(wanted, item) for item in items)


def _only_keys(value: Json, keys: Iterable[str | int]) -> dict[str | int, Json]:
    return {key: value[key] for key in keys if key in mapping_at(value)}


def _creation(root: Json, location: Location, key: str | int, value: Json) -> Json:
    """The action that adds a value under a key, and creates any missing parents."""
    update = [value] if isinstance(key, int) else {key: value}
    if value_at(root, location) is ABSENT:
        return _creation(root, location[:-1], location[-1], update)
    return _update(location, update)


def _can_edit_in_place(before: Json, after: Json) -> bool:
    """Whether both are objects, or lists of one length that differ only within objects."""
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for old_item, new_item in zip(before, after, strict=True):
            if not same(old_item, new_item) and not _can_edit_in_place(old_item, new_item):
                return False
        return True
    return isinstance(before, dict) and isinstance(after, dict)


def _list_edits(before: Json, after: Json, location: Location) -> list[Json]:
    """The actions that edit a list by removing strings and appending items.

    The result is empty if either value is not a list, or if such edits are not enough.
    """
    if not isinstance(before, list) or not isinstance(after, list):
        return []
    removed = []
    kept = []
    for item in before:
        if isinstance(item, str) and item not in after:
            removed.append(item)
        else:
            kept.append(item)
    if not kept or not same(kept, after[: len(kept)]):
        return []

    edits = [_item_removal(location, item) for item in dict.fromkeys(removed)]
    added = after[len(kept) :]
    if added:
        edits.append(_update(location, added))
    return edits


def _update(location: Location, value: Json) -> Json:
    return {"target": to_jsonpath(location), "update": value}


def _removal(location: Location) -> Json:
    return {"target": to_jsonpath(location), "remove": True}


def _item_removal(location: Location, item: Json) -> Json:
    return {"target": f"{to_jsonpath(location)}[?@ == {jsonpath_literal(item)}]", "remove": True}


def _with_description(action: Json, description: str) -> Json:
    return {"target": action["target"], "description": description, **action}

"""A difference as the actions of a standard overlay."""

import re
from collections.abc import Iterable, Iterator

from specfix.diff.change import Change
from specfix.document import (
    ABSENT,
    Json,
    Location,
    canonical,
    from_pointer,
    jsonpath_literal,
    list_at,
    mapping_at,
    same,
    text_at,
    to_jsonpath,
    value_at,
)
from specfix.spec import Spec
from specfix.spec.dialects import CRD
from specfix.spec.references import objects_in


def actions_between(old: Json, new: Json, location: Location = ()) -> Iterator[Json]:
    """The actions that turn one object, or one list of the same length, into another."""
    added = {}
    keys = {**old, **new} if isinstance(old, dict) else range(len(old))
    for key in keys:
        before, after = value_at(old, (key,)), value_at(new, (key,))
        at = (*location, key)
        if same(before, after):
            continue
        if _can_edit(before, after):
            yield from actions_between(before, after, at)
        elif (
            isinstance(before, list)
            and isinstance(after, list)
            and (edits := _list_edits(before, after, at))
        ):
            yield from edits
        else:
            if before is not ABSENT and (after is ABSENT or _is_container(before, after)):
                yield {"target": to_jsonpath(at), "remove": True}
            if after is not ABSENT:
                added[key] = after
    if added:
        yield {"target": to_jsonpath(location), "update": added}


def actions_for(changes: Iterable[Change], old: Spec, new: Spec) -> list[Json]:
    """The actions that make only these changes, each with its reason."""
    actions: dict[object, Json] = {}
    present = set(old.raw_schemas)
    referred: set[str] = set()
    for change in changes:
        if change.id == "schema-added":
            present.add(change.subject.schema or "")
        for action in _own_actions(change, old, new):
            reason = f"{change.subject}: {change.detail}"
            actions.setdefault(canonical(action), {"target": "", "description": reason, **action})
            refs = (text_at(node, "$ref") for _, node in objects_in(action.get("update")))
            referred.update(name for ref in refs for name in from_pointer(ref)[-1:])
    if missing := sorted(new.reachable(referred) & (new.raw_schemas.keys() - present)):
        actions["referred"] = {
            "target": to_jsonpath(old.dialect.schemas_at),
            "description": "The new schemas that the actions above refer to.",
            "update": {name: new.raw_schemas[name] for name in missing},
        }
    # Removals from a list go last and from its end, so that each index still holds.
    by_index = [
        a for a in actions.values() if "remove" in a and re.search(r"\[\d+\]$", a["target"])
    ]
    by_index.sort(key=lambda action: (len(action["target"]), action["target"]), reverse=True)
    return [action for action in actions.values() if action not in by_index] + by_index


def _own_actions(change: Change, old: Spec, new: Spec) -> Iterator[Json]:
    """A change seen through `$ref` or `allOf` is made in its own schema, not in the shared one."""
    name, site = change.subject.schema or "", change.site
    is_in_both = name in old.locations and name in new.locations
    if is_in_both and old.around(old.locations[name]).dialect != CRD:
        homes = (site.old, old.locations[name]), (site.new, new.locations[name])
        if any(at[: len(home)] != home for at, home in homes):
            before, after = ({name: spec.raw_schemas[name]} for spec in (old, new))
            return actions_between(before, after, old.locations[name][:-1])
    return _actions_for(change, old.root, new.root)


def _actions_for(change: Change, old: Json, new: Json) -> Iterator[Json]:
    site = change.site
    if not site.keys:
        # It is a change to the Python alone, which no action makes.
        return
    before, after = value_at(old, site.old), value_at(new, site.new)
    key = site.keys[0]
    if any(same(site.item, item) for item in list_at(before, key)):
        yield _removal((*site.old, key), site.item)
    elif any(same(site.item, item) for item in list_at(after, key)):
        yield {"target": to_jsonpath(site.old), "update": {key: [site.item]}}
    elif isinstance(key, int) and change.id.endswith("-removed"):
        yield {"target": to_jsonpath((*site.old, key)), "remove": True}
    elif before is ABSENT or isinstance(key, int):
        yield from _creation(old, site.old, key, value_at(after, (key,)))
    else:
        sides = [
            {k: each[k] for k in site.keys if k in mapping_at(each)} for each in (before, after)
        ]
        # Where the keys do not show the change, it is written somewhere inside the object.
        if same(*sides) and _can_edit(before, after):
            sides = [before, after]
        yield from actions_between(sides[0], sides[1], site.old)
    if change.id == "property-removed" and key in list_at(old, *site.old[:-1], "required"):
        yield _removal((*site.old[:-1], "required"), key)
    if (change.id, change.case) == ("property-added", "required"):
        yield {"target": to_jsonpath(site.old[:-1]), "update": {"required": [key]}}


def _creation(old: Json, location: Location, key: str | int, value: Json) -> Iterator[Json]:
    """Add a value, and whatever should hold it and is missing."""
    if value is not ABSENT:
        update = [value] if isinstance(key, int) else {key: value}
        if value_at(old, location) is ABSENT:
            yield from _creation(old, location[:-1], location[-1], update)
        else:
            yield {"target": to_jsonpath(location), "update": update}


def _can_edit(before: Json, after: Json) -> bool:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return all(same(*pair) or _can_edit(*pair) for pair in zip(before, after, strict=True))
    return isinstance(before, dict) and isinstance(after, dict)


def _is_container(*values: Json) -> bool:
    return any(isinstance(value, dict | list) for value in values)


def _list_edits(before: list[Json], after: list[Json], location: Location) -> list[Json]:
    """Removals of single values and an addition at the end, if that is all that it takes."""
    gone = [item for item in before if isinstance(item, str) and item not in after]
    kept = [item for item in before if item not in gone]
    if not kept or not same(kept, after[: len(kept)]):
        return []
    edits = [_removal(location, item) for item in dict.fromkeys(gone)]
    added = after[len(kept) :]
    return [*edits, {"target": to_jsonpath(location), "update": added}] if added else edits


def _removal(location: Location, item: Json) -> Json:
    return {"target": f"{to_jsonpath(location)}[?@ == {jsonpath_literal(item)}]", "remove": True}

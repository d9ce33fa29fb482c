"""Finding the overlay action that caused a change, by where the action edited the document.

A change's `Site` has the location of the changed object (the holder) in both documents, and the
keys that changed in it. The `item` of a site or an edit is what a list gained or lost, and is
`ABSENT` if a whole value was set or removed. An "editor" is an action that made an edit, and is
given by its index in the order of the actions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from specfix.diff.change import Change, Site
from specfix.document import ABSENT, Location, canonical
from specfix.document.limits import MAX_DEPTH

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult, Edit

_Keys: TypeAlias = tuple[str, ...]
"""A location as text, since one that comes from a `$ref` has "0" where another has 0."""
_Editors: TypeAlias = dict[_Keys, int]
"""For each location, the index of the last action that made an edit there."""

_TOP_LEVEL_MAPS = ((), ("paths",), ("definitions",), ("responses",), ("components", "schemas"))
"""Two things are not near each other just because both are in one of these."""

# The lengths of the prefixes of a location such as ("paths", path, method, "responses", status).
_ONE_REPLY = 5
_SECTION_OF_OPERATION = 4
"""All the replies, or the request body, or the parameters."""
_WHOLE_OPERATION = 3


class Attribution:
    """Finds the action that caused a change. If several edited one value, the last is the cause."""

    def __init__(self, results: Iterable[ActionResult]) -> None:
        self._actions: list[Action] = []
        self._edited_at: _Editors = {}
        self._edited_at_or_below: _Editors = {}
        self._edited_lists: defaultdict[Hashable, _Editors] = defaultdict(dict)
        """The editors of lists, by the item that the list gained or lost."""

        for index, result in enumerate(results):
            self._actions.append(result.action)
            for edit in result.edits:
                self._add(edit, index)

    def action_for(self, change: Change, *, accept_nearby: bool) -> Action | None:
        """Return the action that made a change, if any did.

        With `accept_nearby`, an action that only edited something nearby counts too.
        """
        is_python_only = not change.site.keys
        if is_python_only:
            return None

        suspects = self._editors_of(change.site)
        if not suspects and accept_nearby:
            suspects = self._editors_near(change)
        if not suspects:
            return None
        return self._actions[max(suspects)]

    def _add(self, edit: Edit, index: int) -> None:
        location = _as_keys(edit.location)
        if edit.item is ABSENT:
            self._edited_at[location] = index
        else:
            self._edited_lists[canonical(edit.item)][location] = index
        for ancestor in _with_ancestors(location):
            self._edited_at_or_below[ancestor] = index

    def _editors_of(self, site: Site) -> list[int]:
        """Return the indexes of the actions that edited the changed value.

        If a list gained or lost an item, the actions that edited that very item are preferred.
        """
        holders = _holders_of(site)
        changed = []
        for holder in holders:
            changed += [(*holder, str(key)) for key in site.keys]

        enclosing: list[_Keys] = []
        for location in changed:
            # Merging many schemas can give a very long location, but no edit is below MAX_DEPTH.
            enclosing += _with_ancestors(location[:MAX_DEPTH])
        replacers = _look_up(self._edited_at, enclosing)

        if site.item is not ABSENT:
            editors = self._editors_of_item(site, changed, replacers)
            if editors:
                return editors
        return _look_up(self._edited_at_or_below, changed) + replacers

    def _editors_of_item(self, site: Site, changed: list[_Keys], replacers: list[int]) -> list[int]:
        """Return the actions that made a list gain or lose the site's item.

        `replacers` set or removed the whole list, or something that holds it.
        """
        lists = self._edited_lists.get(canonical(site.item))
        if not lists:
            return []
        editors = _look_up(lists, changed) + replacers
        if editors:
            return editors

        # The list may be written in a member of the holder's `allOf`, so search the whole holder.
        holders = _holders_of(site)
        for location, index in lists.items():
            if any(location[: len(holder)] == holder for holder in holders):
                editors.append(index)
        return editors

    def _editors_near(self, change: Change) -> list[int]:
        """Return the indexes of the actions whose edits are closest to a change."""
        for locations in _surroundings(change):
            editors = _look_up(self._edited_at_or_below, locations)
            if editors:
                return editors
        return []


def _surroundings(change: Change) -> Iterator[list[_Keys]]:
    """Yield groups of locations around a change, from the nearest to the farthest."""
    holders = _holders_of(change.site)
    yield [holder for holder in holders if holder not in _TOP_LEVEL_MAPS]

    # If an action points an operation at another schema, the change is located in that schema,
    # but the edit is in the operation.
    parts = _operation_parts(change)
    for length in (_ONE_REPLY, _SECTION_OF_OPERATION, _WHOLE_OPERATION):
        yield [part[:length] for part in parts]

    parents = [holder[:-1] for holder in holders]
    yield [parent for parent in parents if parent not in _TOP_LEVEL_MAPS]


def _operation_parts(change: Change) -> list[_Keys]:
    """Return where each operation of a change has the reply, body or parameters in question."""
    # The subject's part is such as "response 200", "request body" or "query limit".
    kind, _, status = change.subject.part.partition(" ")
    part: _Keys = ("parameters",)
    if kind == "response":
        part = ("responses", status)
    elif kind == "request":
        part = ("requestBody",)

    locations = []
    for label in change.subject.operations:
        # A label is such as "GET /pets".
        method, _, path = label.partition(" ")
        locations.append(("paths", path, method.lower(), *part))
    return locations


def _holders_of(site: Site) -> set[_Keys]:
    """Return the location of the object that has the changed keys, in either document."""
    return {_as_keys(site.old), _as_keys(site.new)}


def _look_up(editors: _Editors, locations: Iterable[_Keys]) -> list[int]:
    return [editors[location] for location in locations if location in editors]


def _with_ancestors(location: _Keys) -> list[_Keys]:
    return [location[:length] for length in range(len(location) + 1)]


def _as_keys(location: Location) -> _Keys:
    return tuple(map(str, location))

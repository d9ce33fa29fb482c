"""The standard's merge and remove, on a document whose original stays as it was."""

from collections.abc import Iterable
from copy import copy

from specfix.document import Json, Location, canonical, same, to_jsonpath, type_name, value_at
from specfix.document.limits import MAX_ADDED_VALUES, MAX_ADDED_VALUES_EVER, MAX_DEPTH
from specfix.overlay.budget import BUDGET
from specfix.overlay.model import Edit
from specfix.spec.size import Quota, weight_of

_SETS = ("required", "enum")


class Incompatible(Exception):
    """An edit that the Overlay standard calls an error."""


class OverLimit(Exception):
    """The edits would make the document larger than specfix allows."""


class Editor:
    """Copies a container when it is first changed, and shares all the rest with the original."""

    def __init__(self, root: Json, updates: list[Json]) -> None:
        """The edits may add more to a large document, and more if the `updates` are large."""
        self.root = root
        self.edits: list[Edit] = []
        self._copies: dict[int, Json] = {}
        self._emptied: dict[int, Json] = {}
        """The schemas whose `required` an action emptied, by the identity of that list."""
        self._added = 0
        self._quota = Quota(MAX_ADDED_VALUES, [root, updates])

    def update(self, location: Location, value: Json) -> None:
        """Merge a value into the one at `location`, as an action's `update` does."""
        is_list = isinstance(value_at(self.root, location), list)
        self._merge(location, [value] if is_list and not isinstance(value, list) else value)

    def remove(self, locations: Iterable[Location]) -> None:
        """Delete the values at these locations, as an action's `remove` does."""
        by_parent: dict[Location, set[str | int]] = {}
        for location in locations:
            if not location:
                raise Incompatible("The root of the document cannot be removed.")
            by_parent.setdefault(location[:-1], set()).add(location[-1])
        # Deepest first, so that no removal moves the items that a later one counts on.
        for location in sorted(by_parent, key=len, reverse=True):
            parent, keys = self._writable(location), by_parent[location]
            if isinstance(parent, dict):
                for key in [key for key in parent if key in keys] if len(keys) > 1 else keys:
                    parent.pop(key, None)
                    self.edits.append(Edit((*location, key)))
                continue
            BUDGET.spend_shared(len(parent) // 16)
            self.edits += (Edit(location, item) for i, item in enumerate(parent) if i in keys)
            parent[:] = (item for index, item in enumerate(parent) if index not in keys)
            if not parent and location[-1:] == ("required",):
                self._emptied[id(parent)] = self._writable(location[:-1])

    def drop_emptied_required(self) -> None:
        """Specs forbid an empty `required`. It goes last, as a later action may fill it again."""
        for schema in self._emptied.values():
            if self._is_emptied(schema.get("required")):
                del schema["required"]

    def _is_emptied(self, value: Json) -> bool:
        return not value and id(value) in self._emptied

    def fresh(self, value: Json, depth: int) -> Json:
        """A copy that shares nothing, so that a later edit lands in one place only."""
        weight = weight_of(value)
        self._added += weight
        if not self._quota.spend(weight) or self._added > MAX_ADDED_VALUES_EVER:
            limit = min(self._quota.limit, MAX_ADDED_VALUES_EVER)
            raise OverLimit(f"The overlays add more than the limit of {limit:,} values.")
        return self._copy(value, depth)

    def _copy(self, value: Json, depth: int) -> Json:
        if depth > MAX_DEPTH:
            raise OverLimit(f"The result is nested deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(value, dict):
            kept = (entry for entry in value.items() if not self._is_emptied(entry[1]))
            return {key: self._copy(item, depth + 1) for key, item in kept}
        if isinstance(value, list):
            return [self._copy(item, depth + 1) for item in value]
        return value

    def _merge(self, location: Location, value: Json) -> None:
        BUDGET.spend_shared(2 + len(location) // 4)
        current = value_at(self.root, location)
        if kind_of(current) != kind_of(value):
            raise Incompatible(
                f"{to_jsonpath(location)} is of type {type_name(current)}, "
                f"so a value of type {type_name(value)} cannot be merged into it."
            )
        if isinstance(value, list):
            self._extend(location, value)
        elif not isinstance(value, dict):
            if not same(current, value):
                self._set(location, value)
        else:
            for key, item in value.items():
                if key in current:
                    self._merge((*location, key), item)
                elif key in _SETS and isinstance(item, list):
                    self._set((*location, key), _without_repeats(item, ()))
                else:
                    self._set((*location, key), item)

    def _extend(self, location: Location, items: list[Json]) -> None:
        if location and location[-1] in _SETS:
            present = value_at(self.root, location)
            BUDGET.spend_shared((len(items) + len(present)) // 2)
            items = _without_repeats(items, present)
        if items:
            self._writable(location).extend(self.fresh(items, len(location)))
            self.edits += (Edit(location, item) for item in items)

    def _set(self, location: Location, value: Json) -> None:
        if location:
            # With its key, which may be long too.
            (copied,) = self.fresh({str(location[-1]): value}, len(location) - 1).values()
            self._writable(location[:-1])[location[-1]] = copied
        else:
            self.root = value
        self.edits.append(Edit(location))

    def _writable(self, location: Location) -> Json:
        node = self.root = self._own(self.root)
        for key in location:
            node[key] = self._own(node[key])
            node = node[key]
        return node

    def _own(self, container: Json) -> Json:
        if id(container) not in self._copies:
            container = copy(container)
            self._copies[id(container)] = container
        return container


def kind_of(value: Json) -> str:
    """The standard's word for a value: object, array or primitive."""
    return type_name(value) if isinstance(value, dict | list) else "primitive"


def _without_repeats(items: list[Json], present: Iterable[Json]) -> list[Json]:
    known = set(map(canonical, present))
    return [item for key, item in {canonical(i): i for i in items}.items() if key not in known]

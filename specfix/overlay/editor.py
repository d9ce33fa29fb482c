"""The Overlay standard's `update` and `remove`, applied copy-on-write to a document."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from specfix.document import Json, Location, canonical, same, to_jsonpath, type_name, value_at
from specfix.document.limits import MAX_ADDED_VALUES, MAX_ADDED_VALUES_EVER, MAX_DEPTH
from specfix.overlay.budget import spend_on_action
from specfix.overlay.model import Edit
from specfix.spec.size import Quota, weight_of

_KEYWORDS_WITH_UNIQUE_ITEMS = ("required", "enum")

# How much of each quick operation costs one step of the overlay's work budget.
_ITEMS_SCANNED_PER_STEP = 16
_ITEMS_COMPARED_PER_STEP = 2
_KEYS_FOLLOWED_PER_STEP = 4
_STEPS_PER_MERGE = 2


class Incompatible(Exception):
    """An edit that the Overlay standard calls an error."""


class OverLimit(Exception):
    """The edits would make the document larger than specfix allows."""


class Editor:
    """Copies a container when it is first changed, and shares all the rest with the original.

    Its work is charged to the overlay's budget, where several quick operations make one step.
    """

    def __init__(self, root: Json, updates: list[Json]) -> None:
        """The sizes of `root` and of the actions' `updates` set how much the edits may add."""
        self.root = root
        self.edits: list[Edit] = []
        self._copies: dict[int, Json] = {}
        """The containers that are ours to change, by `id`. Keeping them keeps the ids unique."""
        self._schemas_with_emptied_required: dict[int, Json] = {}
        """The key is the `id` of the `required` list that an action emptied."""
        self._added_values = 0
        self._quota = Quota(MAX_ADDED_VALUES, [root, updates])

    def update(self, location: Location, value: Json) -> None:
        """Merge a value into the one at `location`, as an action's `update` does."""
        # By the standard, a single value is appended to a list that the target selects.
        if isinstance(value_at(self.root, location), list) and not isinstance(value, list):
            value = [value]
        self._merge(location, value)

    def remove(self, locations: Iterable[Location]) -> None:
        """Delete the values at these locations, as an action's `remove` does."""
        keys_by_parent: defaultdict[Location, set[str | int]] = defaultdict(set)
        for location in locations:
            if not location:
                raise Incompatible("The root of the document cannot be removed.")
            keys_by_parent[location[:-1]].add(location[-1])

        # Deepest first, so that no removal shifts a list index that a later removal needs.
        for location in sorted(keys_by_parent, key=len, reverse=True):
            parent = self._writable(location)
            if isinstance(parent, dict):
                self._remove_members(location, parent, keys_by_parent[location])
            else:
                self._remove_items(location, parent, keys_by_parent[location])

    def drop_emptied_required(self) -> None:
        """Delete each `required` list that the actions left empty, since OpenAPI forbids that.

        Call this after the last action, because a later action may fill such a list again.
        """
        for schema in self._schemas_with_emptied_required.values():
            if self._is_emptied_required(schema.get("required")):
                del schema["required"]

    def new_copy(self, value: Json, depth: int) -> Json:
        """A copy of a value that is to be added at some depth. Raises OverLimit.

        It shares nothing with the value, so that a later edit lands in one place only.
        """
        weight = weight_of(value)
        self._added_values += weight
        if not self._quota.spend(weight) or self._added_values > MAX_ADDED_VALUES_EVER:
            limit = min(self._quota.limit, MAX_ADDED_VALUES_EVER)
            raise OverLimit(f"The overlays add more than the limit of {limit:,} values.")
        return self._deep_copy(value, depth)

    def _deep_copy(self, value: Json, depth: int) -> Json:
        if depth > MAX_DEPTH:
            raise OverLimit(f"The result is nested deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(value, list):
            return [self._deep_copy(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value

        # A `required` list that an action emptied is left out of the copy. `drop_emptied_required`
        # knows such lists by `id`, and so would miss the copied one.
        members = {}
        for key, member in value.items():
            if not self._is_emptied_required(member):
                members[key] = self._deep_copy(member, depth + 1)
        return members

    def _is_emptied_required(self, value: Json) -> bool:
        """Whether a value is a `required` list that an action emptied, and that is still empty."""
        return not value and id(value) in self._schemas_with_emptied_required

    def _remove_members(self, location: Location, parent: Json, keys: set[str | int]) -> None:
        # The edits are listed in the document's order. A single key needs no scan of the parent.
        ordered_keys = list(keys)
        if len(keys) > 1:
            ordered_keys = [key for key in parent if key in keys]

        for key in ordered_keys:
            parent.pop(key, None)
            self.edits.append(Edit((*location, key)))

    def _remove_items(self, location: Location, parent: Json, indexes: set[str | int]) -> None:
        spend_on_action(len(parent) // _ITEMS_SCANNED_PER_STEP)
        kept_items = []
        for index, item in enumerate(parent):
            if index in indexes:
                self.edits.append(Edit(location, item))
            else:
                kept_items.append(item)
        parent[:] = kept_items

        if not parent and location[-1:] == ("required",):
            self._schemas_with_emptied_required[id(parent)] = self._writable(location[:-1])

    def _merge(self, location: Location, value: Json) -> None:
        spend_on_action(_STEPS_PER_MERGE + len(location) // _KEYS_FOLLOWED_PER_STEP)
        current = value_at(self.root, location)
        if kind_of(current) != kind_of(value):
            raise Incompatible(
                f"{to_jsonpath(location)} is of type {type_name(current)}, "
                f"so a value of type {type_name(value)} cannot be merged into it."
            )

        if isinstance(value, dict):
            for key, member in value.items():
                if key in current:
                    self._merge((*location, key), member)
                elif key in _KEYWORDS_WITH_UNIQUE_ITEMS and isinstance(member, list):
                    self._set((*location, key), _new_items(member, present=[]))
                else:
                    self._set((*location, key), member)
        elif isinstance(value, list):
            self._extend(location, value)
        elif not same(current, value):
            self._set(location, value)

    def _extend(self, location: Location, items: list[Json]) -> None:
        if location and location[-1] in _KEYWORDS_WITH_UNIQUE_ITEMS:
            present = value_at(self.root, location)
            spend_on_action((len(items) + len(present)) // _ITEMS_COMPARED_PER_STEP)
            items = _new_items(items, present)
        if not items:
            return

        self._writable(location).extend(self.new_copy(items, len(location)))
        for item in items:
            self.edits.append(Edit(location, item))

    def _set(self, location: Location, value: Json) -> None:
        if location:
            parent_location = location[:-1]
            key = location[-1]
            # It is copied with its key, since a long key counts towards the limit too.
            member = self.new_copy({str(key): value}, len(parent_location))
            self._writable(parent_location)[key] = member[str(key)]
        else:
            self.root = value
        self.edits.append(Edit(location))

    def _writable(self, location: Location) -> Json:
        """The container at a location, safe to change. It and its ancestors are copied once."""
        self.root = self._own_copy(self.root)
        container = self.root
        for key in location:
            container[key] = self._own_copy(container[key])
            container = container[key]
        return container

    def _own_copy(self, container: Json) -> Json:
        if id(container) not in self._copies:
            container = copy(container)
            self._copies[id(container)] = container
        return container


def kind_of(value: Json) -> str:
    """The standard's word for a value: object, array or primitive."""
    if isinstance(value, dict):
        return "object"
    if isinstance(value, list):
        return "array"
    return "primitive"


def _new_items(items: list[Json], present: list[Json]) -> list[Json]:
    """The items that are not present yet, each once."""
    seen = set(map(canonical, present))
    new_items = []
    for item in items:
        key = canonical(item)
        if key not in seen:
            seen.add(key)
            new_items.append(item)
    return new_items

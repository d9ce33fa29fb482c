"""Finds where a removed constraint still applies from, such as behind a `$ref` or in an `allOf`.

A constraint "binds" if it still restricts the values. Its "binding" is the location of the schema
that holds it. The "parts" of a schema are itself, and all that it includes by `$ref` or `allOf`.
"""

from collections.abc import Callable

from specfix.document import Json, Location, list_at, text_at, value_at
from specfix.document.limits import MAX_REFERENCE_CHAIN
from specfix.overlay.budget import spend_on_action
from specfix.spec.parts import whole_of, written_parts

_STEPS_PER_SCHEMA = 6
"""What looking at one schema costs of the overlay's work budget."""


def find_binding(
    root: Json, schema_location: Location, has_constraint: Callable[[Json], bool]
) -> Location | None:
    """The location of another schema that has the constraint and applies to the same values."""
    search = _Search(root, value_at(root, schema_location), has_constraint)
    for location in _schemas_for_same_values(root, schema_location):
        binding = search.within(location)
        if binding:
            return binding
    return None


class _Search:
    """A search for a constraint, which looks at each schema only once."""

    def __init__(
        self, root: Json, own_schema: Json, has_constraint: Callable[[Json], bool]
    ) -> None:
        """`own_schema` is the one that the action edits. Its own constraint does not count."""
        self._root = root
        self._own_schema = own_schema
        self._has_constraint = has_constraint
        self._bindings: dict[int, Location | None] = {}
        """The result for each schema so far, by its `id`."""

    def within(self, schema_location: Location, depth: int = 0) -> Location | None:
        """Where a schema has the constraint, in itself or through `$ref` or `allOf`, or None."""
        for location, part in written_parts(self._root, schema_location):
            spend_on_action(_STEPS_PER_SCHEMA)
            if id(part) not in self._bindings and depth < MAX_REFERENCE_CHAIN:
                # Entered first, so that a schema that leads back to itself ends the search.
                self._bindings[id(part)] = None
                self._bindings[id(part)] = self._in_part(location, part, depth)
            binding = self._bindings.get(id(part))
            if binding:
                return binding
        return None

    def _in_part(self, location: Location, part: Json, depth: int) -> Location | None:
        """Where one part has the constraint, in itself or in all its alternatives, or None."""
        if part is not self._own_schema and self._has_constraint(part):
            return location

        # The constraint binds only if every alternative has it, apart from a plain null.
        for keyword in ("oneOf", "anyOf"):
            bindings = []
            for index, alternative in enumerate(list_at(part, keyword)):
                if text_at(alternative, "type") != "null":
                    bindings.append(self.within((*location, keyword, index), depth + 1))
            if bindings and all(bindings):
                return bindings[0]
        return None


def _schemas_for_same_values(root: Json, location: Location) -> list[Location]:
    """The schemas that apply to the same values as the one at `location`.

    For a property, those are the properties of that name in every part of the object that holds
    it. For `items`, they are the `items` of every part of the array.
    """
    # A member of an `allOf` applies to the same values as the schema around it.
    location = whole_of(location)
    keys_from_parent: Location
    match location:
        case (*_, "properties", name):
            keys_from_parent = ("properties", name)
        case (*_, "items"):
            keys_from_parent = ("items",)
        case _:
            return [location]
    parent_location = location[: -len(keys_from_parent)]

    # By `id`, since several parents may include the same part.
    locations = {}
    for parent in _schemas_for_same_values(root, parent_location):
        for part_location, part in written_parts(root, parent):
            locations[id(part)] = (*part_location, *keys_from_parent)
    return list(locations.values())

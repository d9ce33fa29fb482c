"""Finds a constraint that has moved elsewhere, such as behind a `$ref`, and still applies."""

from collections.abc import Callable

from specfix.document import Json, Location, list_at, text_at, value_at
from specfix.document.limits import MAX_REFERENCE_CHAIN
from specfix.overlay.budget import BUDGET
from specfix.spec.parts import whole_of, written_parts


def find_binding(root: Json, schema: Location, binds: Callable[[Json], bool]) -> Location | None:
    """Another schema that applies to the same values as this one, and has the constraint."""
    own = value_at(root, schema)
    search = _Search(root, lambda raw: raw is not own and binds(raw))
    return next(filter(None, map(search.within, _applying_with(root, schema))), None)


class _Search:
    def __init__(self, root: Json, binds: Callable[[Json], bool]) -> None:
        self._root, self._binds = root, binds
        self._found: dict[int, Location | None] = {}

    def within(self, at: Location, depth: int = 0) -> Location | None:
        for location, raw in written_parts(self._root, at):
            BUDGET.spend_shared(6)
            if id(raw) not in self._found and depth < MAX_REFERENCE_CHAIN:
                # Entered first, so that a schema that leads back to itself ends the search.
                self._found[id(raw)] = None
                self._found[id(raw)] = (
                    location if self._binds(raw) else self._in_every_choice(location, raw, depth)
                )
            if found := self._found.get(id(raw)):
                return found
        return None

    def _in_every_choice(self, at: Location, raw: Json, depth: int) -> Location | None:
        """A constraint of only some alternatives leaves a way around it."""
        for keyword in ("oneOf", "anyOf"):
            found = [
                self.within((*at, keyword, index), depth + 1)
                for index, member in enumerate(list_at(raw, keyword))
                if text_at(member, "type") != "null"
            ]
            if found and all(found):
                return found[0]
        return None


def _applying_with(root: Json, at: Location) -> list[Location]:
    """The schemas that apply to the same values as the one at `at`.

    For a property, those are its namesakes in every part of the object that holds it.
    """
    at = whole_of(at)
    size = 2 if at[-2:-1] == ("properties",) else 1 if at[-1:] == ("items",) else 0
    if not size:
        return [at]
    owners = {
        id(raw): location
        for owner in _applying_with(root, at[:-size])
        for location, raw in written_parts(root, owner)
    }
    return [(*owner, *at[-size:]) for owner in owners.values()]

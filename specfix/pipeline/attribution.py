"""Which action made a change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from specfix.diff.change import Change
from specfix.document import ABSENT, Location, canonical
from specfix.document.limits import MAX_DEPTH

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult

_TOO_WIDE = ((), ("paths",), ("definitions",), ("responses",), ("components", "schemas"))
"""Two things in one of these are not near each other."""


class Attribution:
    """Finds the cause of a change. Of several actions on one value, that is the last."""

    def __init__(self, results: Iterable[ActionResult]) -> None:
        self._actions: list[Action] = []
        self._at: dict[tuple[str, ...], int] = {}
        self._below: dict[tuple[str, ...], int] = {}
        self._items: defaultdict[object, dict[tuple[str, ...], int]] = defaultdict(dict)
        for number, result in enumerate(results):
            self._actions.append(result.action)
            for edit in result.edits:
                location = _keys(edit.location)
                exact = self._at if edit.item is ABSENT else self._items[canonical(edit.item)]
                exact[location] = number
                self._below.update((location[:size], number) for size in range(len(location) + 1))

    def action_for(self, change: Change, loosely: bool = True) -> Action | None:
        """The action that made a change, if any did.

        With `loosely`, an action that only edited something nearby counts too.
        """
        site = change.site
        if not site.keys:
            return None
        holders = {_keys(site.old), _keys(site.new)}
        spots = [(*holder, str(key)) for holder in holders for key in site.keys]
        items = {} if site.item is ABSENT else self._items[canonical(site.item)]
        # No edit lies deeper, but the location of many merged schemas is far longer.
        around = [spot[:size] for spot in spots for size in range(min(len(spot), MAX_DEPTH) + 1)]
        # From the surest sign to the weakest: an `allOf` hides where a keyword is written.
        direct: tuple[list[int | None], ...] = (
            [items.get(spot) for spot in spots] + [self._at.get(spot) for spot in around if items],
            [n for at, n in items.items() if any(at[: len(h)] == h for h in holders)],
            [self._below.get(spot) for spot in spots] + [self._at.get(spot) for spot in around],
        )
        nearby: tuple[list[int | None], ...] = (
            [self._below.get(holder) for holder in holders if holder not in _TOO_WIDE],
            # An operation that refers to another schema now shows the change in that schema.
            *([self._below.get(at[:size]) for at in _parts_of(change)] for size in (5, 4, 3)),
            [self._below.get(holder[:-1]) for holder in holders if holder[:-1] not in _TOO_WIDE],
        )
        for way in (*direct, *nearby) if loosely else direct:
            if numbers := [number for number in way if number is not None]:
                return self._actions[max(numbers)]
        return None


def _parts_of(change: Change) -> Iterator[tuple[str, ...]]:
    """Where each of its operations has the reply, the body or the parameters that it is about."""
    kind, _, name = change.subject.part.partition(" ")
    part = {"response": ("responses", name), "request": ("requestBody",)}.get(kind, ("parameters",))
    for label in change.subject.operations:
        method, _, path = label.partition(" ")
        yield "paths", path, method.lower(), *part


def _keys(location: Location) -> tuple[str, ...]:
    """A location as text, since one that comes from a `$ref` has "0" where another has 0."""
    return tuple(map(str, location))

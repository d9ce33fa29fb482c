"""Which of the uses that were found a change affects."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from specfix.codegen.plan import Plan, place_of
from specfix.diff.change import Change
from specfix.spec.shapes import Record
from specfix.uses.api_names import folded
from specfix.uses.found import Found, Spot, Use

_OF_A_CLASS = ("schema-removed", "class-removed", "class-renamed")
_OF_A_NAME = ("property-removed", "attribute-renamed", "attribute-retyped")
_OF_PROSE = ("description-changed", "deprecation-added", "deprecation-removed")
_FAILS_TO_LOAD = ("type-changed", "nullable-removed", "format-changed", "discriminator-changed")


class Matcher:
    """For programs that were written against the old package."""

    def __init__(self, old: Plan, found: Found) -> None:
        self._plan, self._found = old, found
        self._reached: dict[str, set[str]] = {}

    def uses_of(self, change: Change) -> list[Use]:
        """Each line once, the certain ones first."""
        lines: dict[tuple[str, int], Use] = {}
        for each in sorted(self._uses_of(change), key=lambda use: (not use.is_certain, use)):
            lines.setdefault((each.file, each.line), each)
        return list(lines.values())

    @cached_property
    def every_use(self) -> list[Use]:
        """The first line in each file that uses a class or an operation."""
        found = self._found
        uses = [use for each in found.classes.values() for use in each]
        uses += (given.use for each in found.calls.values() for given in each)
        return list({each.file: each for each in sorted(uses, reverse=True)}.values())

    def _uses_of(self, change: Change) -> Iterator[Use]:
        subject = change.subject
        if not subject.owners:
            yield from self.every_use
        if not subject.path:
            for label in subject.operations:
                yield from self._of_calls(label, change)
        for owner in subject.owners:
            if change.id in _OF_A_CLASS:
                planned = self._plan.by_schema.get(".".join((owner, *subject.path)))
                spot = place_of(planned.record) if planned and planned.record else (owner, ())
                yield from self._found.classes.get(spot, ())
            elif "$defs" in subject.path or not subject.path:
                yield from self._of_a_whole(owner)
            else:
                yield from self._of_a_property(change, (owner, subject.path[:-1]), subject.path[-1])

    def _of_calls(self, label: str, change: Change) -> Iterator[Use]:
        name = folded(change.subject.part.partition(" ")[2])
        for use, keys, is_whole in self._found.calls.get(label, ()):
            is_given = name in map(folded, keys)
            if change.id == "parameter-removed" and not is_given:
                yield from () if is_whole else [use.possibly()]
            elif change.id != "parameter-became-required" or not is_given:
                yield use
        if change.id == "operation-removed":
            yield from self._found.classes.get((f"{label}, request body", ()), ())

    def _of_a_whole(self, owner: str) -> Iterator[Use]:
        """A schema is used by its class, by the properties that hold it, and by operations."""
        yield from self._found.classes.get((owner, ()), ())
        for record, key in self._holders.get(owner, ()):
            yield from self._named(place_of(record), key)
        yield from self._in_operations(owner, "request")

    def _of_a_property(self, change: Change, holder: Spot, key: str) -> Iterator[Use]:
        built = self._found.built.get(holder, ())
        is_demand = change.id == "property-became-required" or change.case == "required"
        if is_demand:
            lacking = (each for each in built if key not in each.keys)
            yield from (each.use if each.is_whole else each.use.possibly() for each in lacking)
        elif change.id == "property-added":
            yield from (each.use for each in built)
        else:
            yield from self._named(holder, key)
            if change.id not in _OF_PROSE:
                yield from (each.use.possibly() for each in built if not each.is_whole)
        if change.id in _OF_PROSE or change.id in _OF_A_NAME:
            return
        if is_demand or change.id in _FAILS_TO_LOAD:
            # A model refuses the whole of its data, even if the program never looks at this part.
            yield from self._in_operations(holder[0], "reply")
            for (owner, _), uses in self._found.loaded.items():
                yield from uses if holder[0] in self._reachable(owner) else ()
        if not built and change.subject.is_sent is not False:
            # The program sends data that it gets from where specfix cannot see.
            yield from self._in_operations(holder[0], "request", only_unseen=True)

    def _named(self, holder: Spot, key: str) -> Iterator[Use]:
        """The lines that name a property, or an attribute of some object that may be it."""
        yield from self._found.properties.get((holder[0], (*holder[1], key)), ())
        # If a class that the program does use has such an attribute, that is the likelier one.
        if holder[0] in self._within_reach or folded(key) not in self._keys_within_reach:
            yield from self._strays.get(folded(key), ())

    def _in_operations(
        self, owner: str, direction: str, only_unseen: bool = False
    ) -> Iterator[Use]:
        for label, calls in self._found.calls.items():
            slots = self._plan.spec.operations[label].slots()
            for slot in (each for each in slots if each.direction == direction):
                names = [each.ref for each in slot.schema.walk() if each.ref]
                if only_unseen and any((name, ()) in self._found.built for name in names):
                    continue
                if owner == f"{label}, {slot.part}" or any(
                    owner in self._reachable(n) for n in names
                ):
                    yield from (each.use.possibly() for each in calls)

    def _reachable(self, name: str) -> set[str]:
        if name not in self._reached:
            self._reached[name] = self._plan.spec.reachable([name])
        return self._reached[name]

    @cached_property
    def _strays(self) -> dict[str, list[Use]]:
        strays: dict[str, list[Use]] = defaultdict(list)
        for name, uses in self._found.strays.items():
            strays[folded(name)] += uses
        return strays

    @cached_property
    def _within_reach(self) -> set[str]:
        """The schemas that the classes and the operations in use can lead to."""
        spec, owners = self._plan.spec, {owner for owner, _ in self._found.classes}
        for label in self._found.calls:
            for slot in spec.operations[label].slots():
                owners |= {f"{label}, {slot.part}", *(e.ref for e in slot.schema.walk() if e.ref)}
        return spec.reachable(owners)

    @cached_property
    def _keys_within_reach(self) -> set[str]:
        records = (each.record for each in self._plan.classes if each.record)
        return {folded(k) for r in records if r.owner in self._within_reach for k in r.members}

    @cached_property
    def _holders(self) -> dict[str, list[tuple[Record, str]]]:
        """By a schema's name, the properties that refer to it."""
        holders = defaultdict(list)
        for record in filter(None, (each.record for each in self._plan.classes)):
            for key, member in record.members.items():
                for inner in member.schema.walk():
                    holders[inner.ref or ""].append((record, key))
        return holders

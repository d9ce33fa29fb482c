"""Picks, from all the uses that were found, those that a change affects.

An *owner* is the name of a schema: "Pet", or "POST /pets, request body" for an inline one. A
*holder* is the object that has a property, as an owner and the path of properties within it. A
*label* names an operation, such as "GET /pets". A *slot* is a parameter, a body or a response.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from specfix.codegen.plan import Plan, SchemaPath, schema_path_of
from specfix.diff.change import Change, inline_schema_name
from specfix.spec.model import Direction, Slot
from specfix.spec.shapes import Record
from specfix.uses.api_names import normalized
from specfix.uses.found import Call, Found, Use

_ABOUT_A_CLASS = ("schema-removed", "class-removed", "class-renamed")
_ABOUT_A_NAME = ("property-removed", "attribute-renamed", "attribute-retyped")
_ABOUT_PROSE = ("description-changed", "deprecation-added", "deprecation-removed")
_CAN_FAIL_TO_LOAD = ("type-changed", "nullable-removed", "format-changed", "discriminator-changed")


class Matcher:
    """Finds the lines that a change affects, in files that were written for the old package."""

    def __init__(self, old: Plan, found: Found) -> None:
        self._plan = old
        self._found = found
        self._reachable: dict[str, set[str]] = {}

    def uses_of(self, change: Change) -> list[Use]:
        """Each line that a change affects, once, and the certain ones first."""
        lines: dict[tuple[str, int], Use] = {}
        for use in sorted(self._all_uses_of(change), key=lambda use: (not use.is_certain, use)):
            lines.setdefault((use.file, use.line), use)
        return list(lines.values())

    @cached_property
    def every_use(self) -> list[Use]:
        """In each file that uses a class or an operation, the first line that does."""
        uses: list[Use] = []
        for uses_of_a_class in self._found.classes.values():
            uses += uses_of_a_class
        for calls in self._found.calls.values():
            uses += [call.use for call in calls]

        first_by_file: dict[str, Use] = {}
        for use in sorted(uses):
            first_by_file.setdefault(use.file, use)
        return list(first_by_file.values())

    def _all_uses_of(self, change: Change) -> Iterator[Use]:
        subject = change.subject
        if not subject.owners:
            # It is about the whole API, as a change of servers is.
            yield from self.every_use
        if not subject.path:
            # It is not about a property, so it affects the calls of its operations, if it has any.
            for label in subject.operations:
                yield from self._uses_of_operation(label, change)

        for owner in subject.owners:
            if change.id in _ABOUT_A_CLASS:
                yield from self._uses_of_class(owner, subject.path)
            elif not subject.path or "$defs" in subject.path:
                # No property changed. Programs do not name an entry of `$defs`, so a change to one
                # counts for the whole schema too.
                yield from self._uses_of_schema(owner)
            else:
                *outer_keys, key = subject.path
                yield from self._uses_of_property(change, (owner, tuple(outer_keys)), key)

    def _uses_of_operation(self, label: str, change: Change) -> Iterator[Use]:
        """The calls of an operation that a change affects."""
        for call in self._found.calls.get(label, ()):
            if change.id == "parameter-became-required":
                if not _passes(call, change.subject.parameter_name):
                    yield call.use
            elif change.id == "parameter-removed":
                if _passes(call, change.subject.parameter_name):
                    yield call.use
                elif call.may_have_other_keys:
                    yield call.use.possibly()
            else:
                yield call.use
        if change.id == "operation-removed":
            # The class of its inline body goes with it.
            yield from self._lines_that_name_class(inline_schema_name(label, "request body"))

    def _uses_of_class(self, owner: str, path: tuple[str, ...]) -> list[Use]:
        """The uses of the class for the object at a path, or else of the owner's own class."""
        planned = self._plan.by_schema.get(".".join((owner, *path)))
        if planned is not None and planned.record is not None:
            return self._found.classes.get(schema_path_of(planned.record), [])
        return self._lines_that_name_class(owner)

    def _uses_of_schema(self, owner: str) -> Iterator[Use]:
        """The uses of a schema's class, of properties that hold it, and of calls that send it."""
        yield from self._lines_that_name_class(owner)
        for record, key in self._referring_properties.get(owner, ()):
            yield from self._lines_that_name_property(schema_path_of(record), key)
        for label, slot in self._slots_in_use("request"):
            if self._can_hold(label, slot, owner):
                yield from self._possible_calls(label)

    def _uses_of_property(self, change: Change, holder: SchemaPath, key: str) -> Iterator[Use]:
        """The lines that name, set, load or send a property, as far as a change affects them."""
        owner, _ = holder
        yield from self._direct_uses_of_property(change, holder, key)
        if change.id in _ABOUT_PROSE or change.id in _ABOUT_A_NAME:
            # These do not affect data that only passes through a program.
            return

        if _makes_required(change) or change.id in _CAN_FAIL_TO_LOAD:
            # A model refuses the whole of its data, even if the program never looks at this part.
            yield from self._lines_that_load(owner)
        is_built_by_the_program = bool(self._found.constructions.get(holder))
        may_be_sent = change.subject.direction != "received"
        if may_be_sent and not is_built_by_the_program:
            yield from self._lines_that_send_unseen(owner)

    def _direct_uses_of_property(
        self, change: Change, holder: SchemaPath, key: str
    ) -> Iterator[Use]:
        """The affected lines that name a property, or that build the object that has it."""
        constructions = self._found.constructions.get(holder, [])
        if _makes_required(change):
            for call in constructions:
                if key not in call.keys:
                    yield call.use.possibly() if call.may_have_other_keys else call.use
        elif change.id == "property-added":
            for call in constructions:
                yield call.use
        elif change.id in _ABOUT_PROSE:
            yield from self._lines_that_name_property(holder, key)
        else:
            yield from self._lines_that_name_property(holder, key)
            for call in constructions:
                if call.may_have_other_keys:
                    yield call.use.possibly()

    def _lines_that_name_class(self, owner: str) -> list[Use]:
        return self._found.classes.get((owner, ()), [])

    def _lines_that_name_property(self, holder: SchemaPath, key: str) -> Iterator[Use]:
        """The lines that name a property, or an attribute of that name on an unknown object."""
        owner, path = holder
        yield from self._found.properties.get((owner, (*path, key)), ())

        name = normalized(key)
        # `x.name` on an unknown `x` does not count if the program does not use this schema, but
        # does use another that has a property of that name.
        means_another_schema = owner not in self._schemas_in_use and name in self._keys_in_use
        if not means_another_schema:
            yield from self._unresolved.get(name, ())

    def _lines_that_load(self, owner: str) -> Iterator[Use]:
        """The lines that read a reply, or other data, that can hold a schema."""
        for label, slot in self._slots_in_use("reply"):
            if self._can_hold(label, slot, owner):
                yield from self._possible_calls(label)
        for (loaded, _), uses in self._found.loads.items():
            if owner in self._reachable_from(loaded):
                yield from uses

    def _lines_that_send_unseen(self, owner: str) -> Iterator[Use]:
        """The calls that can send a schema, in data that no line of the program builds."""
        for label, slot in self._slots_in_use("request"):
            is_built = any((name, ()) in self._found.constructions for name in _schemas_in(slot))
            if not is_built and self._can_hold(label, slot, owner):
                yield from self._possible_calls(label)

    def _slots_in_use(self, direction: Direction) -> Iterator[tuple[str, Slot]]:
        """The slots of one direction in the operations that are called, each with its label."""
        for label in self._found.calls:
            for slot in self._plan.spec.operations[label].slots():
                if slot.direction == direction:
                    yield label, slot

    def _can_hold(self, label: str, slot: Slot, owner: str) -> bool:
        """Whether a parameter, body or response is the schema `owner`, or refers to it."""
        if owner == inline_schema_name(label, slot.part):
            return True
        return any(owner in self._reachable_from(name) for name in _schemas_in(slot))

    def _possible_calls(self, label: str) -> list[Use]:
        return [call.use.possibly() for call in self._found.calls[label]]

    def _reachable_from(self, name: str) -> set[str]:
        if name not in self._reachable:
            self._reachable[name] = self._plan.spec.reachable([name])
        return self._reachable[name]

    @cached_property
    def _unresolved(self) -> dict[str, list[Use]]:
        """The attributes of unknown objects, by their normalized names."""
        by_name: dict[str, list[Use]] = defaultdict(list)
        for name, uses in self._found.unresolved.items():
            by_name[normalized(name)] += uses
        return by_name

    @cached_property
    def _schemas_in_use(self) -> set[str]:
        """The schemas that the classes and the operations in use can lead to."""
        owners = {owner for owner, _ in self._found.classes}
        for label in self._found.calls:
            for slot in self._plan.spec.operations[label].slots():
                owners.add(inline_schema_name(label, slot.part))
                owners.update(_schemas_in(slot))
        return self._plan.spec.reachable(owners)

    @cached_property
    def _keys_in_use(self) -> set[str]:
        """The normalized names of the properties of `_schemas_in_use`."""
        keys: set[str] = set()
        for record in self._records():
            if record.owner in self._schemas_in_use:
                keys.update(map(normalized, record.members))
        return keys

    @cached_property
    def _referring_properties(self) -> dict[str, list[tuple[Record, str]]]:
        """By a schema's name, each record and key of a property that refers to it."""
        properties = defaultdict(list)
        for record in self._records():
            for key, member in record.members.items():
                for schema in member.schema.walk():
                    if schema.ref:
                        properties[schema.ref].append((record, key))
        return properties

    def _records(self) -> list[Record]:
        return [planned.record for planned in self._plan.classes if planned.record]


def _passes(call: Call, parameter: str) -> bool:
    """Whether a call passes a parameter by name, in any spelling: `page_size` for `pageSize`."""
    return normalized(parameter) in map(normalized, call.keys)


def _makes_required(change: Change) -> bool:
    """Whether an object must now have a property, such as a new one or one no longer read-only."""
    return change.id == "property-became-required" or change.case == "required"


def _schemas_in(slot: Slot) -> list[str]:
    """The names of the schemas that a slot refers to itself."""
    return [schema.ref for schema in slot.schema.walk() if schema.ref]

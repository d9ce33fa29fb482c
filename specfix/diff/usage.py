"""Which operations send or receive a schema."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from specfix.diff.change import Subject
from specfix.diff.rules import Use
from specfix.document import Json, from_pointer, mapping_at, value_at
from specfix.spec import Operation, Schema, Spec
from specfix.spec.dialects import CRD

_USES: dict[bool | None, Use] = {True: "sent", False: "received"}
_PLAIN = (("string",), ("integer",), ("boolean",))
_NAME_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NOT_SCHEMAS = ("example", "examples", "default", "enum", "const", "required")


class Reach(NamedTuple):
    """Whether something is sent, received or both, and by how many operations."""

    use: Use | None
    operations: int


class Usage:
    """Answers for one spec, and remembers each answer."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._reaches: dict[Subject, Reach] = {}
        self._pointers: set[tuple[str, ...]] = set()
        """Where the references that were met lead, other than to named schemas."""
        self._known: dict[tuple[str, bool], set[str]] = {}

    def of(self, subject: Subject) -> Reach:
        """The reach of what a change is about, directly or through other schemas."""
        if subject not in self._reaches:
            self._reaches[subject] = self._reach_of(subject)
        return self._reaches[subject]

    def prepare(self) -> None:
        """Follow every reference now, which the first question would do otherwise."""
        _ = self._holders, self._roots

    def _reach_of(self, subject: Subject) -> Reach:
        if subject.schema is None:
            if subject.part and not self._lenders.isdisjoint(subject.operations):
                return Reach("both", len(subject.operations))
            return Reach(_USES.get(subject.is_sent), len(subject.operations))
        if self._spec.around(self._spec.locations.get(subject.schema, ())).dialect == CRD:
            return Reach(_USES.get(subject.is_sent, "both"), 0)
        sending, receiving = (self.operations(subject.schema, each) for each in (True, False))
        use: Use | None = "sent" if sending else None
        if receiving:
            use = "both" if sending else "received"
        return Reach(_USES.get(subject.is_sent, use), len(sending | receiving))

    def operations(self, name: str, is_sent: bool) -> set[str]:
        """The labels of those in which a client sends a schema, or else receives it."""
        if (name, is_sent) not in self._known:
            holders, newest = {name}, {name}
            holders_of = self._holders[is_sent].__getitem__
            while newest:
                newest = set().union(*map(holders_of, newest)) - holders
                holders |= newest
            roots = self._roots[is_sent]
            self._known[name, is_sent] = set().union(*map(roots.__getitem__, holders))
        return self._known[name, is_sent]

    @cached_property
    def _lenders(self) -> set[str]:
        """The operations whose inline schemas are referred to from elsewhere, as bundlers do."""
        self.prepare()
        return {
            f"{at[2].upper()} {at[1]}" for at in self._pointers if at[:1] == ("paths",) and at[2:]
        }

    @cached_property
    def _holders(self) -> dict[bool, defaultdict[str, set[str]]]:
        """For each direction, the schemas that hold a schema."""
        spec = self._spec
        holders: dict[bool, defaultdict[str, set[str]]] = {
            w: defaultdict(set) for w in (True, False)
        }
        for name, raw in spec.raw_schemas.items():
            for held, is_sent in self._held(raw):
                holders[is_sent][held].add(name)
            # A parent's discriminator leads to its children, and so do those of its ancestors.
            for child in spec.descendants(name)[1:] if "discriminator" in mapping_at(raw) else ():
                for side in holders.values():
                    side[child].add(name)
        return holders

    @cached_property
    def _roots(self) -> dict[bool, defaultdict[str, set[str]]]:
        """For each direction, the operations that name a schema."""
        roots: dict[bool, defaultdict[str, set[str]]] = {w: defaultdict(set) for w in (True, False)}
        for label, operation in self._spec.operations_and_callbacks.items():
            for schema, is_sent in _travelling(operation):
                if schema.ref in self._spec.raw_schemas:
                    roots[is_sent][schema.ref or ""].add(label)
                elif schema.ref or schema.types not in _PLAIN:
                    for held, way in self._held(value_at(self._spec.root, schema.location)):
                        if way == is_sent:
                            roots[is_sent][held].add(label)
        return roots

    def _held(self, root: Json) -> Iterator[tuple[str, bool]]:
        """The named schemas that a raw schema refers to, once for each way that they travel."""
        pending: list[tuple[Json, tuple[bool, ...]]] = [(root, (True, False))]
        followed = set()
        for raw, ways in pending:
            if isinstance(raw, list):
                pending += ((each, ways) for each in raw)
            if not isinstance(raw, dict):
                continue
            if raw.get("readOnly") is True or raw.get("writeOnly") is True:
                ways = tuple(
                    w for w in ways if raw.get("readOnly" if w else "writeOnly") is not True
                )
            for key, value in raw.items():
                if key == "$ref" and isinstance(value, str):
                    if name := self._spec.owner_of(value):
                        yield from ((name, way) for way in ways)
                    elif value.startswith("#/") and (value, ways) not in followed:
                        followed.add((value, ways))
                        self._pointers.add(from_pointer(value))
                        pending.append((value_at(self._spec.root, from_pointer(value)), ways))
                elif key == "discriminator":
                    for target in map(str, mapping_at(value, "mapping").values()):
                        yield from ((self._spec.owner_of(target) or target, way) for way in ways)
                elif key in _NAME_MAPS and isinstance(value, dict):
                    pending += ((each, ways) for each in value.values())
                elif type(value) is not str and key not in _NOT_SCHEMAS and key[:2] != "x-":
                    pending.append((value, ways))


def _travelling(operation: Operation) -> Iterator[tuple[Schema, bool]]:
    """An operation's schemas, each with whether a client sends it."""
    sends = not operation.is_webhook
    for each in operation.parameters.values():
        yield each.content or each.schema, sends
    for body in filter(None, (operation.body, *operation.responses.values())):
        is_sent = sends == (body is operation.body)
        # In Swagger all media types share one schema.
        yield from ((each, is_sent) for each in {id(s): s for s in body.content.values()}.values())
        yield from ((each.content or each.schema, is_sent) for each in body.headers.values())

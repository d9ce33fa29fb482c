"""Which operations send or receive a schema."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from specfix.diff.change import Subject
from specfix.diff.rules import Use
from specfix.spec import Spec

_SCALAR_TYPES = (("string",), ("integer",), ("boolean",))


class Reach(NamedTuple):
    """Whether something is sent, received or both, and by how many operations."""

    use: Use | None
    operations: int


class Usage:
    """Answers for one spec, and remembers each answer."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._known: dict[str, Reach] = {}

    def of(self, subject: Subject) -> Reach:
        """The reach of what a change is about, directly or through other schemas."""
        if subject.schema is None:
            uses: dict[bool | None, Use] = {True: "sent", False: "received"}
            return Reach(uses.get(subject.is_sent), len(subject.operations))
        if subject.schema not in self._known:
            self._known[subject.schema] = self._of_schema(subject.schema)
        return self._known[subject.schema]

    def _of_schema(self, name: str) -> Reach:
        if self._spec.dialect == "crd":
            return Reach("both", 0)
        holders, pending = {name}, [name]
        while pending:
            new = self._holders[pending.pop()] - holders
            holders |= new
            pending += new
        sending, receiving = (
            set().union(*(side[each] for each in holders)) for side in self._roots
        )
        use: Use | None = "sent" if sending else None
        if receiving:
            use = "both" if sending else "received"
        return Reach(use, len(sending | receiving))

    @cached_property
    def _holders(self) -> defaultdict[str, set[str]]:
        holders = defaultdict(set)
        for name in self._spec.reachable(
            [*self._spec.raw_schemas, *self._roots[0], *self._roots[1]]
        ):
            for held in self._spec.references(name):
                holders[held].add(name)
        return holders

    @cached_property
    def _roots(self) -> tuple[defaultdict[str, set[str]], defaultdict[str, set[str]]]:
        """By schema, the operations whose requests name it, and those whose responses do."""
        sent: defaultdict[str, set[str]] = defaultdict(set)
        received: defaultdict[str, set[str]] = defaultdict(set)
        for label, operation in self._spec.operations.items():
            for _, direction, schema in operation.slots():
                side = sent if direction == "request" else received
                # Most are parameters or references, and have nothing within to walk.
                is_leaf = schema.ref or schema.types in _SCALAR_TYPES
                for inner in (schema,) if is_leaf else schema.walk():
                    if inner.ref is not None:
                        side[inner.ref].add(label)
        return sent, received

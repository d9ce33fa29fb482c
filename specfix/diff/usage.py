"""Which operations send or receive a schema. An operation is known by its label: "GET /pets"."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from specfix.diff.change import Subject
from specfix.diff.rules import Use
from specfix.document import Json, Location, mapping_at, value_at
from specfix.spec import Body, Operation, Schema, Spec
from specfix.spec.dialects import CRD
from specfix.spec.references import look_up, reference_in

_Directions: TypeAlias = tuple[Use, ...]
_Index: TypeAlias = dict[Use, defaultdict[str, set[str]]]
"""`index[direction][schema_name]` has the schemas, or the operations, that refer to a schema."""

_BOTH_WAYS: _Directions = ("sent", "received")
_PLAIN_TYPES = (("string",), ("integer",), ("boolean",))
# The keys under these keywords are names, and not keywords.
_NAME_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
# The values of these keywords are data, in which a `$ref` is no reference.
_DATA_KEYWORDS = ("example", "examples", "default", "enum", "const", "required")


class Reach(NamedTuple):
    """Whether something is sent, received or both, and by how many operations."""

    use: Use | None
    operations: int


class Usage:
    """Finds the `Reach` of changes in one spec, and caches the results."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._reaches: dict[Subject, Reach] = {}
        self._operations_by_schema: dict[tuple[str, Use], set[str]] = {}
        self._unnamed_targets: set[Location] = set()
        """The locations that `$ref`s point to outside of named schemas, as found so far."""

    def of(self, subject: Subject) -> Reach:
        """The reach of what a change is about, directly or through other schemas."""
        if subject not in self._reaches:
            self._reaches[subject] = self._reach_of(subject)
        return self._reaches[subject]

    def prepare(self) -> None:
        """Build the indexes now, and not on the first call of `of`."""
        _ = self._holders, self._direct_users

    def _reach_of(self, subject: Subject) -> Reach:
        if subject.schema is not None:
            reach = self._reach_of_schema(subject.schema)
        elif subject.part and not self._operations_referred_into.isdisjoint(subject.operations):
            # A `$ref` from elsewhere may use this body or parameter in the other direction too.
            return Reach("both", len(subject.operations))
        else:
            reach = Reach(None, len(subject.operations))

        if subject.direction is None:
            return reach
        return reach._replace(use=subject.direction)

    def _reach_of_schema(self, name: str) -> Reach:
        if self._spec.with_dialect_at(self._spec.locations.get(name, ())).dialect == CRD:
            # A CRD lists no operations, and a server both takes and gives its objects.
            return Reach("both", 0)

        sending = self._operations_with(name, "sent")
        receiving = self._operations_with(name, "received")
        use: Use | None = None
        if sending and receiving:
            use = "both"
        elif sending:
            use = "sent"
        elif receiving:
            use = "received"
        return Reach(use, len(sending | receiving))

    def _operations_with(self, name: str, direction: Use) -> set[str]:
        """The labels of the operations that send, or receive, a schema at any depth."""
        if (name, direction) in self._operations_by_schema:
            return self._operations_by_schema[name, direction]

        holders = self._holders[direction]
        direct_users = self._direct_users[direction]
        labels: set[str] = set()
        seen = {name}
        pending = [name]
        for schema in pending:
            labels |= direct_users[schema]
            unseen = holders[schema] - seen
            seen |= unseen
            pending += unseen
        self._operations_by_schema[name, direction] = labels
        return labels

    @cached_property
    def _operations_referred_into(self) -> set[str]:
        """The labels of the operations that a `$ref` points into. Bundlers write such `$ref`s."""
        # Building the indexes fills `_unnamed_targets`.
        self.prepare()
        labels = set()
        for location in self._unnamed_targets:
            match location:
                case ("paths", path, method, *_):
                    labels.add(f"{str(method).upper()} {path}")
        return labels

    @cached_property
    def _holders(self) -> _Index:
        """For each named schema, the named schemas that refer to it directly."""
        holders = _new_index()
        for name, raw in self._spec.raw_schemas.items():
            for held, directions in self._schemas_in(raw):
                for direction in directions:
                    holders[direction][held].add(name)
            if "discriminator" in mapping_at(raw):
                # Any descendant can take the place of a parent with a discriminator.
                _itself, *descendants = self._spec.descendants(name)
                for child in descendants:
                    for direction in _BOTH_WAYS:
                        holders[direction][child].add(name)
        return holders

    @cached_property
    def _direct_users(self) -> _Index:
        """For each named schema, the labels of the operations that refer to it directly."""
        users = _new_index()
        for label, operation in self._spec.operations_and_callbacks.items():
            for schema, direction in _schemas_of(operation):
                if schema.ref is not None and schema.ref in self._spec.raw_schemas:
                    users[direction][schema.ref].add(label)
                    continue
                if not schema.ref and schema.types in _PLAIN_TYPES:
                    # Most parameters are like this, and hold no schema that is worth a search.
                    continue
                raw = value_at(self._spec.root, schema.location)
                for held, directions in self._schemas_in(raw):
                    if direction in directions:
                        users[direction][held].add(label)
        return users

    def _schemas_in(self, root: Json) -> Iterator[tuple[str, _Directions]]:
        """The named schemas that a raw schema refers to, each with its possible directions.

        A schema under `readOnly` is never sent, and one under `writeOnly` is never received. This
        visits every schema of a spec, so it is one loop over raw JSON, without recursion.
        """
        pending: list[tuple[Json, _Directions]] = [(root, _BOTH_WAYS)]
        followed = set()
        for raw, directions in pending:
            if isinstance(raw, list):
                pending += [(item, directions) for item in raw]
            if not isinstance(raw, dict):
                continue
            if raw.get("readOnly") is True:
                directions = _without("sent", directions)
            if raw.get("writeOnly") is True:
                directions = _without("received", directions)

            reference = reference_in(raw)
            if reference is not None:
                name = self._spec.owner_of(reference)
                if name:
                    yield name, directions
                elif (reference, directions) not in followed:
                    followed.add((reference, directions))
                    pending.append((self._unnamed_target(reference), directions))

            for keyword, value in raw.items():
                if type(value) is str or keyword in _DATA_KEYWORDS or keyword.startswith("x-"):
                    continue
                if keyword == "discriminator":
                    for mapped in map(str, mapping_at(value, "mapping").values()):
                        yield self._spec.owner_of(mapped) or mapped, directions
                elif keyword in _NAME_MAPS and isinstance(value, dict):
                    pending.append((list(value.values()), directions))
                else:
                    pending.append((value, directions))

    def _unnamed_target(self, reference: str) -> Json:
        """What a reference leads to, or None. Its location is remembered."""
        target = look_up(self._spec.root, reference)
        if target is None:
            return None
        self._unnamed_targets.add(target.location)
        return target.value


def _new_index() -> _Index:
    return {"sent": defaultdict(set), "received": defaultdict(set)}


def _without(unwanted: Use, directions: _Directions) -> _Directions:
    return tuple(direction for direction in directions if direction != unwanted)


def _schemas_of(operation: Operation) -> Iterator[tuple[Schema, Use]]:
    """An operation's schemas, each with whether a client sends or receives it."""
    of_requests: Use = "sent"
    of_replies: Use = "received"
    if operation.is_webhook:
        of_requests, of_replies = of_replies, of_requests

    for parameter in operation.parameters.values():
        yield parameter.content or parameter.schema, of_requests
    if operation.body is not None:
        for schema in _schemas_of_body(operation.body):
            yield schema, of_requests
    for response in operation.responses.values():
        for schema in _schemas_of_body(response):
            yield schema, of_replies


def _schemas_of_body(body: Body) -> list[Schema]:
    # Media types can share one schema.
    distinct = {id(schema): schema for schema in body.content.values()}
    schemas = list(distinct.values())
    for header in body.headers.values():
        schemas.append(header.content or header.schema)
    return schemas

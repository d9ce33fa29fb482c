"""A spec of any dialect. Schemas and operations are read when they are first asked for."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property

from specfix.document import (
    ABSENT,
    Json,
    Location,
    from_pointer,
    mapping_at,
    same,
    value_at,
)
from specfix.document.limits import MAX_REFERENCE_CHAIN
from specfix.errors import Place, SpecfixError
from specfix.spec.crd import BUILT_IN, crd_schemas
from specfix.spec.dialects import CRD, MERGED_CRDS, require_dialect
from specfix.spec.kubernetes import kinds_of, with_go_semantics
from specfix.spec.model import Operation, Schema
from specfix.spec.operation_reader import OperationReader
from specfix.spec.references import Follower
from specfix.spec.schema_reader import SchemaReader
from specfix.spec.sdk import SDK_FACTS, kubernetes_class
from specfix.spec.sharing import refuse_vast_sharing


class Spec:
    """A parsed document as schemas and operations. Raises if it is not a spec."""

    def __init__(self, root: Json, name: str, added: Mapping[str, Json] | None = None) -> None:
        """`added` has further schemas, for the names that the document lacks."""
        self.root = root
        self.name = name
        self.dialect = require_dialect(root, name)
        self.raw_schemas: dict[str, Json] = {}
        self.locations: dict[str, Location] = {}
        for schema_name, location, raw in self._find_schemas():
            self.raw_schemas[schema_name] = raw
            self.locations[schema_name] = location
        for schema_name, raw in (added or {}).items():
            self.raw_schemas.setdefault(schema_name, raw)
            self.locations.setdefault(schema_name, (BUILT_IN, schema_name))
        self.follower = Follower(root)
        self._reader = SchemaReader(self.dialect)
        self._schemas: dict[str, Schema | None] = {}
        self._ends: dict[str, Schema] = {}
        self.operation_reader = self.new_operation_reader()

    def __getitem__(self, name: str) -> Schema:
        if (schema := self.find(name)) is None:
            raise KeyError(name)
        return schema

    def find(self, ref: str) -> Schema | None:
        """What a Schema's `ref` leads to, if anything."""
        if ref not in self._schemas:
            self._schemas[ref] = self._read(ref)
        return self._schemas[ref]

    def is_built_in(self, name: str) -> bool:
        """Whether specfix supplies a named schema, which the document itself lacks."""
        return self.locations[name][0] == BUILT_IN

    def around(self, location: Location) -> "Spec":
        """The same spec, in the dialect of one place. A merged spec has CRDs beside OpenAPI."""
        if location[:1] != (MERGED_CRDS,):
            return self
        view = copy(self)
        view.dialect = CRD
        return view

    def owner_of(self, ref: str) -> str | None:
        """The named schema that a written reference leads to, or into."""
        if (name := self._reader.name_of(ref)) in self.raw_schemas:
            return name
        home, steps = self.dialect.schemas_at, from_pointer(ref) if ref[:2] == "#/" else ()
        return steps[len(home)] if steps[: len(home)] == home and steps[len(home) :] else None

    def reuse_from(self, other: "Spec") -> None:
        """Take over the schemas and operations that another spec has read, if they are the same."""
        if "operations" in vars(other) and "operations" not in vars(self):
            self.operation_reader.reuse(other.operation_reader, other.operations.values())
        for name, raw in self.raw_schemas.items() if self.dialect == other.dialect else ():
            is_there = name in other._schemas and other.locations.get(name) == self.locations[name]
            if is_there and same(raw, other.raw_schemas[name]):
                self._schemas.setdefault(name, other._schemas[name])

    def resolve(self, schema: Schema) -> Schema:
        """The end of a chain of references. It still has a `ref` if the chain leads nowhere."""
        if schema.ref is None:
            return schema
        if schema.ref in self._ends:
            return self._ends[schema.ref]
        seen: list[str] = []
        while schema.ref is not None and schema.ref not in seen:
            seen.append(schema.ref)
            self.limit_chain(len(seen), seen[0])
            schema = self.find(schema.ref) or schema
        if schema.ref is None:
            self._ends[seen[0]] = schema
        return schema

    def limit_chain(self, length: int, start: str) -> None:
        """Raises if a chain of references that began at `start` has grown too long."""
        if length > MAX_REFERENCE_CHAIN:
            raise SpecfixError.at(
                Place(self.name, pointer=start),
                f"A chain of references is over the limit of {MAX_REFERENCE_CHAIN} links.",
                "Refer to the last schema directly.",
            )

    @cached_property
    def operations(self) -> dict[str, Operation]:
        """By a label such as "GET /pets"."""
        refuse_vast_sharing(self.root, self.name)
        return {each.label: each for each in self.operation_reader.operations()}

    @cached_property
    def operations_and_callbacks(self) -> dict[str, Operation]:
        """With those too that the server calls, and that are written outside `webhooks`."""
        others = self.operation_reader.calls_back(self.operations.values())
        return self.operations | {each.label: each for each in others}

    def written_at(self, location: Location) -> Schema:
        """The Schema at a location, which it keeps even where it only wraps another."""
        return self._reader.read(value_at(self.root, location), location)._replace(
            location=location
        )

    def new_operation_reader(self) -> OperationReader:
        """A reader that has followed no reference yet."""
        return OperationReader(self.root, self.dialect, self._reader)

    @cached_property
    def kinds(self) -> dict[tuple[str, str], str]:
        """Schema names by apiVersion and kind."""
        kinds: dict[tuple[str, str], str] = {}
        for name in sorted(self.raw_schemas):
            for kind in kinds_of(self.raw_schemas[name]):
                kinds.setdefault(kind, name)
        return kinds

    def schema_for(self, kind: tuple[str, str]) -> str | None:
        """The schema of an apiVersion and kind. In an installed client, it goes by its name."""
        if kind in self.kinds or not mapping_at(self.root, SDK_FACTS):
            return self.kinds.get(kind)
        group, _, version = kind[0].rpartition("/")
        # A custom resource may share its version and kind with a built-in one.
        is_built_in = "." not in group or group.endswith(".k8s.io")
        name = kubernetes_class(group, version, kind[1], self.raw_schemas)
        return name if all(kind) and is_built_in and name in self.raw_schemas else None

    @cached_property
    def subtypes(self) -> dict[str, list[str]]:
        """For each schema, those that extend it through `allOf`."""
        subtypes: dict[str, list[str]] = {}
        for name, raw in self.raw_schemas.items():
            if isinstance(raw, dict) and "allOf" in raw:
                for parent in (self[name], *self[name].all_of):
                    if parent.ref is not None:
                        subtypes.setdefault(parent.ref, []).append(name)
        return subtypes

    def descendants(self, name: str) -> list[str]:
        """A schema, and then those that extend it, directly or not."""
        found, seen = [name], {name}
        for parent in found:
            children = [child for child in self.subtypes.get(parent, ()) if child not in seen]
            found += children
            seen.update(children)
        return found

    def references(self, name: str) -> set[str]:
        """The schemas that a value of this one can directly hold or be."""
        found = set()
        if schema := self.find(name):
            for inner in schema.walk():
                if inner.ref is not None:
                    found.add(inner.ref)
                if inner.discriminator:
                    found.update(inner.discriminator.mapping.values(), self.subtypes.get(name, ()))
        return found

    def reachable(self, names: Iterable[str]) -> set[str]:
        """These schemas, and all that they refer to, directly or not."""
        found = set(names)
        pending = list(found)
        while pending:
            new = self.references(pending.pop()) - found
            found |= new
            pending += new
        return found

    def _find_schemas(self) -> Iterator[tuple[str, Location, Json]]:
        home = self.dialect.schemas_at
        named = mapping_at(self.root, *home)
        for name, raw in named.items():
            yield name, (*home, name), raw
        yield from crd_schemas(self.root, named)

    def _read(self, ref: str) -> Schema | None:
        if ref in self.raw_schemas:
            return with_go_semantics(
                ref, self._reader.read(self.raw_schemas[ref], self.locations[ref])
            )
        if not ref.startswith("#/"):
            return None
        location = from_pointer(ref)
        raw = value_at(self.root, location)
        return None if raw is ABSENT else self._reader.read(raw, location)

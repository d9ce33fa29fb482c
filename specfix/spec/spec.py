"""A spec of any dialect. Schemas and operations are read when they are first asked for."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property

from specfix.document import (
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
from specfix.spec.references import Follower, look_up
from specfix.spec.schema_reader import SchemaReader
from specfix.spec.sdk import SDK_FACTS, kubernetes_class
from specfix.spec.sharing import refuse_vast_sharing


class Spec:
    """A parsed document as schemas and operations. Raises if it is not a spec."""

    def __init__(self, root: Json, name: str, added: Mapping[str, Json] | None = None) -> None:
        """`name` is used in messages. `added` supplies schemas that the document lacks."""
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
        self._chain_ends: dict[str, Schema] = {}
        self.operation_reader = self.new_operation_reader()

    def __getitem__(self, name: str) -> Schema:
        schema = self.find(name)
        if schema is None:
            raise KeyError(name)
        return schema

    def find(self, ref: str) -> Schema | None:
        """Return the schema for a name or a JSON pointer, or None if there is none."""
        if ref not in self._schemas:
            self._schemas[ref] = self._read(ref)
        return self._schemas[ref]

    def is_built_in(self, name: str) -> bool:
        """Whether specfix supplies a named schema, which the document itself lacks."""
        return self.locations[name][0] == BUILT_IN

    def with_dialect_at(self, location: Location) -> "Spec":
        """Return a view of this spec with the dialect that applies at a location.

        The dialect differs only in a merged spec, which has CRDs beside OpenAPI.
        """
        if location[:1] != (MERGED_CRDS,):
            return self
        view = copy(self)
        view.dialect = CRD
        return view

    def owner_of(self, ref: str) -> str | None:
        """Return the name of the schema that a `$ref` points to or into, or else None."""
        name = self._reader.name_of(ref)
        if name in self.raw_schemas:
            return name
        if ref.startswith(self.dialect.schemas_prefix):
            # The name is the first key after the prefix, as in `#/definitions/Pet/properties/id`.
            return from_pointer(ref)[len(self.dialect.schemas_at)]
        return None

    def reuse_from(self, other: "Spec") -> None:
        """Reuse what another spec has already read, wherever the two documents are equal."""
        # A cached property is in `vars` once it has been worked out.
        if "operations" in vars(other) and "operations" not in vars(self):
            self.operation_reader.reuse(other.operation_reader, other.operations.values())
        if self.dialect != other.dialect:
            return
        for name, raw in self.raw_schemas.items():
            is_read = name in other._schemas and other.locations.get(name) == self.locations[name]
            if is_read and same(raw, other.raw_schemas[name]):
                self._schemas.setdefault(name, other._schemas[name])

    def resolve(self, schema: Schema) -> Schema:
        """Follow references to their end. The result has a `ref` if they dangle or loop."""
        start = schema.ref
        if start is None:
            return schema
        if start in self._chain_ends:
            return self._chain_ends[start]

        followed: list[str] = []
        while schema.ref is not None and schema.ref not in followed:
            followed.append(schema.ref)
            self.limit_chain(len(followed), start)
            schema = self.find(schema.ref) or schema
        if schema.ref is None:
            self._chain_ends[start] = schema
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
        """The operations, by a label such as "GET /pets"."""
        refuse_vast_sharing(self.root, self.name)
        return _by_label(self.operation_reader.operations())

    @cached_property
    def operations_and_callbacks(self) -> dict[str, Operation]:
        """The operations, with their callbacks and `x-webhooks`."""
        callbacks = self.operation_reader.callback_operations(self.operations.values())
        return self.operations | _by_label(callbacks)

    def written_at(self, location: Location) -> Schema:
        """Read the schema at a location.

        A one-member `allOf` or union is read as its member, but the result still has `location`.
        """
        schema = self._reader.read(value_at(self.root, location), location)
        return schema._replace(location=location)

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
        """Return the name of the schema for an (apiVersion, kind), or None if there is none.

        An installed Kubernetes client does not list its kinds, so its class names are searched.
        """
        if kind in self.kinds:
            return self.kinds[kind]
        is_read_from_sdk = bool(mapping_at(self.root, SDK_FACTS))
        if not is_read_from_sdk:
            return None

        api_version, kind_name = kind
        group, _, version = api_version.rpartition("/")
        # The client has no class for a custom resource, though a built-in one may share its name.
        is_custom = "." in group and not group.endswith(".k8s.io")
        if is_custom or not api_version or not kind_name:
            return None
        name = kubernetes_class(group, version, kind_name, self.raw_schemas)
        return name if name in self.raw_schemas else None

    @cached_property
    def subtypes(self) -> dict[str, list[str]]:
        """By schema name, the names of the schemas that extend it directly through `allOf`."""
        subtypes: dict[str, list[str]] = {}
        for name, raw in self.raw_schemas.items():
            if isinstance(raw, dict) and "allOf" in raw:
                # An `allOf` of just one reference has been read as that reference.
                for parent in (self[name], *self[name].all_of):
                    if parent.ref is not None:
                        subtypes.setdefault(parent.ref, []).append(name)
        return subtypes

    def all_subtypes(self, name: str) -> list[str]:
        """Return the names of all schemas that extend a schema, directly or not."""
        _itself, *subtypes = self.descendants(name)
        return subtypes

    def descendants(self, name: str) -> list[str]:
        """Return `name`, and then the names of all schemas that extend it, directly or not."""
        family = [name]
        seen = {name}
        # The list grows as the loop goes through it.
        for parent in family:
            for child in self.subtypes.get(parent, ()):
                if child not in seen:
                    seen.add(child)
                    family.append(child)
        return family

    def references(self, name: str) -> set[str]:
        """Return the schemas that a named schema refers to, or that its discriminator selects."""
        schema = self.find(name)
        if schema is None:
            return set()
        names = set()
        for inner in schema.walk():
            if inner.ref is not None:
                names.add(inner.ref)
            if inner.discriminator:
                names.update(inner.discriminator.mapping.values())
                names.update(self.subtypes.get(name, ()))
        return names

    def reachable(self, names: Iterable[str]) -> set[str]:
        """These schemas, and all that they refer to, directly or not."""
        reached = set(names)
        pending = list(reached)
        while pending:
            new = self.references(pending.pop()) - reached
            reached |= new
            pending += new
        return reached

    def _find_schemas(self) -> Iterator[tuple[str, Location, Json]]:
        schemas_at = self.dialect.schemas_at
        named = mapping_at(self.root, *schemas_at)
        for name, raw in named.items():
            yield name, (*schemas_at, name), raw
        yield from crd_schemas(self.root, named)

    def _read(self, ref: str) -> Schema | None:
        if ref in self.raw_schemas:
            schema = self._reader.read(self.raw_schemas[ref], self.locations[ref])
            return with_go_semantics(ref, schema)
        target = look_up(self.root, ref)
        if target is None:
            return None
        return self._reader.read(target.value, target.location)


def _by_label(operations: Iterable[Operation]) -> dict[str, Operation]:
    return {operation.label: operation for operation in operations}

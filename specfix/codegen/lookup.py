"""Finds schemas and properties by any of their names: the spec's, or any Python client's."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from specfix.codegen.plan import Plan, plan_package
from specfix.codegen.target import FAMILIES, Target
from specfix.document import Location, to_pointer
from specfix.document.limits import MAX_DEPTH
from specfix.errors import SpecfixError, did_you_mean, shorten
from specfix.spec import Schema, Spec
from specfix.spec.inline import distinct_content
from specfix.spec.sdk import Sdk, sdk_of
from specfix.spec.shapes import Record, Shape, records_in

_CLIENT_CLASS = re.compile(r"\w*?(?P<version>V\d+(?:(?:alpha|beta)\d+)?)(?P<kind>\w+)")
"""A class of the official Kubernetes client, such as `V1Job` or `EventsV1beta1Event`."""
_MAX_PROPERTIES_SHOWN = 20
_MAX_CHOICES_SHOWN = 5


class _VersionAndKind(NamedTuple):
    """Such as `v1` and `job`, in lower case."""

    version: str
    kind: str


class Lookup:
    """Finds what a user or a traceback means by a name, in one spec."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    @cached_property
    def sdk(self) -> Sdk:
        """The classes of the installed SDK that the spec was read from. Empty for other specs."""
        return sdk_of(self.spec.root)

    def shapes(self, name: str) -> dict[str, Shape]:
        """Returns the shapes of all the schemas that a name can mean, by schema.

        The name is that of a schema, or else of a class, or else the end of a schema's name.
        """
        plan = self._plan
        if name in plan.shapes:
            return {name: plan.shapes[name]}
        if name in plan.by_schema:
            # This is an object that is nested in a schema, such as `Pet.collar`.
            return {name: plan.by_schema[name].shape}

        schemas = _schemas_of_class(plan, name) or _schemas_of_class(self._client_plan, name)
        # The official client has a few classes that the spec lacks, and those do not count.
        if schemas and all(schema in plan.by_schema for schema in schemas):
            return {schema: plan.by_schema[schema].shape for schema in schemas}

        shapes = {}
        for schema in self.spec.raw_schemas:
            if schema.endswith(f".{name}"):
                shapes[schema] = plan.shapes[schema]
        return shapes

    def shape(self, name: str) -> Shape:
        """Returns the shape of a schema. Raises if the name is unknown or ambiguous."""
        _, shape = self._unique_match(name)
        return shape

    def reference(self, name: str) -> str:
        """Returns the spec's own name for a schema, or a JSON pointer if the schema is inline."""
        schema, shape = self._unique_match(name)
        if schema in self.spec.raw_schemas:
            return schema
        pointer = to_pointer(self._inline_location(schema, shape))
        return "#" + pointer.replace("%", "%25")

    def schema(self, name: str) -> Schema | None:
        """Returns a named schema, or that of a reply such as "GET /pets, response 200"."""
        label, _, wanted_status = name.rpartition(", response ")
        names_a_reply = label in self.spec.operations and name not in self.spec.raw_schemas
        if not names_a_reply:
            return self.spec.find(name)

        for status, response in self.spec.operations[label].responses.items():
            if status.upper() == wanted_status.upper() and response.content:
                preferred, *_ = distinct_content(self.spec, response).values()
                return preferred
        return None

    def property(self, dotted: str) -> tuple[Record, str]:
        """Returns the record and the wire name for `SCHEMA.PROPERTY`.

        The property may be a path through nested objects, and either name may hold dots itself.
        """
        parts = dotted.split(".")
        if len(parts) > MAX_DEPTH:
            message = f"This has more than the limit of {MAX_DEPTH} parts."
            raise SpecfixError.at(shorten(dotted), message, "Start at the innermost schema.")

        # The longest prefix that names a schema wins.
        for length in range(len(parts) - 1, 0, -1):
            owner = ".".join(parts[:length])
            if self.shapes(owner):
                return self.follow(self.shape(owner), parts[length:])

        if len(parts) == 1 or self.shapes(dotted):
            raise SpecfixError.at(dotted, "This names no property.", "Write SCHEMA.PROPERTY.")
        raise self._unknown_schema(".".join(parts[:-1]))

    def follow(self, shape: Shape, path: Sequence[str]) -> tuple[Record, str]:
        """Returns the record and the wire name of the property that a path of names leads to."""
        records = records_in(shape)
        for record in records:
            # A property's name may hold dots, and so span several steps. The longest wins.
            for length in range(len(path), 0, -1):
                key = self.key_for(record, ".".join(path[:length]))
                if key is None:
                    continue
                if length == len(path):
                    return record, key
                return self.follow(record.members[key].shape, path[length:])

        keys: list[str] = []
        for record in records:
            keys += record.members
        owner = records[0].name if records else "That value"
        listing = ", ".join(keys[:_MAX_PROPERTIES_SHOWN]) or "none"
        next_step = did_you_mean(path[0], keys, f"It has {listing}.")
        raise SpecfixError.at(self.spec.name, f"{owner} has no property {path[0]!r}.", next_step)

    def key_for(self, record: Record, name: str) -> str | None:
        """Returns the wire name of a record's property, from any spelling of it."""
        if name in record.members:
            return name

        sdk_class = self.sdk.classes.get(record.name)
        if sdk_class:
            for key, attribute in sdk_class.attributes.items():
                if attribute == name and key in record.members:
                    return key

        wanted = letters(name)
        for key in record.members:
            if letters(key) == wanted:
                return key
        return None

    def bodies_of(self, method: str) -> list[str]:
        """Returns the schemas that a method of the official Kubernetes client may take.

        The method is such as `create_namespaced_job`, or `BatchV1Api.create_namespaced_job`.
        """
        api_class, _, action = method.rpartition(".")
        kind_lengths = {}
        for schema, (version, kind) in self._kubernetes_kinds().items():
            fits_class = not api_class or letters(api_class).endswith(f"{version}api")
            if fits_class and letters(action).endswith(kind):
                kind_lengths[schema] = len(kind)

        # `create_namespaced_cron_job` takes a CronJob, although it ends in `job` too.
        longest = max(kind_lengths.values(), default=0)
        schemas = [schema for schema, length in kind_lengths.items() if length == longest]
        if not api_class:
            return schemas

        # A kind can be in two API groups, as Event is. The name of the class then tells which.
        group = letters(api_class).removesuffix("api")
        in_group = [schema for schema in schemas if group in letters(schema)]
        return in_group or schemas

    def _kubernetes_kinds(self) -> dict[str, _VersionAndKind]:
        kinds = {}
        for (api_version, kind), schema in self.spec.kinds.items():
            kinds[schema] = _VersionAndKind(api_version.rpartition("/")[2], kind.lower())
        if kinds:
            return kinds

        # A spec that was read from an installed client lists no kinds, so its class names serve.
        for schema in self.spec.raw_schemas:
            match = _CLIENT_CLASS.fullmatch(schema)
            if match:
                kinds[schema] = _VersionAndKind(match["version"].lower(), match["kind"].lower())
        return kinds

    def _unique_match(self, name: str) -> tuple[str, Shape]:
        shapes = self.shapes(name)
        if not shapes:
            raise self._unknown_schema(name)
        if len(shapes) > 1:
            next_step = f"Choose from {', '.join(sorted(shapes)[:_MAX_CHOICES_SHOWN])}."
            raise SpecfixError.at(self.spec.name, f"{name!r} is ambiguous.", next_step)
        return shapes.popitem()

    def _unknown_schema(self, name: str) -> SpecfixError:
        known_names = [*self.spec.raw_schemas, *self._plan.by_name]
        next_step = did_you_mean(name, known_names, "Use its full name in the spec.")
        return SpecfixError.at(self.spec.name, f"There is no schema {name!r}.", next_step)

    def _inline_location(self, identity: str, shape: Shape) -> Location:
        for inline in self._plan.shaper.inline.values():
            if inline.identity == identity:
                return inline.schema.location
        if isinstance(shape, Record):
            return shape.schema.location
        return ()

    @cached_property
    def _plan(self) -> Plan:
        return plan_package(self.spec, Target())

    @cached_property
    def _client_plan(self) -> Plan:
        """The classes under the names that the newest official Kubernetes client has for them."""
        newest = FAMILIES[-1]
        return plan_package(self.spec, Target(newest.style, newest.versions[-1]))


def letters(name: str) -> str:
    """Returns what all spellings of a name have in common: `podip` for `podIP` and `pod_ip`."""
    # The official Kubernetes client puts `var_` before a reserved name, as in `var_from`.
    return "".join(filter(str.isalnum, name.removeprefix("var_"))).lower()


def _schemas_of_class(plan: Plan, name: str) -> list[str]:
    """Returns the schemas of the classes that have this name, in any spelling."""
    wanted = letters(name)
    return [planned.schema for planned in plan.classes if letters(planned.name) == wanted]

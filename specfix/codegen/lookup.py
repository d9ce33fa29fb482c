"""Schemas and properties by any of their names: the spec's, or those of any Python client."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from specfix.codegen.plan import Plan, plan_package
from specfix.codegen.target import FAMILIES, Target
from specfix.document import to_pointer
from specfix.document.limits import MAX_DEPTH
from specfix.errors import SpecfixError, did_you_mean, shorten
from specfix.spec import Schema, Spec
from specfix.spec.inline import distinct_content
from specfix.spec.sdk import Sdk, sdk_of
from specfix.spec.shapes import Record, Shape, records_in

_CLIENT_CLASS = re.compile(r"\w*?(V\d+(?:(?:alpha|beta)\d+)?)(\w+)")


class Lookup:
    """Finds what a user or a traceback means by a name, in one spec."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def shape(self, name: str) -> Shape:
        """The shape of a schema. Raises if the name is unknown or ambiguous."""
        shapes = self.shapes(name)
        if not shapes:
            next_step = did_you_mean(name, self._names, "Use its full name in the spec.")
            raise SpecfixError.at(self.spec.name, f"There is no schema {name!r}.", next_step)
        if len(shapes) > 1:
            choices = ", ".join(sorted(shapes)[:5])
            raise SpecfixError.at(
                self.spec.name, f"{name!r} is ambiguous.", f"Choose from {choices}."
            )
        return next(iter(shapes.values()))

    def reference(self, name: str) -> str:
        """The name in the spec of what `shape` finds, or for an inline object a pointer to it."""
        shape, (key,) = self.shape(name), self.shapes(name)
        if key in self.spec.raw_schemas:
            return key
        inline = (
            each.schema for each in self._plans[0].shaper.inline.values() if each.identity == key
        )
        schema = next(inline, shape.schema if isinstance(shape, Record) else None)
        return "#" + to_pointer(schema.location if schema else ()).replace("%", "%25")

    def property(self, dotted: str) -> tuple[Record, str]:
        """`SCHEMA.PROPERTY`, where the property may be a path through nested objects."""
        parts = dotted.split(".")
        if len(parts) > MAX_DEPTH:
            message = f"This has more than the limit of {MAX_DEPTH} parts."
            raise SpecfixError.at(shorten(dotted), message, "Start at the innermost schema.")
        for size in range(len(parts) - 1, 0, -1):
            if self.shapes(owner := ".".join(parts[:size])):
                return self.follow(self.shape(owner), parts[size:])
        if len(parts) == 1 or self.shapes(dotted):
            raise SpecfixError.at(dotted, "This names no property.", "Write SCHEMA.PROPERTY.")
        return self.follow(self.shape(".".join(parts[:-1])), parts[-1:])

    def follow(self, shape: Shape, path: Sequence[str]) -> tuple[Record, str]:
        """The record and the wire name of the property that a path of names leads to."""
        records = records_in(shape)
        for record in records:
            for size in range(len(path), 0, -1):
                if (key := self.key_for(record, ".".join(path[:size]))) is not None:
                    rest = path[size:]
                    return self.follow(record.members[key].shape, rest) if rest else (record, key)
        owner = records[0].name if records else "That value"
        known = [key for record in records for key in record.members]
        next_step = did_you_mean(path[0], known, f"It has {', '.join(known[:20]) or 'none'}.")
        raise SpecfixError.at(self.spec.name, f"{owner} has no property {path[0]!r}.", next_step)

    def schema(self, name: str) -> Schema | None:
        """A named schema, or that of a reply such as "GET /pets, response 200"."""
        label, _, status = name.rpartition(", response ")
        if name in self.spec.raw_schemas or label not in self.spec.operations:
            return self.spec.find(name)
        responses = self.spec.operations[label].responses
        found = (each for key, each in responses.items() if key.upper() == status.upper())
        return next((s for each in found for s in distinct_content(self.spec, each).values()), None)

    def key_for(self, record: Record, name: str) -> str | None:
        """The wire name of a record's property, from any spelling of it."""
        if name in record.members:
            return name
        known = self.sdk.classes.get(record.name)
        own = (key for key, each in known.attributes.items() if each == name) if known else ()
        similar = (key for key in record.members if letters(key) == letters(name))
        return next((key for key in chain(own, similar) if key in record.members), None)

    @cached_property
    def sdk(self) -> Sdk:
        """Where an installed SDK has its classes. For any other spec, there are none."""
        return sdk_of(self.spec.root)

    def bodies_of(self, method: str) -> list[str]:
        """The schemas that a Kubernetes API method, such as `create_namespaced_job`, may take."""
        api, _, action = method.rpartition(".")
        kinds = {name: (v.rpartition("/")[2], kind) for (v, kind), name in self.spec.kinds.items()}
        if not kinds:
            spelt = (_CLIENT_CLASS.fullmatch(name) for name in self.spec.raw_schemas)
            kinds = {found[0]: (found[1].lower(), found[2]) for found in spelt if found}
        fitting = {
            name: len(kind)
            for name, (version, kind) in kinds.items()
            if letters(action).endswith(kind.lower())
            and (not api or letters(api).endswith(version + "api"))
        }
        names = [name for name, size in fitting.items() if size == max(fitting.values())]
        # Events are in two groups.
        group = letters(api).removesuffix("api")
        return [name for name in names if group and group in letters(name)] or names

    def shapes(self, name: str) -> dict[str, Shape]:
        """By schema, all that a name can mean."""
        plan = self._plans[0]
        if name in plan.shapes:
            return {name: plan.shapes[name]}
        if name in plan.by_schema:
            return {name: plan.by_schema[name].shape}
        for each in self._plans:
            found = {c.schema: c.shape for c in each.classes if letters(c.name) == letters(name)}
            if found and found.keys() <= plan.by_schema.keys():
                return {schema: plan.by_schema[schema].shape for schema in found}
        return {
            full: plan.shapes[full] for full in self.spec.raw_schemas if full.endswith(f".{name}")
        }

    @cached_property
    def _plans(self) -> list[Plan]:
        newest = Target(FAMILIES[-1].style, FAMILIES[-1].versions[-1])
        return [plan_package(self.spec, target) for target in (Target(), newest)]

    @cached_property
    def _names(self) -> list[str]:
        return [*self.spec.raw_schemas, *(each.name for each in self._plans[0].classes)]


def letters(name: str) -> str:
    """What all spellings of a name have in common."""
    return "".join(filter(str.isalnum, name.removeprefix("var_"))).lower()

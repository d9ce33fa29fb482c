"""Schemas and properties by any of their names: the spec's, or those of any Python client."""

from collections.abc import Sequence
from functools import cached_property

from specfix.codegen.plan import Plan, plan_package
from specfix.codegen.target import FAMILIES, Target
from specfix.errors import SpecfixError, did_you_mean
from specfix.spec import Spec
from specfix.spec.shapes import Record, Shape, records_in


class Lookup:
    """Finds what a user or a traceback means by a name, in one spec."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def shape(self, name: str) -> Shape:
        """The shape of a schema. Raises if the name is unknown or ambiguous."""
        shapes = self._shapes(name)
        if not shapes:
            next_step = did_you_mean(name, self._names, "Use its full name in the spec.")
            raise SpecfixError.at(self.spec.name, f"There is no schema {name!r}.", next_step)
        if len(shapes) > 1:
            choices = ", ".join(sorted(shapes)[:5])
            raise SpecfixError.at(
                self.spec.name, f"{name!r} is ambiguous.", f"Choose from {choices}."
            )
        return next(iter(shapes.values()))

    def property(self, dotted: str) -> tuple[Record, str]:
        """`SCHEMA.PROPERTY`, where the property may be a path through nested objects."""
        parts = dotted.split(".")
        for size in range(len(parts) - 1, 0, -1):
            if self._shapes(owner := ".".join(parts[:size])):
                return self.follow(self.shape(owner), parts[size:])
        if len(parts) == 1 or self._shapes(dotted):
            raise SpecfixError.at(dotted, "This names no property.", "Write SCHEMA.PROPERTY.")
        return self.follow(self.shape(".".join(parts[:-1])), parts[-1:])

    def follow(self, shape: Shape, path: Sequence[str]) -> tuple[Record, str]:
        """The record and the wire name of the property that a path of names leads to."""
        records = records_in(shape)
        for record in records:
            for size in range(len(path), 0, -1):
                name = ".".join(path[:size])
                similar = (key for key in record.members if _letters(key) == _letters(name))
                key = name if name in record.members else next(similar, None)
                if key is not None:
                    rest = path[size:]
                    return self.follow(record.members[key].shape, rest) if rest else (record, key)
        owner = records[0].name if records else "That value"
        known = [key for record in records for key in record.members]
        next_step = did_you_mean(path[0], known, f"It has {', '.join(known[:20]) or 'none'}.")
        raise SpecfixError.at(self.spec.name, f"{owner} has no property {path[0]!r}.", next_step)

    def in_traceback(self, owner: str, path: Sequence[str]) -> tuple[Record, str]:
        """`owner` may also be an API method that refused its body: `create_namespaced_job`."""
        if not self._shapes(owner):
            api, _, method = owner.rpartition(".")
            for (api_version, kind), name in sorted(
                self.spec.kinds.items(), key=lambda k: -len(k[0][1])
            ):
                is_version = (
                    _letters(api).endswith(api_version.rpartition("/")[2] + "api") or not api
                )
                if is_version and _letters(method).endswith(kind.lower()):
                    return self.follow(self.shape(name), path[path[0] == "body" :])
        return self.follow(self.shape(owner), path)

    def _shapes(self, name: str) -> dict[str, Shape]:
        plan = self._plans[0]
        if name in self.spec.raw_schemas:
            return {name: plan.shapes[name]}
        for each in self._plans:
            found = {c.schema: c.shape for c in each.classes if _letters(c.name) == _letters(name)}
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


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.removeprefix("var_"))).lower()

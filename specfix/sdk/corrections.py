"""What it takes to make an SDK's classes follow the corrected spec, or why that cannot be done."""

from collections.abc import Iterator
from typing import NamedTuple

from specfix.codegen.names import added_attribute
from specfix.document import ABSENT, Json, same
from specfix.sdk.value_types import (
    Impossible,
    ValueType,
    covers,
    members_of,
    outline,
    printable_type,
    unknown_keywords,
    value_type,
)
from specfix.spec import Schema, Spec
from specfix.spec.sdk import Sdk


class Correction(NamedTuple):
    """A change to one property of a class, or without a key, to an enum class."""

    schema: str
    key: str
    arguments: dict[str, Json]
    """For the generated package's `Correction`."""
    origin: str
    """The schema that the overlay changed: this one, or an ancestor."""


class Refusal(NamedTuple):
    """A change that cannot be made in place."""

    schema: str
    key: str
    what: str
    """What it does, such as "removes a property"."""


def plan_corrections(old: Spec, new: Spec, sdk: Sdk) -> tuple[list[Correction], list[Refusal]]:
    """The corrections that turn an SDK's spec into the new one, and the changes that none can."""
    planner = Planner(old, sdk)
    corrections, refusals = [], []
    for name in sorted({*old.raw_schemas, *new.raw_schemas}):
        if same(old.raw_schemas.get(name), new.raw_schemas.get(name)):
            continue
        for found in planner.of_schema(name, new):
            if isinstance(found, Refusal):
                refusals.append(found)
            else:
                corrections.append(found)
    return corrections + list(planner.inherited(corrections)), refusals


class Planner:
    """Compares schemas with those of one SDK."""

    def __init__(self, spec: Spec, sdk: Sdk) -> None:
        self._spec, self._sdk = spec, sdk
        self._enums = {
            each.path: value_type(spec[name], sdk)
            for name, each in sdk.classes.items()
            if each.kind == "enum" and name in spec.raw_schemas
        }

    def of_schema(self, name: str, new: Spec) -> Iterator[Correction | Refusal]:
        """What it takes for the SDK's class of this name to be as `new` has it."""
        if name not in new.raw_schemas:
            yield Refusal(name, "", "removes a class")
        elif name not in self._spec.raw_schemas or name not in self._sdk.classes:
            yield Refusal(name, "", "adds a class")
        else:
            before, after = self._spec[name], new[name]
            keys = [*before.properties, *after.properties, *after.required]
            is_model = self._sdk.classes[name].kind == "model"
            for key in dict.fromkeys(["", *keys] if is_model else [""]):
                try:
                    if arguments := self._arguments(name, key, before, after):
                        _refuse_for_tag(self._sdk.classes[name].tags.get(key), arguments)
                        is_root = self._sdk.classes[name].kind == "root"
                        yield Correction(name, "root" if is_root else key, arguments, name)
                except Impossible as error:
                    yield Refusal(name, key, str(error))

    def inherited(self, corrections: list[Correction]) -> Iterator[Correction]:
        """The same for each subclass in the SDK, which lists its inherited fields by hand."""
        done = {(each.schema, each.key) for each in corrections}
        by_schema: dict[str, list[Correction]] = {}
        for correction in corrections:
            by_schema.setdefault(correction.schema, []).append(correction)
        for name, child in self._sdk.classes.items():
            for correction in (c for base in child.bases for c in by_schema.get(base, ())):
                own, parents = (self._raw(n, correction.key) for n in (name, correction.schema))
                if (name, correction.key) not in done and same(own, parents):
                    done.add((name, correction.key))
                    yield correction._replace(schema=name)

    def has_caught_up(self, correction: Correction, wanted: Schema) -> bool:
        """Whether this SDK does by itself what a correction made an earlier one do."""
        key, arguments = correction.key, correction.arguments
        own = self._spec.find(correction.schema)
        if own and key in wanted.properties:
            if key not in own.properties or ("optional" in arguments and key in own.required):
                return False
            own, wanted = own.properties[key], wanted.properties[key]
        if own is None or ("nullable" in arguments and not own.nullable):
            return False
        if arguments.keys().isdisjoint(("also", "becomes")):
            return True
        try:
            has, needs = (value_type(s._replace(nullable=False), self._sdk) for s in (own, wanted))
        except Impossible:
            return False
        return covers(has, needs, self._enums)

    def _raw(self, name: str, key: str) -> Json:
        return self._spec.raw_schemas[name].get("properties", {}).get(key)

    def _arguments(self, name: str, key: str, before: Schema, after: Schema) -> dict[str, Json]:
        kind = self._sdk.classes[name].kind
        if key:
            return self._of_property(name, key, before, after)
        if kind == "model":
            if _class_settings(before) != _class_settings(after):
                raise Impossible("changes the class as a whole")
            return {}
        arguments = self._of_value(before, after)
        if arguments and kind == "choice":
            raise Impossible("changes a union that has a class of its own")
        has_same_type = arguments.get("also", {}).get("type") in before.types
        if kind == "enum" and arguments and not (has_same_type and len(arguments) == 1):
            raise Impossible("changes an enum class in other ways than by more values")
        return arguments

    def _of_property(self, name: str, key: str, holder: Schema, now: Schema) -> dict[str, Json]:
        before, after = holder.properties.get(key), now.properties.get(key)
        if key in now.required and key not in holder.required:
            raise Impossible("makes a property required")
        if after is None:
            raise Impossible("removes a property")
        if before is None:
            spelt = self._sdk.classes[name].attributes
            taken = {spelt.get(each, each) for each in holder.properties}
            added = [each for each in now.properties if each not in holder.properties]
            _refuse_settings(after)
            return {
                **({"nullable": True} if after.nullable else {}),
                "added": printable_type(
                    value_type(after._replace(nullable=False), self._sdk), is_new=True
                ),
                "attribute": added_attribute(key, added, taken),
            }
        arguments = self._of_value(before, after)
        if key in holder.required and key not in now.required:
            # A None that was not set must not be sent, even where the SDK already takes null.
            return {"optional": True, **({"nullable": True} if after.nullable else {}), **arguments}
        return arguments

    def _of_value(self, before: Schema, after: Schema) -> dict[str, Json]:
        _refuse_settings(after)
        old, new = (value_type(each, self._sdk) for each in (before, after))
        is_nullable = bool(new.pop("nullable", False)) or after.nullable
        old.pop("nullable", None)
        if before.nullable and not is_nullable and new:
            raise Impossible("forbids null")
        arguments: dict[str, Json] = {"nullable": True} if is_nullable > before.nullable else {}
        if covers(new, old, self._enums):
            is_same = covers(old, new, self._enums)
            return arguments | ({} if is_same else {"also": printable_type(_extra(new, old))})
        if outline(new) == outline(old):
            raise Impossible("refuses values that the SDK takes")
        return arguments | {"becomes": printable_type(new, is_new=True), "was": outline(old)}


def _extra(new: ValueType, old: ValueType) -> ValueType:
    """What a correction must state of a wider type."""
    if "enum" in new and "enum" in old:
        added = [value for value in new["enum"] if value not in old["enum"]]
        if {**new, "enum": []} == {**old, "enum": []}:
            return {**new, "enum": added}
    if (new.get("type"), old.get("type")) == ("number", "integer"):
        # An integer must not turn into a float.
        return {"anyOf": [*members_of(old), new]}
    return new


def _refuse_for_tag(picked_by: str | None, arguments: dict[str, Json]) -> None:
    """A union has its own list of tags. One that picks by name also forbids a null among them."""
    changes_values = not arguments.keys() <= {"optional", "nullable"}
    if picked_by == "name" or (picked_by and changes_values):
        raise Impossible("changes the value by which a union picks its member")


def _refuse_settings(schema: Schema) -> None:
    """The document of an SDK has none of these, so an overlay must have added it."""
    if schema.default is not ABSENT:
        raise Impossible("sets a default")
    if schema.read_only or schema.write_only:
        raise Impossible("sets `readOnly` or `writeOnly`")


def _class_settings(schema: Schema) -> object:
    sizes = [schema.keywords.get(key) for key in ("minProperties", "maxProperties")]
    rest = schema._replace(
        properties={}, required=(), description="", deprecated=False, keywords={}
    )
    return rest, sizes, unknown_keywords(schema)

"""Overlay actions for the usual corrections."""

from collections.abc import Sequence

from specfix.document import (
    ABSENT,
    Json,
    Location,
    jsonpath_literal,
    list_at,
    mapping_at,
    text_at,
    to_jsonpath,
    value_at,
)
from specfix.escaping import without_link_secrets
from specfix.spec import Schema, Spec, loosening
from specfix.spec.dialects import crds_in
from specfix.spec.parts import written_parts
from specfix.spec.shapes import Record
from specfix.spec.spelling import Speller


class Fixer:
    """Builds overlay actions. Each method returns no actions if the spec needs no change."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def optional(self, record: Record, key: str) -> list[Json]:
        """Take a property out of every `required` that names it, inherited ones too."""
        actions = []
        for location, _ in written_parts(self.spec.root, record.schema.location):
            actions += self.unrequire(location, key)
        return actions

    def unrequire(self, location: Location, key: str) -> list[Json]:
        """Take a property out of one schema's `required`."""
        if key not in list_at(self.spec.root, *location, "required"):
            return []
        target = f"{self._target(location)}.required[?@ == {jsonpath_literal(key)}]"
        return [{"target": target, "remove": True}]

    def required(self, record: Record, key: str) -> list[Json]:
        """Add a property to its object's `required`."""
        if key in record.schema.required:
            return []
        return self.update(record.schema.location, {"required": [key]})

    def nullable(self, schema: Schema) -> list[Json]:
        """Allow null."""
        if schema.nullable:
            return []
        return self.replace(schema.location, *loosening.allow_null(self.spec, schema))

    def enum(self, schema: Schema, values: Sequence[Json]) -> list[Json]:
        """Add values to a schema's enum. For an array, add them to the enum of its items."""
        target = self.spec.resolve(schema)
        if target.items:
            return self.enum(target.items, values)
        for member in (*target.one_of, *target.any_of):
            if member.enum:
                target = member
                break

        listed = target.enum or ()
        new = [value for value in values if value not in listed]
        if not new:
            return []
        if "const" in mapping_at(self.spec.root, *target.location):
            return self.replace(target.location, ["const"], {"enum": [*listed, *new]})
        return self.update(target.location, {"enum": new})

    def retype(self, schema: Schema, names: Sequence[str]) -> list[Json]:
        """Replace the type by those in `names`, and remove the keywords of the old type."""
        if set(schema.types) != set(names) - {"null"}:
            rewrite = loosening.replace_types(self.spec, schema, names)
            return self.replace(schema.location, *rewrite)
        if "null" in names:
            return self.nullable(schema)
        return []

    def of_types(self, names: Sequence[str]) -> Json:
        """A schema for any value of some types, as the dialect spells it."""
        return Speller(self.spec.dialect).of_types(names)

    def widen(self, schema: Schema, values: Sequence[Json], added: Json = None) -> list[Json]:
        """Allow the types of these values too. `added` is a schema for them, if one is known."""
        if all(value is None for value in values):
            return self.nullable(schema)
        rewrite = loosening.allow_types_of(self.spec, schema, values, added)
        return self.replace(schema.location, *rewrite)

    def reformat(self, schema: Schema, name: str | None) -> list[Json]:
        """Set the format, or with None remove it."""
        target = self.spec.resolve(schema)
        if name is None:
            return self.replace(target.location, ["format"], {})
        if target.format == name:
            return []
        return self.update(target.location, {"format": name})

    def unbound(self, schema: Schema, keywords: Sequence[str]) -> list[Json]:
        """Remove some bounds from a schema, and from each of its alternatives."""
        target = self.spec.resolve(schema)
        locations = [part.location for part in (target, *target.any_of, *target.one_of)]
        actions = []
        for location in dict.fromkeys(locations):
            actions += self.replace(location, keywords, {})
        return actions

    def add_property(self, location: Location, key: str, schema: Json) -> list[Json]:
        """Declare a property of the object at a location."""
        return self.update(location, {"properties": {key: schema}})

    def remove_property(self, record: Record, key: str) -> list[Json]:
        """Take a property away, from whichever parts of its object have it."""
        actions = self.optional(record, key)
        for location, _ in written_parts(self.spec.root, record.schema.location):
            actions += self.replace((*location, "properties"), [key], {})
        return actions

    def rename_property(self, record: Record, key: str, name: str) -> list[Json]:
        """Give a property another name. It is copied, so that it follows upstream's changes."""
        actions = []
        for location, part in written_parts(self.spec.root, record.schema.location):
            if key in mapping_at(part, "properties"):
                old = self._target((*location, "properties", key))
                new = self._target((*location, "properties", name))
                actions += self.add_property(location, name, {})
                actions.append({"target": new, "copy": old})
            if key in list_at(part, "required"):
                actions += self.update(location, {"required": [name]})
        if not actions:
            return []
        return actions + self.remove_property(record, key)

    def update(self, location: Location, update: Json) -> list[Json]:
        """Merge keys into the object at a location, if the spec has one there."""
        if not update or value_at(self.spec.root, location) is ABSENT:
            return []
        return [{"target": self._target(location), "update": update}]

    def replace(self, location: Location, keys: Sequence[str], update: Json) -> list[Json]:
        """Remove some keys of an object, and then merge others in."""
        raw = mapping_at(self.spec.root, *location)
        present = [jsonpath_literal(key) for key in keys if key in raw]
        actions = []
        if present:
            target = f"{self._target(location)}[{', '.join(present)}]"
            actions.append({"target": target, "remove": True})
        return actions + self.update(location, update)

    def _target(self, location: Location) -> str:
        """Return the JSONPath of a location.

        A CRD's version is selected by name and kind, not by index. The path then stays valid if
        upstream reorders the versions, or moves the CRD within the file.
        """
        for crd_location, crd in crds_in(self.spec.root):
            start = location[: len(crd_location)]
            inner = location[len(crd_location) :]
            if start == crd_location and inner[:2] == ("spec", "versions"):
                version = jsonpath_literal(text_at(crd, *inner[:3], "name"))
                kind = jsonpath_literal(text_at(crd, "spec", "names", "kind"))
                test = f"@.name == {version} && $.spec.names.kind == {kind}"
                within_version = to_jsonpath(inner[3:]).removeprefix("$")
                return f"$.spec.versions[?{test}]{within_version}"
        return to_jsonpath(location)


def with_reason(actions: list[Json], reason: str, link: str | None = None) -> list[Json]:
    """Return the actions with a description and a link. Credentials in URLs are masked."""
    explained = []
    for action in actions:
        # The overlay file keeps this order, so the description follows the target.
        action = {"target": action["target"], "description": without_link_secrets(reason), **action}
        if link:
            action["x-specfix"] = {"link": without_link_secrets(link)}
        explained.append(action)
    return explained

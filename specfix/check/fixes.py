"""Overlay actions for the usual corrections, in the spelling of the spec's own dialect."""

from collections.abc import Sequence

from specfix.check.infer import null_flag
from specfix.document import (
    ABSENT,
    Json,
    Location,
    jsonpath_literal,
    list_at,
    mapping_at,
    text_at,
    to_jsonpath,
    type_name,
    value_at,
)
from specfix.escaping import without_link_secrets
from specfix.spec import Schema, Spec
from specfix.spec.dialects import CRD, OPENAPI_3_0, OPENAPI_3_1, OPENAPI_3_2, SWAGGER, crds_in
from specfix.spec.flatten import flatten
from specfix.spec.parts import written_parts
from specfix.spec.schema_reader import INT_OR_STRING
from specfix.spec.shapes import Record

_CONTENTS = ("items", "properties", "additionalProperties")
_TYPE_KEYWORDS = (
    *("$ref", "allOf", "oneOf", "anyOf", "format", "enum", "const", "items", "default"),
    *("properties", "required", "additionalProperties", "x-kubernetes-int-or-string"),
)
_INTO_A_MEMBER = ("type", *(key for key in _TYPE_KEYWORDS if key != "default"))
"""The keywords that move, when a schema becomes one member of a new union."""


class Fixer:
    """Makes the raw actions for a correction. A method gives none if the spec already says so."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def optional(self, record: Record, key: str) -> list[Json]:
        """Take a property out of every `required` that names it, inherited ones too."""
        parts = written_parts(self.spec.root, record.schema.location)
        return [action for at, _ in parts for action in self.unrequire(at, key)]

    def unrequire(self, at: Location, key: str) -> list[Json]:
        """Take a property out of one schema's `required`."""
        target = f"{self._target(at)}.required[?@ == {jsonpath_literal(key)}]"
        is_there = key in list_at(self.spec.root, *at, "required")
        return [{"target": target, "remove": True}] if is_there else []

    def required(self, record: Record, key: str) -> list[Json]:
        """Add a property to its object's `required`."""
        is_so = key in record.schema.required
        return [] if is_so else self.update(record.schema.location, {"required": [key]})

    def nullable(self, schema: Schema) -> list[Json]:
        """Allow null."""
        at, dialect = schema.location, self.spec.dialect
        if schema.nullable:
            return []
        raw = mapping_at(self.spec.root, *at)
        flag = null_flag(dialect)
        values = {"enum": [None]} if "enum" in raw and dialect != SWAGGER else {}
        if dialect in (SWAGGER, OPENAPI_3_0) and "$ref" in raw:
            # Other tools ignore whatever stands beside a reference.
            return self.replace(at, ["$ref"], {"allOf": [{"$ref": raw["$ref"]}], **flag})
        if dialect in (SWAGGER, OPENAPI_3_0, CRD):
            return self.update(at, flag | values)
        is_plain = raw.keys().isdisjoint(("$ref", "allOf", "oneOf", "anyOf", "const"))
        if isinstance(raw.get("type"), list) and is_plain:
            return self.update(at, ({} if "null" in raw["type"] else {"type": ["null"]}) | values)
        if "type" in raw and is_plain:
            return self.replace(at, ["type"], {"type": [raw["type"], "null"], **values})
        choice = next((key for key in ("oneOf", "anyOf") if key in raw), None)
        if choice and raw.keys().isdisjoint(("type", "$ref", "allOf")):
            return self.update(at, {choice: [{"type": "null"}]})
        inner = {key: raw[key] for key in _INTO_A_MEMBER if key in raw}
        return self.replace(at, list(inner), {"anyOf": [inner, {"type": "null"}]})

    def enum(self, schema: Schema, values: Sequence[Json]) -> list[Json]:
        """Allow these values too."""
        target = self.spec.resolve(schema)
        if target.items:
            return self.enum(target.items, values)
        target = next((m for m in (*target.one_of, *target.any_of) if m.enum), target)
        new = [value for value in values if value not in (target.enum or ())]
        if new and "const" in mapping_at(self.spec.root, *target.location):
            return self.replace(target.location, ["const"], {"enum": [*(target.enum or ()), *new]})
        return self.update(target.location, {"enum": new}) if new else []

    def retype(self, schema: Schema, names: Sequence[str]) -> list[Json]:
        """Replace the type by one or several, and remove what belonged to the old one."""
        if set(schema.types) == set(names) - {"null"}:
            return self.nullable(schema) if "null" in names else []
        keeps_format = list(names) == ["number"]
        stale = [key for key in _TYPE_KEYWORDS if not (keeps_format and key == "format")]
        new = self.of_types(names)
        old = value_at(self.spec.root, (*schema.location, "type"))
        if not isinstance(old, str) or not isinstance(new.get("type"), str):
            stale.append("type")
        return self.replace(schema.location, stale, new)

    def of_types(self, names: Sequence[str]) -> Json:
        """A schema for any value of some types, as the dialect spells it."""
        if "null" in names and self.spec.dialect not in (OPENAPI_3_1, OPENAPI_3_2):
            others = [each for each in names if each != "null"]
            return self.of_types(others) | null_flag(self.spec.dialect)
        members = [
            {"type": n} | ({"items": self.schema_of(None)} if n == "array" else {}) for n in names
        ]
        if len(members) == 1:
            return members[0]
        if self.spec.dialect == CRD:
            is_known = set(names) == {"integer", "string"}
            return {"x-kubernetes-int-or-string": True} if is_known else self.schema_of(None)
        if self.spec.dialect == OPENAPI_3_0:
            return {"anyOf": members}
        return {k: v for each in members for k, v in each.items()} | {"type": list(names)}

    def widen(self, schema: Schema, values: Sequence[Json], added: Json = None) -> list[Json]:
        """Allow the types of these values too. `added` is a schema for them, if one is known."""
        at, dialect = schema.location, self.spec.dialect
        if all(value is None for value in values):
            return self.nullable(schema)
        old, raw = flatten(self.spec, schema), mapping_at(self.spec.root, *at)
        types = {*old.types, *map(type_name, values)}
        if types == {"integer", "number"} and not old.enum:
            return self.replace(at, ["$ref", "allOf", "format"], {"type": "number"})
        if types == {"integer", "string"} and dialect == CRD:
            return self.replace(at, ["type", "format"], {"x-kubernetes-int-or-string": True})
        if types == {"integer", "string"} and dialect == SWAGGER and self.spec.kinds:
            # Kubernetes' own generators know this spelling, and no list of types.
            return self.replace(
                at, ["$ref", "default"], {"type": "string", "format": INT_OR_STRING}
            )
        kept = {k: v for k, v in raw.items() if k in _INTO_A_MEMBER}
        if dialect == CRD:
            return self.replace(at, list(kept), self.schema_of(None))
        samples = {type_name(value): self.schema_of(value) for value in values if value is not None}
        members = added.get("anyOf", [added]) if added else list(samples.values())
        if dialect == SWAGGER:
            return self.replace(at, list(kept), self._with_types(schema, members, None in values))
        if None in values and dialect != OPENAPI_3_0:
            members = [*members, {"type": "null"}]
        nullable = {"nullable": True} if None in values and dialect == OPENAPI_3_0 else {}
        if "anyOf" in kept and len(kept) == 1:
            return self.update(at, {"anyOf": members, **nullable})
        return self.replace(at, list(kept), {"anyOf": [kept, *members], **nullable})

    def _with_types(self, schema: Schema, members: list[Json], is_nullable: bool) -> Json:
        """Swagger has lists of types but no unions, so what a schema refers to is copied in."""
        whole: dict[str, Json] = {}
        for _, part in written_parts(self.spec.root, schema.location):
            for key in ("items", "additionalProperties", "format"):
                whole |= {key: part[key]} if key in part and key not in whole else {}
            whole["properties"] = mapping_at(part, "properties") | whole.get("properties", {})
            whole["required"] = [*whole.get("required", ()), *list_at(part, "required")]
        types = dict.fromkeys(flatten(self.spec, schema).types or ("object",))
        for each in members:
            name = each.get("type", "object")
            types |= dict.fromkeys(name if isinstance(name, list) else [name])
            whole |= {k: v for k, v in each.items() if k in _CONTENTS and not whole.get(k)}
        nullable = {"x-nullable": True} if is_nullable else {}
        return {
            "type": list(types),
            **{k: v for k, v in whole.items() if v or k == "items"},
            **nullable,
        }

    def reformat(self, schema: Schema, name: str | None) -> list[Json]:
        """Set the format, or with None remove it."""
        target = self.spec.resolve(schema)
        if name is None:
            return self.replace(target.location, ["format"], {})
        return [] if target.format == name else self.update(target.location, {"format": name})

    def unbound(self, schema: Schema, keywords: Sequence[str]) -> list[Json]:
        """Remove those of some bounds that a schema, or one of its alternatives, has."""
        target = self.spec.resolve(schema)
        places = dict.fromkeys(each.location for each in (target, *target.any_of, *target.one_of))
        return [action for at in places for action in self.replace(at, keywords, {})]

    def add_property(self, at: Location, key: str, schema: Json) -> list[Json]:
        """Declare a property of the object at a location."""
        return self.update(at, {"properties": {key: schema}})

    def remove_property(self, record: Record, key: str) -> list[Json]:
        """Take a property away, from whichever parts of its object have it."""
        parts = written_parts(self.spec.root, record.schema.location)
        holders = [
            (*at, "properties") for at, part in parts if key in mapping_at(part, "properties")
        ]
        return self.optional(record, key) + [
            a for at in holders for a in self.replace(at, [key], {})
        ]

    def rename_property(self, record: Record, key: str, name: str) -> list[Json]:
        """Give a property another name. It is copied, so that it follows upstream's changes."""
        actions: list[Json] = []
        for at, part in written_parts(self.spec.root, record.schema.location):
            if key in mapping_at(part, "properties"):
                old, new = (self._target((*at, "properties", each)) for each in (key, name))
                actions += [*self.add_property(at, name, {}), {"target": new, "copy": old}]
            if key in list_at(part, "required"):
                actions += self.update(at, {"required": [name]})
        return actions + self.remove_property(record, key) if actions else []

    def schema_of(self, value: Json) -> Json:
        """A loose schema for a sample. None stands for any value."""
        schema: Json = {} if value is None else {"type": type_name(value)}
        if isinstance(value, list):
            kinds = {type_name(item) for item in value}
            schema["items"] = self.schema_of(
                value[0] if kinds in ({"string"}, {"integer"}) else None
            )
        elif self.spec.dialect == CRD and isinstance(value, dict | None):
            schema["x-kubernetes-preserve-unknown-fields"] = True
        return schema

    def update(self, at: Location, update: Json) -> list[Json]:
        """Merge keys into the object at a location, if the spec has one there."""
        is_written = value_at(self.spec.root, at) is not ABSENT
        return [{"target": self._target(at), "update": update}] if is_written and update else []

    def replace(self, at: Location, keys: Sequence[str], update: Json) -> list[Json]:
        """Remove some keys of an object, and then merge others in."""
        present = [jsonpath_literal(key) for key in keys if key in mapping_at(self.spec.root, *at)]
        removal = {"target": f"{self._target(at)}[{', '.join(present)}]", "remove": True}
        return ([removal] if present else []) + self.update(at, update)

    def _target(self, at: Location) -> str:
        """Within a CRD, a path that holds however its versions are ordered and its file packed."""
        for scope, crd in crds_in(self.spec.root):
            inner = at[len(scope) :]
            if at[: len(scope)] == scope and inner[:2] == ("spec", "versions"):
                version = jsonpath_literal(text_at(crd, *inner[:3], "name"))
                kind = jsonpath_literal(text_at(crd, "spec", "names", "kind"))
                test = f"@.name == {version} && $.spec.names.kind == {kind}"
                return f"$.spec.versions[?{test}]{to_jsonpath(inner[3:])[1:]}"
        return to_jsonpath(at)


def with_reason(actions: list[Json], reason: str, link: str | None = None) -> list[Json]:
    """The actions with a description and a link. Credentials in a URL are masked."""
    extension = {"x-specfix": {"link": without_link_secrets(link)}} if link else {}
    reason = without_link_secrets(reason)
    # The empty target only holds the first place, so that the description is written after it.
    return [{"target": "", "description": reason, **action, **extension} for action in actions]

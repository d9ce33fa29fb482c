"""Overlay actions for the usual corrections, in the spelling of the spec's own dialect."""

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
    type_name,
    value_at,
)
from specfix.escaping import without_link_secrets
from specfix.spec import Schema, Spec
from specfix.spec.dialects import crds_in
from specfix.spec.parts import written_parts
from specfix.spec.schema_reader import INT_OR_STRING
from specfix.spec.shapes import Record

_TYPE_KEYWORDS = (
    *("$ref", "allOf", "oneOf", "anyOf", "format", "enum", "items", "default"),
    *("properties", "required", "additionalProperties"),
)


class Fixer:
    """Makes the raw actions for a correction. A method gives none if the spec already says so."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec

    def optional(self, record: Record, key: str) -> list[Json]:
        """Take a property out of every `required` that names it, inherited ones too."""
        chosen = f".required[?@ == {jsonpath_literal(key)}]"
        parts = written_parts(self.spec.root, record.schema.location)
        holders = [at for at, part in parts if key in list_at(part, "required")]
        return [{"target": self._target(at) + chosen, "remove": True} for at in holders]

    def required(self, record: Record, key: str) -> list[Json]:
        """Add a property to its object's `required`."""
        is_so = key in record.schema.required
        return [] if is_so else self._update(record.schema.location, {"required": [key]})

    def nullable(self, schema: Schema) -> list[Json]:
        """Allow null."""
        at, dialect = schema.location, self.spec.dialect
        if schema.nullable:
            return []
        raw = mapping_at(self.spec.root, *at)
        if dialect == "3.0" and "$ref" in raw:
            # Other tools ignore whatever stands beside a reference.
            return self._replace(at, ["$ref"], {"allOf": [{"$ref": raw["$ref"]}], "nullable": True})
        if dialect in ("2.0", "3.0", "crd"):
            return self._update(at, {"x-nullable" if dialect == "2.0" else "nullable": True})
        if isinstance(raw.get("type"), list):
            return self._update(at, {"type": ["null"]})
        if "type" in raw:
            values = {"enum": [None]} if "enum" in raw else {}
            return self._replace(at, ["type"], {"type": [raw["type"], "null"], **values})
        if choice := next((key for key in ("oneOf", "anyOf") if key in raw), None):
            return self._update(at, {choice: [{"type": "null"}]})
        inner = {key: raw[key] for key in _TYPE_KEYWORDS if key in raw and key != "default"}
        return self._replace(at, list(inner), {"anyOf": [inner, {"type": "null"}]})

    def enum(self, schema: Schema, values: Sequence[Json]) -> list[Json]:
        """Allow these values too."""
        target = self.spec.resolve(schema)
        if target.items:
            return self.enum(target.items, values)
        target = next((m for m in (*target.one_of, *target.any_of) if m.enum), target)
        new = [value for value in values if value not in (target.enum or ())]
        if new and "const" in mapping_at(self.spec.root, *target.location):
            return self._replace(target.location, ["const"], {"enum": [*(target.enum or ()), *new]})
        return self._update(target.location, {"enum": new}) if new else []

    def retype(self, schema: Schema, name: str) -> list[Json]:
        """Replace the type, and remove the keywords that belonged to the old one."""
        if schema.types == (name,):
            return []
        stale = [key for key in _TYPE_KEYWORDS if (key, name) != ("format", "number")]
        if isinstance(value_at(self.spec.root, (*schema.location, "type")), list):
            stale.append("type")
        items: Json = {"items": self.schema_of(None)} if name == "array" else {}
        return self._replace(schema.location, stale, {"type": name, **items})

    def widen(self, schema: Schema, values: Sequence[Json]) -> list[Json]:
        """Allow the types of these values too, as narrowly as the dialect can say it."""
        at, dialect = schema.location, self.spec.dialect
        if all(value is None for value in values):
            return self.nullable(schema)
        types = {*self.spec.resolve(schema).types, *map(type_name, values)}
        if types == {"integer", "number"}:
            return self._replace(at, ["$ref", "format"], {"type": "number"})
        if types == {"integer", "string"} and dialect == "crd":
            return self._replace(at, ["type", "format"], {"x-kubernetes-int-or-string": True})
        if types == {"integer", "string"} and dialect == "2.0":
            return self._replace(
                at, ["$ref", "default"], {"type": "string", "format": INT_OR_STRING}
            )
        kept = {
            k: v
            for k, v in mapping_at(self.spec.root, *at).items()
            if k in ("type", *_TYPE_KEYWORDS)
        }
        if dialect in ("2.0", "crd"):
            return self._replace(at, list(kept), self.schema_of(None))
        added = {type_name(value): self.schema_of(value) for value in values if value is not None}
        if None in values and dialect != "3.0":
            added["null"] = {"type": "null"}
        nullable = {"nullable": True} if None in values and dialect == "3.0" else {}
        return self._replace(at, list(kept), {"anyOf": [kept, *added.values()], **nullable})

    def unbound(self, schema: Schema, keywords: Sequence[str]) -> list[Json]:
        """Remove those of some bounds that a schema, or one of its alternatives, has."""
        target = self.spec.resolve(schema)
        places = dict.fromkeys(each.location for each in (target, *target.any_of, *target.one_of))
        return [action for at in places for action in self._replace(at, keywords, {})]

    def add_property(self, record: Record, key: str, values: Sequence[Json]) -> list[Json]:
        """Declare a property, with a schema that these values fit."""
        schemas = [self.schema_of(value) for value in values if value is not None]
        schema = (
            schemas[0]
            if schemas and all(s == schemas[0] for s in schemas)
            else self.schema_of(None)
        )
        return self._update(record.schema.location, {"properties": {key: schema}})

    def schema_of(self, value: Json) -> Json:
        """A loose schema for a sample. None stands for any value."""
        schema: Json = {} if value is None else {"type": type_name(value)}
        if isinstance(value, list):
            kinds = {type_name(item) for item in value}
            schema["items"] = self.schema_of(
                value[0] if kinds in ({"string"}, {"integer"}) else None
            )
        elif self.spec.dialect == "crd" and isinstance(value, dict | None):
            schema["x-kubernetes-preserve-unknown-fields"] = True
        return schema

    def _update(self, at: Location, update: Json) -> list[Json]:
        is_written = value_at(self.spec.root, at) is not ABSENT
        return [{"target": self._target(at), "update": update}] if is_written and update else []

    def _replace(self, at: Location, keys: Sequence[str], update: Json) -> list[Json]:
        present = [jsonpath_literal(key) for key in keys if key in mapping_at(self.spec.root, *at)]
        removal = {"target": f"{self._target(at)}[{', '.join(present)}]", "remove": True}
        return [removal] * bool(present) + self._update(at, update)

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
    return [{"target": "", "description": reason, **action, **extension} for action in actions]

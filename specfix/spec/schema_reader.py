"""Reads a raw schema into a `Schema`, which is what models are made from."""

from typing import Any, TypeAlias

from specfix.document import ABSENT, Json, Location, from_pointer, list_at, mapping_at, text_at
from specfix.spec.dialects import Dialect
from specfix.spec.keywords import NULL_FLAGS, respell
from specfix.spec.media import kind_of
from specfix.spec.model import Discriminator, Schema

_Fields: TypeAlias = dict[str, Any]
"""The fields of the Schema that is being read."""

EXTERNAL = "#!"
"""Is put before a reference to another document, so that it cannot be taken for a name."""

_FLAGS = {"readOnly": "read_only", "writeOnly": "write_only", "deprecated": "deprecated"}
_COMPOSITIONS = {"allOf": "all_of", "oneOf": "one_of", "anyOf": "any_of"}
_STRUCTURE = frozenset(
    {"properties", "required", "items", "additional", "enum", "discriminator"}
    | set(_COMPOSITIONS.values())
)
"""The fields that say what is inside a value, or which values are allowed."""
_RARE_WITH_SCHEMAS = frozenset({"patternProperties", "prefixItems", "items"})
"""The keywords with subschemas that `_read_keyword` does not read.

`items` is among them only when its value is a list.
"""


class SchemaReader:
    """Reads the schemas of one dialect. It never raises, since validation reports faults."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._prefix = dialect.schemas_prefix

    def name_of(self, ref: str) -> str:
        """Return the name of the schema that `ref` points to.

        A reference to any other place in the document is returned unchanged. A reference to another
        document gets the prefix EXTERNAL. So a result that starts with `#` is not a name.
        """
        if not ref.startswith("#"):
            return EXTERNAL + ref
        name = ref.removeprefix(self._prefix)
        if name == ref or "/" in name:
            # It leads outside the named schemas, or to a place inside one of them.
            return ref
        is_escaped = "~" in name or "%" in name
        if is_escaped:
            return from_pointer(ref)[-1]
        return name

    def read(self, raw: Json, location: Location) -> Schema:
        """The Schema for the raw one at `location`."""
        if raw is False:
            return Schema(location, keywords={"not": {}})
        if not isinstance(raw, dict):
            return Schema(location, keywords={})

        fields: _Fields = {"location": location}
        others: dict[str, Json] = {}
        for keyword, value in respell(raw).items():
            # A fast path for two of the most frequent keywords.
            if keyword in ("description", "format") and type(value) is str:
                fields[keyword] = value
            elif not self._read_keyword(fields, keyword, value, location):
                others[keyword] = value

        if others:
            fields["keywords"] = others
            if not _RARE_WITH_SCHEMAS.isdisjoint(others):
                self._read_rare_schemas(fields, others, location)
        if not _STRUCTURE.isdisjoint(fields):
            self._simplify(fields, location)
        if "contentMediaType" in others and _is_a_file(fields, others):
            fields["format"] = "binary"
        return Schema(**fields)

    def _read_keyword(self, fields: _Fields, keyword: str, value: Json, parent: Location) -> bool:
        """Set the fields that a keyword stands for. False if it is unknown or malformed."""
        kind = type(value)
        if keyword == "type" and kind is str:
            fields["types"] = (value,)
        elif keyword == "$ref" and kind is str:
            fields["ref"] = self.name_of(value)
        elif keyword == "properties" and kind is dict:
            fields["properties"] = self._read_named(value, (*parent, keyword))
        elif keyword == "items" and kind in (dict, bool):
            fields["items"] = self.read(value, (*parent, keyword))
        elif keyword == "required" and kind is list:
            names = [name for name in value if isinstance(name, str)]
            fields["required"] = tuple(dict.fromkeys(names))
        elif keyword in NULL_FLAGS and kind is bool:
            if value:
                fields["nullable"] = True
        elif keyword in _FLAGS and kind is bool:
            fields[_FLAGS[keyword]] = value
        elif keyword == "default":
            fields["default"] = value
        elif keyword == "const":
            _set_enum(fields, [value])
        elif keyword == "enum" and kind is list and "enum" not in fields:
            _set_enum(fields, value)
        elif keyword == "type" and kind is list:
            _set_types(fields, value)
        elif keyword == "additionalProperties" and kind in (dict, bool):
            fields["additional"] = self._read_additional(value, (*parent, keyword))
        elif keyword in _COMPOSITIONS and kind is list:
            fields[_COMPOSITIONS[keyword]] = self._read_listed(value, (*parent, keyword))
        elif keyword == "discriminator" and _property_of(value):
            fields["discriminator"] = self._read_discriminator(value)
        else:
            return False
        return True

    def _read_named(self, raws: dict[str, Json], location: Location) -> dict[str, Schema]:
        return {name: self.read(raw, (*location, name)) for name, raw in raws.items()}

    def _read_listed(self, raws: list[Json], location: Location) -> tuple[Schema, ...]:
        return tuple(self.read(raw, (*location, index)) for index, raw in enumerate(raws))

    def _read_additional(self, raw: Json, location: Location) -> Schema | bool:
        if isinstance(raw, bool):
            return raw
        if not raw:
            return True
        return self.read(raw, location)

    def _read_discriminator(self, raw: Json) -> Discriminator:
        mapping = {}
        for tag, target in mapping_at(raw, "mapping").items():
            if isinstance(target, str):
                # A mapping may hold a reference, or just a name.
                mapping[tag] = self.name_of(target) if "#" in target else target
        return Discriminator(_property_of(raw), mapping)

    def _read_rare_schemas(self, fields: _Fields, raw: Json, location: Location) -> None:
        patterns = mapping_at(raw, "patternProperties")
        fields["by_pattern"] = self._read_named(patterns, (*location, "patternProperties"))
        # Older drafts list a tuple's schemas under `items`.
        keyword = "prefixItems" if "prefixItems" in raw else "items"
        fields["by_position"] = self._read_listed(list_at(raw, keyword), (*location, keyword))
        if "additionalItems" in raw:
            rest_location = (*location, "additionalItems")
            fields["additional_items"] = self.read(raw["additionalItems"], rest_location)

    def _simplify(self, fields: _Fields, location: Location) -> None:
        """Normalize equivalent spellings: siblings of `$ref`, null members, one-member unions."""
        if "ref" in fields:
            if self._dialect.reference_hides_siblings:
                for name in _STRUCTURE:
                    fields.pop(name, None)
            else:
                reference = Schema(location, fields.pop("ref"))
                fields["all_of"] = (reference, *fields.get("all_of", ()))
            return

        for name in ("one_of", "any_of"):
            if name in fields:
                _simplify_union(fields, name)
        structure = _STRUCTURE.intersection(fields)
        if len(structure) == 1:
            # An `allOf`, `oneOf` or `anyOf` with one member, and nothing beside it, is that member.
            (name,) = structure
            if name in _COMPOSITIONS.values() and len(fields[name]) == 1:
                _unwrap(fields, fields.pop(name)[0])


def _set_enum(fields: _Fields, values: list[Json]) -> None:
    fields["enum"] = tuple(value for value in values if value is not None)
    if None in values:
        fields["nullable"] = True


def _set_types(fields: _Fields, written: list[Json]) -> None:
    names = set(map(str, written))
    if "null" in names:
        fields["nullable"] = True
        if len(names) > 1:
            names.remove("null")
    fields["types"] = tuple(sorted(names))


def _property_of(discriminator: Json) -> str:
    """The name of a discriminator's property. In Swagger, the discriminator is just that name."""
    return text_at(discriminator) or text_at(discriminator, "propertyName")


def _is_a_file(fields: _Fields, keywords: dict[str, Json]) -> bool:
    """OpenAPI 3.1 spells a file as a string with a media type and no encoding."""
    if "contentEncoding" in keywords or fields.get("format"):
        return False
    is_string = fields.get("types") == ("string",)
    return is_string and kind_of(str(keywords["contentMediaType"])) == "bytes"


def _simplify_union(fields: _Fields, name: str) -> None:
    """Read a null member as nullable, and members that are bare types as a list of types."""
    members = []
    for member in fields[name]:
        # `_set_enum` has taken the null out of `enum: [null]`, which leaves it empty.
        if member.types == ("null",) or member.enum == ():
            fields["nullable"] = True
        else:
            members.append(member)

    if members and all(map(_is_a_bare_type, members)):
        types: set[str] = set()
        for member in members:
            types.update(member.types)
        fields["types"] = tuple(sorted(types))
        del fields[name]
    else:
        fields[name] = tuple(members)


def _is_a_bare_type(schema: Schema) -> bool:
    return bool(schema.types) and schema == Schema(schema.location, types=schema.types)


def _unwrap(fields: _Fields, inner: Schema) -> None:
    """Merge a composition's only member into `fields`. The wrapper's own values win."""
    for name, value in inner._asdict().items():
        if name == "keywords":
            fields[name] = {**value, **fields.get(name, {})}
        elif name == "default":
            if fields.get(name, ABSENT) is ABSENT:
                fields[name] = value
        elif name != "location" and not fields.get(name):
            fields[name] = value
    if inner.ref is None:
        fields["location"] = inner.location

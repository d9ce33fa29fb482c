"""A raw schema to a Schema, with each dialect's spellings brought to one."""

from typing import Any

from specfix.document import ABSENT, Json, Location, from_pointer, list_at, mapping_at, text_at
from specfix.spec.dialects import Dialect
from specfix.spec.media import kind_of
from specfix.spec.model import Discriminator, Schema

INT_OR_STRING = "int-or-string"

_FLAGS = {
    "nullable": "nullable",
    "x-nullable": "nullable",
    "readOnly": "read_only",
    "writeOnly": "write_only",
    "deprecated": "deprecated",
}
_COMPOSITIONS = {"allOf": "all_of", "oneOf": "one_of", "anyOf": "any_of"}
_STRUCTURE = frozenset(
    {"properties", "required", "items", "additional", "enum", "discriminator"}
    | {"all_of", "one_of", "any_of"}
)
_WITH_SCHEMAS = frozenset({"patternProperties", "prefixItems", "items"})
_EXCLUSIVE_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


class SchemaReader:
    """Reads the schemas of one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self._home = dialect.schemas_at
        self._prefix = dialect.schemas_prefix
        self._ref_has_siblings = not dialect.reference_hides_siblings

    def name_of(self, ref: str) -> str:
        """The name of the schema that `ref` leads to. For any other place, text with a `#`."""
        if ref.startswith(self._prefix) and ref.count("/") == len(self._home) + 1:
            name = ref[len(self._prefix) :]
            return from_pointer(ref)[-1] if "~" in name or "%" in name else name
        return ref if ref.startswith("#") else f"#!{ref}"

    def read(self, raw: Json, location: Location) -> Schema:
        """The Schema for the raw one at `location`. It never raises: validation reports faults."""
        if not isinstance(raw, dict):
            return Schema(location, keywords={"not": {}} if raw is False else {})
        facts: dict[str, Any] = {"location": location}
        keywords: dict[str, Json] = {}
        for key, value in raw.items():
            if key in ("description", "format") and type(value) is str:
                facts[key] = value
            elif not self._read_keyword(facts, key, value, location):
                keywords[key] = value
        if keywords:
            _settle_keywords(facts, keywords)
            facts["keywords"] = keywords
            if not _WITH_SCHEMAS.isdisjoint(keywords):
                self._read_inner_schemas(facts, keywords, location)
        if not _STRUCTURE.isdisjoint(facts):
            self._settle_structure(facts, location)
        if _is_raw_content(facts, keywords):
            facts["format"] = "binary"
        if facts.get("format") == INT_OR_STRING:
            facts["types"] = ("integer", "string")
        return Schema(**facts)

    def _read_keyword(self, facts: dict[str, Any], key: str, value: Json, at: Location) -> bool:
        """Put a keyword among the facts, unless it is unknown or malformed."""
        kind = type(value)
        if key == "type" and kind is str:
            facts["types"] = (value,)
            if value == "file":
                facts.update(types=("string",), format="binary")
        elif key == "$ref" and kind is str:
            facts["ref"] = self.name_of(value)
        elif key == "properties" and kind is dict:
            facts[key] = {name: self.read(each, (*at, key, name)) for name, each in value.items()}
        elif key == "items" and kind in (dict, bool):
            facts[key] = self.read(value, (*at, key))
        elif key == "required" and kind is list:
            facts[key] = tuple(dict.fromkeys(name for name in value if isinstance(name, str)))
        elif key == "additionalProperties" and kind in (dict, bool):
            facts["additional"] = (
                value if kind is bool else not value or self.read(value, (*at, key))
            )
        elif key in _FLAGS and kind is bool:
            facts[_FLAGS[key]] = value or facts.get(_FLAGS[key], False)
        elif key == "default":
            facts[key] = value
        elif key == "const" or (key == "enum" and kind is list and "enum" not in facts):
            values = [value] if key == "const" else value
            facts["enum"] = tuple(each for each in values if each is not None)
            if None in values:
                facts["nullable"] = True
        elif key == "type" and kind is list:
            names = {"null" if name is None else str(name) for name in value}
            facts["types"] = tuple(sorted(names - {"null"} or names))
            if "null" in names:
                facts["nullable"] = True
        elif key in _COMPOSITIONS and kind is list:
            parts = (self.read(part, (*at, key, index)) for index, part in enumerate(value))
            facts[_COMPOSITIONS[key]] = tuple(parts)
        elif key == "discriminator" and (name := value if kind is str else _tag_of(value)):
            mapping = {
                tag: self.name_of(target) if "#" in target else target
                for tag, target in mapping_at(value, "mapping").items()
                if isinstance(target, str)
            }
            facts[key] = Discriminator(name, mapping)
        else:
            return False
        return True

    def _read_inner_schemas(self, facts: dict[str, Any], raw: Json, at: Location) -> None:
        patterns = mapping_at(raw, "patternProperties")
        facts["by_pattern"] = {
            key: self.read(each, (*at, "patternProperties", key)) for key, each in patterns.items()
        }
        key = "prefixItems" if "prefixItems" in raw else "items"
        items = enumerate(list_at(raw, key))
        facts["by_position"] = tuple(self.read(each, (*at, key, index)) for index, each in items)
        if "additionalItems" in raw:
            facts["additional_items"] = self.read(raw["additionalItems"], (*at, "additionalItems"))

    def _settle_structure(self, facts: dict[str, Any], location: Location) -> None:
        if "ref" in facts:
            if self._ref_has_siblings:
                facts["all_of"] = (Schema(location, facts.pop("ref")), *facts.get("all_of", ()))
            else:
                for key in _STRUCTURE:
                    facts.pop(key, None)
            return
        for key in ("one_of", "any_of"):
            if key in facts:
                _settle_choice(facts, key)
        present = _STRUCTURE.intersection(facts)
        if present in ({"all_of"}, {"one_of"}, {"any_of"}):
            (key,) = present
            if len(facts[key]) == 1:
                _unwrap(facts, facts.pop(key)[0])


def _is_raw_content(facts: dict[str, Any], keywords: dict[str, Json]) -> bool:
    """OpenAPI 3.1 spells a file as a string with a media type and no encoding."""
    if "contentMediaType" not in keywords or "contentEncoding" in keywords or "format" in facts:
        return False
    is_string = facts.get("types") == ("string",)
    return is_string and kind_of(str(keywords["contentMediaType"])) == "bytes"


def _tag_of(discriminator: Json) -> str:
    return text_at(discriminator, "propertyName")


def _settle_keywords(facts: dict[str, Any], keywords: dict[str, Json]) -> None:
    if keywords.get("x-kubernetes-int-or-string") is True:
        del keywords["x-kubernetes-int-or-string"]
        facts["format"] = INT_OR_STRING
    for exclusive, bound in _EXCLUSIVE_BOUNDS.items():
        is_flag = isinstance(keywords.get(exclusive), bool)
        if is_flag and keywords.pop(exclusive) and bound in keywords:
            keywords[exclusive] = keywords.pop(bound)


def _settle_choice(facts: dict[str, Any], key: str) -> None:
    """Read a null member as nullable, and members that are bare types as a list of types."""
    members = tuple(each for each in facts[key] if each.types != ("null",) and each.enum != ())
    if len(members) < len(facts[key]):
        facts["nullable"] = True
    facts[key] = members
    bare = all(each.types and each == Schema(each.location, types=each.types) for each in members)
    if members and bare:
        facts["types"] = tuple(sorted({name for each in facts.pop(key) for name in each.types}))


def _unwrap(facts: dict[str, Any], inner: Schema) -> None:
    """Stand for the only member of a composition. What the wrapper says comes first."""
    for key, value in inner._asdict().items():
        if key == "keywords":
            facts[key] = {**value, **facts.get(key, {})}
        elif key == "default":
            facts[key] = value if facts.get(key, ABSENT) is ABSENT else facts[key]
        elif key != "location" and not facts.get(key):
            facts[key] = value
    if inner.ref is None:
        facts["location"] = inner.location

"""A CRD's schema as an API server decodes it: which keywords it knows, and what they hold."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from specfix.document import Json, Location

Schema: TypeAlias = dict[str, Json]
"""Plain keywords, as a `Decoder` gives them. This is not `specfix.spec.Schema`."""

EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_KEYS = "x-kubernetes-list-map-keys"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"
PRESERVE = "x-kubernetes-preserve-unknown-fields"
RULES = "x-kubernetes-validations"
BRANCH_LISTS = ("allOf", "oneOf", "anyOf")


class CrdFault(NamedTuple):
    """Where and why an API server would refuse a CRD."""

    location: Location
    message: str


def is_number(value: Json) -> bool:
    """Whether a value is a JSON number. Python counts `true` as a number, and JSON does not."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_whole_number(value: Json) -> bool:
    """`1.0` counts, as kubectl sends it as `1`."""
    return is_number(value) and value % 1 == 0


def _is_list_of(value: Json, item_type: type) -> bool:
    if not isinstance(value, list):
        return False
    return all(item is None or isinstance(item, item_type) for item in value)


class _ValueType(NamedTuple):
    """What a keyword may hold."""

    wording: str
    fits: Callable[[Json], bool]
    is_absent_if_empty: bool = False
    """Whether Go cannot tell a false or empty value from a missing one."""


_ANYTHING = _ValueType("anything", lambda value: True)
_NUMBER = _ValueType("a number", is_number)
_COUNT = _ValueType("a whole number", _is_whole_number)
_TEXT = _ValueType("text", lambda value: isinstance(value, str))
_FLAG = _ValueType("true or false", lambda value: isinstance(value, bool))
_OBJECT = _ValueType("an object", lambda value: isinstance(value, dict))
_OBJECT_OR_FLAG = _ValueType(
    "an object, true or false", lambda value: isinstance(value, dict | bool)
)
_LIST = _ValueType("a list", lambda value: isinstance(value, list))
_OBJECTS = _ValueType("a list of objects", lambda value: _is_list_of(value, dict))
_NAMES = _ValueType("a list of names", lambda value: _is_list_of(value, str))


def _omit_empty(value_type: _ValueType) -> _ValueType:
    return value_type._replace(is_absent_if_empty=True)


_SCHEMA_KEYWORDS = {
    "$ref": _TEXT,
    "$schema": _omit_empty(_TEXT),
    "additionalItems": _ANYTHING,
    "additionalProperties": _OBJECT_OR_FLAG,
    "allOf": _omit_empty(_OBJECTS),
    "anyOf": _omit_empty(_OBJECTS),
    "default": _ANYTHING,
    "definitions": _omit_empty(_OBJECT),
    "dependencies": _OBJECT,
    "description": _omit_empty(_TEXT),
    "enum": _omit_empty(_LIST),
    "example": _ANYTHING,
    "exclusiveMaximum": _omit_empty(_FLAG),
    "exclusiveMinimum": _omit_empty(_FLAG),
    "externalDocs": _OBJECT,
    "format": _omit_empty(_TEXT),
    "id": _omit_empty(_TEXT),
    "items": _ANYTHING,
    "maxItems": _COUNT,
    "maxLength": _COUNT,
    "maxProperties": _COUNT,
    "maximum": _NUMBER,
    "minItems": _COUNT,
    "minLength": _COUNT,
    "minProperties": _COUNT,
    "minimum": _NUMBER,
    "multipleOf": _NUMBER,
    "not": _OBJECT,
    "nullable": _omit_empty(_FLAG),
    "oneOf": _omit_empty(_OBJECTS),
    "pattern": _omit_empty(_TEXT),
    "patternProperties": _omit_empty(_OBJECT),
    "properties": _omit_empty(_OBJECT),
    "required": _omit_empty(_NAMES),
    "title": _omit_empty(_TEXT),
    "type": _omit_empty(_TEXT),
    "uniqueItems": _omit_empty(_FLAG),
    EMBEDDED: _omit_empty(_FLAG),
    INT_OR_STRING: _omit_empty(_FLAG),
    LIST_KEYS: _omit_empty(_NAMES),
    LIST_TYPE: _TEXT,
    MAP_TYPE: _TEXT,
    PRESERVE: _FLAG,
    RULES: _omit_empty(_OBJECTS),
}
_RULE_KEYWORDS = {
    "fieldPath": _TEXT,
    "message": _TEXT,
    "messageExpression": _TEXT,
    "optionalOldSelf": _FLAG,
    "reason": _TEXT,
    "rule": _TEXT,
}
_EXTERNAL_DOCS_KEYWORDS = {"description": _TEXT, "url": _TEXT}
# The server decodes these, and then refuses them.
_UNSUPPORTED = frozenset(
    {"$ref", "$schema", "id", "additionalItems", "definitions", "dependencies", "patternProperties"}
)


class Decoder:
    """Keeps the keywords that are set and well formed, and adds to `faults` for the rest.

    The other rules read only the result, so they can trust its types. A false flag is dropped,
    except for PRESERVE, so `"nullable" in schema` means that it is true.

    A `strict` decoder refuses an unknown keyword, as kubectl asks the server to. Otherwise the
    server drops it and warns.
    """

    def __init__(self, faults: list[CrdFault], strict: bool) -> None:
        self._faults = faults
        self._strict = strict

    def schema(self, raw: Json, location: Location = ()) -> Schema:
        """Decode a schema, and all those within it."""
        if raw is None:
            return {}
        if not isinstance(raw, dict):
            self._refuse(location, "A schema must be an object.")
            return {}

        schema = {}
        for keyword, value in self._well_formed(raw, _SCHEMA_KEYWORDS, location).items():
            if keyword in _UNSUPPORTED:
                self._refuse(location, f"A CRD cannot use `{keyword}`.")
            elif keyword == "items" and not isinstance(value, dict):
                # The server refuses a list of schemas, and silently drops any other value.
                if isinstance(value, list) and value:
                    self._refuse(location, "`items` must be one schema, and not a list.")
            else:
                schema[keyword] = self._value(keyword, value, (*location, keyword))
        return schema

    def _value(self, keyword: str, value: Json, location: Location) -> Json:
        if keyword == "properties":
            return {name: self.schema(raw, (*location, name)) for name, raw in value.items()}
        if keyword in BRANCH_LISTS:
            return [self.schema(raw, (*location, index)) for index, raw in enumerate(value)]
        if keyword == "not":
            return self.schema(value, location)
        if keyword in ("items", "additionalProperties") and isinstance(value, dict):
            # The server has separate decoders for these two, which silently drop unknown keywords.
            return Decoder(self._faults, strict=False).schema(value, location)
        if keyword == RULES:
            rules = []
            for index, rule in enumerate(value):
                rules.append(self._well_formed(rule or {}, _RULE_KEYWORDS, (*location, index)))
            return rules
        if keyword == "externalDocs":
            return self._well_formed(value, _EXTERNAL_DOCS_KEYWORDS, location)
        if keyword in ("required", LIST_KEYS):
            # Go reads a null among strings as "".
            return [name or "" for name in value]
        return value

    def _well_formed(
        self, raw: Schema, known_keywords: dict[str, _ValueType], location: Location
    ) -> Schema:
        """Return the known keywords that are set to a value of the right type."""
        kept = {}
        for keyword, value in raw.items():
            value_type = known_keywords.get(keyword)
            if value_type is None:
                if self._strict:
                    self._refuse(location, f"A CRD cannot use `{keyword}`.")
            elif value is None:
                # Go reads a null as a missing value.
                continue
            elif not value_type.fits(value):
                self._refuse(location, f"`{keyword}` must be {value_type.wording}.")
            elif value_type.is_absent_if_empty and not value:
                continue
            else:
                kept[keyword] = value
        return kept

    def _refuse(self, location: Location, message: str) -> None:
        self._faults.append(CrdFault(location, message))

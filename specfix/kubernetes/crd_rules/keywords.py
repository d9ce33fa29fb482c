"""A CRD's schema as an API server decodes it: which keywords it knows, and what they hold."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from specfix.document import Json, Location

Schema: TypeAlias = dict[str, Json]
"""Plain keywords, as `decode` gives them. This is not `specfix.spec.Schema`."""
CrdFault: TypeAlias = tuple[Location, str]

EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_KEYS = "x-kubernetes-list-map-keys"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"
PRESERVE = "x-kubernetes-preserve-unknown-fields"
RULES = "x-kubernetes-validations"
BRANCH_LISTS = ("allOf", "oneOf", "anyOf")


def is_number(value: Json) -> bool:
    """Python counts `true` as a number, and JSON does not."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_whole(value: Json) -> bool:
    """`1.0` counts, as kubectl sends it as `1`."""
    return is_number(value) and value % 1 == 0


class _Kind(NamedTuple):
    wording: str
    fits: Callable[[Json], bool]


def _one(wording: str, *types: type) -> _Kind:
    return _Kind(wording, lambda value: isinstance(value, types))


def _several(wording: str, item: type) -> _Kind:
    def fits(value: Json) -> bool:
        return isinstance(value, list) and all(v is None or isinstance(v, item) for v in value)

    return _Kind(wording, fits)


_TEXTS = ("description", "format", "pattern", "title", "type", "id", "$schema")
_FLAGS = ("nullable", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_MAPS = ("properties", "patternProperties", "definitions")
_KINDS: dict[str, _Kind] = {
    **dict.fromkeys((*_TEXTS, "$ref", LIST_TYPE, MAP_TYPE), _one("text", str)),
    **dict.fromkeys((*_FLAGS, EMBEDDED, INT_OR_STRING, PRESERVE), _one("true or false", bool)),
    **dict.fromkeys(_COUNTS, _Kind("a whole number", _is_whole)),
    **dict.fromkeys(("minimum", "maximum", "multipleOf"), _Kind("a number", is_number)),
    **dict.fromkeys((*_MAPS, "not", "dependencies", "externalDocs"), _one("an object", dict)),
    **dict.fromkeys((*BRANCH_LISTS, RULES), _several("a list of objects", dict)),
    **dict.fromkeys(("required", LIST_KEYS), _several("a list of names", str)),
    **dict.fromkeys(("default", "example", "additionalItems", "items"), _one("anything", object)),
    "additionalProperties": _one("an object, true or false", dict, bool),
    "enum": _one("a list", list),
}
_UNSUPPORTED = frozenset(
    {"$ref", "$schema", "id", "additionalItems", "definitions", "dependencies", "patternProperties"}
)
# Go cannot tell these from absent when they are false or empty.
_ABSENT_IF_EMPTY = frozenset(
    {*_TEXTS, *_FLAGS, *_MAPS, *BRANCH_LISTS, EMBEDDED, INT_OR_STRING, LIST_KEYS, RULES}
    | {"enum", "required"}
)
_RULE_KINDS: dict[str, _Kind] = {
    **dict.fromkeys(
        ("rule", "message", "messageExpression", "reason", "fieldPath"), _one("text", str)
    ),
    "optionalOldSelf": _one("true or false", bool),
}
_DOCS_KINDS = dict.fromkeys(("description", "url"), _one("text", str))


def decode(raw: Json, location: Location, faults: list[CrdFault], strict: bool = True) -> Schema:
    """The keywords that are set and well formed, at every depth. Adds to `faults` for the rest.

    Other rules read only the result, so they can trust its types.
    """
    if not isinstance(raw, dict):
        if raw is not None:
            faults.append((location, "A schema must be an object."))
        return {}
    schema: Schema = {}
    for key, value in _well_formed(raw, _KINDS, location, faults, strict).items():
        at = (*location, key)
        if key in _ABSENT_IF_EMPTY and not value:
            continue
        if key in _UNSUPPORTED:
            faults.append((location, f"A CRD cannot use `{key}`."))
        elif key == "properties":
            schema[key] = {k: decode(v, (*at, k), faults, strict) for k, v in value.items()}
        elif key in BRANCH_LISTS:
            schema[key] = [decode(v, (*at, i), faults, strict) for i, v in enumerate(value)]
        elif key == "not":
            schema[key] = decode(value, at, faults, strict)
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            # These two have decoders of their own, which drop unknown keywords without a word.
            schema[key] = decode(value, at, faults, strict=False)
        elif key == "items":
            if isinstance(value, list) and value:
                faults.append((location, "`items` must be one schema, and not a list."))
        elif key == RULES:
            schema[key] = [
                _well_formed(rule or {}, _RULE_KINDS, (*at, index), faults, strict)
                for index, rule in enumerate(value)
            ]
        elif key == "externalDocs":
            schema[key] = _well_formed(value, _DOCS_KINDS, at, faults, strict)
        elif key in ("required", LIST_KEYS):
            schema[key] = [name or "" for name in value]
        else:
            schema[key] = value
    return schema


def _well_formed(
    raw: Schema, kinds: dict[str, _Kind], location: Location, faults: list[CrdFault], strict: bool
) -> Schema:
    kept = {}
    for key, value in raw.items():
        if key not in kinds:
            # kubectl asks for strict validation. Without it, a server drops the key and warns.
            if strict:
                faults.append((location, f"A CRD cannot use `{key}`."))
        elif value is None:
            continue
        elif kinds[key].fits(value):
            kept[key] = value
        else:
            faults.append((location, f"`{key}` must be {kinds[key].wording}."))
    return kept

"""A schema's assertions (keywords without subschemas), in a form that jsonschema-rs accepts."""

import json
from functools import lru_cache
from typing import NamedTuple

import jsonschema_rs

from specfix.document import Json, text_at
from specfix.spec.bounds import INTEGER_FORMATS, LOWER_BOUNDS, UPPER_BOUNDS
from specfix.spec.patterns import is_large
from specfix.spec.raw_schema import RawSchema

_ASSERTIONS = (
    "type",
    "enum",
    "const",
    "format",
    "pattern",
    "multipleOf",
    "uniqueItems",
    "required",
    *LOWER_BOUNDS,
    *UPPER_BOUNDS,
    "minContains",
    "maxContains",
    "dependentRequired",
)
_UNSUPPORTED = ("$dynamicRef", "$recursiveRef")
_NULL = {"type": "null"}


class Assertions(NamedTuple):
    """The assertions of one schema, split into usable and unusable keywords."""

    keywords: dict[str, Json]
    unapplied: list[str]
    """The keywords that are invalid, or that specfix cannot apply."""


def assertions_of(schema: RawSchema) -> Assertions:
    """Return a schema's assertions. An invalid keyword is set aside, and the others apply."""
    keywords: dict[str, Json] = {}
    unapplied = [keyword for keyword in _UNSUPPORTED if keyword in schema.keywords]

    integer_range = INTEGER_FORMATS.get(text_at(schema.keywords, "format"))
    if integer_range:
        keywords["minimum"] = integer_range[0]
        keywords["maximum"] = integer_range[-1]

    for keyword in _ASSERTIONS:
        if keyword not in schema.keywords:
            continue
        keyword_value = schema.keywords[keyword]
        if keyword == "required":
            # Specs often put `required: true` on a property, which demands nothing of its value.
            if isinstance(keyword_value, list):
                keywords[keyword] = list(dict.fromkeys(map(str, keyword_value)))
        elif is_valid_keyword(keyword, keyword_value):
            keywords[keyword] = plain(keyword_value)
        else:
            unapplied.append(keyword)
    return Assertions(keywords, unapplied)


def with_null_flag(converted: Json, schema: RawSchema) -> Json:
    """Return `converted`, extended to allow null if `schema` has a flag such as `nullable`."""
    if schema.is_nullable:
        return {"if": _NULL, "else": converted}
    if schema.null_flag and "enum" in converted:
        # The flag is set but has no effect, since the enum does not list null. A null must then
        # fail `enum` only, and not `type` too.
        return {"if": _NULL, "then": {"enum": converted["enum"]}, "else": converted}
    return converted


def is_valid_keyword(keyword: str, keyword_value: Json) -> bool:
    """Whether jsonschema-rs takes a schema with just this keyword."""
    # A large pattern counts as valid, since jsonschema-rs would take long to compile it. It never
    # has to: definitions.py and scalars.py take such a pattern out, and match it in Python.
    if keyword == "pattern" and isinstance(keyword_value, str) and is_large(keyword_value):
        return True
    return compiles(json.dumps({keyword: keyword_value}))


@lru_cache(maxsize=4096)
def compiles(schema_text: str) -> bool:
    """Whether jsonschema-rs takes a schema, which is given as JSON."""
    try:
        jsonschema_rs.Draft202012Validator(json.loads(schema_text))
    except ValueError:
        return False
    return True


def plain(value: Json) -> Json:
    """Return a copy made of built-in types, since jsonschema-rs rejects subclasses of numbers."""
    if type(value) in (str, int, bool):
        return value
    return json.loads(json.dumps(value))

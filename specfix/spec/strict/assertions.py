"""The keywords of one schema that hold no further schema, in a form that jsonschema-rs takes."""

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
    """A schema's own demands on a value."""

    keywords: dict[str, Json]
    unapplied: list[str]
    """The keywords that are invalid, or that specfix cannot apply."""


def assertions_of(schema: RawSchema) -> Assertions:
    """Each keyword is tried by itself, so that an invalid one does not spoil the others."""
    keywords: dict[str, Json] = {}
    unapplied = [keyword for keyword in _UNSUPPORTED if keyword in schema.keywords]

    integers = INTEGER_FORMATS.get(text_at(schema.keywords, "format"))
    if integers:
        keywords["minimum"] = integers[0]
        keywords["maximum"] = integers[-1]

    for keyword in _ASSERTIONS:
        if keyword not in schema.keywords:
            continue
        demand = schema.keywords[keyword]
        if keyword == "required":
            # Specs often put `required: true` on a property, which demands nothing of its value.
            if isinstance(demand, list):
                keywords[keyword] = list(dict.fromkeys(map(str, demand)))
        elif is_valid_keyword(keyword, demand):
            keywords[keyword] = plain(demand)
        else:
            unapplied.append(keyword)
    return Assertions(keywords, unapplied)


def with_null_flag(converted: Json, schema: RawSchema) -> Json:
    """A converted schema that also allows null, if the original has a flag for that."""
    if schema.is_nullable:
        return {"if": _NULL, "else": converted}
    if schema.null_flag and "enum" in converted:
        # The enum lacks the null. Only that is at fault, and not the type.
        return {"if": _NULL, "then": {"enum": converted["enum"]}, "else": converted}
    return converted


def is_valid_keyword(keyword: str, demand: Json) -> bool:
    """Whether jsonschema-rs takes a schema with just this keyword."""
    # A large pattern never reaches jsonschema-rs, which would take long to compile it.
    if keyword == "pattern" and isinstance(demand, str) and is_large(demand):
        return True
    return compiles(json.dumps({keyword: demand}))


@lru_cache(maxsize=4096)
def compiles(schema_text: str) -> bool:
    """Whether jsonschema-rs takes a schema, which is given as JSON."""
    try:
        jsonschema_rs.Draft202012Validator(json.loads(schema_text))
    except ValueError:
        return False
    return True


def plain(value: Json) -> Json:
    """A copy of built-in types. jsonschema-rs refuses a number that keeps its digits."""
    if type(value) in (str, int, bool):
        return value
    return json.loads(json.dumps(value))

"""What a generated setter or validator checks, told from the error messages in its code."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from typing import Any

from .schemas import Schema

# For example "length must be less than or equal to `63`".
_BOUND = re.compile(
    r"(?P<measure>length|number of items|value) (?:must be )?(?P<side>less|greater) than"
    r"(?P<or_equal> or equal to)? `(?P<limit>.+)`"
)
_PATTERN = re.compile(
    r"""
    (?: regular[ ]expression[ ]     # a validator's "must validate the regular expression /a/i"
      | pattern[a-z ]*`             # a setter's "must be a follow pattern or equal to `/a/i`"
    )
    /(?P<pattern>.*)/(?P<flags>[a-z]*)
    `?$
    """,
    re.VERBOSE | re.DOTALL,
)
_BOUND_KEYWORDS = {
    ("length", "less"): "maxLength",
    ("length", "greater"): "minLength",
    ("number of items", "less"): "maxItems",
    ("number of items", "greater"): "minItems",
    ("value", "less"): "maximum",
    ("value", "greater"): "minimum",
}
_EXCLUSIVE_FLAGS = {"maximum": "exclusiveMaximum", "minimum": "exclusiveMinimum"}


def messages_in(function: Any) -> list[str]:
    """Return the text constants of a function, except its docstring."""
    code = getattr(function, "__code__", None)
    if code is None:
        return []
    texts = [constant for constant in code.co_consts if isinstance(constant, str)]
    return [text for text in texts if text != function.__doc__]


def add_checks(schema: Schema, function: Any) -> None:
    """Add to a field's schema the enum, bounds and pattern that a function demands."""
    for message in messages_in(function):
        if "one of" in message or "subset of" in message:
            _add_enum(schema, function)
            continue
        pattern = _PATTERN.search(message)
        if pattern:
            _add_pattern(schema, pattern)
            continue
        bound = _BOUND.search(message)
        if bound:
            _add_bound(schema, bound)


def _add_enum(schema: Schema, function: Any) -> None:
    # For a list or a dict, the function checks what it holds.
    target = schema.get("items") or schema.get("additionalProperties") or schema
    if "$ref" in target:
        return
    values = _listed_values(function)
    if values:
        target["enum"] = values


def _add_pattern(schema: Schema, match: re.Match[str]) -> None:
    flags = "".join(flag for flag in match["flags"] if flag in "imsx")
    if flags:
        schema["pattern"] = f"(?{flags}){match['pattern']}"
    else:
        schema["pattern"] = match["pattern"]


def _add_bound(schema: Schema, match: re.Match[str]) -> None:
    try:
        limit = ast.literal_eval(match["limit"])
    except (ValueError, SyntaxError):
        return
    keyword = _BOUND_KEYWORDS[match["measure"], match["side"]]
    schema[keyword] = limit
    if keyword in _EXCLUSIVE_FLAGS and not match["or_equal"]:
        schema[_EXCLUSIVE_FLAGS[keyword]] = True


def _listed_values(function: Any) -> list[Any]:
    """Return the first list of constants in a function's source.

    The message has the values too, but generators quote them badly there.
    """
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        return []

    for node in ast.walk(tree):
        if not isinstance(node, ast.List | ast.Tuple | ast.Set):
            continue
        try:
            values = [ast.literal_eval(element) for element in node.elts]
        except ValueError:
            continue
        return [value for value in dict.fromkeys(values) if value is not None]
    return []

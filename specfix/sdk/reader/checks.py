"""What a generated setter or validator checks, told from the error messages in its code."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from contextlib import suppress
from typing import Any

_BOUND = re.compile(
    r"(length|number of items|value) (?:must be )?(less|greater) than( or equal to)? `(.+)`"
)
_PATTERN = re.compile(r"(?:regular expression |pattern[a-z ]*`)/(.*)/([a-z]*)`?$", re.DOTALL)
_SIZE_KEYWORDS = {"length": "Length", "number of items": "Items"}


def messages_in(function: Any) -> list[str]:
    """The text constants of a function, except its docstring."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    return [each for each in constants if isinstance(each, str) and each != function.__doc__]


def add_checks(schema: dict[str, Any], function: Any) -> None:
    """Add to a field's schema the enum, bounds and pattern that a function demands."""
    for message in messages_in(function):
        if "one of" in message or "subset of" in message:
            inner = schema.get("items") or schema.get("additionalProperties") or schema
            if "$ref" not in inner and (values := _listed_values(function)):
                inner["enum"] = values
        elif pattern := _PATTERN.search(message):
            flags = "".join(flag for flag in pattern[2] if flag in "imsx")
            schema["pattern"] = f"(?{flags}){pattern[1]}" if flags else pattern[1]
        elif bound := _BOUND.search(message):
            with suppress(ValueError, SyntaxError):
                schema.update(_bound(bound[1], bound[2], bool(bound[3]), bound[4]))


def _bound(measure: str, side: str, is_inclusive: bool, number: str) -> dict[str, Any]:
    end, limit = "max" if side == "less" else "min", ast.literal_eval(number)
    if measure in _SIZE_KEYWORDS:
        return {end + _SIZE_KEYWORDS[measure]: limit}
    exclusive = {} if is_inclusive else {f"exclusive{end.title()}imum": True}
    return {f"{end}imum": limit, **exclusive}


def _listed_values(function: Any) -> list[Any]:
    """The first list of constants in a function's source. The message's copy is badly quoted."""
    with suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
            if isinstance(node, ast.List | ast.Tuple | ast.Set):
                with suppress(ValueError):
                    values = map(ast.literal_eval, node.elts)
                    return list(dict.fromkeys(each for each in values if each is not None))
    return []

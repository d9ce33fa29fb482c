"""The defaults that an API server refuses in a CRD.

jsonschema is no judge of these: the server prunes, and reads types and patterns in its own way.
Where specfix cannot tell, a default passes.
"""

import re
from collections.abc import Iterator

from specfix.document import Json, Location, show, to_pointer
from specfix.document.limits import Allowance
from specfix.kubernetes.crd_rules.keywords import (
    EMBEDDED,
    INT_OR_STRING,
    PRESERVE,
    Schema,
    is_number,
)
from specfix.kubernetes.crd_rules.nodes import RESOURCE_FIELDS, Node
from specfix.kubernetes.crd_rules.patterns import pattern_fault
from specfix.spec.patterns import TooIntricate, has_pattern
from specfix.spec.validation import OUT_OF_TIME, TOO_INTRICATE

_PYTHON_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}
_SIZES = {str: "Length", list: "Items", dict: "Properties"}
# Flags, quoting, named classes, `{,n}` and operators within sets mean other things to Go.
_READ_DIFFERENTLY = re.compile(
    r"\(\?[^:]|\\[QpPx0-9<>]|\[:|\{[^0-9]|\{0[0-9]|\{[0-9,]*[^0-9,}]|&&|~~"
)


def default_faults(node: Node, allowance: Allowance) -> Iterator[str]:
    """Why a server would refuse this schema's default. Defaults share the `allowance`."""
    if "default" not in node.schema:
        return
    if node.in_resource_field and node.location[1] in RESOURCE_FIELDS:
        yield f"The resource's own `{node.location[1]}` cannot have a default."
    if node.in_metadata_map:
        yield "The values of a map in a resource's `metadata` cannot have a default."
    if node.in_map:
        # The server does not check the defaults that are within `additionalProperties`.
        return
    value = node.schema["default"]
    schema = {**node.schema, EMBEDDED: True} if node.is_resource else node.schema
    if not node.in_resource_field:
        for at in _pruned(value, schema, ()):
            yield f"The default has {to_pointer(at)}, which its schema does not declare."
    if allowance.is_spent:
        return
    try:
        with allowance.running():
            misfits = list(_misfits(value, schema, (), allowance))
    except TooIntricate:
        yield TOO_INTRICATE
    except TimeoutError:
        yield OUT_OF_TIME
    else:
        for at, reason in misfits:
            yield f"The default{f' at {to_pointer(at)}' if at else ''} {reason}."


def _pruned(value: Json, schema: Schema, at: Location, keeps: bool = False) -> Iterator[Location]:
    """The keys that a server would drop from a value. `keeps` spares the undeclared ones."""
    keeps = keeps or PRESERVE in schema
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _pruned(item, schema.get("items", {}), (*at, index), keeps)
    elif isinstance(value, dict):
        for name, item in value.items():
            if EMBEDDED in schema and name in RESOURCE_FIELDS:
                continue
            if name in schema.get("properties", ()) or "additionalProperties" in schema:
                yield from _pruned(item, _schema_of(name, schema), (*at, name))
            elif not keeps:
                yield (*at, name)


def _schema_of(name: str, schema: Schema) -> Schema:
    inner = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
    return inner if isinstance(inner, dict) else {}


def _misfits(
    value: Json, schema: Schema, at: Location, allowance: Allowance
) -> Iterator[tuple[Location, str]]:
    allowance.seconds_left()
    # The server does not hold the default of an int-or-string to either type.
    kind = "" if INT_OR_STRING in schema else schema.get("type", "")
    if not _may_have_type(value, kind, schema):
        yield at, f"must have the type {kind}"
        return
    if value is None:
        return
    yield from ((at, reason) for reason in _broken_limits(value, schema))
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _misfits(item, schema.get("items", {}), (*at, index), allowance)
    elif isinstance(value, dict):
        yield from ((at, reason) for reason in _wrong_names(value, schema))
        for name, item in value.items():
            yield from _misfits(item, _schema_of(name, schema), (*at, name), allowance)
    for branch in schema.get("allOf", ()):
        yield from _misfits(value, branch, at, allowance)
    for key in ("anyOf", "oneOf"):
        if key in schema and all(any(_misfits(value, b, at, allowance)) for b in schema[key]):
            yield at, f"fits no branch of `{key}`"


def _may_have_type(value: Json, kind: str, schema: Schema) -> bool:
    if value is None:
        return not kind or "nullable" in schema
    if kind == "integer" and isinstance(value, float):
        # The server allows for rounding.
        return min(value % 1, -value % 1) <= abs(value) * 1e-8
    if kind in ("integer", "number"):
        return is_number(value)
    # Where there is a format, the server lets any text or list pass for the type.
    is_let_pass = "format" in schema and isinstance(value, str | list)
    return is_let_pass or isinstance(value, _PYTHON_TYPES.get(kind, object))


def _wrong_names(value: dict[str, Json], schema: Schema) -> Iterator[str]:
    implied = ("apiVersion", "kind") if EMBEDDED in schema else ()
    for name in (*schema.get("required", ()), *implied):
        if name not in value:
            yield f"lacks the required {name!r}"
    if schema.get("additionalProperties") is False:
        yield from (f"cannot have {k!r}" for k in value if k not in schema.get("properties", ()))


def _broken_limits(value: Json, schema: Schema) -> Iterator[str]:
    if "enum" in schema and not any(_may_equal(value, each) for each in schema["enum"]):
        yield f"is not in the `enum`: it is {show(value)}"
    for kind, unit in _SIZES.items():
        if isinstance(value, kind):
            if len(value) < schema.get(f"min{unit}", 0):
                yield f"falls short of `min{unit}`"
            if len(value) > schema.get(f"max{unit}", len(value)):
                yield f"exceeds `max{unit}`"
    if is_number(value):
        low, high, step = map(schema.get, ("minimum", "maximum", "multipleOf"))
        if low is not None and (value <= low if "exclusiveMinimum" in schema else value < low):
            yield from _unless_rounded(value, low, "falls short of `minimum`")
        if high is not None and (value >= high if "exclusiveMaximum" in schema else value > high):
            yield from _unless_rounded(value, high, "exceeds `maximum`")
        if isinstance(value, int) and isinstance(step, int) and step and value % step:
            yield f"is no multiple of {step}"
    if isinstance(value, str) and _surely_differs(value, schema.get("pattern", "")):
        yield "does not match the `pattern`"


def _unless_rounded(value: float, limit: float, reason: str) -> Iterator[str]:
    """The server cuts the fraction off a limit before it compares a whole number with it."""
    if value % 1 or not limit % 1 or not value - 1 < limit < value + 1:
        yield reason


def _may_equal(value: Json, choice: Json) -> bool:
    """Go converts a number to the type of the choice first, so 1.5 is 1 and 65 is "A"."""
    if is_number(value) and isinstance(choice, str):
        return len(choice) == 1
    if isinstance(value, float) and is_number(choice):
        return bool(value - 1 < choice < value + 1 and not choice % 1) or value == choice
    return bool(value == choice)


def _surely_differs(text: str, pattern: str) -> bool:
    if not pattern or _READ_DIFFERENTLY.search(pattern) or pattern_fault(pattern) or "\v" in text:
        return False
    # To Go, spaces and the ends of words are those of ASCII.
    if not text.isascii() and re.search(r"\\[sSbB]", pattern):
        return False
    return not has_pattern(text, pattern)

"""The defaults that an API server refuses in a CRD.

A JSON Schema validator is no judge of these, since it refuses defaults that the server takes. The
server reads types, enums, limits and patterns in its own way, which the comments below describe.
Where specfix cannot tell, a default passes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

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
from specfix.spec.faults import OUT_OF_TIME, TOO_INTRICATE
from specfix.spec.patterns import TooIntricate, has_pattern

# The server takes a float for an integer if it is this close to one, relative to its size.
_INTEGER_TOLERANCE = 1e-8
_PYTHON_TYPES = {"object": dict, "array": list, "string": str, "boolean": bool}
# The syntax that means something else to Go than to the matcher of `has_pattern`.
_READ_DIFFERENTLY = re.compile(
    r"""\(\?[^:]                                 # flags
    |\\[QpPx0-9<>]                               # quoting, Unicode classes and numeric escapes
    |\[:                                         # named classes
    |\{[^0-9]|\{0[0-9]|\{[0-9,]*[^0-9,}]         # braces that Go takes as text, as in `{,3}`
    |&&|~~                                       # operators within sets
    """,
    re.VERBOSE,
)


class _Misfit(NamedTuple):
    """A part of a default that does not fit its schema."""

    location: Location
    reason: str
    """Worded to follow "The default"."""


def default_faults(node: Node, allowance: Allowance) -> Iterator[str]:
    """Yield why a server would refuse this schema's default. `allowance` limits the time."""
    if "default" not in node.schema:
        return
    if node.root_property in RESOURCE_FIELDS:
        yield f"The resource's own `{node.root_property}` cannot have a default."
    if node.in_metadata_map:
        yield "The values of a map in a resource's `metadata` cannot have a default."
    if node.in_map:
        # The server does not check the defaults that are within `additionalProperties`.
        return

    value = node.schema["default"]
    schema = node.schema
    if node.is_resource:
        # The root has `apiVersion`, `kind` and `metadata` just as an embedded resource does.
        schema = {**schema, EMBEDDED: True}
    # The server does not prune a default within a resource's `apiVersion`, `kind` or `metadata`.
    if not node.in_resource_field:
        for location in _pruned_keys(value, schema, ()):
            yield f"The default has {to_pointer(location)}, which its schema does not declare."
    if not allowance.is_spent:
        yield from _validation_faults(value, schema, allowance)


def _pruned_keys(
    value: Json, schema: Schema, location: Location, keeps_unknown: bool = False
) -> Iterator[Location]:
    """Yield the location of each key that a server would drop from a value."""
    if PRESERVE in schema:
        keeps_unknown = True

    if isinstance(value, list):
        item_schema = schema.get("items", {})
        for index, item in enumerate(value):
            yield from _pruned_keys(item, item_schema, (*location, index), keeps_unknown)
    elif isinstance(value, dict):
        for name, item in value.items():
            if EMBEDDED in schema and name in RESOURCE_FIELDS:
                continue
            if name in schema.get("properties", ()) or "additionalProperties" in schema:
                yield from _pruned_keys(item, _property_schema(name, schema), (*location, name))
            elif not keeps_unknown:
                yield (*location, name)


def _property_schema(name: str, schema: Schema) -> Schema:
    inner = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
    return inner if isinstance(inner, dict) else {}


def _validation_faults(value: Json, schema: Schema, allowance: Allowance) -> list[str]:
    try:
        with allowance.running():
            misfits = list(_misfits(value, schema, (), allowance))
    except TooIntricate:
        return [TOO_INTRICATE]
    except TimeoutError:
        return [OUT_OF_TIME]

    messages = []
    for misfit in misfits:
        if misfit.location:
            messages.append(f"The default at {to_pointer(misfit.location)} {misfit.reason}.")
        else:
            messages.append(f"The default {misfit.reason}.")
    return messages


def _misfits(
    value: Json, schema: Schema, location: Location, allowance: Allowance
) -> Iterator[_Misfit]:
    # This raises TimeoutError once the time is up.
    allowance.seconds_left()
    if not _may_have_type(value, schema):
        yield _Misfit(location, f"must have the type {schema['type']}")
        return
    if value is None:
        return

    for reason in _own_reasons(value, schema):
        yield _Misfit(location, reason)

    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _misfits(item, schema.get("items", {}), (*location, index), allowance)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _misfits(item, _property_schema(name, schema), (*location, name), allowance)

    for branch in schema.get("allOf", ()):
        yield from _misfits(value, branch, location, allowance)
    # `oneOf` is checked as `anyOf` is. A value passes wherever specfix cannot tell, so one that
    # fits two branches here may fit just one on the server.
    for keyword in ("anyOf", "oneOf"):
        if keyword in schema and not _may_fit_one_of(value, schema[keyword], allowance):
            yield _Misfit(location, f"fits no branch of `{keyword}`")


def _may_fit_one_of(value: Json, branches: list[Schema], allowance: Allowance) -> bool:
    for branch in branches:
        first_misfit = next(_misfits(value, branch, (), allowance), None)
        if first_misfit is None:
            return True
    return False


def _may_have_type(value: Json, schema: Schema) -> bool:
    # The server does not hold the default of an int-or-string to either type.
    if "type" not in schema or INT_OR_STRING in schema:
        return True
    if value is None:
        return "nullable" in schema

    type_name = schema["type"]
    if type_name == "integer" and isinstance(value, float):
        distance_from_whole = min(value % 1, -value % 1)
        return distance_from_whole <= abs(value) * _INTEGER_TOLERANCE
    if type_name in ("integer", "number"):
        return is_number(value)
    # Where there is a format, the server lets any text or list pass for the type.
    if "format" in schema and isinstance(value, str | list):
        return True
    return isinstance(value, _PYTHON_TYPES.get(type_name, object))


def _own_reasons(value: Json, schema: Schema) -> Iterator[str]:
    """Yield why a value of the right type does not fit, without a look at the values in it."""
    if "enum" in schema and not any(_may_equal(value, choice) for choice in schema["enum"]):
        yield f"is not in the `enum`: it is {show(value)}"

    if is_number(value):
        yield from _number_reasons(value, schema)
    elif isinstance(value, str):
        yield from _size_reasons(len(value), schema, "minLength", "maxLength")
        if _surely_lacks_pattern(value, schema.get("pattern", "")):
            yield "does not match the `pattern`"
    elif isinstance(value, list):
        yield from _size_reasons(len(value), schema, "minItems", "maxItems")
    elif isinstance(value, dict):
        yield from _size_reasons(len(value), schema, "minProperties", "maxProperties")
        yield from _key_reasons(value, schema)


def _size_reasons(size: int, schema: Schema, minimum: str, maximum: str) -> Iterator[str]:
    if minimum in schema and size < schema[minimum]:
        yield f"falls short of `{minimum}`"
    if maximum in schema and size > schema[maximum]:
        yield f"exceeds `{maximum}`"


def _key_reasons(value: dict[str, Json], schema: Schema) -> Iterator[str]:
    required = list(schema.get("required", ()))
    if EMBEDDED in schema:
        required += ["apiVersion", "kind"]
    for name in required:
        if name not in value:
            yield f"lacks the required {name!r}"

    if schema.get("additionalProperties") is False:
        for name in value:
            if name not in schema.get("properties", ()):
                yield f"cannot have {name!r}"


def _number_reasons(value: float, schema: Schema) -> Iterator[str]:
    minimum = schema.get("minimum")
    if minimum is not None and not _may_be_truncated_to(value, minimum):
        is_at_excluded_limit = value == minimum and "exclusiveMinimum" in schema
        if value < minimum or is_at_excluded_limit:
            yield "falls short of `minimum`"

    maximum = schema.get("maximum")
    if maximum is not None and not _may_be_truncated_to(value, maximum):
        is_at_excluded_limit = value == maximum and "exclusiveMaximum" in schema
        if value > maximum or is_at_excluded_limit:
            yield "exceeds `maximum`"

    # With fractions, the verdict would depend on how Go rounds.
    divisor = schema.get("multipleOf")
    are_integers = isinstance(value, int) and isinstance(divisor, int)
    if are_integers and divisor and value % divisor != 0:
        yield f"is no multiple of {divisor}"


def _may_be_truncated_to(whole: float, fractional: float) -> bool:
    """Whether Go may truncate `fractional`, and then find it equal to `whole`.

    Go truncates a limit that it compares with a whole number, and a value that it looks up in an
    enum of whole numbers.
    """
    if whole % 1 != 0 or fractional % 1 == 0:
        # Only a fraction is truncated, and only for a comparison with a whole number.
        return False
    return whole - 1 < fractional < whole + 1


def _may_equal(value: Json, choice: Json) -> bool:
    """Whether the server may find a value equal to an enum's choice.

    Go converts a number to the type of the choice first, so 1.5 equals 1 and 65 equals "A".
    """
    if is_number(value) and isinstance(choice, str):
        return len(choice) == 1
    if is_number(value) and is_number(choice) and _may_be_truncated_to(choice, value):
        return True
    return bool(value == choice)


def _surely_lacks_pattern(text: str, pattern: str) -> bool:
    if not pattern or _READ_DIFFERENTLY.search(pattern) or pattern_fault(pattern):
        return False
    # To Go, spaces and the ends of words are those of ASCII, and a vertical tab is no space.
    if "\v" in text or (not text.isascii() and re.search(r"\\[sSbB]", pattern)):
        return False
    return not has_pattern(text, pattern)

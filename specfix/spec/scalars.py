"""The shapes of strings, numbers and booleans."""

from specfix.document import Json
from specfix.spec.kubernetes import is_go_type
from specfix.spec.model import Schema
from specfix.spec.shapes import NULL, Scalar, Shape, either, is_of_type

SCALAR_TYPES = ("string", "integer", "number", "boolean", "null")
_BARE_SCALARS: dict[tuple[str, ...], Scalar] = {(name,): Scalar(name) for name in SCALAR_TYPES}


def scalar_shape(schema: Schema, owner: str) -> Shape | None:
    """Returns the shape of a schema that has one scalar type, and None for any other schema.

    Most schemas are scalars, so this is the fast path. `owner` is the enclosing named schema.
    """
    scalar = _BARE_SCALARS.get(schema.types)
    if scalar is None or schema.ref is not None:
        return None
    if schema.all_of or schema.one_of or schema.any_of:
        return None

    if schema.enum or schema.format:
        scalar = scalar_of_type(scalar.type, schema, owner)
    if schema.nullable:
        return either(scalar, NULL)
    return scalar


def scalar_of_type(type_name: str, schema: Schema, owner: str) -> Scalar:
    """Returns the shape of those values of a schema that have one scalar type."""
    enum: tuple[Json, ...] = ()
    if schema.enum:
        enum = tuple(value for value in schema.enum if is_of_type(value, type_name))
    if enum and type_name == "string" and "" not in enum and is_go_type(owner):
        # Go sends an unset string as "", whatever the enum says.
        enum += ("",)

    # Only a string's format and `decimal` are kept. Others, like `int32`, do not matter to Python.
    is_decimal = type_name == "number" and schema.format == "decimal"
    if type_name == "string" or is_decimal:
        return Scalar(type_name, schema.format, enum or None)
    return Scalar(type_name, None, enum or None)

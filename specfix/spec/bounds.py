"""The keywords and formats that bound a number or a size."""

LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
BOUNDS = frozenset(LOWER_BOUNDS + UPPER_BOUNDS)

INTEGER_FORMATS = {
    "int32": range(-(2**31), 2**31),
    "int64": range(-(2**63), 2**63),
}

"""The support code of a generated package. specfix copies it in, as `_runtime`."""

# The name of the generated package, which may lie within another.
PACKAGE = __name__.rpartition(".")[0]

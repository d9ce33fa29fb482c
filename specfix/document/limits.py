"""Bounds on input, far above real use. docs/limits.md explains them."""

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 200
MAX_ALIAS_NODES = 1_000_000
MAX_REFERENCE_CHAIN = 100
MAX_FILES = 2_000
MAX_OVERLAY_NODES = 5_000_000
MAX_PATTERN_SECONDS = 2

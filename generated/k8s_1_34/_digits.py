"""Whether this package's spec has decimal numbers, which must keep every digit."""

KEEPS_DIGITS = False

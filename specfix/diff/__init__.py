"""Finds the differences between two specs, by meaning and not by text.

`compare.compare_specs` returns them as `Change`s, which only state facts. The table in `rules`
gives each change a level, such as "breaking". Schemas are compared keyword by keyword, and the
result is then checked against what `proofs` can show about the values that they allow.
"""

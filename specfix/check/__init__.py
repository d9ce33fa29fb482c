"""Checks real payloads against a spec, and suggests overlay actions where the two disagree.

A `Sample` is one value to check, from a payload file, a recording or a spec's examples. A `Judge`
returns a `Finding` for each fault in a sample, and a `Suggester` turns findings into fixes.
"""

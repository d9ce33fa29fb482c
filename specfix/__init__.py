"""Correct an upstream OpenAPI spec with overlays, and regenerate Python models from it.

`specfix.api` is the public Python API. Every other module is private.
"""

__version__ = "0.2.0"

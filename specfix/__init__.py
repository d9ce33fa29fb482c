"""Correct an upstream OpenAPI spec with overlays, and regenerate Python models from it."""

__version__ = "0.2.0"

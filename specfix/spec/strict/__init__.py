"""Strict validation of values, by the exact rules of JSON Schema. jsonschema-rs decides."""

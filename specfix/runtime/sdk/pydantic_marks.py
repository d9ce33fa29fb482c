"""The mark that a corrected field carries in its metadata."""

from __future__ import annotations

from typing import Any

from pydantic_core import core_schema

from .correction import Correction
from .pydantic_annotations import models_in


class Corrected:
    """Field metadata that extends the field's core schema as a correction says."""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        schema = handler(source)
        if self.correction.changes_values:
            # This validator does nothing. It is only there to carry the serializer.
            schema = core_schema.no_info_after_validator_function(
                lambda value: value,
                schema,
                serialization=self._serializer(source, schema),
            )
        if self.correction.takes_none:
            schema = core_schema.nullable_schema(schema)
        return schema

    def _serializer(self, annotation: Any, stock_schema: Any) -> Any:
        """Return a serializer that also writes values of the newly allowed types.

        Values of the SDK's own type are still written as the SDK writes them.
        """
        if self.correction.also is None:
            # The SDK's type is replaced or absent, so no value is written its way.
            return _serializer_by(core_schema.any_schema())

        models = models_in(annotation)
        if not models:
            members = [stock_schema, core_schema.any_schema()]
            return _serializer_by(core_schema.union_schema(members))

        # The union above will not do for models: its `any` would also write the extra
        # fields of a subclass, which the SDK leaves out.
        def write_models(value: Any, write: Any) -> Any:
            if _holds_only_models(value, stock_schema, models):
                return write(value)
            return value

        return core_schema.wrap_serializer_function_ser_schema(
            write_models, schema=stock_schema
        )


def is_marked(model: Any, name: str, correction: Correction) -> bool:
    """Whether a field has a correction. One that a subclass declares anew has none."""
    field = model.model_fields.get(name)
    if field is None:
        return False
    for mark in field.metadata:
        if isinstance(mark, Corrected) and mark.correction == correction:
            return True
    return False


def _serializer_by(schema: Any) -> Any:
    """Return a serializer that writes a value as a core schema says."""
    return core_schema.wrap_serializer_function_ser_schema(
        lambda value, write: write(value), schema=schema
    )


def _holds_only_models(value: Any, schema: Any, models: tuple[type, ...]) -> bool:
    """Whether a value is just the SDK's models, in the list or dict that it expects."""
    if value is None:
        return True

    kind = schema["type"]
    if kind in ("list", "dict"):
        item_schema = schema.get("items_schema") or schema.get("values_schema")
        if item_schema is None or type(value).__name__ != kind:
            return False
        items = value.values() if kind == "dict" else value
        return all(_holds_only_models(item, item_schema, models) for item in items)

    wraps_a_schema = kind.startswith("function-") and "schema" in schema
    if kind == "nullable" or wraps_a_schema:
        return _holds_only_models(value, schema["schema"], models)
    return isinstance(value, models)

"""The mark that a corrected field carries in its metadata."""

from __future__ import annotations

from typing import Any

from pydantic_core import core_schema

from .correction import Correction
from .rebuilding import models_in


class Corrected:
    """Lets a field hold and write what its correction allows."""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        schema = handler(source)
        if self.correction.changes_values:
            schema = core_schema.no_info_after_validator_function(
                lambda value: value, schema, serialization=self._writer(source, schema)
            )
        takes_none = self.correction.takes_none
        return core_schema.nullable_schema(schema) if takes_none else schema

    def _writer(self, annotation: Any, stock: Any) -> Any:
        """The SDK writes values of its own type. Others are written as they are."""
        wrap = core_schema.wrap_serializer_function_ser_schema
        if self.correction.also is None:
            return wrap(
                lambda value, write: write(value), schema=core_schema.any_schema()
            )
        if not (models := models_in(annotation)):
            either = core_schema.union_schema([stock, core_schema.any_schema()])
            return wrap(lambda value, write: write(value), schema=either)

        # In a union with `any`, a subclass would be written with its own fields too.
        def write_models(value: Any, write: Any) -> Any:
            return write(value) if _is_stock(value, stock, models) else value

        return wrap(write_models, schema=stock)


def is_marked(model: Any, name: str, correction: Correction) -> bool:
    """False for a subclass that declares the name anew. That is left as it is."""
    marks = getattr(model.model_fields.get(name), "metadata", ())
    return any(isinstance(m, Corrected) and m.correction == correction for m in marks)


def _is_stock(value: Any, schema: Any, models: tuple[type, ...]) -> bool:
    """Whether a value is just the SDK's models, in the list or dict that it expects."""
    kind = schema["type"]
    if value is None:
        return True
    if kind == "list" or kind == "dict":
        inner = schema.get("items_schema") or schema.get("values_schema")
        items = value.values() if isinstance(value, dict) else value
        is_so = type(value).__name__ == kind and inner is not None
        return is_so and all(_is_stock(item, inner, models) for item in items)
    if kind == "nullable" or (kind.startswith("function-") and "schema" in schema):
        return _is_stock(value, schema["schema"], models)
    return isinstance(value, models)

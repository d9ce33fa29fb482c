"""Checking a default against its schema, within a time limit.

jsonschema matches patterns with `re`, which can backtrack for ever, and follows a reference again
each time that it meets it. So the keywords that can take long are replaced by bounded ones.
"""

from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import ValidationError
from jsonschema.validators import extend

from specfix.document import Json, canonical
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance, refuse_vast_pattern


def bounded_check(stock_check: Any) -> Any:
    """openapi-spec-validator's check of defaults, made to raise TimeoutError at the limit."""
    keywords = _BoundedKeywords(stock_check.value_validator_cls)

    def call(self: Any, schema: Any, value: Json) -> Any:
        with keywords.allowance.running():
            return list(stock_check.__call__(self, schema, value))

    members = {"value_validator_cls": keywords.validator_class(), "__call__": call}
    return type(stock_check.__name__, (stock_check,), members)


class _BoundedKeywords:
    def __init__(self, stock: Any) -> None:
        self.stock = stock
        self.allowance = Allowance(MAX_PATTERN_SECONDS)

    def validator_class(self) -> Any:
        replacements = {
            "pattern": self.pattern,
            "patternProperties": self.pattern_properties,
            "additionalProperties": self.additional_properties,
            "uniqueItems": _unique_items,
            # These two search the schema by themselves, where no limit reaches.
            "unevaluatedProperties": lambda *_: (),
            "unevaluatedItems": lambda *_: (),
        }
        known = {key: each for key, each in replacements.items() if key in self.stock.VALIDATORS}
        bounded = extend(self.stock, known)  # type: ignore[no-untyped-call]
        stock_evolve = bounded.evolve

        def evolve(validator: Any, **changes: Any) -> Any:
            """jsonschema calls this for each subschema that it enters."""
            self.allowance.seconds_left()
            if isinstance(schema := changes.get("schema"), dict) and "$schema" in schema:
                # jsonschema would switch to that dialect's own, unbounded keywords.
                changes["schema"] = {key: schema[key] for key in schema if key != "$schema"}
            return stock_evolve(validator, **changes)

        bounded.evolve = evolve
        return bounded

    def matches(self, pattern: str, text: str) -> bool:
        refuse_vast_pattern(pattern)
        return regex.search(pattern, text, timeout=self.allowance.seconds_left()) is not None

    def pattern(self, _: Any, pattern: str, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, str) and not self.matches(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    def pattern_properties(
        self, validator: Any, patterns: Json, value: Json, schema: Json
    ) -> Iterator[Any]:
        for key in value if isinstance(value, dict) else ():
            for pattern, inner in patterns.items():
                if self.matches(pattern, key):
                    yield from validator.descend(value[key], inner, path=key)

    def additional_properties(self, validator: Any, inner: Json, value: Json, schema: Json) -> Any:
        if isinstance(value, dict) and (patterns := schema.get("patternProperties")):
            value = {
                k: v for k, v in value.items() if not any(self.matches(p, k) for p in patterns)
            }
            schema = {**schema, "patternProperties": {}}
        return self.stock.VALIDATORS["additionalProperties"](validator, inner, value, schema)


def _unique_items(_: Any, is_asked: bool, value: Json, schema: Json) -> Iterator[Any]:
    """jsonschema's own compares each object with every other."""
    if is_asked and isinstance(value, list) and len(set(map(canonical, value))) < len(value):
        yield ValidationError("The value has non-unique elements")

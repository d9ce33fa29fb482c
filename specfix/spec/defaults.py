"""Checking a default against its schema, within a time limit.

jsonschema matches patterns with `re`, which can backtrack for ever, and follows a reference again
each time that it meets it. So the keywords that can take long are replaced by bounded ones.
"Stock" means a library's own class or function, before that replacement.
"""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend

from specfix.document import Json, canonical, mapping_at
from specfix.document.limits import MAX_PATTERN_SECONDS, Allowance
from specfix.spec.patterns import has_pattern

_MAX_CHOICES_SHOWN = 100


def bounded_check(stock_check: Any) -> Any:
    """Return a subclass of openapi-spec-validator's check of defaults, with a time limit.

    It stops at a default's first fault. It raises TooIntricate for a pattern that is too slow, and
    TimeoutError at the limit.
    """
    keywords = _BoundedKeywords(stock_check.value_validator_cls)

    def call(self: Any, schema: Any, value: Json) -> Any:
        keywords.first_errors.clear()
        with keywords.allowance.running():
            return list(islice(stock_check.__call__(self, schema, value), 1))

    members = {"value_validator_cls": keywords.validator_class(), "__call__": call}
    return type(stock_check.__name__, (stock_check,), members)


class _BoundedKeywords:
    """Replacements for jsonschema's keyword functions, with the same arguments.

    The arguments are the validator, the keyword's value, the instance and the schema.
    """

    def __init__(self, stock: Any) -> None:
        self.stock = stock
        self.allowance = Allowance(MAX_PATTERN_SECONDS)
        self.first_errors: dict[tuple[str, int], tuple[Json, list[Any]]] = {}
        """By reference and `id(value)`: the value, kept so that the id is not reused, and a list
        with its first error, if it has one."""
        self._enums: dict[int, set[Hashable]] = {}

    def validator_class(self) -> Any:
        replacements = {
            "$ref": self.reference,
            "enum": self.enum,
            "pattern": self.pattern,
            "patternProperties": self.pattern_properties,
            "additionalProperties": self.additional_properties,
            "uniqueItems": _unique_items,
            # These two are not checked: jsonschema walks the schema for them with code of its own,
            # which the time limit cannot stop.
            "unevaluatedProperties": lambda *_: (),
            "unevaluatedItems": lambda *_: (),
        }
        known = {key: replacements[key] for key in replacements.keys() & self.stock.VALIDATORS}
        bounded = extend(self.stock, known)  # type: ignore[no-untyped-call]
        stock_evolve = bounded.evolve

        def evolve(validator: Any, **changes: Any) -> Any:
            """jsonschema calls this for each subschema that it enters."""
            self._raise_if_out_of_time()
            schema = changes.get("schema")
            if isinstance(schema, dict) and "$schema" in schema:
                # jsonschema would switch to that dialect's own, unbounded keywords.
                changes["schema"] = {key: schema[key] for key in schema if key != "$schema"}
            return stock_evolve(validator, **changes)

        bounded.evolve = evolve
        return bounded

    def _raise_if_out_of_time(self) -> None:
        # This call raises TimeoutError once the time is up.
        self.allowance.seconds_left()

    def reference(self, validator: Any, ref: str, value: Json, schema: Json) -> list[Any]:
        """Try a value against a schema once, however many references lead there."""
        key = ref, id(value)
        if key not in self.first_errors:
            errors = self.stock.VALIDATORS["$ref"](validator, ref, value, schema)
            self.first_errors[key] = value, list(islice(errors, 1))
        # jsonschema writes its path into an error, so each caller gets a new one.
        _value, errors = self.first_errors[key]
        return [ValidationError(error.message, instance=error.instance) for error in errors]

    def enum(self, _: Any, choices: Json, value: Json, schema: Json) -> Iterator[Any]:
        if id(choices) not in self._enums:
            self._enums[id(choices)] = set(map(canonical, choices))
        if canonical(value) not in self._enums[id(choices)]:
            yield ValidationError(f"{value!r} is not one of {choices[:_MAX_CHOICES_SHOWN]!r}")

    def matches(self, pattern: str, text: str) -> bool:
        self._raise_if_out_of_time()
        return has_pattern(text, pattern)

    def pattern(self, _: Any, pattern: str, value: Json, schema: Json) -> Iterator[Any]:
        if isinstance(value, str) and not self.matches(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    def pattern_properties(
        self, validator: Any, patterns: Json, value: Json, schema: Json
    ) -> Iterator[Any]:
        for key in mapping_at(value):
            for pattern, inner in patterns.items():
                if self.matches(pattern, key):
                    yield from validator.descend(value[key], inner, path=key)

    def additional_properties(self, validator: Any, inner: Json, value: Json, schema: Json) -> Any:
        patterns = schema.get("patternProperties")
        if isinstance(value, dict) and patterns:
            # jsonschema would match the patterns itself, so it gets only the keys that are left.
            others = {}
            for key, item in value.items():
                if not any(self.matches(pattern, key) for pattern in patterns):
                    others[key] = item
            value = others
            schema = dict(schema)
            del schema["patternProperties"]
        return self.stock.VALIDATORS["additionalProperties"](validator, inner, value, schema)


def _unique_items(_: Any, must_be_unique: bool, value: Json, schema: Json) -> Iterator[Any]:
    """`uniqueItems` in linear time. jsonschema compares each object with every other."""
    if must_be_unique and isinstance(value, list) and len(set(map(canonical, value))) < len(value):
        yield ValidationError("The value has non-unique elements")

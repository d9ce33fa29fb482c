"""Validates one scalar, such as a null or an enum value, against a schema.

A pattern is "slow" unless it can be matched in linear time. Python matches those, within a limit.
"""

import json
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import jsonschema_rs

from specfix.document import Json
from specfix.spec.patterns import TooIntricate, has_pattern, is_linear
from specfix.spec.raw_schema import RawSchema
from specfix.spec.spec import Spec
from specfix.spec.strict.assertions import assertions_of, plain, with_null_flag

_MAX_REPEATED_SCHEMAS = 2_000
_CONDITIONS = ("not", "if", "then", "else")
_IGNORED_KEYWORDS = ("format", "required", "dependentRequired")

# Keyed by `id(raw schema)`. Each entry keeps its schema alive, so that the id is not reused.
_VALIDATORS: WeakKeyDictionary[Spec, dict[int, tuple[Any, Json]]] = WeakKeyDictionary()


def fits(value: Json, schema: RawSchema) -> bool:
    """Whether a value that is neither a list nor an object is valid.

    Formats of text are not checked. Raises TooIntricate if the answer would take too long.
    """
    validators = _VALIDATORS.setdefault(schema.spec, {})
    if id(schema.raw) not in validators:
        validators[id(schema.raw)] = _validator_for(schema), schema.raw
    validator, _ = validators[id(schema.raw)]
    if validator is None:
        raise TooIntricate
    if isinstance(value, str):
        # jsonschema-rs rejects a string with a lone surrogate.
        value = value.encode(errors="replace").decode()
    return bool(validator.is_valid(plain(value)))


def _validator_for(schema: RawSchema) -> Any:
    """Return a validator, or None if the inlined schema is too large or too deep to compile."""
    inliner = _Inliner()
    try:
        converted = inliner.convert(schema)
        return _compile(json.dumps(converted), frozenset(inliner.slow_patterns))
    except (TooIntricate, ValueError):
        return None


@lru_cache(maxsize=1024)
def _compile(schema_text: str, slow_patterns: frozenset[str]) -> Any:
    formats: dict[str, Any] = {}
    for pattern in slow_patterns:
        formats[_format_for(pattern)] = partial(has_pattern, pattern=pattern)
    return jsonschema_rs.Draft202012Validator(
        json.loads(schema_text), validate_formats=True, formats=formats
    )


def _format_for(slow_pattern: str) -> str:
    """A slow pattern becomes a format, since jsonschema-rs calls back into Python for those."""
    return f"pattern {slow_pattern}"


class _Inliner:
    """Inlines the subschemas that apply to a value itself, and drops `properties` and `items`."""

    def __init__(self) -> None:
        self.slow_patterns: set[str] = set()
        self._seen: set[int] = set()
        self._in_progress: set[int] = set()
        self._repeats = 0

    def convert(self, schema: RawSchema) -> Json:
        if not isinstance(schema.raw, dict):
            # The schema `false` allows nothing. `true`, or a malformed schema, allows everything.
            return schema.raw is not False
        identity = id(schema.raw)
        if identity in self._in_progress:
            # A cyclic reference adds no constraint.
            return True
        if identity in self._seen:
            self._repeats += 1
            if self._repeats > _MAX_REPEATED_SCHEMAS:
                raise TooIntricate
        self._seen.add(identity)

        self._in_progress.add(identity)
        converted = self._assertions(schema) | self._applicators(schema)
        self._in_progress.remove(identity)
        return with_null_flag(converted, schema)

    def _assertions(self, schema: RawSchema) -> dict[str, Json]:
        keywords = assertions_of(schema).keywords
        for keyword in _IGNORED_KEYWORDS:
            keywords.pop(keyword, None)
        if "pattern" in keywords and not is_linear(keywords["pattern"]):
            pattern = keywords.pop("pattern")
            self.slow_patterns.add(pattern)
            keywords["format"] = _format_for(pattern)
        return keywords

    def _applicators(self, schema: RawSchema) -> dict[str, Json]:
        parts = [self.convert(part) for part in self._parts_of(schema)]
        for keyword in ("oneOf", "anyOf"):
            members = [self.convert(member) for member in schema.members(keyword)]
            if members and schema.is_exclusive(keyword):
                parts.append({"oneOf": members})
            elif members:
                parts.append({"anyOf": members})

        applicators: dict[str, Json] = {}
        if parts:
            applicators["allOf"] = parts
        for keyword in _CONDITIONS:
            if keyword in schema.keywords:
                applicators[keyword] = self.convert(schema.inner(keyword))
        return applicators

    def _parts_of(self, schema: RawSchema) -> list[RawSchema]:
        parts = schema.members("allOf")
        target = schema.target()
        if target is not None:
            parts.append(target)
        return parts

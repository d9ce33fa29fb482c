"""All of openapi-spec-validator's checks, made quick and bounded in time, with faults located.

The library has a class for each check. This module extends some of them, and runs them over
`LibraryPath`s. tests/spec/test_validation.py compares the verdicts with the stock library's.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

import jsonschema_rs
import openapi_spec_validator as library
from jsonschema import Draft3Validator
from openapi_schema_validator import OAS30Validator
from openapi_schema_validator._specifications import REGISTRY
from openapi_spec_validator import schemas
from openapi_spec_validator.validation.exceptions import OpenAPIValidationError
from openapi_spec_validator.validation.registries import KeywordValidatorRegistry

from specfix.document import Json, Location, to_pointer
from specfix.spec.defaults import bounded_check
from specfix.spec.dialects import OPENAPI_3_0, OPENAPI_3_1, OPENAPI_3_2, SWAGGER, Dialect
from specfix.spec.faults import INVALID_DEFAULT, OUT_OF_TIME, TOO_INTRICATE, Fault
from specfix.spec.library_paths import LibraryPath
from specfix.spec.patterns import TooIntricate
from specfix.spec.size import count_values
from specfix.spec.strict.assertions import plain

_Check: TypeAlias = Any
"""One of the library's classes, which has no type annotations that mypy could extend."""

_VALIDATORS: dict[Dialect, Any] = {
    SWAGGER: library.OpenAPIV2SpecValidator,
    OPENAPI_3_0: library.OpenAPIV30SpecValidator,
    OPENAPI_3_1: library.OpenAPIV31SpecValidator,
    OPENAPI_3_2: library.OpenAPIV32SpecValidator,
}
_META_SCHEMAS: dict[Dialect, Any] = {
    SWAGGER: schemas.schema_v2,
    OPENAPI_3_0: schemas.schema_v30,
    OPENAPI_3_1: schemas.schema_v31,
    OPENAPI_3_2: schemas.schema_v32,
}
_MAX_CHECKED_TWICE = 1_000
"""An invalid schema of up to this many values is checked again, to get the library's message."""
_MASK = "The value"
"""Stands in a message for the offending value, which can be megabytes long."""


def library_faults(root: Json, dialect: Dialect) -> list[Fault]:
    """Where and why openapi-spec-validator finds a spec invalid."""
    faults = _meta_schema_faults(root, dialect)

    checks = dict(_VALIDATORS[dialect].keyword_validators)
    checks["default"] = _giving_up_when_slow(bounded_check(checks["default"]), faults)
    checks["schema"] = _extend(checks["schema"], _collect_properties=_declared_properties)
    if dialect != SWAGGER:
        checks["schema"] = _with_rust_first(checks["schema"], dialect)
    for name in ("schema", "default", "operation", "parameters", "tags"):
        checks[name] = _recording_places(checks[name], faults, checks_defaults=name == "default")

    registry: Any = KeywordValidatorRegistry(checks)
    registry["schema"].visited_schema_ids = _Seen()
    registry["schema"].meta_checked_schema_ids = _Seen()
    registry["operation"].operation_ids_registry = _Seen()
    top = LibraryPath.at_root(root)
    # The checks are generators, which `list` runs. They add what they find to `faults`.
    if dialect == SWAGGER and "definitions" in top:
        # By itself, the library would check only the definitions that an operation reaches.
        registry["schema"].meta_checked_schema_ids = _Everything()
        list(registry["schemas"](top / "definitions"))
    list(registry["__root__"](top))
    return faults


def _meta_schema_faults(root: Json, dialect: Dialect) -> list[Fault]:
    try:
        errors = _errors(_meta_validator(dialect), root)
    except ValueError as cause:
        return [Fault((), f"The document is not JSON: {cause}.")]
    faults = []
    for error in errors:
        faults += _root_causes(error)
    return faults


@cache
def _meta_validator(dialect: Dialect) -> Any:
    meta_schema = dict(_META_SCHEMAS[dialect])
    return jsonschema_rs.validator_for(meta_schema, validate_formats=False, mask=_MASK)


def _errors(validator: Any, value: Json) -> list[Any]:
    try:
        return list(validator.iter_errors(value))
    except ValueError:
        # jsonschema-rs rejects subclasses of numbers, so it gets a copy without any.
        return list(validator.iter_errors(plain(value)))


def _root_causes(error: Any) -> list[Fault]:
    """Return the faults behind an error. For a `oneOf`, use the branch that came closest."""
    branches = []
    for branch in getattr(error.kind, "context", None) or ():
        # The meta-schema allows a `$ref` nearly everywhere, but that is seldom the branch meant.
        is_for_a_reference = any('"$ref" is a required' in cause.message for cause in branch)
        if branch and not is_for_a_reference:
            branches.append(branch)
    if not branches:
        return [Fault(tuple(error.instance_path), f"{error.message}.")]

    faults = []
    for cause in min(branches, key=_distance):
        faults += _root_causes(cause)
    return faults


def _distance(branch: list[Any]) -> tuple[int, int]:
    """How far a value is from a `oneOf` branch, given its errors. Few, deep errors mean close."""
    return len(branch), -max(len(cause.instance_path) for cause in branch)


def _extend(check: _Check, **methods: Any) -> _Check:
    """A subclass of a check, with some methods replaced."""
    return type(check.__name__, (check,), methods)


def _with_rust_first(check: _Check, dialect: Dialect) -> _Check:
    """Check a schema with jsonschema-rs (Rust), and in Python only if that finds a fault."""

    def validate_schema_meta(self: Any, schema: LibraryPath, value: Json) -> Any:
        """Return an error, or None if the schema is valid."""
        try:
            python_validator = _python_validator_for(self, schema, value, dialect)
            errors = _errors(_rust_meta_validator(python_validator), value)
        except ValueError:
            return check._validate_schema_meta(self, schema, value)
        if not errors:
            return None
        if count_values(value) <= _MAX_CHECKED_TWICE:
            return check._validate_schema_meta(self, schema, value)
        for error in errors:
            # A pattern that Rust's regex syntax refuses may still be valid ECMAScript.
            if getattr(error.kind, "format", None) != "regex":
                where = to_pointer(error.instance_path)
                return OpenAPIValidationError(f"{error.message} at {where}")
        return None

    return _extend(check, _validate_schema_meta=validate_schema_meta)


def _python_validator_for(check: Any, schema: LibraryPath, value: Json, dialect: Dialect) -> Any:
    """jsonschema's class for a schema's draft. Raises ValueError if jsonschema-rs lacks it."""
    if dialect == OPENAPI_3_0:
        return OAS30Validator
    draft = check._get_schema_dialect_id(schema, value)
    validator = check._get_validator_class_for_dialect(draft)
    if validator is None or validator is Draft3Validator:
        raise ValueError
    return validator


@cache
def _rust_meta_validator(python_validator: Any) -> Any:
    resources = [(url, REGISTRY.contents(url)) for url in REGISTRY if "//spec.openapis.org/" in url]
    return jsonschema_rs.validator_for(
        dict(python_validator.META_SCHEMA),
        validate_formats=True,
        registry=jsonschema_rs.Registry(resources),
        mask=_MASK,
    )


def _recording_places(check: _Check, faults: list[Fault], checks_defaults: bool) -> _Check:
    """Add a check's errors to `faults` with their place, since the library gives none."""

    def call(self: Any, *arguments: Any, **options: Any) -> tuple[()]:
        try:
            for error in check.__call__(self, *arguments, **options):
                # Patterns are ECMAScript's, and Python's `re` rejects valid ones such as \p{L}.
                if error.validator_value == "regex":
                    continue
                message = _wording(error)
                if checks_defaults:
                    message = f"{INVALID_DEFAULT}: {message}"
                faults.append(Fault(_location_among(arguments), message))
        except Exception:
            # The library raises on values of the wrong type, which the meta-schema has reported,
            # and on a default whose `allOf` leads back to itself, which is legal.
            pass
        return ()

    return _extend(check, __call__=call)


def _location_among(arguments: tuple[Any, ...]) -> Location:
    for argument in arguments:
        if isinstance(argument, LibraryPath):
            return argument.location
    return ()


def _wording(error: Any) -> str:
    message = str(error.message)
    if message.startswith("Required list"):
        return "`required` names a property that no part of the `allOf` has."
    if isinstance(error.instance, dict | list):
        message = message.replace(repr(error.instance), _MASK)
    return f"{message}."


def _giving_up_when_slow(check: _Check, faults: list[Fault]) -> _Check:
    """Report once that the time for defaults is up, and then pass over the others."""
    has_given_up = False

    def call(self: Any, schema: LibraryPath, value: Json) -> Iterator[Any]:
        nonlocal has_given_up
        if has_given_up:
            return
        try:
            yield from check.__call__(self, schema, value)
        except TooIntricate:
            faults.append(Fault(schema.location, TOO_INTRICATE))
        except TimeoutError:
            has_given_up = True
            faults.append(Fault(schema.location, OUT_OF_TIME))

    return _extend(check, __call__=call)


def _declared_properties(_: Any, schema: LibraryPath) -> set[str]:
    """Return the property names in a schema's parts. Unlike the library, visit each part once."""
    names: set[str] = set()
    seen = set()
    pending = [schema]
    while pending:
        part = pending.pop()
        if id(part.value) in seen:
            continue
        seen.add(id(part.value))
        names.update((part / "properties").keys())
        for keyword in ("allOf", "anyOf", "oneOf"):
            pending += part / keyword
        for keyword in ("items", "not"):
            if keyword in part:
                pending.append(part / keyword)
    return names


class _Seen(set[Any]):
    """A set in place of the library's lists of what it has visited, which are slow to search."""

    append = set.add


class _Everything:
    """A set that contains every schema, which makes the library skip its meta-schema check.

    Swagger's meta-schema has already covered the schemas.
    """

    def __contains__(self, item: object) -> bool:
        return True

"""openapi-spec-validator's checks, all of them, run over plain dicts.

The library spends most of its time on path objects, and follows references to any host or file.
This module hands its own keyword validators a lighter path that stays within the document.
tests/spec/test_validation.py compares the verdicts with those of the stock library.
"""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace
from typing import Any

import jsonschema_rs
import openapi_spec_validator as library
from jsonschema import Draft3Validator
from openapi_schema_validator import OAS30Validator
from openapi_schema_validator._specifications import REGISTRY
from openapi_spec_validator import schemas
from openapi_spec_validator.validation.exceptions import OpenAPIValidationError
from openapi_spec_validator.validation.registries import KeywordValidatorRegistry
from referencing import Registry
from referencing.jsonschema import DRAFT4

from specfix.document import ABSENT, Json, Location, from_pointer, to_pointer, value_at
from specfix.document.limits import MAX_REFERENCE_CHAIN
from specfix.spec.defaults import bounded_check
from specfix.spec.dialects import OPENAPI_3_0, SWAGGER, Dialect
from specfix.spec.patterns import TooIntricate
from specfix.spec.size import count_values
from specfix.spec.validation import OUT_OF_TIME, TOO_INTRICATE

_VERSIONS: dict[str, tuple[Any, Any]] = {
    "2.0": (library.OpenAPIV2SpecValidator, schemas.schema_v2),
    "3.0": (library.OpenAPIV30SpecValidator, schemas.schema_v30),
    "3.1": (library.OpenAPIV31SpecValidator, schemas.schema_v31),
    "3.2": (library.OpenAPIV32SpecValidator, schemas.schema_v32),
}
_MAX_CHECKED_TWICE = 1_000
"""For a larger schema, Python takes too long to put Rust's finding in its own words."""
_LOCATING_CHECKS = ("schema", "default", "operation", "parameters", "tags")


def library_faults(root: Json, dialect: Dialect) -> Iterator[tuple[Location, str]]:
    """Where and why openapi-spec-validator finds a spec invalid."""
    try:
        for error in _errors(_meta_validator(dialect), root):
            yield from _root_causes(error)
    except ValueError as error:
        yield (), f"The document is not JSON: {error}."
    faults: list[tuple[Location, str]] = []
    checks = dict(_VERSIONS[dialect.name][0].keyword_validators)
    checks["default"] = _until_too_slow(bounded_check(checks["default"]), faults)
    checks["schema"] = type("Schema", (checks["schema"],), {"_collect_properties": _properties})
    if dialect != SWAGGER:
        checks["schema"] = _sieved(checks["schema"], dialect)
    for name in _LOCATING_CHECKS:
        lead = "The default does not fit its schema: " if name == "default" else ""
        checks[name] = _locating(checks[name], lead, faults)
    registry: Any = KeywordValidatorRegistry(checks)
    registry["schema"].visited_schema_ids = _Seen()
    registry["schema"].meta_checked_schema_ids = _Seen()
    registry["operation"].operation_ids_registry = _Seen()
    top = _Path(_Document(root), (), root)
    # The library leaves out Swagger's `definitions`, unless an operation reaches them.
    if dialect == SWAGGER and "definitions" in top:
        registry["schema"].meta_checked_schema_ids = _Everything()
        list(registry["schemas"](top / "definitions"))
    list(registry["__root__"](top))
    yield from faults


def _errors(validator: Any, value: Json) -> list[Any]:
    try:
        return list(validator.iter_errors(value))
    except ValueError:
        # jsonschema-rs takes no subclass of a number, and one that keeps its digits is one.
        return list(validator.iter_errors(json.loads(json.dumps(value))))


@cache
def _meta_validator(dialect: Dialect) -> Any:
    # With a mask, messages leave out the offending value, which can be megabytes long.
    meta_schema = dict(_VERSIONS[dialect.name][1])
    return jsonschema_rs.validator_for(meta_schema, validate_formats=False, mask="The value")


def _root_causes(error: Any) -> Iterator[tuple[Location, str]]:
    """Of the ways in which a value fails a `oneOf`, those of the branch that it came closest to."""
    branches = [branch for branch in getattr(error.kind, "context", None) or () if branch]
    meant = [b for b in branches if not any('"$ref" is a required' in e.message for e in b)]
    if not meant:
        yield tuple(error.instance_path), f"{error.message}."
        return
    closest = min(meant, key=lambda b: (len(b), -max(len(each.instance_path) for each in b)))
    for cause in closest:
        yield from _root_causes(cause)


def _sieved(check: Any, dialect: Dialect) -> Any:
    """The same check of a schema's keywords, which Python makes only where Rust finds a fault."""

    def validate(self: Any, schema: "_Path", value: Json) -> Any:
        try:
            kind = _schema_class(self, schema, value, dialect)
            errors = _errors(_sieve_for(kind), value)
        except ValueError:
            return check._validate_schema_meta(self, schema, value)
        if not errors:
            return None
        if count_values(value) <= _MAX_CHECKED_TWICE:
            return check._validate_schema_meta(self, schema, value)
        for error in errors:
            # A pattern that Rust refuses may well be valid.
            if getattr(error.kind, "format", None) != "regex":
                where = to_pointer(error.instance_path)
                return OpenAPIValidationError(f"{error.message} at {where}")
        return None

    return type(check.__name__, (check,), {"_validate_schema_meta": validate})


def _schema_class(check: Any, schema: "_Path", value: Json, dialect: Dialect) -> Any:
    """jsonschema's validator for a schema's dialect. Raises ValueError for an unknown one."""
    if dialect == OPENAPI_3_0:
        return OAS30Validator
    kind = check._get_validator_class_for_dialect(check._get_schema_dialect_id(schema, value))
    if kind is None or kind is Draft3Validator:
        raise ValueError
    return kind


@cache
def _sieve_for(kind: Any) -> Any:
    own = [(url, REGISTRY.contents(url)) for url in REGISTRY if "//spec.openapis.org/" in url]
    return jsonschema_rs.validator_for(
        dict(kind.META_SCHEMA),
        validate_formats=True,
        registry=jsonschema_rs.Registry(own),
        mask="The value",
    )


def _locating(check: Any, lead: str, faults: list[tuple[Location, str]]) -> Any:
    """A check that records its errors with their place, since the library gives none."""

    def call(self: Any, *arguments: Any, **options: Any) -> tuple[()]:
        for path in arguments:
            if type(path) is _Path:
                break
        try:
            for error in check.__call__(self, *arguments, **options):
                # Patterns are ECMAScript's, and Python's `re` rejects valid ones such as \p{L}.
                if error.validator_value != "regex":
                    faults.append((path.location, lead + _wording(error)))
                    if lead:
                        break
        except Exception:
            # The library raises on values of the wrong type, which the meta-schema has reported,
            # and on a default whose `allOf` leads back to itself, which is legal.
            pass
        return ()

    return type(check.__name__, (check,), {"__call__": call})


def _until_too_slow(check: Any, faults: list[tuple[Location, str]]) -> Any:
    """A check that reports once that its time is up, and then passes over the other defaults."""
    has_given_up = False

    def call(self: Any, schema: "_Path", value: Json) -> Iterator[Any]:
        nonlocal has_given_up
        try:
            yield from () if has_given_up else check.__call__(self, schema, value)
        except TooIntricate:
            faults.append((schema.location, TOO_INTRICATE))
        except TimeoutError:
            has_given_up = True
            faults.append((schema.location, OUT_OF_TIME))

    return type(check.__name__, (check,), {"__call__": call})


def _properties(_: Any, schema: "_Path") -> set[str]:
    """The names that a schema's parts declare. The library's own walks shared parts again."""
    names: set[str] = set()
    seen, pending = set(), [schema]
    while pending:
        part = pending.pop()
        if id(part.value) not in seen:
            seen.add(id(part.value))
            names.update((part / "properties").keys())
            pending += (each for key in ("allOf", "anyOf", "oneOf") for each in part / key)
            pending += (part / key for key in ("items", "not") if key in part)
    return names


def _wording(error: Any) -> str:
    message = str(error.message)
    if message.startswith("Required list"):
        return "`required` names a property that no part of the `allOf` has."
    if isinstance(error.instance, dict | list):
        message = message.replace(repr(error.instance), "The value")
    return f"{message}."


class _Seen(set[Any]):
    """Replaces the library's lists of visited schemas, which it searches once for every schema."""

    append = set.add


class _Everything:
    """Swagger's meta-schema has checked every schema, so no second check is due."""

    def __contains__(self, item: object) -> bool:
        return True


class _Document:
    def __init__(self, root: Json) -> None:
        self.root = root
        self.targets: dict[str, tuple[Location, Json]] = {}
        # A registry with no way to retrieve refuses every other document.
        self.resolver = Registry().resolver_with_root(DRAFT4.create_resource(root))

    def follow(self, location: Location, value: Json) -> tuple[Location, Json]:
        for _ in range(MAX_REFERENCE_CHAIN):
            if type(value) is not dict or type(ref := value.get("$ref")) is not str:
                return location, value
            if ref not in self.targets:
                target = from_pointer(ref)
                found = value_at(self.root, target) if ref.startswith("#/") else ABSENT
                self.targets[ref] = target, ({} if found is ABSENT else found)
            location, value = self.targets[ref]
        return location, {}


class _Path:
    """As much of jsonschema-path's SchemaPath as the library's checks use."""

    __slots__ = ("document", "location", "value")

    def __init__(self, document: _Document, location: Location, value: Json) -> None:
        if type(value) is dict and "$ref" in value:
            location, value = document.follow(location, value)
        self.document, self.location, self.value = document, location, value

    def __contains__(self, key: str) -> bool:
        return type(self.value) is dict and key in self.value

    def __truediv__(self, key: str) -> "_Path":
        value = self.value.get(key) if type(self.value) is dict else None
        return _Path(self.document, (*self.location, key), value)

    def __getitem__(self, key: str) -> Json:
        return self.value[key]

    def __iter__(self) -> Iterator["_Path"]:
        for index, item in enumerate(self.value if type(self.value) is list else ()):
            yield _Path(self.document, (*self.location, index), item)

    def keys(self) -> list[str]:
        return list(self.value) if type(self.value) is dict else []

    def items(self) -> list[tuple[str, "_Path"]]:
        return [(key, self / key) for key in self.keys()]

    def read_value(self) -> Json:
        return self.value

    def read_str(self, default: str = "") -> str:
        return self.value if isinstance(self.value, str) else default

    def resolve(self) -> Any:
        return nullcontext(SimpleNamespace(contents=self.value, resolver=self.document.resolver))

    def _clone_with_parts(self, parts: tuple[()]) -> "_Path":
        return _Path(self.document, (), self.document.root)

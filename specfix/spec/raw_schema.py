"""A schema read by the exact rules of its dialect, for strict validation and for comparing specs.

Models are made from a `Schema` instead. That is simpler, and it forgives more: a `nullable` counts
there wherever it stands, since a model must not crash on a null that the author meant to allow.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

from specfix.document import ABSENT, Json, canonical, list_at, value_at
from specfix.spec.keywords import null_flag_of, standard_keywords
from specfix.spec.references import reference_in
from specfix.spec.spec import Spec


class RawSchema:
    """One schema as it is written. Anything but an object or `false` allows every value."""

    __slots__ = ("keywords", "null_flag", "raw", "spec")

    def __init__(self, spec: Spec, raw: Json) -> None:
        self.spec = spec
        self.raw = raw
        self.keywords: dict[str, Json] = {}
        """The keywords that apply in the dialect, spelt as in JSON Schema 2020-12."""
        self.null_flag: str | None = None
        """`nullable` or `x-nullable`, if the schema has that flag and the dialect heeds it."""
        if isinstance(raw, dict):
            self.keywords = standard_keywords(raw, spec.dialect)
            self.null_flag = null_flag_of(raw, spec.dialect)

    @property
    def is_nullable(self) -> bool:
        """Whether a flag allows null, whatever the other keywords say."""
        if self.null_flag == "nullable":
            # In OpenAPI 3.0 an enum must list the null itself.
            return self.lists(None)
        return self.null_flag is not None

    @property
    def reference(self) -> str | None:
        """Its `$ref`, as written."""
        return reference_in(self.keywords)

    def target(self) -> RawSchema | None:
        """What its `$ref` leads to, if anything."""
        target = self.spec.follower.step(self.keywords)
        if target is not None:
            return RawSchema(self.spec, target.value)
        # The metadata of a CRD is built in, and not in the document.
        name = self.spec.owner_of(self.reference or "")
        if name in self.spec.raw_schemas and self.spec.is_built_in(name):
            return RawSchema(self.spec, self.spec.raw_schemas[name])
        return None

    def inner(self, *steps: str | int) -> RawSchema:
        """The schema under a keyword. One that is not there allows every value."""
        raw = value_at(self.keywords, steps)
        if raw is ABSENT:
            raw = True
        return RawSchema(self.spec, raw)

    def members(self, keyword: str) -> list[RawSchema]:
        """The schemas that a keyword such as `allOf` lists."""
        if keyword not in self.keywords:
            return []
        return [RawSchema(self.spec, raw) for raw in list_at(self.keywords, keyword)]

    def is_exclusive(self, keyword: str) -> bool:
        """Whether a value may fit only one member of this `oneOf` or `anyOf`."""
        # With a discriminator, generated code never asks whether a second member fits too.
        return keyword == "oneOf" and "discriminator" not in self.keywords

    def enum(self) -> list[Json] | None:
        """The values of its `const` or `enum`."""
        if "const" in self.keywords:
            value = self.keywords["const"]
            return [value] if self.lists(value) else []
        values = self.keywords.get("enum")
        return values if isinstance(values, list) else None

    def lists(self, value: Json) -> bool:
        """Whether its `const` and `enum`, if it has any, allow a value."""
        if "const" in self.keywords and canonical(self.keywords["const"]) != canonical(value):
            return False
        values = self.keywords.get("enum")
        if not isinstance(values, list):
            return True
        return canonical(value) in _canonical_values(_IdentityKey(values))

    def positions(self) -> list[RawSchema]:
        """The schemas that a list's first items have by position, as under `prefixItems`."""
        return self.members("prefixItems") or self.members("items")

    def item(self, index: int) -> RawSchema:
        """The schema of one item of a list."""
        positions = self.positions()
        if index < len(positions):
            return positions[index]
        if self.members("items"):
            # Older drafts list the first items under `items`, and have another key for the rest.
            return self.inner("additionalItems")
        return self.inner("items")


class _IdentityKey:
    """A list as the key of a cache: equal only to the very same list."""

    __slots__ = ("values",)

    def __init__(self, values: list[Json]) -> None:
        self.values = values

    def __hash__(self) -> int:
        return id(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _IdentityKey) and other.values is self.values


@lru_cache(maxsize=256)
def _canonical_values(enum: _IdentityKey) -> frozenset[Hashable]:
    """Cached, since each value of one long enum is looked up in another."""
    return frozenset(map(canonical, enum.values))

"""Identifies the constraint that a `remove` action lifts, and checks whether it still applies.

A constraint "binds" if it still restricts the values. After its removal it may bind from another
place: through `$ref` or `allOf`, or under an equivalent keyword.
"""

from typing import NamedTuple

from specfix.document import Json, Location, list_at, mapping_at
from specfix.overlay.binding import find_binding
from specfix.overlay.jsonpath import Query
from specfix.spec.bounds import BOUNDS
from specfix.spec.dialects import OPENAPI_3_0, SWAGGER

# Within each of these groups, one keyword can take the place of another.
_NULL_FLAGS = (str(OPENAPI_3_0.null_flag), str(SWAGGER.null_flag))
_VALUE_LISTS = ("enum", "const")
_OTHER_PROPERTIES = ("additionalProperties", "unevaluatedProperties")

CONSTRAINTS = frozenset(
    {
        *BOUNDS,
        *_NULL_FLAGS,
        *_VALUE_LISTS,
        "additionalProperties",
        "default",
        "deprecated",
        "format",
        "multipleOf",
        "pattern",
        "readOnly",
        "required",
        "uniqueItems",
        "writeOnly",
    }
)
"""The keywords that count as constraints.

If an action removes one that its schema already lacks, `unmatched.py` assumes that upstream has
made the same fix, and reports the action as needless ("redundant"). With any other keyword, the
target is taken for a mistake ("broken").
"""


class Constraint(NamedTuple):
    """A keyword that a `remove` action targets, and the schemas in which it looks for it."""

    query: Query
    keyword: str
    is_item: bool
    """Whether the target picks items of the keyword's list, as in `required[?@ == 'a']`."""
    schemas: list[Location]
    """The schemas from which the action removes it."""

    def binds_from(self, root: Json) -> Location | None:
        """The schema from which the constraint applies even after the removal, if there is one."""
        for location in self.schemas:
            other_keywords = dict(mapping_at(root, *location))
            other_keywords.pop(self.keyword, None)
            if self._is_in(other_keywords):
                # An equivalent keyword remains, as `const` does when `enum` is removed.
                binding: Location | None = location
            else:
                binding = find_binding(root, location, self._is_in)
            if binding:
                return binding
        return None

    def _is_in(self, schema: Json) -> bool:
        """Whether a schema itself has the constraint, under any of its keywords."""
        if self.is_item:
            return self.query.accepts_any(list_at(schema, self.keyword))
        if self.keyword in _OTHER_PROPERTIES:
            # Unlike a flag, these keywords constrain when they are `false`, and not when `true`.
            return any(schema.get(keyword, True) is not True for keyword in _OTHER_PROPERTIES)
        if self.keyword in _NULL_FLAGS:
            return "null" in list_at(schema, "type") or _sets_any(schema, _NULL_FLAGS)
        if self.keyword in _VALUE_LISTS:
            return _sets_any(schema, _VALUE_LISTS)
        return _sets_any(schema, (self.keyword,))


def constraint_of(query: Query, root: Json, scopes: list[Location]) -> Constraint | None:
    """The constraint that a target selects, or None if it selects anything else."""
    # SCHEMA.required[?...] or SCHEMA.enum[?...] selects items of a list.
    filtered_key = query.filtered_key()
    if filtered_key in ("required", "enum"):
        schemas = query.without_last(2).locations(root, scopes)
        return Constraint(query, filtered_key, is_item=True, schemas=schemas)

    # SCHEMA.keyword selects a whole keyword.
    if not query.segments:
        return None
    last_key = query.key(-1)
    if last_key is not None and last_key in CONSTRAINTS:
        schemas = query.without_last(1).locations(root, scopes)
        return Constraint(query, last_key, is_item=False, schemas=schemas)
    return None


def _sets_any(schema: Json, keywords: tuple[str, ...]) -> bool:
    """Whether a schema has one of these keywords. `false` switches a flag off."""
    return any(schema.get(keyword, False) is not False for keyword in keywords)

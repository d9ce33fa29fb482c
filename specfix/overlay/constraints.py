"""The constraint that a removal is meant to lift, and whether it binds after all."""

from typing import NamedTuple

from specfix.document import Json, Location, list_at, mapping_at, value_at
from specfix.overlay.binding import find_binding
from specfix.overlay.jsonpath import Query
from specfix.spec.bounds import BOUNDS

CONSTRAINTS = frozenset(
    {"required", "enum", "const", "format", "pattern", "default", "nullable", "x-nullable"}
    | {*BOUNDS, "multipleOf", "uniqueItems"}
    | {"readOnly", "writeOnly", "deprecated", "additionalProperties"}
)
_OF_OTHER_PROPERTIES = ("additionalProperties", "unevaluatedProperties")
_OF_NULL = ("nullable", "x-nullable")
_SPELLINGS = (("enum", "const"), _OF_NULL, _OF_OTHER_PROPERTIES)


class Constraint(NamedTuple):
    """A keyword that a `remove` action targets, and the schemas in which it looks for it."""

    query: Query
    keyword: str
    is_item: bool
    """Whether the target picks items of the keyword's list, as in `required[?@ == 'a']`."""
    schemas: list[Location]

    def binding(self, root: Json) -> Location | None:
        """Another schema through which the constraint still applies, if there is one."""
        for at in self.schemas:
            own = {k: v for k, v in mapping_at(root, *at).items() if k != self.keyword}
            if found := at if self._is_in(own) else find_binding(root, at, self._is_in):
                return found
        return None

    def _is_in(self, raw: Json) -> bool:
        if self.is_item:
            return self.query.accepts_any(-1, list_at(raw, self.keyword))
        spellings = next((each for each in _SPELLINGS if self.keyword in each), (self.keyword,))
        # `false` switches a flag off, but is what makes additionalProperties bind.
        harmless = spellings is _OF_OTHER_PROPERTIES
        allows_null = spellings is _OF_NULL and "null" in list_at(raw, "type")
        return allows_null or any(raw.get(each, harmless) is not harmless for each in spellings)


def constraint_of(query: Query, root: Json, scopes: list[Location]) -> Constraint | None:
    """The constraint that a target selects, or None if it selects anything else."""
    is_item = len(query.segments) > 1 and query.is_filter(-1)
    keyword = query.key(-2 if is_item else -1) if query.segments else None
    if keyword is None or keyword not in (("required", "enum") if is_item else CONSTRAINTS):
        return None
    holders = Query(query.text, query.segments[: -2 if is_item else -1])
    schemas = [(*s, *node.location) for s in scopes for node in holders.find(value_at(root, s))]
    return Constraint(query, keyword, is_item, schemas)

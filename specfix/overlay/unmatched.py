"""Why a target matches nothing: upstream caught up, the schema is absent, or it is broken."""

from specfix.document import (
    Json,
    Location,
    list_at,
    mapping_at,
    to_jsonpath,
    value_at,
)
from specfix.errors import Problem, nearest, shorten
from specfix.overlay.budget import BUDGET
from specfix.overlay.constraints import CONSTRAINTS
from specfix.overlay.jsonpath import Query
from specfix.overlay.model import Action, ActionResult
from specfix.spec.dialects import CRD, MERGED_CRDS, NAME_MAPS, dialect_of
from specfix.spec.parts import whole_of, written_parts

_CATALOGUES = (("definitions",), ("components", "schemas"), ("paths",))


def judge_unmatched(
    action: Action, query: Query, root: Json, scopes: list[Location]
) -> ActionResult:
    """The outcome of an action whose target selected nothing."""
    descents = [(scope, *query.descend(value_at(root, scope))) for scope in scopes]
    depth = max(depth for _, _, depth in descents)
    reached = [(*s, *node.location) for s, nodes, d in descents if d == depth for node in nodes]
    miss = _Miss(query, root, reached, depth)
    if action.remove and miss.is_already_so():
        return ActionResult(action, "redundant")
    if action.may_skip and miss.lacks_schema():
        return ActionResult(action, "skipped")
    problem = Problem(action.place, *miss.explain())
    return ActionResult(action, "broken", problem=problem)


class _Miss:
    """A query whose first `depth` segments led to `reached`, and whose next selected nothing."""

    def __init__(self, query: Query, root: Json, reached: list[Location], depth: int) -> None:
        self.query, self.root, self.reached, self.depth = query, root, reached, depth
        self.last = len(query.segments) - 1

    def is_already_so(self) -> bool:
        """Whether what the action would remove is missing from a schema that is otherwise there."""
        if (names := self._requirable_names()) is not None:
            return self.query.accepts_any(self.last, names)
        if self.depth != self.last:
            return False
        if self._filters("enum"):
            words, values = self.query.words(self.last), self._candidates()
            is_jumbled = any(sorted(word) == sorted(value) for word in words for value in values)
            return not is_jumbled and self._nearest(self.last, values, cutoff=0.9) is None
        return self.query.key(self.last) in CONSTRAINTS and not any(
            location[-1:] and location[-1] in NAME_MAPS and location[-2:-1] != ("properties",)
            for location in self.reached
        )

    def lacks_schema(self) -> bool:
        """Whether a whole schema, path or CRD version is missing, and not just a part of one."""
        location, key = self.reached[0], self.query.key(self.depth)
        if self.query.key(0) in ("definitions", "components") and dialect_of(self.root) == CRD:
            return True
        if dialect_of(self.root) == CRD or location[:1] == (MERGED_CRDS,):
            return key is None and "openAPIV3Schema" not in location
        if self.query.key(0) == "spec":
            return True
        if key is None and not location:
            return True
        missing = (*location, key)
        return location in _CATALOGUES or any(c[: len(missing)] == missing for c in _CATALOGUES)

    def explain(self) -> tuple[str, str]:
        """A message, and a next step."""
        location, depth, candidates = self.reached[0], self.depth, self._candidates()
        key = self.query.key(depth)
        lack = f"has no {key!r}" if key is not None else f"has no {self.query.segments[depth]}"
        if (names := self._requirable_names()) is not None and self.query.words(self.last):
            location = location[:-1] if depth == self.last else location
            depth, candidates = self.last, names
            lack = f"has no property {self.query.words(depth)[0]!r}"
        message = f"The target matches nothing: {shorten(to_jsonpath(location))} {shorten(lack)}."
        dotted = ".".join(self.query.names()[depth:])
        if whole := [name for name in candidates if "." in name and dotted.startswith(name)]:
            return message, f"Write a name that holds dots as ['{max(whole, key=len)}']."
        if match := self._nearest(depth, candidates):
            return message, f"Did you mean {match!r}?"
        return message, "Correct the target, or delete the action if upstream has removed it."

    def _filters(self, keyword: str) -> bool:
        query, last = self.query, self.last
        return last > 0 and query.key(last - 1) == keyword and query.is_filter(last)

    def _requirable_names(self) -> list[str] | None:
        """For a target `SCHEMA.required[?...]` whose schema exists, that schema's properties."""
        if not self._filters("required") or self.depth < self.last - 1:
            return None
        names: list[str] = []
        for location in self.reached:
            schema = location[:-1] if self.depth == self.last else location
            for _, part in written_parts(self.root, whole_of(schema)):
                names += mapping_at(part, "properties")
        return names

    def _candidates(self) -> list[str]:
        """The keys at the deepest match, or the text that a filter could have been after."""
        found: dict[str, None] = {}
        for location in self.reached[:100]:
            value = value_at(self.root, location)
            items = [*mapping_at(value), *list_at(value)]
            items += [inner for item in items for inner in mapping_at(item).values()]
            BUDGET.spend_shared(len(items) // 4)
            found |= dict.fromkeys(item for item in items if isinstance(item, str))
        return list(found)

    def _nearest(self, depth: int, candidates: list[str], cutoff: float = 0.6) -> str | None:
        words = self.query.words(depth)
        BUDGET.spend_shared(len(words) * len(candidates) // 16)
        matches = (nearest(word, candidates, cutoff) for word in reversed(words))
        return next(filter(None, matches), None)

"""Changes in the keywords that need no structure to compare: bounds, extensions, prose."""

from collections.abc import Iterator, Mapping

from specfix.diff.change import Change, Site, Subject
from specfix.document import ABSENT, Json, Location, canonical, same, show

_PROSE = frozenset(
    {"description", "summary", "title", "example", "examples", "externalDocs", "tags", "info"}
    | {"$comment", "x-example", "x-examples"}
)
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_SAYS_NOTHING = {"uniqueItems": False, "minLength": 0, "minItems": 0, "minProperties": 0}
_UNORDERED = frozenset(
    {"tags", "servers", "x-kubernetes-group-version-kind", "x-kubernetes-list-map-keys"}
    | {"x-kubernetes-unions", "x-kubernetes-validations"}
)


def keyword_changes(
    old: Mapping[str, Json],
    new: Mapping[str, Json],
    subject: Subject,
    old_at: Location,
    new_at: Location,
) -> Iterator[Change]:
    """The changes between two sets of keywords, which are at `old_at` and `new_at`."""
    if same(old, new):
        return
    for key in {**old, **new}:
        absent = _SAYS_NOTHING.get(key, ABSENT)
        before, after = old.get(key, absent), new.get(key, absent)
        if not is_equivalent(key, before, after):
            change_id = _classify(key.partition(" of ")[0], before, after)
            is_prose = change_id == "description-changed"
            detail = f"The {key} changed." if is_prose else transition(key, before, after)
            yield Change(change_id, subject, Site(old_at, new_at, (key,)), detail)


def is_equivalent(key: str, before: Json, after: Json) -> bool:
    """Whether two values of a keyword mean the same. Some lists are sets."""
    if same(before, after):
        return True
    are_sets = key in _UNORDERED and isinstance(before, list) and isinstance(after, list)
    return are_sets and set(map(canonical, before)) == set(map(canonical, after))


def transition(what: str, before: Json, after: Json) -> str:
    """A sentence that says how a value changed. Either side may be ABSENT."""
    if before is ABSENT:
        return f"Now has {what}: {show(after)}."
    if after is ABSENT:
        return f"No longer has {what}: {show(before)}."
    if show(before) == show(after):
        return f"The {what} changed."
    return f"The {what} went from {show(before)} to {show(after)}."


def _classify(key: str, before: Json, after: Json) -> str:
    if key in _PROSE:
        return "description-changed"
    if key == "pattern":
        return "pattern-changed"
    if key.startswith("x-kubernetes-"):
        return "kubernetes-extension-changed"
    is_tighter = _is_tighter(key, before, after)
    if is_tighter is None:
        return "other-changed"
    return "bound-tightened" if is_tighter else "bound-loosened"


def _is_tighter(key: str, before: Json, after: Json) -> bool | None:
    if key == "uniqueItems":
        return after is True
    is_bound = key in (*_LOWER_BOUNDS, *_UPPER_BOUNDS, "multipleOf")
    if not is_bound or not all(v is ABSENT or isinstance(v, int | float) for v in (before, after)):
        return None
    if before is ABSENT or after is ABSENT:
        return before is ABSENT
    if key == "multipleOf":
        return not after or bool(before % after)
    return bool(after > before) == (key in _LOWER_BOUNDS)

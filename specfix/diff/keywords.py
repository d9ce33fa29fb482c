"""Changes in the keywords that need no structure to compare: bounds, extensions, prose."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from specfix.diff.change import Change, Site, Subject
from specfix.diff.values import is_step
from specfix.diff.written import PROSE
from specfix.document import ABSENT, Json, Location, canonical, list_at, same, show, text_at
from specfix.spec.bounds import BOUNDS, LOWER_BOUNDS

_CONSTRAINTS = frozenset(
    {"not", "if", "then", "else", "contains", "minContains", "maxContains", "propertyNames"}
    | {"patternProperties", "dependentRequired", "dependentSchemas", "dependencies"}
    | {"prefixItems", "items", "additionalItems", "unevaluatedItems", "unevaluatedProperties"}
)
_OF_THE_WIRE = ("style", "explode", "allowReserved", "collectionFormat", "encoding")
# Other generators put these on the wire, or into a program's names.
_EXTENSIONS_THAT_MATTER = ("x-ms-", "x-discriminator-value", "x-enum-varnames", "x-nullable")
_SAYS_NOTHING = {"uniqueItems": False, "minLength": 0, "minItems": 0, "minProperties": 0}
_SAYS_NOTHING |= {"allowReserved": False, "allowEmptyValue": False}
_UNORDERED = frozenset(
    {"tags", "servers", "x-kubernetes-group-version-kind", "x-kubernetes-list-map-keys"}
    | {"x-kubernetes-unions", "x-kubernetes-validations", "x-extensible-enum"}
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
            change_id, case = _classify(key.partition(" of ")[0], before, after)
            is_prose = change_id == "description-changed"
            detail = f"The {key} changed." if is_prose else transition(key, before, after)
            if (change_id, case) == ("other-changed", ""):
                detail += " specfix cannot tell what that means."
            site = Site(old_at, new_at, (key,))
            yield Change(change_id, subject, site, detail, case, key.startswith("x-"))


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


def _classify(key: str, before: Json, after: Json) -> tuple[str, str]:
    """The id and the case."""
    effect = "narrower" if before is ABSENT else "wider" if after is ABSENT else ""
    if key in PROSE:
        return "description-changed", ""
    if key == "pattern":
        return "pattern-changed", effect
    if key in _CONSTRAINTS:
        # With another keyword beside it, even one that comes or goes can work either way.
        return "constraint-changed", ""
    if key in _OF_THE_WIRE:
        return "other-changed", "style"
    if key == "allowEmptyValue":
        return "bound-loosened" if after is True else "bound-tightened", ""
    if key.startswith("x-"):
        return _of_an_extension(key, before, after)
    is_tighter = _is_tighter(key, before, after)
    if is_tighter is None:
        return "other-changed", ""
    return "bound-tightened" if is_tighter else "bound-loosened", ""


def _of_an_extension(key: str, before: Json, after: Json) -> tuple[str, str]:
    old_items, new_items = (set(map(canonical, list_at(each))) for each in (before, after))
    if key == "x-extensible-enum":
        if before is ABSENT or after is ABSENT:
            return "enum-added" if before is ABSENT else "enum-removed", ""
        return "enum-value-removed" if old_items - new_items else "enum-value-added", ""
    if key.startswith("x-kubernetes-"):
        old_rules, new_rules = ({text_at(r, "rule") for r in list_at(e)} for e in (before, after))
        is_narrower = (key == "x-kubernetes-validations" and new_rules - old_rules) or (
            key == "x-kubernetes-preserve-unknown-fields" and before is True
        )
        return "kubernetes-extension-changed", "narrower" if is_narrower else ""
    is_example = key == "x-ms-examples"
    matters = key.startswith(_EXTENSIONS_THAT_MATTER) and not is_example
    return "other-changed", "" if matters else "extension"


def _is_tighter(key: str, before: Json, after: Json) -> bool | None:
    if key == "uniqueItems":
        return after is True
    is_bound = key in (*BOUNDS, "multipleOf")
    if not is_bound or not all(v is ABSENT or isinstance(v, int | float) for v in (before, after)):
        return None
    if before is ABSENT or after is ABSENT:
        return before is ABSENT
    if key == "multipleOf":
        # As floats, 0.1 is no multiple of 0.01.
        are_steps = is_step(before) and is_step(after)
        return not are_steps or Fraction(str(before)) % Fraction(str(after)) != 0
    return bool(after > before) == (key in LOWER_BOUNDS)

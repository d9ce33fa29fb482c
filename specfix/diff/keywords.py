"""Compares the keywords that are handled as plain values: bounds, extensions and descriptions."""

from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from specfix.diff.change import Change, Site, Subject
from specfix.diff.proofs.fingerprints import PROSE
from specfix.diff.proofs.kinds import is_divisor
from specfix.diff.wording import transition
from specfix.document import ABSENT, Json, Location, canonical, list_at, same, text_at
from specfix.spec.bounds import BOUNDS, LOWER_BOUNDS

_CONSTRAINTS = frozenset(
    {"not", "if", "then", "else", "contains", "minContains", "maxContains", "propertyNames"}
    | {"patternProperties", "dependentRequired", "dependentSchemas", "dependencies"}
    | {"prefixItems", "items", "additionalItems", "unevaluatedItems", "unevaluatedProperties"}
)
_STYLE_KEYWORDS = ("style", "explode", "allowReserved", "collectionFormat", "encoding")
# Other generators put these on the wire, or into a program's names.
_EXTENSIONS_THAT_MATTER = ("x-ms-", "x-discriminator-value", "x-enum-varnames", "x-nullable")
# With one of these values, a keyword says no more than if it were left out.
_DEFAULTS = {
    "uniqueItems": False,
    "minLength": 0,
    "minItems": 0,
    "minProperties": 0,
    "allowReserved": False,
    "allowEmptyValue": False,
}
# These hold lists whose order means nothing.
_UNORDERED = frozenset(
    {"tags", "servers", "x-kubernetes-group-version-kind", "x-kubernetes-list-map-keys"}
    | {"x-kubernetes-unions", "x-kubernetes-validations", "x-extensible-enum"}
)


class _RuleKey(NamedTuple):
    """The id and the case of a change, by which `rules.RULES` says how serious it is."""

    id: str
    case: str = ""


_UNKNOWN = _RuleKey("other-changed")
_TIGHTENED = _RuleKey("bound-tightened")
_LOOSENED = _RuleKey("bound-loosened")


def keyword_changes(
    old: Mapping[str, Json],
    new: Mapping[str, Json],
    subject: Subject,
    old_location: Location,
    new_location: Location,
) -> Iterator[Change]:
    """The changes between the keywords of two objects, which are at these locations."""
    if same(old, new):
        return
    for key in {**old, **new}:
        default = _DEFAULTS.get(key, ABSENT)
        before = old.get(key, default)
        after = new.get(key, default)
        if is_equivalent(key, before, after):
            continue

        # The spec reader adds its owner to some keywords: "encoding of multipart/form-data".
        keyword, _, _owner = key.partition(" of ")
        rule = _rule_for(keyword, before, after)
        if rule.id == "description-changed":
            detail = f"The {key} changed."
        else:
            detail = transition(key, before, after)
        if rule == _UNKNOWN:
            detail += " specfix cannot tell what that means."
        site = Site(old_location, new_location, (key,))
        is_extension = key.startswith("x-")
        yield Change(
            rule.id, subject, site, detail, rule.case, matters_despite_same_values=is_extension
        )


def is_equivalent(keyword: str, before: Json, after: Json) -> bool:
    """Whether two values of a keyword mean the same. The order of some lists means nothing."""
    if same(before, after):
        return True
    if keyword in _UNORDERED and isinstance(before, list) and isinstance(after, list):
        return _as_set(before) == _as_set(after)
    return False


def without_keys(keywords: Mapping[str, Json], *keys: str) -> dict[str, Json]:
    """A copy of `keywords` without `keys`."""
    return {key: value for key, value in keywords.items() if key not in keys}


def _as_set(items: Json) -> set[Hashable]:
    return set(map(canonical, list_at(items)))


def _rule_for(keyword: str, before: Json, after: Json) -> _RuleKey:
    if keyword in PROSE:
        return _RuleKey("description-changed")
    if keyword == "pattern":
        return _rule_for_a_pattern(before, after)
    if keyword in _CONSTRAINTS:
        # These interact with other keywords, so even adding one can widen or narrow a schema.
        return _RuleKey("constraint-changed")
    if keyword in _STYLE_KEYWORDS:
        return _RuleKey("other-changed", "style")
    if keyword == "allowEmptyValue":
        return _LOOSENED if after is True else _TIGHTENED
    if keyword == "uniqueItems":
        return _TIGHTENED if after is True else _LOOSENED
    if keyword in BOUNDS or keyword == "multipleOf":
        return _rule_for_a_bound(keyword, before, after)
    if keyword == "x-extensible-enum":
        return _rule_for_an_extensible_enum(before, after)
    if keyword.startswith("x-kubernetes-"):
        return _rule_for_kubernetes(keyword, before, after)

    matters = keyword.startswith(_EXTENSIONS_THAT_MATTER) and keyword != "x-ms-examples"
    if keyword.startswith("x-") and not matters:
        return _RuleKey("other-changed", "extension")
    return _UNKNOWN


def _rule_for_a_pattern(before: Json, after: Json) -> _RuleKey:
    if before is ABSENT:
        return _RuleKey("pattern-changed", "narrower")
    if after is ABSENT:
        return _RuleKey("pattern-changed", "wider")
    return _RuleKey("pattern-changed")


def _rule_for_a_bound(keyword: str, before: Json, after: Json) -> _RuleKey:
    for value in (before, after):
        if value is not ABSENT and not isinstance(value, int | float):
            return _UNKNOWN
    if before is ABSENT:
        return _TIGHTENED
    if after is ABSENT:
        return _LOOSENED

    if keyword == "multipleOf":
        is_looser = _is_a_multiple(before, of=after)
    elif keyword in LOWER_BOUNDS:
        is_looser = after < before
    else:
        is_looser = after > before
    return _LOOSENED if is_looser else _TIGHTENED


def _is_a_multiple(number: Json, of: Json) -> bool:
    if not is_divisor(number) or not is_divisor(of):
        return False
    # As floats, 0.1 is no multiple of 0.01.
    return Fraction(str(number)) % Fraction(str(of)) == 0


def _rule_for_an_extensible_enum(before: Json, after: Json) -> _RuleKey:
    if before is ABSENT:
        return _RuleKey("enum-added")
    if after is ABSENT:
        return _RuleKey("enum-removed")
    if _as_set(before) - _as_set(after):
        return _RuleKey("enum-value-removed")
    return _RuleKey("enum-value-added")


def _rule_for_kubernetes(keyword: str, before: Json, after: Json) -> _RuleKey:
    is_narrower = False
    if keyword == "x-kubernetes-validations":
        is_narrower = bool(_cel_rules(after) - _cel_rules(before))
    elif keyword == "x-kubernetes-preserve-unknown-fields":
        is_narrower = before is True
    return _RuleKey("kubernetes-extension-changed", "narrower" if is_narrower else "")


def _cel_rules(validations: Json) -> set[str]:
    return {text_at(validation, "rule") for validation in list_at(validations)}

"""Which operation of an old spec is which of a new one."""

import re

from specfix.spec import Operation, Spec

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def counterparts(old: Spec, new: Spec) -> dict[str, str]:
    """New labels by old ones. The names of a path's parameters make no other URL."""
    before, after = old.operations_and_callbacks, new.operations_and_callbacks
    pairs = {label: label for label in before if label in after}
    by_shape = {_PLACEHOLDER.sub("{}", label): label for label in after if label not in pairs}
    for label in before if by_shape else ():
        if label not in pairs and (found := by_shape.pop(_PLACEHOLDER.sub("{}", label), None)):
            pairs[label] = found
    return pairs


def renamed_parameters(old: Operation, new: Operation) -> dict[str, str]:
    """New names by old ones, for the parameters of two counterparts' paths."""
    if old.path == new.path:
        return {}
    names = zip(_PLACEHOLDER.findall(old.path), _PLACEHOLDER.findall(new.path), strict=True)
    return {before: after for before, after in names if before != after}

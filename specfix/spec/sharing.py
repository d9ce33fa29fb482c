"""Limits the size of the operations with their references expanded.

A shared response or parameter is read again for each operation that refers to it, so a small
document could otherwise take very long to read.
"""

from specfix.document import Json, list_at, mapping_at
from specfix.errors import SpecfixError
from specfix.spec.references import look_up, reference_in
from specfix.spec.size import Quota, weight_of

_MAX_SHARED_VALUES = 300_000
_NOT_FOLLOWED = ("schema", "callbacks", "example", "examples", "links")
_MAX_DEPTH = 20


def refuse_vast_sharing(root: Json, name: str) -> None:
    """Raises if the operations are too large once their references are spelt out."""
    quota = Quota(_MAX_SHARED_VALUES, root)
    sharing = _Sharing(root)
    for section in ("paths", "webhooks"):
        for item in mapping_at(root, section).values():
            if not quota.spend(sharing.weight_behind(item, depth=0)):
                message = (
                    "With the parameters, bodies and path items that they share, the operations"
                    f" have more than the limit of {quota.limit:,} values."
                )
                next_step = "Give the shared schemas names, and refer to those."
                raise SpecfixError.at(name, message, next_step)


class _Sharing:
    """Adds up weights. A weight is a number of values, in which a long text counts as several."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._weights: dict[str, int] = {}

    def weight_behind(self, node: Json, depth: int) -> int:
        """Return the total weight of everything that the references within `node` lead to."""
        if depth > _MAX_DEPTH:
            return 0
        ref = reference_in(node)
        if ref:
            return self._weight_of(ref, depth)
        if isinstance(node, dict):
            children = [child for key, child in node.items() if key not in _NOT_FOLLOWED]
        else:
            children = list_at(node)
        weight = 0
        for child in children:
            if isinstance(child, dict | list):
                weight += self.weight_behind(child, depth + 1)
        return weight

    def _weight_of(self, ref: str, depth: int) -> int:
        if ref not in self._weights:
            # Storing 0 first ends the recursion if a reference leads back here.
            self._weights[ref] = 0
            target = look_up(self._root, ref)
            if target:
                behind = self.weight_behind(target.value, depth + 1)
                self._weights[ref] = weight_of(target.value) + behind
        return self._weights[ref]

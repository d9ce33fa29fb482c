"""A limit on what operations share. Each reads a shared response or parameter for itself."""

from specfix.document import Json, from_pointer, mapping_at, text_at, value_at
from specfix.errors import SpecfixError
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
            if not quota.spend(sharing.weight_behind(item, 0)):
                message = (
                    "With the parameters, bodies and path items that they share, the operations"
                    f" have more than the limit of {quota.limit:,} values."
                )
                next_step = "Give the shared schemas names, and refer to those."
                raise SpecfixError.at(name, message, next_step)


class _Sharing:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._weights: dict[str, int] = {}

    def weight_behind(self, node: Json, depth: int) -> int:
        """The values that the references within a part of an operation lead to."""
        if depth > _MAX_DEPTH:
            return 0
        if ref := text_at(node, "$ref"):
            return self._weight_of(ref, depth)
        children = node
        if isinstance(node, dict):
            children = [child for key, child in node.items() if key not in _NOT_FOLLOWED]
        weight = 0
        for child in children if isinstance(children, list) else ():
            if isinstance(child, dict | list):
                weight += self.weight_behind(child, depth + 1)
        return weight

    def _weight_of(self, ref: str, depth: int) -> int:
        if ref not in self._weights:
            # Entered first, so that a reference that leads back here ends the search.
            self._weights[ref] = 0
            target = value_at(self._root, from_pointer(ref)) if ref.startswith("#/") else None
            self._weights[ref] = weight_of(target) + self.weight_behind(target, depth + 1)
        return self._weights[ref]

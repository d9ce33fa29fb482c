"""Proofs that a set has no value of a kind, such as objects that need an impossible property."""

from collections.abc import Sequence

from specfix.diff.proofs.context import ProofContext, StepCounter
from specfix.diff.proofs.value_sets import ValueSet, identity_of
from specfix.spec.raw_schema import RawSchema

_MAX_DEPTH = 3


class EmptinessProver:
    """Looks a few levels into objects, lists and unions for a constraint that no value meets."""

    def __init__(self, context: ProofContext, steps: StepCounter) -> None:
        self._known = context.emptiness
        self._steps = steps

    def is_empty(self, values: ValueSet, kind: str, depth: int = 0) -> bool:
        """Whether there is provably no value of a kind among some values."""
        self._steps.count(values, kind)
        if values.lacks(kind):
            return True
        if depth >= _MAX_DEPTH:
            return False

        if kind == "object":
            for key in sorted(values.required):
                if self._allow_nothing(values.property_schemas(key), depth + 1):
                    return True
        needs_an_item = kind == "array" and values.limits(kind).low.number > 0
        if needs_an_item and self._allow_nothing(values.item_values(0).schemas, depth + 1):
            return True

        for union in values.unions:
            if all(self.is_empty(chosen, kind, depth + 1) for chosen in values.split_by(union)):
                return True
        return False

    def _allow_nothing(self, schemas: Sequence[RawSchema], depth: int) -> bool:
        """Whether provably no value fits all the schemas. The answer is cached across proofs."""
        # The key includes the spec, since a `$ref` that both specs share can have two targets.
        key = depth, *[(id(schema.spec.root), identity_of(schema)) for schema in schemas]
        if key not in self._known:
            values = ValueSet(schemas)
            # `all` stops at the first allowed kind. Null is the least likely, so it goes last.
            kinds = reversed(values.kinds)
            self._known[key] = all(self.is_empty(values, kind, depth) for kind in kinds)
        return self._known[key]

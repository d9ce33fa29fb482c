"""A limit on a package's size. Each field spells out what it shares with others in the spec."""

from collections.abc import Iterator

from specfix.codegen.plan import Plan
from specfix.errors import SpecfixError
from specfix.spec import Spec
from specfix.spec.model import Parameter
from specfix.spec.shapes import Choice, ListOf, MapOf, Record, Scalar, Shape
from specfix.spec.size import Quota

_MAX_SIZE = 300_000
"""In values of an enum or members of a union. The others take as long to write as one of those."""
_PER_FIELD = 10
_CHARACTERS = 30


def refuse_vast_package(plan: Plan) -> None:
    """Raises if a spec would give a package that is out of all proportion to it."""
    quota = Quota(_MAX_SIZE, plan.spec.root)
    for size in _sizes(plan):
        if not quota.spend(size):
            message = f"The package's size is over the limit of {quota.limit:,} units."
            next_step = "Generate a part with `include`, or shorten what many fields share."
            raise SpecfixError.at(plan.spec.name, message, next_step)


def _sizes(plan: Plan) -> Iterator[int]:
    for planned in plan.classes:
        if planned.record:
            yield len(planned.record.schema.description) // _CHARACTERS
            for key, member in planned.record.members.items():
                characters = len(key) + len(member.schema.description)
                yield _PER_FIELD + _size_of_shape(member.shape) + characters // _CHARACTERS
    for method in plan.methods.values():
        for parameter in method.arguments.values():
            # Each method is written for both clients.
            yield 2 * _size_of_parameter(parameter, plan.spec)


def _size_of_parameter(parameter: Parameter, spec: Spec) -> int:
    schema = spec.resolve(parameter.schema)
    if schema.items:
        schema = spec.resolve(schema.items)
    characters = len(parameter.name) + len(parameter.description)
    return _PER_FIELD + _size_of_enum(schema.enum or ()) + characters // _CHARACTERS


def _size_of_shape(shape: Shape) -> int:
    if isinstance(shape, Scalar):
        return _size_of_enum(shape.enum) if shape.enum else 0
    if isinstance(shape, Record):
        return len(shape.variants)
    if isinstance(shape, Choice):
        return len(shape.members) + sum(map(_size_of_shape, shape.members))
    if isinstance(shape, ListOf):
        return _size_of_shape(shape.item)
    if isinstance(shape, MapOf):
        return _size_of_shape(shape.value)
    return 0


def _size_of_enum(values: tuple[object, ...]) -> int:
    return len(values) + sum(map(len, map(str, values))) // _CHARACTERS

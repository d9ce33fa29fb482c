"""A limit on a generated package's size.

A definition that many fields share in the spec, such as a long enum, is repeated at each field in
the generated code. So a small spec can give a huge package. Size is counted in units: an enum value
or a union member is one unit, and fields and text are weighted by the time to render them.
"""

from collections.abc import Iterator, Sequence

from specfix.codegen.plan import Plan
from specfix.errors import SpecfixError
from specfix.spec import Spec
from specfix.spec.model import Parameter
from specfix.spec.shapes import Choice, ListOf, MapOf, Record, Scalar, Shape
from specfix.spec.size import Quota

_MAX_UNITS = 300_000
_UNITS_PER_FIELD = 10
_CHARACTERS_PER_UNIT = 30


def refuse_oversized_package(plan: Plan) -> None:
    """Raise if a spec would give a package that is out of all proportion to it."""
    quota = Quota(_MAX_UNITS, plan.spec.root)
    for size in _sizes(plan):
        if not quota.spend(size):
            message = f"The package's size is over the limit of {quota.limit:,} units."
            next_step = "Generate a part with `include`, or shorten what many fields share."
            raise SpecfixError.at(plan.spec.name, message, next_step)


def _sizes(plan: Plan) -> Iterator[int]:
    """Yield the size of one piece after another, so that counting can stop at the limit."""
    for planned in plan.classes:
        if planned.record is None:
            continue
        yield len(planned.record.schema.description) // _CHARACTERS_PER_UNIT
        for key, member in planned.record.members.items():
            yield _size_of_field(key, member.schema.description) + _size_of_shape(member.shape)

    for method in plan.methods.values():
        for parameter in method.arguments.values():
            # Each method is written twice: for the synchronous client, and for the async one.
            yield 2 * _size_of_parameter(parameter, plan.spec)


def _size_of_field(name: str, description: str) -> int:
    return _UNITS_PER_FIELD + (len(name) + len(description)) // _CHARACTERS_PER_UNIT


def _size_of_parameter(parameter: Parameter, spec: Spec) -> int:
    schema = spec.resolve(parameter.schema)
    if schema.items:
        schema = spec.resolve(schema.items)
    return _size_of_field(parameter.name, parameter.description) + _size_of_enum(schema.enum)


def _size_of_shape(shape: Shape) -> int:
    if isinstance(shape, Scalar):
        return _size_of_enum(shape.enum)
    if isinstance(shape, Record):
        return len(shape.variants)
    if isinstance(shape, Choice):
        return len(shape.members) + sum(map(_size_of_shape, shape.members))
    if isinstance(shape, ListOf):
        return _size_of_shape(shape.item)
    if isinstance(shape, MapOf):
        return _size_of_shape(shape.value)
    return 0


def _size_of_enum(values: Sequence[object] | None) -> int:
    if not values:
        return 0
    characters = sum(map(len, map(str, values)))
    return len(values) + characters // _CHARACTERS_PER_UNIT

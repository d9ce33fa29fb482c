"""Which member of an old union became which of a new one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from specfix.diff.written import Prints
from specfix.document import ABSENT, canonical, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten


def paired(
    specs: tuple[Spec, Spec], prints: Prints, gone: list[Schema], added: list[Schema]
) -> tuple[list[tuple[Schema, Schema]], list[Schema], list[Schema]]:
    """The pairs, and then the old and the new members that have no counterpart."""
    (old_spec, new_spec), pairs = specs, []

    def text(spec: Spec, schema: Schema) -> Hashable:
        return prints.of(value_at(spec.root, spec.resolve(schema).location))

    # From the surest sign to the weakest. Each is a key, so that a long union takes no search.
    signs: list[Callable[[Spec, Schema], Hashable]] = [_reference, text, _outline, _tags]
    for sign in signs:
        waiting: defaultdict[Hashable, deque[Schema]] = defaultdict(deque)
        for each in added:
            waiting[sign(new_spec, each)].append(each)
        left, taken = [], set()
        for before in gone:
            alike = waiting[key] if (key := sign(old_spec, before)) is not None else deque()
            # Two named schemas are two classes, however alike they are.
            if alike and (sign is not _tags or not (before.ref and alike[0].ref)):
                taken.add(id(alike[0]))
                pairs.append((before, alike.popleft()))
            else:
                left.append(before)
        gone, added = left, [each for each in added if id(each) not in taken]
    return pairs, gone, added


def as_a_union(schema: Schema, model: Schema) -> Schema:
    """A schema as the only member of a union like `model`, so that the two can be compared."""
    member = schema._replace(
        description="",
        default=ABSENT,
        nullable=False,
        read_only=False,
        write_only=False,
        deprecated=False,
    )
    return Schema(
        schema.location,
        types=model.types,
        nullable=schema.nullable,
        default=schema.default,
        description=schema.description,
        one_of=(member,) if model.one_of else (),
        any_of=() if model.one_of else (member,),
        discriminator=model.discriminator,
        read_only=schema.read_only,
        write_only=schema.write_only,
        deprecated=schema.deprecated,
    )


def _reference(_: Spec, schema: Schema) -> Hashable:
    return schema.ref


def _outline(spec: Spec, schema: Schema) -> Hashable:
    whole = flatten(spec, schema)
    inner = whole.items and whole.items.ref
    return _tags(spec, schema), frozenset(whole.properties), canonical(whole.enum), inner


def _tags(spec: Spec, schema: Schema) -> Hashable:
    """Its type, and the properties that have just one value."""
    whole = flatten(spec, schema)
    tags = {key: each.enum for key, each in whole.properties.items() if len(each.enum or ()) == 1}
    types = whole.types or (("object",) if whole.properties else ())
    return tuple("number" if each == "integer" else each for each in types), canonical(tags)

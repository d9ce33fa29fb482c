"""The class names that the first release gave. Programs import them, so never change this."""

from collections.abc import Iterable
from typing import NamedTuple

from specfix.codegen.names import MAX_NAME, ClassNamer, base_name, digest, legal_class, pascal_case
from specfix.codegen.target import Target
from specfix.spec.shapes import Record

_MAX_INLINE_NAME = 60


class Released(NamedTuple):
    """What `model_for` knew a class by, and its name."""

    schema: str
    name: str


def released_names(
    schemas: Iterable[str], with_class: Iterable[str], inline: Iterable[Record], target: Target
) -> dict[str | Record, Released]:
    """For each of the schemas `with_class`, and each inline record that the release knew."""
    namer = ClassNamer(target)
    named = namer.name_schemas(with_class)
    found: dict[str | Record, Released] = {s: Released(s, name) for s, name in named.items()}
    trails = {each: each.released for each in inline if each.released}
    dotted = {each: ".".join((trail.owner, *trail.path)) for each, trail in trails.items()}
    taken = set(schemas)
    for record in sorted(trails, key=lambda each: (dotted[each], str(each.schema.location))):
        schema, number = dotted[record], 1
        while schema in taken:
            number += 1
            schema = f"{dotted[record]}#{number}"
        taken.add(schema)
        owner, path, _ = trails[record]
        stem = named.get(owner) or (owner and base_name(owner))
        steps = [pascal_case(step) for step in path]
        name = "".join([stem, *steps])
        if len(name) > _MAX_INLINE_NAME and len(steps) > 1:
            name = f"{stem}{steps[-1]}"[:MAX_NAME] + digest(schema).capitalize()
        found[record] = Released(schema, namer.take_first([legal_class(name)], schema))
    return found

"""What Kubernetes manifests use."""

from collections.abc import Iterator

from specfix.codegen.plan import Plan
from specfix.document import Document, Json, Location, text_at
from specfix.spec.shapes import ListOf, MapOf, Record, Shape, members_of
from specfix.spec.unions import variant_for
from specfix.uses.found import Found, Given, Use


def read_manifests(document: Document, plan: Plan, found: Found) -> None:
    """Add the uses of each object in a file whose kind the package has."""
    for start, name, data in _resources(document.data, (), plan):
        for at, record, inner in _objects_in(data, plan.shapes[name], start):
            present = [key for key, value in inner.items() if value is not None]
            found.add_object(record, Given(_use(document, at), present, is_whole=True))
            for key in inner:
                found.add_property(record, key, _use(document, (*at, key)))


def _resources(data: Json, at: Location, plan: Plan) -> Iterator[tuple[Location, str, Json]]:
    """At any depth, since lists, templates and other resources hold them."""
    if isinstance(data, dict):
        if name := plan.spec.schema_for((text_at(data, "apiVersion"), text_at(data, "kind"))):
            yield at, name, data
        for key, inner in data.items():
            yield from _resources(inner, (*at, key), plan)
    elif isinstance(data, list):
        for index, inner in enumerate(data):
            yield from _resources(inner, (*at, index), plan)


def _objects_in(
    data: Json, shape: Shape, at: Location = ()
) -> Iterator[tuple[Location, Record, Json]]:
    """Each object in some data, with every record that it may be."""
    for member in members_of(shape):
        if isinstance(member, Record) and isinstance(data, dict):
            record = variant_for(member, data)
            yield at, record, data
            for key in (each for each in data if each in record.members):
                yield from _objects_in(data[key], record.members[key].shape, (*at, key))
        elif isinstance(member, ListOf) and isinstance(data, list):
            for index, item in enumerate(data):
                yield from _objects_in(item, member.item, (*at, index))
        elif isinstance(member, MapOf) and isinstance(data, dict):
            for key, item in data.items():
                yield from _objects_in(item, member.value, (*at, key))


def _use(document: Document, at: Location) -> Use:
    return Use(document.name, document.place(at).line or 1)

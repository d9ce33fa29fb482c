"""What Kubernetes manifests use."""

from collections.abc import Iterator

from specfix.codegen.plan import Plan
from specfix.document import Document, Json, Location, text_at
from specfix.uses.found import Found, Given, Use, objects_in


def read_manifests(document: Document, plan: Plan, found: Found) -> None:
    """Add the uses of each object in a file whose kind the package has."""
    for start, name, data in _resources(document.data, (), plan):
        for at, record, inner in objects_in(data, plan.shapes[name], start):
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


def _use(document: Document, at: Location) -> Use:
    return Use(document.name, document.place(at).line or 1)

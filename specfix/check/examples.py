"""A spec's own examples, as samples of the schemas that they illustrate."""

from collections.abc import Iterator

from specfix.check.samples import About, Sample
from specfix.document import (
    ABSENT,
    Document,
    Json,
    Location,
    from_pointer,
    list_at,
    mapping_at,
    text_at,
    to_pointer,
    value_at,
)
from specfix.spec import Spec
from specfix.spec.dialects import SWAGGER
from specfix.spec.media import is_json
from specfix.spec.references import objects_in

_SCHEMA_KEYS = {"type", "properties", "$ref", "allOf", "oneOf", "anyOf", "enum", "items"}


def examples_in(spec: Spec, document: Document) -> list[Sample]:
    """Those of schemas, parameters, bodies and replies. `document` only gives their lines."""
    samples: list[Sample] = []
    for location, node in objects_in(spec.root):
        is_schema = "schema" not in node
        if is_schema and _SCHEMA_KEYS.isdisjoint(node):
            continue
        # The example of another media type, such as XML, is only text.
        if not is_schema and location[-2:-1] == ("content",) and not is_json(str(location[-1])):
            continue
        schema = location if is_schema else (*location, "schema")
        is_request = "requestBody" in location or "requestBodies" in location
        is_reply = "responses" in location
        about = About(f"#{to_pointer(schema).replace('%', '%25')}", is_reply=is_reply)
        about = about._replace(has_direction=is_request or is_reply, is_example=True)
        samples += (Sample(document, at, value, about) for at, value in _of(spec, location, node))
    return sorted(samples, key=lambda each: list(map(str, each.location)))


def _of(spec: Spec, at: Location, node: Json) -> Iterator[tuple[Location, Json]]:
    if "example" in node:
        yield (*at, "example"), node["example"]
    for index, value in enumerate(list_at(node, "examples")):
        yield (*at, "examples", index), value
    for name, entry in mapping_at(node, "examples").items() if "schema" in node else ():
        if spec.dialect == SWAGGER:
            yield from [((*at, "examples", name), entry)] if is_json(name) else ()
            continue
        ref = text_at(entry, "$ref")
        place = (*(from_pointer(ref) if ref.startswith("#/") else (*at, "examples", name)), "value")
        if (value := value_at(spec.root, place)) is not ABSENT:
            yield place, value

"""A spec's own examples, as samples of the schemas that they illustrate."""

from collections.abc import Iterator

from specfix.check.samples import About, Sample
from specfix.document import Document, Json, Location, list_at, mapping_at
from specfix.spec import Spec
from specfix.spec.dialects import SWAGGER
from specfix.spec.media import is_json
from specfix.spec.references import objects_in, pointer_to

_SCHEMA_KEYS = {"type", "properties", "$ref", "allOf", "oneOf", "anyOf", "enum", "items"}


def examples_in(spec: Spec, document: Document) -> list[Sample]:
    """Return every example in a spec as a sample. `document` supplies the line numbers."""
    samples = []
    for location, node in objects_in(spec.root):
        if "example" not in node and "examples" not in node:
            continue
        schema = _illustrated_schema(location, node)
        if schema is None:
            continue
        is_request = "requestBody" in location or "requestBodies" in location
        is_reply = "responses" in location
        about = About(
            schema=pointer_to(schema),
            is_reply=is_reply,
            has_direction=is_request or is_reply,
            is_example=True,
        )
        for example_location, value in _examples_of(spec, location, node):
            samples.append(Sample(document, example_location, value, about))
    return sorted(samples, key=lambda sample: list(map(str, sample.location)))


def _illustrated_schema(location: Location, node: Json) -> Location | None:
    """Where the schema is that an object's examples are values of."""
    if "schema" not in node:
        is_a_schema = not _SCHEMA_KEYS.isdisjoint(node)
        return location if is_a_schema else None
    # A media type object lies at `.../content/<media type>`.
    is_media_type_object = location[-2:-1] == ("content",)
    if is_media_type_object and not is_json(str(location[-1])):
        # The example of another media type, such as XML, is only text.
        return None
    return (*location, "schema")


def _examples_of(spec: Spec, location: Location, node: Json) -> Iterator[tuple[Location, Json]]:
    if "example" in node:
        yield (*location, "example"), node["example"]
    for index, value in enumerate(list_at(node, "examples")):
        yield (*location, "examples", index), value
    if "schema" not in node:
        return
    # Only an object that holds a schema, such as a parameter, has its examples by name.
    for name, entry in mapping_at(node, "examples").items():
        entry_location = (*location, "examples", name)
        if spec.dialect == SWAGGER:
            # There the names are media types, and the entries are the values themselves.
            if is_json(name):
                yield entry_location, entry
            continue
        example = spec.follower.follow(entry_location, entry)
        if "value" in example.value:
            yield (*example.location, "value"), example.value["value"]

"""The parts of a schema as they are written, for code that edits or judges the raw document."""

from collections.abc import Iterator

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.references import look_up, reference_in


def written_parts(root: Json, start: Location) -> Iterator[tuple[Location, dict[str, Json]]]:
    """Yield a raw schema and each schema that it includes by `$ref` or `allOf`, once each."""
    seen = set()
    pending = [start]
    while pending:
        location = pending.pop()
        raw = mapping_at(root, *location)
        if not raw or id(raw) in seen:
            continue
        seen.add(id(raw))
        yield location, raw

        for index in reversed(range(len(list_at(raw, "allOf")))):
            pending.append((*location, "allOf", index))
        target = look_up(root, reference_in(raw))
        if target:
            pending.append(target.location)
        is_parameter = bool(text_at(raw, "in"))
        if is_parameter:
            # OpenAPI 3 moved a parameter's constraints into its `schema`.
            pending.append((*location, "schema"))


def is_within(location: Location, outer: Location) -> bool:
    """Whether a location is `outer`, or lies inside it."""
    return location[: len(outer)] == outer


def whole_of(location: Location) -> Location:
    """Return a location without its trailing `allOf` steps: `Pet/allOf/1` gives `Pet`."""
    while len(location) >= 2 and location[-2] == "allOf":
        location = location[:-2]
    return location

"""The parts of a schema as they are written, for code that edits or judges the raw document."""

from collections.abc import Iterator

from specfix.document import (
    ABSENT,
    Json,
    Location,
    from_pointer,
    list_at,
    mapping_at,
    text_at,
    value_at,
)


def written_parts(root: Json, at: Location) -> Iterator[tuple[Location, dict[str, Json]]]:
    """A schema, and all that it takes in through `$ref` and `allOf`, each once and in order."""
    seen, pending = set(), [at]
    while pending:
        location = pending.pop()
        raw = mapping_at(root, *location)
        if raw and id(raw) not in seen:
            seen.add(id(raw))
            yield location, raw
            pending += ((*location, "allOf", i) for i in range(len(list_at(raw, "allOf")))[::-1])
            if (ref := text_at(raw, "$ref")).startswith("#/"):
                pending.append(from_pointer(ref))
            if text_at(raw, "in"):
                # OpenAPI 3 moved a parameter's constraints into its `schema`.
                pending.append((*location, "schema"))


def whole_of(at: Location) -> Location:
    """The outermost schema of whose `allOf` this one is a part, or else this one."""
    while at[-2:-1] == ("allOf",):
        at = at[:-2]
    return at


def located(root: Json, steps: tuple[str, ...]) -> Location:
    """The location of a pointer's keys, with numbers for a list's. Empty if nothing is there."""
    location: list[str | int] = []
    for step in steps:
        location.append(int(step) if isinstance(root, list) and step.isdecimal() else step)
        if (root := value_at(root, (step,))) is ABSENT:
            return ()
    return tuple(location)

"""References to a schema's `$id` or `$anchor`, as the JSON pointers that the rest understands."""

import re
from contextlib import suppress
from copy import deepcopy
from urllib.parse import quote, urljoin

from specfix.document import (
    ABSENT,
    Document,
    Json,
    Location,
    from_pointer,
    mapping_at,
    text_at,
    to_pointer,
    value_at,
)
from specfix.spec.references import objects_in

_DECLARES = re.compile(r"""\$(?:id|anchor)["']?\s*:""")


def with_ids_resolved(document: Document) -> Json | None:
    """The spec with such references rewritten, or None if it has none."""
    if not _DECLARES.search(document.text):
        return None
    nodes = sorted(objects_in(document.data), key=lambda each: len(each[0]))
    bases: dict[Location, str] = {}
    known: dict[str, Location] = {"": ()}
    for location, node in nodes:
        base = _base_of(location, bases)
        if own := text_at(node, "$id"):
            address, _, anchor = _joined(base, own).partition("#")
            if anchor:
                known.setdefault(f"{address}#{anchor}", location)
            else:
                base = bases[location] = address
                known.setdefault(address, location)
        if anchor := text_at(node, "$anchor"):
            known.setdefault(f"{base}#{anchor}", location)
    targets = {
        location: _target(document.data, _base_of(location, bases), ref, known)
        for location, node in nodes
        if (ref := text_at(node, "$ref"))
    }
    if not any(targets.values()):
        return None
    root = deepcopy(document.data)
    for location, target in targets.items():
        if target:
            mapping_at(root, *location)["$ref"] = "#" + quote(to_pointer(target), safe="/$~")
    return root


def _target(root: Json, base: str, ref: str, known: dict[str, Location]) -> Location:
    """Where a reference leads, or () if it needs no rewriting or leads out of the document."""
    # Many specs give a schema an `$id`, and still write its pointers from the document's root.
    if ref.startswith("#/") and value_at(root, from_pointer(ref)) is not ABSENT:
        return ()
    address, _, fragment = _joined(base, ref).partition("#")
    if fragment and not fragment.startswith("/"):
        return known.get(f"{address}#{fragment}", ())
    if not known.get(address):
        return ()
    target = (*known[address], *from_pointer(f"#{fragment}"))
    return () if value_at(root, target) is ABSENT else target


def _base_of(location: Location, bases: dict[Location, str]) -> str:
    prefixes = (location[:size] for size in range(len(location), 0, -1)) if bases else ()
    return next((bases[each] for each in prefixes if each in bases), "")


def _joined(base: str, ref: str) -> str:
    if ref.startswith("#"):
        # urljoin leaves out a base such as `urn:example:pet`.
        return base + ref
    with suppress(ValueError):
        return urljoin(base, ref)
    return ref

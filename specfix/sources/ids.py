"""Rewrites references to a schema's `$id` or `$anchor` as plain JSON pointers."""

import re
from copy import deepcopy
from urllib.parse import quote, urljoin

from specfix.document import Document, Json, Location, mapping_at, text_at, to_pointer, value_at
from specfix.spec.references import look_up, objects_in, reference_in

_DECLARES_ID = re.compile(r"""\$(?:id|anchor)["']?\s*:""")


def with_ids_resolved(document: Document) -> Json | None:
    """A copy of the spec with such references rewritten, or None if it has none."""
    if not _DECLARES_ID.search(document.text):
        return None

    objects = dict(objects_in(document.data))
    ids = _Ids(document.data)
    # Outer objects come first, since an inner `$id` is relative to the one around it.
    for location in sorted(objects, key=len):
        ids.add(location, objects[location])

    targets: dict[Location, Location] = {}
    for location, node in objects.items():
        ref = reference_in(node)
        if not ref:
            continue
        target = ids.resolve(ref, location)
        if target:
            targets[location] = target
    if not targets:
        return None

    root = deepcopy(document.data)
    for location, target in targets.items():
        # `$` is not percent-encoded, so that `$defs` stays as people write it.
        mapping_at(root, *location)["$ref"] = "#" + quote(to_pointer(target), safe="/$~")
    return root


class _Ids:
    """The addresses that the schemas of one document give themselves."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._bases: dict[Location, str] = {}
        """The address of each schema with an `$id`. References within it are relative to that."""
        self._locations: dict[str, Location] = {"": ()}
        """Where each address or anchor is declared first. The document's own address is empty."""

    def add(self, location: Location, node: Json) -> None:
        """Take note of an object's `$id` and `$anchor`."""
        base = self._base_at(location)
        declared_id = text_at(node, "$id")
        if declared_id:
            address, _, fragment = _join(base, declared_id).partition("#")
            if fragment:
                # Older drafts of JSON Schema write an anchor as `$id: "#name"`.
                self._locations.setdefault(f"{address}#{fragment}", location)
            else:
                base = address
                self._bases[location] = address
                self._locations.setdefault(address, location)

        anchor = text_at(node, "$anchor")
        if anchor:
            self._locations.setdefault(f"{base}#{anchor}", location)

    def resolve(self, ref: str, location: Location) -> Location | None:
        """Where the reference at `location` leads. None if no `$id` or `$anchor` decides that."""
        # Many specs give a schema an `$id`, and still write its pointers from the document's root.
        # So a reference that can be followed from there is left alone.
        if look_up(self._root, ref):
            return None

        address, _, fragment = _join(self._base_at(location), ref).partition("#")
        is_anchor = fragment != "" and not fragment.startswith("/")
        if is_anchor:
            return self._locations.get(f"{address}#{fragment}")

        schema_location = self._locations.get(address)
        if not schema_location:
            # The address is unknown (None), or is that of the document's root (the empty location).
            return None
        if not fragment:
            return schema_location
        target = look_up(value_at(self._root, schema_location), f"#{fragment}")
        if target is None:
            return None
        return (*schema_location, *target.location)

    def _base_at(self, location: Location) -> str:
        """The address of the closest schema around a location that has an `$id`. Empty if none."""
        if not self._bases:
            return ""
        while location:
            if location in self._bases:
                return self._bases[location]
            location = location[:-1]
        return ""


def _join(base: str, ref: str) -> str:
    """Resolve a reference against a base address. A malformed reference stays as it is."""
    if ref.startswith("#"):
        # urljoin leaves out a base such as `urn:example:pet`.
        return base + ref
    try:
        return urljoin(base, ref)
    except ValueError:
        return ref

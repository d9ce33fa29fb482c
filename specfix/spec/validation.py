"""What makes a document an invalid spec."""

from collections.abc import Iterator

from specfix.document import Json, Location, from_pointer, mapping_at, value_at
from specfix.errors import nearest, shorten
from specfix.escaping import without_secrets
from specfix.spec.dialects import CRD, MERGED_CRDS, Dialect, crds_in
from specfix.spec.faults import INVALID_DEFAULT, Fault
from specfix.spec.kubernetes import is_go_type
from specfix.spec.references import look_up, objects_in, reference_in

_COMPOSITIONS = ("allOf", "oneOf", "anyOf")
_MAY_DECLARE_MORE_PROPERTIES = frozenset(
    {
        *_COMPOSITIONS,
        "$ref",
        "additionalProperties",
        "patternProperties",
        "discriminator",
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-embedded-resource",
    }
)
_MAX_HINTS = 20
"""Only this many faults get a "Did you mean", since the search for one is slow."""
_MIN_LIKENESS = 0.8
_MAX_WRONG_LETTERS = 2
MAX_MESSAGE = 300


def spec_faults(root: Json, dialect: Dialect) -> list[Fault]:
    """Return a document's faults. Faults of a CRD that only an API server finds are left out."""
    faults = []
    objects: list[tuple[Location, Json]] = []
    for location, crd in crds_in(root):
        objects += objects_in(crd, location)
    if dialect != CRD:
        # The library takes 0.2 s to import, and several commands never validate.
        from specfix.spec.library_checks import library_faults

        openapi = dict(root)
        openapi.pop(MERGED_CRDS, None)
        objects += objects_in(openapi)
        for location, message, _ in library_faults(openapi, dialect):
            if not _is_go_zero(openapi, location, message):
                faults.append(Fault(location, shorten(message, MAX_MESSAGE)))
    faults += _dangling_references(root, objects)
    faults += _required_without_property(objects)
    return faults


def _is_go_zero(root: Json, location: Location, message: str) -> bool:
    """Kubernetes' OpenAPI 3 gives Go's zero value as a default, whether or not that is valid."""
    if location[:2] != ("components", "schemas") or not message.startswith(INVALID_DEFAULT):
        return False
    name = str(location[2])
    is_zero = value_at(root, (*location, "default")) in ({}, "")
    return is_zero and name.startswith("io.k8s.") and is_go_type(name)


def _dangling_references(root: Json, objects: list[tuple[Location, Json]]) -> Iterator[Fault]:
    valid_refs = {"#"}
    for _, node in objects:
        if "$anchor" in node:
            valid_refs.add(f"#{node['$anchor']}")

    hints: dict[str, str] = {}
    for location, node in objects:
        if "$ref" not in node and "discriminator" not in node:
            continue
        own_ref = reference_in(node)
        if own_ref is not None and not own_ref.startswith("#"):
            message = f"The reference {without_secrets(own_ref)} leads out of the document."
            yield Fault(location, message, "Refer to a schema within it.")

        for ref in (own_ref, *mapping_at(node, "discriminator", "mapping").values()):
            if not isinstance(ref, str) or not ref.startswith("#") or ref in valid_refs:
                continue
            if look_up(root, ref):
                valid_refs.add(ref)
                continue
            if ref not in hints:
                hints[ref] = _hint_for(root, ref) if len(hints) < _MAX_HINTS else ""
            yield Fault(location, f"The reference {ref} leads nowhere.", hints[ref])


def _hint_for(root: Json, ref: str) -> str:
    keys = from_pointer(ref)
    if not keys:
        return ""
    *parent_keys, name = keys
    # Allow a slip of only a letter or two, since long dotted names are mostly alike anyway.
    likeness = max(_MIN_LIKENESS, 1 - _MAX_WRONG_LETTERS / (len(name) + 1))
    meant = nearest(name, mapping_at(root, *parent_keys), likeness)
    return f"Did you mean {meant!r}?" if meant else ""


def _required_without_property(objects: list[tuple[Location, Json]]) -> list[Fault]:
    faults: list[Fault] = []
    for location, node in objects:
        required = node.get("required")
        properties = node.get("properties")
        if not isinstance(required, list) or not isinstance(properties, dict):
            continue
        # The property may be declared in another part of the same schema.
        is_part = len(location) > 1 and location[-2] in _COMPOSITIONS
        if is_part or not _MAY_DECLARE_MORE_PROPERTIES.isdisjoint(node):
            continue
        for name in required:
            if not isinstance(name, str) or name in properties:
                continue
            meant = nearest(name, properties) if len(faults) < _MAX_HINTS else None
            hint = f"Did you mean {meant!r}?" if meant else "Take it out of `required`."
            message = f"{name!r} is required, but is no property."
            faults.append(Fault((*location, "required"), message, hint))
    return faults

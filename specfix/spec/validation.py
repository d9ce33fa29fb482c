"""What makes a document an invalid spec."""

from collections.abc import Iterator
from typing import NamedTuple

from specfix.document import ABSENT, Json, Location, from_pointer, mapping_at, value_at
from specfix.document.limits import MAX_PATTERN_SECONDS
from specfix.errors import nearest, shorten
from specfix.escaping import without_secrets
from specfix.spec.dialects import CRD, MERGED_CRDS, Dialect, crds_in
from specfix.spec.kubernetes import is_go_type
from specfix.spec.references import objects_in

UNCHECKED = "The spec is not fully validated."
"""Leads the message of a Fault that is only a limit of specfix's."""
TOO_INTRICATE = f"{UNCHECKED} Matching this default against its pattern runs over the limit."
OUT_OF_TIME = (
    f"{UNCHECKED} Checking defaults ran over the limit of {MAX_PATTERN_SECONDS} s,"
    " so this one and those after it are not checked."
)

_COMPOSITIONS = ("allOf", "oneOf", "anyOf")
_MAY_HOLD_MORE = frozenset(
    {*_COMPOSITIONS, "$ref", "additionalProperties", "patternProperties", "discriminator"}
    | {"x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"}
)
_MAX_HINTS = 20
MAX_MESSAGE = 300


class Fault(NamedTuple):
    """One way in which a spec is invalid."""

    location: Location
    message: str
    hint: str = ""

    @property
    def identity(self) -> tuple[Location, str]:
        """Equal for the same fault in two documents, though an overlay moved items of a list."""
        return tuple(key for key in self.location if isinstance(key, str)), self.message.split(
            ": "
        )[0]


def spec_faults(root: Json, dialect: Dialect) -> list[Fault]:
    """The faults of a document, but for those that only an API server finds in a CRD."""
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
        for location, message in library_faults(openapi, dialect):
            if not _is_go_zero(openapi, location, message):
                faults.append(Fault(location, shorten(message, MAX_MESSAGE)))
    faults += _dangling_references(root, objects)
    faults += _required_strangers(objects)
    return faults


def _is_go_zero(root: Json, location: Location, message: str) -> bool:
    """Kubernetes' OpenAPI 3 gives Go's zero value as a default, whether or not that is valid."""
    is_of_kubernetes = location[:2] == ("components", "schemas") and any(
        is_go_type(name) and name.startswith("io.k8s.") for name in map(str, location[2:3])
    )
    is_zero = value_at(root, (*location, "default")) in ({}, "")
    return is_of_kubernetes and is_zero and message.startswith("The default")


def _dangling_references(root: Json, parts: list[tuple[Location, Json]]) -> Iterator[Fault]:
    anchors = {f"#{node['$anchor']}" for _, node in parts if "$anchor" in node}
    hints: dict[str, str | None] = dict.fromkeys(anchors)
    dangling = 0
    for location, node in parts:
        refs = [node["$ref"]] if "$ref" in node else []
        if "discriminator" in node:
            refs += mapping_at(node, "discriminator", "mapping").values()
        for ref in refs:
            if not isinstance(ref, str):
                continue
            if not ref.startswith("#"):
                if ref is node.get("$ref"):
                    message = f"The reference {without_secrets(ref)} leads out of the document."
                    yield Fault(location, message, "Refer to a schema within it.")
                continue
            if ref not in hints:
                target = from_pointer(ref)
                hints[ref] = None
                if value_at(root, target) is ABSENT or (not target and ref != "#"):
                    dangling += 1
                    siblings = mapping_at(root, *target[:-1]) if dangling < _MAX_HINTS else ()
                    match = target and nearest(target[-1], siblings, _likeness(target[-1]))
                    hints[ref] = f"Did you mean {match!r}?" if match else ""
            if (hint := hints[ref]) is not None:
                yield Fault(location, f"The reference {ref} leads nowhere.", hint)


def _likeness(name: str) -> float:
    """A slip of a letter or two. Long dotted names are mostly alike anyway."""
    return max(0.8, 1 - 2 / (len(name) + 1))


def _required_strangers(parts: list[tuple[Location, Json]]) -> Iterator[Fault]:
    strangers = 0
    for location, node in parts:
        required, properties = node.get("required"), node.get("properties")
        if not isinstance(required, list) or not isinstance(properties, dict):
            continue
        is_part = any(key in _COMPOSITIONS for key in location[-2:-1])
        if is_part or not _MAY_HOLD_MORE.isdisjoint(node):
            continue
        for name in required:
            if isinstance(name, str) and name not in properties:
                strangers += 1
                match = nearest(name, properties if strangers <= _MAX_HINTS else ())
                hint = f"Did you mean {match!r}?" if match else "Take it out of `required`."
                yield Fault(
                    (*location, "required"), f"{name!r} is required, but is no property.", hint
                )

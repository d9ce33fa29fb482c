"""The rules for a CRD's schema that overlays are most likely to break.

An API server has the last word: it also checks defaults, CEL rules and list keys.
"""

from collections.abc import Iterator

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.references import objects_in

_TYPES = ("object", "array", "string", "integer", "number", "boolean")
_EXPECTED: dict[str, tuple[type, str]] = {
    **dict.fromkeys(("enum", "required", "allOf", "oneOf", "anyOf"), (list, "a list")),
    **dict.fromkeys(("properties", "items"), (dict, "an object")),
    **dict.fromkeys(("description", "format", "pattern"), (str, "text")),
    "nullable": (bool, "true or false"),
}
_FORBIDDEN = ("$ref", "const", "definitions", "patternProperties", "readOnly", "x-nullable")
_TYPELESS = ("x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields")
_CONSTRAINING = {"allOf", "oneOf", "anyOf", "not"}


def crd_faults(location: Location, crd: Json) -> Iterator[tuple[Location, str]]:
    """Where and why an API server would refuse this CRD, as far as specfix can tell."""
    for keys in (("spec", "group"), ("spec", "names", "kind")):
        if not text_at(crd, *keys):
            yield (*location, *keys), f"A CRD needs `{'.'.join(keys)}`."
    for index in range(len(list_at(crd, "spec", "versions"))):
        inner = ("spec", "versions", index, "schema", "openAPIV3Schema")
        if root := mapping_at(crd, *inner):
            for at, node in objects_in(root):
                if at[-1:] != ("externalDocs",):
                    for message in _faults(node, must_have_type=_CONSTRAINING.isdisjoint(at)):
                        yield (*location, *inner, *at), message


def _faults(node: dict[str, Json], must_have_type: bool) -> Iterator[str]:
    if "type" in node and node["type"] not in _TYPES:
        yield f"`type` must be one of {', '.join(_TYPES)}."
    if must_have_type and "type" not in node and not any(map(node.get, _TYPELESS)):
        yield "Each schema in a CRD needs a `type`."
    if must_have_type and node.get("type") == "array" and "items" not in node:
        yield "An array needs `items`."
    for key, (kind, wording) in _EXPECTED.items():
        if key in node and not isinstance(node[key], kind):
            yield f"`{key}` must be {wording}."
    for key in _FORBIDDEN:
        if key in node:
            yield f"A CRD cannot use `{key}`."

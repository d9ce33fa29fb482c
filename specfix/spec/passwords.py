"""The properties and parameters that a spec marks as secret."""

from specfix.document import Json, from_pointer, list_at, mapping_at, text_at
from specfix.spec.references import objects_in
from specfix.spec.spec import Spec


def password_names(spec: Spec) -> list[str]:
    """The names of all that has the format `password`, or is a list or a map of such values."""
    nodes = [node for _, node in objects_in(spec.root)]
    if not any(node.get("format") == "password" for node in nodes):
        return []
    names = set()
    for node in nodes:
        for name, schema in mapping_at(node, "properties").items():
            if _is_password(spec.root, schema):
                names.add(name)
        if "in" in node and _is_password(spec.root, node):
            names.add(text_at(node, "name"))
    return sorted(names - {""})


def _is_password(root: Json, schema: Json) -> bool:
    pending, seen = [mapping_at(schema)], set()
    while pending:
        raw = pending.pop()
        if not raw or id(raw) in seen:
            continue
        seen.add(id(raw))
        if raw.get("format") == "password":
            return True
        for keyword in ("schema", "items", "additionalProperties"):
            pending.append(mapping_at(raw, keyword))
        for keyword in ("allOf", "anyOf", "oneOf"):
            pending += map(mapping_at, list_at(raw, keyword))
        if text_at(raw, "$ref").startswith("#/"):
            pending.append(mapping_at(root, *from_pointer(raw["$ref"])))
    return False

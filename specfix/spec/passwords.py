"""The properties and parameters that a spec marks as secret."""

from specfix.document import Json, list_at, mapping_at, text_at
from specfix.spec.references import Follower, objects_in
from specfix.spec.spec import Spec


def password_names(spec: Spec) -> list[str]:
    """The sorted names of the properties and parameters that hold a `format: password`."""
    nodes = [node for _, node in objects_in(spec.root)]
    # Most specs have none, which is quick to see.
    if not any(node.get("format") == "password" for node in nodes):
        return []

    names = set()
    for node in nodes:
        for name, schema in mapping_at(node, "properties").items():
            if _holds_a_password(spec.follower, schema):
                names.add(name)
        is_parameter = "in" in node
        if is_parameter and _holds_a_password(spec.follower, node):
            names.add(text_at(node, "name"))
    return sorted(names - {""})


def _holds_a_password(follower: Follower, start: Json) -> bool:
    """Whether a schema or a parameter is a password, or a list, a map or a union with one."""
    pending = [start]
    seen = set()
    while pending:
        node = pending.pop()
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        if node.get("format") == "password":
            return True

        for keyword in ("schema", "items", "additionalProperties"):
            pending.append(node.get(keyword))
        for keyword in ("allOf", "anyOf", "oneOf"):
            pending += list_at(node, keyword)
        target = follower.step(node)
        if target is not None:
            pending.append(target.value)
    return False

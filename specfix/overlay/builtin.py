"""The built-in actions are written for Kubernetes' swagger.json. Other specs spell it otherwise."""

from specfix.document import Json, mapping_at
from specfix.overlay.jsonpath import Query, compile_query
from specfix.spec.dialects import schemas_location
from specfix.spec.kubernetes import is_preprocessed
from specfix.spec.sdk import SDK_FACTS, kubernetes_class


def builtin_target(target: Query, root: Json) -> Query:
    """A built-in action's target, with the place and the name that its schema has in this spec."""
    home = schemas_location(root)
    schemas, name = mapping_at(root, *home), target.names()[1]
    text = target.text.replace("$.definitions", ".".join(("$", *home)), 1)
    group, version, kind = name.split(".")[-3:]
    if mapping_at(root, SDK_FACTS):
        text = text.replace(name, kubernetes_class(group, version, kind, schemas), 1)
    elif is_preprocessed(schemas):
        qualified = f"{group}.{version}.{kind}"
        text = text.replace(name, qualified if qualified in schemas else f"{version}.{kind}", 1)
    return target if text == target.text else compile_query(text)

"""Adapts the built-in actions, written for Kubernetes' swagger.json, to that spec's other forms."""

from specfix.document import Json, mapping_at, to_jsonpath
from specfix.overlay.jsonpath import Query, compile_query
from specfix.spec.dialects import SWAGGER, schemas_location
from specfix.spec.kubernetes import is_preprocessed
from specfix.spec.sdk import SDK_FACTS, kubernetes_class


def builtin_target(target: Query, root: Json) -> Query:
    """A built-in action's target, with the place and the name that its schema has in this spec."""
    written_place = to_jsonpath(SWAGGER.schemas_at)
    text = target.text.replace(written_place, to_jsonpath(schemas_location(root)), 1)

    # Every built-in target starts as `$.definitions['io.k8s.api.batch.v1.Job']` does.
    _definitions, written_name, *_ = target.names()
    text = text.replace(written_name, _name_in_spec(written_name, root), 1)

    if text == target.text:
        return target
    return compile_query(text)


def _name_in_spec(name: str, root: Json) -> str:
    """What a spec calls a schema such as `io.k8s.api.batch.v1.Job`: perhaps `v1.Job` or `V1Job`."""
    schemas = mapping_at(root, *schemas_location(root))
    group, version, kind = name.split(".")[-3:]
    is_read_from_sdk = bool(mapping_at(root, SDK_FACTS))
    if is_read_from_sdk:
        return kubernetes_class(group, version, kind, schemas)
    if not is_preprocessed(schemas):
        return name

    # This spec has been through the release scripts of the `kubernetes` package. They shorten
    # names, and keep the group only where names would clash.
    qualified_name = f"{group}.{version}.{kind}"
    if qualified_name in schemas:
        return qualified_name
    return f"{version}.{kind}"

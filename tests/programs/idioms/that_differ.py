"""One idiom for each row of the docs' table of differences, named as the row is."""

import datetime
from unittest import mock

from common import IS_PYDANTIC, container, core, new_namespace, read, sent
from kubernetes import client


def unknown_fields():
    return sent(read({"name": "a", "newer": 1}, "V1ObjectMeta"))


def nulls():
    space = read({"metadata": {"name": new_namespace(), "labels": None}}, "V1Namespace")
    rest = core.api_client.rest_client
    with mock.patch.object(rest, "request", wraps=rest.request) as request:
        core.replace_namespace(space.metadata.name, space)
    return "labels" in request.call_args.kwargs["body"]["metadata"]


def server_warnings():
    core.create_namespaced_endpoints(new_namespace(), {"metadata": {"name": "a"}})


def timestamps():
    noon = datetime.datetime(2024, 1, 31, 12, tzinfo=datetime.UTC)
    return sent(client.V1ObjectMeta(creation_timestamp=noon))


def snake_case_keys():
    body = {"apiVersion": "v1", "kind": "Pod", "spec": {"restart_policy": "Never"}}
    return sent(body)


def misspelt_keys():
    return sent({"apiVersion": "v1", "kind": "Pod", "spek": {}})


def enums():
    return container(image_pull_policy="Sometimes").image_pull_policy


def errors():
    try:
        return client.V1Container()
    except ValueError as error:
        return str(error)


def looser_checks():
    if IS_PYDANTIC:
        return client.V1ResourceRequirements(limits={"cpu": 1}).limits
    return client.V1APIServiceSpec(
        ca_bundle="?", group_priority_minimum=1, version_priority=1
    ).ca_bundle


def internals():
    if IS_PYDANTIC:
        return sorted(core.read_namespace(new_namespace()).metadata.model_fields_set)
    return type(container().local_vars_configuration).__name__

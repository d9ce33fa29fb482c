"""A client for the server in the environment, and the objects that idioms share."""

import json
import os
import uuid
from types import SimpleNamespace

import kubernetes
from kubernetes import client

IS_PYDANTIC = kubernetes.__version__.startswith("37.")

configuration = client.Configuration(host=os.environ["SERVER"])
configuration.ssl_ca_cert = os.environ["CA"]
api = client.ApiClient(configuration, "Authorization", f"Bearer {os.environ['TOKEN']}")
core = client.CoreV1Api(api)
apps = client.AppsV1Api(api)
sent = api.sanitize_for_serialization


def read(data, name):
    """Some data as the client reads a reply of a type, such as "V1Pod"."""
    if IS_PYDANTIC:
        return api.deserialize(json.dumps(data), name, "application/json")
    return api.deserialize(SimpleNamespace(data=json.dumps(data)), name)


def without_nones(value):
    """A `to_dict()` without its Nones, of which a newer spec's model has more."""
    if isinstance(value, list):
        return [without_nones(item) for item in value]
    if not isinstance(value, dict):
        return value

    kept = {}
    for key, item in sorted(value.items()):
        if item is not None:
            kept[key] = without_nones(item)
    return kept


def new_namespace():
    return core.create_namespace({"metadata": {"name": uuid.uuid4().hex}}).metadata.name


def container(**more):
    return client.V1Container(name="main", image="app:1", **more)


def pod(**spec):
    return client.V1Pod(
        api_version="v1",
        kind="Pod",
        metadata=client.V1ObjectMeta(name="a", labels={"app": "a"}),
        spec=client.V1PodSpec(**{"containers": [container()], **spec}),
    )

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
core, apps = client.CoreV1Api(api), client.AppsV1Api(api)
sent = api.sanitize_for_serialization


def read(data, name):
    if IS_PYDANTIC:
        return api.deserialize(json.dumps(data), name, "application/json")
    return api.deserialize(SimpleNamespace(data=json.dumps(data)), name)


def without_nones(value):
    """For `to_dict()`, in which a newer spec's attributes are more Nones."""
    if isinstance(value, dict):
        return {k: without_nones(v) for k, v in sorted(value.items()) if v is not None}
    return [without_nones(item) for item in value] if isinstance(value, list) else value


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

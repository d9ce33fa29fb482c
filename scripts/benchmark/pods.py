"""One timed piece of work on the pod list, in a fresh process: pods.py WORK WHO [PACKAGE]."""

import importlib
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

work, who, *packages = sys.argv[1:]
content = Path("pods.json").read_bytes()

if who in ("lightkube", "msgspec"):
    import msgspec
    from lightkube.models.core_v1 import PodList

    def read(content):
        if who == "msgspec":
            return msgspec.json.decode(content, type=PodList)
        return PodList.from_dict(json.loads(content))

    def write(pods):
        return msgspec.json.encode(pods) if who == "msgspec" else json.dumps(pods.to_dict())
elif who == "pydantic":
    from peer_models.io.k8s.api.core.v1 import PodList

    read = PodList.model_validate_json
elif who == "json-methods":
    model = importlib.import_module(*packages).V1PodList
    read, write = model.from_json, model.to_json
else:
    import kubernetes

    for package in packages:
        importlib.import_module(package).install()
    api = kubernetes.client.ApiClient()

    def read(content):
        if kubernetes.__version__.startswith("37."):
            return api.deserialize(content.decode(), "V1PodList", "application/json")
        return api.deserialize(SimpleNamespace(data=content.decode()), "V1PodList")

    def write(pods):
        return json.dumps(api.sanitize_for_serialization(pods))


attribute_names = {}


def names_of(kind):
    for table in ("__struct_fields__", "openapi_types", "__attributes__", "model_fields"):
        if hasattr(kind, table):
            return tuple(getattr(kind, table))
    return ()


def visit(value):
    """Reads every attribute of every object, and gives the number of objects."""
    kind = type(value)
    if kind is list:
        return sum(map(visit, value))
    if kind not in attribute_names:
        attribute_names[kind] = names_of(kind)
    count = bool(attribute_names[kind])
    for name in attribute_names[kind]:
        inner = getattr(value, name)
        if inner is not None and type(inner) is not str:
            count += visit(inner)
    return count


# Everyone's lazy imports and set-up happen here, on a single pod.
read(Path("one-pod.json").read_bytes())
if work == "read":
    started = time.perf_counter()
    pods = read(content)
    assert visit(pods) > 150_000
else:
    pods = read(content)
    started = time.perf_counter()
    text = write(pods)
print(time.perf_counter() - started)

"""Prints what programs can see of the client's models. Arguments: any package to install()."""

import copy
import importlib
import inspect
import json
import pickle
import subprocess
import sys
from types import SimpleNamespace

import kubernetes
import yaml
from kubernetes import client

PICKLE_A_STOCK_MODEL = """
import pickle, sys
from kubernetes import client
pickle.dump(client.V1Probe(_exec=client.V1ExecAction(command=["c"])), sys.stdout.buffer)
"""
pickled = subprocess.check_output([sys.executable, "-c", PICKLE_A_STOCK_MODEL])

for package in sys.argv[1:]:
    importlib.import_module(package).install()


def describe_classes():
    """The modules, attributes and arguments of the classes, which client 37 has in another form."""
    descriptions = {}
    for name in dir(client.models):
        if name[0].isupper():
            model = getattr(client, name)
            descriptions[name] = {
                "module": model.__module__.rpartition(".")[2],
                "attribute_map": list(model.attribute_map.items()),
                "openapi_types": list(model.openapi_types.items()),
                "arguments": list(inspect.signature(model).parameters),
            }
    return descriptions


is_pydantic = kubernetes.__version__.startswith("37.")
classes = {} if is_pydantic else describe_classes()

text = json.dumps(
    {
        "metadata": {"name": "a", "creationTimestamp": "2024-01-31T12:00:00Z"},
        "spec": {"containers": [{"name": "b", "livenessProbe": {"exec": {"command": ["c"]}}}]},
    }
)
api = client.ApiClient()
if is_pydantic:
    pod = api.deserialize(text, "V1Pod", "application/json")
else:
    pod = api.deserialize(SimpleNamespace(data=text), "V1Pod")
probe = pod.spec.containers[0].liveness_probe
behaviour = {
    "printed": repr([pod.metadata, pod.spec.containers]),
    "as a string": str(probe),
    "copies are equal": [copy.deepcopy(pod) == pod, pickle.loads(pickle.dumps(pod)) == pod],
    "others are not": [pod != client.V1Pod(), pod != pod.to_dict()],
    "keyword": client.V1Probe(_exec=client.V1ExecAction(command=["c"])) == probe,
    "as YAML": yaml.safe_dump([pod.metadata.creation_timestamp]),
    "renamed": client.V1JSONSchemaProps(schema="y").schema,
    "validates": is_pydantic or copy.copy(pod).local_vars_configuration.client_side_validation,
    "stock pickle": repr(pickle.loads(pickled)),
    "attribute": probe._exec.command,
    "sent": api.sanitize_for_serialization([probe]),
}
print(json.dumps({"is_ours": hasattr(pod, "to_wire"), "classes": classes, "behaviour": behaviour}))

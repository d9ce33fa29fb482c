"""One timed piece of work on the pod list, in a fresh process: pods.py WORK WHO [PACKAGE]."""

import importlib
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

work, who, *packages = sys.argv[1:]
content = Path("pods.json").read_bytes()

if who == "json":
    read = json.loads
elif who == "models":
    models = importlib.import_module(*packages)

    def read(content):
        return models.V1PodList.from_wire(json.loads(content))

    def write(pods):
        return json.dumps(pods.to_wire())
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


# Everyone's lazy imports and set-up happen here, on a single pod.
read(Path("one-pod.json").read_bytes())
if work == "read":
    started = time.perf_counter()
    pods = read(content)
    if who != "json":
        seen = [
            (p.metadata.name, p.status.phase, [c.image for c in p.spec.containers])
            for p in pods.items
        ]
else:
    pods = read(content)
    started = time.perf_counter()
    text = write(pods)
print(time.perf_counter() - started)

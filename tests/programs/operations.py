"""Everyday calls of the official client, against the server in the environment.

The first argument names the package to install(), or is "folder" if the models were replaced.
"""

import importlib
import os
import sys
import uuid
import warnings
from datetime import UTC, datetime
from pathlib import Path

from kubernetes import client, utils, watch

is_installed = sys.argv[1] != "folder"
if is_installed:
    importlib.import_module(sys.argv[1]).install()

configuration = client.Configuration(host=os.environ["SERVER"])
configuration.ssl_ca_cert = os.environ["CA"]
api = client.ApiClient(configuration, "Authorization", f"Bearer {os.environ['TOKEN']}")
core = client.CoreV1Api(api)
space = core.create_namespace({"metadata": {"name": uuid.uuid4().hex}}).metadata.name

made = core.create_namespaced_config_map(
    space, client.V1ConfigMap(metadata=client.V1ObjectMeta(name="a"), data={"snake_key": "1"})
)
assert hasattr(made, "to_wire") and isinstance(made, client.V1ConfigMap)
assert core.read_namespaced_config_map("a", space) == made
assert core.list_namespaced_config_map(space).items[0].data == {"snake_key": "1"}
patched = core.patch_namespaced_config_map("a", space, {"data": {"snake_key": None, "b": "2"}})
patched.data["c"] = "3"
assert core.replace_namespaced_config_map("a", space, patched).data == {"b": "2", "c": "3"}
core.delete_namespaced_config_map("a", space)
seen = []
for event in watch.Watch().stream(
    core.list_namespaced_config_map,
    space,
    resource_version=made.metadata.resource_version,
    timeout_seconds=20,
):
    assert isinstance(event["object"], client.V1ConfigMap)
    seen.append(event["type"])
    if event["type"] == "DELETED":
        break
assert seen == ["MODIFIED", "MODIFIED", "DELETED"]

job = Path(__file__).parent.parent / "kubernetes/manifests/job.yaml"
manifest = Path("job.yaml")
manifest.write_text(job.read_text().replace("namespace: default", f"namespace: {space}"))
((created,),) = utils.create_from_yaml(api, str(manifest), namespace=space)
assert created.spec.pod_failure_policy.rules[0].on_exit_codes.values == [42]
# The spec says that this answers with a Status. The server answers with the Job.
client.BatchV1Api(api).delete_namespaced_job(created.metadata.name, space)

whole_second = datetime(2024, 1, 31, 12, tzinfo=UTC)
lease = client.V1Lease(
    metadata=client.V1ObjectMeta(name="a"), spec=client.V1LeaseSpec(renew_time=whole_second)
)
stored_lease = client.CoordinationV1Api(api).create_namespaced_lease(space, lease)
assert stored_lease.spec.renew_time == whole_second


def pods_with(policy):
    """A pod with an image pull policy, in each form that a program may write it."""
    head = {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "p-"}}
    model = client.V1Container(name="main", image="app:1", image_pull_policy=policy)
    yield client.V1Pod(metadata=head["metadata"], spec=client.V1PodSpec(containers=[model]))

    keys = ["imagePullPolicy"]
    if is_installed:
        keys.append("image_pull_policy")
    for key in keys:
        container = {"name": "main", "image": "app:1"}
        if policy:
            container[key] = policy
        yield {**head, "spec": {"containers": [container]}}
        yield client.V1Pod(metadata=head["metadata"], spec=client.V1PodSpec(containers=[container]))


for policy in (None, "Always", "IfNotPresent", "Never"):
    for body in pods_with(policy):
        if policy is None:
            sent = api.sanitize_for_serialization(body)
            assert "imagePullPolicy" not in sent["spec"]["containers"][0]
        stored = core.create_namespaced_pod(space, body)
        assert stored.spec.containers[0].image_pull_policy == (policy or "IfNotPresent")

if is_installed:
    container = {
        "name": "main",
        "image": "app:1",
        "imagePullPolcy": "Never",
        "resources": {"limits": {"cpu": 1}},
    }
    metadata = {"name": "odd", "labels": {"image_pull_policy": "x"}}
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        pod = core.create_namespaced_pod(
            space,
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": metadata,
                "spec": {"containers": [container]},
            },
        )
    ours, servers = [warning for warning in warned if warning.category is UserWarning]
    assert "did you mean 'imagePullPolicy'" in str(ours.message)
    assert "The API server warns: unknown field" in str(servers.message)
    assert ours.filename == servers.filename == __file__
    assert pod.metadata.labels == {"image_pull_policy": "x"}
    assert pod.spec.containers[0].resources.limits == {"cpu": "1"}

core.delete_namespace(space)

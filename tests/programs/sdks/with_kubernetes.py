"""For both families: client 36 has `attribute_map`, and 37 is pydantic."""

import json

from exchange import answering, sent_to
from kubernetes import client

POD = {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "c"}]}}


def _round_trip(pod):
    with answering(pod) as server:
        core = client.CoreV1Api(client.ApiClient(client.Configuration(host=server.url)))
        read = core.read_namespaced_pod("a", "default")
        core.replace_namespaced_pod("a", "default", read)
        assert sent_to(server) == pod
        return read


def _create(body):
    with answering(POD, 201) as server:
        core = client.CoreV1Api(client.ApiClient(client.Configuration(host=server.url)))
        core.create_namespaced_pod("default", body=body)
        return sent_to(server)


def _with(**spec):
    return _round_trip(POD | {"spec": POD["spec"] | spec}).spec


def corrected_optional():
    assert _with(containers=[{}]).containers[0].name is None


def corrected_added():
    spec = _with(sideCars={"a": {"name": "s", "workingDir": "/"}})
    assert spec.side_cars["a"].working_dir == spec.to_dict()["side_cars"]["a"]["working_dir"] == "/"
    assert client.V1PodSpec(containers=[], side_cars=spec.side_cars).side_cars == spec.side_cars


def corrected_widened():
    assert _with(os="linux").os == "linux" and _with(os={"name": "linux"}).os.name == "linux"


def corrected_with_a_keyword_for_a_name():
    meta = client.V1ListMeta(_continue=7)
    assert json.dumps(client.ApiClient().sanitize_for_serialization(meta)) == '{"continue": 7}'
    with answering({"items": [], "metadata": {"continue": 7}}) as server:
        core = client.CoreV1Api(client.ApiClient(client.Configuration(host=server.url)))
        assert core.list_node().metadata._continue == 7


def a_neighbour():
    return _with(containers=None)

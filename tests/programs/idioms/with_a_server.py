"""What programs do with an API server. Each idiom works in a namespace of its own."""

import datetime
import json

from common import (
    IS_PYDANTIC,
    api,
    apps,
    container,
    core,
    new_namespace,
    pod,
    read,
    sent,
    without_nones,
)
from kubernetes import client, dynamic, utils, watch

OWNER = {"apiVersion": "v1", "kind": "Service", "name": "o", "uid": "1"}


def _stored(path):
    """What the server holds, as it says it."""
    reply = _dynamic().request("get", path, serialize=False)
    return json.loads(reply.data)


def _dynamic():
    return dynamic.DynamicClient(api, cache_file="discovery.json")


def _deployment():
    space = new_namespace()
    guarded = pod(
        service_account_name="worker",
        node_selector={"disk": "ssd"},
        security_context=client.V1PodSecurityContext(
            run_as_user=1, sysctls=[{"name": "a", "value": "b"}]
        ),
    )
    template = client.V1PodTemplateSpec(metadata={"labels": {"app": "a"}}, spec=guarded.spec)
    spec = client.V1DeploymentSpec(selector={"matchLabels": {"app": "a"}}, template=template)
    metadata = client.V1ObjectMeta(name="a", annotations={"a": "b"})
    return space, apps.create_namespaced_deployment(
        space, client.V1Deployment(metadata=metadata, spec=spec)
    )


def _template(space):
    return _stored(f"/apis/apps/v1/namespaces/{space}/deployments/a")["spec"]["template"]


def _partial(**spec):
    labels = {"app": "a"}
    template = client.V1PodTemplateSpec(
        metadata=client.V1ObjectMeta(labels=labels),
        spec=client.V1PodSpec(containers=[client.V1Container(name="main", image="app:2")], **spec),
    )
    selector = client.V1LabelSelector(match_labels=labels)
    spec = client.V1DeploymentSpec(selector=selector, template=template)
    return client.V1Deployment(
        api_version="apps/v1", kind="Deployment", metadata=client.V1ObjectMeta(name="a"), spec=spec
    )


def _config_map(space=None, owners=(OWNER,)):
    metadata = {"name": "a", "labels": {"a": "b"}, "ownerReferences": list(owners)}
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a_b": "1"}}
    return core.create_namespaced_config_map(space or new_namespace(), body)


def _state_of(made):
    stored = _stored(f"/api/v1/namespaces/{made.metadata.namespace}/configmaps/a")
    return stored.get("data"), stored["metadata"].get("ownerReferences")


def creating_a_pod():
    return without_nones(core.create_namespaced_pod(new_namespace(), pod()).spec.to_dict())


def creating_with_a_dry_run():
    space = new_namespace()
    core.create_namespaced_pod(space, pod(), dry_run="All")
    return core.list_namespaced_pod(space).items


def creating_with_an_empty_effect():
    tolerant = pod(tolerations=[client.V1Toleration(operator="Exists", effect="")])
    return sent(core.create_namespaced_pod(new_namespace(), tolerant).spec.tolerations[0])


def creating_from_a_manifest():
    space = new_namespace()
    (made,) = utils.create_from_dict(api, sent(pod()), namespace=space)
    return type(made).__name__, made.spec.containers[0].image


def creating_in_the_background():
    return core.create_namespaced_pod(new_namespace(), pod(), async_req=True).get().status.phase


def patching_with_a_model():
    space, _ = _deployment()
    apps.patch_namespaced_deployment("a", space, _partial())
    return _template(space)


def patching_with_to_dict():
    space, _ = _deployment()
    apps.patch_namespaced_deployment("a", space, _partial().to_dict())
    return _template(space)


def patching_with_to_dict_of_a_nested_model():
    space, _ = _deployment()
    context = client.V1PodSecurityContext(run_as_user=1)
    apps.patch_namespaced_deployment("a", space, _partial(security_context=context).to_dict())
    return _template(space)


def patching_with_a_model_that_was_read_from_a_dump():
    space, _ = _deployment()
    partial = read(_partial().to_dict(serialize=True), "V1Deployment")
    patched = apps.patch_namespaced_deployment("a", space, partial)
    return patched.metadata.annotations, _template(space)


def patching_with_to_dict_of_an_object_that_has_moved_on():
    made = _config_map(owners=())
    core.patch_namespaced_config_map("a", made.metadata.namespace, {"data": {"b": "2"}})
    made.data["c"] = "3"
    core.patch_namespaced_config_map("a", made.metadata.namespace, made.to_dict())
    return _state_of(made)


def patching_a_key_away():
    made = _config_map()
    body = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a_b": None, "c": "3"}}
    core.patch_namespaced_config_map("a", made.metadata.namespace, body)
    return _state_of(made)


def patching_by_json_patch():
    made = _config_map()
    steps = [{"op": "add", "path": "/metadata/ownerReferences/-", "value": {**OWNER, "uid": "2"}}]
    core.patch_namespaced_config_map("a", made.metadata.namespace, steps)
    return _state_of(made)


def patching_with_a_directive():
    space, _ = _deployment()
    spec = {"template": {"spec": {"securityContext": {"$patch": "replace", "runAsUser": 2}}}}
    apps.patch_namespaced_deployment(
        "a", space, {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}
    )
    return _template(space)


def scaling():
    space, _ = _deployment()
    scale = apps.read_namespaced_deployment_scale("a", space)
    scale.spec.replicas = 0
    return apps.replace_namespaced_deployment_scale("a", space, scale).spec.replicas


def read_modify_write():
    space, made = _deployment()
    made.spec.template.spec.containers.append(client.V1Container(name="b", image="b:1"))
    made.spec.template.spec.node_selector = None
    apps.replace_namespaced_deployment("a", space, made)
    return _template(space)


def a_conflict():
    made = _config_map()
    core.patch_namespaced_config_map("a", made.metadata.namespace, {"data": {"b": "2"}})
    try:
        return core.replace_namespaced_config_map("a", made.metadata.namespace, made)
    except client.ApiException as error:
        return error.status


def copying_to_another_namespace():
    made = _config_map()
    space = new_namespace()
    made.metadata = client.V1ObjectMeta(name=made.metadata.name, labels=made.metadata.labels)
    return core.create_namespaced_config_map(space, made).data


def copying_through_to_dict():
    data = _config_map().to_dict()
    data["metadata"]["namespace"] = new_namespace()
    return _dynamic().resources.get(api_version="v1", kind="ConfigMap").create(data).data.a_b


def the_dynamic_clients_patch_with_a_model():
    made = _config_map()
    body = client.V1ConfigMap(
        api_version="v1", kind="ConfigMap", metadata=client.V1ObjectMeta(name="a"), data={"b": "2"}
    )
    maps = _dynamic().resources.get(api_version="v1", kind="ConfigMap")
    maps.patch(body=body, namespace=made.metadata.namespace)
    return _state_of(made)


def the_dynamic_clients_read_modify_write():
    made = _config_map()
    maps = _dynamic().resources.get(api_version="v1", kind="ConfigMap")
    data = maps.get("a", namespace=made.metadata.namespace).to_dict()
    data["data"]["b"] = "2"
    maps.replace(data)
    return _state_of(made)


def listing_in_pages():
    space = new_namespace()
    for name in "ab":
        core.create_namespaced_secret(
            space, client.V1Secret(metadata={"name": name}, string_data={"k": name})
        )
    first = core.list_namespaced_secret(space, limit=1)
    rest = core.list_namespaced_secret(space, _continue=first.metadata._continue)
    return [secret.data for secret in first.items + rest.items]


def watching():
    made = _config_map()
    space = made.metadata.namespace
    version = made.metadata.resource_version
    core.patch_namespaced_config_map("a", space, {"data": {"b": "2"}})
    for event in watch.Watch().stream(
        core.list_namespaced_config_map, space, resource_version=version, timeout_seconds=20
    ):
        return event["type"], event["object"].data, event["raw_object"]["data"]
    return None


def the_reply_to_a_delete():
    space = new_namespace()
    job = client.V1Job(
        metadata={"name": "a"}, spec={"template": {"spec": sent(pod(restart_policy="Never").spec)}}
    )
    batch = client.BatchV1Api(api)
    batch.create_namespaced_job(space, job)
    reply = batch.delete_namespaced_job(
        "a", space, body=client.V1DeleteOptions(propagation_policy="Orphan")
    )
    return type(reply).__name__, reply["status"] if isinstance(reply, dict) else reply.status


def a_service_with_both_kinds_of_port():
    ports = [
        client.V1ServicePort(name="p1", port=1, target_port=80),
        client.V1ServicePort(name="p2", port=2, target_port="web"),
    ]
    service = client.V1Service(
        metadata={"name": "a"}, spec=client.V1ServiceSpec(ports=ports, cluster_ip="None")
    )
    made = core.create_namespaced_service(new_namespace(), service)
    return [port.target_port for port in made.spec.ports], made.spec.cluster_ips


def a_status_subresource():
    space = new_namespace()
    made = core.create_namespaced_pod(space, pod())
    made.status.conditions = [client.V1PodCondition(type="example.org/Ready", status="True")]
    return without_nones(
        core.replace_namespaced_pod_status("a", space, made).status.conditions[0].to_dict()
    )


def renewing_a_lease():
    moment = datetime.datetime(2024, 1, 31, 12, 0, 0, 5, tzinfo=datetime.UTC)
    leases = client.CoordinationV1Api(api)
    space = new_namespace()
    lease = client.V1Lease(metadata={"name": "a"}, spec=client.V1LeaseSpec(renew_time=moment))
    made = leases.create_namespaced_lease(space, lease)
    made.spec.renew_time += datetime.timedelta(seconds=1)
    return leases.replace_namespaced_lease("a", space, made).spec.renew_time


def an_access_review():
    spec = client.V1SelfSubjectAccessReviewSpec(
        resource_attributes={"verb": "get", "resource": "pods"}
    )
    review = client.V1SelfSubjectAccessReview(spec=spec)
    return client.AuthorizationV1Api(api).create_self_subject_access_review(review).status.allowed


def a_model_within_a_dict_body():
    body = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a"},
        "spec": {"containers": [container()]},
    }
    return core.create_namespaced_pod(new_namespace(), body).spec.containers[0].image


def headers_and_the_raw_reply():
    space = _config_map().metadata.namespace
    model, status, _ = core.read_namespaced_config_map_with_http_info("a", space)
    raw = core.read_namespaced_config_map("a", space, _preload_content=False)
    return status, model.data, json.loads(raw.data)["data"]


def the_servers_version():
    return client.VersionApi(api).get_code().git_version


def copying_through_to_dict_without_its_nones():
    data = without_nones(_config_map().to_dict())
    data["metadata"]["namespace"] = new_namespace()
    maps = _dynamic().resources.get(api_version="v1", kind="ConfigMap")
    return maps.create(data).metadata.ownerReferences


def sending_a_part_of_a_dynamic_object():
    space = _config_map().metadata.namespace
    maps = _dynamic().resources.get(api_version="v1", kind="ConfigMap")
    data = maps.get("a", namespace=space).data
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}
    if not IS_PYDANTIC:
        return None
    return maps.create({**body, "data": data}, namespace=space).data.a_b

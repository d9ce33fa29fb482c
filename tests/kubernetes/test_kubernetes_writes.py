"""A write changes only what the program changed. The judge is a real API server."""

import pytest

from tests.support import INTEGER, TEXT, array, record, run, tool, write
from tests.support.clusters import OPEN, crd, install_crd
from tests.support.official_clients import BUILTIN, clients, program

pytestmark = [pytest.mark.slow, pytest.mark.server, pytest.mark.usefixtures("server")]

DEPLOYMENT = """
    apps, labels = client.AppsV1Api(), {"app": NAME}
    pod = {"serviceAccountName": "old", "containers": [{"name": "a", "image": "a:1"}]}
    spec = {"selector": {"matchLabels": labels}}
    spec["template"] = {"metadata": {"labels": labels}, "spec": pod}
    mine = apps.create_namespaced_deployment("default", {"metadata": {"name": NAME}, "spec": spec})
    def patch(body):
        return apps.patch_namespaced_deployment(NAME, "default", body)
    def read():
        return apps.read_namespaced_deployment(NAME, "default")
"""


@clients(36, 37)
@pytest.mark.parametrize("installs", [False, True], ids=["stock", "installed"])
def test_an_old_to_dict_reverts_no_other_writers_change(client, installs):
    client.generate("k8s", *BUILTIN)
    text = """
    import copy
    patch({"spec": {"template": {"spec": {"serviceAccountName": "new"}}}})
    unversioned = mine.to_dict()
    del unversioned["metadata"]["resource_version"]
    cleaned = copy.deepcopy(mine).to_dict() | {"metadata": {"name": NAME}}
    for body in (mine.to_dict(), unversioned, cleaned, {"spec": mine.spec.to_dict()}):
        try:
            patch(copy.deepcopy(body))
        except (client.ApiException, k8s.ModelError) as error:
            print(getattr(error, "status", "no resource version" in str(error)))
        assert read().spec.template.spec.service_account_name == "new"
    """
    refusals = program(client, DEPLOYMENT + text, installs).out.split()
    assert refusals == (["409", "True", "True", "True"] if installs else [])


@clients(36, 37)
def test_a_to_dict_that_is_up_to_date_takes_effect(client):
    client.generate("k8s", *BUILTIN)
    text = """
    body = mine.to_dict()
    body["spec"]["min_ready_seconds"] = 7
    now = patch(body)
    assert now.spec.min_ready_seconds == 7
    now.spec.min_ready_seconds = 8
    version = {"resource_version": now.metadata.resource_version}
    assert patch({"metadata": version, "spec": now.spec.to_dict()}).spec.min_ready_seconds == 8
    built = k8s.V1Deployment(metadata={"name": NAME}, spec=spec | {"minReadySeconds": 9})
    assert patch(built.to_dict()).spec.min_ready_seconds == 9
    container = k8s.V1Container(name="a", image="a:1", image_pull_policy="Never").to_dict()
    now = patch({"spec": {"template": {"spec": {"containers": [container]}}}})
    assert now.spec.template.spec.containers[0].image_pull_policy == "Never"
    old = {"spec": mine.spec.to_dict()}
    raises(k8s.ModelError, "may be old", k8s.resource(k8s.V1Deployment).patch, NAME, old, "default")
    """
    assert program(client, DEPLOYMENT + text, installs=True).err == ""


@clients(36, 37)
@pytest.mark.parametrize("installs", [False, True], ids=["stock", "installed"])
def test_a_sanitized_model_deletes_nothing(client, installs):
    client.generate("k8s", *BUILTIN)
    text = """
    import json, types
    metadata = {"annotations": None, "newer": None}
    reply = json.dumps({"metadata": metadata, "spec": spec, "newer": {"a": None}})
    if hasattr(apps.api_client, "param_serialize"):
        old = apps.api_client.deserialize(reply, "V1Deployment", "application/json")
    else:
        old = apps.api_client.deserialize(types.SimpleNamespace(data=reply), "V1Deployment")
    patch({"metadata": {"annotations": {"theirs": "1"}}})
    body = apps.api_client.sanitize_for_serialization(old)
    assert "null" not in json.dumps(body)
    assert patch(body).metadata.annotations == {"theirs": "1"}
    """
    program(client, DEPLOYMENT + text, installs)


@clients(36, 37)
@pytest.mark.parametrize("send", ["patch", "lambda body: resource.patch(NAME, body, 'default')"])
def test_a_json_patch_is_respelt(client, send):
    client.generate("k8s", *BUILTIN)
    text = f"""
    resource, at = k8s.resource(k8s.V1Deployment), "/spec/template/spec"
    container = {{"name": "b", "image": "b:1", "image_pull_policy": "Never"}}
    operations = [
        {{"op": "add", "path": at + "/containers/-", "value": container}},
        {{"op": "add", "path": at + "/node_selector", "value": {{"my_key": "a"}}}},
        {{"op": "copy", "from": at + "/node_selector/my_key", "path": at + "/hostname"}},
    ]
    pod = ({send})(operations).spec.template.spec
    assert pod.containers[1].image_pull_policy == "Never"
    assert (pod.node_selector, pod.hostname) == ({{"my_key": "a"}}, "a")
    assert "image_pull_policy" in container
    """
    assert program(client, DEPLOYMENT + text, installs=True).err == ""


@clients(36, 37)
def test_the_options_of_a_delete_and_of_an_eviction_are_respelt(client):
    client.generate("k8s", *BUILTIN)
    text = """
    core, dry_run = client.CoreV1Api(), {"dry_run": ["All"]}
    apps.delete_namespaced_deployment(NAME, "default", body=dry_run)
    assert read()
    metadata = {"name": NAME}
    core.create_namespaced_pod("default", {"metadata": metadata, "spec": pod})
    eviction = {"metadata": metadata, "delete_options": dry_run}
    core.create_namespaced_pod_eviction(NAME, "default", eviction, _preload_content=False)
    assert core.read_namespaced_pod(NAME, "default").metadata.deletion_timestamp is None
    """
    program(client, DEPLOYMENT + text, installs=True)


@clients(36, 37)
def test_the_dynamic_client_sends_only_what_a_model_sets(client):
    client.generate("k8s", *BUILTIN)
    text = """
    from kubernetes.dynamic import DynamicClient
    found = DynamicClient(apps.api_client, cache_file="cache").resources
    deployments = found.get(api_version="apps/v1", kind="Deployment")
    patch({"spec": {"minReadySeconds": 7}})
    change = {"replicas": 3, "min_ready_seconds": k8s.NULL}
    model = k8s.partial(k8s.V1Deployment, metadata={"name": NAME}, spec=change)
    deployments.patch(model, namespace="default")
    now = read().spec
    assert (now.replicas, now.min_ready_seconds, now.selector.match_labels) == (3, None, labels)
    """
    program(client, DEPLOYMENT + text, installs=True)


@clients(26, 36, 37)
def test_two_programs_that_apply_keep_their_fields(client):
    client.generate("k8s", *BUILTIN)
    text = """
    def body(key):
        return {"metadata": {"name": NAME, "namespace": "default"}, "data": {key: "1"}}
    maps = k8s.resource(k8s.V1ConfigMap)
    raises(TypeError, "needs field_manager", maps.apply, body("a"))
    raises(TypeError, "needs field_manager", maps.apply_status, body("a"))
    k8s.resource(k8s.V1ConfigMap, field_manager="one").apply(body("a"))
    assert maps.apply(body("b"), field_manager="other").data == {"a": "1", "b": "1"}
    found = maps.patch(NAME, body("c"), "default", field_manager="third")
    assert {entry.manager for entry in found.metadata.managed_fields} == {"one", "other", "third"}
    """
    program(client, text)


def gadget(**more):
    spec = record(
        maxSize=INTEGER,
        note=TEXT | {"nullable": True},
        values=OPEN,
        extraValues=OPEN,
        settings=record(logLevel=TEXT, retryCount=INTEGER) | OPEN,
        parts=array(record(name=TEXT, values=OPEN)),
        **more,
    )
    return crd("Gadget", spec, group="writes.example.org")


GADGET = """
    import copy, pickle, warnings
    gadgets, api = k8s.resource(k8s.V1Gadget, field_manager="test"), client.CustomObjectsApi()
    AT = ("writes.example.org", "v1", "default", "gadgets")
    SPEC = {
        "maxSize": 1,
        "note": None,
        "values": {"probe": None, "keep": 1, "deep": {"a": None}, "list": [{"a": None}]},
        "extraValues": {"a": None},
        "parts": [{"name": "a", "values": {"a": None}}],
        "clusterOnly": {"a": None},
    }
    head = {"apiVersion": "writes.example.org/v1", "kind": "Gadget", "metadata": {"name": NAME}}
    def stored():
        return api.get_namespaced_custom_object(*AT, NAME)["spec"]
    def read():
        return gadgets.get(NAME, "default")
    with warnings.catch_warnings(action="ignore"):
        api.create_namespaced_custom_object(*AT, head | {"spec": SPEC})
    assert stored() == SPEC
"""
WAYS = {
    "resource": """
    patch = lambda body: gadgets.patch(NAME, body, "default")
    replace = gadgets.replace
    """,
    "CustomObjectsApi": """
    patch = lambda body: api.patch_namespaced_custom_object(*AT, NAME, body)
    replace = lambda body: api.replace_namespaced_custom_object(*AT, NAME, body)
    """,
}


@pytest.fixture
def with_gadget(client, server):
    """The cluster and the package each know a field that the other does not."""
    install_crd(server, gadget(clusterOnly=OPEN))
    definition = write("crd.json", gadget(packageOnly=TEXT))
    run("regen", "--spec", definition, *client.family, "--out", "k8s").expect(0)

    def run_program(text, installs=True, first=()):
        return program(client, GADGET + text, installs, first=[".", *first])

    return run_program


@clients(36, 37)
@pytest.mark.parametrize("way", WAYS)
def test_a_model_that_was_read_deletes_only_what_the_program_did(with_gadget, way):
    text = """
    for make in (
        lambda model: model,
        lambda model: pickle.loads(pickle.dumps(copy.deepcopy(model))),
        lambda model: {"spec": model.spec},
        lambda model: k8s.partial(k8s.V1Gadget, spec=model.spec),
    ):
        model = read()
        model.spec.max_size += 1
        patch(make(model))
        assert stored() == SPEC | {"maxSize": model.spec.max_size}

    model = read()
    model.spec.values |= {"keep": None, "probe": k8s.NULL}
    patch(model)
    assert stored()["values"] == {"deep": {"a": None}, "list": [{"a": None}]}

    model = read()
    model.spec.parts[0].name = "b"
    raises(k8s.ModelError, "server would drop", patch, model)
    replace(model)
    assert stored()["parts"] == [{"name": "b", "values": {"a": None}}]
    """
    assert with_gadget(WAYS[way] + text).err == ""


@clients(36, 37)
@pytest.mark.parametrize("way", WAYS)
def test_a_to_dict_loses_neither_unknown_fields_nor_free_form_nulls(with_gadget, way):
    text = """
    replace(read().to_wire())
    assert stored() == SPEC
    del SPEC["note"]
    replace(read().to_dict())
    assert stored() == SPEC
    raises(k8s.ModelError, "server would drop", patch, read().to_dict())

    del SPEC["parts"], SPEC["values"]["list"]
    patch({"spec": {"parts": None, "values": {"list": None}}})
    patch(read().to_dict())
    assert stored() == SPEC
    """
    assert with_gadget(WAYS[way] + text).err == ""


@clients(36, 37)
@pytest.mark.parametrize("way", WAYS)
def test_an_open_object_keeps_a_key_that_looks_like_an_attribute(with_gadget, way):
    text = """
    for settings in ({"log_level": "mine"}, {"log_level": "mine", "logLevel": "theirs"}):
        operation = {"op": "add", "path": "/spec/settings", "value": {}}
        gadgets.patch(NAME, [operation], "default")
        model = read()
        model.spec.settings = type(model.spec.settings).from_wire(settings)
        replace(model)
        raw = lambda: api.get_namespaced_custom_object(*AT, NAME)
        for body in (read, lambda: read().to_dict(), raw):
            replace(body())
            assert stored()["settings"] == settings, body
    """
    assert with_gadget(WAYS[way] + text).err == ""


@clients(36, 37)
def test_a_model_from_a_package_without_a_client_deletes_no_null_either(with_gadget):
    run("regen", "--spec", "crd.json", "--out", "plain").expect(0)
    text = """
    import plain
    others = k8s.resource(plain.V1Gadget)
    raises(k8s.ModelError, "partial", others.patch, NAME, others.get(NAME, "default"), "default")
    others.patch(NAME, [{"op": "add", "path": "/spec/max_size", "value": 2}], "default")
    assert stored() == SPEC | {"maxSize": 2}
    """
    with_gadget(text)


@clients(36, 37)
def test_a_field_that_the_server_does_not_know_is_not_pruned_in_silence(with_gadget):
    text = """
    model = read()
    model.spec.package_only = "x"
    change = k8s.partial(k8s.V1Gadget, metadata={"name": NAME}, spec={"package_only": "x"})
    raises(client.ApiException, "packageOnly", gadgets.replace, model)
    raises(client.ApiException, "packageOnly", gadgets.create, change, "default")
    raises(client.ApiException, "packageOnly", gadgets.patch, NAME, change, "default")

    lenient = k8s.resource(k8s.V1Gadget, field_validation="Warn")
    for write in (
        lambda: lenient.patch(NAME, change, "default"),
        lambda: gadgets.patch(NAME, change, "default", field_validation="Warn"),
        lambda: api.patch_namespaced_custom_object(*AT, NAME, change),
    ):
        with warnings.catch_warnings(record=True, action="always") as caught:
            write()
        (warning,) = [found for found in caught if found.category is UserWarning]
        assert 'unknown field "spec.packageOnly"' in str(warning.message)
        assert warning.filename == "<string>"
    """
    with_gadget(text)


@clients(36, 37)
def test_kubernetes_asyncio_sends_null_and_unknown_fields(with_gadget):
    text = """
    import asyncio, kubernetes_asyncio as aio
    async def main():
        await aio.config.load_kube_config()
        async with aio.client.ApiClient() as connection:
            objects = aio.client.CustomObjectsApi(connection)
            await objects.replace_namespaced_custom_object(*AT, NAME, read())
            assert stored() == SPEC
            model = read()
            model.spec.max_size = k8s.NULL
            merge = {"_content_type": "application/merge-patch+json"}
            await objects.patch_namespaced_custom_object(*AT, NAME, model, **merge)
    asyncio.run(main())
    del SPEC["maxSize"]
    assert stored() == SPEC
    """
    with_gadget(text, installs=False, first=[tool("sdks")])


@clients(36, 37)
@pytest.mark.parametrize("way", ["no install", "replaced folder"])
def test_the_official_client_sends_null_without_install_too(client, way):
    client.generate("k8s", *BUILTIN)
    is_replaced = way == "replaced folder"
    text = f"""
    models = {"client.models" if is_replaced else "k8s"}
    patch({{"spec": {{"minReadySeconds": 7}}}})
    change = models.partial(models.V1Deployment, spec={{"min_ready_seconds": models.NULL}})
    assert patch(change).spec.min_ready_seconds is None
    """
    program(client, DEPLOYMENT + text, first=client.with_replaced_folder() if is_replaced else ())

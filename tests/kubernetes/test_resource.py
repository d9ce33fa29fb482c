"""`resource` and `CustomObjectsApi`, through the official clients and against real servers."""

import json
import sys
from textwrap import dedent

import pytest

from tests.kubernetes.test_crds import LEGAL, OPERATORS
from tests.support import INTEGER, REPO, TEXT, read, record, run, spawn, write
from tests.support.clusters import OPEN, crd, install_crd
from tests.support.official_clients import BUILTIN, PROGRAMS, clients, program

pytestmark = [pytest.mark.slow, pytest.mark.server]


@clients(36, 37)
@pytest.mark.parametrize("way", ["cluster", "files"])
def test_a_typed_certificate_from_its_creation_to_its_end(client, server, corpus, way):
    definition = corpus / "crds/certificates.yaml"
    install_crd(server, read(definition))
    sources = ["cluster:"] if way == "cluster" else [client.spec, definition]
    run("init", *sources, *client.family).expect(0)
    run("regen").expect(0)
    script = PROGRAMS / "certificates.py"
    client.python(script, f"{way}-{client.version[:2]}", first=["generated"]).expect(0, "all done")
    mypy = (sys.executable, "-m", "mypy", "--strict")
    spawn(*mypy, script, env={"MYPYPATH": "generated"}).expect(0)


@clients(36, 37)
@pytest.mark.parametrize("operator", OPERATORS)
def test_a_pull_policy_is_stored_as_set_and_an_omitted_one_stays_omitted(client, server, operator):
    file, schema, spec_with, section = OPERATORS[operator]
    source, fixes = client.corpus / "crds" / file, REPO / "overlays" / operator
    run("regen", "--spec", source, "--overlay", fixes, *client.family, "--out", "k8s").expect(0)
    run("apply", source, fixes, "-o", "patched.json").expect(0)
    install_crd(server, read("patched.json"))
    text = f"""
    model = k8s.model_for({schema!r})
    for spec in {list(map(spec_with, LEGAL))!r}:
        made = k8s.resource(model).create(model(metadata={{"generate_name": "p-"}}, spec=spec))
        print(made.metadata.name, made.spec.{section}.image_pull_policy)
    """
    lines = program(client, text, first=["."]).out.splitlines()
    spec = read("patched.json")["spec"]
    path = f"/apis/{spec['group']}/{schema.split('.')[-2]}/{spec['names']['plural']}"
    for (name, returned), policy in zip(map(str.split, lines), LEGAL, strict=True):
        stored = server.request("GET", f"{path}/{name}").json()["spec"][section]
        assert {k: v for k, v in stored.items() if k == "imagePullPolicy"} == policy
        assert returned == str(policy.get("imagePullPolicy"))


DEPLOYMENT = """
    labels = {"app": NAME}
    pod = {"containers": [{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    spec = {"selector": {"match_labels": labels}, "template": template}
    deployments = k8s.resource(k8s.V1Deployment, field_manager="test")
    deployments.create({"metadata": {"name": NAME, "namespace": "default"}, "spec": spec})
    def images(found):
        return [container.image for container in found.spec.template.spec.containers]
"""


@clients(26, 36, 37)
def test_a_built_in_kind_takes_each_type_of_patch(client, server):
    client.generate("k8s", *BUILTIN)
    text = """
    def with_containers(*containers):
        template = {"spec": {"containers": containers}}
        return k8s.partial(k8s.V1Deployment, spec={"template": template})
    def patch(body, **options):
        return images(deployments.patch(NAME, body, "default", **options))
    assert patch(with_containers({"name": "b", "image": "new"})) == ["a", "new"]
    assert patch(with_containers({"name": "a", "$patch": "delete"}), dry_run=True) == ["new"]
    path = "/spec/template/spec/containers/0/image"
    assert patch([{"op": "replace", "path": path, "value": "json"}]) == ["json", "new"]
    assert patch(with_containers({"name": "c", "image": "c"}), patch_type="merge") == ["c"]

    found = deployments.get(NAME, "default")
    found.spec.replicas = 3
    assert deployments.apply(found, force=True).spec.replicas == 3
    raises(client.ApiException, "(409)", deployments.replace, found)
    found = deployments.get(NAME, "default")
    found.status.replicas = 2
    assert deployments.replace_status(found).status.replicas == 2
    change = k8s.partial(k8s.V1Deployment, metadata={"name": NAME}, status={"replicas": 5})
    assert deployments.apply_status(change, "default", force=True).status.replicas == 5
    (found,) = deployments.list(field_selector=f"metadata.name={NAME}")
    assert (found.kind, found.metadata.namespace) == ("Deployment", "default")
    """
    program(client, DEPLOYMENT + text)


@clients(36, 37)
def test_a_call_that_cannot_be_right_is_refused_before_it_is_sent(client, server):
    client.generate("k8s", *BUILTIN)
    text = """
    for name in ("", ".", "..", "a/b", None):
        raises(ValueError, "must be the name", deployments.delete, name, "default")
        raises(ValueError, "namespace", deployments.delete, NAME, name)
    raises(client.ApiException, "(404)", deployments.delete, f"{NAME}?a=b", "default")
    assert deployments.get(NAME, "default")
    raises(ValueError, "in no namespace", k8s.resource(k8s.V1Node).get, "a", "default")
    raises(TypeError, "expected V1Deployment", deployments.create, k8s.V1Pod(), "default")
    raises(TypeError, "not the class of one kind", k8s.resource, k8s.V1PodSpec)
    raises(TypeError, "a generated class", k8s.resource, client.V1Pod)
    """
    program(client, DEPLOYMENT + text)


@clients(36, 37)
def test_a_snake_case_patch_without_a_kind_reaches_the_server(client, server):
    client.generate("k8s", *BUILTIN)
    text = """
    apps = client.AppsV1Api()
    body = {"spec": {"min_ready_seconds": 7}, "metadata": {"labels": {"my_key": "a"}}}
    found = apps.patch_namespaced_deployment(NAME, "default", body)
    assert (found.spec.min_ready_seconds, found.metadata.labels["my_key"]) == (7, "a")
    body = {"status": {"replicas": 2, "ready_replicas": 1}}
    assert apps.patch_namespaced_deployment_status(NAME, "default", body).status.ready_replicas == 1
    scale = apps.patch_namespaced_deployment_scale(NAME, "default", {"spec": {"replicas": 4}})
    assert scale.spec.replicas == 4
    change = k8s.partial(client.V1Deployment, spec={"min_ready_seconds": k8s.NULL})
    assert apps.patch_namespaced_deployment(NAME, "default", change).spec.min_ready_seconds is None
    """
    assert program(client, DEPLOYMENT + text, installs=True).err == ""


LAMP = crd(
    "Lamp",
    record("bulbCount", bulbCount=INTEGER, shadeColour=TEXT)
    | {"x-kubernetes-preserve-unknown-fields": True},
    group="resource.example.org",
)


@clients(36, 37)
@pytest.mark.parametrize("home", ["same package", "second", "second for the client", "pydantic"])
def test_a_model_goes_through_the_custom_objects_api_whole(client, server, home):
    install_crd(server, LAMP)
    options = {"second": (), "pydantic": ("--style", "pydantic")}.get(home, client.family)
    out = "k8s" if home == "same package" else "lamps"
    run("regen", "--spec", write("lamp.json", LAMP), *options, "--out", out).expect(0)
    client.generate("k8s", *BUILTIN)
    text = f"""
    import {out} as lamps
    api, where = client.CustomObjectsApi(), ("resource.example.org", "v1", "default", "lamps")
    spec = {{"bulbCount": 1, "shadeColour": "red", "not_in_crd": {{"a_b": 1}}}}
    lamp = lamps.V1Lamp.from_wire({{"metadata": {{"name": NAME}}, "spec": spec}})
    stored = api.create_namespaced_custom_object(*where, lamp)
    assert stored["spec"] == spec
    change = lamps.partial(lamps.V1Lamp, spec={{"shade_colour": lamps.NULL}})
    stored = api.patch_namespaced_custom_object(*where, NAME, body=change)
    del spec["shadeColour"]
    assert stored["spec"] == spec
    lamp = lamps.from_wire(stored)
    lamp.spec.bulb_count = 2
    stored = api.replace_namespaced_custom_object(*where, NAME, lamp)
    assert stored["spec"] == spec | {{"bulbCount": 2}}
    assert k8s.resource(lamps.V1Lamp).get(NAME, "default").spec.bulb_count == 2
    listed = lamps.from_wire(api.list_namespaced_custom_object(*where))
    assert type(listed) is lamps.V1LampList and type(listed.items[0]) is lamps.V1Lamp
    """
    assert program(client, text, installs=True, first=["."]).err == ""


@clients(36, 37)
def test_a_crd_whose_kind_is_called_as_a_built_in_one_leaves_the_clients_class(client, server):
    definition = crd("Service", record(image=TEXT), group="namesake.example.org")
    install_crd(server, definition)
    run("regen", "--spec", write("crd.json", definition), *client.family, "--out", "k8s").expect(0)
    text = """
    service = client.CoreV1Api().read_namespaced_service("kubernetes", "default")
    assert service.spec.cluster_ip and type(service) is client.V1Service is not k8s.V1Service
    own = k8s.V1Service(metadata={"name": NAME}, spec={"image": "a"})
    assert k8s.resource(k8s.V1Service).create(own, "default").spec.image == "a"
    """
    program(client, text, installs=True, first=["."])


@clients(36, 37)
def test_a_watch_goes_on_over_connections_and_says_when_it_is_too_late(client, server):
    client.generate("k8s", *BUILTIN)
    text = """
    import threading
    import lamps
    from k8s._runtime.kubernetes import watching
    watching._SECONDS_PER_CONNECTION = 1
    maps = k8s.resource(k8s.V1ConfigMap)
    events = maps.watch("default", field_selector=f"metadata.name={NAME}", timeout_seconds=4)
    maps.create({"metadata": {"name": NAME}}, "default")
    threading.Timer(2, maps.delete, (NAME, "default")).start()
    assert [what for what, _ in events] == ["ADDED", "DELETED"]
    too_late = k8s.resource(lamps.V1Lamp).watch(resource_version="1")
    raises(client.ApiException, "(410)", next, too_late)
    """
    install_crd(server, LAMP)
    run("regen", "--spec", write("lamp.json", LAMP), "--out", "lamps").expect(0)
    program(client, text, first=["."])


@clients(36, 37)
def test_a_replaced_folder_serves_the_async_client_too(client, server):
    text = """
    import asyncio
    from kubernetes import client
    from kubernetes.aio import client as aio, config
    async def main():
        await config.load_kube_config()
        async with aio.ApiClient() as api:
            storage = aio.StorageV1Api(api)
            spec = aio.V1CSINodeSpec()
            node = aio.V1CSINode(metadata=aio.V1ObjectMeta(generate_name="a"), spec=spec)
            stored = await storage.create_csi_node(node)
        assert stored.spec.drivers is None and type(stored) is client.V1CSINode
    asyncio.run(main())
    """
    client.python("-c", dedent(text), first=client.with_replaced_folder()).expect(0)


RELEASE = crd(
    "Release",
    record(
        releaseName=TEXT,
        ratio=INTEGER,
        valuesObject=OPEN,
        embedded=record(kind=TEXT) | OPEN,
        condition=record(
            type=TEXT, status=TEXT, reason=TEXT, message=TEXT, lastTransitionTime=TEXT
        ),
    ),
    group="dicts.example.org",
)
A_RELEASE = """
    releases = k8s.resource(k8s.V1Release, field_manager="test")
    spec = {"release_name": "a", "values_object": {"a": None}, "embedded": {"data": {"b": 1}}}
    made = releases.create({"metadata": {"name": NAME}, "spec": spec}, "default")
    def stored():
        return releases.get(NAME, "default").spec.to_wire()
    wire = {"releaseName": "a", "valuesObject": {"a": None}, "embedded": {"data": {"b": 1}}}
    assert stored() == wire
"""


@pytest.fixture
def with_releases(client, server):
    install_crd(server, RELEASE)
    run("regen", "--spec", write("crd.json", RELEASE), *client.family, "--out", "k8s").expect(0)
    return lambda text: program(client, A_RELEASE + text, first=["."])


@clients(36, 37)
def test_a_to_dict_is_sent_as_its_model_would_be(with_releases):
    text = """
    releases.replace(made.to_dict())
    releases.apply(releases.get(NAME, "default").to_dict())
    assert stored() == wire
    assert made.spec.embedded != type(made.spec.embedded).from_dict({"data": {"b": 2}})

    releases.patch(NAME, {"spec": {"ratio": 1}}, "default")
    raises(client.ApiException, "(409)", releases.patch, NAME, made.to_dict(), "default")
    change = k8s.V1ReleaseSpec(release_name="b")
    for body in (k8s.V1Release(spec=change).to_dict(), {"spec": change.to_dict()}):
        releases.patch(NAME, body, "default")
        assert stored() == wire | {"releaseName": "b", "ratio": 1}
    """
    with_releases(text)


@clients(36, 37)
def test_none_in_a_patch_deletes_under_either_spelling(with_releases):
    text = """
    releases.patch(NAME, {"spec": {"ratio": 1, "values_object": {"b": 1, "c": 1}}}, "default")
    change = {"ratio": None, "release_name": None, "values_object": {"b": None}}
    releases.patch(NAME, {"spec": change}, "default")
    assert stored() == {"valuesObject": {"a": None, "c": 1}, "embedded": wire["embedded"]}
    """
    with_releases(text)


@clients(36, 37)
def test_any_text_is_applied_and_a_built_in_model_fits_a_crds_copy_of_it(with_releases):
    text = """
    text = "\\U0001f600 \\x7f \\x85 \\u2028 \\ufffe \\x00 \\xe9 / \\\\u0041"
    condition = client.V1Condition(
        type="Ready", status="True", reason="A", message=text,
        last_transition_time="2024-01-31T12:00:00Z",
    )
    change = k8s.partial(k8s.V1Release, metadata={"name": NAME}, spec={"condition": condition})
    assert releases.apply(change, "default").spec.condition.message == text
    raises(TypeError, "expected kubernetes.client.ApiClient", k8s.resource, k8s.V1Release, "a")
    """
    with_releases(text)


@clients(36, 37)
def test_a_watch_waits_for_a_server_that_is_down_and_an_odd_object_is_named(client, server, web):
    client.generate("k8s", *BUILTIN)
    odd = {"metadata": {"name": "odd", "namespace": "n", "resourceVersion": "2"}, "data": 5}
    event = json.dumps({"type": "ADDED", "object": odd}).encode() + b"\n"
    answers = iter(
        [lambda r: r.connection.close()] * 4
        + [lambda r: r.reply(503), lambda r: r.reply(200, event)]
    )
    web.serve(lambda request: next(answers)(request), "*")
    text = f"""
    maps = k8s.resource(k8s.V1ConfigMap, client.ApiClient(client.Configuration(host="{web.url}")))
    raises(k8s.ModelError, "'n/odd'", next, maps.watch(resource_version="1", timeout_seconds=30))
    """
    assert program(client, text).err.count("A watch cannot connect") == 2

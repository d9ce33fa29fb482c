"""The bodies that the client's own API classes send after `install()`."""

import copy
import pickle
from types import SimpleNamespace

import k8s
import plain
import pytest
from kubernetes import client
from kubernetes.dynamic import DynamicClient
from recording import IS_PYDANTIC, read

APPLY = "application/apply-patch+yaml"
GADGETS = ("example.org", "v1", "n", "gadgets")
GADGET = {"apiVersion": "example.org/v1", "kind": "Gadget"}
OWNER = {"apiVersion": "v1", "kind": "Pod", "name": "o", "uid": "1"}
METADATA = {
    "name": "a",
    "creationTimestamp": "2024-01-31T12:00:00Z",
    "generateName": "a-",
    "selfLink": "/a",
    "resourceVersion": "7",
    "managedFields": [{"manager": "m", "fieldsType": "FieldsV1"}],
    "ownerReferences": [OWNER],
}
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": METADATA}
POD_SPEC = {"containers": [], "nodeName": "old"}


@pytest.fixture
def core(server):
    return client.CoreV1Api(server.api)


@pytest.fixture
def patch_pod(core, server):
    def patch(body):
        core.patch_namespaced_pod("a", "n", body)
        return server.body

    return patch


@pytest.fixture(params=["resource", "CustomObjectsApi"])
def send(request, server):
    """Sends a Gadget by `patch` or `replace`, and gives the spec that arrived."""

    def by_resource(verb, body):
        gadgets = k8s.resource(k8s.V1Gadget, server.api)
        if verb == "patch":
            gadgets.patch("a", body, "n")
        else:
            gadgets.replace(body, "n")
        return server.body["spec"]

    def by_client(verb, body):
        api = client.CustomObjectsApi(server.api)
        getattr(api, f"{verb}_namespaced_custom_object")(*GADGETS, "a", body)
        return server.body["spec"]

    return by_resource if request.param == "resource" else by_client


def with_values(wire):
    """As with the stock client, a `to_dict()` sends None under a key that is not respelt."""
    return {key: value for key, value in wire.items() if value is not None}


def put(server, path, body):
    """Sends a body to any path, and gives what arrived."""
    request = {"resource_path": path, "method": "PUT", "body": body}
    request["header_params"] = {"Content-Type": "application/json"}
    if IS_PYDANTIC:
        server.api.call_api(*server.api.param_serialize(**request))
    else:
        server.api.call_api(**request, response_types_map={})
    return server.body


def stored_gadget(spec):
    return k8s.V1Gadget.from_wire({**GADGET, "metadata": METADATA, "spec": spec})


@pytest.mark.parametrize(
    ("spec", "sent"),
    [
        ({"node_name": "b"}, {"nodeName": "b"}),
        ({"nodeName": None}, {"nodeName": None}),
        ({"node_name": None}, {}),
        ({"node_name": k8s.NULL}, {"nodeName": None}),
        ({"node_selector": {"my_key": "1", "b": None}}, {"nodeSelector": {"my_key": "1"}}),
        ({"nodeSelector": {"b": None}}, {"nodeSelector": {"b": None}}),
        ({"$retainKeys": ["a"]}, {"$retainKeys": ["a"]}),
    ],
)
def test_a_dict_patch_is_respelt_but_gains_no_null(patch_pod, spec, sent):
    assert patch_pod({"spec": spec}) == {"spec": sent}


def test_a_misspelt_key_is_sent_with_a_warning(patch_pod):
    with pytest.warns(UserWarning, match="unknown key 'nodeNme'"):
        assert patch_pod({"spec": {"nodeNme": "b"}}) == {"spec": {"nodeNme": "b"}}


def test_a_dict_goes_by_its_own_kind_before_that_of_the_path(patch_pod):
    lease = {"api_version": "coordination.k8s.io/v1", "kind": "Lease"}
    assert patch_pod({**lease, "spec": {"holder_identity": "a"}})["spec"] == {"holderIdentity": "a"}
    stranger = {"kind": "Stranger", "spec": {"node_name": "b"}}
    assert patch_pod(stranger) == stranger


TAIL = {"metadata": {"generate_name": "a"}}


@pytest.mark.parametrize(
    ("path", "body", "is_respelt"),
    [
        ("/api/v1/namespaces", TAIL, True),
        ("/api/v1/namespaces/n", TAIL, True),
        ("/api/v1/namespaces/n/finalize", TAIL, True),
        ("/api/v1/namespaces/n/status", TAIL, True),
        ("/api/v1/namespaces/n/pods?pretty=1", TAIL, True),
        ("/api/v1/namespaces/n/pods/a/ephemeralcontainers", TAIL, True),
        ("/api/v1/namespaces/n/pods/a/resize", TAIL, True),
        ("/api/v1/namespaces/n/pods/a/approval", TAIL, True),
        ("/api/v1/namespaces/n/pods/a/binding", {"target": {"field_path": "a"}}, True),
        ("/api/v1/namespaces/n/pods/a/eviction", {"delete_options": {}}, True),
        ("/api/v1/namespaces/n/pods/a/token", {"spec": {"expiration_seconds": 1}}, True),
        ("/apis/apps/v1/namespaces/n/deployments/a/scale", TAIL, True),
        ("/apis/example.org/v1/lamps/a", {"spec": {"bulb_count": 1}}, True),
        ("/api/v1/namespaces/n/pods/a/proxy", TAIL, False),
        ("/api/v1/namespaces/n/pods/a/proxy/status", TAIL, False),
        ("/api/v1/namespaces/n/pods/a/scale/more", TAIL, False),
        ("/api/v1/namespaces/n/strangers", TAIL, False),
        ("/other/v1/pods", TAIL, False),
    ],
)
def test_a_dict_without_a_kind_goes_by_the_path(server, path, body, is_respelt):
    assert ("_" not in str(put(server, path, body))) == is_respelt


def test_only_the_list_of_a_patch_is_a_json_patch(server):
    operations = [{"op": "remove", "path": "/spec/node_name"}]
    assert put(server, "/api/v1/namespaces/n/pods/a", operations) == operations


def test_the_options_of_a_delete_are_respelt(server):
    api = client.CustomObjectsApi(server.api)
    api.delete_namespaced_custom_object(*GADGETS, "a", body={"dry_run": ["All"]})
    assert server.body == {"dryRun": ["All"]}


def test_a_json_patch_is_respelt_and_its_nulls_are_values(patch_pod):
    container = read("V1Container", {"name": "c", "image": None})
    assert patch_pod(
        [
            {"op": "move", "from": "/spec/node_name", "path": "/spec/node_selector/my_key"},
            {"op": "add", "path": "/spec/init_containers/0", "value": {"working_dir": "/"}},
            {"op": "add", "path": "/spec/containers/-", "value": container},
        ]
    ) == [
        {"op": "move", "from": "/spec/nodeName", "path": "/spec/nodeSelector/my_key"},
        {"op": "add", "path": "/spec/initContainers/0", "value": {"workingDir": "/"}},
        {"op": "add", "path": "/spec/containers/-", "value": {"name": "c", "image": None}},
    ]


@pytest.mark.parametrize(
    ("verb", "options", "left_out"),
    [
        ("create", {}, {"managedFields", "resourceVersion", "ownerReferences"}),
        ("replace", {}, set()),
        ("patch", {}, {"managedFields", "resourceVersion"}),
        ("patch", {"_content_type": APPLY}, {"managedFields"}),
    ],
)
@pytest.mark.parametrize("sign", ["creationTimestamp", "managedFields"])
def test_a_stored_objects_to_dict_loses_its_bookkeeping(server, verb, options, left_out, sign):
    metadata = {key: METADATA[key] for key in ("name", "resourceVersion", sign)}
    if verb != "patch" or options:
        metadata["ownerReferences"] = [OWNER]
    body = k8s.V1Gadget.from_wire({**GADGET, "metadata": metadata}).to_dict()
    call = getattr(client.CustomObjectsApi(server.api), f"{verb}_namespaced_custom_object")
    call(*GADGETS, *([] if verb == "create" else ["a"]), body, **options)
    assert with_values(server.body["metadata"]).keys() == metadata.keys() - left_out


def test_the_metadata_that_a_program_wrote_is_sent_whole(server):
    owners = {"owner_references": [OWNER], "resource_version": "7"}
    client.CustomObjectsApi(server.api).create_namespaced_custom_object(
        *GADGETS, {"metadata": owners}
    )
    assert server.body == {"metadata": {"ownerReferences": [OWNER], "resourceVersion": "7"}}


def test_a_to_dict_in_a_patch_has_its_version_only_if_respelling_adds_something(patch_pod):
    metadata = {key: value for key, value in METADATA.items() if key != "ownerReferences"}
    unchanging = read("V1Pod", {**POD, "metadata": metadata})
    assert "resourceVersion" not in patch_pod(unchanging.to_dict())["metadata"]
    scheduled = read("V1Pod", {**POD, "metadata": metadata, "spec": POD_SPEC})
    assert patch_pod(scheduled.to_dict())["metadata"]["resourceVersion"] == "7"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda spec: {"spec": spec},
        lambda spec: {"spec": copy.deepcopy(spec), "metadata": {"name": "a"}},
        lambda spec: {"spec": {key: spec[key] for key in spec if key == "node_name"}},
    ],
)
def test_a_to_dict_that_may_be_old_needs_a_version(patch_pod, server, wrap):
    old = read("V1PodSpec", POD_SPEC).to_dict()
    with pytest.raises(k8s.ModelError, match="its `node_name` may be old"):
        patch_pod(wrap(old))
    assert server.sent == []
    for key in ("resource_version", "resourceVersion"):
        sent = patch_pod({**wrap(old), "metadata": {key: "7"}})
        assert (sent["metadata"], sent["spec"]["nodeName"]) == ({"resourceVersion": "7"}, "old")


def test_an_old_to_dict_is_found_in_a_list_and_in_a_model(patch_pod):
    old = read("V1Container", {"name": "c", "workingDir": "/"}).to_dict()
    bodies = [{"spec": {"containers": [old]}}]
    if not IS_PYDANTIC:
        bodies.append(k8s.V1Pod(spec=k8s.V1PodSpec(containers=[old])))
    for body in bodies:
        with pytest.raises(k8s.ModelError, match="working_dir"):
            patch_pod(body)
    old["working_dir"] = None
    assert with_values(patch_pod(bodies[0])["spec"]["containers"][0]) == {"name": "c"}


@pytest.mark.parametrize(
    "spec",
    [
        k8s.V1PodSpec(containers=[], node_name="old"),
        k8s.V1PodSpec.from_dict(POD_SPEC),
        k8s.partial(k8s.V1PodSpec, **POD_SPEC),
        pickle.loads(pickle.dumps(k8s.V1PodSpec(containers=[], node_name="old"))),
    ],
)
def test_the_to_dict_of_a_model_that_a_program_built_needs_no_version(patch_pod, spec):
    assert with_values(patch_pod({"spec": spec.to_dict()})["spec"]) == POD_SPEC


def test_a_copy_of_a_model_that_was_read_counts_as_read(patch_pod):
    spec = pickle.loads(pickle.dumps(read("V1PodSpec", POD_SPEC)))
    with pytest.raises(k8s.ModelError, match="may be old"):
        patch_pod({"spec": spec.to_dict()})


def test_the_nulls_of_a_reply_go_back_in_all_but_a_patch(core, server):
    stored = {"data": None, "newer": None, "deep": {"a": None, "b": 1}}
    model = read("V1ConfigMap", stored)
    core.create_namespaced_config_map("n", model)
    core.replace_namespaced_config_map("a", "n", model)
    core.patch_namespaced_config_map("a", "n", model, _content_type=APPLY)
    core.patch_namespaced_config_map("a", "n", pickle.loads(pickle.dumps(model)))
    assert [request.body for request in server.sent] == [stored, stored, stored, {"deep": {"b": 1}}]
    assert server.api.sanitize_for_serialization(model) == {"deep": {"b": 1}}


def test_a_value_takes_the_place_of_a_null_and_none_unsets_it(core, server):
    model = read("V1ConfigMap", {"immutable": None})
    for value, sent in [(k8s.NULL, {"immutable": None}), (True, {"immutable": True}), (None, {})]:
        model.immutable = value
        core.patch_namespaced_config_map("a", "n", model)
        assert server.body == sent
    core.patch_namespaced_config_map("a", "n", k8s.V1ConfigMap(immutable=k8s.NULL, data=None))
    assert server.body == {"immutable": None}


SPEC = {
    "maxSize": 1,
    "note": None,
    "values": {"gone": None, "keep": 1, "deep": {"a": None}, "list": [{"a": None, "b": 1}]},
    "parts": [{"name": "a", "values": {"a": None}}],
}


def test_a_custom_resource_that_was_read_deletes_only_what_the_program_did(send):
    gadget = stored_gadget(SPEC)
    assert send("replace", gadget) == SPEC
    assert send("patch", gadget) == {"maxSize": 1, "values": {"keep": 1, "deep": {}}}
    gadget.spec.values |= {"gone": k8s.NULL, "keep": None, "new": None, "list": [2]}
    values = {"gone": None, "keep": None, "new": None, "deep": {}, "list": [2]}
    assert send("patch", gadget) == {"maxSize": 1, "values": values}


@pytest.mark.parametrize(
    "items",
    [
        [{"a": None, "b": 2}],
        [{"a": None, "b": True}],
        [{"a": None}],
        [{"a": None, "b": 1}, 2],
    ],
)
def test_a_changed_list_with_a_null_cannot_go_in_a_patch(send, items):
    gadget = stored_gadget(SPEC)
    gadget.spec.values["list"] = items
    with pytest.raises(k8s.ModelError, match="server would drop"):
        send("patch", gadget)


def test_a_null_creation_timestamp_in_a_list_is_no_loss(send):
    embedded = {"metadata": {"creationTimestamp": None}}
    gadget = stored_gadget({"values": {"list": [embedded]}})
    gadget.spec.values["list"].append(1)
    assert send("patch", gadget) == {"values": {"list": [embedded, 1]}}


def test_a_free_form_value_may_change_its_type(send):
    gadget = stored_gadget({"values": {"a": 1, "b": [1], "c": {"d": 1}, "gone": None}})
    values = {"a": [{"b": 1}], "b": {"c": 1}, "c": 1}
    gadget.spec.values |= values
    assert send("patch", gadget) == {"values": values}


def test_none_is_a_null_only_in_a_field_that_is_required(send):
    gadget = stored_gadget({"note": "a", "limit": {"value": 1}})
    gadget.spec.note = None
    gadget.spec.limit.value = None
    assert send("patch", gadget) == {"limit": {"value": None}}
    assert k8s.V1GadgetSpecLimit(value=None).to_wire() == {"value": None}


def test_a_to_dict_keeps_free_form_nulls_in_a_replace_and_sends_none_in_a_patch(send):
    spec = {"values": {"a": None, "b": {"c": None}}, "extraValues": {"a": None}, "newer": 1}
    dump = stored_gadget(spec).to_dict()
    assert send("replace", dump) == spec
    assert with_values(send("patch", dump)) == {"values": {"b": {}}, "extraValues": {}, "newer": 1}
    assert dump["spec"]["values"] == spec["values"]
    with pytest.raises(k8s.ModelError, match="server would drop"):
        send("patch", stored_gadget(SPEC).to_dict())


@pytest.mark.parametrize("settings", [{"log_level": "a"}, {"log_level": "a", "logLevel": "b"}])
def test_an_open_object_keeps_a_key_that_looks_like_an_attribute(send, settings):
    gadget = stored_gadget({"settings": settings})
    for body in (gadget, gadget.to_dict(), gadget.to_wire()):
        assert send("replace", body)["settings"].get("log_level") == "a"


@pytest.mark.parametrize("sign", ["creationTimestamp", "resourceVersion"])
def test_a_dict_is_the_servers_only_with_both_its_time_and_its_version(send, sign):
    metadata = {"name": "a", sign: METADATA[sign]}
    body = {**GADGET, "metadata": metadata, "spec": {"settings": {"log_level": "a"}}}
    assert send("replace", body) == {"settings": {"logLevel": "a"}}


def test_a_dict_from_the_server_keeps_its_nulls_and_unknown_keys(send):
    spec = {"note": None, "newer": 1}
    assert send("replace", {**GADGET, "metadata": METADATA, "spec": spec}) == spec


def test_the_custom_objects_api_adds_the_kind_to_all_but_a_patch(server):
    api = client.CustomObjectsApi(server.api)
    for package in (k8s, plain):
        gadget = package.V1Gadget(spec={"max_size": 1})
        spec = {"spec": {"maxSize": 1}}
        api.create_namespaced_custom_object(*GADGETS, gadget)
        api.replace_namespaced_custom_object(*GADGETS, "a", body=gadget)
        api.patch_namespaced_custom_object(*GADGETS, "a", gadget, _content_type=APPLY)
        api.patch_namespaced_custom_object(*GADGETS, "a", gadget)
        assert [request.body for request in server.sent[-4:]] == [GADGET | spec] * 3 + [spec]


def test_the_dynamic_client_sends_only_what_a_model_sets(server):
    dynamic = DynamicClient(server.api, discoverer=lambda *arguments: None)
    gadgets = SimpleNamespace(namespaced=False, path=lambda **keywords: "/gadgets")
    gadget = k8s.V1Gadget(metadata={"name": "a"}, spec={"max_size": 1})
    dynamic.create(gadgets, gadget, serialize=False)
    dynamic.replace(gadgets, body=gadget, serialize=False)
    dynamic.server_side_apply(gadgets, gadget, field_manager="m", serialize=False)
    dynamic.patch(gadgets, gadget, content_type=APPLY, serialize=False)
    dynamic.patch(gadgets, gadget, serialize=False)
    wire = gadget.to_wire()
    assert [request.body for request in server.sent] == [GADGET | wire] * 4 + [wire]


def test_a_package_without_a_client_cannot_tell_whose_a_null_is(server):
    gadgets = k8s.resource(plain.V1Gadget, server.api)
    server.reply({"resources": [{"name": "gadgets", "kind": "Gadget", "namespaced": True}]})
    stored = {"metadata": {"name": "a", "uid": "1", "creationTimestamp": None}}
    gadgets.patch("a", plain.V1Gadget.from_wire(stored), "n")
    gadgets.patch("a", plain.partial(plain.V1Gadget, spec={"note": plain.NULL}), "n")
    assert server.body == {"spec": {"note": None}}

    doubtful = plain.V1Gadget.from_wire({**stored, "spec": {"note": None}})
    gadgets.replace(doubtful, "n")
    with pytest.raises(k8s.ModelError, match="may be the server's own"):
        gadgets.patch("a", doubtful, "n")


def test_a_subclass_of_the_api_client_sees_each_value(server):
    class Shouting(client.ApiClient):
        def sanitize_for_serialization(self, obj):
            if isinstance(obj, str):
                return obj.upper()
            return super().sanitize_for_serialization(obj)

    model = k8s.V1ObjectMeta(generate_name="a")
    assert Shouting().sanitize_for_serialization(model) == {"generateName": "A"}


def test_only_the_warnings_of_a_write_are_passed_on(core, server):
    header = r'299 - "unknown \"a\"", 299 - "second"'
    server.reply({}, Warning=header)
    core.read_namespaced_pod("a", "n")
    pods = k8s.resource(k8s.V1Pod, server.api)
    for write in (
        lambda: core.patch_namespaced_pod("a", "n", {}),
        lambda: pods.patch("a", {}, "n"),
    ):
        server.reply({}, Warning=header)
        with pytest.warns(UserWarning) as caught:
            write()
        said = [str(warning.message) for warning in caught if warning.category is UserWarning]
        assert said == ['The API server warns: unknown "a"', "The API server warns: second"]

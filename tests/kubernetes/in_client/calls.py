"""The request that each call of `resource` sends, and what it makes of the reply."""

import k8s
import pytest
from kubernetes import client
from recording import read

MAPS = "/api/v1/namespaces/n/configmaps"
BODY = {"metadata": {"name": "a"}}
WHOLE = {"apiVersion": "v1", "kind": "ConfigMap", **BODY}
JSON = "application/json"
STRATEGIC = "application/strategic-merge-patch+json"
MERGE = "application/merge-patch+json"
APPLY = "application/apply-patch+yaml; charset=utf-8"
WRITES = {
    "create": ([BODY], "POST", "", JSON, WHOLE),
    "replace": ([BODY], "PUT", "/a", JSON, WHOLE),
    "replace_status": ([BODY], "PUT", "/a/status", JSON, WHOLE),
    "patch": (["a", BODY], "PATCH", "/a", STRATEGIC, BODY),
    "patch_status": (["a", BODY], "PATCH", "/a/status", STRATEGIC, BODY),
    "apply": ([BODY], "PATCH", "/a", APPLY, WHOLE),
    "apply_status": ([BODY], "PATCH", "/a/status", APPLY, WHOLE),
}


@pytest.fixture
def maps(server):
    return k8s.resource(k8s.V1ConfigMap, server.api, field_manager="usual")


@pytest.mark.parametrize("call", WRITES)
@pytest.mark.parametrize(
    ("options", "query"),
    [
        ({}, {"fieldManager": "usual", "fieldValidation": "Strict"}),
        (
            {"field_manager": "own", "field_validation": "Warn", "dry_run": True},
            {"fieldManager": "own", "fieldValidation": "Warn", "dryRun": "All"},
        ),
    ],
)
def test_a_write(maps, server, call, options, query):
    arguments, method, tail, content_type, body = WRITES[call]
    server.reply({"data": {"from": "server"}})
    assert getattr(maps, call)(*arguments, "n", **options).data == {"from": "server"}
    assert server.sent == [(method, MAPS + tail, query, content_type, body)]


@pytest.mark.parametrize("call", ["apply", "apply_status"])
def test_an_apply_needs_a_manager_and_sends_no_managed_fields(server, call):
    apply = getattr(k8s.resource(k8s.V1ConfigMap, server.api, field_validation="Ignore"), call)
    metadata = {"name": "a", "namespace": "n"}
    stored = read("V1ConfigMap", {"metadata": {**metadata, "managedFields": [{}]}})
    with pytest.raises(TypeError, match="needs field_manager"):
        apply(stored)
    apply(stored, field_manager="m", force=True)
    (request,) = server.sent
    assert request.query == {"fieldManager": "m", "fieldValidation": "Ignore", "force": "true"}
    assert request.body["metadata"] == metadata


def test_an_apply_escapes_only_what_the_servers_yaml_parser_needs_escaped(maps, server):
    maps.apply({**BODY, "data": {"a": "~\x7f\uffff\U0001f600"}}, "n")
    assert '"~\\u007f\\uffff\U0001f600"'.encode() in server.web.requests[0].body


@pytest.mark.parametrize("call", ["patch", "patch_status"])
@pytest.mark.parametrize(
    ("model", "body", "patch_type", "content_type"),
    [
        (k8s.V1Gadget, {}, None, MERGE),
        (k8s.V1Gadget, {}, "strategic-merge", STRATEGIC),
        (k8s.V1Pod, {}, "merge", MERGE),
        (k8s.V1Pod, ({"op": "remove", "path": "/a"},), "merge", "application/json-patch+json"),
    ],
)
def test_the_type_of_a_patch(server, call, model, body, patch_type, content_type):
    getattr(k8s.resource(model, server.api), call)("a", body, "n", patch_type=patch_type)
    assert server.sent[0].content_type == content_type


def test_none_deletes_in_a_patch_and_is_unset_elsewhere(maps, server):
    body = {**BODY, "binary_data": None}
    maps.patch("a", body, "n")
    maps.replace(body, "n")
    assert [request.body for request in server.sent] == [{**BODY, "binaryData": None}, WHOLE]


def test_a_dict_may_lack_required_fields_and_have_any_enum_value(server):
    pods = k8s.resource(k8s.V1Pod, server.api)
    with pytest.warns(UserWarning, match="unknown key 'odd'"):
        pods.patch("a", {"spec": {"dns_policy": "Newer", "odd": 1}}, "n")
    assert server.body == {"spec": {"dnsPolicy": "Newer", "odd": 1}}


def test_a_bodys_own_kind_and_version_stay(maps, server):
    maps.create({"apiVersion": "v2", "kind": "Other"}, "n")
    assert server.body == {"apiVersion": "v2", "kind": "Other"}


@pytest.mark.parametrize(
    "stored",
    [
        {**BODY, "binaryData": {"a": ""}},
        {"metadata": {"name": "a", "managedFields": [{"fieldsType": "FieldsV1"}]}},
    ],
)
def test_a_to_dict_that_may_be_old_is_refused_only_in_a_patch(maps, stored):
    old = read("V1ConfigMap", stored).to_dict()
    maps.replace(old, "n")
    with pytest.raises(k8s.ModelError, match="may be old"):
        maps.patch("a", old, "n")


def test_a_delete(maps, server):
    maps.delete("a", "n")
    maps.delete("a", "n", propagation_policy="Orphan", grace_period_seconds=0, dry_run=True)
    query = {"propagationPolicy": "Orphan", "gracePeriodSeconds": "0", "dryRun": "All"}
    assert [request[:3] for request in server.sent] == [
        ("DELETE", f"{MAPS}/a", {}),
        ("DELETE", f"{MAPS}/a", query),
    ]


IN_OTHER = {"metadata": {"name": "a", "namespace": "other"}}


@pytest.mark.parametrize(
    ("model", "call", "arguments", "path"),
    [
        (k8s.V1ConfigMap, "get", ["a?b c", "n#"], "/api/v1/namespaces/n%23/configmaps/a%3Fb%20c"),
        (k8s.V1ConfigMap, "list", [], "/api/v1/configmaps"),
        (k8s.V1ConfigMap, "create", [IN_OTHER], "/api/v1/namespaces/other/configmaps"),
        (k8s.V1ConfigMap, "replace", [IN_OTHER, "n"], f"{MAPS}/a"),
        (k8s.V1Namespace, "create", [IN_OTHER], "/api/v1/namespaces"),
        (k8s.V1Binding, "list", ["n"], "/api/v1/namespaces/n/bindings"),
        (k8s.V1Deployment, "get", ["a", "n"], "/apis/apps/v1/namespaces/n/deployments/a"),
        (k8s.V1Gadget, "get", ["a", "n"], "/apis/example.org/v1/namespaces/n/gadgets/a"),
        (k8s.V1Lamp, "get", ["a"], "/apis/example.org/v1/lamps/a"),
    ],
)
def test_the_path(server, model, call, arguments, path):
    getattr(k8s.resource(model, server.api), call)(*arguments)
    assert [request.path for request in server.sent] == [path]


@pytest.mark.parametrize("name", ["", ".", "..", "a/b", None, 1])
def test_a_name_that_could_lead_to_another_object_is_refused(maps, server, name):
    with pytest.raises(ValueError, match="name must be the name"):
        maps.delete(name, "n")
    with pytest.raises(ValueError, match="namespace"):
        maps.delete("a", name)
    with pytest.raises(ValueError, match="in no namespace"):
        k8s.resource(k8s.V1Lamp, server.api).delete("a", name or "")
    assert server.sent == []


@pytest.mark.parametrize(
    ("model", "api", "namespace", "tail"),
    [
        (k8s.V1Lease, "/apis/coordination.k8s.io/v1", "n", "/namespaces/n/things/a"),
        (k8s.V1Secret, "/api/v1", None, "/things/a"),
    ],
)
def test_a_path_that_the_spec_lacks_is_asked_for_once(server, model, api, namespace, tail):
    kind = model.__name__.removeprefix("V1")
    objects = k8s.resource(model, server.api)
    others = [{"name": "others", "kind": "Other"}, {"name": "things/status", "kind": kind}]
    server.reply({"resources": others})
    with pytest.raises(ValueError, match="no collection"):
        objects.get("a", namespace)

    own = {"name": "things", "kind": kind, "namespaced": bool(namespace)}
    server.reply({"resources": [*others, own]})
    objects.get("a", namespace)
    objects.get("a", namespace)
    assert [request.path for request in server.sent] == [api, api, api + tail, api + tail]


def test_a_list_reads_every_page(maps, server):
    server.reply({"items": [BODY], "metadata": {"continue": "next", "resourceVersion": "1"}})
    server.reply({"items": None, "metadata": {"continue": "last", "resourceVersion": "1"}})
    server.reply({"items": [{}], "metadata": {"resourceVersion": "2"}})
    listing = maps.list("n", label_selector="l", field_selector="f", page_size=1)
    assert [item.kind for item in listing.items] == ["ConfigMap"] * 2
    assert listing.resource_version == "2"
    query = {"labelSelector": "l", "fieldSelector": "f", "limit": "1"}
    pages = [query, {**query, "continue": "next"}, {**query, "continue": "last"}]
    assert [request.query for request in server.sent] == pages


ODD_LAMP = {"metadata": {"name": "odd", "namespace": "n"}, "spec": {}}


def test_an_object_that_lacks_a_required_field_is_named(server):
    server.reply(ODD_LAMP)
    with pytest.raises(k8s.ModelError, match="The object is 'n/odd'"):
        k8s.resource(k8s.V1Lamp, server.api).get("odd")
    server.reply(ODD_LAMP)
    assert k8s.resource(k8s.V1Lamp, server.api, strict=False).get("odd").spec.bulb_count is None


def test_a_lenient_install_holds_for_resource_too(server, lenient):
    server.reply(ODD_LAMP)
    assert k8s.resource(k8s.V1Lamp, server.api).get("odd").spec.bulb_count is None


def test_a_reply_of_another_kind_needs_no_required_field(server):
    server.reply({"kind": "Status"})
    assert k8s.resource(k8s.V1Binding, server.api).create(BODY, "n").target is None


@pytest.mark.parametrize("status", [300, 404])
def test_a_refusal_is_the_clients_own_error(maps, server, status):
    server.reply({"message": "the cause"}, status)
    with pytest.raises(client.ApiException, match="the cause") as caught:
        maps.get("a", "n")
    assert caught.value.status == status


def test_a_call_has_the_clients_token_and_its_own_timeout(server):
    configuration = client.Configuration(host=server.web.url, api_key={"BearerToken": "secret"})
    configuration.retries = 0
    server.web.serve(lambda request: server.web.is_closing.wait(2), "*")
    maps = k8s.resource(k8s.V1ConfigMap, client.ApiClient(configuration), timeout=0.2)
    with pytest.raises(Exception, match="timed out"):
        maps.get("a", "n")
    assert server.web.requests[0].headers["Authorization"] == "secret"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([dict], "a generated class"),
        ([k8s.V1Pod()], "a generated class"),
        ([k8s.V1PodSpec], "not the class of one kind"),
        ([k8s.V1DeleteOptions], "not the class of one kind"),
        ([k8s.V1Pod, "text"], "expected kubernetes.client.ApiClient"),
        (
            [k8s.V1Pod, type("Api", (), {"__module__": "kubernetes.aio", "call_api": print})()],
            "got kubernetes.aio.Api",
        ),
        (
            [k8s.V1Pod, type("Api", (), {"__module__": "kubernetes_asyncio", "call_api": print})()],
            "got kubernetes_asyncio.Api",
        ),
    ],
)
def test_what_resource_refuses(arguments, words):
    with pytest.raises(TypeError, match=words):
        k8s.resource(*arguments)


def test_a_body_of_another_class_is_refused(maps):
    with pytest.raises(TypeError, match="expected V1ConfigMap or a dict"):
        maps.create(k8s.V1Pod(), "n")

"""What probe sends, and its verdict on each answer, with a server that answers as it is told."""

import json
import time
from pathlib import Path

import pytest

from specfix.check.by_models import objects_of
from specfix.spec import Spec
from specfix.spec.shaper import Shaper
from tests.support import TEXT, array, openapi, read, record, ref, run, write

API = "/apis/example.org/v1"
THINGS = f"{API}/namespaces/default/things"
API_SERVICE = "/apis/apiregistration.k8s.io/v1/apiservices/v1.example.org"
KIND = {"group": "example.org", "version": "v1", "kind": "Thing"}
DRY_RUN = {"parameters": [{"in": "query", "name": "dryRun", "type": "string"}], "responses": {}}
SPEC = record("size", size={}, parts=array(ref("Part")))
EXIT_STATUSES = {
    "comes-back-null": 1,
    "defaulted": 1,
    "required": 0,
    "zero-filled": 0,
    "inconclusive": 2,
}


def thing(spec, **metadata):
    head = {"apiVersion": "example.org/v1", "kind": "Thing"}
    return {**head, "metadata": {"name": "a", **metadata}, "spec": spec}


class Cluster:
    """Serves one kind. `answer` takes a posted object's spec, and gives a status and a body."""

    def __init__(self, web):
        self.web = web
        self.answer = lambda spec: (201, thing(spec))
        self.publish()
        web.serve({"kind": "APIService", "spec": {}}, API_SERVICE)
        web.serve(self._post, "*")

    def publish(self, name="Thing", post=DRY_RUN, kind=KIND, api=API):
        schema = record(spec=ref("Spec")) | {"x-kubernetes-group-version-kind": [kind]}
        schemas = {name: schema, "Spec": SPEC, "Part": record("name", name=TEXT, note=TEXT)}
        paths = {f"{api}/namespaces/{{namespace}}/things": {"post": post}}
        paths[f"{api}/namespaces/{{namespace}}/things/status"] = {"post": DRY_RUN}
        self.web.serve(openapi(schemas, "2.0", paths=paths), "/openapi/v2")
        resources = [
            {"name": "others", "kind": "Other"},
            {"name": "things/status", "kind": kind["kind"], "namespaced": True},
            {"name": "things", "kind": kind["kind"], "namespaced": True},
        ]
        self.web.serve({"resources": resources}, api)

    def _post(self, request):
        status, body = self.answer(json.loads(request.body).get("spec"))
        if status == 0:
            request.connection.close()
        else:
            request.reply(status, json.dumps(body).encode(), {"Retry-After": "0"})

    def without_size(self, status, body):
        self.answer = lambda spec: (201, thing(spec)) if "size" in spec else (status, body)

    def probe(self, *manifests, options=()):
        path = write("manifests.json", list(manifests))
        return run(
            "probe", path, "--server", self.web.url, "--rate=9999", "--format=json", *options
        )

    @property
    def posts(self):
        return [request for request in self.web.requests if request.command == "POST"]

    @property
    def specs_sent(self):
        return [json.loads(request.body)["spec"] for request in self.posts]


@pytest.fixture
def fake(web):
    return Cluster(web)


def refusal(message):
    return {"reason": "Why", "message": message}


@pytest.mark.parametrize(
    ("status", "body", "verdict", "words"),
    [
        (201, thing({}), "comes-back-null", "accepts size left out, and its reply has no value"),
        (200, thing({"size": "big"}), "defaulted", "big"),
        (201, thing({"size": {"a": 0, "b": 1}}), "defaulted", "fills in a value"),
        (201, thing({"size": [0]}), "defaulted", "fills in a value"),
        (201, thing({"size": ""}), "zero-filled", "empty value"),
        (201, thing({"size": "0"}), "zero-filled", "empty value"),
        (201, thing({"size": {"a": 0, "b": {"c": False}}}), "zero-filled", "empty value"),
        (201, thing(None), "inconclusive", "dropped the whole object"),
        (201, "text", "inconclusive", "201"),
        (300, thing({"size": 1}), "inconclusive", "300"),
        (400, refusal("bad"), "required", "refuses it"),
        (422, refusal('Thing "is forbidden: " is invalid: size'), "required", "refuses it"),
        (400, refusal('admission webhook "a" denied it'), "inconclusive", "400 admission"),
        (422, refusal('things "a" is forbidden: by a policy'), "inconclusive", "by a policy"),
        (422, refusal('things "a" is invalid: : ValidatingAdmission'), "inconclusive", "422"),
        (403, refusal("no right"), "inconclusive", "403 no right"),
        (0, None, "inconclusive", "the connection broke"),
    ],
)
def test_the_verdict_on_an_answer(fake, status, body, verdict, words):
    fake.without_size(status, body)
    done = fake.probe(thing({"size": 1}), options=["--suggest=fix.json"])
    done.expect(EXIT_STATUSES[verdict], words)
    assert done.rows("findings", "id", "path", "property") == [(verdict, "spec.size", "size")]
    assert Path("fix.json").exists() == (done.status == 1)


def test_the_summary_counts_fields_faults_and_manifests_that_were_not_probed(fake):
    fake.answer = lambda spec: (201, thing(spec)) if "size" in spec else (422, {})
    whole = thing({"size": 1, "parts": [{"name": "a"}]})
    stranger = whole | {"kind": "Stranger"}
    fake.probe(whole, stranger, stranger, options=["--format=text", "--suggest=fix.json"]).expect(
        1, "3 manifests, 2 required fields: 1 to correct.", "Not probed: 2 manifests."
    )
    (action,) = read("fix.json")["actions"]
    assert "Part" in action["target"] and "name left out" in action["description"]


@pytest.mark.parametrize(
    ("stronger", "weaker", "verdict"),
    [
        ((201, thing({})), (201, thing({"size": 1})), "comes-back-null"),
        ((201, thing({"size": 1})), (422, {}), "defaulted"),
        ((422, {}), (201, thing({"size": 0})), "required"),
        ((201, thing({"size": 0})), (500, {}), "zero-filled"),
    ],
)
def test_of_two_verdicts_on_a_field_the_stronger_holds(fake, stronger, weaker, verdict):
    whole = (201, thing({"size": 1}))
    answers = iter([whole, weaker, whole, stronger])
    fake.answer = lambda spec: next(answers)
    assert fake.probe(thing({"size": 1}), thing({"size": 2})).rows("findings", "id") == [verdict]


def test_each_required_field_is_left_out_once_and_a_container_is_emptied_too(fake):
    parts = [{"name": "a"}, {"name": "b"}, {"name": "c", "note": "n"}]
    fake.probe(thing({"size": [1.0, 1.5], "parts": parts}))
    size = {"size": [1, 1.5]}
    expected = [
        {**size, "parts": parts},
        {"parts": parts},
        {"size": [], "parts": parts},
        {**size, "parts": [{}, *parts[1:]]},
        {**size, "parts": [*parts[:2], {"note": "n"}]},
    ]
    assert json.dumps(fake.specs_sent) == json.dumps(expected)
    assert {request.path for request in fake.posts} == {f"{THINGS}?dryRun=All"}


@pytest.mark.parametrize(("lost", "words"), [({"a": 1}, "the manifest"), ({}, "size empty")])
def test_a_value_that_was_sent_may_come_back_null(fake, lost, words):
    def answer(spec):
        if spec.get("size") == lost:
            return 201, thing({})
        return (201, thing(spec)) if "size" in spec else (422, {})

    fake.answer = answer
    done = fake.probe(thing({"size": {"a": 1}})).expect(1, f"The server accepts {words}")
    assert done.rows("findings", "id") == ["comes-back-null"]


def test_a_name_that_is_taken_is_changed(fake):
    answers = iter([(409, {}), (201, thing({"size": 1})), (422, {})])
    fake.answer = lambda spec: next(answers)
    fake.probe(thing({"size": 1}, namespace="a/b")).expect(0)
    names = [json.loads(request.body)["metadata"]["name"] for request in fake.posts]
    assert names == ["a", "a-probe", "a-probe"]
    assert fake.posts[0].path == f"{API}/namespaces/a%2Fb/things?dryRun=All"


@pytest.mark.parametrize(
    ("post", "manifest", "words"),
    [
        ({"responses": {}}, thing({}), "offers no dry run"),
        (DRY_RUN, thing({}, namespace=".."), "offers no dry run"),
        (DRY_RUN, thing({}) | {"kind": "Thng"}, "has no example.org/v1 Thng. Did you mean"),
    ],
)
def test_what_is_never_sent(fake, post, manifest, words):
    fake.publish(post=post)
    fake.probe(manifest).expect(2, words)
    assert fake.posts == []


@pytest.mark.parametrize(
    ("name", "api_service", "is_sent"),
    [
        ("Thing", {"kind": "APIService", "spec": {"service": {"name": "a"}}}, False),
        ("io.k8s.api.Thing", {"kind": "APIService", "spec": {"service": {"name": "a"}}}, False),
        ("Thing", {"kind": "Status"}, False),
        ("io.k8s.api.Thing", None, True),
        ("io.k8s.apiextensions-apiserver.Thing", None, True),
        ("io.k8s.kube-aggregator.Thing", None, True),
    ],
)
def test_a_kind_is_sent_only_if_kube_apiserver_itself_has_it(fake, name, api_service, is_sent):
    fake.publish(name)
    fake.web.serve(api_service, API_SERVICE)
    fake.probe(thing({"size": 1}))
    assert bool(fake.posts) == is_sent


@pytest.mark.parametrize(
    "answer", [(201, {"spec": {"size": "hunter2"}}), (403, refusal("hunter2"))]
)
def test_nothing_of_a_secret_is_shown(fake, answer):
    fake.publish(kind={"group": "", "version": "v1", "kind": "Secret"}, api="/api/v1")
    fake.without_size(*answer)
    done = fake.probe({"apiVersion": "v1", "kind": "Secret", "spec": {"size": 1}})
    assert len(fake.posts) == 2 and "hunter2" not in done.out + done.err


@pytest.mark.parametrize(("busy_answers", "verdict"), [(2, "required"), (3, "inconclusive")])
def test_a_busy_server_is_asked_three_times(fake, busy_answers, verdict):
    answers = iter([(201, thing({"size": 1})), *[(429, {})] * busy_answers, (422, {})])
    fake.answer = lambda spec: next(answers)
    assert fake.probe(thing({"size": 1})).rows("findings", "id") == [verdict]


def test_three_broken_connections_in_a_row_end_the_run(fake):
    answers = iter([0, 0, 500, 0, 0, 0, 500])
    fake.answer = lambda spec: (next(answers), {})
    fake.probe(*[thing({})] * 7).expect(2, "The connection keeps failing")
    assert len(fake.posts) == 6


def test_the_rate_is_kept(fake):
    times = []

    def answer(spec):
        times.append(time.monotonic())
        return 500, {}

    fake.answer = answer
    started = time.monotonic()
    fake.probe(*[thing({})] * 3, options=["--rate=10"])
    assert times[-1] - started >= 0.4


@pytest.mark.parametrize("address", ["spec.json", "{url}?a=b", "{url}#a"])
def test_an_address_that_is_no_servers_is_refused(web, address):
    done = run("probe", write("m.json", thing({})), "--server", address.format(url=web.url))
    done.expect(2, "not the address of a server")
    assert web.requests == []


def test_objects_are_located_through_fields_lists_and_maps():
    by_name = {"type": "object", "additionalProperties": ref("Part")}
    whole = record(one=ref("Part"), absent=ref("Part"), many=array(ref("Part")), named=by_name)
    spec = Spec(openapi({"Whole": whole, "Part": record("name", name=TEXT)}), "spec")
    a, b, c, d = ({"name": name} for name in "abcd")
    data = {"one": a, "many": [b, "no object", c], "named": {"x": d, "y": a}}
    found = objects_of(data, Shaper(spec).shape_of("Whole"))
    assert {location: value for location, _, value in found} == {
        (): data,
        ("one",): a,
        ("many", 0): b,
        ("many", 2): c,
        ("named", "x"): d,
        ("named", "y"): a,
    }

"""Models and errors as pickles: today's, and those that a release wrote."""

import json
import pickle
import sys

import pytest

from tests.support import REPO, TEXT, array, client_folder, openapi, record, ref, run, spawn, write

MICRO_TIME = "io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime"
TIME = {"type": "string", "format": "date-time"}
SCHEMAS = {
    "Job": record(
        rules=array(ref("Rule")),
        startTime=TIME,
        renewTime=ref(MICRO_TIME),
        backoffLimit={"type": "integer"},
        raw={},
        pet={"oneOf": [record("t", t={"enum": ["cat"]}), record("t", t={"enum": ["dog"]})]},
        **{"from": TEXT},
    ),
    "Rule": record("action", action=TEXT, values=array(TEXT)),
    MICRO_TIME: TIME,
}
REPLY = {
    "rules": [{"action": "Fail", "values": ["a"], "newer": {"a": [None]}}],
    "startTime": "2024-01-31T12:00:00.123456789+00:00",
    "renewTime": "2024-01-31T12:00:00.000000Z",
    "backoffLimit": None,
    "raw": [{"any": True}],
    "pet": {"t": "bird"},
    "from": "here",
    "newer": 1,
}
TARGETS = {
    "plain": ("--style=plain", None),
    "pydantic": ("--style=pydantic", None),
    "client-36": ("--client=kubernetes-36", "36.0.3"),
    "client-37": ("--client=kubernetes-37", "37.0.2"),
}
SAMPLES = f"""
import api
samples = [api.Job.from_wire({REPLY!r}), api.Job(raw={{"a": api.NULL}}, backoff_limit=api.NULL)]
"""
LOAD = """
import base64, json, pickle, sys
read, built = loaded = pickle.loads(base64.b64decode(sys.argv[1]))
assert loaded == samples and read.rules[0].values == ["a"] and read.start_time.year == 2024
read.rules[0].action = "Count"
print(json.dumps([read.to_wire(), built.to_wire(), dict(read.model_extra)]))
"""


@pytest.mark.parametrize("target", TARGETS)
def test_what_a_release_pickled_loads_whole(target):
    option, client = TARGETS[target]
    run("regen", "--spec", write("spec.json", openapi(SCHEMAS)), "--out=api", option).expect(0)
    path = {"PYTHONPATH": client_folder(client)} if client else {}
    edited = {**REPLY, "rules": [{**REPLY["rules"][0], "action": "Count"}]}
    stored = json.loads((REPO / "tests/released/pickles.json").read_bytes())[target]
    today = "import base64, pickle; print(base64.b64encode(pickle.dumps(samples)).decode())"
    stored.append(spawn(sys.executable, "-c", SAMPLES + today, env=path).expect(0).out)
    for text in stored:
        done = spawn(sys.executable, "-c", SAMPLES + LOAD, text, env=path).expect(0)
        built = {"backoffLimit": None, "raw": {"a": None}}
        assert json.loads(done.out) == [edited, built, {"newer": 1}]


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("cPACKAGE._values\n_Null\n(Vnull\ntR.", "NULL"),
        ("cPACKAGE._json\nExactNumber\n(V1.10\ntR.", "1.10"),
    ],
)
def test_a_null_and_a_number_load_from_the_modules_that_they_had(models, text, printed):
    package = models(SCHEMAS)
    assert repr(pickle.loads(text.replace("PACKAGE", package.__name__).encode())) == printed


def test_every_error_pickles(models):
    api = models(SCHEMAS)
    rule = api.Rule(action="Fail")
    for attempt in (
        lambda: api.Job(rules=[{"action": 1}]),
        lambda: api.Job.from_wire({"rules": [{}]}),
        lambda: api.Job.from_dict({"rulez": []}),
        lambda: setattr(rule, "action", None),
        lambda: api.model_for("Absent"),
    ):
        with pytest.raises(api.ModelError) as caught:
            attempt()
        error, twin = caught.value, pickle.loads(pickle.dumps(caught.value))
        assert (type(twin), str(twin), vars(twin)) == (type(error), str(error), vars(error))


def test_a_pickle_loads_after_the_spec_has_gained_fields(style):
    programs = {
        "a": "open('m', 'wb').write(pickle.dumps(api.A.from_wire({'a': '1', 'b': '2'})))",
        "abc": "m = pickle.load(open('m', 'rb')); assert (m.b, m.c) == ('2', None); m.b = '3'\n"
        "assert m.to_wire() == {'a': '1', 'b': '3'}",
    }
    for keys, program in programs.items():
        write("spec.json", openapi({"A": record(**dict.fromkeys(keys, TEXT))}))
        run("regen", "--spec=spec.json", "--out=api", "--style", style).expect(0)
        spawn(sys.executable, "-c", f"import api, pickle\n{program}").expect(0)

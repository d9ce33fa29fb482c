"""What every generated package promises, in both styles."""

import copy
import inspect
import json
import pickle
import shutil
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from http import HTTPStatus
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, array, record, ref, spawn, write

META = "io.k8s.apimachinery.pkg.apis.meta.v1"
JOB = "io.k8s.api.batch.v1.Job"
SCHEMAS = {
    JOB: record(
        apiVersion=TEXT,
        kind=TEXT,
        rules=array(ref("Rule")),
        labels={"type": "object", "additionalProperties": TEXT},
        limit=ref("io.k8s.apimachinery.pkg.api.resource.Quantity"),
        port={"type": "string", "format": "int-or-string"},
        startTime=ref(f"{META}.Time"),
        eventTime=ref(f"{META}.MicroTime"),
        day={"type": "string", "format": "date"},
        ratio={"type": "number"},
        backoffLimit={"type": "integer", "default": 6},
        raw={},
    )
    | {"x-kubernetes-group-version-kind": [{"group": "batch", "version": "v1", "kind": "Job"}]},
    "Holder": record(job=ref(JOB), jobs=array(ref(JOB))),
    "Rule": record(
        "action", action={"type": "string", "enum": ["Fail", "Count"]}, exitCodes=array(INTEGER)
    ),
    "io.k8s.apimachinery.pkg.api.resource.Quantity": TEXT,
    f"{META}.Time": {"type": "string", "format": "date-time"},
    f"{META}.MicroTime": {"type": "string", "format": "date-time"},
}
REPLY = {
    "apiVersion": "batch/v1",
    "kind": "Job",
    "rules": [{"action": "Unheard", "exitCodes": None, "newer": {"a": [None]}}],
    "labels": {"snake_key": "x", "gone": None},
    "limit": 0.5,
    "port": 80,
    "startTime": "2024-01-31T12:00:00.123456789+00:00",
    "eventTime": None,
    "ratio": 1,
    "raw": [{"any": True}],
    "backoff_limit": "a key that only looks like an attribute",
    "to_wire": 1,
}


@pytest.fixture
def k8s(models):
    return models(SCHEMAS, version="2.0")


def as_text(data):
    return json.dumps(data, sort_keys=True)


def test_nothing_is_lost_by_a_read_an_edit_and_a_write(k8s):
    job = k8s.V1Job.from_wire(REPLY)
    assert as_text(job.to_wire()) == as_text(REPLY)
    job.backoff_limit = 1
    job.rules.append(k8s.Rule(action="Fail"))
    rules = [*REPLY["rules"], {"action": "Fail"}]
    assert as_text(job.to_wire()) == as_text({**REPLY, "backoffLimit": 1, "rules": rules})
    assert job.rules[0].model_extra == {"newer": {"a": [None]}}


def test_json_text_goes_in_and_out(k8s):
    assert json.loads(k8s.V1Job.from_json(json.dumps(REPLY).encode()).to_json()) == REPLY


def test_a_job_within_another_object_is_checked_and_edited_alike(k8s):
    data = {"jobs": [REPLY], "job": copy.deepcopy(REPLY)}
    holder = k8s.Holder.from_wire(data)
    data["job"]["raw"].clear()
    assert pickle.loads(pickle.dumps(holder)) == holder == k8s.Holder.from_wire(holder.to_wire())
    assert copy.copy(holder.jobs[0]).rules is holder.jobs[0].rules
    holder.job.rules[0].action = "Fail"
    holder.job.raw.append(1)
    assert holder.to_wire()["job"]["rules"][0]["action"] == "Fail"
    assert holder.to_wire()["job"]["raw"] == [*REPLY["raw"], 1]
    for rules in ([{}], [{"action": 1}], [{"action": "Fail", "exitCodes": [True]}], [None], "x"):
        with pytest.raises(k8s.ModelError, match=r"job\.rules"):
            k8s.Holder.from_wire({"job": {"rules": rules}})


def test_nothing_is_invented(k8s):
    assert k8s.V1Job().to_wire() == {}
    assert k8s.V1Job.from_wire({}).backoff_limit is None


def test_a_model_shares_nothing_with_its_input_or_output(k8s):
    data = copy.deepcopy(REPLY)
    job = k8s.V1Job.from_wire(data)
    for each in (data, job.to_wire()):
        each["raw"][0].clear()
        each["labels"].clear()
        each["rules"][0]["newer"]["a"].clear()
    assert job.to_wire() == REPLY


def test_none_leaves_out_and_null_is_sent(k8s):
    job = k8s.V1Job(kind=None, port=k8s.NULL, labels={"a": k8s.NULL}, raw={"a": k8s.NULL})
    assert job.to_wire() == {"port": None, "labels": {"a": None}, "raw": {"a": None}}
    assert job.port is None
    job.port, job.labels, job.raw = None, k8s.NULL, None
    assert job.to_wire() == {"labels": None}
    assert k8s.V1Job.from_dict({"kind": None, "port": k8s.NULL}).to_wire() == {"port": None}


@pytest.mark.parametrize("rule", [{}, {"action": None}])
def test_an_error_gives_the_path_the_schema_and_the_property(k8s, rule):
    with pytest.raises(k8s.ModelError, match=r"rules\[1\]\.action") as caught:
        k8s.V1Job.from_wire({"rules": [{"action": "Fail"}, rule]})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.path, error.schema, error.property) == ("rules[1]", "Rule", "action")
    assert isinstance(error, ValueError) and "specfix patch optional Rule.action" in str(error)


@pytest.mark.parametrize(
    "data",
    [
        {"kind": 5},
        {"backoffLimit": True},
        {"backoffLimit": "6"},
        {"port": 1.5},
        {"startTime": 0},
        {"labels": {"a": 1}},
        {"labels": ["s3cret"]},
        {"rules": {"action": "Fail"}},
        {"rules": ["s3cret"]},
        {"rules": [None]},
        {"rules": [{"exitCodes": ["s3cret"]}]},
    ],
)
def test_a_wrong_type_is_refused_or_with_strict_off_kept(k8s, data):
    with pytest.raises(k8s.ModelError) as caught:
        k8s.V1Job.from_wire(data)
    assert "s3cret" not in str(caught.value)
    assert as_text(k8s.V1Job.from_wire(data, strict=False).to_wire()) == as_text(data)


def test_a_program_is_told_what_it_may_set(k8s):
    rule = k8s.Rule(action="Fail")
    for attempt in (
        lambda: k8s.Rule(action="fail"),
        lambda: k8s.Rule.from_dict({"action": "fail"}),
        lambda: k8s.V1Job(rules=[{"action": "fail"}]),
        lambda: setattr(rule, "action", "fail"),
    ):
        with pytest.raises(k8s.ModelError, match="'Fail', 'Count'"):
            attempt()
    for attempt in (k8s.Rule, lambda: k8s.Rule(action=None), lambda: setattr(rule, "action", None)):
        with pytest.raises(k8s.ModelError, match="required"):
            attempt()
    with pytest.raises(k8s.ModelError, match=r"exitCodes\[1\]"):
        rule.exit_codes = [1, "2"]
    with pytest.raises((TypeError, k8s.ModelError), match="exit_code"):
        k8s.Rule(action="Fail", exit_code=[1])
    with pytest.raises(AttributeError):
        rule.exit_code = [1]
    assert rule.to_wire() == {"action": "Fail"}


def test_from_dict_takes_either_spelling_and_refuses_a_misspelt_key(k8s):
    given = {
        "backoff_limit": 1,
        "rules": [{"action": "Fail", "exitCodes": (1,)}],
        "labels": {"a_b": ""},
    }
    wire = {
        "backoffLimit": 1,
        "rules": [{"action": "Fail", "exitCodes": [1]}],
        "labels": {"a_b": ""},
    }
    assert k8s.V1Job.from_dict(given).to_wire() == wire
    with pytest.raises(k8s.ModelError, match=r"rules\[0\]\.exitCode.*did you mean 'exitCodes'"):
        k8s.V1Job.from_dict({"rules": [{"action": "Fail", "exitCode": []}]})
    with pytest.raises(k8s.ModelError, match="same field"):
        k8s.V1Job.from_dict({"backoff_limit": 1, "backoffLimit": 2})


def test_a_dict_appended_to_a_list_is_sent_under_wire_names(k8s):
    job = k8s.V1Job(rules=[])
    job.rules.append({"action": "Fail", "exit_codes": [1]})
    assert job.to_wire() == {"rules": [{"action": "Fail", "exitCodes": [1]}]}
    assert job.to_json() == json.dumps(job.to_wire())


def test_json_text_is_that_of_the_wire_form_whatever_a_model_was_given(models):
    api = models({"Box": record(free={}, boxes=array(ref("Box")), inner=ref("Box"), myName=TEXT)})

    class Labelled(api.Box):
        def to_wire(self):
            return {"label": 1}

    free = [api.NULL, (1, datetime(2024, 1, 31, tzinfo=UTC)), api.Box(my_name="é"), HTTPStatus.OK]
    odd = api.Box.from_wire({"boxes": {"my_name": 1}, "inner": [1], "new": None}, strict=False)
    box = api.Box(free=free, inner=Labelled(), boxes=[odd, api.Box(my_name=api.NULL), Labelled()])
    for each in (box, Labelled()):
        assert each.to_json() == json.dumps(each.to_wire())
    for unfit in (b"", {1}, object()):
        with pytest.raises(TypeError, match="not JSON serializable"):
            api.Box(free=[unfit]).to_json()


def test_times_are_datetimes_and_are_written_as_a_server_wants_them(k8s):
    noon = datetime(2024, 1, 31, 12, tzinfo=UTC)
    read = k8s.V1Job.from_wire(REPLY).start_time
    assert read == noon + timedelta(microseconds=123456)
    assert k8s.V1Job(start_time=read).to_wire() == {"startTime": REPLY["startTime"]}
    assert k8s.V1Job(start_time=read.replace(microsecond=0)).to_wire() == {
        "startTime": "2024-01-31T12:00:00Z"
    }
    for moment in (noon, noon.astimezone(timezone(timedelta(hours=2))), "2024-01-31T12:00:00Z"):
        assert k8s.V1Job(event_time=moment).to_wire() == {
            "eventTime": "2024-01-31T12:00:00.000000Z"
        }
    assert k8s.V1Job.from_wire({"day": "2024-02-29"}).day == date(2024, 2, 29)
    assert k8s.V1Job(day=date(2024, 2, 29)).to_wire() == {"day": "2024-02-29"}
    with pytest.raises(k8s.ModelError, match="time zone"):
        k8s.V1Job(start_time=noon.replace(tzinfo=None))


def test_classes_are_found_by_name_and_by_kind(k8s):
    assert k8s.model_for(JOB) is k8s.V1Job is type(k8s.from_wire(REPLY))
    with pytest.raises(k8s.ModelError, match="did you mean 'Rule'"):
        k8s.model_for("Rules")
    with pytest.raises(k8s.ModelError, match="'Pod'"):
        k8s.from_wire({"apiVersion": "v1", "kind": "Pod"})


def test_models_copy_pickle_compare_and_print(k8s):
    job = k8s.V1Job.from_wire(REPLY)
    for twin in (copy.copy(job), copy.deepcopy(job), pickle.loads(pickle.dumps(job))):
        assert twin == job and twin.to_wire() == REPLY
        twin.kind = "Other"
        assert twin != job and job.kind == "Job"
    assert repr(k8s.Rule(action="Fail")).startswith("Rule(action='Fail'")


def test_a_subclass_keeps_working(k8s):
    class Strict(k8s.Rule):
        def is_fatal(self):
            return self.action == "Fail"

    assert Strict.from_wire({"action": "Fail"}).is_fatal()
    assert k8s.V1Job(rules=[Strict(action="Count")]).to_wire() == {"rules": [{"action": "Count"}]}


def test_a_package_lives_anywhere_loads_lazily_and_needs_no_specfix(k8s, style):
    shutil.copytree(Path(k8s.__file__).parent, "app/vendor/api")
    program = """
import sys
sys.modules["specfix"] = None
from app.vendor.api import Rule
assert Rule(action="Fail").to_wire() == {"action": "Fail"}
assert "app.vendor.api.v1_job" not in sys.modules
"""
    spawn(sys.executable, *(["-S"] if style == "plain" else []), "-c", program).expect(0)


@pytest.mark.slow
def test_type_checkers_see_real_signatures(k8s, tmp_path_factory):
    shutil.copytree(Path(k8s.__file__).parent, "api")
    write(
        "use.py",
        """
        from api import NULL, Rule, V1Job
        job = V1Job(rules=[Rule(action="Fail", exit_codes=[1])], port=NULL)
        reveal_type(V1Job.from_wire({}).start_time)
        Rule()
        Rule(action="fail")
        job.backoff_limit = "6"
        """,
    )
    cache = tmp_path_factory.getbasetemp() / "mypy"
    done = spawn(
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-version=3.10",
        f"--cache-dir={cache}",
        "use.py",
    )
    done.expect(
        1,
        '"datetime.datetime | None"',
        "use.py:4: error",
        "use.py:5: error",
        "use.py:6: error",
        "Found 3 errors",
    )


@pytest.mark.parametrize("style", ["plain"])
def test_plain_signatures_show_at_run_time(k8s):
    assert str(inspect.signature(k8s.Rule)).startswith("(*, action: ")


@pytest.mark.parametrize("style", ["pydantic"])
def test_pydantic_models_behave_as_pydantic_models(k8s):
    import pydantic

    wire = {"backoffLimit": 1, "rules": [{"action": "Fail", "newer": 1}], "port": None}
    job = k8s.V1Job.model_validate_json(json.dumps(wire))
    assert job.to_wire() == job.model_dump(by_alias=True, exclude_unset=True) == wire
    assert job.model_copy(update={"backoff_limit": 2}).to_wire() == {**wire, "backoffLimit": 2}
    assert k8s.Rule.model_json_schema()["required"] == ["action"]
    with pytest.raises(pydantic.ValidationError):
        k8s.Rule(action="fail")

    class Shouting(k8s.V1Job):
        note: str = "none"

        @pydantic.field_validator("kind")
        @classmethod
        def shout(cls, kind):
            return kind.upper()

    class Holder(pydantic.BaseModel):
        job: Shouting

    held = Holder(job={"kind": "job"}).job
    assert (held.kind, held.note) == ("JOB", "none")

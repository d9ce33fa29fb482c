"""Models as a part of a running program: threads, forks, debuggers, and deep data."""

import copy
import os
import shutil
import sys
import typing
from collections import OrderedDict
from pathlib import Path

import pytest

from tests.limits.test_slow_inputs import UNIONS, expression
from tests.support import INTEGER, TEXT, array, record, ref, spawn, tool

SCHEMAS = {
    "Pod": record(spec=ref("Spec"), models=TEXT, free={}, byName={"additionalProperties": {}}),
    "Spec": record(containers=array(ref("Container")), choice={"oneOf": [ref("Pod"), array({})]})
    | {"additionalProperties": True},
    "Container": record("name", name=TEXT, ports=array(INTEGER), owner=ref("Pod")),
    "Either": {"oneOf": [ref("Pod"), ref("Container")]},
}
POD = {
    "spec": {"containers": [{"name": "a", "ports": [1]}], "choice": [{"a": []}], "more": {"a": []}},
    "free": {"a": [{"b": []}]},
    "byName": {"a": {"b": []}},
}


@pytest.fixture
def api(models):
    return models(SCHEMAS)


def python(package, program, **options):
    """Runs a program in a fresh process, where the package is `api`."""
    shutil.copytree(Path(package.__file__).parent, "api", dirs_exist_ok=True)
    return spawn(sys.executable, "-c", f"import api\nPOD = {POD!r}\n{program}", **options)


def containers_in(value):
    """The identities of all lists and dicts that a value holds, through models too."""
    if hasattr(value, "to_wire"):
        return set().union(
            *map(containers_in, [*vars(value).values(), *value.model_extra.values()])
        )
    if not isinstance(value, list | dict):
        return set()
    return {id(value)}.union(
        *map(containers_in, value.values() if isinstance(value, dict) else value)
    )


@pytest.mark.parametrize("way", ["from_wire", "from_dict", "constructor", "assignment"])
def test_a_model_shares_no_container_with_its_input_or_output(api, way):
    data = copy.deepcopy(POD) | {"free": OrderedDict(POD["free"])}
    arguments = {"spec": data["spec"], "free": data["free"], "by_name": data["byName"]}
    if way == "assignment":
        pod = api.Pod()
        for name, value in arguments.items():
            setattr(pod, name, value)
    else:
        pod = api.Pod(**arguments) if way == "constructor" else getattr(api.Pod, way)(data)
    wire = pod.to_wire()
    assert wire == POD and len(containers_in(pod)) >= 14
    assert containers_in(pod).isdisjoint(containers_in(data) | containers_in(wire))


def test_an_object_that_stands_twice_in_a_union_gives_two_models(models):
    api, twice = models(UNIONS["alike members"]), {"op": "x"}
    for read in (api.E.from_wire, api.E.from_dict):
        first, second = read({"args": [twice, twice]}).args
        assert first == second and first is not second


def test_a_debugger_sees_models_and_looking_changes_nothing(api):
    pod = api.Pod.from_wire(POD)
    held = [(model, dict(vars(model))) for model in (pod, pod.spec)]
    assert type(vars(pod.spec)["containers"][0]) is api.Container
    assert vars(pod)["by_name"] == POD["byName"]
    for model, before in held:
        for name in (*typing.get_type_hints(type(model)), "model_extra"):
            getattr(model, name, None)
        assert repr(model) and model.to_wire() and model == copy.copy(model)
        assert vars(model).keys() == before.keys()
        assert all(vars(model)[name] is value for name, value in before.items())


def test_type_hints_resolve_before_anything_else_is_loaded(api, style):
    program = """
import typing
from api.pod import Pod
spec = typing.get_type_hints(Pod)["spec"]
assert spec == api.Spec | None
assert typing.get_type_hints(api.Spec)["containers"] == list[api.Container] | None
assert typing.get_type_hints(api.Either)["members"] == api.Pod | api.Container
assert typing.get_type_hints(Pod.__init__).get("spec", spec) == spec
"""
    python(api, program).expect(0)


def test_a_free_form_number_keeps_its_type(api):
    program = """
import json, numpy
pod = api.Pod.from_wire({"spec": {"choice": [numpy.float64(1.5)]}, "free": [numpy.float64(2.5)]})
assert type(pod.free[0]) is type(pod.spec.choice[0]) is numpy.float64
assert json.loads(pod.to_json()) == {"spec": {"choice": [1.5]}, "free": [2.5]}
"""
    python(api, program, env={"PYTHONPATH": tool("neighbours")}).expect(0)


def test_a_thread_that_reads_does_not_undo_anothers_append(api):
    program = """
import sys, threading
sys.setswitchinterval(1e-6)
many = {"spec": {"containers": [{"name": "a"}] * 50}}
pods = [api.Pod.from_wire(many) for _ in range(300)]
turn = threading.Barrier(2)
def look():
    for pod in pods:
        turn.wait()
        len(pod.spec.containers)
reader = threading.Thread(target=look)
reader.start()
for pod in pods:
    turn.wait()
    pod.spec.containers.append(api.Container(name="b"))
reader.join()
assert {len(pod.spec.containers) for pod in pods} == {51}
"""
    python(api, program).expect(0)


MIDWAY = """
import _thread, gc, os, threading
class Midway(dict):
    def items(self):
        seen.append(look())
        return super().items()
seen, look = [], gc.isenabled
def read():
    api.Pod.from_wire({"spec": Midway()})
"""


@pytest.mark.parametrize(
    "way",
    [
        "threading.Thread(target=threading.Event().wait, daemon=True).start(); read()",
        "thread = threading.Thread(target=read); thread.start(); thread.join()",
        "up, lock = threading.Event(), threading.Lock(); lock.acquire()\n"
        "_thread.start_new_thread(lambda: (up.set(), lock.acquire()), ()); up.wait(); read()",
    ],
)
def test_the_collector_is_left_alone_where_another_thread_exists(api, way):
    python(api, f"{MIDWAY}{way}\nassert seen == [True]").expect(0)


def test_a_child_that_is_forked_in_the_middle_of_a_read_has_the_collector(api):
    if not hasattr(os, "fork"):
        pytest.skip("This system does not fork.")
    program = """
def look():
    if (child := os.fork()) == 0:
        os._exit(gc.isenabled())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
read()
assert gc.isenabled()
gc.disable()
read()
assert seen == [1, 0] and not gc.isenabled()
"""
    python(api, MIDWAY + program).expect(0)


RING = {
    f"S{n}": record(next=ref(f"S{(n + 1) % 12}"), back=ref(f"S{(n - 1) % 12}")) for n in range(12)
}


@pytest.mark.parametrize(
    "load",
    ["getattr(api, name)", "getattr(__import__(f'api.{name.lower()}', fromlist=[name]), name)"],
)
@pytest.mark.slow
def test_threads_can_load_classes_that_refer_to_each_other(models, load):
    program = f"""
import importlib, sys, threading
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-6)
def use(name):
    turn.wait()
    model, data = {load}, {{"next": {{"back": {{}}}}}}
    assert model(**data).to_wire() == model.from_wire(data).to_wire() == data
for _ in range(25):
    for name in [name for name in sys.modules if name.partition(".")[0] == "api"]:
        del sys.modules[name]
    api, turn = importlib.import_module("api"), threading.Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, ["S0", "S1", "S6", "S6"]))
"""
    python(models(RING), program, timeout=300).expect(0)


@pytest.mark.parametrize("way", UNIONS)
def test_choosing_a_member_takes_work_in_proportion_to_the_data(models, way):
    api = models(UNIONS[way])

    def calls(work, data):
        count = 0

        def note(*_):
            nonlocal count
            count += 1
            assert count < 10**6

        sys.setprofile(note)
        try:
            work(data)
        except api.ModelError:
            pass
        finally:
            sys.setprofile(None)
        return count

    for work in (api.E.from_wire, api.E.from_dict, lambda data: api.E.from_wire(data, False)):
        for innermost in ({}, {"args": [1]}):
            _, once, thrice = (calls(work, expression(innermost, n)) for n in (2, 12, 36))
            assert thrice < 3.5 * once
    with pytest.raises(api.ModelError) as caught:
        api.E.from_wire(expression({"args": [1]}, 3))
    assert str(caught.value).startswith("args[0].args[0].args[0].args")
    assert str(caught.value).count("args[0]") == 4


def test_a_union_prefers_the_member_whose_required_fields_are_there(models):
    api = models(
        {
            "Needy": record("a", "b", a=TEXT, b=TEXT),
            "Modest": record("a", a=TEXT),
            "Either": {"anyOf": [ref("Needy"), ref("Modest")]},
            "Open": record("state", state={"enum": ["new", "open"]}, n=TEXT),
            "Shut": record("state", state={"enum": ["done", "shut"]}, n=INTEGER),
            "Ticket": {"oneOf": [ref("Open"), ref("Shut")]},
        }
    )
    assert type(api.Either.from_wire({"a": 1}, strict=False)) is api.Modest
    with pytest.raises(api.ModelError, match="expected a string"):
        api.Ticket.from_wire({"state": "new", "n": 1})


def test_a_subclass_can_wrap_a_field_or_from_wire(api, style):
    class Noting(api.Container):
        @classmethod
        def from_wire(cls, data, strict=True):
            return super().from_wire({"name": "unnamed", **data}, strict)

    assert Noting.from_json("{}").name == "unnamed"
    if style == "plain":

        class Loud(api.Container):
            @property
            def name(self):
                return super().name.upper()

        assert (Loud(name="a").name, api.Container(name="b").name) == ("A", "b")
        assert Loud(name="a").to_wire() == {"name": "a"}


def test_respelling_an_appended_dict_makes_no_null(models):
    inner = record(runAsUser=INTEGER, sysctls=array(TEXT))
    api = models({"Pod": record(items=array(record(securityContext=inner, nodeName=TEXT, n=TEXT)))})
    pod = api.Pod(items=[])
    context = {"run_as_user": 1, "sysctls": None}
    pod.items.append({"security_context": context, "node_name": None, "n": None})
    pod.items.append({"node_name": api.NULL})
    sent = [{"securityContext": {"runAsUser": 1}, "n": None}, {"nodeName": None}]
    assert pod.to_wire() == {"items": sent}


def test_kubernetes_own_enums_take_the_empty_value_and_a_crds_do_not(models):
    schema = record(effect={"type": "string", "enum": ["NoSchedule"]})
    api = models({"io.k8s.api.core.v1.Taint": schema, "io.k8s.networking.gateway.v1.Rule": schema})
    assert api.V1Taint(effect="").to_wire() == {"effect": ""}
    for model, value in ((api.V1Taint, "x"), (api.V1Rule, "")):
        with pytest.raises(api.ModelError, match="not one of"):
            model(effect=value)


def test_a_child_that_is_forked_while_a_thread_loads_classes_can_build_models(models):
    if not hasattr(os, "fork"):
        pytest.skip("This system does not fork.")
    program = """
import os, signal, threading
classes = [getattr(api, f"S{n}") for n in range(12)]
thread = threading.Thread(target=lambda: [model() for model in classes])
thread.start()
for _ in range(10):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        os._exit(api.S11(next={}).to_wire() != {"next": {}})
    assert os.waitpid(child, 0)[1] == 0
"""
    python(models(RING), program).expect(0)


@pytest.mark.parametrize("style", ["pydantic"])
def test_a_pydantic_subclass_keeps_its_own_rules(api):
    import pydantic

    class Own(api.Container):
        note: str = pydantic.Field("secret", exclude=True)
        count: int = pydantic.Field(3, le=5)

        @pydantic.field_validator("name", mode="before")
        @classmethod
        def as_text(cls, name):
            return str(name)

    class Frozen(api.Container, frozen=True):
        pass

    own = Own(name=1, count="4")
    assert (
        own.to_wire()
        == Own.from_dict({"name": 1, "count": 4}).to_wire()
        == {"name": "1", "count": 4}
    )
    assert Own.from_json('{"name": "a"}').count == 3
    for attempt in (
        lambda: Own(name="a", count=9),
        lambda: setattr(own, "count", 9),
        lambda: setattr(Frozen(name="a"), "name", "b"),
    ):
        with pytest.raises(pydantic.ValidationError):
            attempt()
    for attempt in (Own, lambda: Own(name="a", ports=["1"]), lambda: setattr(own, "ports", ["1"])):
        with pytest.raises(api.ModelError):
            attempt()
    own.ports = api.NULL
    assert own.to_wire() == {"name": "1", "count": 4, "ports": None}

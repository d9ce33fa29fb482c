"""What each type of value reads, takes and writes, and what an error then says."""

import warnings
from collections import deque
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from types import MappingProxyType, SimpleNamespace
from uuid import UUID

import pytest

from tests.support import INTEGER, TEXT, array, openapi, record, ref, run, write

NUMBER = {"type": "number"}
TIME = TEXT | {"format": "date-time"}
SCHEMAS = {
    "All": record(
        text=TEXT,
        integer=INTEGER,
        number=NUMBER,
        flag={"type": "boolean"},
        word={"enum": ["small", "large"]},
        level={"enum": [1, 2]},
        half={"enum": [0.5, 1.5]},
        time=TIME,
        day=TEXT | {"format": "date"},
        amount=TEXT | {"format": "decimal"},
        either={"anyOf": [INTEGER, TIME]},
        texts=array(TEXT),
        gaps=array({"type": ["string", "null"]}),
        pair={"type": "array", "prefixItems": [TEXT, INTEGER], "items": {"type": "boolean"}},
        counts={"type": "object", "additionalProperties": INTEGER},
        times={"type": "object", "additionalProperties": TIME},
        inner=ref("Inner"),
        byName={"type": "object", "additionalProperties": ref("Inner")},
        some={"anyOf": [array(ref("Inner")), TEXT]},
        free={},
    ),
    "Inner": record("myId", myId=INTEGER, **{"from": TEXT, "odd name": TEXT}),
    "Open": record(logLevel=TEXT) | {"additionalProperties": INTEGER},
}
NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)


class Size(Enum):
    SMALL = "small"


@dataclass
class Point:
    x: int


class Dumping:
    def to_dict(self):
        return {"when": NOON}


@pytest.fixture
def api(models):
    return models(SCHEMAS, version="3.1.0")


def succeeds(api, make, data):
    try:
        model = make(data)
    except api.ModelError:
        return False
    assert model.to_wire() == data
    return True


# A key, a value, whether a reply may have it, and whether a program may give it.
VERDICTS = [
    ("text", "", True, True),
    ("text", 1, False, False),
    ("integer", 1.0, True, True),
    ("integer", 1.5, False, False),
    ("integer", True, False, False),
    ("number", 1, True, True),
    ("number", False, False, False),
    ("number", "1", False, False),
    ("flag", False, True, True),
    ("flag", 0, False, False),
    ("word", "huge", True, False),
    ("word", 1, False, False),
    ("level", 3, True, False),
    ("level", True, False, False),
    ("half", 2.5, True, True),
    ("time", "2024-01-31t12:00:00.5+02:00", True, True),
    ("time", "2024-13-31T12:00:00Z", True, False),
    ("time", "2024-13-31T12:00:00.5Z", True, False),
    ("time", "2024-01-31T12:00:00", True, False),
    ("time", 0, False, False),
    ("day", "2024-01-31", True, True),
    ("day", "20240131", True, False),
    ("day", "soon", True, False),
    ("day", 1, False, False),
    ("either", 1, True, True),
    ("either", "2024-01-31T12:00:00Z", True, True),
    ("either", 1.5, False, False),
    ("texts", [None], False, False),
    ("texts", "ab", False, False),
    ("gaps", [None, "a"], True, True),
    ("pair", ["a", 1, True, False], True, True),
    ("pair", ["a", 1, 2], False, False),
    ("pair", "ab", False, False),
    ("counts", {"a": None, "b": 1}, True, True),
    ("counts", {"a": None, "b": "1"}, False, False),
    ("counts", [], False, False),
    ("inner", {"myId": 1, "new": 1}, True, False),
    ("inner", {"myId": None}, False, False),
    ("inner", 1, False, False),
]


def test_a_reply_may_have_more_than_a_program_may_give(api):
    for key, value, is_read, is_taken in VERDICTS:
        data = {key: value}
        assert succeeds(api, api.All.from_wire, data) == is_read, data
        assert succeeds(api, api.All.from_dict, data) == is_taken, data
        assert api.All.from_wire(data, strict=False).to_wire() == data


def test_richer_values_are_written_as_json(api):
    official = SimpleNamespace(attribute_map={"a_b": "aB", "c": "c"}, a_b=1, c=None)
    cases = [
        ("word", Size.SMALL, "small"),
        ("time", NOON, "2024-01-31T12:00:00Z"),
        ("time", NOON.astimezone(timezone(timedelta(hours=2))), "2024-01-31T14:00:00+02:00"),
        ("either", NOON, "2024-01-31T12:00:00Z"),
        ("amount", Decimal("1.10"), "1.10"),
        ("texts", ("a",), ["a"]),
        ("gaps", [api.NULL], [None]),
        ("times", MappingProxyType({"a": NOON}), {"a": "2024-01-31T12:00:00Z"}),
        ("inner", {"my_id": 1, "var_from": "a"}, {"myId": 1, "from": "a"}),
        ("inner", {"my_id": 1, "_from": "a"}, {"myId": 1, "from": "a"}),
        ("free", [Size.SMALL, date(2024, 1, 31), Point(1)], ["small", "2024-01-31", {"x": 1}]),
        ("free", [UUID(int=0), Decimal("1.5")], [str(UUID(int=0)), "1.5"]),
        ("free", [Dumping(), official], [{"when": "2024-01-31T12:00:00Z"}, {"aB": 1}]),
    ]
    for key, given, written in cases:
        assert api.All(**{key: given}).to_wire() == {key: written}

    queue = deque([[]])
    assert api.All(free=queue).free[0] is not queue[0]
    assert api.All.from_json('{"free": 1.10}').to_json() == '{"free": 1.10}'
    assert api.All(free={1: None}, number=Decimal("1.10")).to_json().count('{"1": null}') == 1
    with pytest.raises(api.ModelError, match="expected a date"):
        api.All(day=NOON)


def test_a_time_is_read_to_the_microsecond(api):
    for fraction, microsecond in (("5", 500_000), ("1234567", 123_456)):
        moment = api.All.from_wire({"time": f"2024-01-31T14:00:00.{fraction}+02:00"}).time
        assert moment == NOON.replace(microsecond=microsecond)
        assert repr(moment).startswith("datetime.datetime(2024")


def test_an_error_says_where_the_fault_is_and_what_to_do(api):
    patch = "\nIf the spec is wrong: specfix patch type "
    cases = [
        (
            {"texts": ["a", 1]},
            f"texts[1]: expected a string, got an integer (in All){patch}All.texts",
            ("texts", 1),
        ),
        (
            {"pair": ["a", "b"]},
            f"pair[1]: expected an integer, got a string (in All){patch}All.pair",
            ("pair", 1),
        ),
        (
            {"inner": {"myId": 1, "odd name": []}},
            f"inner.odd name: expected a string, got a list (in Inner){patch}'Inner.odd name'",
            ("inner", "odd name"),
        ),
        ([], "expected an object for All, got a list", ()),
    ]
    for data, message, steps in cases:
        with pytest.raises(api.ModelError) as caught:
            api.All.from_wire(data)
        assert (str(caught.value), caught.value.steps) == (message, steps)

    with pytest.raises(api.ModelError) as caught:
        api.Open.from_wire({"other": None, "a": True})
    assert str(caught.value) == "*: expected an integer, got a boolean (in Open)"
    with pytest.raises(api.ModelError, match="did you mean 'small'"):
        api.All(word="smal")


def test_keys_that_are_no_fields(api):
    assert api.partial(api.Inner, **{"$patch": "delete"}).to_wire() == {"$patch": "delete"}
    with pytest.raises(api.ModelError, match="unknown key"):
        api.Inner.from_dict({"myId": 1, "$patch": "delete"})
    with pytest.raises(api.ModelError, match="unknown key"):
        api.Inner.from_dict({"myId": 1, 5: "five"})
    # Where any key is allowed, only the attribute's own name means a field.
    assert api.Open.from_dict({"log_level": "a", "_log_level": 1}).model_extra == {"_log_level": 1}


def test_a_misspelt_key_in_an_unchecked_dict_warns_at_the_programs_line(api):
    model = api.All()
    vars(model)["inner"] = {"my_id": 1, "myID": 2}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert model.to_wire() == {"inner": {"myId": 1, "myID": 2}}
    (warning,) = caught
    assert warning.filename == __file__ and "did you mean 'myId'" in str(warning.message)


def test_a_dict_that_is_put_into_a_map_or_a_unions_list_is_sent_under_wire_names(api):
    model = api.All(by_name={}, some=[])
    model.by_name["a"] = {"my_id": 1}
    model.some.append({"my_id": 2})
    expected = {"byName": {"a": {"myId": 1}}, "some": [{"myId": 2}]}
    assert model.to_wire() == expected

    vars(model)["by_name"] = MappingProxyType(model.by_name)
    assert model.to_wire() == expected


def test_deleting_an_attribute_unsets_it(api):
    model = api.Inner(my_id=1, from_="a")
    del model.from_
    assert model.to_wire() == {"myId": 1} and model != {"myId": 1}
    with pytest.raises(api.ModelError, match="required"):
        del model.my_id


@pytest.mark.parametrize("style", ["plain"])
def test_model_extra_can_be_edited_and_shows_in_the_repr(api):
    model = api.Inner.from_wire({"myId": 1, "from": None, "old": 1})
    model.model_extra["new"] = 2
    del model.model_extra["old"]
    assert repr(model) == "Inner(my_id=1, from_=NULL, model_extra={'new': 2})"
    assert len(model.model_extra) == 1 and repr(api.Inner(my_id=1)) == "Inner(my_id=1)"
    with pytest.raises(KeyError, match="attribute of its own"):
        model.model_extra["myId"] = 2


@pytest.mark.parametrize("style", ["pydantic"])
def test_a_pydantic_subclass_may_serialize_and_compute_fields(api):
    import pydantic

    class Own(api.Inner):
        @pydantic.field_serializer("from_")
        def shout(self, text):
            return text.upper()

        @pydantic.computed_field
        def twice(self) -> int:
            return 2 * self.my_id

    assert Own(my_id=1, from_="a").to_wire() == {"myId": 1, "from": "A", "twice": 2}


def test_check_names_each_fault_with_its_place():
    payload = {
        "integer": 1.5,
        "number": "1",
        "flag": 0,
        "word": "smal",
        "half": 2.5,
        "either": [],
        "gaps": [None, 1],
        "pair": ["a", 1, 2],
        "counts": {"a": None, "b": {}},
        "inner": {"myId": None, "new": None},
        "time": "soon",
        "texts": {},
    }
    spec = write("spec.json", openapi(SCHEMAS, "3.1.0"))
    done = run("check", write("a.json", payload), "--spec", spec, "--schema=All", "--format=json")
    assert dict(done.rows("findings", "path", "message")) == {
        "integer": "Expected integer, got number.",
        "number": "Expected number, got string.",
        "flag": "Expected boolean, got integer.",
        "word": '"smal" is not one of ["small", "large"]. Did you mean \'small\'?',
        "half": "2.5 is not one of [0.5, 1.5].",
        "either": "Expected integer or string, got array.",
        "gaps[1]": "Expected string or null, got integer.",
        "pair[2]": "Expected boolean, got integer.",
        "counts.b": "Expected integer, got object.",
        "inner.myId": "Required, but null.",
        "inner.new": "Unknown property 'new'.",
        "texts": "Expected array, got object.",
    }


@pytest.mark.parametrize(
    ("payload", "is_hinted"),
    [
        ({"hostIPs": ""}, True),
        ({"hostIP": "", "hostIPs": ""}, False),
        ({"hostIP": "", "host_ip": ""}, True),
    ],
)
def test_check_takes_a_key_beside_a_similar_one_for_a_sibling_and_no_typo(payload, is_hinted):
    spec = write("spec.json", openapi({"Pod": record(hostIP=TEXT)}))
    done = run("check", write("a.json", payload), "--spec", spec, "--schema=Pod").expect(1)
    assert ("Did you mean 'hostIP'?" in done.out) == is_hinted


@pytest.mark.parametrize(("value", "is_shown"), [("medium", True), ("ann@example.org", False)])
def test_check_shows_a_value_that_an_enum_lacks_unless_it_may_be_data(value, is_shown):
    spec = write("spec.json", openapi(SCHEMAS, "3.1.0"))
    done = run("check", write("a.json", {"word": value}), "--spec", spec, "--schema=All").expect(1)
    assert (value in done.out) == is_shown

"""A model that a program builds says which member of its union it is."""

import json

import pytest

from tests.support import TEXT, array, as_json, read_back, record, ref
from tests.support.apis import saying, spec_with

SPELLINGS = {
    "const": lambda value: {"const": value},
    "default": lambda value: TEXT | {"const": value, "default": value},
    "enum": lambda value: TEXT | {"enum": [value]},
    "nullable": lambda value: {"anyOf": [{"const": value}, {"type": "null"}]},
    "wrapped": lambda value: {"allOf": [TEXT, {"enum": [value]}]},
}


def actions(tag=SPELLINGS["const"], required=()):
    return {
        "Run": record(*required, actionType=tag("run"), id=TEXT),
        "Pause": record(*required, actionType=tag("pause"), id=TEXT, reason=TEXT),
        "Rule": record(actions=array({"anyOf": [ref("Run"), ref("Pause")]})),
    }


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_built_model_carries_its_tag_and_a_read_one_gains_none(models, spelling):
    api = models(actions(SPELLINGS[spelling]), version="3.1.0")
    for pause in (
        api.Pause(id="d"),
        api.Pause(id="d", action_type=None),
        api.Pause.from_dict({"id": "d"}),
        api.partial(api.Pause, id="d"),
    ):
        assert pause.to_wire() == {"actionType": "pause", "id": "d"}
    sent = api.Rule(actions=[api.Run(), api.Pause()]).to_json()
    assert list(map(type, api.Rule.from_json(sent).actions)) == [api.Run, api.Pause]

    class Own(api.Pause):
        pass

    assert Own().to_wire() == {"actionType": "pause"}
    assert read_back(Own, {"id": "d"}).action_type is None
    read_back(api.Rule, {"actions": [{"id": "d"}, {"actionType": None}]})


def test_a_dict_gets_a_tag_only_if_it_fits_one_member(models):
    api = models(actions(), version="3.1.0")
    rule = api.Rule(actions=[{"id": "d"}, {"reason": "r"}, {"action_type": "pause"}])
    assert rule.to_wire()["actions"] == [
        {"id": "d"},
        {"actionType": "pause", "reason": "r"},
        {"actionType": "pause"},
    ]


def test_a_required_tag_is_filled_in_but_never_guessed(models):
    api = models(actions(required=["actionType"]), version="3.1.0")
    assert api.Run().to_wire() == {"actionType": "run"}
    with pytest.raises(api.ModelError, match="which member"):
        api.Rule(actions=[{"id": "d"}])
    with pytest.raises(api.ModelError, match="required"):
        api.Run.from_wire({})


def test_a_child_of_a_member_carries_the_tag_too(models):
    child = {"allOf": [ref("Pause"), record(until=TEXT)]}
    api = models(actions() | {"Nap": child}, version="3.1.0")
    assert api.Nap().to_wire() == {"actionType": "pause"}


def test_a_setting_with_one_value_is_not_turned_on(models):
    manual = TEXT | {"enum": ["manual"]}
    api = models(
        {
            "Alone": record(capture=manual),
            "Card": record(capture=manual, number=TEXT),
            "Bank": record(capture=TEXT | {"enum": ["manual", "automatic"]}),
            "Cash": record(currency=TEXT),
            "Payment": {"oneOf": [ref("Card"), ref("Bank"), ref("Cash")]},
        }
    )
    assert api.Alone().to_wire() == api.Card().to_wire() == api.Bank().to_wire() == {}


def test_a_setting_is_no_tag_where_another_property_tells_the_members_apart(models):
    def fixed(value):
        return {"const": value, "default": value}

    api = models(
        {
            "Done": record("type", type=fixed("done"), status=fixed("incomplete")),
            "Added": record("type", type=fixed("added"), status=fixed("pending")),
            "Pcm": record(type=fixed("pcm"), rate=fixed(24000)),
            "Pcmu": record(type=fixed("pcmu")),
            "Event": {"anyOf": [ref("Done"), ref("Added")]},
            "Format": {"anyOf": [ref("Pcm"), ref("Pcmu")]},
        },
        version="3.1.0",
    )
    assert (api.Done().to_wire(), api.Pcm().to_wire()) == ({"type": "done"}, {"type": "pcm"})


def only(value, **keywords):
    return TEXT | {"enum": [value], **keywords}


# A member of a union, its rival, and the tags that the member fills in.
RIVALS = {
    "ReadOnly": (record(t=only("a", readOnly=True)), record(t=only("b")), {}),
    "Formatted": (record(t=only("a", format="uuid")), record(t=only("b")), {}),
    "Fraction": (record(t={"enum": [0.5]}), record(t={"enum": [1.5]}), {}),
    "SameValue": (record(t=only("a"), x=TEXT), record(t=only("a"), y=TEXT), {}),
    "FreeInRival": (record(t=only("a"), x=TEXT), record(t=TEXT, y=TEXT), {"t": "a"}),
    "Default": (record(t=only("a", default="a"), x=TEXT), record(y=TEXT), {"t": "a"}),
    "OnlyDifference": (record(t=only("a"), x=TEXT), record(x=TEXT), {"t": "a"}),
    "OtherDifference": (record(t=only("a"), x=TEXT), record(y=TEXT), {}),
    "TwoOptional": (
        record(t=only("a"), u=only("c")),
        record(t=only("b"), u=only("d")),
        {"t": "a", "u": "c"},
    ),
    "TwoRequired": (
        record("t", "u", t=only("a"), u=only("c")),
        record(t=only("b"), u=only("d")),
        {"t": "a", "u": "c"},
    ),
}


@pytest.mark.parametrize("style", ["plain"])
def test_a_value_is_filled_in_only_where_a_server_needs_it_to_tell_members_apart(models):
    schemas = {}
    for name, (member, rival, _) in RIVALS.items():
        schemas[name] = member
        schemas[f"{name}Union"] = {"oneOf": [ref(name), rival]}
    api = models(schemas)
    for name, (_, _, tags) in RIVALS.items():
        assert api.model_for(name)().to_wire() == tags, name


@pytest.mark.parametrize("style", ["plain"])
def test_what_chooses_a_member_where_no_mapping_does(models):
    def child(**keywords):
        return {"allOf": [ref("Base"), record(a=TEXT)], **keywords}

    def with_kinds(*kinds):
        return {"allOf": [ref("Base"), record(t={"enum": list(kinds)})]}

    api = models(
        {
            "Base": record("t", t=TEXT) | {"discriminator": {"propertyName": "t"}},
            "Azure": child(**{"x-ms-discriminator-value": "azure"}),
            "Vendor": child(**{"x-discriminator-value": "vendor"}),
            "Named": with_kinds("Named", "alias"),
            "First": with_kinds("one", "both"),
            "Second": with_kinds("two", "both"),
            "Open": record(state={"enum": ["new", "open"]}, a=TEXT),
            "Shut": record(state={"enum": ["done", "shut"]}),
            "Ticket": {"oneOf": [ref("Open"), ref("Shut")]},
        }
    )
    chosen = {
        "azure": api.Azure,
        "vendor": api.Vendor,
        "Azure": api.Base,
        "Named": api.Named,
        "alias": api.Base,
        "two": api.Second,
        "both": api.Base,
    }
    for tag, model in chosen.items():
        assert type(api.Base.from_wire({"t": tag})) is model, tag
    # An optional enum with several values is a setting, and rules out no member.
    assert type(api.Ticket.from_wire({"state": "other", "a": ""})) is api.Open


@pytest.mark.parametrize("include", [(), ("--include", "POST /pause")])
def test_a_union_that_only_an_operation_has_gives_tags_too(api_of, web, include):
    schemas = actions()
    del schemas["Rule"]
    paths = {
        "POST /either": {"requestBody": as_json({"oneOf": [ref("Run"), ref("Pause")]})},
        "POST /pause": {"requestBody": as_json(ref("Pause"))},
    }
    api = api_of(spec_with(paths, schemas, "3.1.0"), *include)
    web.serve(saying(204), "*")
    api.call(api.client(web.url), "POST /pause", body=api.models.Pause())
    assert json.loads(web.requests[0].body) == {"actionType": "pause"}

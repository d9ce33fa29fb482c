"""Awkward names and hostile text in a spec, in both styles."""

from pathlib import Path

import pydantic
import pytest

from tests.support import INTEGER, TEXT, array, openapi, read_back, record, ref, write

ATTRIBUTES = {
    "class": "class_",
    "2fa": "field_2fa",
    "größe": "größe",
    "podName": "pod_name_2",
    "pod_name": "pod_name",
    "clusterIPs": "cluster_ips",
    "$ref": "ref",
    "_id": "id",
    "+1": "plus_1",
    "-1": "minus_1",
    "": "field_",
    **{name: name for name in ("date", "list", "str", "field", "dict_of", "cls")},
    **{
        name: f"{name}_" for name in ("schema", "copy", "self", "to_wire", "locals", "model_config")
    },
}


def test_awkward_property_names(models):
    day = {"type": "string", "format": "date"}
    api = models(
        {"Thing": record(**dict.fromkeys(ATTRIBUTES, array({"anyOf": [day, TEXT, INTEGER]})))}
    )
    data = {key: [number] for number, key in enumerate(ATTRIBUTES)}
    thing = read_back(api.Thing, data)
    arguments = {name: getattr(thing, name) for name in ATTRIBUTES.values()}
    assert list(arguments.values()) == list(data.values())
    assert api.Thing(**arguments).to_wire() == api.Thing.from_dict(data).to_wire() == data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "target",
    ["--style=plain", "--style=pydantic", "--client=kubernetes-36", "--client=kubernetes-37"],
)
def test_a_property_may_be_named_like_any_attribute_of_its_class(build, target):
    names = sorted({*dir(pydantic.BaseModel), *dir(type(pydantic.BaseModel))})
    properties = dict.fromkeys(names, TEXT)
    schemas = {"Optional": record(**properties), "Required": record(*names, **properties)}
    api = build(write("spec.json", openapi(schemas)), target)
    data = {name: name for name in names}
    for model in (api.Optional, api.Required):
        assert read_back(model, data).register == "register"
        assert model.from_dict(data).to_wire() == data
    assert api.Optional().to_wire() == {} and api.Optional().register is None
    del data["register"]
    with pytest.raises(ValueError, match="`register` is required"):
        api.Required.from_wire(data)


def test_awkward_schema_names(models):
    names = [
        "pet",
        "Pet",
        "p-e-t",
        "Model",
        "Field",
        "Any",
        "Literal",
        "None",
        "ModelError",
        "class",
    ]
    names += ["install", "from_wire", "2fa", "名前", "Größe", "../x", "a b", "x" * 300, "Annotated"]
    pointer = [name.replace("/", "~1") for name in names]
    holder = record(
        **{f"p{n}": ref(name) for n, name in enumerate(pointer)}, e={"enum": ["a"]}, fooBar={}
    )
    api = models({**dict.fromkeys(names, record(someValue={}, up=ref("Holder"))), "Holder": holder})
    held = read_back(api.Holder, {f"p{n}": {"someValue": n} for n in range(len(names))})
    classes = [api.model_for(name) for name in names]
    assert [type(getattr(held, f"p{n}")) for n in range(len(names))] == classes
    assert len({each.__module__.lower() for each in classes}) == len(names)
    assert api.Pet is api.model_for("Pet") and api.Model is api.model_for("Model")
    assert issubclass(api.ModelError, ValueError) and callable(api.from_wire)


def test_clashing_kubernetes_names_get_their_group_on_every_side(models):
    names = [
        "io.k8s.api.core.v1.Event",
        "io.k8s.api.events.v1.Event",
        "io.k8s.api.core.v1.Pod",
        "com.acme.v1.Pod",
    ]
    api = models(dict.fromkeys(names, record(a=TEXT)))
    assert [api.model_for(n).__name__ for n in names] == [
        "CoreV1Event",
        "EventsV1Event",
        "V1Pod",
        "AcmeV1Pod",
    ]


HOSTILE = (
    '"""\nimport pathlib; pathlib.Path("ran").touch()\n'
    "''' \\N{ \\ \x00 \x1b \u202e \ud800 {{ 7*7 }} \"\\"
)


def test_text_from_a_spec_or_an_overlay_stays_text(models):
    schema = record(
        **{
            HOSTILE: {
                "type": "string",
                "enum": [HOSTILE],
                "description": HOSTILE,
                "default": HOSTILE,
            }
        }
    )
    action = {
        "target": "$.components.schemas.*",
        "description": HOSTILE,
        "update": {"description": HOSTILE},
        "x-specfix": {"link": HOSTILE},
    }
    api = models({HOSTILE: schema}, action)
    model = api.model_for(HOSTILE)
    assert model.from_dict({HOSTILE: HOSTILE}).to_wire() == {HOSTILE: HOSTILE}
    assert '"""' in model.__doc__ and "\\N{ \\" in model.__doc__ and "{{ 7*7 }}" in model.__doc__
    assert not Path("ran").exists()

"""The rules for names, and for finding and selecting things by them, one case for each."""

import pytest

from specfix.codegen.class_names import Naming
from specfix.codegen.lookup import Lookup
from specfix.codegen.names import added_attribute, attribute_names, module_name, pydantic_field
from specfix.codegen.plan import plan_package
from specfix.codegen.target import Target
from specfix.errors import SpecfixError
from specfix.spec import Spec
from tests.support import INTEGER, TEXT, array, as_json, openapi, record, ref

THING = record(name=TEXT)
PLAIN = Target()
CLIENT_35 = Target("plain", 35)
CLIENT_36 = Target("plain", 36)
CLIENT_37 = Target("pydantic", 37)
LONG = "x" * 30


def plan_of(schemas, target=PLAIN, paths=None, **options):
    spec = Spec(openapi(schemas, "3.1.0", paths=paths or {}), "spec")
    return plan_package(spec, target, **options)


def names_of(schemas, target=PLAIN, **options):
    classes = plan_of(schemas, target, **options).classes
    return {planned.schema: planned.name for planned in classes}


def nested(*path):
    schema = THING
    for step in reversed(path):
        schema = record(**{step: schema})
    return schema


@pytest.mark.parametrize(
    ("target", "key", "attribute"),
    [
        (PLAIN, "HTTPGet2Go", "http_get2_go"),
        (PLAIN, "exec", "exec"),
        (PLAIN, "to_dict", "to_dict"),
        (PLAIN, "ﬁle–name", "file_name"),  # noqa: RUF001
        (CLIENT_35, "clusterIPs", "cluster_i_ps"),
        (CLIENT_36, "clusterIPs", "cluster_ips"),
        (CLIENT_36, "schema", "schema"),
        (CLIENT_36, "modelConfig", "model_config"),
        (CLIENT_37, "modelConfig", "model_config_"),
        (CLIENT_37, "modelName", "model_name"),
        (CLIENT_37, "schema", "schema"),
        (CLIENT_37, "varFrom", "var_from_"),
        *[(CLIENT_36, key, f"_{key}") for key in ("from", "exec", "print", "property")],
    ],
)
def test_an_attribute(target, key, attribute):
    assert attribute_names([key], target) == {key: attribute}


@pytest.mark.parametrize(
    ("target", "keys"),
    [
        (PLAIN, "from_dict from_json from_wire to_json to_wire model_extra mro self locals"),
        (CLIENT_36, "self attribute_map openapi_types to_dict to_str"),
        (CLIENT_36, "discriminator local_vars_configuration"),
    ],
)
def test_a_name_that_the_class_has_already_gets_an_underscore(target, keys):
    assert attribute_names(keys.split(), target) == {key: f"{key}_" for key in keys.split()}


def test_in_a_clash_the_plainest_key_keeps_the_name_and_no_number_is_taken_twice():
    names = attribute_names(["a-b", "aB", "a_b_2", "a_b", "$c", "C"], PLAIN)
    assert list(names.values()) == ["a_b_4", "a_b_3", "a_b_2", "a_b", "c_2", "c"]


def test_the_names_behind_pydantic_and_beside_an_sdks_own():
    fields = [pydantic_field(name) for name in ("_from", "schema", "field", "name")]
    assert fields == ["var_from", "var_schema", "var_field", "name"]
    assert added_attribute("a", ["a"], {"a", "a_"}) == "a__"
    for key in ("to_str", "additional_properties", "swagger_types", "serialize_model"):
        assert added_attribute(key, [key], ()) == f"{key}_"


def test_a_module_avoids_keywords_devices_and_the_packages_functions():
    for name in ("Class", "Con", "Prn", "Aux", "Nul", "Com1", "Lpt9", "Install", "ModelFor"):
        assert module_name(name).endswith("_model")
    assert [module_name(name) for name in ("Com10", "V1IPs")] == ["com10", "v1_i_ps"]
    assert module_name("Größe").startswith("groe_")
    assert plan_of({"Api": THING}).modules == {"Api": "api"}
    assert plan_of({"Api": THING}, has_api=True).modules == {"Api": "api_"}


@pytest.mark.parametrize(
    ("kind", "since"),
    [
        *[(kind, 26) for kind in ("Event", "EventList", "EventSeries", "EndpointPort")],
        *[(kind, 26) for kind in ("TokenRequest", "ServiceReference", "WebhookClientConfig")],
        ("Subject", 29),
        ("ResourceClaim", 34),
    ],
)
def test_a_drop_in_has_the_clients_prefix_even_without_the_other_side_of_the_clash(kind, since):
    schema = f"io.k8s.api.group.v1.{kind}"
    before = Target(client=since - 1) if since > 26 else PLAIN
    assert names_of({schema: THING}, before)[schema] == f"V1{kind}"
    assert names_of({schema: THING}, Target(client=since))[schema] == f"GroupV1{kind}"
    vendors = f"com.acme.v1.{kind}"
    assert names_of({vendors: THING}, Target(client=since))[vendors] == f"V1{kind}"


@pytest.mark.parametrize(
    ("schemas", "expected"),
    [
        (dict.fromkeys(("True", "False", "NULL"), THING), "FalseModel NULLModel TrueModel"),
        # Programs import these digests, so they must never change.
        (dict.fromkeys(("pet", "Pet", "p-et"), THING), "PEtSchema Pet PetE452"),
        ({"x" * 101: THING}, "X" + "x" * 95 + "29e0"),
        (
            {"U": {"oneOf": [record(a=record(b=TEXT)), record(a=record(b=INTEGER))]}},
            "U UWithA32dc UWithA727d UWithAA14f2 UWithAAE057",
        ),
        ({"Tree": array(ref("Tree")), "tree": THING}, "Tree TreeSchema"),
        ({"Pets": array(THING), "Map": {"additionalProperties": THING}}, "MapValue PetsItem"),
        ({"A": record(b=THING) | {"additionalProperties": THING}}, "A AB AValue"),
        ({"A": {"oneOf": [THING, TEXT]}}, "A AWithName"),
        ({"A": record(b={"oneOf": [THING, TEXT]})}, "A AB"),
        ({"A": THING | {"type": ["object", "null"]}}, "A"),
        ({"A": {"oneOf": [{"additionalProperties": THING}, array(THING)]}}, "AItem AValue"),
        ({"A": {"oneOf": [THING | {"title": " "}, record(b=TEXT)]}}, "A AWithB AWithName"),
        ({"A": {"oneOf": [record("b", a=TEXT, b=TEXT), THING]}}, "A AWithB AWithName"),
        (
            {"A": {"oneOf": [record("a", a=TEXT, b=TEXT), record("b", a=TEXT, b=TEXT)]}},
            "A AWithA AWithB",
        ),
        (
            {"A": {"oneOf": [record(a=array(TEXT)), record(a=array({})), record(a={})]}},
            "A AWithObjectA AWithObjectListA AWithStringListA",
        ),
        (
            {"A": {"oneOf": [record(a=TEXT, b=TEXT, c=TEXT, d=TEXT)] * 2}},
            "A AWithABC AWithABC2",
        ),
        (
            {"A": {"oneOf": [record(t={"enum": ["x", "y"]}), record(n={"const": 1})]}},
            "A AWithN AWithT",
        ),
        (
            {"A": THING | {"oneOf": [record(b=THING, c=THING), record(b=THING, d=TEXT)]}},
            "A AC AWithCB AWithDB",
        ),
    ],
)
def test_class_names(schemas, expected):
    assert " ".join(names_of(schemas).values()) == expected


def test_the_less_deeply_nested_class_wins_a_clash():
    names = names_of({"A": record(b=nested("c"), bC=THING)})
    assert (names["A.bC"], names["A.b.c"]) == ("ABC", "ABCInline")


@pytest.mark.parametrize(("length", "expected"), [(75, "A{}Last"), (76, "ALast")])
def test_a_name_is_shortened_past_80_characters(length, expected):
    step = "x" * length
    assert names_of({"A": nested(step, "last")})[f"A.{step}.last"] == expected.format(step.title())


def test_a_long_name_keeps_the_nearest_steps_that_tell_it_apart():
    tail = nested(LONG, LONG, LONG, "ref")
    init = record(one=tail, two=tail)
    names = names_of({"A": record(init=init, main=record(one=tail), side=record(car=tail))})
    short_names = [name for name in names.values() if name.endswith("Ref")]
    assert short_names == ["ACarRef", "AInitOneRef", "AMainRef", "ATwoRef"]


@pytest.mark.parametrize(
    ("schema", "on_disk", "is_kept"),
    [
        ("io.k8s.v1.Pod", "IoK8sV1Pod", True),
        ("io.k8s.v1.Pod", "V1PodSchema", True),
        ("io.k8s.v1.Pod", "Pod", False),
        ("A.b.c", "AC", True),
        ("A.b.c", "ABCInline", True),
        ("A.b.c", "AB", False),
        ("A.b.c", "ABC1f2e", False),
        ("A", "A; import os", False),
    ],
)
def test_a_name_on_disk_stays_only_if_the_rules_could_give_it(schema, on_disk, is_kept):
    schemas = {"io.k8s.v1.Pod": THING, "A": nested("b", "c")}
    names = names_of(schemas, naming=Naming(on_disk={schema: on_disk}))
    assert (names[schema] == on_disk) == is_kept


def test_the_official_name_and_the_users_own_come_before_the_one_on_disk():
    schemas = {"io.k8s.v1.Pod": THING, "com.v1.Toy": THING, "A": THING, "B": THING}
    on_disk = {"io.k8s.v1.Pod": "K8sV1Pod", "com.v1.Toy": "ComV1Toy", "A": "A", "B": "B"}
    names = names_of(schemas, CLIENT_35, naming=Naming({"A": "B", "B": "A"}, on_disk))
    assert [names[schema] for schema in schemas] == ["V1Pod", "ComV1Toy", "B", "A"]


@pytest.mark.parametrize("name", ["lower", "A-b", "Größe", "ModelError"])
def test_a_name_of_your_own_must_be_a_plain_class_name(name):
    plan = plan_of({"A": THING}, naming=Naming({"A": name}))
    assert list(plan.by_name) == ["A"] and "cannot be the name" in plan.misfits[0].message


def test_the_python_name_of_a_schema_and_of_a_property():
    plan = plan_of({"a": record(bC=record(properties=record(dE=TEXT)))})
    assert plan.python_name("a") == "A" and plan.python_name("a", ["bC"]) == "A.b_c"
    assert plan.python_name("a", ["bC", "properties", "dE"]) == "ABCProperties.d_e"
    assert plan.python_name("a", ["x"]) is None and plan.python_name("x") is None
    assert ("a", ("bC", "properties")) in plan.by_place


def test_an_object_that_is_reached_by_a_pointer_is_named_after_where_it_is_written():
    in_reply = "#/paths/~1a/get/responses/2XX/content/application~1json/schema/properties/b"
    holder = record(x={"$ref": in_reply}, y=ref("Z/$defs/part"))
    paths = {"/a": operation("read", record(b=THING))}
    names = names_of({"A": holder, "Z": {"$defs": {"part": THING}}}, paths=paths)
    assert list(names.values()) == ["A", "ReadResponse2XX", "ReadResponse2XXB", "ZPart"]


def test_the_names_of_operations_and_components():
    body = {"requestBody": as_json(THING), "responses": {}}
    parameters = [{"name": "filter", "in": "query", "schema": THING}]
    content = {
        "text/xml": {"schema": record(a=TEXT)},
        "application/vnd.shop": {"schema": record(b=TEXT)},
        "application/x-www-form-urlencoded": {"schema": record(c=TEXT)},
        "application/json": {"schema": THING},
    }
    put = {"operationId": "__", "requestBody": {"content": content}}
    spec = openapi(
        {},
        "3.1.0",
        paths={"/pets/{id}": {"parameters": parameters, "put": put}},
        webhooks={"sold": {"post": body, "put": body}},
    )
    spec["components"] |= {
        "requestBodies": {"New": as_json(THING), "OldBody": as_json(THING)},
        "headers": {"Rate": {"schema": THING}},
    }
    assert plan_package(Spec(spec, "spec"), PLAIN).by_name.keys() == {
        *("NewBody", "OldBody", "RateHeader", "SoldBody", "SoldPutBody", "PetsIdFilterParameter"),
        *(f"PutPetsByIdBody{suffix}" for suffix in ("", "Xml", "Shop", "Form")),
    }


def operation(name, schema, **more):
    reply = {"description": "", **as_json(schema)}
    return {"get": {"operationId": name, "responses": {"2XX": reply}, **more}}


SCHEMAS = {
    "a.v1.Pet": record(petName=TEXT, toys=array(record(size=INTEGER)), **{"x.y": THING}),
    "b.v1.Pet": THING,
    "Page[Toy]": THING,
    "Toy": record(broken={"$dynamicRef": "#a"}),
    "Ball": {"allOf": [ref("Toy"), THING]},
    "Buddy": ref("Ball"),
}
PATHS = {
    "/toys": operation("listToys", record(first=ref("Toy")), tags=["Toy"]),
    "/ping": operation("ping", TEXT),
}


@pytest.mark.parametrize(
    ("pattern", "has_api", "classes", "operations"),
    [
        ("b.*", False, "BV1Pet", ""),
        ("BV1Pet", False, "BV1Pet", ""),
        ("Page[Toy]", False, "PageToy", ""),
        ("Buddy", False, "Ball Buddy Toy", ""),
        ("Toy", False, "Toy", ""),
        ("Toy", True, "ListToysResponse2XX Toy", "listToys"),
        ("list*", False, "ListToysResponse2XX Toy", "listToys"),
        ("GET /ping", True, "", "ping"),
        ("default", True, "", "ping"),
    ],
)
def test_what_include_selects(pattern, has_api, classes, operations):
    plan = plan_of(SCHEMAS, paths=PATHS, include=[pattern], has_api=has_api)
    assert list(plan.by_name) == classes.split() and not plan.misfits
    assert [operation.id for operation in plan.operations] == operations.split()
    assert bool(plan.fallbacks) == ("Toy" in plan.by_name)


@pytest.mark.parametrize(
    ("pattern", "operations"),
    [("first", "a"), ("second", "a b"), ("third", "a"), ("th*", "a"), ("default", "c")],
)
def test_include_selects_an_operation_by_any_of_its_tags(pattern, operations):
    tags = {"a": ["first", "second", "third"], "b": ["second"], "c": []}
    paths = {f"/{name}": operation(name, TEXT, tags=tags[name]) for name in tags}
    plan = plan_of({}, paths=paths, include=[pattern], has_api=True)
    assert [operation.id for operation in plan.operations] == operations.split()


def test_include_suggests_the_full_name_or_the_nearest():
    plan = plan_of(SCHEMAS, paths=PATHS, include=["Pet", "listToy"])
    hints = [problem.next_step for problem in plan.misfits]
    assert hints == ["Did you mean 'a.v1.Pet'?", "Did you mean 'listToys'?"]


@pytest.fixture(scope="module")
def lookup():
    event = {"io.k8s.api.core.v1.Event": THING}
    return Lookup(Spec(openapi(SCHEMAS | event, "3.1.0", paths=PATHS), "spec"))


@pytest.mark.parametrize(
    ("name", "owner", "key"),
    [
        ("a.v1.Pet.petName", "a.v1.Pet", "petName"),
        ("av1pet.pet_name", "a.v1.Pet", "petName"),
        ("AV1Pet.toys.size", "a.v1.Pet.toys", "size"),
        ("AV1Pet.x.y", "a.v1.Pet", "x.y"),
        ("AV1Pet.x.y.var_name", "a.v1.Pet.x.y", "name"),
        ("v1.Event.name", "io.k8s.api.core.v1.Event", "name"),
        ("CoreV1Event.name", "io.k8s.api.core.v1.Event", "name"),
        ("ListToysResponse2XX.first.broken", "Toy", "broken"),
    ],
)
def test_a_property_is_found_by_any_spelling(lookup, name, owner, key):
    found_record, found_key = lookup.property(name)
    assert (found_record.name, found_key) == (owner, key)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Pet.name", "'Pet' is ambiguous. Choose from a.v1.Pet, b.v1.Pet."),
        ("Bal.name", "There is no schema 'Bal'. Did you mean 'Ball'?"),
        ("Toy.zzz", "Toy has no property 'zzz'. It has broken."),
        ("Ball.name.more", "That value has no property 'more'. It has none."),
        ("Nothing", "This names no property"),
        ("b.v1.Pet", "This names no property"),
        ("a." * 200, "more than the limit"),
    ],
)
def test_a_property_that_is_not_found(lookup, name, message):
    with pytest.raises(SpecfixError) as raised:
        lookup.property(name)
    assert message in str(raised.value)


def test_an_inline_schema_is_referred_to_by_a_pointer(lookup):
    assert lookup.reference("BV1Pet") == "b.v1.Pet"
    assert lookup.reference("AV1PetToys") == "#/components/schemas/a.v1.Pet/properties/toys/items"
    assert lookup.reference("GET /toys, response 2XX").startswith("#/paths/~1toys/get/responses/")
    assert lookup.schema("GET /ping, response 2xx").types == ("string",)
    assert lookup.schema("GET /ping, response 404") is None


@pytest.mark.parametrize(
    ("method", "schemas"),
    [
        ("create_namespaced_job", ["V1Job"]),
        ("create_namespaced_cron_job", ["V1CronJob", "V1beta1CronJob"]),
        ("BatchV1beta1Api.create_namespaced_cron_job", ["V1beta1CronJob"]),
        ("EventsV1Api.create_namespaced_event", ["EventsV1Event"]),
        ("list_things", []),
    ],
)
def test_the_body_that_a_method_of_the_official_client_takes(method, schemas):
    names = ("V1Job", "V1CronJob", "V1beta1CronJob", "CoreV1Event", "EventsV1Event")
    lookup = Lookup(Spec(openapi(dict.fromkeys(names, THING)), "spec"))
    assert lookup.bodies_of(method) == schemas

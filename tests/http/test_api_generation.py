"""A client's methods: their names, their types, and what `review` and `drift` say of them."""

import inspect
import sys
from importlib import import_module
from pathlib import Path

import pytest

from specfix.spec import Spec
from specfix.spec.flatten import flatten
from specfix.spec.media import kind_of
from tests.support import (
    INTEGER,
    REPO,
    TEXT,
    array,
    as_json,
    commit_all,
    project,
    read,
    record,
    ref,
    run,
    spawn,
    tool,
    write,
)
from tests.support.apis import Api, MockServer, answers, one_client, parameter, saying, spec_with
from tests.support.linters import assert_passes_the_linters, pyright

JSON = "application/json"
HOSTILE = '"""\nimport pathlib; pathlib.Path("ran").touch()\n\\N{ \x00 \ud800 {{ 7*7 }} "\\'


def pets():
    listing = {
        "operationId": "petsList",
        "tags": ["pets"],
        "parameters": [parameter("pageSize", schema=INTEGER)],
    }
    adding = {"operationId": "addPet", "tags": ["pets"], "requestBody": as_json(record(name=TEXT))}
    paths = {
        "GET /pets": listing | answers(_200={JSON: array(ref("Pet"))}),
        "POST /pets": adding | answers(_201={JSON: ref("Pet")}),
        "GET /shops/{id}": {"tags": ["Pet shops"], "parameters": [parameter("id", place="path")]}
        | answers(_200={JSON: ref("Shop")}),
    }
    return spec_with(paths, {"Pet": record("name", name=TEXT), "Shop": record(name=TEXT)})


def python(program, executable=sys.executable):
    return spawn(executable, "-B", "-c", program)


def test_names_of_groups_methods_and_arguments(api_of, web):
    parameters = [parameter("id", place=place) for place in ("query", "path", "header")]
    parameters += map(parameter, ("body", "self", "class", "foo[]", "foo", "$top", "2fa", "list"))
    paths = {
        "GET /a/{id}/{undeclared}": {"parameters": parameters},
        "GET /b": {"operationId": "issues/list", "tags": ["issues"]}
        | answers(_200={JSON: array(TEXT)}),
        "GET /c": {"operationId": "issuesImport", "tags": ["Issues", "other"]},
        "GET /d": {"operationId": "issuesGet", "tags": ["issues"]},
        "GET /e": {"operationId": "get", "tags": ["issues"]},
        "GET /f": {"operationId": "twice", "tags": ["close"]},
        "PUT /f": {"operationId": "twice", "tags": ["close"]},
        "GET /g": {"operationId": "größe", "tags": ["名前"]},
    }
    api = api_of(spec_with(paths, {"Api": record(a=TEXT)}))
    client = api.client(web.url)
    assert dict(client.__methods__) == {
        "GET /a/{id}/{undeclared}": "default.get_a_by_id_by_undeclared",
        "GET /b": "issues.list",
        "GET /c": "issues.import_",
        "GET /d": "issues.issues_get",
        "GET /e": "issues.get",
        "GET /f": "close_.twice_get",
        "PUT /f": "close_.twice_put",
        "GET /g": "名前.größe",
    }
    assert client.operation("get /g") == client.名前.größe
    names = list(inspect.signature(client.default.get_a_by_id_by_undeclared).parameters)
    assert names == [
        *("id", "undeclared", "id_query", "body_query", "self_query", "class_", "foo_2", "foo"),
        *("top", "n2fa", "list", "id_header"),
    ]
    web.serve(saying(204), "*")
    api.wait(client.default.get_a_by_id_by_undeclared(**{name: name for name in names}))
    assert web.requests[0].path.startswith("/a/id/undeclared?id=id_query&body=body_query&self=")
    with pytest.raises(LookupError, match="did you mean 'GET /b'"):
        client.operation("GET /bb")


@one_client
def test_names_that_would_clash_or_be_no_identifiers(api_of):
    reserved = ["aclose", "operation", "with_options", "detailed", "paginate", "stream"]
    reserved.append("cached_property")
    arguments = ["locals", "content_type", "$", "a-b", "a.b", "a_b_2"]
    paths = {f"GET /{tag}": {"operationId": "get", "tags": [tag]} for tag in reserved} | {
        "GET /a": {"operationId": "pets2", "tags": ["pets"]},
        "GET /b": {"operationId": "pets_2_b", "tags": ["pets"]},
        "GET /c": {"operationId": "twice", "tags": ["pets"]},
        "GET /d": {"operationId": "twice", "tags": ["pets"]},
        "GET /e": {"operationId": "a" * 200, "tags": ["pets"]},
        "GET /f": {"operationId": "f", "tags": ["v_2"]},
        "GET /g": {
            "operationId": "g",
            "tags": ["v2"],
            "parameters": list(map(parameter, arguments)),
        },
    }
    tags = [{"name": "pets", "description": "All about pets."}]
    webhooks = {"added": {"post": {"responses": {"204": {"description": ""}}}}}
    api = api_of(spec_with(paths, version="3.1.0", tags=tags, webhooks=webhooks))
    client = api.mocked(MockServer())
    names = client.__methods__

    assert sorted(names) == sorted(paths)
    assert [names[f"GET /{tag}"] for tag in reserved] == [f"{tag}_.get" for tag in reserved]
    assert (names["GET /a"], names["GET /b"]) == ("pets.pets2", "pets.pets_2_b")
    assert names["GET /c"].startswith("pets.twice_get_") and names["GET /c"] != names["GET /d"]
    assert len(names["GET /e"]) < 150
    assert (names["GET /f"], names["GET /g"]) == ("v_2.f", "v_2.g")
    assert list(inspect.signature(client.v_2.g).parameters) == [
        *("locals_query", "content_type_query", "value", "a_b", "a_b_3", "a_b_2")
    ]
    assert client.pets.__doc__ == "All about pets."
    assert client.stream_.__doc__ == "The operations tagged stream."
    with pytest.raises(TypeError, match="give a method"):
        client.detailed(client.close)


def test_a_body_may_refer_to_a_part_of_a_schema(api_of, web):
    part = {"$ref": "#/components/schemas/Db/properties/window/allOf/0"}
    schemas = {"Db": record(window={"allOf": [record(startDay=TEXT), record(hour=TEXT)]})}
    api = api_of(spec_with({"PUT /a": {"requestBody": as_json(part)}}, schemas))
    web.serve(saying(204), "/a")
    api.call(api.client(web.url), "PUT /a", body={"start_day": "x"})
    assert web.requests[0].body == b'{"startDay": "x"}'


def test_an_inline_body_may_have_properties_beside_a_union(api_of):
    body = record(a=TEXT) | {"oneOf": [ref("B")]}
    api = api_of(spec_with({"PUT /a": {"requestBody": as_json(body)}}, {"B": record(b=TEXT)}))
    assert api.models.PutABody(a="a", b="b").to_wire() == {"a": "a", "b": "b"}


def test_text_from_a_spec_stays_text(api_of):
    operation = dict.fromkeys(("operationId", "summary", "description"), HOSTILE)
    operation |= {"tags": [HOSTILE], "security": [{HOSTILE: []}]} | answers(_200={HOSTILE: TEXT})
    operation["parameters"] = [
        parameter("q", schema=TEXT | {"enum": [HOSTILE]}) | {"description": HOSTILE}
    ]
    operation["requestBody"] = {"content": {"a/b\r\nX-Evil: 1": {}}}
    label = "POST @other.invalid/ \"'\n"
    schemes = {HOSTILE: {"type": "apiKey", "in": "query", "name": HOSTILE}}
    api = api_of(
        spec_with(
            {label.replace(' "', '"'): operation},
            securitySchemes=schemes,
            servers=[{"url": HOSTILE}],
        )
    )
    server = MockServer()
    client = api.mocked(server)
    group, name = next(iter(client.__methods__.values())).split(".")
    method = getattr(getattr(client, group), name)
    api.wait(method(body=b"x"))
    (request,) = server.requests
    assert request.url == "https://api.test/@other.invalid/%22'%0A"
    assert "X-Evil" not in request.headers
    assert "{{ 7*7 }}" in method.__doc__ and not Path("ran").exists()


def test_models_need_no_http_library_and_methods_load_lazily():
    run("regen", "--spec", write("spec.json", pets()), "--out=shop", "--api").expect(0, "3 methods")
    oldest = tool("python-3.10/bin/python")
    python(
        "import shop, sys; shop.Pet(name='a'); assert 'httpx2' not in sys.modules", oldest
    ).expect(0)
    program = (
        "import sys, shop.api; shop.api.Client('http://127.0.0.1').pets.list; print(*sys.modules)"
    )
    for executable in (sys.executable, oldest):
        loaded = python(program, executable).expect(0).out.split()
        assert "shop._sync_pets" in loaded
        assert not {"shop._sync_pet_shops", "shop._async_pets", "shop.pet"} & set(loaded)


@pytest.mark.parametrize(
    ("entry", "labels", "classes"),
    [
        ("pets", ["GET /pets", "POST /pets"], {"Pet", "AddPetBody"}),
        ("petsList", ["GET /pets"], {"Pet"}),
        ("GET /shops/{id}", ["GET /shops/{id}"], {"Shop"}),
        ("GET *", ["GET /shops/{id}", "GET /pets"], {"Pet", "Shop"}),
    ],
)
def test_include_selects_operations_and_tags(api_of, entry, labels, classes):
    api = api_of(pets(), "--include", entry)
    assert list(api.module.Client.__methods__) == labels
    assert set(api.models._index.MODULES) == classes


@pytest.mark.parametrize("options", [(), ("--api",), ("--api", "--include=GET /a")])
def test_a_union_in_an_operation_gives_the_same_tags_in_any_package(build, tmp_path, options):
    def union(**mapping):
        members = list(map(ref, mapping.values()))
        return {"oneOf": members, "discriminator": {"propertyName": "kind", "mapping": mapping}}

    replies = {
        "GET /a": union(cat="Cat", dog="Dog"),
        "GET /b": array(union(hound="Dog", cat="Cat")),
    }
    paths = {label: answers(_200={"application/json": schema}) for label, schema in replies.items()}
    schemas = {name: record("kind", kind=TEXT) for name in ("Cat", "Dog")}
    models = build(write(tmp_path / "spec.json", spec_with(paths, schemas)), *options)
    assert models.Cat().to_wire() == {"kind": "cat"}
    with pytest.raises(models.ModelError, match="required"):
        models.Dog()


def test_a_client_without_methods_or_a_package_without_classes_warns():
    regen = "regen", "--spec", write("spec.json", pets()), "--out=api", "--api"
    run(*regen, "--include=Pet").expect(0, "The client has no methods")
    run(*regen, "--include=petsLst").expect(2, "Did you mean 'petsList'")
    run("regen", "--spec", write("bare.json", spec_with({"GET /a": {}})), "--out=bare").expect(
        0, "has no classes"
    )


def test_methods_are_part_of_the_python_api():
    project(write("spec.json", pets()), "api = true")
    run("regen").expect(0)
    commit_all()
    spec = pets()
    spec["paths"]["/pets"]["post"]["tags"] = ["animals"]
    spec["paths"]["/pets"]["get"]["parameters"].append(parameter("page_size"))
    del spec["paths"]["/shops/{id}"]
    done = run("drift", "--against", write("new.json", spec), "--format=json").expect(1)
    assert {
        row for row in done.rows("changes", "id", "level", "python") if row[1] == "breaking"
    } == {
        ("method-renamed", "breaking", "animals.add_pet"),
        ("argument-renamed", "breaking", "pets.list"),
        ("operation-removed", "breaking", "pet_shops.get_shops_by_id"),
    }
    for settings, message in (
        ('api = true\ninclude = ["pets", "Shop"]', "get_shops_by_id is gone"),
        ("", "The client is gone"),
    ):
        project("spec.json", settings)
        run("regen").expect(0)
        run("review", "--base=HEAD").expect(1, message)


def test_a_second_api_key_breaks_programs_that_give_just_one():
    def spec(*names):
        schemes = {name: {"type": "apiKey", "in": "header", "name": name} for name in names}
        return spec_with({"GET /a": {}}, securitySchemes=schemes)

    project(write("spec.json", spec("a")), "api = true")
    run("drift", "--against", write("new.json", spec("a", "b"))).expect(1, "must be a dict")


def test_drift_counts_only_the_included_operations():
    project(write("spec.json", pets()), 'api = true\ninclude = ["pets"]')
    for path, status in (("/shops/{id}", 0), ("/pets", 1)):
        spec = pets()
        spec["paths"][path]["get"]["parameters"].append(parameter("more") | {"required": True})
        run("drift", "--against", write("new.json", spec)).expect(status)


def test_a_template_can_change_the_methods():
    name = "api_group.py.jinja"
    text = (REPO / "specfix/codegen/templates" / name).read_text("utf-8")
    write(f"own/{name}", text + "\n    count = {{ methods | length }}\n")
    run(
        "regen", "--spec", write("spec.json", pets()), "--out=shop", "--api", "--templates=own"
    ).expect(0)
    python("from shop.api import Client; assert Client('http://127.0.0.1').pets.count == 2").expect(
        0
    )


PROGRAM = """
from typing import assert_type

import httpx
from shop import Pet
from shop.api import AsyncClient, Client


def wait(api: Client) -> None:
    assert_type(api.pets.add_pet(body={"name": "Rex"}), Pet)
    assert_type(api.with_options(strict=False).detailed(api.pets.list).body, list[Pet])
    assert_type(next(api.paginate(api.pets.list, page_size=1)), list[Pet])
    Client(http=httpx.Client())
    Client(http=httpx.AsyncClient())  # wrong
    api.pets.list(page_size="1")  # wrong
    api.paginate(api.pets.list, size=1)  # wrong


async def run() -> None:
    async with AsyncClient("http://127.0.0.1", http=httpx.AsyncClient()) as api:
        async for page in api.paginate(api.pets.list):
            assert_type(page, list[Pet])
        async with api.stream(api.pet_shops.get_shops_by_id) as stream:  # wrong
            assert_type(stream.status, int)
"""


@pytest.mark.slow
def test_type_checkers_see_the_methods():
    run("regen", "--spec", write("spec.json", pets()), "--out=shop", "--api").expect(0)
    lines = write("app.py", PROGRAM).read_text().splitlines()
    wrong = {number for number, line in enumerate(lines, 1) if line.endswith("# wrong")}
    for done in (spawn(sys.executable, "-m", "mypy", "--strict", "app.py"), pyright("app.py")):
        errors = [line for line in done.out.splitlines() if "app.py:" in line and "error" in line]
        assert {int(line.split(":")[1]) for line in errors} == wrong, done.out


REAL = {
    "specs/github-22.json.gz": "plain",
    "specs/stripe.yaml.gz": "plain",
    "specs/openai.json": "pydantic",
    "specs/docker-1.44.yaml": "pydantic",
    "specs/kratos.json": "pydantic",
    "kubernetes/swagger-1.36.json": "plain",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_a_real_spec_gives_a_whole_client(build, corpus, name, tmp_path_factory):
    package = build(corpus / name, "--api", "--style", REAL[name])
    for class_name in package._index.MODULES:
        model = getattr(package, class_name)
        assert model.__layout__.load() if hasattr(model, "to_wire") else model.__codec__()
    spec = Spec(read(corpus / name), name)
    labels = [label for label, operation in spec.operations.items() if not operation.is_webhook]
    for is_async in (False, True):
        api = Api(package, is_async)
        client = api.client("http://127.0.0.1")
        assert all(inspect.iscoroutinefunction(client.operation(x)) == is_async for x in labels)
        api.close()
    runtime = import_module(f"{package.__name__}._runtime.http.spec")
    for label in labels:
        method = client.operation(label)
        data = getattr(method.__globals__["_operations"], method.__name__)
        for part in (*data.parameters, *data.bodies, *data.responses):
            assert not part.type or runtime.codec_of(part.type)
        assert_objects_have_classes(spec, spec.operations[label], data)
    assert_passes_the_linters(package, tmp_path_factory)


def assert_objects_have_classes(spec, operation, data):
    sides = [(operation.body, data.bodies)] if operation.body else []
    for status, response in operation.responses.items():
        sides.append((response, [part for part in data.responses if part.status == status]))
    for body, parts in sides:
        if any(kind_of(m) == "json" and has_properties(spec, s) for m, s in body.content.items()):
            assert any("models." in part.type for part in parts), operation.label


def has_properties(spec, schema):
    schema = flatten(spec, schema)
    inner = (*schema.one_of, *schema.any_of, schema.items, schema.additional)
    return bool(schema.properties) or any(
        has_properties(spec, s) for s in inner if isinstance(s, tuple)
    )

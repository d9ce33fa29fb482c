"""Packages from the corpus's specs: whole, typed, tidy and lossless."""

import json
import random

import pytest
from jsonschema import Draft202012Validator

from specfix.spec import Spec
from tests.support import REPO, read, run
from tests.support.linters import assert_passes_the_linters

pytestmark = pytest.mark.slow

KUBERNETES = ("kubernetes/swagger-1.36.json", "--overlay", "builtin:kubernetes")
OTHERS = [
    *("specs/docker-1.43.yaml", "specs/docker-1.44.yaml", "specs/kratos.json", "specs/openai.json"),
    *("specs/openshift.json", "kubernetes/apps-openapi3.json", "crds"),
]


@pytest.fixture
def k8s(build, corpus, style):
    return build(corpus / KUBERNETES[0], *KUBERNETES[1:], "--style", style)


@pytest.mark.parametrize("source", [KUBERNETES, *((each,) for each in OTHERS)], ids=lambda s: s[0])
def test_every_schema_has_a_class_that_works(build, corpus, style, source, tmp_path_factory):
    path = corpus / source[0]
    package = build(path, *source[1:], "--style", style)
    for name in package.__all__:
        if hasattr(getattr(package, name), "to_wire"):
            assert getattr(package, name).from_wire({}, strict=False).to_wire() == {}
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        for name, raw in Spec(read(file), "").raw_schemas.items():
            if raw.get("properties"):
                assert set(raw["properties"]) <= set(
                    package.model_for(name).__layout__.load().fields
                )
    assert_passes_the_linters(package, tmp_path_factory)


@pytest.mark.parametrize("client", ["kubernetes-36", "kubernetes-37"])
def test_client_packages_pass_the_linters(build, corpus, client, tmp_path_factory):
    assert_passes_the_linters(build(corpus / KUBERNETES[0], "--client", client), tmp_path_factory)


def with_strangers(value, model, chance):
    """Unknown fields, and nulls in the place of optional ones, at every depth."""
    if isinstance(value, list):
        return [with_strangers(*pair, chance) for pair in zip(value, model, strict=True)]
    if not hasattr(model, "to_wire"):
        return value
    result = {"fromTheFuture": {"deep": [None, 1]}, "absent": None}
    for key, item in value.items():
        field = model.__layout__.fields[key]
        is_null = not field.required and key not in ("apiVersion", "kind") and chance.random() < 0.2
        result[key] = None if is_null else with_strangers(item, getattr(model, field.name), chance)
    return result


def test_objects_with_every_field_come_back_equal(k8s, corpus):
    paths = sorted((corpus / "kubernetes/roundtrip-1.36").iterdir())
    assert len(paths) == 100
    for path in paths:
        data = json.loads(path.read_bytes())
        model = k8s.from_wire(data)
        for each in (data, with_strangers(data, model, random.Random(path.name))):
            written = k8s.from_wire(each).to_wire()
            assert json.dumps(written, sort_keys=True) == json.dumps(each, sort_keys=True), (
                path.name
            )
        assert type(model).from_dict(data).to_wire() == data


def test_real_replies_come_back_equal(k8s, corpus):
    cases = [read(path) for path in (corpus / "kubernetes/replies").iterdir()]
    assert len(cases) == 39
    for case in cases:
        model = k8s.model_for(case["definition"]).from_wire(case["reply"], case.get("strict", True))
        assert model.to_wire() == case["reply"]


@pytest.mark.parametrize("name", ["docker-1.44.yaml", "openai.json"])
def test_the_valid_examples_in_a_spec_come_back_equal(build, corpus, style, name):
    package, root = build(corpus / "specs" / name, "--style", style), read(corpus / "specs" / name)
    spec, tried = Spec(root, name), 0
    for schema, raw in spec.raw_schemas.items():
        example = raw.get("example", raw.get("x-oaiMeta", {}).get("example"))
        try:
            example = json.loads(example) if isinstance(example, str) else example
        except ValueError:
            continue
        if not isinstance(example, dict) or schema not in package._index.SCHEMAS:
            continue
        reference = "#/" + "/".join(spec.locations[schema])
        if Draft202012Validator({**root, "$ref": reference}).is_valid(example):
            assert package.model_for(schema).from_wire(example).to_wire() == example, schema
            tried += 1
    assert tried >= 10


def test_both_dialects_of_one_api_give_the_same_classes(build, corpus):
    paths = [corpus / f"kubernetes/batch-{dialect}.json" for dialect in ("swagger2", "openapi3")]
    swagger, openapi = (build(path, "--overlay", "builtin:kubernetes") for path in paths)
    assert swagger.__all__ == openapi.__all__
    for name in swagger._index.MODULES:
        assert getattr(swagger, name).__annotations__ == getattr(openapi, name).__annotations__
    # These two are in the documents: only the Swagger one asks for a token and for a body.
    changes = run("diff", *paths, "--format=json").rows("changes", "id", "level")
    assert changes == [("security-changed", "safe"), ("body-became-optional", "safe")]


def test_openshift_is_repaired_and_its_objects_survive(build, corpus, style):
    options = (corpus / "specs/openshift.json", "--overlay", REPO / "overlays/openshift")
    if style == "plain":
        done = run("regen", "--spec", *options, "--out", "api", "--format=json", "--strict")
        assert done.expect(0).rows("problems") == []
    tag = {
        "name": "latest",
        "annotations": None,
        "generation": None,
        "importPolicy": {},
        "from": {"kind": "DockerImage", "name": "example.org/app:1"},
        "referencePolicy": {"type": ""},
    }
    stream = {
        "apiVersion": "image.openshift.io/v1",
        "kind": "ImageStream",
        "spec": {"lookupPolicy": {"local": True}, "tags": [tag]},
    }
    model = build(*options, "--style", style).from_wire(stream)
    assert model.spec.tags[0].from_.kind == "DockerImage" and model.to_wire() == stream


def test_a_stateful_set_keeps_openshifts_annotation(k8s):
    metadata = {"annotations": {"alpha.image.policy.openshift.io/resolve-names": "*"}}
    spec = {"selector": {}, "template": {"metadata": metadata}}
    data = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata, "spec": spec}
    assert k8s.from_wire(data).to_wire() == k8s.V1StatefulSet.from_dict(data).to_wire() == data

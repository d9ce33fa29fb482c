"""`diff` reads a schema by the letter of its dialect, as `check --strict` does."""

import pytest

from tests.diff.specs import rows, sending, travelling
from tests.support import INTEGER, TEXT, diff, openapi, record, ref, run, write

NULLABLE = {"nullable": True}
TEXT_OR_NULL = {"type": ["string", "null"]}
IGNORED = "OpenAPI 3.1 ignores `nullable`"
BESIDE = "`nullable` means nothing beside a `$ref`"


def spec_of(version, schema):
    return openapi({"A": record(x=schema), "B": record(a=TEXT)}, version)


def takes_null(spec):
    options = "--spec", write("spec.json", spec), "--schema", "A", "--strict"
    return run("check", write("payload.json", {"x": None}), *options).status == 0


@pytest.mark.parametrize(
    ("allowing", "refusing", "reason"),
    [
        (("3.1.0", TEXT_OR_NULL), ("3.1.0", TEXT | NULLABLE), IGNORED),
        (("3.0.3", TEXT | NULLABLE), ("3.1.0", TEXT | NULLABLE), IGNORED),
        (("2.0", TEXT | {"x-nullable": True}), ("3.1.0", TEXT | NULLABLE), IGNORED),
        (("3.0.3", {"allOf": [ref("B")]} | NULLABLE), ("3.0.3", ref("B") | NULLABLE), BESIDE),
        (("2.0", ref("B") | {"x-nullable": True}), ("3.0.3", ref("B") | NULLABLE), BESIDE),
        (
            ("3.0.3", {"enum": ["a", None]} | NULLABLE),
            ("3.0.3", {"enum": ["a"]} | NULLABLE),
            "the `enum` does not list it",
        ),
        (
            ("3.1.0", TEXT_OR_NULL | {"enum": ["a", None]}),
            ("3.1.0", TEXT | {"enum": ["a", None]}),
            "one keyword offers it and another refuses it",
        ),
        (
            ("3.0.3", {"anyOf": [TEXT | NULLABLE, ref("B")]}),
            ("3.1.0", {"anyOf": [TEXT | NULLABLE, ref("B")]}),
            IGNORED,
        ),
    ],
)
def test_a_null_that_only_looks_allowed_gets_a_row_with_the_reason(allowing, refusing, reason):
    allowing, refusing = spec_of(*allowing), spec_of(*refusing)
    assert takes_null(allowing) and not takes_null(refusing)
    assert diff(allowing, refusing).rows("changes", "id", "level", "message") == [
        ("nullable-removed", "breaking", f"A.x: Null is no longer allowed, since {reason}.")
    ]
    assert diff(refusing, allowing).rows("changes", "id", "level", "message") == [
        ("nullable-added", "caution", f"A.x: Null is now allowed. It was not, since {reason}.")
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("2.0", TEXT | {"x-nullable": True}), ("3.0.3", TEXT | NULLABLE)),
        (("3.0.3", TEXT | NULLABLE), ("3.1.0", TEXT_OR_NULL)),
        (
            ("3.0.3", {"allOf": [ref("B")]} | NULLABLE),
            ("3.1.0", {"anyOf": [ref("B"), {"type": "null"}]}),
        ),
        (("3.0.3", ref("B") | NULLABLE), ("3.1.0", ref("B") | NULLABLE)),
        (("3.0.3", ref("B")), ("3.0.3", ref("B") | {"maxProperties": 0})),
        (("2.0", {"minimum": 1, "exclusiveMinimum": True}), ("3.1.0", {"exclusiveMinimum": 1})),
        (("2.0", {"not": ref("B")}), ("3.0.3", {"not": ref("B")})),
        (("2.0", {"not": ref("Missing")}), ("3.0.3", {"not": ref("Missing"), "minItems": 0})),
    ],
)
def test_the_same_meaning_in_other_words_is_no_change(old, new):
    assert rows(spec_of(*old), spec_of(*new)) == rows(spec_of(*new), spec_of(*old)) == []


def test_a_keyword_beside_a_reference_begins_to_count_in_openapi_3_1():
    body = sending(ref("B") | {"maximum": 1})
    old, new = (
        openapi({"B": INTEGER}, v, paths={"/a": {"post": body}}) for v in ("3.0.3", "3.1.0")
    )
    assert rows(old, new) == ["constraint-changed breaking"]
    assert rows(new, old) == ["constraint-changed safe"]


def test_a_keyword_beside_the_reference_of_a_body_comes_or_goes():
    bodies = ref("B"), ref("B") | {"maximum": 1}
    old, new = (
        openapi({"B": INTEGER}, "3.1.0", paths={"/a": {"post": sending(b)}}) for b in bodies
    )
    assert rows(old, new) == ["bound-tightened breaking"]
    assert rows(new, old) == ["bound-loosened safe"]


def test_a_one_of_refuses_a_null_that_a_second_member_now_allows():
    union = {"oneOf": [ref("B"), {"type": "null"}]}
    old, new = (travelling("request", union, v, B=TEXT | NULLABLE) for v in ("3.1.0", "3.0.3"))
    assert rows(old, new) == ["constraint-changed breaking", "nullable-added safe"]


def test_kubernetes_says_the_same_in_swagger_and_in_openapi_3():
    quantity = "io.k8s.apimachinery.pkg.api.resource.Quantity"
    old = openapi({quantity: TEXT, "io.k8s.A": INTEGER, "B": INTEGER}, "2.0")
    schemas = {"io.k8s.A": INTEGER | {"default": 0}, "B": INTEGER | {"default": 0}}
    new = openapi({quantity: {"oneOf": [TEXT, {"type": "number"}]}, **schemas})
    assert diff(old, new).rows("changes", "id", "schema") == [("default-changed", "B")]

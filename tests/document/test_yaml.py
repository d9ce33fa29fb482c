"""The corners of YAML: tags, anchors, merge keys, and what is written."""

import math

import pytest
import yaml

from specfix.document import Stream, dump, parse, same
from specfix.errors import SpecfixError

OBJECT = "apiVersion: v1\nkind: Pod\n"


def read(text):
    return parse(text.encode(), "file").data


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[~, null, Null, NULL, nULL]", [None, None, None, None, "nULL"]),
        ("", None),
        ("[true, True, TRUE, false, False, FALSE]", [True] * 3 + [False] * 3),
        ("[0o17, 0xfF, -3, +3, 0b1, 0o8]", [15, 255, -3, 3, "0b1", "0o8"]),
        ("[.inf, -.Inf, +.INF, 1., .5e1, e1]", [math.inf, -math.inf, math.inf, 1, 5, "e1"]),
        ("['1', \"1\", !!str 1, ! 1, !!timestamp 1, !!binary 1]", ["1"] * 6),
        ("[!!int '1', !!float '1.5', !!bool 'true', !!null '']", [1, 1.5, True, None]),
        ("!!map {b: !!seq []}", {"b": []}),
        ("[&x 1, &x 2, *x]", [1, 2, 2]),
        ("{&x b: 1, c: *x}", {"b": 1, "c": "b"}),
        ("{b: &x 7, *x : 1}", {"b": 7, "7": 1}),
        ("{b: 1, <<: {b: 2, c: 2}}", {"b": 1, "c": 2}),
        ("{<<: [{b: 1}, {b: 2, c: 2}]}", {"b": 1, "c": 2}),
        ("{<<: {b: 1}, <<: {b: 2}}", {"b": 1}),
        ("{'<<': {b: 1}}", {"<<": {"b": 1}}),
        ("{!!str <<: {b: 1}}", {"<<": {"b": 1}}),
        ("|\n  no last line end", "no last line end"),
        pytest.param("1" * 1000, int("1" * 1000), id="the longest number"),
        pytest.param("1" * 1001, "1" * 1001, id="too long for a number"),
    ],
)
def test_a_value_in_yaml_1_2(text, value):
    assert same(read(f"a: {text}"), {"a": value})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[yes, 'yes', !!str yes, 0400]", [True, "yes", "yes", 256]),
        ("{on: 1, 0x10: 2}", {"true": 1, "16": 2}),
        ("{b: 1, <<: {b: 2, c: 2}, c: 3}", {"b": 2, "c": 3}),
        ("{<<: {b: 1}, <<: {b: 2}}", {"b": 2}),
        ("!!binary |\n  aG\n  k=\n", "hi"),
        ("!!binary 4oI=", "\ufffd\ufffd"),
        ("|\n  no last line end", "no last line end\n"),
    ],
)
@pytest.mark.parametrize(
    "before", [OBJECT, "{b: 1}\n---\n" + OBJECT, "'kind': A\napiVersion: v1\n"]
)
def test_a_value_in_a_kubernetes_object(before, text, value):
    data = read(f"{before}a: {text}")
    if isinstance(data, Stream):
        data = data[-1]
    assert same(data["a"], value)


def test_a_kind_alone_makes_no_kubernetes_object():
    assert read("kind: a\nb: yes\nc: .inf\nd: |\n e") == {
        "kind": "a",
        "b": "yes",
        "c": math.inf,
        "d": "e",
    }
    assert read(f"{OBJECT}---\nd: |\n e")[1] == {"d": "e"}


def test_empty_documents_are_left_out():
    assert read("---\n---\na: 1\n---\n") == {"a": 1}
    assert read("---\n---\n[]\n---\n0\n") == [[], 0]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("a: 1\nb: *x", "file:2: The alias *x has no finished anchor"),
        ("a: &x [*x]", "file:1: The alias *x"),
        ("a: &x 1\n---\nb: *x", "file:3: The alias *x"),
        ("a: {[b]: 1}", "A key must be text"),
        ("a: &x [1]\n*x : 1", "A key must be text"),
        ("a: {<<: 1}", "A merge key needs a mapping"),
        ("a: !!set {b}", "tag has no meaning"),
        ("a: 1\nb: \x01", "file:2: YAML allows no control character"),
        ("a:\n  b: 1\n\xa0\xa0c\nd: [", "Invalid YAML"),
        ("a:\n  b: 'c'\n  \xa0d 'e'\n \xa0f: 1", "file:4: This line is indented with no-break"),
        ("a:\xa01\nb: 2", "file:1: A no-break space follows"),
        ("a: 1\nb: c: d", "file:2: Invalid YAML at column 5"),
        (OBJECT + "a: .inf", "file:3: kubectl refuses .inf"),
        (OBJECT + "~: 1", "kubectl refuses a key that is null"),
        (OBJECT + "a: !!binary '%'", "not base64"),
        (OBJECT + "yes: 1\non: 2", "file:4: Duplicate key: kubectl reads on as 'true'"),
        (OBJECT + "a: 1\na: 2", "file:4: Duplicate key 'a'"),
    ],
)
def test_a_fault_is_named(text, error):
    with pytest.raises(SpecfixError) as raised:
        read(text)
    assert error in str(raised.value)


@pytest.mark.parametrize(
    ("anchored", "allowed", "too_many"),
    [
        (str([0] * 99), 100, 110),
        ("x" * 256 * 99, 230, 240),
        ("{? " + "x" * 256 * 98 + " : 1}", 230, 240),
    ],
    ids=["values", "text", "keys"],
)
def test_aliases_may_expand_so_far_and_further_in_a_longer_file(anchored, allowed, too_many):
    def repeated(count):
        return f"a: &x {anchored}\nb: [{'*x, ' * count}]\n"

    assert len(read(repeated(allowed))["b"]) == allowed
    with pytest.raises(SpecfixError, match="aliases expand"):
        read(repeated(too_many))
    assert read(repeated(too_many) + "#" * 4000)


@pytest.mark.parametrize(
    "text",
    ["y", "N", "no", "1_000", "0b1", "0X1G", "1e3", "089", "0o17", "1_0.5", "+.5e3", "", "~"],
)
def test_text_that_any_reader_would_take_for_something_else_is_quoted(text):
    assert dump([text], "yaml") == f"- '{text}'\n"


def test_what_is_written_is_plain_to_read():
    shared = ["x"]
    document = {"b": "two\nlines\n", "a": "Größe", "c": shared, "d": shared, "e": "a\u2028b\n"}
    text = dump(document, "yaml")
    assert text == 'b: |\n  two\n  lines\na: Größe\nc:\n- x\nd:\n- x\ne: "a\\Lb\\n"\n'
    assert yaml.safe_load(text) == document
    assert dump(Stream([{"a": 1}, {"b": 2}]), "yaml") == "a: 1\n---\nb: 2\n"


@pytest.mark.parametrize(
    ("value", "syntax", "next_step"),
    [(math.nan, "json", "Write YAML"), ("\ud800", "yaml", "Write JSON")],
    ids=["nan", "surrogate"],
)
def test_what_one_syntax_cannot_hold_is_refused(value, syntax, next_step):
    with pytest.raises(SpecfixError, match=next_step):
        dump([value], syntax)

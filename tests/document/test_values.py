"""Reading JSON, the lines and locations of values, and comparing them."""

import codecs
import json
from pathlib import Path

import pytest

from specfix.document import (
    ABSENT,
    Document,
    canonical,
    dump,
    from_pointer,
    parse,
    same,
    show,
    syntax_for,
    to_jsonpath,
    to_pointer,
    type_name,
    value_at,
)
from specfix.errors import SpecfixError
from specfix.overlay.jsonpath import compile_standard


def read(text):
    return parse(text.encode(), "file").data


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]
)
def test_every_encoding_and_line_end_gives_the_same_text(encoding, line_end):
    text = "a: Bär\n\nb: 1\n"
    assert parse(text.replace("\n", line_end).encode(encoding), "file").text == text


def test_a_second_byte_order_mark_does_no_harm():
    assert parse(codecs.BOM_UTF8 * 2 + b'{"a": 1}', "file").syntax == "json"


@pytest.mark.parametrize(
    ("text", "syntax", "value"),
    [
        ('{"a": 1}\n{"a": 2}\n', "json", [{"a": 1}, {"a": 2}]),
        (' \n["\\ud83d\\ude00"]', "json", ["😀"]),
        ("{a: 1}", "yaml", {"a": 1}),
        ('{"a": 1}\n---\n{"a": 2}', "yaml", [{"a": 1}, {"a": 2}]),
        ("a: '<<<<<<< b'", "yaml", {"a": "<<<<<<< b"}),
    ],
)
def test_the_content_decides_the_syntax(text, syntax, value):
    document = parse(text.encode(), "file")
    assert (document.syntax, document.data) == (syntax, value)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (b'{"a": oops}', "file:1: Invalid JSON at column 7: Expecting value. Correct the syntax"),
        (b'[{"a": 1},\n]', "file:2: Invalid JSON at column 1: Expecting value. JSON allows no"),
        (b'{"a": ]', "Correct the syntax"),
        (b'{"a":\n"b', "file:2: The JSON is cut off"),
        (b'{"a": 1 \n', "The JSON is cut off"),
        (b"[1, 2", "The JSON is cut off"),
        (b'{"a": NaN}', "JSON has no NaN"),
        (b'[{"a": 1}, {"a": 1,\n"\\u0061": 2}]', "file:2: Duplicate key 'a'"),
        (b'<?xml version="1.0"?>', "HTML or XML"),
        (b"PK\x03\x04\xff", "compressed"),
        (codecs.BOM_UTF8 + b"a: 1\n\xe9: 2", "file:2: This is not valid UTF-8 text"),
    ],
)
def test_a_fault_is_named(content, error):
    with pytest.raises(SpecfixError) as raised:
        parse(content, "file")
    assert error in str(raised.value)


@pytest.mark.parametrize("innermost", ["1", "1.10"])
@pytest.mark.parametrize("start", ["", "---\n"], ids=["json", "yaml"])
def test_200_levels_are_the_limit(start, innermost):
    assert read(start + "[" * 200 + innermost + "]" * 200)
    with pytest.raises(SpecfixError, match="limit of 200 levels"):
        read(start + "[" * 201 + innermost + "]" * 201)


def test_an_alias_counts_at_the_depth_where_it_is_used():
    anchor = "- &x " + "[{a: " * 50 + "1" + "}]" * 50
    assert read(f"{anchor}\n- {'[' * 99}*x{']' * 99}")
    with pytest.raises(SpecfixError, match="limit of 200 levels"):
        read(f"{anchor}\n- {'[' * 100}*x{']' * 100}")


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("openapi: 3.10\ninfo: {version: 1.10}", ("3.10", "1.10")),
        ("openapi: 3\ninfo: {version: 0x10}", ("3", "0x10")),
        ("openapi: &x 3.0\ninfo: {version: *x}", ("3.0", "3.0")),
        ("openapi: 3\ninfo: {version: +.50}", ("3", "+.50")),
        ('{"openapi": 3.0, "info": {"version": 1.10}}', ("3.0", "1.10")),
        ("openapi: true\ninfo: {version: ~}", (True, None)),
        ("info: {version: 1.5}", (None, 1.5)),
    ],
)
def test_a_version_that_is_written_as_a_number_is_text(text, versions):
    data = read(text)
    assert (data.get("openapi"), data["info"]["version"]) == versions


@pytest.mark.parametrize("start", ["", "--- "], ids=["json", "yaml"])
def test_a_location_has_the_line_of_the_closest_value(start):
    document = parse(f'{start}{{"a":\n[1,\n{{"b": "]",\n"c": []}}],\n"d": 1}}'.encode(), "file")
    lines = {(): 1, ("a",): 1, ("a", 0): 2, ("a", 1): 3, ("a", 1, "c", 9): 4, ("d",): 5}
    assert {location: document.place(location).line for location in lines} == lines


def test_a_stream_has_lines_and_a_document_without_text_has_pointers():
    assert str(parse(b'{"a": 1}\n{"a": 2}', "file").place((1, "a"))) == "file:2"
    assert str(Document("file", {"a": 1}, "yaml", "").place(("a",))) == "file at /a"


@pytest.mark.parametrize(
    ("key", "pointer", "query"),
    [
        ("a_1", "/a_1", "$.a_1"),
        ("/a~1", "/~1a~01", "$['/a~1']"),
        ("ä", "/ä", "$['ä']"),
        ("it's", "/it's", '$["it\'s"]'),
        ('"', '/"', '$["\\""]'),
    ],
)
def test_a_location_is_spelt_so_that_it_leads_back(key, pointer, query):
    assert to_pointer((key,)) == pointer
    assert from_pointer(f"#{pointer}") == (key,)
    assert to_jsonpath((key,)) == query
    assert [node.location for node in compile_standard(query).find({key: 1})] == [(key,)]


@pytest.mark.parametrize(
    ("location", "value"),
    [
        (("a b", 1), "y"),
        (from_pointer("#/a%20b/0"), "x"),
        (("a b", 2), ABSENT),
        (("a b", -1), ABSENT),
        (("a b", "9" * 5000), ABSENT),
        (("a b", 0, 0), ABSENT),
        (("c", "d"), ABSENT),
    ],
)
def test_the_value_at_a_location(location, value):
    assert value_at({"a b": ["x", "y"]}, location) == value


@pytest.mark.parametrize(
    ("left", "right", "are_same"),
    [
        ("{a: 1, b: 2}", "{b: 2, a: 1.0}", True),
        ("[1.10, 0x10, 1e999999999999999999999]", "[1.1, 16, .inf]", True),
        ("[1]", "[true]", False),
        ("{a: 0}", "{a: false}", False),
        ("[1, 2]", "[2, 1]", False),
        ("[[]]", "[{}]", False),
        ("[0.1]", "[0.10000000000000000001]", False),
    ],
)
def test_values_are_compared_as_json(left, right, are_same):
    left_value = read(f"--- {left}")
    right_value = read(f"--- {right}")
    assert same(left_value, right_value) == are_same
    assert (canonical(left_value) == canonical(right_value)) == are_same


def test_each_value_has_the_type_name_of_json_schema():
    values = read("--- [{}, [], a, 1, 01, 1.5, 1.50, true, ~]")
    names = "object array string integer integer number number boolean null"
    assert list(map(type_name, values)) == names.split()


def test_a_message_shows_a_value_briefly():
    values = [ABSENT, "ä", *read("[1.10, 0.10000000000000000001]"), "x" * 58, "x" * 59]
    shown = ["nothing", '"ä"', "1.1", "0.10000000000000000001", f'"{"x" * 58}"', f'"{"x" * 58}…']
    assert list(map(show, values)) == shown


@pytest.mark.parametrize(
    ("number", "is_ambiguous"), [("010", True), ("-010", True), ("007", False), ("089", False)]
)
def test_a_number_is_ambiguous_if_it_differs_as_octal(number, is_ambiguous):
    assert read(f"a: {number}")["a"].is_ambiguous == is_ambiguous


def test_a_number_is_respelt_only_as_far_as_the_other_syntax_needs():
    assert dump(read("[1e3, 1E-7, -2.50e+3, 1.50]"), "yaml").split()[1::2] == [
        "1.0e+3",
        "1.0E-7",
        "-2.50e+3",
        "1.50",
    ]
    assert dump(read("--- [-.5, +01.e3]"), "json").split()[1:-1] == ["-0.5,", "1.0e3"]


def test_half_a_surrogate_pair_is_written_as_an_escape():
    assert json.loads(dump(["\ud800"], "json").encode()) == ["\ud800"]


def test_an_ending_implies_a_syntax():
    for name, syntax in {"a.JSON": "json", "a.yaml": "yaml", "a.yml": "yaml", "a": None}.items():
        assert syntax_for(Path(name), otherwise=None) == syntax

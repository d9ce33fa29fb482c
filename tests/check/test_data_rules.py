"""What counts as someone's data, and what came back from a server."""

import pytest

from specfix.check.privacy import could_be_listed, looks_like_a_name, without_data
from specfix.check.returned import compare_returned
from specfix.check.samples import Sample, samples_in
from specfix.check.vocabulary import Vocabulary
from specfix.document import Document
from tests.support import TEXT, openapi, record


@pytest.mark.parametrize(
    "value, listed, expected",
    [
        ("sms", ["email"], True),
        ("in review", ["open"], True),
        ("Jane Doe", ["open"], False),
        ("image/png", ["text/plain"], True),
        ("image/png", ["plain"], False),
        ("a_b-c" * 14, ["open"], False),
        ("order12345", ["open"], False),
        ("v20240131", ["v20230101"], True),
        (True, ["open"], True),
        (["open"], ["open"], False),
        (404, [1], True),
        (4040, [1], False),
        (4040, [200], True),
        ("+49", [1], False),
    ],
)
def test_what_an_enum_may_gain(value, listed, expected):
    assert could_be_listed(value, listed) == expected


@pytest.mark.parametrize(
    "key, expected",
    [
        ("sha256Sum", True),
        ("@type", True),
        ("user12345", False),
        ("a b", False),
        ("ghp_abc", False),
        ("xKqZpWmRtYbN", False),
        ("bcdfghjklmnpqrst", False),
    ],
)
def test_what_looks_like_a_name(key, expected):
    assert looks_like_a_name(key) == expected


@pytest.mark.parametrize(
    "media_type, expected",
    [
        ("application/vnd.api+json", "application/vnd.api+json"),
        ("text/vnd.1234-5678-9012", "text/*"),
        ("12345/json", "*/*"),
    ],
)
def test_a_media_type_without_data(media_type, expected):
    assert without_data(media_type) == expected


@pytest.mark.parametrize(
    "members, holder, expected",
    [
        ({"name": "a", "size": 1}, "", False),
        ({"alice": 1, "bob": 2.5}, "", True),
        ({"alice": 1}, "", False),
        ({"alice": 1}, "scores", True),
        ({"alice": 1}, "status", False),
        ({"alice": 1, "total": 2}, "", False),
        ({"alice": 1, "total": 2}, "by_user", True),
        ({"alice": 1, "bob": "a"}, "", False),
        ({"alice": 1, "bob": "a", "carol": 1}, "", True),
        ({"whiskers": 1, "whiskerTips": 2}, "", False),
        ({"red": {"a": 1}, "green": {"a": 2}, "blue": {"a": 3}}, "", True),
        ({"red": {"a": 1}, "green": {"a": 2}}, "", False),
    ],
)
def test_what_is_a_map(members, holder, expected):
    vocabulary = Vocabulary(openapi({"Cat": record(whiskerLength=TEXT)}))
    assert vocabulary.is_map([members], holder) == expected


def samples(*objects):
    return [Sample(Document("file", data, "json", ""), (), data) for data in objects]


def changes(sent, returned):
    findings = compare_returned(samples(*sent), samples(*returned))
    return [f"{finding.id} {finding.path}".strip() for finding in findings]


@pytest.mark.parametrize(
    "sent, returned, expected",
    [
        ({}, None, []),
        (None, 1, []),
        (0, None, ["value-dropped a"]),
        (1, True, ["value-changed a"]),
        ([1, 2], [0, 1, 2], []),
        ([1, 2], [2, 1], ["value-changed a"]),
        ([1, 2], [3, 2], ["value-changed a[0]"]),
        ([1, 2], [2], ["value-dropped a[0]"]),
        ([{"name": "x"}], [{"name": "y"}], ["value-dropped a[0]"]),
        ([{"port": 1, "b": 1}], [{"port": 2}, {"port": 1, "b": 2}], ["value-changed a[0].b"]),
    ],
)
def test_what_came_back(sent, returned, expected):
    assert changes([{"a": sent}], [{"a": returned}]) == expected


def test_objects_are_paired_by_name():
    first, second = ({"kind": "Pod", "metadata": {"name": name}} for name in "ab")
    assert changes([first, second], [second, first]) == []
    assert changes([first, second], [second]) == ["value-dropped"]


def test_a_secrets_text_comes_back_as_data_and_is_never_shown():
    sent = samples({"kind": "Secret", "stringData": {"a": "abc", "b": "hunter2"}})
    (finding,) = compare_returned(
        sent, samples({"kind": "Secret", "data": {"a": "YWJj", "b": "other"}})
    )
    assert (finding.path, finding.message) == (
        "data.b",
        "Sent a secret value, and another came back.",
    )


@pytest.mark.parametrize(
    "data, options, expected",
    [
        ([1, 2], {}, [1, 2]),
        ([1, 2], {"splits_arrays": False}, [[1, 2]]),
        ({"kind": "List", "items": [1, 2]}, {}, [1, 2]),
        ({"kind": "List", "items": []}, {"unwraps": False}, [{"kind": "List", "items": []}]),
        ({"type": "ADDED", "object": 1}, {}, [1]),
        ({"type": "BOOKMARK", "object": 1}, {}, []),
        ({"type": "ADDED"}, {}, [{"type": "ADDED"}]),
    ],
)
def test_the_samples_of_a_file(data, options, expected):
    document = Document("file", data, "json", "")
    assert [sample.data for sample in samples_in(document, **options)] == expected

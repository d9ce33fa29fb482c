"""Which failures are tried again, how often, and after what pause."""

import json
import time
from email.utils import formatdate

import pytest

from specfix.sources.retrying import Reply, RetryPolicy, TransferFailed
from tests.support import pets, project, run

BODY = json.dumps(pets()).encode()
PATIENT = RetryPolicy(attempts=3, statuses=(429,), first_pause=1, max_pause=10)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def fetch_after(web, *first_replies):
    replies = iter([*first_replies, (200, BODY)])
    project(web.serve(lambda request: request.reply(*next(replies))))
    return run("fetch")


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504])
def test_a_passing_status_gets_four_attempts(web, pauses, status):
    fetch_after(web, *[(status,)] * 4).expect(2, f"answers {status}, in 4 attempts")
    assert pauses == [0.25, 0.5, 1]
    fetch_after(web, *[(status,)] * 3).expect(0)


@pytest.mark.parametrize(
    ("status", "next_step"),
    [
        (206, "the server"),
        (304, "a cache"),
        (401, "token-env"),
        (403, "may read"),
        (404, "Check the address."),
        (413, "the server"),
        (501, "the server"),
    ],
)
def test_any_other_status_ends_the_download(web, status, next_step):
    fetch_after(web, (status, b"", {"Retry-After": 1})).expect(2, f"answers {status}.", next_step)
    assert len(web.requests) == 1


def test_a_body_that_is_cut_off_shares_the_attempts_with_statuses(web, pauses):
    cut = (200, BODY[:50], {"Content-Length": len(BODY)})
    fetch_after(web, cut, (500,), cut).expect(0)
    assert pauses == [0.25, 0.5, 1]
    fetch_after(web, (500,), cut, (500,), cut).expect(2, "cut off", "in 4 attempts")


@pytest.mark.parametrize(
    ("retry_after", "pause"),
    [("0", 0), ("60", 60), (formatdate(0, usegmt=True), 0), ("soon", 0.25), ("9" * 5000, 0.25)],
    ids=["at once", "the longest", "a past date", "a word", "a vast number"],
)
def test_the_pause_is_what_the_server_asks_for(web, pauses, retry_after, pause):
    fetch_after(web, (503, b"", {"Retry-After": retry_after})).expect(0)
    assert pauses == [pause]


def test_a_download_does_not_wait_for_over_a_minute(web, pauses):
    fetch_after(web, (429, b"", {"Retry-After": 61})).expect(2, "a wait of 61 s")
    assert pauses == []


def test_a_policy_can_shorten_a_long_pause_and_returns_the_last_reply(pauses):
    replies = iter(Reply(429, {"Retry-After": "3600"}, body) for body in (b"1", b"2", b"3"))
    assert PATIENT.run(lambda: next(replies)).content == b"3"
    assert pauses == [10, 10]


@pytest.mark.parametrize(("error", "expected_pauses"), [(TransferFailed, [1, 2]), (OSError, [])])
def test_only_a_failed_transfer_is_repeated(pauses, error, expected_pauses):
    def attempt():
        raise error

    with pytest.raises(error):
        PATIENT.run(attempt)
    assert pauses == expected_pauses

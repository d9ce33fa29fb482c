"""A watch: where it goes on from, and how long it waits. The clock is the test's own."""

import json

import k8s
import pytest
from k8s._runtime.kubernetes import watching
from kubernetes import client


class Clock:
    def __init__(self):
        self.now = 0
        self.pauses = []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.pauses.append(seconds)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(watching, "time", Clock())
    return watching.time


@pytest.fixture
def maps(server):
    return k8s.resource(k8s.V1ConfigMap, server.api)


def event(event_type, version):
    data = {"type": event_type, "object": {"metadata": {"resourceVersion": version}}}
    return json.dumps(data).encode() + b"\n"


def test_it_lists_first_and_goes_on_from_the_last_whole_event(maps, server, clock):
    server.reply({"items": [{"metadata": {}}], "metadata": {"resourceVersion": "1"}})
    server.reply(event("MODIFIED", "2") + b"\n" + event("BOOKMARK", "3") + event("ADDED", "4")[:-1])
    server.reply(event("DELETED", "5"))
    events = maps.watch("n", label_selector="l", field_selector="f", timeout_seconds=1.5)
    assert len(server.sent) == 1

    seen = [(change.type, change.object.metadata.resource_version) for change in events]
    assert seen == [("ADDED", None), ("MODIFIED", "2"), ("DELETED", "5")]
    selectors = {"labelSelector": "l", "fieldSelector": "f"}
    watch = {**selectors, "watch": "true", "allowWatchBookmarks": "true"}
    assert [request.query for request in server.sent] == [
        {**selectors, "limit": "500"},
        {**watch, "resourceVersion": "1", "timeoutSeconds": "2"},
        {**watch, "resourceVersion": "3", "timeoutSeconds": "1"},
    ]
    assert {request.path for request in server.sent} == {"/api/v1/namespaces/n/configmaps"}
    assert clock.pauses == [1, 1]


def test_a_connection_that_breaks_is_made_again(maps, server):
    server.reply(event("ADDED", "2"), **{"Content-Length": 1000})
    server.reply(event("DELETED", "3"))
    events = maps.watch(resource_version="1", timeout_seconds=2)
    assert [change.type for change in events][-1] == "DELETED"


def test_an_error_event_raises(maps, server):
    status = {"code": 410, "reason": "Expired", "message": "too old"}
    server.reply(json.dumps({"type": "ERROR", "object": status}).encode() + b"\n")
    with pytest.raises(client.ApiException, match="Expired: too old") as caught:
        next(maps.watch(resource_version="1"))
    assert caught.value.status == 410
    assert server.sent[0].query["timeoutSeconds"] == "300"


def test_it_waits_ever_longer_for_a_server_that_is_down(maps, server, clock, caplog):
    for status in (429, 500, 502, 503, 504, 503, 503, 403):
        server.reply({}, status)
    with pytest.raises(client.ApiException, match="403"):
        next(maps.watch(resource_version="1"))
    assert clock.pauses == [1, 2, 4, 8, 16, 30, 30]
    assert caplog.text.count("A watch cannot connect") == 7


def test_it_does_not_wait_past_its_end(maps, server, clock):
    server.web.serve(lambda request: request.connection.close(), "*")
    with pytest.raises(Exception, match="Max retries"):
        next(maps.watch(resource_version="1", timeout_seconds=3))
    assert clock.pauses == [1, 2]

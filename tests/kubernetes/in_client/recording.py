"""The plugin of the pytest that runs within a client: `install()`, and a server that records."""

import json
from types import SimpleNamespace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import k8s
import pytest
from kubernetes import client
from webserver import WebServer

k8s.install()

IS_PYDANTIC = hasattr(client.ApiClient, "param_serialize")


class Sent(NamedTuple):
    method: str
    path: str
    query: dict
    content_type: str
    body: Any


class Recorder:
    """Answers with what `reply` has queued, and after that with an empty object."""

    def __init__(self, web):
        self.web = web
        self.api = client.ApiClient(client.Configuration(host=web.url))
        self._replies = []
        web.requests.clear()
        web.serve(self._answer, "*")

    def reply(self, body, status=200, **headers):
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self._replies.append((status, body, {"Content-Type": "application/json", **headers}))

    def _answer(self, request):
        if not self._replies:
            self.reply({})
        request.reply(*self._replies.pop(0))

    @property
    def sent(self):
        requests = []
        for request in self.web.requests:
            path, _, query = request.path.partition("?")
            body = json.loads(getattr(request, "body", b"") or "null")
            content_type = request.headers["Content-Type"]
            requests.append(Sent(request.command, path, dict(parse_qsl(query)), content_type, body))
        return requests

    @property
    def body(self):
        """That of the last request."""
        return self.sent[-1].body


def read(class_name, data):
    """Reads data as the client reads a server's reply."""
    api = client.ApiClient()
    if IS_PYDANTIC:
        return api.deserialize(json.dumps(data), class_name, "application/json")
    return api.deserialize(SimpleNamespace(data=json.dumps(data)), class_name)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::UserWarning")


@pytest.fixture(scope="session")
def web():
    with WebServer() as running:
        yield running


@pytest.fixture
def server(web):
    return Recorder(web)


@pytest.fixture
def lenient():
    k8s.install(strict=False)
    yield
    k8s.install()

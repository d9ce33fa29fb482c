"""Generated clients, and servers for them to call: on loopback, or within the test's process."""

import asyncio
import inspect
import json
from importlib import import_module

import httpx2
import pytest

from tests.support import TEXT, openapi

NO_CONTENT = {"204": {"description": ""}}
MOCK_URL = "https://api.test"

one_client = pytest.mark.parametrize("api_of", ["sync-plain"], indirect=True)
"""For a test of code that both clients and both styles share. It runs once, and not twice."""


def spec_with(paths, schemas=None, version="3.0.3", **more):
    """A spec with operations by label, such as "GET /pets". By default each answers 204."""
    path_items = {}
    for label, operation in paths.items():
        method, path = label.split(" ")
        path_items.setdefault(path, {})[method.lower()] = {"responses": NO_CONTENT} | operation

    spec = openapi(schemas or {}, version, paths=path_items)
    if "securitySchemes" in more:
        spec["components"]["securitySchemes"] = more.pop("securitySchemes")
    return spec | more


def parameter(name, place="query", schema=TEXT, **more):
    return {"name": name, "in": place, "required": place == "path", "schema": schema, **more}


def answers(**by_status):
    """An operation's responses, such as `answers(_200={"text/plain": TEXT})`."""
    responses = {}
    for status, schemas in by_status.items():
        responses[status.lstrip("_")] = {"description": "", **content_of(schemas)}
    return {"responses": responses}


def content_of(schemas):
    return {"content": {media_type: {"schema": schema} for media_type, schema in schemas.items()}}


def saying(status, body=b"", media_type=None, **headers):
    """A route that gives one answer. Anything but bytes is sent as JSON."""
    if not isinstance(body, bytes):
        body = json.dumps(body).encode()
        media_type = media_type or "application/json"
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if media_type:
        headers["Content-Type"] = media_type
    return lambda request: request.reply(status, body, headers)


def in_turn(*routes):
    """A route that answers as each of some others in turn, and then stays with the last."""
    waiting = list(routes)

    def answer(request):
        if len(waiting) > 1:
            return waiting.pop(0)(request)
        return waiting[0](request)

    return answer


class MockServer:
    """Answers for every host, with no socket. Its routes answer in turn, by default with a 204."""

    def __init__(self, *routes):
        self.requests = []
        self._route = in_turn(*routes or [saying(204)])

    def __call__(self, request):
        self.requests.append(request)
        return self._route(self)

    def reply(self, status, body=b"", headers=None):
        headers = {name: str(value) for name, value in (headers or {}).items()}
        return httpx2.Response(status, content=body, headers=headers)


class Api:
    """A generated package with either of its clients, behind one interface that waits."""

    def __init__(self, models, is_async):
        self.models = models
        self.is_async = is_async
        self.module = import_module(f"{models.__name__}.api")
        self._runner = asyncio.Runner()
        self._clients = []

    def client(self, *arguments, **options):
        client_class = self.module.AsyncClient if self.is_async else self.module.Client
        client = client_class(*arguments, **options)
        self._clients.append(client)
        return client

    def http(self, server, **options):
        """A client of httpx2 whose every request goes to a `MockServer`."""
        http_class = httpx2.AsyncClient if self.is_async else httpx2.Client
        return http_class(transport=httpx2.MockTransport(server), **options)

    def mocked(self, server, url=MOCK_URL, **options):
        """A client whose every request goes to a `MockServer`."""
        return self.client(url, http=self.http(server), **options)

    def wait(self, result):
        """The value of a call. An iterator becomes a list."""
        return self._runner.run(_settled(result))

    def call(self, client, label, /, **arguments):
        return self.wait(client.operation(label)(**arguments))

    def streamed(self, manager, read):
        """What `read` makes of an open stream."""
        if not self.is_async:
            with manager as stream:
                return self.wait(read(stream))

        async def within():
            async with manager as stream:
                return await _settled(read(stream))

        return self.wait(within())

    def close(self):
        for client in self._clients:
            self.wait(client.aclose() if self.is_async else client.close())
        self._runner.close()


async def _settled(result):
    if hasattr(result, "__anext__"):
        return [item async for item in result]
    if inspect.isawaitable(result):
        return await result
    if hasattr(result, "__next__"):
        return list(result)
    return result

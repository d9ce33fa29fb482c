"""Generated clients, and a server on loopback for them to call."""

import asyncio
import inspect
import json
from importlib import import_module

from tests.support import openapi

NO_CONTENT = {"204": {"description": ""}}


def spec_with(paths, schemas=None, version="3.0.3", **more):
    """`paths` has operations by label, such as "GET /pets". By default each answers 204."""
    items = {}
    for label, operation in paths.items():
        method, path = label.split(" ")
        items.setdefault(path, {})[method.lower()] = {"responses": NO_CONTENT} | operation
    spec = openapi(schemas or {}, version, paths=items)
    for key, value in more.items():
        (spec["components"] if key == "securitySchemes" else spec)[key] = value
    return spec


def answers(**by_status):
    """Such as `answers(_200={"text/plain": TEXT})`."""
    return {
        "responses": {
            status.lstrip("_"): {"description": "", **content_of(schemas)}
            for status, schemas in by_status.items()
        }
    }


def content_of(schemas):
    return {"content": {media_type: {"schema": each} for media_type, each in schemas.items()}}


def saying(status, body=b"", media_type=None, **headers):
    """A route that gives one answer. Anything but bytes is sent as JSON."""
    if not isinstance(body, bytes):
        body, media_type = json.dumps(body).encode(), media_type or "application/json"
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers |= {"Content-Type": media_type} if media_type else {}
    return lambda request: request.reply(status, body, headers)


def in_turn(*routes):
    """A route that answers as each of some others in turn, and then stays with the last."""
    waiting = list(routes)
    return lambda request: (waiting.pop(0) if waiting[1:] else waiting[0])(request)


class Api:
    """A generated package with either of its clients, behind one interface that waits."""

    def __init__(self, models, is_async):
        self.models, self.is_async = models, is_async
        self.module = import_module(f"{models.__name__}.api")
        self._runner, self._clients = asyncio.Runner(), []

    def client(self, *arguments, **options):
        kind = self.module.AsyncClient if self.is_async else self.module.Client
        self._clients.append(kind(*arguments, **options))
        return self._clients[-1]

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
        return [each async for each in result]
    if inspect.isawaitable(result):
        return await result
    return list(result) if hasattr(result, "__next__") else result

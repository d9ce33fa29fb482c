"""Calls through an SDK's own client, to a server on loopback."""

import json
from contextlib import contextmanager

from webserver import WebServer


@contextmanager
def answering(reply, status=200):
    """Gives a server that sends one reply to every request."""
    body = json.dumps(reply).encode()
    with WebServer() as server:
        headers = {"Content-Type": "application/json"}
        server.serve(lambda request: request.reply(status, body, headers), "*")
        yield server


def sent_to(server):
    return json.loads(server.requests[-1].body)


def refuses(action):
    try:
        action()
    except ValueError:
        return True
    return False

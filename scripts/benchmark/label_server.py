"""A server that does next to nothing, so that a client's own time stands out."""

import json
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager

LABEL = {"id": 1, "node_id": "L1", "url": "https://example.org/1", "name": "bug", "color": "f29513"}
BODY = json.dumps({**LABEL, "description": "Something does not work", "default": True}).encode()
HEAD = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(BODY)}\r\n\r\n"


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        for line in self.rfile:
            if line == b"\r\n":
                self.wfile.write(HEAD.encode() + BODY)


@contextmanager
def serving_a_label() -> Iterator[str]:
    with socketserver.TCPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()

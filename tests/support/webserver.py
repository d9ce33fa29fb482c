"""An HTTP server on loopback that answers as a test tells it to."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class WebServer:
    """`routes` holds, by path, a document to serve or a function that takes the request.

    The path "*" stands for all others.
    """

    def __init__(self, tls=None):
        self.routes = {}
        self.requests = []
        self.is_closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        scheme = "http"
        if tls:
            scheme = "https"
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{scheme}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.is_closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def serve(self, answer, path="/spec.json"):
        """Add a route, and return its URL."""
        self.routes[path] = answer
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    """One request. A route's function answers it with `reply` or `document`."""

    def do_GET(self):
        self.server.owner.requests.append(self)
        routes = self.server.owner.routes
        answer = routes.get(self.path.partition("?")[0], routes.get("*"))
        with suppress(OSError):
            if answer is None:
                self.reply(404)
            elif callable(answer):
                answer(self)
            else:
                self.document(answer)

    def do_POST(self):
        if "Transfer-Encoding" in self.headers:
            self.body = b""
            while size := int(self.rfile.readline(), 16):
                self.body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.do_GET()

    do_PUT = do_PATCH = do_DELETE = do_POST
    do_CONNECT = do_GET

    def document(self, content):
        """Reply with bytes or a JSON value, or with 304 if the client has its ETag."""
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        self.is_unchanged = self.headers.get("If-None-Match") == etag
        if self.is_unchanged:
            self.reply(304, b"", {"ETag": etag})
        else:
            self.reply(200, body, {"ETag": etag})

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

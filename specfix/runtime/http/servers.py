"""The URL that an operation's path is added to."""

from __future__ import annotations

from urllib.parse import unquote, urljoin, urlsplit

from .spec import Operation, Service


class Servers:
    """The spec's servers, or the one that the program gave in their place."""

    def __init__(self, api: Service, base_url: str | None) -> None:
        """Raises ValueError if neither the program nor the spec names a server."""
        self._spec_url = urlsplit(api.server)
        self._has_base_url = bool(base_url)
        """Whether the program gave a server, instead of using the spec's."""

        parts = urlsplit(str(base_url or api.server))
        if parts.scheme not in ("http", "https") or not parts.netloc:
            problem = "the spec names no server"
            if base_url:
                problem = "this is no http(s) URL"
            example = urljoin("https://example.org", self._spec_url.path)
            advice = f"give one such as {example!r} as the first argument"
            raise ValueError(f"{problem}; {advice}")
        if parts.query or parts.fragment:
            raise ValueError("the server's URL cannot have a query or a fragment")

        host = parts.netloc.rpartition("@")[2]
        self.url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        self.login: tuple[str, str] | None = None
        """The user and the password that the URL held."""
        if parts.username or parts.password:
            self.login = unquote(parts.username or ""), unquote(parts.password or "")

    def url_for(self, operation: Operation) -> str:
        """The server of one operation, without a slash at its end."""
        if operation.scheme:
            # In Swagger 2, an operation can override the scheme, but not the host.
            return self._with_scheme(operation.scheme)
        if not operation.server:
            return self.url

        is_absolute = bool(urlsplit(operation.server).netloc)
        if is_absolute:
            # Credentials meant for `base_url` must not go to a server in the spec.
            return self.url if self._has_base_url else operation.server
        if operation.origin and not self._has_base_url:
            # The operation's server is relative to where the spec itself is served.
            return operation.origin + operation.server.rstrip("/")
        return self._resolve(operation.server).rstrip("/")

    def _resolve(self, relative_url: str) -> str:
        """A URL that is relative to the API's, as an absolute one."""
        base_path = self._spec_url.path
        both_from_root = relative_url.startswith("/") and base_path.startswith("/")
        if both_from_root and urlsplit(self.url).path.endswith(base_path):
            # Keep any prefix that a proxy puts before the spec's base path.
            return self.url.removesuffix(base_path) + relative_url
        return urljoin(self.url, relative_url)

    def _with_scheme(self, scheme: str) -> str:
        """The API's URL with the scheme that an operation demands."""
        parts = urlsplit(self.url)
        # A server that the program gave is never downgraded to http. Nor is it upgraded
        # if it has a custom port, which is unlikely to speak TLS.
        has_own_port = parts.port is not None and parts.netloc != self._spec_url.netloc
        if self._has_base_url and (scheme == "http" or has_own_port):
            return self.url
        return parts._replace(scheme=scheme).geturl()

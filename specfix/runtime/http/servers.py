"""The URL that an operation's path is added to."""

from __future__ import annotations

from urllib.parse import unquote, urljoin, urlsplit

from .spec import Operation, Service


class Servers:
    """The spec's servers, or the one that the program gave in their place."""

    def __init__(self, api: Service, base_url: str | None) -> None:
        """Raises ValueError if neither names a server."""
        parts = urlsplit(str(base_url or api.server))
        if parts.scheme not in ("http", "https") or not parts.netloc:
            example = urljoin("https://example.org", urlsplit(api.server).path)
            lack = "this is no http(s) URL" if base_url else "the spec names no server"
            advice = f"give one such as {example!r} as the first argument"
            raise ValueError(f"{lack}; {advice}")
        if parts.query or parts.fragment:
            raise ValueError("the server's URL cannot have a query or a fragment")
        host = parts.netloc.rpartition("@")[2]
        self.url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        self.user: tuple[str, str] | None = None
        """The user and the password that the URL held."""
        if parts.username or parts.password:
            self.user = unquote(parts.username or ""), unquote(parts.password or "")
        self._in_spec = urlsplit(api.server)
        self._is_given = bool(base_url)

    def of(self, operation: Operation) -> str:
        """The server of one operation, without a slash at its end."""
        if operation.scheme:
            return self._with_scheme(operation.scheme)
        own = operation.server
        if not own:
            return self.url
        if urlsplit(own).netloc:
            # Credentials for the program's server may be of no use to the spec's.
            return self.url if self._is_given else own
        if operation.origin and not self._is_given:
            return operation.origin + own.rstrip("/")
        base_path = self._in_spec.path
        both_from_root = own.startswith("/") and base_path.startswith("/")
        if both_from_root and urlsplit(self.url).path.endswith(base_path):
            # A proxy's prefix, which stands before the spec's base path, stays.
            return self.url.removesuffix(base_path) + own.rstrip("/")
        return urljoin(self.url, own).rstrip("/")

    def _with_scheme(self, scheme: str) -> str:
        """A program's server never loses TLS, and gains none on a port of its own."""
        parts = urlsplit(self.url)
        has_own_port = parts.port is not None and parts.netloc != self._in_spec.netloc
        if self._is_given and (scheme == "http" or has_own_port):
            return self.url
        return parts._replace(scheme=scheme).geturl()

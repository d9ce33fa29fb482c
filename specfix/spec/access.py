"""Where a spec's servers are, and how a client logs in to them.

`address` is the URL that a spec was downloaded from, or "" if it is a file. A server's URL may be
relative to it.

OpenAPI uses the word "scheme" for two things. A security scheme says how a credential is sent.
Swagger's `schemes` lists URL schemes, such as https, which this module calls protocols.
"""

import re
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from specfix.document import Json, list_at, mapping_at, text_at
from specfix.spec.dialects import SWAGGER
from specfix.spec.model import Operation
from specfix.spec.spec import Spec

# Matched against an address's host and path.
_FILE_IN_A_REPOSITORY = re.compile(
    r"""
    ^(                                  # a host that serves other people's files
        [^/]*\.githubusercontent\.com | cdn\.jsdelivr\.net | unpkg\.com | api\.apis\.guru
    )/
    | /raw/                             # a file in a Git repository, on any host
    | /releases/(latest/)?download/     # a file of a release
    """,
    re.VERBOSE,
)
_SERVER_VARIABLE = re.compile(r"\{(?P<name>[^{}]*)\}")


class Scheme(NamedTuple):
    """A security scheme: how one credential is sent."""

    kind: str
    """bearer, basic, or for an API key its place: header, query or cookie."""
    key: str = ""
    """For an API key, the name of its header, query parameter or cookie."""


class OwnServer(NamedTuple):
    """A server that one operation uses instead of the API's. Both fields are "" if it has none."""

    url: str = ""
    """A relative URL stays relative, so that it follows the base URL that a client is given."""
    origin: str = ""
    """The `https://host` that `url` is relative to, if that is not the API's own."""


def server_of(spec: Spec, address: str = "") -> str:
    """The URL of the spec's first server. It is only a path, or "", if the host is unknown."""
    base = _base_url(address)
    if spec.dialect == SWAGGER:
        return _swagger_server(spec, base)

    written = _first_server(spec.root.get("servers"))
    if not written:
        # OpenAPI's default server is "/".
        return urljoin(base, "/").rstrip("/")
    url = _usable_url(written)
    if not url:
        return ""
    return urljoin(base, url).rstrip("/")


def all_servers(spec: Spec) -> list[str]:
    """The URL of every server that the spec names, with its variables left as they are."""
    urls = [server_of(spec)]
    if spec.dialect == SWAGGER:
        return urls

    servers = list(list_at(spec.root, "servers"))
    for operation in spec.operations.values():
        servers += list_at(operation.own_servers)
        servers += list_at(operation.path_servers)
    for server in servers:
        urls.append(text_at(server, "url"))
    return list(dict.fromkeys(urls))


def own_server_of(spec: Spec, operation: Operation, address: str) -> OwnServer:
    """The server that an operation or its path names. It is empty if there is no usable one."""
    servers = operation.own_servers or operation.path_servers
    url = _usable_url(_first_server(servers))
    if url.startswith(("https://", "http://")):
        return OwnServer(url.rstrip("/"))
    has_other_protocol = bool(urlsplit(url).scheme)
    if not url or has_other_protocol:
        return OwnServer()

    # The URL is relative to where the spec came from, which may not be where the API is.
    base = _base_url(address)
    if not base:
        return OwnServer(url)

    resolved = urlsplit(urljoin(base, url))
    api = urlsplit(server_of(spec, address))
    if (resolved.scheme, resolved.netloc) == (api.scheme, api.netloc):
        return OwnServer(resolved.path)
    return OwnServer(resolved.path, f"{resolved.scheme}://{resolved.netloc}")


def servers_at(spec: Spec, address: str) -> list[str | OwnServer]:
    """Every server that a client uses. Two addresses that give the same list are equivalent."""
    servers: list[str | OwnServer] = [server_of(spec, address)]
    for operation in spec.operations.values():
        servers.append(own_server_of(spec, operation, address))
    return servers


def folder_of(url: str) -> str:
    """A URL without its login, its file's name and its query, any of which may be secret."""
    return urljoin(_usable_url(url), ".")


def own_scheme_of(spec: Spec, operation: Operation) -> str:
    """Return "http" or "https" if a Swagger operation overrides `schemes`, and otherwise ""."""
    if spec.dialect != SWAGGER:
        return ""
    protocols = list_at(operation.keywords.get("schemes"))
    if not protocols or protocols == list_at(spec.root, "schemes"):
        return ""
    return _safest_protocol(protocols)


def security_schemes_of(spec: Spec) -> dict[str, Scheme]:
    """The security schemes that generated clients support, by name."""
    location = spec.dialect.security_schemes_at
    schemes = {}
    for name, written in mapping_at(spec.root, *location).items():
        definition = spec.follower.follow((*location, name), written).value
        scheme = _read_scheme(definition)
        if scheme is not None:
            schemes[name] = scheme
    return schemes


def scheme_names(security: list[Json]) -> list[list[str]]:
    """The names of the security schemes in each requirement, such as `[["key"], ["oauth"]]`."""
    requirements = []
    for requirement in security:
        if isinstance(requirement, dict):
            requirements.append(list(requirement))
    return requirements


def _read_scheme(definition: Json) -> Scheme | None:
    """Read a security scheme. Returns None if clients do not support it, as with digest."""
    if text_at(definition, "type") == "apiKey":
        place = text_at(definition, "in")
        key = text_at(definition, "name")
        if key and place in ("header", "query", "cookie"):
            return Scheme(place, key)

    # OpenAPI 3 has `type: http` and `scheme: basic`, where Swagger has `type: basic`.
    kind = (text_at(definition, "scheme") or text_at(definition, "type")).lower()
    if kind == "basic":
        return Scheme("basic")
    if kind in ("bearer", "oauth2", "openidconnect"):
        return Scheme("bearer")
    return None


def _swagger_server(spec: Spec, base: str) -> str:
    host = text_at(spec.root, "host")
    path = text_at(spec.root, "basePath").rstrip("/")
    protocols = list_at(spec.root, "schemes")
    if host:
        return f"{_safest_protocol(protocols)}://{host}{path}"
    if not base:
        return path

    # Without `host`, the API is where the spec came from, by the same protocol if that is allowed.
    source = urlsplit(base)
    if not protocols or source.scheme in protocols:
        protocols = [source.scheme]
    return f"{_safest_protocol(protocols)}://{source.netloc}{path}"


def _first_server(servers: Json) -> str:
    """The URL of the first of some servers, with each variable that has a default filled in."""
    if not list_at(servers):
        return ""
    server = servers[0]

    def default_of(placeholder: re.Match[str]) -> str:
        variable = mapping_at(server, "variables", placeholder["name"])
        return str(variable.get("default", placeholder.group()))

    return _SERVER_VARIABLE.sub(default_of, text_at(server, "url")).strip()


def _usable_url(url: str) -> str:
    """A URL without its login, or "" if it is malformed or still has a `{variable}`."""
    if "{" in url:
        return ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if not parts.netloc:
        return url

    # A user and a password do not belong in generated code.
    _login, _, host = parts.netloc.rpartition("@")
    return parts._replace(scheme=parts.scheme or "https", netloc=host).geturl()


def _base_url(address: str) -> str:
    """What a downloaded spec's servers are relative to, or "" if that is not known."""
    parts = urlsplit(_usable_url(address))
    # A spec in a repository is not served by its API, and the API's token must not go to that host.
    if not parts.netloc or _FILE_IN_A_REPOSITORY.search(parts.netloc + parts.path):
        return ""
    return parts._replace(query="", fragment="").geturl()


def _safest_protocol(protocols: list[Json]) -> str:
    """https, unless only http is allowed."""
    if "http" in protocols and "https" not in protocols:
        return "http"
    return "https"

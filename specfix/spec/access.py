"""Where a spec's server is, and how a client logs in to it."""

import re
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from specfix.document import Json, list_at, mapping_at, text_at
from specfix.spec.dialects import SWAGGER
from specfix.spec.model import Operation
from specfix.spec.spec import Spec

_REPOSITORY = re.compile(
    r"^([^/]*\.githubusercontent\.com|cdn\.jsdelivr\.net|unpkg\.com|api\.apis\.guru)/"
    r"|/raw/|/releases/(latest/)?download/"
)


class Scheme(NamedTuple):
    """How one credential travels."""

    kind: str
    """bearer, basic, or for an API key its place: header, query or cookie."""
    key: str = ""


def server_of(spec: Spec, address: str = "") -> str:
    """The URL of the first server. `address` is where the spec was downloaded from.

    It is only a path if neither names a host.
    """
    base = _base_of(address)
    if spec.dialect != SWAGGER:
        url = _first_server(spec.root.get("servers"))
        usable = _usable(url)
        if base and (usable or not url):
            usable = urljoin(base, usable or "/")
        return usable.rstrip("/")
    path = text_at(spec.root, "basePath").rstrip("/")
    host, schemes = text_at(spec.root, "host"), list_at(spec.root, "schemes")
    if not host and base:
        home = urlsplit(base)
        host = home.netloc
        if not schemes or home.scheme in schemes:
            schemes = [home.scheme]
    return f"{_safest(schemes)}://{host}{path}" if host else path


def all_servers(spec: Spec) -> list[str]:
    """The URL of every server that the spec names, with its variables left as they are."""
    if spec.dialect == SWAGGER:
        return [server_of(spec)]
    own = (
        o.keywords.get(k)
        for o in spec.operations.values()
        for k in ("servers", "servers of the path")
    )
    lists = [spec.root.get("servers") or [{}], *own]
    urls = [text_at(server, "url") for each in lists for server in list_at(each)]
    return list(dict.fromkeys([server_of(spec), *urls]))


def own_server_of(spec: Spec, operation: Operation, address: str) -> tuple[str, str]:
    """The server of an operation that has its own, and the origin that it is relative to.

    A relative one stays relative, so that it follows a program's own URL. The origin is "" if
    it is the API's.
    """
    keywords = operation.keywords
    url = _usable(_first_server(keywords.get("servers") or keywords.get("servers of the path")))
    if url.startswith(("https://", "http://")):
        return url.rstrip("/"), ""
    if not url or urlsplit(url).scheme:
        return "", ""
    base = _base_of(address)
    if not base:
        return url, ""
    resolved, api = urlsplit(urljoin(base, url)), urlsplit(server_of(spec, address))
    if (resolved.scheme, resolved.netloc) == (api.scheme, api.netloc):
        return resolved.path, ""
    return resolved.path, f"{resolved.scheme}://{resolved.netloc}"


def servers_at(spec: Spec, address: str) -> list[object]:
    """Every server that a client uses, for a spec that was downloaded from this address."""
    own = [own_server_of(spec, operation, address) for operation in spec.operations.values()]
    return [server_of(spec, address), *own]


def folder_of(url: str) -> str:
    """As much of a URL as another can be relative to, and so without its secrets."""
    return urljoin(_usable(url), ".")


def own_scheme_of(spec: Spec, operation: Operation) -> str:
    """http or https, for a Swagger operation whose `schemes` are not the API's. Or else ""."""
    own = list_at(operation.keywords.get("schemes"))
    if spec.dialect != SWAGGER or not own or own == list_at(spec.root, "schemes"):
        return ""
    return _safest(own)


def schemes_of(spec: Spec) -> dict[str, Scheme]:
    """The security schemes that a client can serve, by name."""
    home = spec.dialect.security_schemes_at
    reader = spec.new_operation_reader()
    schemes = {}
    for name, written in mapping_at(spec.root, *home).items():
        _, raw = reader.follow((*home, name), written)
        kind = (text_at(raw, "scheme") or text_at(raw, "type")).lower()
        place, key = text_at(raw, "in"), text_at(raw, "name")
        if text_at(raw, "type") == "apiKey" and place in ("header", "query", "cookie") and key:
            schemes[name] = Scheme(place, key)
        elif kind in ("basic", "bearer", "oauth2", "openidconnect"):
            schemes[name] = Scheme("basic" if kind == "basic" else "bearer")
    return schemes


def scheme_names(security: list[Json]) -> list[list[str]]:
    """A list of requirements, each as the names of its schemes."""
    return [list(each) for each in security if isinstance(each, dict)]


def _first_server(servers: Json) -> str:
    server = next(iter(list_at(servers)), None)
    variables = mapping_at(server, "variables")

    def default(found: re.Match[str]) -> str:
        return str(mapping_at(variables.get(found[1])).get("default", found[0]))

    return re.sub(r"\{([^{}]*)\}", default, text_at(server, "url")).strip()


def _usable(url: str) -> str:
    """A server's URL as generated code may have it, or "" if no request could go there."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if "{" in url:
        return ""
    if not parts.netloc:
        return url
    # A user and a password do not belong in generated code.
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(scheme=parts.scheme or "https", netloc=host).geturl()


def _base_of(address: str) -> str:
    """What a downloaded spec's servers are relative to, or "" if that is not known."""
    parts = urlsplit(_usable(address))
    # A copy in a repository says nothing of where the API is, and a token must not go there.
    if not parts.netloc or _REPOSITORY.search(parts.netloc + parts.path):
        return ""
    return parts._replace(query="", fragment="").geturl()


def _safest(schemes: list[Json]) -> str:
    return "http" if "http" in schemes and "https" not in schemes else "https"

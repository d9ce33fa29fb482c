"""Where a spec's server is, and how a client logs in to it."""

import re
from typing import NamedTuple

from specfix.document import Json, list_at, mapping_at, text_at
from specfix.spec.dialects import schemes_location
from specfix.spec.model import Operation
from specfix.spec.spec import Spec


class Scheme(NamedTuple):
    """How one credential travels."""

    kind: str
    """bearer, basic, or for an API key its place: header, query or cookie."""
    key: str = ""


def server_of(spec: Spec) -> str:
    """The URL of the first server. It is only a path if the spec names no host."""
    if spec.dialect != "2.0":
        return _first_server(spec.root.get("servers"))
    base, host = text_at(spec.root, "basePath").rstrip("/"), text_at(spec.root, "host")
    schemes = list_at(spec.root, "schemes")
    scheme = "http" if "http" in schemes and "https" not in schemes else "https"
    return f"{scheme}://{host}{base}" if host else base


def all_servers(spec: Spec) -> list[str]:
    """The URL of every server that the spec names, with its variables left as they are."""
    if spec.dialect == "2.0":
        return [server_of(spec)]
    own = (
        o.keywords.get(k)
        for o in spec.operations.values()
        for k in ("servers", "servers of the path")
    )
    lists = [spec.root.get("servers") or [{}], *own]
    urls = [text_at(server, "url") for each in lists for server in list_at(each)]
    return list(dict.fromkeys([server_of(spec), *urls]))


def own_server_of(operation: Operation) -> str:
    """The URL of an operation that has another server than the rest, or else ""."""
    keywords = operation.keywords
    url = _first_server(keywords.get("servers") or keywords.get("servers of the path"))
    return url if url.startswith(("https://", "http://")) else ""


def schemes_of(spec: Spec) -> dict[str, Scheme]:
    """The security schemes that a client can serve, by name."""
    home = schemes_location(spec.dialect)
    schemes = {}
    for name, raw in mapping_at(spec.root, *home).items():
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

    url = re.sub(r"\{([^{}]*)\}", default, text_at(server, "url")).strip().rstrip("/")
    # A user and a password in a spec's URL do not belong in generated code.
    url = re.sub(r"(?<=//)[^/]*@", "", url)
    return "" if "{" in url else f"https:{url}" if url.startswith("//") else url

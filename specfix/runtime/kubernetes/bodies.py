"""The wire form of a request's body, which may be a model, a dict or a JSON patch.

To respell a key is to turn its snake_case name into its wire name, the name in JSON.
"The client" is the `kubernetes` package, and `REQUEST` is the request that it is
preparing.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..models.catalog import Catalog
from ..models.codecs import ANY
from ..models.errors import ModelError
from ..models.layout import Layout
from .context import NO_REQUEST, REQUEST, UNKNOWN_METHOD, Request, setting
from .kinds import kind_at
from .nulls import free_form_nulls, is_meaningful
from .patches import guard_against_old_values, json_patch


class WireBody(dict[str, Any]):
    """A body that already has its wire form, and must not be respelt.

    Each generated package has its own copy of this class, so code checks for the
    attribute `is_wire_form` instead of the type.
    """

    is_wire_form = True


def is_from_server(body: Mapping[Any, Any]) -> bool:
    """Whether a dict is a whole object as a server sends it, with wire names."""
    metadata = body.get("metadata")
    return (
        isinstance(metadata, Mapping)
        and "creationTimestamp" in metadata
        and "resourceVersion" in metadata
    )


def as_yaml(wire: object) -> bytes:
    """Return JSON that is YAML too, for a server-side apply.

    The server's YAML parser refuses an emoji that is written as two escapes, and some
    other characters unless they are escaped.
    """
    text = json.dumps(wire, ensure_ascii=False)
    escaped = re.sub("[\x7f-\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return escaped.encode()


def wire_form(model: Any, method: str) -> dict[str, Any]:
    """Return the body for an HTTP method, of a model from any generated package."""
    layout = model.__layout__
    # Only a package that was generated with the `client` setting has `sending`.
    if hasattr(layout, "sending"):
        # Each package has its own `REQUEST`, so the model's layout has to set it.
        with layout.sending(method):
            wire: dict[str, Any] = model.to_wire()
    else:
        wire = model.to_wire()
        if method == "PATCH":
            _refuse_doubtful_nulls(model, wire)
    return wire


def _refuse_doubtful_nulls(model: Any, wire: dict[str, Any]) -> None:
    """Raise if a patch has a null that may have come from the server.

    A package generated without the `client` setting does not remember which nulls it
    has read, so it cannot tell them from nulls that are meant to delete.
    """
    metadata = wire.get("metadata") or {}
    # Only the server assigns a uid.
    was_read = bool(metadata.get("uid"))
    if was_read and any(map(is_meaningful, free_form_nulls(ANY, wire))):
        raise ModelError(
            f"a null in this {type(model).__name__} may be the server's own, which a "
            "patch would delete; send a partial(), or set `client` for its package"
        )


def write_model(model: Any) -> dict[str, Any]:
    """Return the wire form of a model, for the request that the client is preparing."""
    request = REQUEST.get()
    if request.method == NO_REQUEST:
        return wire_form(model, UNKNOWN_METHOD)

    # Each generated package has its own copy of the class `Layout`.
    is_of_this_package = isinstance(model.__layout__, Layout)
    if request.method == "PATCH" and is_of_this_package:
        return _write_patch(model, request)
    return wire_form(model, request.method)


def _write_patch(model: Any, request: Request) -> dict[str, Any]:
    """Return a model's wire form for `request`, which is the current PATCH."""
    # `to_wire` sets `request.is_respelt`. `wire_form` would set it on a new Request.
    wire: dict[str, Any] = model.to_wire()
    if model is request.body:
        guard_against_old_values(model, wire, request.is_respelt)
    return wire


def write_dict(body: dict[Any, Any], catalog: Catalog) -> Any:
    """Return a dict with wire names, or as it is if the package lacks its kind."""
    model = _class_for(body, catalog)
    if model is None:
        return body

    request = REQUEST.get()
    if request.method == NO_REQUEST:
        request = Request(UNKNOWN_METHOD)
    request.is_from_server = is_from_server(body)
    with setting(REQUEST, request):
        wire = model.__layout__.write(body)

    if request.method == "PATCH":
        guard_against_old_values(body, wire, request.is_respelt)
    return wire


def write_list(body: Sequence[Any], catalog: Catalog) -> Any:
    """Return a JSON patch with wire names, and any other list as it is."""
    request = REQUEST.get()
    if body is not request.body or request.method != "PATCH":
        return body
    kind = kind_at(catalog.package, request.path)
    if kind is None:
        return body
    return json_patch(catalog.model_for(kind.schema).__layout__, body)


def _class_for(body: dict[Any, Any], catalog: Catalog) -> Any:
    """Return the class for a dict, found by its `kind` or else by the request's path.

    Return None if the dict is to be sent as it is.
    """
    if hasattr(body, "is_wire_form"):
        return None
    api_version = body.get("apiVersion", body.get("api_version"))
    model = catalog.model_of(api_version, body.get("kind"))
    if model:
        return model

    request = REQUEST.get()
    if body is not request.body:
        # The client also passes headers and parameters through its serializer.
        return None
    if request.method == "DELETE":
        if "V1DeleteOptions" in catalog.modules:
            return catalog.load("V1DeleteOptions")
        return None
    kind = kind_at(catalog.package, request.path)
    if kind is None or body.get("kind") not in (None, kind.name):
        return None
    return catalog.model_for(kind.schema)

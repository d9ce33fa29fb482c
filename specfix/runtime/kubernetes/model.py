"""What the official Kubernetes client expects of a model, in every version."""

from __future__ import annotations

import pprint
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any, ClassVar

from ..models.base import WireModel
from ..models.times import SPELT_OUT_UTC, Timestamp
from .sending import hook_clients
from .times import plain_datetime


class _KubernetesModel:
    """A base class by whose `__module__` the framework kopf recognises a model."""

    __module__ = "kubernetes.client.models.base"
    __slots__ = ()


class ClientModel(WireModel, _KubernetesModel):
    """The attributes and methods that the client's own models have."""

    __slots__ = ()

    openapi_types: ClassVar[dict[str, str]] = {}
    attribute_map: ClassVar[dict[str, str]] = {}
    __corrected__: ClassVar[list[str]] = []
    """The properties that an overlay changed, by wire name."""
    __strict_replies__: ClassVar[bool] = True
    """Whether a reply that contradicts the spec is refused. `install()` sets it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        hook_clients()

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """Return every attribute, set or not, and the unknown fields.

        With `serialize`, an attribute is under its wire name.
        """
        layout = self.__layout__
        # Unknown fields are kept, or else sending the dict in a PUT would erase them.
        unknown_fields = getattr(self, "model_extra", None) or {}

        values = {}
        for name in self.openapi_types:
            value = getattr(self, name, None)
            if serialize or name in unknown_fields:
                values[self.attribute_map.get(name, name)] = value
            elif value is None:
                values[name] = None
            else:
                values[layout.dump_key(self, name)] = value
        values.update(unknown_fields)

        utc = layout.utc()
        return {key: _dump(value, serialize, utc) for key, value in values.items()}

    def to_str(self) -> str:
        return pprint.pformat(self.to_dict())

    def __repr__(self) -> str:
        return self.to_str()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ClientModel) or other.__schema__ != self.__schema__:
            return False
        return self.to_dict() == other.to_dict()


def _dump(value: Any, serialize: bool, utc: tzinfo | None) -> Any:
    """Return a value as `to_dict()` has it: with dicts and plain datetimes."""
    if isinstance(value, list):
        return [_dump(item, serialize, utc) for item in value]
    if isinstance(value, dict):
        return {key: _dump(item, serialize, utc) for key, item in value.items()}
    if isinstance(value, Timestamp):
        return plain_datetime(value, utc)
    if type(value) is datetime and value.tzinfo is SPELT_OUT_UTC:
        return value.replace(tzinfo=utc)

    to_dict = getattr(value, "to_dict", None)
    if to_dict is None:
        return value
    if serialize:
        # The `to_dict` of a program's own class may take no argument.
        with suppress(TypeError):
            return to_dict(serialize=True)
    return to_dict()

"""What the official Kubernetes client expects of a model, in every version."""

from __future__ import annotations

import pprint
from collections.abc import Mapping
from datetime import timedelta, tzinfo
from typing import Any, ClassVar

from ._base import WireModel
from ._catalog import Catalog
from ._hints import class_named
from ._times import Timestamp


class ClientModel(WireModel):
    __slots__ = ()

    openapi_types: ClassVar[dict[str, str]] = {}
    attribute_map: ClassVar[dict[str, str]] = {}
    __strict_replies__: ClassVar[bool] = True

    def to_dict(self, serialize: bool = False) -> dict[str, Any]:
        """Every attribute, set or not. With `serialize`, under its wire name."""
        return {
            key if serialize else name: self._plain(getattr(self, name), serialize)
            for name, key in self.attribute_map.items()
        }

    def to_str(self) -> str:
        return pprint.pformat(self.to_dict())

    def __repr__(self) -> str:
        return self.to_str()

    def __eq__(self, other: object) -> bool:
        is_alike = (
            isinstance(other, ClientModel) and other.__schema__ == self.__schema__
        )
        return is_alike and self.to_dict() == ClientModel.to_dict(other)  # type: ignore[arg-type]

    @classmethod
    def _read_reply(cls, data: Mapping[str, Any], validate: bool = True) -> Any:
        # Some calls answer with another kind than the spec says: a delete with the
        # object instead of a Status, for one. The client's own models let that pass.
        catalog: Catalog = class_named("_models")
        named = catalog.model_of(data.get("apiVersion"), data.get("kind"))
        is_other = named is not None and not issubclass(cls, named)
        is_other |= (
            cls.__name__ == "V1Status" and data.get("kind", "Status") != "Status"
        )
        return cls.from_wire(data, validate and cls.__strict_replies__ and not is_other)

    @classmethod
    def _plain(cls, value: Any, serialize: bool) -> Any:
        if isinstance(value, list):
            return [cls._plain(item, serialize) for item in value]
        if isinstance(value, dict):
            return {key: cls._plain(item, serialize) for key, item in value.items()}
        if isinstance(value, Timestamp):
            is_utc = value.utcoffset() == timedelta(0)
            return value.plain().replace(tzinfo=cls._utc() if is_utc else value.tzinfo)
        if isinstance(value, ClientModel):
            return value.to_dict(serialize)
        return value.to_dict() if hasattr(value, "to_dict") else value

    @staticmethod
    def _utc() -> tzinfo | None:
        """UTC as the client's own models hold it, so that both print alike."""
        raise NotImplementedError

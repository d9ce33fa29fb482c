"""Models for the official Kubernetes client, up to version 36."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cache
from importlib import import_module
from typing import Any

from . import _plain, _times
from ._client import ClientModel
from ._codecs import NULL, OneOfValues, Time
from ._layout import FieldSpec
from ._plain import Field

__all__ = ["Field", "Model"]


class Model(ClientModel, _plain.Model):
    """As the client's own models do, it holds whatever it is given, dicts included."""

    discriminator: Any = None
    local_vars_configuration: Any = None
    _is_from_reply = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.attribute_map = {name: a.key for name, a in cls.__attributes__.items()}

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        # A Configuration holds the bearer token, which has no place in a pickle.
        values, others = super().__getstate__()
        return values, {
            k: v for k, v in others.items() if k != "local_vars_configuration"
        }

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        self.local_vars_configuration = arguments["local_vars_configuration"]
        # Without install(), the client reads a reply by calling each class.
        caller = sys._getframe(2).f_globals.get("__name__", "")
        self._is_from_reply = caller.endswith(".api_client")
        super()._fill(arguments)
        del self._is_from_reply

    def _checked(self, field: FieldSpec, value: Any) -> Any:
        is_null = value is None or value is NULL
        is_enum = isinstance(field.codec, OneOfValues) and not self._is_from_reply
        if (is_null or is_enum) and self._validates():
            return super()._checked(field, value)
        is_micro = isinstance(field.codec, Time) and field.codec.is_micro
        if is_micro and isinstance(value, datetime):
            return _times.to_micro(value)
        return None if is_null else value

    def _validates(self) -> bool:
        configuration = self.local_vars_configuration
        if configuration is None:
            module = sys.modules.get("kubernetes.client.configuration")
            configuration = module and module.Configuration._default
        return bool(getattr(configuration, "client_side_validation", True))

    @staticmethod
    @cache
    def _utc() -> tzinfo | None:
        try:
            moment: datetime = import_module("dateutil.parser").parse(
                "2000-01-01T00:00Z"
            )
        except ImportError:
            return _times.UTC
        return moment.tzinfo

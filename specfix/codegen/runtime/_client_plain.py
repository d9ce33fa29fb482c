"""Models for the official Kubernetes client, up to version 36."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cache, cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from . import _plain, _times
from ._client import ClientModel
from ._codecs import NULL, OneOfValues, Time
from ._layout import FieldSpec
from ._plain import Field

__all__ = ["Field", "Model"]

_CONFIGURATION = "local_vars_configuration"


class Model(ClientModel, _plain.Model):
    """As the client's own models do, it holds whatever it is given, dicts included."""

    discriminator: Any = None
    _is_from_reply = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.attribute_map = {name: a.key for name, a in cls.__attributes__.items()}

    @cached_property
    def local_vars_configuration(self) -> Any:
        """If none was given, as much of the default Configuration as a model uses."""
        return SimpleNamespace(client_side_validation=self._validates())

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        values, others = super().__getstate__()
        if _CONFIGURATION in others:
            # A whole Configuration holds the bearer token. That is not for a pickle.
            kept = SimpleNamespace(client_side_validation=self._validates())
            others = {**others, _CONFIGURATION: kept}
        return values, others

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            # A pickle of the client's own model, which has `_name` for `name`.
            stored = {name.lstrip("_"): value for name, value in state.items()}
            held = {name.rpartition("__")[2]: value for name, value in stored.items()}
            values = {k: held.get(n.lstrip("_")) for n, k in self.attribute_map.items()}
            state = {k: v for k, v in values.items() if v is not None}, {}
        super().__setstate__(state)

    def _fill(self, arguments: Mapping[str, Any]) -> None:
        if arguments[_CONFIGURATION] is not None:
            self.local_vars_configuration = arguments[_CONFIGURATION]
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
        configuration = vars(self).get(_CONFIGURATION)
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

"""Reads a reply for clients up to 36: by `openapi_types`, and as leniently as they do.

Programs also hand that reader YAML that people wrote, and count on it to turn a label
of 1 into "1". So a value of another type goes to the client, which converts it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, TypeAlias

from ..models.codecs import Reading
from ..models.errors import ModelError
from .hooks import Call
from .model import ClientTime

Reader: TypeAlias = tuple[type | None, Callable[[Any], Any]]
"""The type that needs no reading, if there is one, and how to read any other value."""

_PRIMITIVES = {each.__name__: each for each in (str, int, float, bool)}
_LENIENT = Reading(strict=False)


class ReplyReader:
    """One for each reply, since a program may patch a class between two."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._fields: dict[type, dict[str, tuple[str, type | None, Any]] | None] = {}

    def model(self, model: Any, data: Any) -> Any:
        """Read one object of the reply as this class."""
        if model not in self._fields:
            self._fields[model] = self._fields_of(model)
        fields, layout = self._fields[model], model.__layout__
        if fields is None or not isinstance(data, dict):
            return self._through_constructor(model, data)
        values, rest, key = {}, {}, None
        try:
            for key, item in data.items():
                if item is not None and (field := fields.get(key)):
                    name, as_is, read = field
                    values[name] = item if type(item) is as_is else read(item)
                elif item is not None or self._call.is_reply:
                    rest[key] = item
        except ModelError as error:
            raise error.at(key, layout.schema) from None
        for required in layout.required.values():
            if required.name not in values and self._call.strict:
                layout.require(required, data)
        instance = layout.build(values, rest, self._call.api.configuration)
        if self._call.is_reply and (rest or layout.remembers_nulls):
            layout.remember_nulls(instance, data)
        return instance

    def _fields_of(self, model: Any) -> dict[str, tuple[str, type | None, Any]] | None:
        """None for a class that a program has extended or patched."""
        layout = model.__layout__.load()
        if not layout.is_as_generated():
            return None
        fields = {}
        for name, type_name in model.openapi_types.items():
            codec = layout.by_name[name].codec
            if isinstance(codec, ClientTime):
                reader: Reader = None, partial(self._time, codec)
            else:
                reader = self._reader(type_name)
            fields[model.attribute_map[name]] = (name, *reader)
        return fields

    def _reader(self, type_name: str) -> Reader:
        if type_name == "object":
            return None, lambda value: value
        if item := re.fullmatch(r"list\[(.*)\]", type_name):
            return None, partial(self._list, type_name, *self._reader(item[1]))
        if value := re.fullmatch(r"dict[\[(]str, (.*)[\])]", type_name):
            return None, partial(self._map, type_name, *self._reader(value[1]))
        is_class = type_name[0].isupper()
        model = getattr(self._call.models, type_name, None) if is_class else None
        if hasattr(model, "__strict_replies__"):
            return None, partial(self.model, model)
        return _PRIMITIVES.get(type_name), partial(self._by_client, type_name)

    def _list(self, type_name: str, as_is: type | None, read: Any, data: Any) -> Any:
        if not isinstance(data, list):
            return self._by_client(type_name, data)
        items: list[Any] = []
        try:
            for item in data:
                items.append(
                    item if type(item) is as_is or item is None else read(item)
                )
        except ModelError as error:
            raise error.at_index(len(items)) from None
        return items

    def _map(self, type_name: str, as_is: type | None, read: Any, data: Any) -> Any:
        if not isinstance(data, dict):
            return self._by_client(type_name, data)
        entries, key = dict(data), None
        try:
            for key, item in data.items():
                if type(item) is not as_is and item is not None:
                    entries[key] = read(item)
        except ModelError as error:
            raise error.at_key(key) from None
        return entries

    def _time(self, codec: ClientTime, data: Any) -> Any:
        moment = codec.read(data, _LENIENT)
        if isinstance(moment, datetime):
            return moment
        return self._by_client("datetime", data, may_fail=False)

    def _through_constructor(self, model: Any, data: Any) -> Any:
        """The client's own way, which runs a program's `__init__` and setters."""
        api = self._call.api
        if not isinstance(data, dict):
            return self._attempt(lambda: self._call.stock_read(api, data, model), data)
        instance = self._call.stock_read(api, data, model)
        keys = set(model.attribute_map.values())
        instance.model_extra.update({k: v for k, v in data.items() if k not in keys})
        if self._call.is_reply:
            model.__layout__.keep_stored_values(instance, {})
            model.__layout__.remember_nulls(instance, data)
        return instance

    def _by_client(self, type_name: str, data: Any, may_fail: bool = True) -> Any:
        convert = self._call.api._ApiClient__deserialize
        return self._attempt(lambda: convert(data, type_name), data, may_fail)

    def _attempt(
        self, work: Callable[[], Any], data: Any, may_fail: bool = True
    ) -> Any:
        try:
            return work()
        except ModelError:
            if self._call.strict:
                raise
        except Exception as error:
            # The client raises ValueError, TypeError, AttributeError or ApiException.
            if self._call.strict and may_fail:
                reason = f"the client cannot convert this {type(data).__name__}"
                raise ModelError(reason, edit="type") from error
        return data

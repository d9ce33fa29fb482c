"""Reads a reply into models, for the `kubernetes` package up to its version 36.

Like that client's own deserializer, it goes by each class's `openapi_types`, which has
the name of each attribute's type, such as "list[V1Pod]".

Programs also pass hand-written YAML to the client's deserializer, and rely on it to
turn a label of 1 into "1". So a value of an unexpected type is passed to the client,
which converts it.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ..models.codecs import Reading
from ..models.errors import ModelError
from .reading import ReadCall, is_client_model
from .stock import LIST_TYPE, MAP_TYPE
from .times import ClientTime

_PRIMITIVES = {"str": str, "int": int, "float": float, "bool": bool}
_LENIENT = Reading(strict=False)


class _Reader(NamedTuple):
    """How the values of one type are read."""

    read: Callable[[Any], Any]
    untouched: type | None = None
    """A value of exactly this type is kept as it is, without a call of `read`."""


_Fields: TypeAlias = dict[str, tuple[str, Callable[[Any], Any], type | None]]
"""By wire name, an attribute and its `_Reader`. A flat tuple is quickest to unpack."""


class ReplyReader:
    """Reads one reply. It is not reused, since a program may patch a class later."""

    def __init__(self, call: ReadCall) -> None:
        self._call = call
        self._fields_by_class: dict[type, _Fields | None] = {}

    def read_model(self, model: Any, data: Any) -> Any:
        """Read one object of the reply as this class."""
        if model not in self._fields_by_class:
            self._fields_by_class[model] = self._fields_of(model)
        fields = self._fields_by_class[model]
        # `fields` is None for a program's subclass or a class that it has patched.
        if fields is None or not isinstance(data, dict):
            return self._read_through_constructor(model, data)

        layout = model.__layout__
        values = {}  # The fields that have a value, by attribute.
        rest = {}  # The unknown keys and the nulls, by wire name.
        key = None
        try:
            for key, item in data.items():
                if item is not None and key in fields:
                    # This runs for each value of a reply, so it avoids needless calls.
                    name, read, untouched = fields[key]
                    values[name] = item if type(item) is untouched else read(item)
                elif item is not None or self._call.is_reply:
                    # An unknown field, or a server's null. In a program's own dict,
                    # None only means "unset", and is dropped.
                    rest[key] = item
        except ModelError as error:
            raise error.at(key, layout.schema) from None

        for field in layout.required.values():
            if field.name not in values and self._call.strict:
                layout.require(field, data)

        instance = layout.build(values, rest, self._call.api.configuration)
        # A custom resource, for which `remembers_nulls` is true, may also have nulls
        # within its fields' values.
        may_have_nulls = rest or layout.remembers_nulls
        if self._call.is_reply and may_have_nulls:
            layout.remember_nulls(instance, data)
        return instance

    def _fields_of(self, model: Any) -> _Fields | None:
        """Return how to read each field, or None for a subclass or a patched class."""
        layout = model.__layout__.load()
        if not layout.is_as_generated():
            return None

        fields: _Fields = {}
        for name, type_name in model.openapi_types.items():
            codec = layout.by_name[name].codec
            if isinstance(codec, ClientTime):
                reader = _Reader(partial(self._read_time, codec))
            else:
                reader = self._reader_for(type_name)
            fields[model.attribute_map[name]] = (name, reader.read, reader.untouched)
        return fields

    def _reader_for(self, type_name: str) -> _Reader:
        if type_name == "object":
            return _Reader(lambda value: value)

        list_type = LIST_TYPE.fullmatch(type_name)
        if list_type:
            item_reader = self._reader_for(list_type[1])
            return _Reader(partial(self._read_list, type_name, item_reader))
        map_type = MAP_TYPE.fullmatch(type_name)
        if map_type:
            value_reader = self._reader_for(map_type[1])
            return _Reader(partial(self._read_map, type_name, value_reader))

        is_class_name = type_name[0].isupper()
        if is_class_name:
            model = getattr(self._call.models, type_name, None)
            if is_client_model(model):
                return _Reader(partial(self.read_model, model))
        return _Reader(partial(self._convert, type_name), _PRIMITIVES.get(type_name))

    def _read_list(self, type_name: str, item_reader: _Reader, data: Any) -> Any:
        if not isinstance(data, list):
            return self._convert(type_name, data)

        read, untouched = item_reader
        items: list[Any] = []
        try:
            for item in data:
                if type(item) is not untouched and item is not None:
                    item = read(item)
                items.append(item)
        except ModelError as error:
            raise error.at_index(len(items)) from None
        return items

    def _read_map(self, type_name: str, value_reader: _Reader, data: Any) -> Any:
        if not isinstance(data, dict):
            return self._convert(type_name, data)

        read, untouched = value_reader
        entries = dict(data)
        key = None
        try:
            for key, item in data.items():
                if type(item) is not untouched and item is not None:
                    entries[key] = read(item)
        except ModelError as error:
            raise error.at_key(key) from None
        return entries

    def _read_time(self, codec: ClientTime, data: Any) -> Any:
        moment = codec.read(data, _LENIENT)
        if isinstance(moment, datetime):
            return moment
        # The client knows more spellings. What it cannot read either stays as it is.
        try:
            return self._convert("datetime", data)
        except ModelError:
            return data

    def _read_through_constructor(self, model: Any, data: Any) -> Any:
        """Read as the client does, which runs a program's `__init__` and setters."""
        read = partial(self._call.stock_read, self._call.api, data, model)
        if not isinstance(data, dict):
            return self._read_or_keep(read, data)

        instance = read()
        known_keys = set(model.attribute_map.values())
        for key, value in data.items():
            if key not in known_keys:
                instance.model_extra[key] = value

        if self._call.is_reply:
            # `was_read` tells a server's object from a program's by whether it has a
            # dict of stored values, those that contain nulls. `remember_nulls` saves
            # none if the reply has no nulls, so an empty one is saved first.
            model.__layout__.keep_stored_values(instance, {})
            model.__layout__.remember_nulls(instance, data)
        return instance

    def _convert(self, type_name: str, data: Any) -> Any:
        """Have the client convert a value to a type."""
        convert = self._call.api._ApiClient__deserialize
        return self._read_or_keep(partial(convert, data, type_name), data)

    def _read_or_keep(self, read: Callable[[], Any], data: Any) -> Any:
        """Return `read()`. On failure, raise ModelError if strict, or return `data`."""
        try:
            return read()
        except ModelError:
            if self._call.strict:
                raise
        except Exception as error:
            # The client raises ValueError, TypeError, AttributeError or ApiException.
            if self._call.strict:
                reason = f"the client cannot convert this {type(data).__name__}"
                raise ModelError(reason, edit="type") from error
        return data

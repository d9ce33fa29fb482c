"""Models for the official client, the `kubernetes` package, from its version 37.

A stock class is one of the client's own. A model's notes (`pydantic_notes`) record, for
each null, its origin: the server or the program. `ClientLayout` documents the methods
that `_Layout` overrides.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import tzinfo
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import pydantic

from ..models.codecs import ANY, Codec, ListOf, MapOf, Policy, Reading, Scalar
from ..models.errors import ModelError
from ..models.fields import FieldSpec
from ..models.layout import Layout, ModelT
from ..models.pydantic_errors import as_validation_error
from ..models.pydantic_layout import PassThrough, PydanticLayout
from ..models.pydantic_model import Model as PydanticModel
from ..models.values import NULL, to_json
from .context import may_be_patch
from .layout import ClientLayout
from .model import ClientModel
from .pydantic_codecs import (
    AnyObject,
    LaxList,
    LaxTime,
    PlainScalar,
    SchemaOrFlag,
    TextOrBytes,
    datetime_adapter,
)
from .pydantic_fields import (
    SnakeCaseSignature,
    adopt_field,
    field_names,
    forward_attribute,
    relax_field,
)
from .pydantic_notes import (
    BUILT,
    NULLS,
    STORED,
    WAS_READ,
    WAS_SET,
    note,
    notes_of,
    null_origin,
    set_null_origin,
)
from .reading import ReadCall
from .times import ClientTime

# The client also reads replies through `from_dict`, so that method must accept unknown
# keys and unknown enum values.
_FROM_DICT = Policy("keep", checks_enums=False)
_BASE64 = TextOrBytes(str, "a string")
_CODECS_BY_TYPE_NAME = {"bytes": _BASE64, "Dict[str, bytes]": MapOf(_BASE64)}
_SCHEMA_OR_FLAG_KEYS = ("additionalItems", "additionalProperties")


class _Layout(ClientLayout, PydanticLayout):
    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        return datetime_adapter().validate_python("2000-01-01T00:00:00Z").tzinfo

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        codec = super().adapt(codec, hint)
        if isinstance(codec, ClientTime):
            return LaxTime(codec.is_micro, codec.utc)
        if isinstance(codec, Scalar):
            return PlainScalar(codec.kind, codec.wanted)
        if isinstance(codec, MapOf) and codec.value is ANY:
            return AnyObject()
        if isinstance(codec, ListOf):
            return LaxList(codec.item)
        return codec

    def describe_fields(self) -> list[FieldSpec]:
        type_names = {}
        for name, key in self.model.attribute_map.items():
            type_names[key] = self.model.openapi_types.get(name)
        is_crd_schema = self.schema.endswith(".JSONSchemaProps")

        fields = []
        for field in super().describe_fields():
            codec = _CODECS_BY_TYPE_NAME.get(type_names.get(field.key, ""), field.codec)
            if is_crd_schema and field.key in _SCHEMA_OR_FLAG_KEYS:
                codec = SchemaOrFlag()
            fields.append(field._replace(codec=codec))
        return fields

    def read(self, value: Any, reading: Reading) -> Any:
        """Read a value, through `from_dict` where the client's behaviour needs it.

        That is so if the program has patched `from_dict`, or if the value has
        snake_case keys, as the result of `to_dict()` does.
        """
        model = self.model
        fields = self.load().fields
        if type(value) is dict:
            if getattr(model.from_dict, "__func__", None) is not _UNPATCHED_FROM_DICT:
                return model.from_dict(value)
            has_other_keys = not value.keys() <= fields.keys()
            if has_other_keys and self._has_snake_case_key(value):
                return model.from_dict(value)
        elif isinstance(value, model):
            return value
        return super().read(value, reading)

    def _has_snake_case_key(self, data: dict[str, Any]) -> bool:
        if self.additional is not None:
            # In an object that takes any key, `log_level` need not mean `logLevel`.
            return False
        other_keys = data.keys() - self.fields.keys()
        return not other_keys.isdisjoint(self.model.attribute_map)

    def read_reply(self, data: Mapping[str, Any], call: ReadCall) -> Any:
        # A program's own subclass, and a dict that a program hands in, are read as the
        # client would read them.
        if self.is_subclass or not call.is_reply:
            return self.model.from_dict(data)
        try:
            return self.read(data, Reading(call.strict))
        except ModelError as error:
            raise as_validation_error(error, self.model.__name__) from None

    def respell(
        self, given: Mapping[Any, Any], policy: Policy | None = None
    ) -> dict[str, Any]:
        """Return the entries under their wire names.

        If a field is given under both names, the wire name wins. The exception is a
        name such as `_from` beside `from`, which raises ModelError.
        """
        if self.load().additional:
            # The object takes any key, so `log_level` beside `logLevel` is its own key.
            return super().respell(given, policy)

        keys = self.model.attribute_map
        kept = {}
        for name, value in given.items():
            key = keys.get(name, name)
            is_given_twice = key != name and key in given
            if not is_given_twice:
                kept[name] = value
            elif name.startswith("_"):
                reason = f"{name!r} and {key!r} are the same field"
                raise ModelError(reason).at(name, self.schema)
        return super().respell(kept, policy)

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        model = super().build(values, rest)
        # A field is in `rest` only if it is null. Its value there is None if the server
        # sent the null, and NULL if the program gave it.
        for key, value in rest.items():
            if key in self.fields:
                set_null_origin(model, key, WAS_READ if value is None else WAS_SET)
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        entries = super().entries(model)
        # To the client None is no value, even if pydantic counts the field as set.
        keys_of_none = [key for key, value in entries.items() if value is None]
        for key in keys_of_none:
            if key in self.fields and not _sends_null(model, key):
                del entries[key]

        # Most models have no notes at all, and this first test is the faster one.
        if model.__pydantic_private__ and self.stored_values(model):
            return self.without_stored_nulls(model, entries)
        return entries

    def write(self, value: Any) -> Any:
        """Write a model. As in the client, a subclass's own `to_dict` is used."""
        is_subclass = type(value) is not self.model and isinstance(value, ClientModel)
        if is_subclass and type(value).to_dict is not ClientModel.to_dict:
            return to_json(value.to_dict())
        return super().write(value)

    def stored_values(self, model: Any) -> dict[str, Any] | None:
        return notes_of(model).get(STORED)

    def keep_stored_values(self, model: Any, stored: dict[str, Any]) -> None:
        note(model, STORED, stored)

    def was_read(self, model: Any) -> bool:
        return BUILT not in notes_of(model)

    def mark_as_not_read(self, model: Any) -> None:
        note(model, BUILT, True)

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        adopt_field(self.model, stock, name, hint)

    def relax(self, stock: Any, name: str) -> None:
        relax_field(self.model, stock, name)

    def finish_adoption(self, stock: Any) -> None:
        if self.model.__pydantic_complete__:
            self.model.model_rebuild(force=True, _parent_namespace_depth=0)


def _sends_null(model: Any, key: str) -> bool:
    """Whether a field that holds None goes into the body that is being written."""
    origin = null_origin(model, key)
    if origin == WAS_READ:
        return not may_be_patch()
    return origin == WAS_SET


class Model(ClientModel, PydanticModel):
    """The base of every generated class. It behaves as the client's models do."""

    __layout_class__: ClassVar[type[Layout]] = _Layout
    __policy__: ClassVar[Policy] = Policy("warn")
    __validate_policy__: ClassVar[Policy] = Policy("warn")
    __on_definition__: ClassVar[list[Callable[[Any], None]]] = []
    """What install() wants done with each generated class, once that exists."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        is_generated = "__schema__" in vars(cls)
        if not is_generated:
            return

        cls.__signature__ = SnakeCaseSignature()  # type: ignore[assignment]
        cls.attribute_map = {}
        for name, field_name in field_names(cls).items():
            cls.attribute_map[name] = cls.model_fields[field_name].alias or field_name
            forward_attribute(cls, name, field_name)
        for callback in cls.__on_definition__:
            callback(cls)

    @classmethod
    def from_dict(
        cls: type[ModelT], data: Mapping[str, Any] | None = None, *, obj: Any = None
    ) -> ModelT:
        """Build from a dict with snake_case or wire keys. Unknown keys are kept."""
        if data is None:
            # The client's own method calls its argument `obj`.
            data = obj
        instance: ModelT = _build_from_dict(cls, data)
        return instance

    def __getstate__(self) -> dict[Any, Any]:
        # NULLS is always there, which tells this pickle from one of specfix 0.1.
        notes = {NULLS: {}, **notes_of(self)}
        return {**super().__getstate__(), "__pydantic_private__": notes}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        # The client's own models keep no unknown fields, so their extras are None.
        is_from_stock_client = state["__pydantic_extra__"] is None
        has_null_origins = NULLS in notes_of(self)
        if is_from_stock_client or has_null_origins:
            return

        # For specfix 0.1, each field that was set to None was a null.
        for name in self.__pydantic_fields_set__ & vars(self).keys():
            if vars(self)[name] is None:
                set_null_origin(self, self.__layout__.by_name[name].key, WAS_SET)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _note_given_nulls(cls, data: Any, handler: Any) -> Any:
        model = handler(data)
        if not isinstance(data, Mapping):
            return model

        cls.__layout__.mark_as_not_read(model)
        for key, value in data.items():
            if value is not None and value is not NULL:
                continue
            field = cls.__layout__.field_for(key)
            if field is None:
                continue
            # None usually means "unset". But a required field cannot be unset. And the
            # codecs, which prepare `PassThrough` data, have left the unset fields out.
            none_is_null = field.required or isinstance(data, PassThrough)
            if value is NULL or none_is_null:
                set_null_origin(model, field.key, WAS_SET)
        return model

    # Type checkers should go on seeing the signatures of the base classes.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            field = self.__layout__.by_name.get(name)
            if field is None:
                return
            if value is NULL or (value is None and field.required):
                set_null_origin(self, field.key, WAS_SET)
            elif null_origin(self, field.key):
                # The field was a null, and now has a value or is unset.
                set_null_origin(self, field.key, None)

        @classmethod
        def from_json(cls, text=None, strict=True, *, json_str=None):
            if text is None:
                # The client's own method calls its argument `json_str`.
                text = json_str
            if text == "null":
                return None
            return super().from_json(text, strict)

        @classmethod
        def model_construct(cls, _fields_set=None, **values):
            by_wire_name = cls.__layout__.load().respell(values)
            return super().model_construct(_fields_set, **by_wire_name)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth=2, **options):
            depth = _parent_namespace_depth
            if depth:
                # This method's own frame is one more for pydantic to skip.
                depth += 1
            was_built = super().model_rebuild(_parent_namespace_depth=depth, **options)
            cls.__signature__ = SnakeCaseSignature()
            return was_built


_UNPATCHED_FROM_DICT = vars(Model)["from_dict"].__func__


def _build_from_dict(model: Any, data: Any) -> Any:
    if data is None:
        return None
    layout = model.__layout__
    try:
        return layout.take(data, _FROM_DICT)
    except ModelError as error:
        if model.__strict_replies__ or not isinstance(data, Mapping):
            raise as_validation_error(error, model.__name__) from None

    # After install(strict=False), the dict may be an odd reply that has to be read.
    given = layout.respell(data)
    entries = {key: value for key, value in given.items() if value is not None}
    return PydanticLayout.read(layout, entries, Reading(strict=False))


def _wire_form(model: Model) -> dict[str, Any]:
    return model.to_wire()


# The client sends the wire form only if these two functions refer to each other through
# this attribute. Otherwise it sends `to_dict()`, with snake_case keys.
vars(ClientModel.to_dict)["_openapi_generator_to_dict"] = _wire_form
vars(_wire_form)["_openapi_generator_to_dict"] = ClientModel.to_dict

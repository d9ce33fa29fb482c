"""Models for the official Kubernetes client, from version 37."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from datetime import tzinfo
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import pydantic

from ..models import pydantic_model as _pydantic
from ..models.codecs import ANY, Codec, ListOf, MapOf, Policy, Reading, Scalar
from ..models.errors import ModelError
from ..models.layout import FieldSpec, Layout, ModelT
from ..models.pydantic_errors import as_validation_error
from ..models.pydantic_layout import Checked, PydanticLayout
from ..models.values import NULL, to_json
from . import hooks as _hooks
from .codecs import (
    AnyObject,
    Exact,
    LaxList,
    LaxTime,
    SchemaOrFlag,
    TextOrBytes,
    datetimes,
)
from .model import ClientLayout, ClientModel, ClientTime

# The client also reads replies through `from_dict`, so that refuses no key or value.
_FROM_DICT = Policy("keep", checks_enums=False)
# An instance marks its nulls. One that was only read stays out of a patch.
_NULLS, _READ, _SET = "nulls", "read", "set"
_STORED, _BUILT = "stored", "built"
_SCHEMA_OR_FLAG = ("additionalItems", "additionalProperties")


class _Layout(ClientLayout, PydanticLayout):
    @staticmethod
    @cache
    def utc() -> tzinfo | None:
        return datetimes().validate_python("2000-01-01T00:00:00Z").tzinfo

    def adapt(self, codec: Codec, hint: Any) -> Codec:
        codec = super().adapt(codec, hint)
        if isinstance(codec, ClientTime):
            return LaxTime(codec.is_micro, codec.utc)
        if isinstance(codec, Scalar):
            return Exact(codec.kind, codec.wanted)
        if isinstance(codec, MapOf) and codec.value is ANY:
            return AnyObject()
        return LaxList(codec.item) if isinstance(codec, ListOf) else codec

    def describe_fields(self) -> list[FieldSpec]:
        model, text = self.model, TextOrBytes(str, "a string")
        by_type = {"bytes": text, "Dict[str, bytes]": MapOf(text)}
        types = {
            key: model.openapi_types.get(n) for n, key in model.attribute_map.items()
        }
        fields = []
        for field in super().describe_fields():
            codec = by_type.get(types.get(field.key) or "", field.codec)
            if (
                self.schema.endswith(".JSONSchemaProps")
                and field.key in _SCHEMA_OR_FLAG
            ):
                codec = SchemaOrFlag()
            fields.append(field._replace(codec=codec))
        return fields

    def read(self, value: Any, reading: Reading) -> Any:
        """Programs hand the client's reader `to_dict()` too, and patch `from_dict`."""
        model, fields = self.model, self.load().fields
        if type(value) is dict:
            is_respelt = False
            # In an object that takes any key, `log_level` need not mean `logLevel`.
            if self.additional is None and not value.keys() <= fields.keys():
                is_respelt = bool(
                    (value.keys() - fields.keys()) & model.attribute_map.keys()
                )
            if (
                is_respelt
                or getattr(model.from_dict, "__func__", None) is not _from_dict
            ):
                return model.from_dict(value)
        return value if isinstance(value, model) else super().read(value, reading)

    def read_reply(self, data: Mapping[str, Any], call: _hooks.Call) -> Any:
        if self.is_subclass or not call.is_reply:
            return self.model.from_dict(data)
        try:
            return self.read(data, Reading(call.strict))
        except ModelError as error:
            raise as_validation_error(error, self.model.__name__) from None

    def respell(
        self, given: Mapping[Any, Any], policy: Policy | None = None
    ) -> dict[str, Any]:
        """Of two spellings the wire's wins, but `_from` beside `from` is an error."""
        if self.load().additional:
            return super().respell(given, policy)
        keys = self.model.attribute_map
        twins = [
            name
            for name in given
            if keys.get(name, name) != name and keys[name] in given
        ]
        if clash := next((name for name in twins if name[0] == "_"), None):
            reason = f"{clash!r} and {keys[clash]!r} are the same field"
            raise ModelError(reason).at(clash, self.schema)
        kept = {k: v for k, v in given.items() if k not in twins} if twins else given
        return super().respell(kept, policy)

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        model = super().build(values, rest)
        for key in rest.keys() & self.fields.keys() if rest else ():
            _mark_null(model, key, _READ if rest[key] is None else _SET)
        return model

    def entries(self, model: Any) -> dict[str, Any]:
        """To the client None is no value, even if pydantic counts the field as set."""
        entries = super().entries(model)
        for key in [key for key, value in entries.items() if value is None]:
            mark = _nulls(model).get(key)
            is_null = mark == _SET or (mark == _READ and not _hooks.may_be_patch())
            if key in self.fields and not is_null:
                del entries[key]
        if model.__pydantic_private__ and self.stored_values(model):
            return self.without_stored_nulls(model, entries)
        return entries

    def stored_values(self, model: Any) -> dict[str, Any] | None:
        stored: dict[str, Any] | None = (model.__pydantic_private__ or {}).get(_STORED)
        return stored

    def keep_stored_values(self, model: Any, stored: dict[str, Any]) -> None:
        _set_private(model, _STORED, stored)

    def was_read(self, model: Any) -> bool:
        return _BUILT not in (model.__pydantic_private__ or {})

    def mark_built(self, model: Any) -> None:
        _set_private(model, _BUILT, True)

    def write(self, value: Any) -> Any:
        """The client sends a subclass's own `to_dict`, where there is one."""
        is_subclass = type(value) is not self.model and isinstance(value, ClientModel)
        if is_subclass and type(value).to_dict is not ClientModel.to_dict:
            return to_json(value.to_dict())
        return super().write(value)

    def set_field(self, stock: Any, name: str, hint: Any) -> None:
        model = self.model
        field_name = _field_names(stock)[name]
        own = model.__pydantic_fields__.get(field_name)
        if not (own and own.is_required()):
            hint = hint | None
        default = ... if own and own.is_required() else None
        declaration: Any = (
            hint,
            pydantic.Field(default, alias=stock.attribute_map[name]),
        )
        holder = pydantic.create_model(
            "Holder", __config__=model.model_config, **{field_name: declaration}
        )
        model.__pydantic_fields__[field_name] = holder.model_fields[field_name]
        model.__annotations__[field_name] = hint
        _forward(model, name, field_name)

    def relax(self, stock: Any, name: str) -> None:
        fields, key = self.model.__pydantic_fields__, self.model.attribute_map[name]
        theirs = stock.model_fields.get(_field_names(stock).get(name))
        for field_name, info in (
            () if theirs and theirs.is_required() else fields.items()
        ):
            if (info.alias or field_name) == key and info.is_required():
                fields[field_name] = copy(info)
                fields[field_name].default = None

    def finish_adoption(self, stock: Any) -> None:
        if self.model.__pydantic_complete__:
            self.model.model_rebuild(force=True, _parent_namespace_depth=0)


class _Signature:
    """pydantic's own shows `creationTimestamp`, where programs write snake_case."""

    def __get__(self, instance: object, model: Any) -> inspect.Signature:
        if instance is not None:
            raise AttributeError("__signature__")
        names = {key: name for name, key in model.attribute_map.items()}
        return inspect.Signature(
            [
                inspect.Parameter(
                    names.get(info.alias or name, name),
                    inspect.Parameter.KEYWORD_ONLY,
                    default=inspect.Parameter.empty
                    if info.is_required()
                    else info.default,
                    annotation=info.annotation,
                )
                for name, info in model.model_fields.items()
            ]
        )


class Model(ClientModel, _pydantic.Model):
    """The base of every generated class. It behaves as client 37's models do."""

    __layout_class__: ClassVar[type[Layout]] = _Layout
    __policy__: ClassVar[Policy] = Policy("warn")
    __validate_policy__: ClassVar[Policy] = Policy("warn")
    __on_definition__: ClassVar[list[Callable[[Any], None]]] = []
    """What install() wants done with each generated class, once that exists."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if "__schema__" not in vars(cls):
            return
        cls.__signature__ = _Signature()  # type: ignore[assignment]
        cls.attribute_map = {}
        for name, field_name in _field_names(cls).items():
            cls.attribute_map[name] = cls.model_fields[field_name].alias or field_name
            _forward(cls, name, field_name)
        for callback in cls.__on_definition__:
            callback(cls)

    @classmethod
    def from_dict(
        cls: type[ModelT], data: Mapping[str, Any] | None = None, *, obj: Any = None
    ) -> ModelT:
        """Build from a dict with snake_case or wire keys. Unknown keys are kept."""
        model: Any = cls
        # The client's own calls its argument `obj`.
        data = obj if data is None else data
        try:
            instance = None if data is None else cls.__layout__.take(data, _FROM_DICT)
        except ModelError as error:
            if model.__strict_replies__ or not isinstance(data, Mapping):
                raise as_validation_error(error, cls.__name__) from None
            given = cls.__layout__.respell(data)
            entries = {key: item for key, item in given.items() if item is not None}
            instance = PydanticLayout.read(cls.__layout__, entries, Reading(False))
        return instance  # type: ignore[return-value]

    def __getstate__(self) -> dict[Any, Any]:
        private = {_NULLS: {}, **(self.__pydantic_private__ or {})}
        return {**super().__getstate__(), "__pydantic_private__": private}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        # Older packages marked no nulls. The client's own pickles, which have no dict
        # of extras, hold none.
        is_ours = state["__pydantic_extra__"] is not None
        if is_ours and _NULLS not in (self.__pydantic_private__ or {}):
            for name in self.__pydantic_fields_set__ & vars(self).keys():
                if vars(self)[name] is None:
                    _mark_null(self, self.__layout__.by_name[name].key, _SET)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _mark_given_nulls(cls, data: Any, handler: Any) -> Any:
        model = handler(data)
        if isinstance(data, Mapping):
            cls.__layout__.mark_built(model)
        for key, value in data.items() if isinstance(data, Mapping) else ():
            field = (value is None or value is NULL) and cls.__layout__.field_for(key)
            # Among checked values, only a null is still None.
            if field and (value is NULL or field.required or isinstance(data, Checked)):
                _mark_null(model, field.key, _SET)
        return model

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            super().__setattr__(name, value)
            field = self.__layout__.by_name.get(name)
            if field and (value is NULL or (value is None and field.required)):
                _mark_null(self, field.key, _SET)
            elif field and field.key in _nulls(self):
                _mark_null(self, field.key, None)

        @classmethod
        def from_json(cls, text=None, strict=True, *, json_str=None):
            text = json_str if text is None else text
            return None if text == "null" else super().from_json(text, strict)

        @classmethod
        def model_construct(cls, _fields_set=None, **values):
            return super().model_construct(
                _fields_set, **cls.__layout__.load().respell(values)
            )

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth=2, **options):
            depth = _parent_namespace_depth and _parent_namespace_depth + 1
            was_built = super().model_rebuild(_parent_namespace_depth=depth, **options)
            cls.__signature__ = _Signature()
            return was_built


_from_dict = vars(Model)["from_dict"].__func__


def _field_names(model: Any) -> dict[str, str]:
    """By attribute, pydantic's field. That cannot be called `_from` or `schema`."""
    return dict(zip(model.openapi_types, model.model_fields, strict=False))


def _forward(model: type, name: str, field_name: str) -> None:
    def assign(instance: Model, value: Any) -> None:
        setattr(instance, field_name, value)

    if name != field_name:
        setattr(model, name, property(attrgetter(field_name), assign))


def _nulls(model: Any) -> dict[str, str | None]:
    nulls: dict[str, str | None] = (model.__pydantic_private__ or {}).get(_NULLS, {})
    return nulls


def _mark_null(model: Any, key: str, mark: str | None) -> None:
    _set_private(model, _NULLS, {**_nulls(model), key: mark})


def _set_private(model: Any, name: str, value: object) -> None:
    # A new dict, since a shallow copy of the model shares the old one.
    private = {**(model.__pydantic_private__ or {}), name: value}
    object.__setattr__(model, "__pydantic_private__", private)


def _wire_form(model: Model) -> dict[str, Any]:
    return model.to_wire()


# The client follows this pair to the wire form. Without it, it sends snake_case keys.
vars(ClientModel.to_dict)["_openapi_generator_to_dict"] = _wire_form
vars(_wire_form)["_openapi_generator_to_dict"] = ClientModel.to_dict

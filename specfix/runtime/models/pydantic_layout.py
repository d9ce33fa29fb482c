"""How a pydantic model holds its values, and how a program's subclass is built.

The codecs check a generated class, and pydantic only holds its values. A program's
subclass may have validators, defaults and serializers, so pydantic does more for that.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import NoneType
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ValidationError

from .base import AnnotatedLayout, is_generated
from .codecs import Codec, Policy, Reading
from .errors import ModelError
from .fields import FieldSpec
from .layout import Layout
from .pydantic_errors import as_validation_error
from .values import NULL

# These get past a model's own checks. They are looked up once, since `build` is hot.
_new_object = object.__new__
_set_attribute = object.__setattr__


class PassThrough(dict[str, Any]):
    """Values by wire name, which `Model._take_fields` must pass on unchanged.

    Either the codecs have checked them already, or the model is a program's subclass,
    where each value is checked later by its field's validator.
    """


class ByPydantic(Codec):
    """The codec of a field that a program's subclass declares. pydantic checks it."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self.nullable = codec.nullable

    def read(self, value: Any, reading: Reading) -> Any:
        return self.codec.read(value, reading)


class PydanticLayout(AnnotatedLayout):
    """The layout of a pydantic model. `Layout` documents the methods it overrides."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        # The runtime's own base classes are not generated either, but have no schema.
        self.is_subclass = bool(self.schema) and not is_generated(model)
        """Whether the class is a program's own subclass."""
        self.has_built = False
        """Whether pydantic has built an instance, and so has set itself up."""

    def describe_fields(self) -> list[FieldSpec]:
        if not getattr(self.model, "__pydantic_fields_complete__", False):
            # A class that refers to others through `models` is completed on demand.
            self.model.model_rebuild(_parent_namespace_depth=0)

        fields = []
        for name, info in self.model.model_fields.items():
            fields.append(self._describe_field(name, info))
        self._all_none = dict.fromkeys(self.model.model_fields)
        self._keys = {field.name: field.key for field in fields}
        return fields

    def _describe_field(self, name: str, info: Any) -> FieldSpec:
        key = name if info.alias is None else info.alias
        required = info.is_required()
        if key in self.model.__tags__ and NoneType not in get_args(info.annotation):
            # A tag, such as `kind`, always has a default. So only its annotation says
            # whether a reply needs it.
            required = True

        # pydantic has moved the `Annotated` metadata out, and the codec needs it back.
        hint: Any = info.annotation
        for mark in info.metadata:
            hint = Annotated[hint, mark]
        codec = self.codec_for(hint, may_be_absent=not required)
        if self.is_subclass and not self.is_inherited(name):
            codec = ByPydantic(codec)
        return FieldSpec(name, key, codec, required)

    def is_inherited(self, name: str) -> bool:
        """Whether a field is still as a generated class declares it."""
        for owner in self.model.__mro__:
            if name in getattr(owner, "__annotations__", {}):
                return is_generated(owner)
        return is_generated(self.model)

    def unknown_variant(self) -> Layout:
        layout: Layout = self.model.__unknown_variant__.__layout__
        return layout

    def by_wire_name(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return a constructor's arguments by wire name. An unknown one raises."""
        for name in arguments:
            if self.additional is None and self.field_for(name) is None:
                self.report_stray_key(name, Policy())
        return self.keywords_by_wire_name(arguments)

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        if self.is_subclass and not policy.is_partial:
            return self.validate(given, policy)
        return super()._take(given, policy)

    def validate(
        self, given: Mapping[Any, Any], policy: Policy, instance: Any = None
    ) -> Any:
        """Build a model through pydantic, or fill in `instance`."""
        try:
            if self.is_subclass:
                return self._validate_subclass(given, policy, instance)
            return self._run_pydantic(
                PassThrough(self.take_fields(given, policy)), instance
            )
        except ModelError as error:
            raise as_validation_error(error, self.model.__name__) from None

    def _validate_subclass(
        self, given: Mapping[Any, Any], policy: Policy, instance: Any
    ) -> Any:
        """Build a subclass, whose own validators see the values before the codecs."""
        try:
            return self._run_pydantic(self.unchecked(given, policy), instance)
        except ValidationError:
            # If the fault is one that the codecs know, their error says more.
            self.take_fields(given, policy)
            raise

    def _run_pydantic(self, values: PassThrough, instance: Any) -> Any:
        validator = self.model.__pydantic_validator__
        return validator.validate_python(values, self_instance=instance)

    def unchecked(self, given: Mapping[Any, Any], policy: Policy) -> PassThrough:
        """Return a subclass's values by wire name, for its validators to check."""
        values = PassThrough()
        for key, item in self.load().respell(given, policy).items():
            if item is NULL:
                values[key] = None
            elif item is not None or policy.keeps_none or key in self.required:
                # A None mostly means "not set", and is left out. It stays where it
                # means null, and for a required field, whose validator must see it.
                values[key] = item
        return values

    def assign(self, model: Any, name: str, value: Any) -> None:
        """Set a field of a subclass, which may be frozen or have validators."""
        kind = self.model
        if kind.model_config.get("frozen") or kind.model_fields[name].frozen:
            # This raises pydantic's own error.
            BaseModel.__setattr__(model, name, value)
        try:
            kind.__pydantic_validator__.validate_assignment(model, name, value)
        except ValidationError:
            # If the fault is one that the codecs know, their error says more.
            self.take_field(self.by_name[name], value, model.__policy__)
            raise

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        # `rest` has the fields that are null, and the unknown keys. A null is held as
        # a None that counts as set.
        names_set = set(values)
        unknown = {}
        if rest:
            for key, item in rest.items():
                if key in self.fields:
                    names_set.add(self.fields[key].name)
                else:
                    unknown[key] = item

        model = _new_object(self.model)
        _set_attribute(model, "__dict__", self._all_none | values)
        _set_attribute(model, "__pydantic_fields_set__", names_set)
        _set_attribute(model, "__pydantic_extra__", unknown)
        _set_attribute(model, "__pydantic_private__", None)
        if self.is_subclass:
            self._add_defaults(model, values)
        if model.__pydantic_post_init__:
            model.model_post_init(None)
        return model

    def _add_defaults(self, model: Any, values: dict[str, Any]) -> None:
        """Fill in a subclass's defaults. A tag that a reply lacks stays out."""
        for name, info in self.model.model_fields.items():
            is_tag = self._keys[name] in self.model.__tags__ and self.is_inherited(name)
            if name in model.__pydantic_fields_set__ or info.is_required() or is_tag:
                continue
            vars(model)[name] = info.get_default(
                call_default_factory=True, validated_data=values
            )

    def entries(self, model: Any) -> dict[str, Any]:
        keys = self._keys
        names_set = model.__pydantic_fields_set__
        entries = {}
        for name, value in model.__dict__.items():
            if (value is not None or name in names_set) and name in keys:
                entries[keys[name]] = value
        if model.__pydantic_extra__:
            entries.update(model.__pydantic_extra__)

        if self.is_subclass:
            return self._as_serialized(model, entries)
        return entries

    def _as_serialized(self, model: Any, entries: dict[str, Any]) -> dict[str, Any]:
        """Let pydantic write what a subclass excludes, renames, changes or computes."""
        names = self._customized_fields(model)
        for name in names:
            is_excluded = self.model.model_fields[name].exclude
            # The dump below leaves out None, so a null has to stay in `entries`.
            if is_excluded or getattr(model, name, None) is not None:
                entries.pop(self._keys[name], None)

        names.update(self.model.model_computed_fields)
        dumped: dict[str, Any] = model.model_dump(
            include=names, by_alias=True, exclude_none=True
        )
        return entries | dumped

    def _customized_fields(self, model: Any) -> set[str]:
        """Return the fields that a subclass declares anew, or has a serializer for."""
        serialized = set()
        for serializer in model.__pydantic_decorators__.field_serializers.values():
            serialized.update(serializer.info.fields)

        names = set()
        for name in self._keys:
            if name in serialized or "*" in serialized or not self.is_inherited(name):
                names.add(name)
        return names

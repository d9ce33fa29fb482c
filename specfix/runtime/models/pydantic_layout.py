"""How a pydantic model holds its values, and how a program's subclass is built."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ValidationError

from .base import AnnotatedLayout
from .codecs import Codec, Policy, Reading
from .errors import ModelError
from .layout import FieldSpec, Layout
from .pydantic_errors import as_validation_error
from .values import NULL

_new, _set = object.__new__, object.__setattr__


class ByPydantic(Codec):
    """A field of a program's subclass, with constraints that no codec knows."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self.nullable = codec.nullable

    def read(self, value: Any, reading: Reading) -> Any:
        return self.codec.read(value, reading)


class PydanticLayout(AnnotatedLayout):
    """The layout of a class that pydantic holds the values of."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.is_subclass = bool(self.schema) and "__schema__" not in vars(model)
        """A program's subclass may have validators, so pydantic builds it."""
        self.has_built = False

    def describe_fields(self) -> list[FieldSpec]:
        model = self.model
        if not getattr(model, "__pydantic_fields_complete__", False):
            # A class that refers to others through `_classes` is completed on demand.
            model.model_rebuild(_parent_namespace_depth=0)
        fields = []
        for name, info in model.model_fields.items():
            hint: Any = info.annotation
            for mark in info.metadata:
                hint = Annotated[hint, mark]
            key = name if info.alias is None else info.alias
            # A tag has a default, so only its annotation says whether a reply needs it.
            is_tag = key in model.__tags__ and type(None) not in get_args(
                info.annotation
            )
            required = info.is_required() or is_tag
            codec = self.codec_for(hint, not required)
            if self.is_subclass and not self.is_inherited(name):
                codec = ByPydantic(codec)
            fields.append(FieldSpec(name, key, codec, required))
        self._unset = dict.fromkeys(field.name for field in fields)
        self._keys = {field.name: field.key for field in fields}
        return fields

    def is_inherited(self, name: str) -> bool:
        """Whether a field is still as a generated class declares it."""
        owners = (
            c for c in self.model.__mro__ if name in getattr(c, "__annotations__", {})
        )
        return "__schema__" in vars(next(owners, self.model))

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        if policy.is_partial or not self.is_subclass:
            return super()._take(given, policy)
        return self.validate(given, policy)

    def validate(
        self, given: Mapping[Any, Any], policy: Policy, instance: Any = None
    ) -> Any:
        """Build through pydantic. A subclass's validators come before the codecs."""
        run = partial(
            self.model.__pydantic_validator__.validate_python, self_instance=instance
        )
        try:
            if not self.is_subclass:
                return run(Checked(self.take_fields(given, policy)))
            try:
                return run(self.unchecked(given, policy))
            except ValidationError:
                # If the fault is one that the codecs know, their error says more.
                self.take_fields(given, policy)
                raise
        except ModelError as error:
            raise as_validation_error(error, self.model.__name__) from None

    def assign(self, model: Any, name: str, value: Any) -> None:
        """For a program's subclass, which may be frozen or have validators."""
        kind = self.model
        if kind.model_config.get("frozen") or kind.model_fields[name].frozen:
            BaseModel.__setattr__(model, name, value)
        try:
            kind.__pydantic_validator__.validate_assignment(model, name, value)
        except ValidationError:
            self.take_field(self.by_name[name], value, model.__policy__)
            raise

    def unchecked(self, given: Mapping[Any, Any], policy: Policy) -> Checked:
        """For a subclass, the values by wire name. Each is checked with its field."""
        entries = self.load().respell(given, policy).items()
        kept = (
            e
            for e in entries
            if e[1] is not None or policy.keeps_none or e[0] in self.required
        )
        return Checked((key, None if item is NULL else item) for key, item in kept)

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        given = set(values)
        if rest:
            given.update(self.fields[key].name for key in rest if key in self.fields)
            rest = {key: item for key, item in rest.items() if key not in self.fields}
        model = _new(self.model)
        _set(model, "__dict__", self._unset | values)
        _set(model, "__pydantic_fields_set__", given)
        _set(model, "__pydantic_extra__", rest)
        _set(model, "__pydantic_private__", None)
        if self.is_subclass:
            self._add_defaults(model, values)
        if model.__pydantic_post_init__:
            model.model_post_init(None)
        return model

    def _add_defaults(self, model: Any, values: dict[str, Any]) -> None:
        """Those of a program's subclass. A tag that a reply lacks stays out."""
        for name, info in self.model.model_fields.items():
            is_tag = self._keys[name] in self.model.__tags__ and self.is_inherited(name)
            if name in model.__pydantic_fields_set__ or info.is_required() or is_tag:
                continue
            vars(model)[name] = info.get_default(
                call_default_factory=True, validated_data=values
            )

    def entries(self, model: Any) -> dict[str, Any]:
        keys, given = self._keys, model.__pydantic_fields_set__
        entries = {
            keys[name]: value
            for name, value in model.__dict__.items()
            if (value is not None or name in given) and name in keys
        }
        if model.__pydantic_extra__:
            entries.update(model.__pydantic_extra__)
        return self._as_serialized(model, entries) if self.is_subclass else entries

    def _as_serialized(self, model: Any, entries: dict[str, Any]) -> dict[str, Any]:
        """A subclass may exclude, rename, serialize and compute fields."""
        serializers = model.__pydantic_decorators__.field_serializers.values()
        names = {name for each in serializers for name in each.info.fields}
        names = {n for n in self._keys if {n, "*"} & names or not self.is_inherited(n)}
        for name in names:
            if (
                getattr(model, name, None) is not None
                or self.model.model_fields[name].exclude
            ):
                entries.pop(self._keys[name], None)
        names.update(self.model.model_computed_fields)
        dumped: dict[str, Any] = model.model_dump(
            include=names, by_alias=True, exclude_none=True
        )
        return entries | dumped

    def unknown_variant(self) -> Layout:
        from .pydantic_model import UnknownVariant

        layout: Layout = UnknownVariant.__layout__
        return layout

    def by_wire_name(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A keyword names an attribute, even where it is also another's wire name."""
        for name in arguments:
            if self.additional is None and self.field_for(name) is None:
                # This raises the error for an unknown key.
                self.respell({name: None}, Policy())
        return {self._keys.get(name, name): each for name, each in arguments.items()}


class Checked(dict[str, Any]):
    """Values by wire name that a model's validator need not take again as a whole.

    The codecs have passed them, or for a subclass will check each with its field.
    """

"""The codec of a model class: its fields by wire name, worked out on first use."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ._codecs import ANY, NULL, SCALARS, Codec, OneOfValues, Policy, Time, to_json
from ._errors import ModelError, suggestion, wrong_type

if TYPE_CHECKING:
    from ._base import WireModel

ModelT = TypeVar("ModelT", bound="WireModel")


class FieldSpec(NamedTuple):
    name: str
    key: str
    codec: Codec
    required: bool


class Description(NamedTuple):
    fields: list[FieldSpec]
    additional: Codec | None
    """For the other properties, if the schema invites them."""
    variants: dict[str, Layout]


class Layout(Codec):
    nullable = False

    def __init__(self, model: Any, describe: Callable[[], Description]) -> None:
        self.model = model
        self.schema: str = model.__schema__
        self.wanted = f"an object for {model.__name__}"
        self._describe = describe
        self._is_loaded = False

    def load(self) -> Layout:
        """Resolving annotations imports other classes, so it waits until first use."""
        if not self._is_loaded:
            fields, self.additional, self.variants = self._describe()
            self.fields = {field.key: field for field in fields}
            self.by_name = {field.name: field for field in fields}
            self.required = tuple(field.key for field in fields if field.required)
            self._codecs = {field.key: field.codec for field in fields}
            self._eager_codecs = {field.key: field.codec.eager for field in fields}
            self._untouched = {field.key: field.codec.untouched for field in fields}
            times = (field.key for field in fields if isinstance(field.codec, Time))
            self._passing = {**self._untouched, **dict.fromkeys(times, str)}
            self._others = self.additional or ANY
            self._build = self.model._builder(fields)
            self._is_loaded = True
        return self

    def fits(self, value: Any) -> bool:
        return isinstance(value, (Mapping, self.model))

    def surely_reads(self, value: Any) -> bool:
        if not self._is_loaded:
            self.load()
        if type(value) is not dict or self.variants:
            return False
        passing = self._passing
        for key, item in value.items():
            if type(item) is not passing.get(key) and item is not None:
                codec = self._eager_codecs.get(key, self._others)
                if not codec.surely_reads(item):
                    return False
        for key in self.required:
            item = value.get(key)
            if item is None:
                return False
        return True

    def read(self, value: Any, strict: bool, is_outermost: bool = False) -> Any:
        """A program always looks into the outermost object: its fields never wait."""
        if not self._is_loaded:
            self.load()
        if type(value) is not dict:
            if not isinstance(value, Mapping):
                if strict:
                    raise wrong_type(value, self.wanted)
                return ANY.read(value, strict)
            value = dict(value)
        if self.variants and (variant := self._variant(value)):
            return variant.read(value, strict)
        values = value.copy()
        untouched = self._untouched
        codecs = self._eager_codecs if is_outermost else self._codecs
        try:
            for key, item in value.items():
                if type(item) is not untouched.get(key) and item is not None:
                    values[key] = codecs.get(key, self._others).read(item, strict)
        except ModelError as error:
            raise error.at(key, self.schema) from None
        if strict:
            for key in self.required:
                if values.get(key) is None:
                    self.require(key, values)
        return self._build(values)

    def take(self, value: Any, policy: Policy) -> Any:
        variants = self.load().variants.values()
        if isinstance(value, (self.model, *(variant.model for variant in variants))):
            return value
        if not isinstance(value, Mapping):
            raise wrong_type(value, f"{self.model.__name__} or a dict")
        layout = (self._variant(self.respell(value)) if variants else None) or self
        return layout.load()._build(layout.take_fields(value, policy))

    def take_fields(self, given: Mapping[Any, Any], policy: Policy) -> dict[str, Any]:
        """The checked values, by wire name, of a dict in either spelling."""
        values: dict[str, Any] = {}
        for key, item in self.load().respell(given, policy).items():
            field = self.fields.get(key)
            if item is None and not (policy.keeps_none or (field and field.required)):
                continue
            try:
                is_null = item is None or item is NULL
                codec = field.codec if field else self._others
                values[key] = None if is_null else codec.take(item, policy)
            except ModelError as error:
                raise error.at(key, self.schema) from None
        for key in self.required:
            self.require(key, values)
        return values

    def take_field(self, field: FieldSpec, value: Any, policy: Policy) -> Any:
        """The checked value for one field. None is a null."""
        if value is None or value is NULL:
            if field.required:
                self.require(field.key, {field.key: None})
            return None
        try:
            return field.codec.take(value, policy)
        except ModelError as error:
            raise error.at(field.key, self.schema) from None

    def write(self, value: Any) -> Any:
        if type(value) is self.model:
            entries = value._entries()
        elif isinstance(value, Mapping):
            entries = self.load().respell(value, Policy("warn"))
        else:
            return to_json(value)
        if not self._is_loaded:
            self.load()
        for key, item in entries.items():
            if type(item) not in SCALARS:
                entries[key] = self._codecs.get(key, self._others).write(item)
        return entries

    def respell(
        self, given: Mapping[Any, Any], policy: Policy | None = None
    ) -> dict[str, Any]:
        """The same entries under their wire names."""
        entries = {}
        for key, item in given.items():
            field = self.field_for(key)
            if field and (
                field.key == key
                or (field.key not in given and field.key not in entries)
            ):
                key = field.key
            elif policy and (field or self.additional is None):
                self._report_stray(key, field, policy)
            entries[key] = item
        return entries

    def field_for(self, key: object) -> FieldSpec | None:
        if not isinstance(key, str):
            return None
        field = self.fields.get(key) or self.by_name.get(key)
        if field is None and key.islower() and self.additional is None:
            # Clients differ in where they put underscores: `cluster_i_ps`, `_from`.
            stem = _stem(key)
            return next(
                (f for f in self.fields.values() if _stem(f.name) == stem), None
            )
        return field

    def enums(self) -> dict[str, Sequence[Any]]:
        return {
            key: field.codec.values
            for key, field in self.load().fields.items()
            if isinstance(field.codec, OneOfValues)
        }

    def _variant(self, entries: Mapping[str, Any]) -> Layout | None:
        return self.variants.get(str(entries.get(self.model.__discriminator__)))

    def require(self, key: str, values: Mapping[str, Any]) -> None:
        field = self.fields[key]
        if values.get(key) is None and not (key in values and field.codec.nullable):
            reason = f"`{field.name}` is required, but is missing or null"
            raise ModelError(reason, edit="optional").at(key, self.schema)

    def _report_stray(self, key: Any, twin: FieldSpec | None, policy: Policy) -> None:
        if twin:
            reason = f"{key!r} and {twin.key!r} are the same field"
        else:
            reason = (
                f"unknown key {key!r}{suggestion(key, [*self.fields, *self.by_name])}"
            )
        if policy.unknown_keys == "refuse":
            raise ModelError(reason).at(key, self.schema)
        # Keys with `$` are the directives of a strategic merge patch.
        if policy.unknown_keys == "warn" and not str(key).startswith("$"):
            message = f"{self.model.__name__}: {reason} (it is sent as it is)"
            warnings.warn(message, stacklevel=_depth_of_caller())


def _stem(name: str) -> str:
    return re.sub(r"_(?=[a-z]s$)", "", name.removeprefix("var_").strip("_"))


def _depth_of_caller() -> int:
    """The first frame that is the program's own, so that a warning names its line."""
    libraries = (f"{__package__}.", "kubernetes.", "pydantic.")
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(libraries):
        frame, depth = frame.f_back, depth + 1
    return depth

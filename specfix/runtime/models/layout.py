"""The codec of a model class: how its fields are read, taken and written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .. import PACKAGE
from .codecs import ANY, Codec, Nullable, OneOfValues, Policy, Reading, once
from .errors import ModelError, wrong_type
from .spelling import name_stem, report_stray_key
from .values import NULL, SCALARS, to_json, without_nones

if TYPE_CHECKING:
    from .base import WireModel

ModelT = TypeVar("ModelT", bound="WireModel")


class FieldSpec(NamedTuple):
    """One field of a model."""

    name: str
    key: str
    """Its name on the wire."""
    codec: Codec
    required: bool


class Description(NamedTuple):
    """All that a layout needs to know of its class."""

    fields: list[FieldSpec]
    additional: Codec | None
    """For the other properties, if the schema invites them."""
    variants: dict[str, Layout]
    """By the value of the discriminator, the classes that stand in for this one."""
    foreign_tags: dict[str, dict[str, str]]
    """By property, the values that choose a sibling class, and that class's name."""


class Layout(Codec):
    """Each style has a subclass, which knows how its instances hold their values."""

    nullable = False
    remembers_nulls = False
    """Whether `remember_nulls` wants every object, and not only one with other keys."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.schema: str = model.__schema__
        self.wanted = f"an object for {model.__name__}"
        self.is_loaded = False

    def describe(self) -> Description:
        raise NotImplementedError

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        """An instance. `values` is by attribute; `rest` has nulls and unknown keys."""
        raise NotImplementedError

    def entries(self, model: Any) -> dict[str, Any]:
        """A new dict of an instance's values by wire name, with None for a null."""
        raise NotImplementedError

    def unknown_variant(self) -> Layout:
        """The layout for a member of a union that the spec does not list."""
        raise NotImplementedError

    def load(self) -> Layout:
        """Resolving annotations imports other classes, so it waits until first use.

        Two threads may both get here. They work out the same, and flag it last.
        """
        if not self.is_loaded:
            fields, self.additional, self.variants, self._foreign_tags = self.describe()
            self.fields = {field.key: field for field in fields}
            self.by_name = {field.name: field for field in fields}
            self.required = {field.key: field for field in fields if field.required}
            self._others = self.additional or ANY
            self._codecs = {field.key: field.codec for field in fields}
            self._readers = {
                field.key: (field.name, field.codec.untouched, field.codec.read)
                for field in fields
            }
            self.is_loaded = True
        return self

    def fits(self, value: Any) -> bool:
        return isinstance(value, (Mapping, self.model)) or self._is_child(value)

    def _is_child(self, value: Any) -> bool:
        """Whether a value's schema extends this one. The classes do not inherit."""
        kind = type(value)
        return self.model.__name__ in getattr(kind, "__parents__", ()) and isinstance(
            getattr(kind, "__layout__", None), Layout
        )

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not dict and not isinstance(value, Mapping):
            if reading.strict and not self.model.__untyped__:
                raise wrong_type(value, self.wanted)
            return ANY.read(value, reading)
        if reading.attempts is None:
            return self._read(value, reading)
        return once(self, self._read, value, reading)

    def _read(self, data: Mapping[str, Any], reading: Reading) -> Any:
        if not self.is_loaded:
            self.load()
        if self.variants and (variant := self._variant(data)):
            if reading.strict:
                self._check_for(variant, data, reading)
            return variant.read(data, reading)
        readers = self._readers
        values: dict[str, Any] = {}
        rest: dict[str, Any] = {}
        key = None
        try:
            for key, item in data.items():
                if item is None:
                    rest[key] = None
                elif reader := readers.get(key):
                    name, as_is, read = reader
                    values[name] = item if type(item) is as_is else read(item, reading)
                else:
                    rest[key] = self._others.read(item, reading)
        except ModelError as error:
            raise self._located(error, key) from None
        for field in self.required.values():
            if field.name not in values and reading.strict:
                self.require(field, data)
        model = self.build(values, rest)
        if rest or self.remembers_nulls:
            self.remember_nulls(model, data)
        return model

    def remember_nulls(self, model: Any, data: Mapping[str, Any]) -> None:
        """Lets a style note which nulls came from the server."""

    def take(self, value: Any, policy: Policy) -> Any:
        variants = self.load().variants.values()
        if isinstance(value, (self.model, *(variant.model for variant in variants))):
            return value
        if not isinstance(value, Mapping):
            if self._is_child(value):
                return value
            if self.model.__untyped__ and type(value) in (*SCALARS, list):
                return ANY.take(value, policy)
            raise wrong_type(value, f"{self.model.__name__} or a dict")
        return once(self, self._take, value, policy)

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        layout = (self._variant(self.respell(given)) if self.variants else None) or self
        entries = layout.take_fields(given, policy)
        if layout is not self:
            try:
                self._check_for(layout, entries, policy)
            except ModelError as error:
                raise error.by_program() from None
        values, rest = {}, {}
        for key, item in entries.items():
            if key not in layout.fields:
                rest[key] = item
            elif item is None:
                rest[key] = NULL
            else:
                values[layout.fields[key].name] = item
        return layout.build(values, rest)

    def take_fields(self, given: Mapping[Any, Any], policy: Policy) -> dict[str, Any]:
        """The checked values, by wire name, of a dict in either spelling."""
        values: dict[str, Any] = {}
        may_have_dumps = policy.unknown_keys == "warn" or policy.is_from_server
        if may_have_dumps and self.is_dump(given):
            given, policy = self.for_dump(given, policy)
        for key, item in self.load().respell(given, policy).items():
            field = self.fields.get(key)
            is_needed = field and field.required and not policy.is_partial
            if item is None and not (policy.keeps_none or is_needed):
                continue
            try:
                is_null = item is None or item is NULL
                codec = field.codec if field else self._others
                values[key] = None if is_null else codec.take(item, policy)
            except ModelError as error:
                raise self._located(error.by_program(), key) from None
        for key, tag in self.model.__tags__.items():
            values.setdefault(key, tag)
        for key in self._foreign_tags:
            self._refuse_foreign_tag(key, values.get(key))
        for field in self.required.values():
            self.require(field, values, policy)
        return values

    def _located(self, error: ModelError, key: Any) -> ModelError:
        if key in self.fields:
            return error.at(key, self.schema)
        return error.at_other_property(key, self.schema)

    def is_dump(self, given: Mapping[Any, Any]) -> bool:
        """Whether a dict is from `to_dict()`, where None only means unset."""
        names = getattr(self.model, "openapi_types", self.load().by_name).keys()
        return (
            len(names) > 1
            and given.keys() >= names
            and names != self.load().fields.keys()
        )

    def for_dump(
        self, given: Mapping[Any, Any], policy: Policy
    ) -> tuple[Mapping[Any, Any], Policy]:
        """How to take a `to_dict()`. Its unknown keys are the server's own."""
        return given, policy._replace(
            unknown_keys="keep", keeps_none=False, is_from_server=False
        )

    def take_field(self, field: FieldSpec, value: Any, policy: Policy) -> Any:
        """The checked value for one field. None is a null."""
        if value is None or value is NULL:
            if field.required:
                self.require(field, {field.key: None}, policy)
            return None
        if field.key in self._foreign_tags:
            self._refuse_foreign_tag(field.key, value)
        try:
            return field.codec.take(value, policy)
        except ModelError as error:
            raise error.by_program().at(field.key, self.schema) from None

    def _refuse_foreign_tag(self, key: str, value: Any) -> None:
        if other := self._foreign_tags[key].get(_tag_text(value)):
            reason = f"{value!r} stands for {other}, not for {self.model.__name__}"
            raise ModelError(reason).at(key, self.schema)

    def _check_for(
        self, variant: Layout, entries: Mapping[str, Any], how: Reading | Policy
    ) -> None:
        """A variant need not extend this class, whose demands hold all the same."""
        for key, field in self.fields.items():
            theirs = variant.load().fields.get(key)
            if field.required and not (theirs and theirs.required):
                self.require(field, entries, how if isinstance(how, Policy) else None)
            if theirs and theirs.codec.is_tolerant and entries.get(key) is not None:
                try:
                    if isinstance(how, Policy):
                        field.codec.take(entries[key], how)
                    else:
                        field.codec.read(entries[key], how)
                except ModelError as error:
                    raise error.at(key, self.schema) from None

    def require(
        self, field: FieldSpec, entries: Mapping[str, Any], policy: Policy | None = None
    ) -> None:
        """Raises unless `entries` has a required field. A reply has no policy."""
        key = field.key
        is_there = entries.get(key) is not None or (
            key in entries and field.codec.nullable
        )
        if is_there or (policy and policy.is_partial):
            return
        reason = f"`{field.name}` is required, but is missing or null"
        error = ModelError(reason, edit="optional")
        if policy:
            call = f"{PACKAGE}.partial({self.model.__name__}, ...)"
            error.advice = f"For a patch, {call} lets required fields be missing."
        raise error.at(key, self.schema)

    def write(self, value: Any) -> Any:
        if not self.is_loaded:
            self.load()
        if type(value) is self.model:
            entries = self.entries(value)
        elif isinstance(value, Mapping):
            entries = self.dict_entries(value)
        else:
            return to_json(value)
        for key, item in entries.items():
            if type(item) not in SCALARS:
                entries[key] = self._codecs.get(key, self._others).write(item)
        return entries

    def dict_entries(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        """The values by wire name of a dict that stands in the place of a model."""
        return self.respell(self.safe_to_respell(given), Policy("warn"))

    def safe_to_respell(self, given: Mapping[Any, Any]) -> dict[Any, Any]:
        """A dict without the Nones that respelling would turn into nulls.

        A server ignores `node_selector: None`, but in a patch `nodeSelector: null`
        deletes. The same goes for every None beneath a key that is respelt.
        """
        entries = {}
        for key, item in given.items():
            if key in self.fields or self.field_for(key) is None:
                entries[key] = item
            elif item is not None:
                entries[key] = without_nones(item)
        return entries

    def respell(
        self, given: Mapping[Any, Any], policy: Policy | None = None
    ) -> dict[str, Any]:
        """The same entries under their wire names."""
        if policy and policy.is_from_server and self.additional:
            # In an object that takes any key, `log_level` need not mean `logLevel`.
            return dict(given)
        entries = {}
        for key, item in given.items():
            field = self.field_for(key)
            if field and (
                field.key == key
                or (field.key not in given and field.key not in entries)
            ):
                key = field.key
            elif policy and (field or self.additional is None):
                report_stray_key(self, key, policy)
            entries[key] = item
        return entries

    def field_for(self, key: object) -> FieldSpec | None:
        """The field that a key means, by its wire name or its attribute's."""
        if not isinstance(key, str):
            return None
        field = self.fields.get(key) or self.by_name.get(key)
        if field is None and key.islower() and self.additional is None:
            stem = name_stem(key)
            fields = self.fields.values()
            return next((f for f in fields if name_stem(f.name) == stem), None)
        return field

    def within(self, step: object) -> Codec:
        field = self.load().field_for(step)
        return field.codec if field else self._others

    def wire_name(self, key: str) -> str:
        field = self.load().field_for(key)
        return field.key if field else key

    def enums(self) -> dict[str, Sequence[Any]]:
        """By wire name, the values of each field that has an enum."""
        enums: dict[str, Sequence[Any]] = {}
        for _, key, codec, _ in self.load().fields.values():
            inner = codec.inner if isinstance(codec, Nullable) else codec
            if isinstance(inner, OneOfValues):
                enums[key] = inner.values
        return enums

    def _variant(self, entries: Mapping[str, Any]) -> Layout | None:
        return self.variants.get(_tag_text(entries.get(self.model.__discriminator__)))


def _tag_text(value: Any) -> str:
    return str(value).lower() if type(value) is bool else str(value)

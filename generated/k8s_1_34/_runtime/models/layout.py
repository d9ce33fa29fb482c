"""The layout: the codec of a model class, which reads, takes and writes its fields.

A variant is a class that a discriminator chooses in the place of its base class, such
as `Cat` for `Pet`. The discriminator's value in an object is its tag.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, TypeVar

from .. import PACKAGE
from .attempts import once
from .codecs import ANY, Codec, Policy, Reading
from .errors import ModelError, wrong_type
from .fields import FieldSpec, FieldTable
from .values import NULL, SCALARS, to_json

if TYPE_CHECKING:
    from typing_extensions import Self

ModelT = TypeVar("ModelT", bound="AnyModel")


class AnyModel(Protocol):
    """What generic code needs of a model class. `base.WireModel` has it all."""

    __schema__: ClassVar[str]
    __layout__: ClassVar[Any]

    @classmethod
    def from_wire(cls, data: Any, strict: bool = True) -> Self: ...

    def to_wire(self) -> dict[str, Any]: ...


class Description(NamedTuple):
    """All that a layout needs to know of its class."""

    fields: list[FieldSpec]
    additional: Codec | None
    """The codec of the other properties, if the schema declares any."""
    variants: dict[str, Layout]
    """By the value of the discriminator, the classes that stand in for this one."""
    foreign_tags: dict[str, dict[str, str]]
    """By property, the values that choose a sibling class, and that class's name."""


class Layout(FieldTable):
    """The codec of one model class.

    Each style has a subclass, which knows how its instances hold their values.
    """

    nullable = False
    remembers_nulls = False
    """Whether to call `remember_nulls` even if there is no null or unknown key."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.wanted = f"an object for {model.__name__}"
        self.is_loaded = False

    # The methods that each style implements.

    def describe(self) -> Description:
        """Return the class's fields and variants."""
        raise NotImplementedError

    def build(self, values: dict[str, Any], rest: dict[str, Any]) -> Any:
        """Return an instance.

        `values` is by attribute. `rest` has the nulls and unknown keys, by wire name.
        """
        raise NotImplementedError

    def entries(self, model: Any) -> dict[str, Any]:
        """Return a new dict of an instance's values by wire name. None is a null."""
        raise NotImplementedError

    def unknown_variant(self) -> Layout:
        """Return the layout for a member of a union that the spec does not list."""
        raise NotImplementedError

    def remember_nulls(self, model: Any, data: Mapping[str, Any]) -> None:
        """Let a style note which nulls came from the server."""

    # Setting up.

    def load(self) -> Layout:
        """Fill the tables on first use, since resolving annotations imports classes.

        Two threads may both get here. That is safe: both compute the same tables, and
        `is_loaded` is set last.
        """
        if self.is_loaded:
            return self

        description = self.describe()
        self.set_fields(description.fields, description.additional)
        self.variants = description.variants
        self._foreign_tags = description.foreign_tags

        # These tables save attribute look-ups in the hot loops of `_read` and `write`.
        codecs = {}
        readers = {}
        for field in description.fields:
            codecs[field.key] = field.codec
            readers[field.key] = (field.name, field.codec.untouched, field.codec.read)
        self._codecs = codecs
        self._readers = readers

        self.is_loaded = True
        return self

    def fits(self, value: Any) -> bool:
        return isinstance(value, (Mapping, self.model)) or self._is_child(value)

    def _is_child(self, value: Any) -> bool:
        """Whether a value's schema extends this one through `allOf`.

        `isinstance` cannot tell, since generated classes do not inherit from each
        other.
        """
        kind = type(value)
        if not isinstance(getattr(kind, "__layout__", None), Layout):
            return False
        return self.model.__name__ in getattr(kind, "__parents__", ())

    # Reading a reply.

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
        if self.variants:
            variant = self.variant_for(data)
            if variant is not None:
                if reading.strict:
                    self._check_as_base(variant, data, reading)
                return variant.read(data, reading)

        readers = self._readers
        values: dict[str, Any] = {}
        rest: dict[str, Any] = {}
        try:
            for key, item in data.items():
                reader = readers.get(key)
                if item is None:
                    rest[key] = None
                elif reader is None:
                    rest[key] = self._others.read(item, reading)
                else:
                    name, untouched, read = reader
                    if type(item) is untouched:
                        values[name] = item
                    else:
                        values[name] = read(item, reading)
        except ModelError as error:
            raise self._located(error, key) from None

        for field in self.required.values():
            if field.name not in values and reading.strict:
                self.require(field, data)

        model = self.build(values, rest)
        if rest or self.remembers_nulls:
            self.remember_nulls(model, data)
        return model

    # Taking what a program gives.

    def take(self, value: Any, policy: Policy) -> Any:
        self.load()
        if isinstance(value, self.model):
            return value
        if isinstance(value, Mapping):
            return once(self, self._take, value, policy)

        for variant in self.variants.values():
            if isinstance(value, variant.model):
                return value
        if self._is_child(value):
            return value
        if self.model.__untyped__ and (type(value) in SCALARS or type(value) is list):
            return ANY.take(value, policy)
        raise wrong_type(value, f"{self.model.__name__} or a dict")

    def _take(self, given: Mapping[Any, Any], policy: Policy) -> Any:
        layout = self
        if self.variants:
            layout = self.variant_for(self.respell(given)) or self
        entries = layout.take_fields(given, policy)
        if layout is not self:
            try:
                self._check_as_base(layout, entries, policy)
            except ModelError as error:
                raise error.by_program() from None

        values = {}
        rest = {}
        for key, item in entries.items():
            if key not in layout.fields:
                rest[key] = item
            elif item is None:
                rest[key] = NULL
            else:
                values[layout.fields[key].name] = item
        return layout.build(values, rest)

    def take_fields(self, given: Mapping[Any, Any], policy: Policy) -> dict[str, Any]:
        """Return the checked values, by wire name, of a dict in any spelling."""
        self.load()
        may_be_dump = policy.unknown_keys == "warn" or policy.is_from_server
        if may_be_dump and self.is_dump(given):
            given, policy = self.for_dump(given, policy)

        values: dict[str, Any] = {}
        for key, item in self.respell(given, policy).items():
            if item is None:
                is_needed = key in self.required and not policy.is_partial
                if policy.keeps_none or is_needed:
                    values[key] = None
            elif item is NULL:
                values[key] = None
            else:
                try:
                    values[key] = self._codecs.get(key, self._others).take(item, policy)
                except ModelError as error:
                    raise self._located(error.by_program(), key) from None

        if not policy.is_trial:
            for key, tag in self.model.__tags__.items():
                values.setdefault(key, tag)
        for key in self._foreign_tags:
            self._refuse_foreign_tag(key, values.get(key))
        for field in self.required.values():
            self.require(field, values, policy)
        return values

    def take_field(self, field: FieldSpec, value: Any, policy: Policy) -> Any:
        """Return the checked value for one field. None is a null."""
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
        sibling = self._foreign_tags[key].get(_tag_text(value))
        if sibling:
            reason = f"{value!r} stands for {sibling}, not for {self.model.__name__}"
            raise ModelError(reason).at(key, self.schema)

    # Writing.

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

    # Variants: the classes that a discriminator chooses in the place of this one.

    def variant_for(self, entries: Mapping[str, Any]) -> Layout | None:
        """Return the class that an object's tag chooses. It may have variants too."""
        chosen = self._named_by_tag(entries)

        # If the mappings form a cycle, no variant is chosen.
        visited = [self]
        layout = chosen
        while layout is not None:
            if layout in visited:
                return None
            visited.append(layout)
            layout = layout._named_by_tag(entries)
        return chosen

    def _named_by_tag(self, entries: Mapping[str, Any]) -> Layout | None:
        if not self.load().variants:
            return None
        tag = entries.get(self.model.__discriminator__)
        return self.variants.get(_tag_text(tag))

    def required_beyond(self, variant: Layout) -> list[FieldSpec]:
        """Return the fields that this class requires, and a variant of it does not."""
        fields = []
        for key, field in self.required.items():
            if key not in variant.required:
                fields.append(field)
        return fields

    def typed_beyond(self, variant: Layout) -> list[FieldSpec]:
        """Return the fields whose type this class checks, and a variant does not."""
        fields = []
        for key, field in self.fields.items():
            if key in variant.fields and variant.fields[key].codec.is_tolerant:
                fields.append(field)
        return fields

    def _check_as_base(
        self, variant: Layout, entries: Mapping[str, Any], options: Reading | Policy
    ) -> None:
        """Apply this class's own checks to an object that is one of its variants.

        A variant need not extend this class, so its own checks may not cover them.
        """
        policy = options if isinstance(options, Policy) else None
        for field in self.required_beyond(variant):
            self.require(field, entries, policy)

        for field in self.typed_beyond(variant):
            value = entries.get(field.key)
            if value is None:
                continue
            try:
                if isinstance(options, Policy):
                    field.codec.take(value, options)
                else:
                    field.codec.read(value, options)
            except ModelError as error:
                raise error.at(field.key, self.schema) from None

    # Errors.

    def require(
        self, field: FieldSpec, entries: Mapping[str, Any], policy: Policy | None = None
    ) -> None:
        """Raise if `entries` lacks a required field. `policy` is None for a reply."""
        if field.is_present_in(entries) or (policy and policy.is_partial):
            return
        reason = f"`{field.name}` is required, but is missing or null"
        error = ModelError(reason, edit="optional")
        if policy:
            call = f"{PACKAGE}.partial({self.model.__name__}, ...)"
            error.advice = f"For a patch, {call} lets required fields be missing."
        raise error.at(field.key, self.schema)

    def _located(self, error: ModelError, key: Any) -> ModelError:
        if key in self.fields:
            return error.at(key, self.schema)
        return error.at_other_property(key, self.schema)


def _tag_text(value: Any) -> str:
    """Return a tag's value as a discriminator's mapping spells it."""
    if type(value) is bool:
        return str(value).lower()
    return str(value)

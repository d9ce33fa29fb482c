"""The layout: the codec of a model class.

It reads a model from a server's JSON, takes (checks) the values that a program gives,
and writes JSON. Each style of model, such as plain or pydantic, has its own subclass.

A variant is a class that a discriminator chooses in the place of its base class, such
as `Cat` for `Pet`. The discriminator's value in an object is its tag.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from .attempts import once
from .codecs import ANY, Codec, Policy, Reading
from .errors import ModelError, wrong_type
from .fields import FieldSpec, FieldTable
from .values import NULL, SCALARS, to_json

ModelT = TypeVar("ModelT", bound="AnyModel")
T = TypeVar("T")


class AnyModel(Protocol):
    """What generic code needs of a model class. `base.WireModel` has it all."""

    __schema__: ClassVar[str]
    __layout__: ClassVar[Any]

    @classmethod
    def from_wire(cls, data: Any, strict: bool = True) -> Any: ...

    def to_wire(self) -> dict[str, Any]: ...


class Description(NamedTuple):
    """All that a layout needs to know of its class."""

    fields: list[FieldSpec]
    additional: Codec | None
    """The codec of the other properties, if the schema declares any."""
    variants: dict[str, Layout]
    """The layout of the variant that each tag chooses."""
    sibling_tags: dict[str, dict[str, str]]
    """The tags of sibling classes. For `Cat` this may be {"kind": {"dog": "Dog"}}."""


class Layout(FieldTable):
    """The codec of one model class.

    It uses these constants of the generated class, `self.model`:

    - `__discriminator__`: the wire name of the property that holds the tag.
    - `__tags__`: the class's own tags, such as {"kind": "cat"}. They are filled in if a
      program leaves them out.
    - `__untyped__`: whether the schema lacks `type: object`, and so also allows a
      scalar or a list.
    - `__parents__`: the names of the classes that it extends through `allOf`.
    """

    nullable = False
    remembers_nulls = False
    """Whether `remember_nulls` runs for every object read, even one without nulls."""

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

        `values` has the fields that are not null, by attribute. `rest` has the unknown
        keys and the null fields, by wire name. Such a field's value tells where the
        null came from: it is None if from the server, and NULL if from the program.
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
        self._sibling_tags = description.sibling_tags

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
        return isinstance(value, (Mapping, self.model)) or self._extends_this(value)

    def _extends_this(self, value: Any) -> bool:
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
            # `once` caches results while a union tries its members. This value is in
            # no union, so skipping that call saves time.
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
        key = ""
        try:
            for key, item in data.items():
                reader = readers.get(key)
                if item is None:
                    rest[key] = None  # The server's null. See `build`.
                elif reader is None:
                    rest[key] = self.other_codec.read(item, reading)
                else:
                    name, type_kept_as_is, read = reader
                    if type(item) is type_kept_as_is:
                        values[name] = item
                    else:
                        values[name] = read(item, reading)
        except ModelError as error:
            raise self.with_path(error, key) from None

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
        if self._extends_this(value):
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
                rest[key] = NULL  # The program's null. See `build`.
            else:
                values[layout.fields[key].name] = item
        return layout.build(values, rest)

    def take_fields(self, given: Mapping[Any, Any], policy: Policy) -> dict[str, Any]:
        """Return the checked values of a program's dict, by wire name.

        In `given`, NULL is a null, and None usually leaves an optional field out. In
        the result, None is a null.
        """
        self.load()
        if policy.accepts_dumps and self.is_dump(given):
            # This is the result of a model's `to_dict()`, where None only means unset.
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
                    values[key] = self._codecs.get(key, self.other_codec).take(
                        item, policy
                    )
                except ModelError as error:
                    raise self.with_path(error.by_program(), key) from None

        # In a trial, a union tests how well a server's value fits this class. The
        # value must be judged as it came, so no tag is filled in.
        if not policy.is_trial:
            for key, tag in self.model.__tags__.items():
                values.setdefault(key, tag)
        for key in self._sibling_tags:
            self._refuse_sibling_tag(key, values.get(key))
        for field in self.required.values():
            self.require(field, values, policy)
        return values

    def take_field(self, field: FieldSpec, value: Any, policy: Policy) -> Any:
        """Return the checked value for one field. None is a null."""
        if value is None or value is NULL:
            if field.required:
                self.require(field, {field.key: None}, policy)
            return None
        if field.key in self._sibling_tags:
            self._refuse_sibling_tag(field.key, value)
        try:
            return field.codec.take(value, policy)
        except ModelError as error:
            raise error.by_program().at(field.key, self.schema) from None

    def _refuse_sibling_tag(self, key: str, value: Any) -> None:
        """Raise for a tag of a sibling class, as in `Cat(kind="dog")`."""
        sibling = _look_up_tag(self._sibling_tags[key], value)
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
                entries[key] = self._codecs.get(key, self.other_codec).write(item)
        return entries

    # Variants: the classes that a discriminator chooses in the place of this one.

    def variant_for(self, entries: Mapping[str, Any]) -> Layout | None:
        """Return the variant that an object's tag chooses, or None if there is none."""
        chosen = self._named_by_tag(entries)

        # That variant may choose a variant in turn. If the chain comes back to a class,
        # reading would never end, so no variant is chosen.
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
        return _look_up_tag(self.variants, tag)

    def _check_as_base(
        self, variant: Layout, entries: Mapping[str, Any], options: Reading | Policy
    ) -> None:
        """Apply this class's own checks to an object that is one of its variants.

        A variant need not extend this class, so it may lack some of these checks.
        `options` is a Reading for a server's object, and a Policy for a program's.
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


def _look_up_tag(by_tag: Mapping[str, T], tag: Any) -> T | None:
    """Return the entry for a tag, or None. An absent or null tag matches no key.

    The keys of a discriminator's mapping are strings, so 1 is "1" and True is "true".
    """
    if tag is None or tag is NULL:
        return None
    if type(tag) is bool:
        return by_tag.get(str(tag).lower())
    return by_tag.get(str(tag))

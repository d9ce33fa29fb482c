"""The fields of a model class, and which of them a program's key means.

A program may spell a key as the wire does (`hostIPs`), as the attribute is called
(`host_ips`), or as another client calls that attribute (`host_i_ps`). To *respell*
a key is to replace it with the wire name. A `Policy` says how strictly a program's
values are checked.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import PACKAGE
from .codecs import ANY, Codec, Policy
from .errors import ModelError, suggestion
from .values import without_nones
from .warning import warn_program


class FieldSpec(NamedTuple):
    """One field of a model."""

    name: str
    """The name of its attribute."""
    key: str
    """Its name on the wire."""
    codec: Codec
    required: bool

    def is_present_in(self, entries: Mapping[str, Any]) -> bool:
        """Whether an object has a value for it. A null counts only if allowed."""
        if entries.get(self.key) is not None:
            return True
        return self.key in entries and self.codec.nullable


class FieldTable(Codec):
    """The field look-up of a model class's codec, and the base of `layout.Layout`.

    It is empty until `load` has run.
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        self.schema: str = model.__schema__

    def load(self) -> FieldTable:
        """Call `set_fields`, unless that has been done."""
        raise NotImplementedError

    def set_fields(self, fields: list[FieldSpec], additional: Codec | None) -> None:
        """Fill the table. `additional` is for other keys, if the schema has any."""
        self.fields = {field.key: field for field in fields}
        self.by_name = {field.name: field for field in fields}
        self.required = {field.key: field for field in fields if field.required}
        self.additional = additional
        self.other_codec = additional or ANY
        """The codec for the value of a key that is not a field."""
        self._by_stem: dict[str, FieldSpec] | None = None

    def field_for(self, key: object) -> FieldSpec | None:
        """Return the field that a key means, in any spelling."""
        if not isinstance(key, str):
            return None
        field = self.fields.get(key) or self.by_name.get(key)
        # The key may be another client's name for an attribute, which is in lower case.
        # If the schema allows other keys, it may be one of those, so nothing is tried.
        if field is None and key.islower() and self.additional is None:
            return self._fields_by_stem().get(_stem(key))
        return field

    def _fields_by_stem(self) -> dict[str, FieldSpec]:
        if self._by_stem is None:
            by_stem: dict[str, FieldSpec] = {}
            for field in self.fields.values():
                by_stem.setdefault(_stem(field.name), field)
            self._by_stem = by_stem
        return self._by_stem

    def within(self, step: object) -> Codec:
        field = self.load().field_for(step)
        if field is None:
            return self.other_codec
        return field.codec

    def wire_name(self, key: str) -> str:
        field = self.load().field_for(key)
        if field is None:
            return key
        return field.key

    def enums(self) -> dict[str, Sequence[Any]]:
        """Return the values of each field that has an enum, by wire name."""
        enums = {}
        for key, field in self.load().fields.items():
            values = field.codec.enum_values()
            if values:
                enums[key] = values
        return enums

    def required_beyond(self, variant: FieldTable) -> list[FieldSpec]:
        """Return the fields that this class requires, and a variant of it does not.

        A variant is a class that a discriminator chooses in the place of this one.
        """
        fields = []
        for key, field in self.required.items():
            if key not in variant.required:
                fields.append(field)
        return fields

    def typed_beyond(self, variant: FieldTable) -> list[FieldSpec]:
        """Return the fields whose type this class checks, and a variant does not."""
        fields = []
        for key, field in self.fields.items():
            if key in variant.fields and variant.fields[key].codec.is_tolerant:
                fields.append(field)
        return fields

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

    def with_path(self, error: ModelError, key: Any) -> ModelError:
        """Return the error in a key's value, with that key at the front of its path."""
        if key in self.fields:
            return error.at(key, self.schema)
        return error.at_other_property(key, self.schema)

    def respell(
        self, given: Mapping[Any, Any], policy: Policy | None = None
    ) -> dict[str, Any]:
        """Return the same entries under their wire names.

        An unknown key, or a second spelling of a field, stays as it is. If there is a
        policy, such a key also raises or warns, as the policy says.
        """
        if policy and policy.is_from_server and self.additional:
            # In an object that takes any key, `log_level` need not mean `logLevel`.
            return dict(given)

        entries = {}
        for key, item in given.items():
            field = self.field_for(key)
            if field is None:
                if policy and self.additional is None:
                    self.report_stray_key(key, policy)
                entries[key] = item
            elif field.key != key and (field.key in given or field.key in entries):
                # The dict has this field in another spelling too.
                if policy:
                    self.report_stray_key(key, policy)
                entries[key] = item
            else:
                entries[field.key] = item
        return entries

    def report_stray_key(self, key: Any, policy: Policy) -> None:
        """Raise or warn for an unknown key, or for a second spelling of a field."""
        if policy.unknown_keys == "keep":
            return
        if policy.accepts_patch_directives and str(key).startswith("$"):
            return

        field = self.field_for(key)
        if field:
            reason = f"{key!r} and {field.key!r} are the same field"
        else:
            reason = f"unknown key {key!r}"
            # Suggesting is slow, so it is skipped while a union only tries a member.
            if not policy.is_trial:
                reason += suggestion(key, [*self.fields, *self.by_name])

        if policy.unknown_keys == "refuse":
            raise ModelError(reason).at(key, self.schema)
        warn_program(f"{self.model.__name__}: {reason} (it is sent as it is)")

    def keywords_by_wire_name(self, keywords: dict[str, Any]) -> dict[str, Any]:
        """Return a call's keyword arguments under their wire names.

        If a keyword is one field's attribute and another field's wire name, it means
        the attribute.
        """
        entries = {}
        for name, value in keywords.items():
            if name in self.by_name:
                entries[self.by_name[name].key] = value
            else:
                entries[name] = value
        return entries

    def safe_to_respell(self, given: Mapping[Any, Any]) -> dict[Any, Any]:
        """Return a dict without the Nones that respelling would turn into nulls.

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

    def dict_entries(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        """Return the values, by wire name, of a dict that stands in for a model."""
        return self.respell(self.safe_to_respell(given), Policy("warn"))

    def is_dump(self, given: Mapping[Any, Any]) -> bool:
        """Whether a dict is a dump: the result of a model's `to_dict()`.

        In a dump, None only means unset. A dump is recognized by having every
        attribute's name as a key, provided that those differ from the wire names.
        """
        self.load()
        # A class of the Kubernetes client lists its attributes in `openapi_types`.
        names = getattr(self.model, "openapi_types", self.by_name).keys()
        # A dict with a single key may well have been written by hand.
        if len(names) <= 1:
            return False
        return given.keys() >= names and names != self.fields.keys()

    def for_dump(
        self, given: Mapping[Any, Any], policy: Policy
    ) -> tuple[Mapping[Any, Any], Policy]:
        """Return the entries and the policy with which to take a dump.

        A dump's unknown keys came from the server, so they are kept.
        """
        return given, policy._replace(
            unknown_keys="keep", keeps_none=False, is_from_server=False
        )


def _stem(name: str) -> str:
    """Normalize an attribute's name: `_from`, `from_` and `var_from` give `from`."""
    name = name.removeprefix("var_").strip("_")
    # `cluster_i_ps` is `cluster_ips`.
    return re.sub(r"_(?=[a-z]s$)", "", name)

"""The edits that `specfix patch EDIT SCHEMA.PROPERTY VALUE...` can make, as overlay actions."""

from collections.abc import Sequence

from specfix.check.fixes import Fixer
from specfix.codegen.lookup import Lookup
from specfix.document import Json
from specfix.errors import SpecfixError, did_you_mean
from specfix.sdk.mending import enum_types, typed_values
from specfix.spec import Schema
from specfix.spec.dialects import CRD
from specfix.spec.references import reference_to
from specfix.spec.shapes import Record, records_in

EDITS = ("optional", "required", "nullable", "enum", "type", "format", "add", "remove", "rename")

# The edits that are not listed take no values.
_VALUES_OF_EDIT = {
    "enum": "the values to allow",
    "type": "one type or more",
    "add": "one type or more, or a schema's name",
    "format": "one format, or `none`",
    "rename": "one new name",
}
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_CHOOSE_A_TYPE = f"Choose from {', '.join(_TYPES)}."
_TEXT_FORMATS = ("date", "date-time", "time", "byte", "binary", "uuid")


def check_usage(edit: str, values: Sequence[str]) -> None:
    """Raise unless there is such an edit, and it takes such values."""
    if edit not in EDITS:
        next_step = did_you_mean(edit, EDITS, f"Choose from {', '.join(EDITS)}.")
        raise SpecfixError.at("EDIT", f"There is no edit {edit!r}.", next_step)

    if edit not in _VALUES_OF_EDIT:
        if values:
            raise SpecfixError.at("VALUE", f"`{edit}` takes no values.", "Leave them out.")
        return

    has_too_many = len(values) > 1 and edit in ("format", "rename")
    if not values or has_too_many:
        raise SpecfixError.at("VALUE", f"`{edit}` takes {_VALUES_OF_EDIT[edit]}.", "Give that.")
    if edit in ("type", "add") and set(values) == {"null"}:
        raise SpecfixError.at("VALUE", "`null` is no type by itself.", "Name another beside it.")
    if edit == "type" and not _are_types(values):
        raise SpecfixError.at("VALUE", "`type` takes types.", _CHOOSE_A_TYPE)


class PropertyEdit:
    """An edit of the property that a user has named. Raises if there is no such property."""

    def __init__(self, lookup: Lookup, edit: str, dotted_name: str) -> None:
        if edit == "add":
            record, key = _new_property(lookup, dotted_name)
        else:
            record, key = lookup.property(dotted_name)
        self.subject = f"{record.name}.{key}"
        self._lookup = lookup
        self._edit = edit
        self._record = record
        self._key = key
        self._spec = lookup.spec.with_dialect_at(record.schema.location)
        self._fixer = Fixer(self._spec)

    def actions(self, values: Sequence[str]) -> list[Json]:
        """Return the actions for the edit. There are none if the spec says so already."""
        match self._edit:
            case "optional":
                return self._fixer.optional(self._record, self._key)
            case "required":
                return self._fixer.required(self._record, self._key)
            case "nullable":
                return self._fixer.nullable(self._schema)
            case "enum":
                return self._allow_values(values)
            case "type":
                return self._fixer.retype(self._schema, list(dict.fromkeys(values)))
            case "format":
                return self._reformat(values[0])
            case "add":
                return self._add(values)
            case "remove":
                self._refuse_discriminator()
                return self._fixer.remove_property(self._record, self._key)
            case _:  # `check_usage` leaves only "rename".
                return self._rename(values[0])

    @property
    def _schema(self) -> Schema:
        return self._record.members[self._key].schema

    def _allow_values(self, values: Sequence[str]) -> list[Json]:
        typed = typed_values(self._spec, self._schema, values)
        if typed is None:
            types = " or ".join(enum_types(self._spec, self._schema))
            message = f"{self.subject} is of type {types}."
            raise SpecfixError.at("VALUE", message, "Give values of that type.")
        return self._fixer.enum(self._schema, typed)

    def _reformat(self, new_format: str) -> list[Json]:
        if new_format == "none":
            return self._fixer.reformat(self._schema, None)
        types = self._spec.resolve(self._schema).types
        if new_format in _TEXT_FORMATS and types and "string" not in types:
            message = f"The format {new_format} is for strings."
            raise SpecfixError.at(self.subject, message, "Correct its type first.")
        return self._fixer.reformat(self._schema, new_format)

    def _add(self, values: Sequence[str]) -> list[Json]:
        if self._key in self._record.members:
            return []
        if _are_types(values):
            schema = self._fixer.of_types(list(dict.fromkeys(values)))
        else:
            schema = self._reference(values)
        return self._fixer.add_property(self._record.schema.location, self._key, schema)

    def _reference(self, values: Sequence[str]) -> Json:
        """Return a reference to the schema that the only value names."""
        name = self._lookup.reference(values[0])
        if len(values) > 1 or self._spec.dialect == CRD:
            message = "`add` takes types, or outside a CRD the name of one schema."
            raise SpecfixError.at("VALUE", message, _CHOOSE_A_TYPE)
        if name in self._spec.locations:
            return reference_to(self._spec.locations[name])
        # An inline object has no name, so the lookup gave a pointer to it.
        return {"$ref": name}

    def _rename(self, new_key: str) -> list[Json]:
        self._refuse_discriminator()
        if new_key in self._record.members:
            message = f"{self._record.name} has a property {new_key!r} already."
            raise SpecfixError.at("VALUE", message, "Remove that first, or choose another name.")
        return self._fixer.rename_property(self._record, self._key, new_key)

    def _refuse_discriminator(self) -> None:
        family = [self._record, *self._record.parents]
        is_discriminator = any(record.discriminator == self._key for record in family)
        is_discriminator_of_a_union = self._key in self._record.chosen_by
        if is_discriminator or is_discriminator_of_a_union:
            message = "A discriminator tells schemas apart by this property."
            next_step = "Write the actions by hand, and change the discriminator too."
            raise SpecfixError.at(self.subject, message, next_step)


def _are_types(values: Sequence[str]) -> bool:
    return all(value in _TYPES for value in values)


def _new_property(lookup: Lookup, dotted_name: str) -> tuple[Record, str]:
    """Return the object that is to get a property, and that property's name as it was typed."""
    owner, _, key = dotted_name.rpartition(".")
    if not owner or not key:
        raise SpecfixError.at(dotted_name, "This names no property.", "Write SCHEMA.PROPERTY.")

    # A dotted owner may be a schema, whose name can have dots too, or a property. One without
    # dots can only be a schema, and `lookup.shape` raises if it is unknown.
    is_a_schema = bool(lookup.shapes(owner))
    if is_a_schema or "." not in owner:
        shape = lookup.shape(owner)
    else:
        # The owner is itself a property, as in `Pet.collar.size`.
        holder, holder_key = lookup.property(owner)
        shape = holder.members[holder_key].shape

    records = records_in(shape)
    if len(records) == 1:
        return records[0], key
    message = "This is a union." if records else "This is no object with properties."
    raise SpecfixError.at(owner, message, "Name one object, or write the action by hand.")

"""Plans the corrections that make an SDK's classes follow the corrected spec.

A correction is a change that the generated package makes to a class at run time. A change that
cannot be made that way, such as removing a property, becomes a refusal.

Each class of the SDK has a `kind`: "model" (an object with properties), "enum", "root" (a pydantic
model that wraps one value) or "choice" (a class that wraps one member of a union).
"""

from typing import NamedTuple, TypeAlias

from specfix.codegen.names import added_attribute
from specfix.document import ABSENT, Json, same
from specfix.sdk.value_types import (
    Impossible,
    ValueType,
    covers,
    members_of,
    outline,
    printable_type,
    unknown_keywords,
    value_type,
    without_null,
)
from specfix.spec import Schema, Spec
from specfix.spec.sdk import Sdk, SdkClass

Arguments: TypeAlias = dict[str, Json]
"""The arguments of the runtime's `Correction`, such as `{"optional": True}`.

- optional, nullable: the property may be missing, or may be null.
- also: a type whose values are accepted as well as the SDK's own.
- becomes, was: a type that replaces the SDK's own, and the type that it replaces.
- added, attribute: the type and the Python name of a property that the SDK lacks.
"""

WHOLE_CLASS = ""
"""The `key` of a change that is about a class itself, rather than one of its properties."""


class Correction(NamedTuple):
    """A change to one property of a class, or to an enum class as a whole."""

    schema: str
    key: str
    """The property's name on the wire, or `WHOLE_CLASS`."""
    arguments: Arguments
    origin: str
    """The schema that the overlay changed: this one, or an ancestor."""


class Refusal(NamedTuple):
    """A change that cannot be made in place."""

    schema: str
    key: str
    what: str
    """What it does, such as "removes a property"."""


class CorrectionPlan(NamedTuple):
    """The corrections that some changes call for, and the changes that none can make."""

    corrections: list[Correction]
    refusals: list[Refusal]


def plan_corrections(old: Spec, new: Spec, sdk: Sdk) -> CorrectionPlan:
    """Return what it takes to turn an SDK whose spec is `old` into one that follows `new`."""
    planner = Planner(old, sdk)
    corrections = []
    refusals = []
    for name in sorted({*old.raw_schemas, *new.raw_schemas}):
        if name not in new.raw_schemas:
            refusals.append(Refusal(name, WHOLE_CLASS, "removes a class"))
        elif same(old.raw_schemas.get(name), new.raw_schemas[name]):
            continue
        elif name not in old.raw_schemas or name not in sdk.classes:
            refusals.append(Refusal(name, WHOLE_CLASS, "adds a class"))
        else:
            plan = planner.plan_class(name, new[name])
            corrections += plan.corrections
            refusals += plan.refusals

    corrections += planner.inherited(corrections)
    return CorrectionPlan(corrections, refusals)


class Planner:
    """Compares schemas with those of one SDK."""

    def __init__(self, spec: Spec, sdk: Sdk) -> None:
        self._spec = spec
        self._sdk = sdk
        self._enums = {}
        for name, sdk_class in sdk.classes.items():
            if sdk_class.kind == "enum" and name in spec.raw_schemas:
                self._enums[sdk_class.path] = value_type(spec[name], sdk)

    def plan_class(self, name: str, new: Schema) -> CorrectionPlan:
        """Return what it takes for the SDK's class of this name to follow a schema."""
        sdk_class = self._sdk.classes[name]
        old = self._spec[name]
        keys = [WHOLE_CLASS]
        if sdk_class.kind == "model":
            keys += [*old.properties, *new.properties, *new.required]

        plan = CorrectionPlan([], [])
        for key in dict.fromkeys(keys):
            try:
                if key == WHOLE_CLASS:
                    arguments = self._for_class(sdk_class, old, new)
                else:
                    arguments = self._for_property(sdk_class, key, old, new)
                if not arguments:
                    continue
                _refuse_change_of_tag(sdk_class, key, arguments)
            except Impossible as error:
                plan.refusals.append(Refusal(name, key, str(error)))
                continue
            # pydantic keeps the value of a root model in a field of this name.
            field = "root" if sdk_class.kind == "root" else key
            plan.corrections.append(Correction(name, field, arguments, origin=name))
        return plan

    def inherited(self, corrections: list[Correction]) -> list[Correction]:
        """Return copies of the corrections for the SDK's subclasses, which repeat their fields."""
        by_schema: dict[str, list[Correction]] = {}
        for correction in corrections:
            by_schema.setdefault(correction.schema, []).append(correction)

        inherited = []
        for name, subclass in self._sdk.classes.items():
            corrected_keys = {correction.key for correction in by_schema.get(name, [])}
            for base in subclass.bases:
                for correction in by_schema.get(base, []):
                    key = correction.key
                    if key not in corrected_keys and self._inherits(name, base, key):
                        corrected_keys.add(key)
                        inherited.append(correction._replace(schema=name))
        return inherited

    def has_caught_up(self, correction: Correction, wanted: Schema) -> bool:
        """Whether this version of the SDK no longer needs a correction.

        `wanted` is the corrected schema of the correction's class.
        """
        key = correction.key
        arguments = correction.arguments
        own = self._spec.find(correction.schema)
        if own is None:
            return False

        # For a property, compare its two schemas. For an enum or a root model, compare the classes.
        if key in wanted.properties:
            if key not in own.properties:
                return False
            if "optional" in arguments and key in own.required:
                return False
            own = own.properties[key]
            wanted = wanted.properties[key]

        if "nullable" in arguments and not own.nullable:
            return False
        if "also" not in arguments and "becomes" not in arguments:
            return True
        try:
            return covers(self._non_null_type(own), self._non_null_type(wanted), self._enums)
        except Impossible:
            return False

    def _non_null_type(self, schema: Schema) -> ValueType:
        return value_type(schema._replace(nullable=False), self._sdk)

    def _inherits(self, name: str, base: str, key: str) -> bool:
        """Whether a class has a property just as its base does, or lacks it as its base does."""
        own_properties = self._spec.raw_schemas[name].get("properties", {})
        base_properties = self._spec.raw_schemas[base].get("properties", {})
        return same(own_properties.get(key), base_properties.get(key))

    def _for_class(self, sdk_class: SdkClass, old: Schema, new: Schema) -> Arguments:
        """Return the arguments that correct a class as a whole, or {} if it needs none."""
        if sdk_class.kind == "model":
            if not _differ_only_in_properties(old, new):
                raise Impossible("changes the class as a whole")
            return {}

        arguments = self._for_value(old, new)
        if arguments and sdk_class.kind == "choice":
            raise Impossible("changes a union that has a class of its own")
        if arguments and sdk_class.kind == "enum":
            only_widens = list(arguments) == ["also"]
            only_adds_values = only_widens and arguments["also"].get("type") in old.types
            if not only_adds_values:
                raise Impossible("changes an enum class in other ways than by more values")
        return arguments

    def _for_property(self, sdk_class: SdkClass, key: str, old: Schema, new: Schema) -> Arguments:
        """Return the arguments that correct a property. `old` and `new` describe its class."""
        if key in new.required and key not in old.required:
            raise Impossible("makes a property required")
        if key not in new.properties:
            raise Impossible("removes a property")
        if key not in old.properties:
            return self._for_added_property(sdk_class, key, old, new)

        arguments: Arguments = {}
        if key in old.required and key not in new.required:
            arguments["optional"] = True
            # `optional` alone would stop a None from being sent, even where the spec allows null.
            if new.properties[key].nullable:
                arguments["nullable"] = True
        return arguments | self._for_value(old.properties[key], new.properties[key])

    def _for_added_property(
        self, sdk_class: SdkClass, key: str, old: Schema, new: Schema
    ) -> Arguments:
        schema = new.properties[key]
        _refuse_default_or_direction(schema)
        taken_names = {sdk_class.attributes.get(old_key, old_key) for old_key in old.properties}
        added_keys = [new_key for new_key in new.properties if new_key not in old.properties]

        arguments: Arguments = {}
        if schema.nullable:
            arguments["nullable"] = True
        arguments["added"] = printable_type(self._non_null_type(schema), is_new=True)
        arguments["attribute"] = added_attribute(key, added_keys, taken_names)
        return arguments

    def _for_value(self, old: Schema, new: Schema) -> Arguments:
        """Return the arguments that change the allowed values from `old` to `new`."""
        _refuse_default_or_direction(new)
        old_type = without_null(value_type(old, self._sdk))
        new_type = value_type(new, self._sdk)
        is_nullable = new.nullable or "nullable" in new_type
        new_type = without_null(new_type)

        arguments: Arguments = {}
        allows_any_value = new_type == {}
        if old.nullable and not is_nullable and not allows_any_value:
            raise Impossible("forbids null")
        if is_nullable and not old.nullable:
            arguments["nullable"] = True

        keeps_old_values = covers(new_type, old_type, self._enums)
        if keeps_old_values:
            has_new_values = not covers(old_type, new_type, self._enums)
            if has_new_values:
                arguments["also"] = printable_type(_widening(new_type, old_type))
        elif outline(new_type) == outline(old_type):
            # `outline` drops enums, bounds and patterns, so one of those has become stricter.
            raise Impossible("refuses values that the SDK takes")
        else:
            arguments["becomes"] = printable_type(new_type, is_new=True)
            arguments["was"] = outline(old_type)
        return arguments


def _widening(new: ValueType, old: ValueType) -> ValueType:
    """Return the `also` of a correction, for a type that has widened from `old` to `new`."""
    if "enum" in new and "enum" in old:
        differs_only_in_enum = {**new, "enum": old["enum"]} == old
        if differs_only_in_enum:
            added_values = [value for value in new["enum"] if value not in old["enum"]]
            return {**new, "enum": added_values}
    if new.get("type") == "number" and old.get("type") == "integer":
        # The integer type comes first, so that an integer is not read as a float.
        return {"anyOf": [*members_of(old), new]}
    return new


def _refuse_change_of_tag(sdk_class: SdkClass, key: str, arguments: Arguments) -> None:
    """Raise Impossible for a change to the property by which a union picks its member.

    The union has its own list of tags, which a correction cannot reach. Allowing None is the only
    safe change, and only if the union picks by a function instead of by the property's name.
    """
    picked_by = sdk_class.tags.get(key)
    if not picked_by:
        return
    only_allows_none = arguments.keys() <= {"optional", "nullable"}
    if picked_by == "name" or not only_allows_none:
        raise Impossible("changes the value by which a union picks its member")


def _refuse_default_or_direction(schema: Schema) -> None:
    """Raise Impossible for a default, `readOnly` or `writeOnly`, which no correction can set.

    An SDK's document never has these keywords, so an overlay must have added them.
    """
    if schema.default is not ABSENT:
        raise Impossible("sets a default")
    if schema.read_only or schema.write_only:
        raise Impossible("sets `readOnly` or `writeOnly`")


def _differ_only_in_properties(old: Schema, new: Schema) -> bool:
    """Whether two schemas of a model differ only in their properties and their prose."""
    for keyword in ("minProperties", "maxProperties"):
        if old.keywords.get(keyword) != new.keywords.get(keyword):
            return False
    if unknown_keywords(old) != unknown_keywords(new):
        return False
    return old == new._replace(
        properties=old.properties,
        required=old.required,
        description=old.description,
        deprecated=old.deprecated,
        keywords=old.keywords,
    )

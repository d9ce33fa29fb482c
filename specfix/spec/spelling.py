"""Writing new schemas in a spec's own dialect.

A dialect's `null_flag` is its keyword for allowing null, such as `nullable`, if it has one.
"""

from collections.abc import Sequence

from specfix.document import Json, type_name
from specfix.spec.dialects import CRD, Dialect


class Speller:
    """Makes raw schemas that are valid in one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def anything(self) -> dict[str, Json]:
        """A schema for any value. An API server prunes whatever a CRD does not ask it to keep."""
        if self._dialect == CRD:
            return {"x-kubernetes-preserve-unknown-fields": True}
        return {}

    def any_object(self) -> dict[str, Json]:
        """A schema for an object with any properties."""
        return {"type": "object", **self.anything()}

    def like(self, value: Json) -> Json:
        """A loose schema for values like this one. None stands for any value."""
        if value is None:
            return self.anything()
        if isinstance(value, dict):
            return self.any_object()
        if not isinstance(value, list):
            return {"type": type_name(value)}
        item_types = set(map(type_name, value))
        if item_types in ({"string"}, {"integer"}):
            return {"type": "array", "items": self.like(value[0])}
        return {"type": "array", "items": self.anything()}

    def of_types(self, names: Sequence[str]) -> Json:
        """A schema for any value of some types, which may include "null"."""
        if "null" in names and self._dialect.null_flag:
            others = [name for name in names if name != "null"]
            return self.nullable(self.of_types(others))
        if self._dialect == CRD and set(names) == {"integer", "string"}:
            return {"x-kubernetes-int-or-string": True}

        members = []
        for name in names:
            if name == "array":
                members.append({"type": name, "items": self.anything()})
            elif name == "object":
                members.append(self.any_object())
            else:
                members.append({"type": name})
        if len(members) > 1 and self._dialect.has_type_lists:
            return _with_type_list(members)
        return self.either(members)

    def either(self, members: list[Json]) -> Json:
        """A schema for the values of any member. The members must have different types."""
        if len(members) == 1:
            return members[0]
        if members and self._dialect.has_unions:
            return {"anyOf": members}
        if members and self._dialect.has_type_lists:
            return _with_type_list(members)
        return self.anything()

    def nullable(self, schema: Json) -> Json:
        """`schema` with null allowed too. It must be a schema that this class made."""
        flag = self._dialect.null_flag
        if flag and "$ref" in schema:
            # Other tools ignore whatever stands beside a reference.
            return {"allOf": [schema], flag: True}
        if flag:
            return {**schema, flag: True}
        if "type" in schema:
            return {**schema, "type": [schema["type"], "null"]}
        if not schema:
            return schema
        members = schema.get("anyOf", [schema])
        return {"anyOf": [*members, {"type": "null"}]}


def _with_type_list(members: list[Json]) -> dict[str, Json]:
    """A union as one schema whose `type` is a list. A `$ref` member counts as any object."""
    merged: dict[str, Json] = {}
    for member in members:
        merged |= member
    merged.pop("$ref", None)
    merged.pop("format", None)
    merged["type"] = [member.get("type", "object") for member in members]
    return merged

"""The properties by which pydantic's tagged unions pick their members.

A union picks by "name" if it names the property, as with `Field(discriminator="kind")`. It picks
by "function" if its members only have tags, as with `Annotated[Cat, Tag("cat")]`.
"""

from __future__ import annotations

from typing import Any

from .schemas import Description, Schema, references_in

Tags = dict[type, dict[str, str]]
"""How a union picks each class, and by which property: `{Cat: {"kind": "name"}}`.

If a union picks by "function" and the property's type is an enum class, that class is listed too,
as `{_WHOLE_CLASS: "function"}`.
"""

_WHOLE_CLASS = ""


def note_tag(member: Schema, mark: Any) -> None:
    """Leave a note on a union's member if `mark`, an item of metadata, says how it is picked."""
    if "$ref" not in member:
        return
    discriminator = getattr(mark, "discriminator", None)
    # The name may be wrapped, as in `Discriminator("kind")`.
    name = getattr(discriminator, "discriminator", discriminator)
    if isinstance(name, str):
        member["tag-name"] = name
    elif type(mark).__name__ == "Tag":
        member["tag-value"] = mark.tag


def take_tags(descriptions: dict[type, Description]) -> Tags:
    """Remove the notes of `note_tag` from all schemas, and return what they say."""
    tags: Tags = {}
    for description in descriptions.values():
        for member in references_in(description.schema):
            name = member.pop("tag-name", None)
            value = member.pop("tag-value", None)
            if (name or value) and member["$ref"] in descriptions:
                _add_tags(tags, member["$ref"], name, value, descriptions)
    return tags


def _add_tags(
    tags: Tags,
    cls: type,
    name: str | None,
    value: str | None,
    descriptions: dict[type, Description],
) -> None:
    """Record in `tags` the properties by which a union picks `cls`.

    `name` is the union's discriminator, as a wire name or a Python name. `value` is the member's
    `Tag`, which names no property, so each property whose enum has that value is recorded.
    """
    description = descriptions[cls]
    for key, schema in description.schema.get("properties", {}).items():
        python_name = description.attributes.get(key, key)
        if name in (key, python_name):
            tags.setdefault(cls, {})[key] = "name"
            continue

        # The allowed values are in the property's own schema, or in the class that it refers to.
        references = references_in(schema)
        enum_class = references[0]["$ref"] if references else None
        if enum_class in descriptions:
            schema = descriptions[enum_class].schema
        if value in schema.get("enum", ()):
            tags.setdefault(cls, {}).setdefault(key, "function")
            if enum_class:
                tags[enum_class] = {_WHOLE_CLASS: "function"}

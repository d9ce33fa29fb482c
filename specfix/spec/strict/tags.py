"""Selects the members of a union by an object's tag, the value of its discriminator property."""

from typing import NamedTuple

from specfix.document import Json, Location, list_at, mapping_at, text_at
from specfix.spec.discriminators import tag_text
from specfix.spec.flatten import flatten
from specfix.spec.references import reference_in
from specfix.spec.spec import Spec


class Tags(NamedTuple):
    """A discriminator's property, and the values that choose each member."""

    key: str
    texts: list[set[str]]
    """For each member, the tags that select it. Empty if it has none, like a nested union."""

    def members_for(self, tag: Json) -> list[int]:
        """The positions of the members that a tag selects, or else of those without any tags."""
        chosen = []
        untagged = []
        for position, texts in enumerate(self.texts):
            if tag_text(tag) in texts:
                chosen.append(position)
            elif not texts:
                untagged.append(position)
        return chosen or untagged


def tags_of(spec: Spec, location: Location, keyword: str) -> Tags | None:
    """The tags of the `oneOf` or `anyOf` in the schema at a location.

    None if it has no discriminator, or if the mapping names a schema that is no member.
    """
    raw = mapping_at(spec.root, *location)
    key = text_at(raw, "discriminator", "propertyName")
    names = [_last_segment(reference_in(member) or "") for member in list_at(raw, keyword)]
    mapping = {}
    for text, target in mapping_at(raw, "discriminator", "mapping").items():
        mapping[text] = _last_segment(str(target))
    maps_only_to_members = set(mapping.values()) <= set(names)
    if not key or not maps_only_to_members:
        return None

    texts = []
    for position, name in enumerate(names):
        mapped = {text for text, target in mapping.items() if target == name}
        texts.append(mapped or _implied_texts(spec, (*location, keyword, position), name, key))
    return Tags(key, texts)


def _implied_texts(spec: Spec, location: Location, name: str, key: str) -> set[str]:
    """Return the tags of a member that the mapping omits: its enum values, or else its name."""
    member = flatten(spec, spec.written_at(location))
    if key in member.properties:
        values = flatten(spec, member.properties[key]).enum
        if values:
            return set(map(tag_text, values))
    # A union or a parent has no tag of its own: the tag names one of its members or children.
    stands_for_others = member.one_of or member.any_of or name in spec.subtypes
    if not name or stands_for_others:
        return set()
    return {name}


def _last_segment(reference: str) -> str:
    _, _, segment = reference.rpartition("/")
    return segment

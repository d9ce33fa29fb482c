"""Which members of a written union its discriminator allows for an object."""

from typing import NamedTuple

from specfix.check.masks import MASKED
from specfix.document import Json, Location, mapping_at, text_at
from specfix.spec import Spec
from specfix.spec.discriminators import tag_text
from specfix.spec.flatten import flatten


class Tags(NamedTuple):
    """A discriminator's property, and the values that choose each member."""

    key: str
    texts: list[set[str]]
    """Empty for a member that only its own schema can tell, such as a union within the union."""

    def members_for(self, value: Json) -> list[int]:
        """By position. A value without a tag, or with a masked one, can be any member."""
        tag = mapping_at(value).get(self.key)
        if tag is None or tag == MASKED:
            return list(range(len(self.texts)))
        chosen = [index for index, each in enumerate(self.texts) if tag_text(tag) in each]
        return chosen or [index for index, each in enumerate(self.texts) if not each]


def tags_of(spec: Spec, members: list[Location]) -> Tags | None:
    """None if the union has no discriminator, or one that leads outside its members."""
    discriminator = mapping_at(spec.root, *members[0][:-2], "discriminator")
    key = text_at(discriminator, "propertyName")
    names = [_last_word(text_at(spec.root, *at, "$ref")) for at in members]
    mapping = {t: _last_word(str(ref)) for t, ref in mapping_at(discriminator, "mapping").items()}
    if not key or not set(mapping.values()) <= set(names):
        return None
    texts = []
    for at, name in zip(members, names, strict=True):
        whole = flatten(spec, spec.written_at(at))
        mapped = {text for text, target in mapping.items() if target == name}
        listed = flatten(spec, whole.properties[key]).enum if key in whole.properties else None
        is_open = not name or whole.one_of or whole.any_of or name in spec.subtypes
        texts.append(mapped or set(map(tag_text, listed or ())) or (set() if is_open else {name}))
    return Tags(key, texts)


def _last_word(reference: str) -> str:
    return reference.rpartition("/")[2]

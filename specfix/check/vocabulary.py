"""Tells property names from the keys of a map, such as user names, by the words in them."""

from collections.abc import Sequence
from functools import cached_property

from specfix.check.privacy import looks_like_a_name, words_in
from specfix.document import Json, list_at, mapping_at, text_at, type_name
from specfix.spec.references import objects_in

_MAX_PROPERTIES = 100
_MIN_KEYS_TO_GENERALIZE = 3
"""Two keys may be alike by chance, as `home` and `work` both hold an address."""
_COMMON_WORDS = """
    access account action active added address admin after age agent alias all allow allowed alt
    amount api app archived args attempt attribute auth author available avatar average avg back
    balance base before begin bio blocked blue body bottom branch brand browser build by byte cache
    call can capacity card category cause change channel checksum child children city class client
    closed cluster code color colour column command comment commit company completed config contact
    content context cost count country cpu create created currency current cursor custom customer
    data date day debug default delay delete deleted depth description destination detail device
    digest direction disabled disk display domain done draft due duration edit editor element email
    enabled encoding end entry env error etag event expires extra failed family feature field file
    filter first flag folder follower following format free from full gender given green group has
    hash head header health height hidden high hint history hit home host hour href html icon id
    image in index info inner input internal interval ip is issue item job key kind label lang
    language large last lat latest latitude left length level license limit line link list lng
    locale location locked log login lon long longitude low main major max maximum mean medium
    member memory message meta metadata method mime min minimum minor minute mode model modified
    month more name namespace nested net new next node note number object offset ok old open option
    order org organization origin other out outer output owner page param parent part password patch
    path payload pending per percent permission phone plan platform policy port position post postal
    prefix prev previous price primary priority private product profile progress project property
    protocol provider public pull push quantity query quota rank rate rating raw read ready reason
    record red ref region remaining reply repo request required reset resource response result retry
    revision right role row rule running scale schema scheme scope score second secondary secret
    section self sender sequence server service session setting sha short size skip sku slug small
    sort source spec start started stat state status step street style sub subject success suffix
    sum summary system tag target task tax team text theme thumbnail tier time timeout timestamp
    timezone title to token top topic total trace ttl type uid unit update updated uri url usage
    used user username uuid valid value vendor verified version view visibility visible volume
    warning web week weight when where why width write year zip zone
"""


class Vocabulary:
    """The names of one spec's properties, and the words of which names are made."""

    def __init__(self, root: Json) -> None:
        self._root = root

    @cached_property
    def names(self) -> set[str]:
        """Every name that the spec gives to a property."""
        names: set[str] = set()
        for _, node in objects_in(self._root):
            if "properties" in node:
                names.update(mapping_at(node, "properties"))
            if "required" in node:
                names.update(map(str, list_at(node, "required")))
        return names

    @cached_property
    def enum_values(self) -> set[str]:
        """The strings that the spec itself lists, and which are therefore no secret."""
        values = []
        for _, node in objects_in(self._root):
            values += list_at(node, "enum")
            values.append(node.get("const"))
            values += mapping_at(node, "discriminator", "mapping").keys()
        return {value for value in values if isinstance(value, str)}

    @cached_property
    def _words(self) -> set[str]:
        """The common words and those in the spec's names, each without a final "s"."""
        names = {_COMMON_WORDS, *self.names, *mapping_at(self._root, "paths")}
        for location, node in objects_in(self._root):
            is_parameter = "in" in node
            if is_parameter:
                names.add(text_at(node, "name"))
            is_named_schema = location[-2:-1] in (("definitions",), ("schemas",))
            if is_named_schema:
                names.add(str(location[-1]))
        return {word.removesuffix("s") for word in words_in(" ".join(names))}

    def is_familiar(self, key: str) -> bool:
        """Whether a key has a common word, or one from the spec's names. `alice` has neither."""
        if len(key) == 1:
            # A name such as `x` has no words, and reveals nothing.
            return True
        for word in words_in(key):
            if len(word) > 1 and word.removesuffix("s") in self._words:
                return True
        return key in self.names

    def is_map(self, objects: Sequence[dict[str, Json]], holder: str = "") -> bool:
        """Whether some objects are maps, whose keys are data. The property `holder` has them.

        In doubt the answer is yes: a map's schema fits any object, and reveals none of its keys.
        """
        keys: set[str] = set()
        values: list[Json] = []
        for members in objects:
            keys.update(members)
            values += members.values()
        if len(keys) > _MAX_PROPERTIES or not all(map(looks_like_a_name, keys)):
            return True
        if len(keys) >= _MIN_KEYS_TO_GENERALIZE and _are_records_of_one_kind(values):
            return True

        unfamiliar = sum(not self.is_familiar(key) for key in keys)
        if unfamiliar == 0:
            return False
        if _have_several_types(values):
            # A map's values mostly have one type, so this is a map only if no key is familiar.
            return len(keys) >= _MIN_KEYS_TO_GENERALIZE and unfamiliar == len(keys)
        if _names_a_collection(holder):
            # The property's name suggests a map, so it is enough that half the keys are unfamiliar.
            return unfamiliar >= len(keys) / 2
        return len(keys) > 1 and unfamiliar > len(keys) / 2


def _have_several_types(values: list[Json]) -> bool:
    types = set(map(type_name, values)) - {"null"}
    return len(types) > 1 and types != {"integer", "number"}


def _are_records_of_one_kind(values: list[Json]) -> bool:
    for value in values:
        if not isinstance(value, dict) or not value or value.keys() != values[0].keys():
            return False
    return True


def _names_a_collection(name: str) -> bool:
    """Whether a name suggests a map, as `scores`, `by_user` and `ownerMap` do."""
    words = words_in(name)
    if {"by", "per", "map"} & set(words):
        return True
    return name.endswith("s") and not name.endswith(("ss", "us"))

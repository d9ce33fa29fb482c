"""Which values of a discriminator choose a schema that its mapping leaves out."""

from collections import defaultdict
from collections.abc import Sequence

from specfix.document import Json
from specfix.spec.flatten import ancestors, flatten
from specfix.spec.model import Schema
from specfix.spec.shapes import Mapped, Record
from specfix.spec.spec import Spec

_OWN_VALUE = ("x-ms-discriminator-value", "x-discriminator-value")


def tag_text(value: Json) -> str:
    """A tag's value as a mapping spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def tag_enum(spec: Spec, record: Record, key: str) -> list[str]:
    """The values that a record's own schema allows for a tag, if it limits them."""
    schema = record.schema.properties.get(key)
    return list(map(tag_text, (schema and flatten(spec, schema).enum) or ()))


def implied_values(name: str, schema: Schema, enum: list[str], common: list[str]) -> list[str]:
    """The values that choose the schema `name`, whose tag has the values `enum`.

    An enum that equals `common`, which all the candidates have, does not tell them apart.
    """
    for keyword in _OWN_VALUE:
        if keyword in schema.keywords:
            return [tag_text(schema.keywords[keyword])]
    if name in enum or not enum:
        return [name]
    if set(enum) != set(common):
        return enum
    return [value for value in enum if _letters(value) == _letters(name.rpartition(".")[2])]


def variants_from(spec: Spec, entries: Sequence[Mapped]) -> dict[str, Record]:
    """One record for each value. A value that unrelated records claim chooses none of them."""
    claims: defaultdict[str, dict[Record, None]] = defaultdict(dict)
    for _, value, record in entries:
        claims[value][record] = None
    variants = {}
    for value, (first, *others) in claims.items():
        # A child inherits its parent's enum, and with it the claim.
        if all(first.owner in ancestors(spec, spec.find(each.owner)) for each in others):
            variants[value] = first
    return variants


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()

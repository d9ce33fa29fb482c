"""Which record each value of a discriminator chooses, also where its mapping is silent."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from specfix.document import Json
from specfix.spec.flatten import ancestors, flatten
from specfix.spec.model import Discriminator, Schema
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


def entries_of(
    spec: Spec,
    discriminator: Discriminator,
    names: Sequence[str],
    records_of: Callable[[str], list[Record]],
    parent: Record | None = None,
) -> list[Mapped]:
    """The entries of a mapping, and those that are implied for the other `names`."""
    key, mapping = discriminator
    entries = [Mapped(key, value, r) for value, name in mapping.items() for r in records_of(name)]
    enums = {(name, r): tag_enum(spec, r, key) for name in names for r in records_of(name)}
    common = tag_enum(spec, parent, key) if parent else _common_enum(list(enums.values()))
    for (name, record), enum in enums.items():
        if name not in mapping.values():
            values = _implied_values(name, spec[name], enum, common)
            if parent:
                values = [value for value in values or [name] if value not in mapping]
            else:
                # In a union, several members may share a value, and the best fit wins.
                values = values or enum
            entries += [Mapped(key, value, record) for value in values]
    return entries


def _implied_values(name: str, schema: Schema, enum: list[str], common: list[str]) -> list[str]:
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


def _common_enum(enums: list[list[str]]) -> list[str]:
    is_common = len(enums) > 1 and all(set(each) == set(enums[0]) for each in enums)
    return enums[0] if is_common else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()

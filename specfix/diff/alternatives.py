"""Which member of an old union became which of a new one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from specfix.diff.proofs.fingerprints import Fingerprints
from specfix.diff.traits import members_of
from specfix.document import ABSENT, canonical, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten
from specfix.spec.raw_schema import RawSchema

_Likeness = Callable[[Spec, Schema], Hashable]
"""Gives the same key to members that are alike in one respect, or None if it does not apply."""


class Pairing(NamedTuple):
    """The members of two unions: each old one with its new one, and those that have no partner."""

    pairs: list[tuple[Schema, Schema]]
    removed: list[Schema]
    added: list[Schema]


class MemberMatcher:
    """Pairs the members of unions in an old spec with those of unions in a new one."""

    def __init__(self, old: Spec, new: Spec, fingerprints: Fingerprints) -> None:
        self._old = old
        self._new = new
        # From the surest to the weakest. Each gives a key, so that a long union takes no search.
        self._likenesses: list[_Likeness] = [
            _reference,
            partial(_fingerprint, fingerprints),
            _outline,
            _tags,
        ]

    def pair(self, old: Schema, new: Schema) -> Pairing:
        """Pair the members of two unions."""
        pairing = Pairing([], members_of(old), members_of(new))
        for likeness in self._likenesses:
            pairing = self._pair_by(likeness, pairing)
        return pairing

    def _pair_by(self, likeness: _Likeness, pairing: Pairing) -> Pairing:
        """Add the pairs that one likeness finds among the members that are left."""
        candidates: defaultdict[Hashable, deque[Schema]] = defaultdict(deque)
        for member in pairing.added:
            candidates[likeness(self._new, member)].append(member)
        candidates.pop(None, None)

        pairs = list(pairing.pairs)
        removed = []
        taken = set()
        for member in pairing.removed:
            alike = candidates[likeness(self._old, member)]
            # Two named schemas are two classes, even if their tags are the same.
            if not alike or (likeness is _tags and member.ref and alike[0].ref):
                removed.append(member)
                continue
            partner = alike.popleft()
            pairs.append((member, partner))
            taken.add(id(partner))

        added = [member for member in pairing.added if id(member) not in taken]
        return Pairing(pairs, removed, added)


def as_a_union(schema: Schema, model: Schema) -> Schema:
    """A schema as the only member of a union like `model`, so that the two can be compared."""
    member = schema._replace(
        description="",
        default=ABSENT,
        nullable=False,
        read_only=False,
        write_only=False,
        deprecated=False,
    )
    union = Schema(
        schema.location,
        types=model.types,
        nullable=schema.nullable,
        default=schema.default,
        description=schema.description,
        discriminator=model.discriminator,
        read_only=schema.read_only,
        write_only=schema.write_only,
        deprecated=schema.deprecated,
    )
    if model.one_of:
        return union._replace(one_of=(member,))
    return union._replace(any_of=(member,))


def _reference(_: Spec, member: Schema) -> Hashable:
    return member.ref


def _fingerprint(fingerprints: Fingerprints, spec: Spec, member: Schema) -> Hashable:
    raw = value_at(spec.root, spec.resolve(member).location)
    return fingerprints.of(RawSchema(spec, raw))


def _outline(spec: Spec, member: Schema) -> Hashable:
    """A member's tags, the names of its properties, its enum, and the name of its items."""
    whole = flatten(spec, member)
    item_name = whole.items.ref if whole.items else None
    return _tags(spec, member), frozenset(whole.properties), canonical(whole.enum), item_name


def _tags(spec: Spec, member: Schema) -> Hashable:
    """A member's types, and those of its properties that have just one value."""
    whole = flatten(spec, member)
    tags = {}
    for key, schema in whole.properties.items():
        if schema.enum is not None and len(schema.enum) == 1:
            tags[key] = schema.enum

    types = []
    for name in whole.types:
        types.append("number" if name == "integer" else name)
    if not types and whole.properties:
        types.append("object")
    return tuple(types), canonical(tags)

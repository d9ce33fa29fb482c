"""Matches the members of an old `oneOf` or `anyOf` with those of a new one.

A member's *tags* are what tells it from the others at a glance: its types, and its properties with
only one possible value, such as `kind: {enum: [cat]}`.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from specfix.diff.proofs.fingerprints import Fingerprints
from specfix.diff.traits import union_members
from specfix.document import ABSENT, canonical, value_at
from specfix.spec import Schema, Spec
from specfix.spec.flatten import flatten
from specfix.spec.raw_schema import RawSchema

_MatchKey = Callable[[Spec, Schema], Hashable]
"""Returns a key that is equal for members that should be paired, or None if it does not apply."""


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
        # The most reliable key comes first. Matching by key keeps long unions from taking n² time.
        self._match_keys: list[_MatchKey] = [
            _reference,
            partial(_fingerprint, fingerprints),
            _outline,
            _tags,
        ]

    def pair(self, old: Schema, new: Schema) -> Pairing:
        """Pair the members of two unions."""
        pairing = Pairing(pairs=[], removed=union_members(old), added=union_members(new))
        for match_key in self._match_keys:
            pairing = self._pair_by(match_key, pairing)
        return pairing

    def _pair_by(self, match_key: _MatchKey, pairing: Pairing) -> Pairing:
        """The pairing, with further pairs of unpaired members that have the same key."""
        candidates: defaultdict[Hashable, deque[Schema]] = defaultdict(deque)
        for member in pairing.added:
            candidates[match_key(self._new, member)].append(member)
        # A key of None means that this way of matching does not apply to a member.
        candidates.pop(None, None)

        pairs = list(pairing.pairs)
        removed = []
        taken = set()
        for member in pairing.removed:
            alike = candidates[match_key(self._old, member)]
            if not alike:
                removed.append(member)
                continue
            if match_key is _tags and member.ref and alike[0].ref:
                # Two named schemas are two classes, even if their tags are the same.
                removed.append(member)
                continue
            partner = alike.popleft()
            pairs.append((member, partner))
            taken.add(id(partner))

        added = [member for member in pairing.added if id(member) not in taken]
        return Pairing(pairs, removed, added)


def as_a_union(schema: Schema, other: Schema) -> Schema:
    """`schema` as the only member of a `oneOf` or an `anyOf`, whichever `other` is."""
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
        types=other.types,
        nullable=schema.nullable,
        default=schema.default,
        description=schema.description,
        discriminator=other.discriminator,
        read_only=schema.read_only,
        write_only=schema.write_only,
        deprecated=schema.deprecated,
    )
    if other.one_of:
        return union._replace(one_of=(member,))
    return union._replace(any_of=(member,))


def _reference(_: Spec, member: Schema) -> Hashable:
    return member.ref


def _fingerprint(fingerprints: Fingerprints, spec: Spec, member: Schema) -> Hashable:
    """A number that is equal for members that are written alike, apart from their prose."""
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

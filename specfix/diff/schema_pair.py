"""Compares two schemas by the keywords whose values are not schemas, such as `type` and `enum`."""

from collections.abc import Iterator
from typing import NamedTuple

from specfix.diff.change import Change, Site, Subject
from specfix.diff.formats import format_case
from specfix.diff.traits import has_inner_schemas, type_case, type_in_words
from specfix.diff.wording import now_or_no_longer, transition
from specfix.document import ABSENT, Json, canonical, same, show
from specfix.spec import Schema
from specfix.spec.model import Discriminator
from specfix.spec.sections import NULL_KEYS, TYPE_KEYS

_ENUM_KEYS = ("enum", "const")


class SchemaPair(NamedTuple):
    """The old and the new version of a schema, and what a report says their changes are about."""

    old: Schema
    new: Schema
    subject: Subject

    def change(
        self,
        change_id: str,
        keys: tuple[str, ...],
        detail: str,
        case: str = "",
        item: Json = ABSENT,
    ) -> Change:
        """A change to this pair, in the keywords `keys`.

        `detail` is its sentence in a report, and `case` picks its level in `rules.RULES`. If the
        keyword holds a list, `item` is the item that was added or removed.
        """
        site = Site(self.old.location, self.new.location, keys, item)
        return Change(change_id, self.subject, site, detail, case)


def type_change(pair: SchemaPair) -> Change | None:
    """The change of the type, if there is one."""
    old, new, _ = pair
    before = type_in_words(old)
    after = type_in_words(new)
    if before != after:
        detail = f"The type went from {before} to {after}."
        return pair.change("type-changed", TYPE_KEYS, detail, type_case(old, new))
    if old.types == new.types:
        return None

    # One side only implies the type, as by having `properties`.
    detail = transition("type", " or ".join(old.types) or ABSENT, " or ".join(new.types) or ABSENT)
    return pair.change(
        "constraint-changed", ("type",), detail, "narrower" if new.types else "wider"
    )


def are_incomparable(old: Schema, new: Schema) -> bool:
    """Whether two schemas of different types are too unlike to compare their other keywords."""
    if has_inner_schemas(old) != has_inner_schemas(new):
        return True
    return "array" in (type_in_words(old), type_in_words(new))


def annotation_changes(pair: SchemaPair, with_default: bool) -> Iterator[Change]:
    """The changes to the description, the format, the default, the flags and the discriminator."""
    old, new, _ = pair
    if old.description != new.description:
        yield pair.change("description-changed", ("description",), "The description changed.")
    if old.format != new.format:
        detail = transition("format", old.format or ABSENT, new.format or ABSENT)
        yield pair.change(
            "format-changed", ("format",), detail, format_case(old.format, new.format)
        )
    if old.nullable != new.nullable:
        change_id = "nullable-added" if new.nullable else "nullable-removed"
        yield pair.change(change_id, NULL_KEYS, now_or_no_longer(new.nullable, "nullable"))
    if with_default and not same(old.default, new.default):
        detail = transition("default", old.default, new.default)
        yield pair.change("default-changed", ("default",), detail)
    if old.deprecated != new.deprecated:
        change_id = "deprecation-added" if new.deprecated else "deprecation-removed"
        yield pair.change(
            change_id, ("deprecated",), now_or_no_longer(new.deprecated, "deprecated")
        )
    if old.read_only != new.read_only:
        detail = now_or_no_longer(new.read_only, "read-only")
        yield pair.change("read-only-changed", ("readOnly",), detail)
    if old.write_only != new.write_only:
        detail = now_or_no_longer(new.write_only, "write-only")
        yield pair.change("write-only-changed", ("writeOnly",), detail)
    if old.discriminator != new.discriminator:
        yield _discriminator_change(pair)


def _discriminator_change(pair: SchemaPair) -> Change:
    keys = ("discriminator",)
    if _only_gained_values(pair.old.discriminator, pair.new.discriminator):
        detail = "The discriminator has new values."
        return pair.change("discriminator-changed", keys, detail, "extended")
    return pair.change("discriminator-changed", keys, "The discriminator changed.")


def _only_gained_values(old: Discriminator | None, new: Discriminator | None) -> bool:
    if old is None or new is None or old.property != new.property:
        return False
    return old.mapping.items() < new.mapping.items()


def enum_changes(pair: SchemaPair) -> Iterator[Change]:
    """One change if `enum` was added or removed, or else one for each added or removed value."""
    old = pair.old.enum
    new = pair.new.enum
    if same(old, new):
        return
    if old is None:
        yield pair.change("enum-added", _ENUM_KEYS, f"Now limited to {show(new, 100)}.")
        return
    if new is None:
        yield pair.change("enum-removed", _ENUM_KEYS, f"No longer limited to {show(old, 100)}.")
        return

    before = {canonical(value): value for value in old}
    after = {canonical(value): value for value in new}
    for key, value in before.items():
        if key not in after:
            detail = f"No longer allows {show(value)}."
            yield pair.change("enum-value-removed", _ENUM_KEYS, detail, item=value)
    for key, value in after.items():
        if key not in before:
            detail = f"Now allows {show(value)}."
            yield pair.change("enum-value-added", _ENUM_KEYS, detail, item=value)

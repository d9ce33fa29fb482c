"""The level of every kind of change, as it affects the users of the generated client.

The level can depend on the `Use` of what changed: whether the client sends it, receives it, or
both. For example, a new enum value is safe in a request, but calls for caution in a reply.

A kind of change has an id, such as "type-changed". A *case* sets apart those changes of one id that
have a level of their own, and "" is the ordinary case. These cases need a word of explanation:

- "wider", "narrower": the schema allows more values than before, or fewer.
- "harmless": a Python annotation changes, but the allowed values are provably the same.
- "undecided": the schemas were too intricate to compare.
- "extended": something was added, and all that was accepted before still is.
- "another": one format that servers check gave way to an unrelated one.
- "withdrawn": a CRD is no longer served at some URL.
"""

from typing import Literal, NamedTuple, TypeAlias

Level: TypeAlias = Literal["docs", "safe", "caution", "breaking"]
Use: TypeAlias = Literal["sent", "received", "both"]

LEVELS: tuple[Level, ...] = ("docs", "safe", "caution", "breaking")


class Rule(NamedTuple):
    """The level of a change, and its other levels for what a client only sends or receives."""

    level: Level
    only_sent: Level | None = None
    only_received: Level | None = None

    def level_for(self, use: Use | None) -> Level:
        """The level for what is sent, received or both. `use` is None if that is unknown."""
        if use == "sent" and self.only_sent:
            return self.only_sent
        if use == "received" and self.only_received:
            return self.only_received
        return self.level


_NARROWER = Rule("breaking", only_received="safe")
_WIDER = Rule("caution", only_sent="safe")
# A new client that is stricter than the old one can fail on an older server's replies.
_STRICTER = Rule("breaking", only_received="caution")
# The change may allow new values and refuse old ones at once.
_EITHER_WAY = Rule("breaking", only_received="caution")

# The key is the id and the case of a change.
RULES: dict[tuple[str, str], Rule] = {
    ("schema-added", ""): Rule("safe"),
    ("schema-removed", ""): Rule("breaking"),
    ("property-added", ""): Rule("safe"),
    ("property-added", "required"): _STRICTER,
    ("property-removed", ""): Rule("breaking"),
    ("property-became-optional", ""): _WIDER,
    ("property-became-required", ""): _STRICTER,
    ("property-became-required", "harmless"): Rule("caution"),
    ("type-changed", ""): Rule("breaking"),
    ("type-changed", "wider"): Rule("breaking", only_sent="safe"),
    ("type-changed", "narrower"): _STRICTER,
    ("format-changed", ""): Rule("caution"),
    ("format-changed", "wider"): _WIDER,
    ("format-changed", "narrower"): _NARROWER,
    ("format-changed", "another"): _EITHER_WAY,
    ("format-changed", "date or time"): Rule("breaking"),
    ("nullable-added", ""): _WIDER,
    ("nullable-removed", ""): _STRICTER,
    ("nullable-removed", "harmless"): Rule("caution"),
    ("enum-added", ""): _NARROWER,
    ("enum-added", "harmless"): Rule("safe"),
    ("enum-removed", ""): _WIDER,
    ("enum-value-added", ""): _WIDER,
    ("enum-value-removed", ""): _STRICTER,
    ("enum-value-removed", "harmless"): Rule("caution"),
    ("default-changed", ""): Rule("caution"),
    ("bound-tightened", ""): _NARROWER,
    ("bound-loosened", ""): _WIDER,
    ("pattern-changed", ""): _EITHER_WAY,
    ("pattern-changed", "wider"): _WIDER,
    ("pattern-changed", "narrower"): _NARROWER,
    ("additional-properties-changed", ""): _EITHER_WAY,
    ("additional-properties-changed", "wider"): _WIDER,
    ("additional-properties-changed", "narrower"): _NARROWER,
    ("constraint-changed", ""): _EITHER_WAY,
    ("constraint-changed", "wider"): _WIDER,
    ("constraint-changed", "narrower"): _NARROWER,
    ("constraint-changed", "undecided"): Rule("caution"),
    ("alternative-added", ""): _WIDER,
    ("alternative-removed", ""): _STRICTER,
    ("alternative-removed", "harmless"): Rule("caution"),
    ("discriminator-changed", ""): Rule("breaking"),
    ("discriminator-changed", "extended"): _WIDER,
    ("deprecation-added", ""): Rule("caution"),
    ("deprecation-removed", ""): Rule("safe"),
    ("read-only-changed", ""): Rule("caution"),
    ("read-only-changed", "required"): _STRICTER,
    ("write-only-changed", ""): Rule("caution"),
    ("write-only-changed", "required"): Rule("breaking", only_sent="safe"),
    ("kubernetes-extension-changed", ""): Rule("caution"),
    ("kubernetes-extension-changed", "narrower"): _NARROWER,
    ("operation-added", ""): Rule("safe"),
    ("operation-removed", ""): Rule("breaking"),
    ("operation-id-changed", ""): Rule("breaking"),
    ("parameter-added", ""): Rule("safe"),
    ("parameter-added", "required"): _NARROWER,
    ("parameter-removed", ""): Rule("breaking"),
    ("parameter-renamed", ""): Rule("caution"),
    ("parameter-became-optional", ""): Rule("safe", only_received="caution"),
    ("parameter-became-required", ""): _NARROWER,
    ("body-added", ""): Rule("safe"),
    ("body-added", "required"): _NARROWER,
    ("body-removed", ""): Rule("breaking"),
    ("body-became-optional", ""): Rule("safe", only_received="caution"),
    ("body-became-required", ""): _NARROWER,
    ("response-added", ""): _WIDER,
    ("response-removed", ""): Rule("caution"),
    ("response-removed", "success"): Rule("breaking"),
    ("header-added", ""): Rule("safe"),
    ("header-added", "required"): Rule("safe", only_sent="breaking"),
    ("header-removed", ""): Rule("breaking", only_sent="safe"),
    ("header-became-optional", ""): _WIDER,
    ("header-became-required", ""): Rule("safe", only_sent="breaking"),
    ("media-type-added", ""): Rule("safe"),
    ("media-type-removed", ""): Rule("breaking"),
    ("security-changed", ""): Rule("breaking"),
    ("security-changed", "extended"): Rule("safe"),
    ("server-changed", ""): Rule("caution"),
    ("description-changed", ""): Rule("docs"),
    ("other-changed", ""): Rule("caution"),
    ("other-changed", "extension"): Rule("docs"),
    ("other-changed", "style"): Rule("breaking"),
    ("other-changed", "withdrawn"): Rule("breaking"),
    ("class-renamed", ""): Rule("breaking"),
    ("class-removed", ""): Rule("breaking"),
    ("attribute-renamed", ""): Rule("breaking"),
    ("attribute-retyped", ""): Rule("breaking"),
    ("method-renamed", ""): Rule("breaking"),
    ("method-removed", ""): Rule("breaking"),
    ("argument-renamed", ""): Rule("breaking"),
    ("target-changed", ""): Rule("breaking"),
}
IDS = tuple(dict.fromkeys(change_id for change_id, _ in RULES))

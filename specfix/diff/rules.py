"""The level of every kind of change, for the people who use the generated client."""

from typing import Literal, NamedTuple, TypeAlias

Level: TypeAlias = Literal["docs", "safe", "caution", "breaking"]
Use: TypeAlias = Literal["sent", "received", "both"]

LEVELS: tuple[Level, ...] = ("docs", "safe", "caution", "breaking")


class Rule(NamedTuple):
    level: Level
    only_sent: Level | None = None
    only_received: Level | None = None

    def level_for(self, use: Use | None) -> Level:
        special = {"sent": self.only_sent, "received": self.only_received}.get(use or "")
        return special or self.level


RULES: dict[tuple[str, str], Rule] = {
    ("schema-added", ""): Rule("safe"),
    ("schema-removed", ""): Rule("breaking"),
    ("property-added", ""): Rule("safe"),
    ("property-added", "required"): Rule("breaking"),
    ("property-removed", ""): Rule("breaking"),
    ("property-became-optional", ""): Rule("caution"),
    ("property-became-required", ""): Rule("breaking"),
    ("type-changed", ""): Rule("breaking"),
    ("format-changed", ""): Rule("caution"),
    ("format-changed", "date or time"): Rule("breaking"),
    ("nullable-added", ""): Rule("caution", only_sent="safe"),
    ("nullable-removed", ""): Rule("breaking", only_received="caution"),
    ("enum-added", ""): Rule("breaking", only_received="safe"),
    ("enum-removed", ""): Rule("caution", only_sent="safe"),
    ("enum-value-added", ""): Rule("caution", only_sent="safe"),
    ("enum-value-removed", ""): Rule("breaking"),
    ("default-changed", ""): Rule("caution"),
    ("bound-tightened", ""): Rule("breaking", only_received="safe"),
    ("bound-loosened", ""): Rule("caution", only_sent="safe"),
    ("pattern-changed", ""): Rule("caution"),
    ("additional-properties-changed", ""): Rule("caution"),
    ("alternative-added", ""): Rule("caution", only_sent="safe"),
    ("alternative-removed", ""): Rule("breaking"),
    ("discriminator-changed", ""): Rule("breaking"),
    ("discriminator-changed", "extended"): Rule("caution", only_sent="safe"),
    ("deprecation-added", ""): Rule("caution"),
    ("deprecation-removed", ""): Rule("safe"),
    ("read-only-changed", ""): Rule("caution"),
    ("write-only-changed", ""): Rule("caution"),
    ("kubernetes-extension-changed", ""): Rule("caution"),
    ("operation-added", ""): Rule("safe"),
    ("operation-removed", ""): Rule("breaking"),
    ("operation-id-changed", ""): Rule("breaking"),
    ("parameter-added", ""): Rule("safe"),
    ("parameter-added", "required"): Rule("breaking"),
    ("parameter-removed", ""): Rule("breaking"),
    ("parameter-became-optional", ""): Rule("safe"),
    ("parameter-became-required", ""): Rule("breaking"),
    ("body-added", ""): Rule("safe"),
    ("body-added", "required"): Rule("breaking"),
    ("body-removed", ""): Rule("breaking"),
    ("body-became-optional", ""): Rule("safe"),
    ("body-became-required", ""): Rule("breaking"),
    ("response-added", ""): Rule("caution"),
    ("response-removed", ""): Rule("caution"),
    ("response-removed", "success"): Rule("breaking"),
    ("header-added", ""): Rule("safe"),
    ("header-removed", ""): Rule("breaking"),
    ("header-became-optional", ""): Rule("caution"),
    ("header-became-required", ""): Rule("safe"),
    ("media-type-added", ""): Rule("safe"),
    ("media-type-removed", ""): Rule("breaking"),
    ("security-changed", ""): Rule("breaking"),
    ("security-changed", "extended"): Rule("safe"),
    ("server-changed", ""): Rule("caution"),
    ("description-changed", ""): Rule("docs"),
    ("other-changed", ""): Rule("caution"),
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

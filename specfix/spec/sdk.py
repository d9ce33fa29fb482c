"""What the document of an installed SDK says beside its schemas: where each class is."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from specfix.document import Json, list_at, mapping_at, text_at

SDK_FACTS = "x-python-sdk"


class SdkClass(NamedTuple):
    """The class behind a schema."""

    path: str
    """Such as `shop.models.pet:Pet`."""
    kind: str
    """model, enum, root (it wraps one value) or choice (it wraps one of several)."""
    bases: list[str]
    """The schemas of its ancestors, the nearest first."""
    attributes: Mapping[str, str]
    """By wire name, those that are spelt differently in Python."""
    tags: Mapping[str, Json]
    """The properties by which a union picks this class, and how: by "name" or by "function".

    The enum class of such a property has one entry, with no key.
    """

    @property
    def module(self) -> str:
        """The name of its module."""
        return self.path.partition(":")[0]

    @property
    def name(self) -> str:
        """Its name within that module."""
        return self.path.partition(":")[2]


class Sdk(NamedTuple):
    """An installed SDK, as it was when it was read."""

    version: str
    classes: Mapping[str, SdkClass]
    """By schema."""
    replies: Mapping[str, list[str]]
    """The classes that each `module.method` reads replies into, if its errors do not name them."""
    unread: list[str]
    """The modules and classes that could not be read."""


def sdk_of(root: Json) -> Sdk:
    """The facts in a document. One that was not read from an SDK has no classes."""
    facts = mapping_at(root, SDK_FACTS)
    classes = {
        name: SdkClass(
            text_at(raw, "class"),
            text_at(raw, "kind"),
            _texts(raw, "bases"),
            {key: str(attribute) for key, attribute in mapping_at(raw, "attributes").items()},
            mapping_at(raw, "tags"),
        )
        for name, raw in mapping_at(facts, "classes").items()
    }
    replies = {key: _texts(facts["replies"], key) for key in mapping_at(facts, "replies")}
    return Sdk(text_at(root, "info", "version"), classes, replies, _texts(facts, "unread"))


def kubernetes_class(group: str, version: str, kind: str, classes: Container[str]) -> str:
    """What Kubernetes' Python clients call a kind: `V1Job`, or after a clash `EventsV1Event`."""
    short = version.capitalize() + kind
    qualified = (group.partition(".")[0] or "core").capitalize() + short
    return qualified if qualified in classes else short


def _texts(holder: Json, key: str) -> list[str]:
    return [str(each) for each in list_at(holder, key)]

"""Facts about an installed Python SDK, such as the class behind each schema.

specfix reads an SDK into an OpenAPI document, and keeps these facts under `x-python-sdk`.
"""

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
    """By wire name, the Python names of the properties that are spelt differently there."""
    tags: Mapping[str, Json]
    """The properties by which a union picks this class, each with how the union does that.

    The value is "name" if the union's discriminator names the property, and "function" if it is a
    function. If such a property's type is an enum class, that class has one entry, with the key "".
    """

    @property
    def module(self) -> str:
        """The name of its module."""
        module, _, _name = self.path.partition(":")
        return module

    @property
    def name(self) -> str:
        """Its name within that module."""
        _module, _, name = self.path.partition(":")
        return name


class Sdk(NamedTuple):
    """An installed SDK, as it was when it was read."""

    version: str
    classes: Mapping[str, SdkClass]
    """By the name of their schema."""
    replies: Mapping[str, list[str]]
    """By `module.method`, the classes into which that method of the SDK reads replies.

    It lists only the methods whose validation errors do not name the class.
    """
    unread: list[str]
    """The modules and classes that could not be read."""


def sdk_of(root: Json) -> Sdk:
    """Return the facts in a document. One that was not read from an SDK has no classes."""
    facts = mapping_at(root, SDK_FACTS)
    classes = mapping_at(facts, "classes")
    replies = mapping_at(facts, "replies")
    return Sdk(
        version=text_at(root, "info", "version"),
        classes={name: _sdk_class(raw) for name, raw in classes.items()},
        replies={method: _texts_at(replies, method) for method in replies},
        unread=_texts_at(facts, "unread"),
    )


def kubernetes_class(group: str, version: str, kind: str, classes: Container[str]) -> str:
    """Return what Kubernetes' Python clients call a kind, such as `V1Job`.

    A kind that is in two groups has the group in its name too, as `EventsV1Event` does.
    """
    short_name = version.capitalize() + kind
    group_name = group.partition(".")[0] or "core"
    long_name = group_name.capitalize() + short_name
    return long_name if long_name in classes else short_name


def _sdk_class(raw: Json) -> SdkClass:
    attributes = mapping_at(raw, "attributes")
    return SdkClass(
        path=text_at(raw, "class"),
        kind=text_at(raw, "kind"),
        bases=_texts_at(raw, "bases"),
        attributes={key: str(attribute) for key, attribute in attributes.items()},
        tags=mapping_at(raw, "tags"),
    )


def _texts_at(holder: Json, key: str) -> list[str]:
    return [str(item) for item in list_at(holder, key)]

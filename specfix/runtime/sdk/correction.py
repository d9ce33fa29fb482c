"""The data that describes one change to an SDK's class."""

from __future__ import annotations

from typing import Any, NamedTuple

Schema = dict[str, Any]
"""JSON Schema, in which `{"class": "module:Name"}` stands for a class of the SDK."""


class Correction(NamedTuple):
    """A change to one property of a class, or to an enum class as a whole."""

    target: str
    """The class, as `module:Name`."""
    key: str = ""
    """The property's name on the wire. Empty if the change is to an enum class."""
    optional: bool = False
    """It may be missing or null. It is then None, and is not sent."""
    nullable: bool = False
    """It may be null, and a None that was set is sent."""
    also: Schema | None = None
    """Values to accept where the SDK refuses them."""
    becomes: Schema | None = None
    """A type to take the place of the SDK's own."""
    was: Schema | None = None
    """The SDK's type when the correction was written. It goes with `becomes`."""
    added: Schema | None = None
    """The type of a property that the SDK lacks."""
    attribute: str = ""
    """The Python name of that property."""
    reason: str = ""

    @property
    def module(self) -> str:
        """The name of the class's module."""
        return self.target.partition(":")[0]

    @property
    def class_name(self) -> str:
        """The name of the class within that module."""
        return self.target.partition(":")[2]

    @property
    def takes_none(self) -> bool:
        """Whether the corrected property may hold None."""
        return self.optional or self.nullable or self.added is not None

    @property
    def own_type(self) -> Schema | None:
        """The type that is checked in the place of the SDK's, if there is one."""
        return self.added if self.becomes is None else self.becomes

    @property
    def changes_values(self) -> bool:
        """Whether it allows any new value other than None."""
        return self.also is not None or self.own_type is not None


class Gone(Exception):
    """The installed SDK no longer has what a correction was written for."""

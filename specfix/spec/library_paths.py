"""A light replacement for the path objects that openapi-spec-validator's checks walk.

The library's path objects take most of its running time, and would follow a reference to any host
or file.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

from referencing import Registry
from referencing.jsonschema import DRAFT4

from specfix.document import Json, Location
from specfix.spec.references import Follower


class _Document:
    def __init__(self, root: Json) -> None:
        self.root = root
        self.follower = Follower(root)
        # A registry with no way to retrieve refuses every other document.
        self.resolver = Registry().resolver_with_root(DRAFT4.create_resource(root))


class LibraryPath:
    """The part of jsonschema-path's `SchemaPath` that the checks use, within one document."""

    __slots__ = ("document", "location", "value")

    def __init__(self, document: _Document, location: Location, value: Json) -> None:
        if type(value) is dict and "$ref" in value:
            location, value = document.follower.follow(location, value)
        self.document = document
        self.location = location
        self.value = value

    @staticmethod
    def at_root(root: Json) -> "LibraryPath":
        """The path of a whole document."""
        return LibraryPath(_Document(root), (), root)

    def __contains__(self, key: str) -> bool:
        return type(self.value) is dict and key in self.value

    def __truediv__(self, key: str) -> "LibraryPath":
        value = self.value.get(key) if type(self.value) is dict else None
        return LibraryPath(self.document, (*self.location, key), value)

    def __getitem__(self, key: str) -> Json:
        return self.value[key]

    def __iter__(self) -> Iterator["LibraryPath"]:
        if type(self.value) is list:
            for index, item in enumerate(self.value):
                yield LibraryPath(self.document, (*self.location, index), item)

    def keys(self) -> list[str]:
        """The keys of the object here."""
        return list(self.value) if type(self.value) is dict else []

    def items(self) -> list[tuple[str, "LibraryPath"]]:
        """Each key of the object here, with its path."""
        return [(key, self / key) for key in self.keys()]

    def read_value(self) -> Json:
        """The value here."""
        return self.value

    def read_str(self, default: str = "") -> str:
        """The string here, or else `default`."""
        return self.value if isinstance(self.value, str) else default

    def resolve(self) -> Any:
        """The value here, with what the library needs to follow references within it."""
        return nullcontext(SimpleNamespace(contents=self.value, resolver=self.document.resolver))

    def _clone_with_parts(self, parts: tuple[()]) -> "LibraryPath":
        # The library calls this only to get back to the root.
        return LibraryPath(self.document, (), self.document.root)

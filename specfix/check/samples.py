"""The objects in a file, however they are wrapped: streams, lists and watch events."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import Document, Json, Location, Stream, list_at, mapping_at, text_at

_EVENT_TYPES = ("ADDED", "MODIFIED", "DELETED", "ERROR", "BOOKMARK")
_SECRET_KINDS = ("Secret", "SecretList", "TokenRequest", "TokenReview")


Content: TypeAlias = Literal["json", "malformed", "other", "empty", "unknown"]
"""What a body is. It is unknown if the recording lacks it, or packs it in a foreign way."""


class About(NamedTuple):
    """What a sample is a value of: a schema, or one side of an operation."""

    schema: str = ""
    """A name, or a JSON pointer with its `#`."""
    operation: str = ""
    status: int = 0
    """0 for a request."""
    media_type: str = ""
    content: Content = "json"
    is_reply: bool = False
    """If so, it comes from a server, which makes no typos."""
    has_direction: bool = True
    """If not, it may lack what only requests or only replies have, as a schema's example may."""
    is_example: bool = False
    """If so, a person wrote it, even if it shows a reply."""
    is_private: bool = False
    """If so, it was recorded, and its strings may be secrets or personal data."""

    @property
    def side(self) -> str:
        """The side of its operation, as a message names it: "request" or "404 reply"."""
        return f"{self.status} reply" if self.status else "request"


class Sample(NamedTuple):
    """One captured object, and where in its file it is."""

    document: Document
    location: Location
    data: Json
    about: About = About()

    @property
    def kind(self) -> tuple[str, str]:
        """Its `apiVersion` and `kind`, each empty if it has none."""
        return text_at(self.data, "apiVersion"), text_at(self.data, "kind")

    @property
    def is_secret(self) -> bool:
        """Whether it is a Kubernetes Secret or token. Without a `kind`, its keys tell."""
        kind, keys = self.kind[1], mapping_at(self.data).keys()
        return kind in _SECRET_KINDS or (not kind and bool(keys & {"data", "stringData"}))


def samples_in(
    document: Document, splits_arrays: bool = True, unwraps: bool = True
) -> Iterator[Sample]:
    """Each object of a file. Unless `splits_arrays`, a JSON array is one sample.

    Unless it `unwraps`, so is a list or a watch event of Kubernetes.
    """
    pending: list[tuple[Location, Json]] = [((), document.data)]
    while pending:
        location, data = pending.pop()
        if isinstance(data, Stream) or (isinstance(data, list) and splits_arrays):
            pending += reversed([((*location, index), item) for index, item in enumerate(data)])
        elif not unwraps:
            yield Sample(document, location, data)
        elif text_at(data, "kind") == "List" and "items" in data:
            items = enumerate(list_at(data, "items"))
            pending += reversed([((*location, "items", index), item) for index, item in items])
        elif text_at(data, "type") in _EVENT_TYPES and data.keys() == {"type", "object"}:
            # A bookmark's object is a placeholder that holds only a resourceVersion.
            if data["type"] != "BOOKMARK":
                pending.append(((*location, "object"), data["object"]))
        else:
            yield Sample(document, location, data)

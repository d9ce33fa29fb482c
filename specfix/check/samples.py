"""The objects in a file, however they are wrapped: streams, lists and watch events."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import Document, Json, Location, Stream, list_at, mapping_at, text_at
from specfix.spec.model import Direction

_EVENT_TYPES = ("ADDED", "MODIFIED", "DELETED", "ERROR", "BOOKMARK")
_SECRET_KINDS = ("Secret", "SecretList", "TokenRequest", "TokenReview")


Content: TypeAlias = Literal["json", "malformed", "other", "empty", "unknown"]
"""What a body is. "malformed" claims to be JSON and is not, and "other" does not claim to be.

A body is "unknown" if the recording lacks it, or its compression is unsupported.
"""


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
    """Whether the sample comes from a server. Its unknown keys are then not taken for typos."""
    has_direction: bool = True
    """False if it may be a request or a reply, so `readOnly` and `writeOnly` are optional."""
    is_example: bool = False
    """Whether it is an example in the spec. A person wrote it, even if it shows a reply."""
    is_private: bool = False
    """Whether it is from recorded traffic, whose strings may be secrets or personal data."""

    @property
    def has_status(self) -> bool:
        """Whether the sample is an operation's reply. A request has no status."""
        return self.status != 0

    @property
    def side(self) -> str:
        """The side of its operation, as a message names it: "request" or "404 reply"."""
        return f"{self.status} reply" if self.has_status else "request"

    @property
    def direction(self) -> Direction | None:
        """Whether the sample is a request or a reply. None if it may be either."""
        if not self.has_direction:
            return None
        return "reply" if self.is_reply else "request"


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
        kind = text_at(self.data, "kind")
        if kind:
            return kind in _SECRET_KINDS
        members = mapping_at(self.data)
        return "data" in members or "stringData" in members


def samples_in(
    document: Document, splits_arrays: bool = True, unwraps: bool = True
) -> Iterator[Sample]:
    """Each object of a file.

    With `splits_arrays`, each item of a JSON array is a sample. With `unwraps`, so is each object
    in a Kubernetes List or watch event.
    """
    pending: list[tuple[Location, Json]] = [((), document.data)]
    while pending:
        location, data = pending.pop()
        if isinstance(data, Stream) or (splits_arrays and isinstance(data, list)):
            pending += reversed(_items(location, data))
        elif unwraps and text_at(data, "kind") == "List" and "items" in data:
            pending += reversed(_items((*location, "items"), list_at(data, "items")))
        elif unwraps and _is_a_watch_event(data):
            # A bookmark's object is a placeholder that holds only a resourceVersion.
            if data["type"] != "BOOKMARK":
                pending.append(((*location, "object"), data["object"]))
        else:
            yield Sample(document, location, data)


def _items(location: Location, items: list[Json]) -> list[tuple[Location, Json]]:
    return [((*location, index), item) for index, item in enumerate(items)]


def _is_a_watch_event(data: Json) -> bool:
    return text_at(data, "type") in _EVENT_TYPES and data.keys() == {"type", "object"}

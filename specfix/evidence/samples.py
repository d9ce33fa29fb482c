"""The objects in a file, however they are wrapped: streams, lists and watch events."""

from collections.abc import Iterator
from typing import NamedTuple

from specfix.document import Document, Json, Location, Stream, list_at, mapping_at, text_at

_EVENT_TYPES = ("ADDED", "MODIFIED", "DELETED", "ERROR", "BOOKMARK")
_SECRET_KINDS = ("Secret", "SecretList", "TokenRequest", "TokenReview")


class Sample(NamedTuple):
    """One captured object, and where in its file it is."""

    document: Document
    location: Location
    data: Json

    @property
    def kind(self) -> tuple[str, str]:
        """Its `apiVersion` and `kind`, each empty if it has none."""
        return text_at(self.data, "apiVersion"), text_at(self.data, "kind")

    @property
    def is_secret(self) -> bool:
        """Whether it is a Kubernetes Secret. One without a `kind` is known by its keys."""
        kind, keys = self.kind[1], mapping_at(self.data).keys()
        return kind in _SECRET_KINDS or (not kind and bool(keys & {"data", "stringData"}))


def samples_in(document: Document, splits_arrays: bool = True) -> Iterator[Sample]:
    """Each object of a file. Unless `splits_arrays`, a JSON array is one sample."""
    pending: list[tuple[Location, Json]] = [((), document.data)]
    while pending:
        location, data = pending.pop()
        if isinstance(data, Stream) or (isinstance(data, list) and splits_arrays):
            pending += reversed([((*location, index), item) for index, item in enumerate(data)])
        elif text_at(data, "kind") == "List" and "items" in data:
            items = enumerate(list_at(data, "items"))
            pending += reversed([((*location, "items", index), item) for index, item in items])
        elif text_at(data, "type") in _EVENT_TYPES and data.keys() == {"type", "object"}:
            # A bookmark's object is a placeholder that holds only a resourceVersion.
            if data["type"] != "BOOKMARK":
                pending.append(((*location, "object"), data["object"]))
        else:
            yield Sample(document, location, data)

"""A spec as it was read, from one source or from several.

To "pin" a remote source is to commit a copy of it, which later runs read in its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from specfix.document import (
    ABSENT,
    Document,
    Json,
    Location,
    list_at,
    mapping_at,
    to_pointer,
    value_at,
)
from specfix.errors import Notice, Place, Problem, SpecfixError
from specfix.sources.merging import merge
from specfix.spec import Spec
from specfix.spec.dialects import UNREAD_GROUPS, crds_in
from specfix.spec.sdk import SDK_FACTS


@dataclass(frozen=True)
class Upstream:
    """A spec as its source has it, before any overlay."""

    document: Document
    is_fresh: bool = False
    """Whether it was read from a pinnable source in this run, and so is still to be pinned."""
    etag: str = ""
    merged_from: tuple["Upstream", ...] = ()
    """The upstream of each source if there are several, and otherwise empty."""
    moved_to: str = ""
    """The folder that the URL redirected to on the same host, if relative `servers` need it."""

    @staticmethod
    def of(parts: Sequence["Upstream"]) -> "Upstream":
        """The upstream of a package with these sources. Raises if they clash."""
        if len(parts) == 1:
            return parts[0]
        return Upstream(merge([part.document for part in parts]), merged_from=tuple(parts))

    @property
    def parts(self) -> tuple["Upstream", ...]:
        """The upstream of each of the package's sources."""
        return self.merged_from or (self,)

    @property
    def doubts(self) -> list[Notice]:
        """A warning for each sign that a source was not read whole."""
        doubts = []
        for part in self.parts:
            doubts += doubts_about(part.document)
        return doubts

    def place(self, location: Location) -> Place:
        """The file that a location of the merged spec came from, and its pointer in that file."""
        if self.merged_from:
            for crd_location, crd in crds_in(self.document.data):
                if location[: len(crd_location)] == crd_location:
                    return self._place_in_crd(crd, location[len(crd_location) :])

        for part in self.parts:
            if value_at(part.document.data, location) is not ABSENT:
                return Place(part.document.name, pointer=to_pointer(location))
        return Place(self.document.name, pointer=to_pointer(location))

    def _place_in_crd(self, merged_crd: Json, within_crd: Location) -> Place:
        """The source file of a merged CRD, with the pointer to a location within that CRD."""
        for part in self.parts:
            for crd_location, crd in crds_in(part.document.data):
                # Merging copies a CRD shallowly, so the copy has the very same `spec` object.
                if crd.get("spec") is merged_crd.get("spec"):
                    pointer = to_pointer((*crd_location, *within_crd))
                    return Place(part.document.name, pointer=pointer)
        raise AssertionError("every merged CRD comes from a source")

    @cached_property
    def spec(self) -> Spec:
        """The document as schemas and operations."""
        return Spec(self.document.data, self.document.name)


def refuse_lost_groups(document: Document, pinned: Json) -> None:
    """Raises if a Kubernetes API group is down whose kinds are in the pinned copy.

    Those kinds would seem to have been removed.
    """
    paths = mapping_at(pinned, "paths")
    for group in list_at(document.data, UNREAD_GROUPS):
        if any(path.startswith(f"/{group}/") for path in paths):
            message = f"The server of {group} is down, and the pinned copy has its kinds."
            next_step = "Try again once it is up. To do without them, delete the pinned copy first."
            raise SpecfixError.at(document.name, message, next_step)


def doubts_about(document: Document) -> list[Notice]:
    """A warning for each sign that a source was not read whole."""
    place = Place(document.name)
    doubts = []
    for part in list_at(document.data, SDK_FACTS, "unread"):
        message = f"specfix could not read {part}, and can correct nothing there."
        next_step = "If a dependency is missing, install it and run `specfix fetch`."
        doubts.append(Problem(place, message, next_step).as_warning("sdk-unread"))
    for group in list_at(document.data, UNREAD_GROUPS):
        message = f"The server of {group} was down, so the spec lacks its kinds."
        next_step = "If you need them, run `specfix fetch` once it is up."
        doubts.append(Problem(place, message, next_step).as_warning("group-unread"))
    return doubts

"""A way in which a spec is invalid, or could not be validated."""

from typing import NamedTuple

from specfix.document import Location
from specfix.document.limits import MAX_PATTERN_SECONDS

UNCHECKED = "The spec is not fully validated."
"""Starts the message of a Fault that reports a limit of specfix, not an error in the spec."""
INVALID_DEFAULT = "The default does not fit its schema"
"""Starts the message of a Fault about a `default`."""
TOO_INTRICATE = f"{UNCHECKED} Matching this default against its pattern runs over the limit."
OUT_OF_TIME = (
    f"{UNCHECKED} Checking defaults ran over the limit of {MAX_PATTERN_SECONDS} s,"
    " so this one and those after it are not checked."
)


class Fault(NamedTuple):
    """One way in which a spec is invalid."""

    location: Location
    message: str
    hint: str = ""

    @property
    def identity(self) -> tuple[Location, str]:
        """A key that is equal for the same fault before and after an overlay.

        It leaves out list indexes and the message's details, which an overlay may change.
        """
        keys = tuple(key for key in self.location if isinstance(key, str))
        summary, _, _details = self.message.partition(": ")
        return keys, summary

"""One error about one value, whichever kind of client reported it."""

import ast
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import Json

Fault: TypeAlias = Literal["absent", "enum", "type", "bound", "unclear"]

# pydantic cuts the middle out of a value that is longer than this.
_MAX_SHOWN = 50


class Complaint(NamedTuple):
    """One error about one value."""

    fault: Fault
    owner: str
    """A class, a module, a schema or an API method, as the traceback spells it."""
    path: tuple[str, ...]
    """The steps from the owner to the value."""
    values: tuple[Json, ...] = ()
    """Details that depend on the fault.

    - absent: `(None,)` if the value was null, and empty if it was missing or the error does not say
    - enum: the values that were refused
    - type: a sample value of the type that was refused
    - bound: the keywords that may have been violated, such as `maxLength`
    """
    is_alternative: bool = False
    """Whether `owner` is only one of several classes that were tried for the value."""
    doubt: str = ""
    """If the fault is unclear, why."""

    @property
    def is_about_null(self) -> bool:
        """Whether the error shows that the value was null, rather than missing."""
        return self.fault == "absent" and bool(self.values)


def null_complaint(owner: str, path: tuple[str, ...]) -> Complaint:
    """Return the complaint about a null where the client needs a value."""
    return Complaint("absent", owner, path, (None,))


def enum_complaint(owner: str, path: tuple[str, ...], shown: str) -> Complaint:
    """Return the complaint about a value that an enum lacks. `shown` is the value's repr."""
    unclear = Complaint("unclear", owner, path, doubt="The error does not show the whole value.")
    if len(shown) >= _MAX_SHOWN and "..." in shown:
        return unclear
    try:
        literal = ast.literal_eval(shown)
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        return unclear

    values = tuple(literal) if isinstance(literal, list) else (literal,)
    if not all(isinstance(value, str | int | float) for value in values):
        return unclear
    return Complaint("enum", owner, path, values)

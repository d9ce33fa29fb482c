"""Limits on the work that a check may take, in proportion to the size of its input."""

from specfix.document import Document
from specfix.document.limits import MAX_BYTES
from specfix.errors import SpecfixError
from specfix.spec.patterns import Patterns

# Steps of checking. An exhibit is a small body that is stored as the evidence for a fix.
_FREE_STEPS = 100_000
_STEPS_PER_FILE = 5_000
_STEPS_PER_EXHIBIT = 1_000
_STEPS_PER_BYTE = 2

# Words that are compared for a "did you mean".
_FREE_CANDIDATES = 1_000_000
_CANDIDATES_PER_BYTE = 10

# Unpacked bytes and parsed values: a free allowance, and more for each byte of a recording.
_FREE_BYTES = 16 * 2**20
_BYTES_PER_BYTE = 100
_FREE_VALUES = 200_000
_VALUES_PER_BYTE = 1


class TooManySteps(SpecfixError):
    """A check was stopped because it exceeded its budget of steps."""


class Effort:
    """Counts the steps that can multiply: faults, and tries of a union's members.

    A thousand empty objects, which each lack a thousand properties, fit into 20 kB.
    """

    def __init__(self, passes: int = 1) -> None:
        """Each input file adds to the budget by its size, once for each of `passes` checks."""
        self.patterns = Patterns()
        self._passes = passes
        self._earned = 0
        self._spent = 0
        self._documents: dict[int, Document] = {}
        self._name = ""
        self._candidates_left = _FREE_CANDIDATES

    def may_hint(self, candidates: int) -> bool:
        """Charge for comparing a word with this many candidates. Return False if over budget."""
        self._candidates_left -= candidates
        return self._candidates_left >= 0

    def begin(self, document: Document) -> None:
        """Attribute the next steps to a file. A new file adds to the budget."""
        self._name = document.name or self._name
        if id(document) not in self._documents:
            self._documents[id(document)] = document
            self._candidates_left += _CANDIDATES_PER_BYTE * len(document.text)
            # A document without a name is a candidate exhibit, from `evidence.exhibit_for`.
            self._earned += _STEPS_PER_FILE if document.name else _STEPS_PER_EXHIBIT
            self._earned += self._passes * _STEPS_PER_BYTE * len(document.text)

    def spend(self, steps: int) -> None:
        """Count some steps. Raises TooManySteps once they exceed the budget."""
        self._spent += steps
        if self._spent > _FREE_STEPS and self._spent > self._earned:
            raise TooManySteps.at(
                self._name,
                "Checking this takes too many steps for its size: it has very many faults, or"
                " meets very large unions.",
                "Make sure that the spec and the schema are the right ones, or check a part of it.",
            )


class Unpacking:
    """Bounds the size of a run's recorded bodies, once they are unpacked and parsed.

    gzip shrinks a body a thousand times, and a YAML alias repeats one for free.
    """

    def __init__(self) -> None:
        self._bytes_left = _FREE_BYTES
        self._values_left = _FREE_VALUES
        self._name = ""

    def begin(self, name: str, size: int) -> None:
        """Say which file the next bodies are from. Its `size` in bytes adds to the budget."""
        self._name = name
        self._bytes_left += min(_BYTES_PER_BYTE * size, MAX_BYTES + size)
        self._values_left += _VALUES_PER_BYTE * size

    def spend(self, size: int, values: int = 0) -> None:
        """Count some bytes and parsed values. Raises once either exceeds the budget."""
        self._bytes_left -= size
        self._values_left -= values
        if self._bytes_left < 0 or self._values_left < 0:
            raise SpecfixError.at(
                self._name,
                "Its bodies unpack to far more than a file of this size can hold.",
                "If that is right, record them unpacked.",
            )

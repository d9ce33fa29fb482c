"""Measures documents, and limits work in proportion to their size.

A small, hostile document can then not cause vast work, while a large, real one is not refused.
"""

from specfix.document import Json

_SMALL_SPEC_VALUES = 20_000
"""The number of values in a spec of about half a megabyte."""
_CHARACTERS_PER_VALUE = 256


class Quota:
    """A limit on work, which grows with the square of a document's size.

    A tiny document gets `amount`, one of 20,000 values twice that, and one of 200,000 values about
    a hundred times that. It also gets `per_character` for each character of its strings.
    """

    def __init__(self, amount: int, root: Json, per_character: int = 0) -> None:
        self.limit = amount
        self._amount = amount
        self._per_character = per_character
        self._spent = 0
        self._values = 1
        self._characters = 0
        self._unmeasured = [root]

    def spend(self, amount: int) -> bool:
        """Count some work. False once it is over the limit."""
        self._spent += amount
        # The document is measured only as far as it takes to allow the work.
        while self._spent > self.limit and self._unmeasured:
            value = self._unmeasured.pop()
            if isinstance(value, dict | list):
                self._values += len(value)
                self._unmeasured += value.values() if isinstance(value, dict) else value
            elif isinstance(value, str) and self._per_character:
                self._characters += len(value)
            else:
                continue
            for_values = self._amount * (1 + (self._values / _SMALL_SPEC_VALUES) ** 2)
            self.limit = round(for_values) + self._per_character * self._characters
        return self._spent <= self.limit


def count_values(root: Json) -> int:
    """The number of values in a document, at any depth."""
    values = [root]
    for value in values:
        if isinstance(value, dict):
            values += value.values()
        elif isinstance(value, list):
            values += value
    return len(values)


def weight_of(root: Json) -> int:
    """Count values as `count_values` does, and add one for every 256 characters of text."""
    weight = 0
    values = [root]
    for value in values:
        weight += 1
        if isinstance(value, dict):
            weight += sum(map(len, value)) // _CHARACTERS_PER_VALUE
            values += value.values()
        elif isinstance(value, list):
            values += value
        elif isinstance(value, str):
            weight += len(value) // _CHARACTERS_PER_VALUE
    return weight

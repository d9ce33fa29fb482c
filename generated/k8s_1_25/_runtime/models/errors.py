"""The error that models raise."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

_JSON_TYPES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    type(None): "null",
}


class ModelError(ValueError):
    """Data does not fit a model.

    `path` leads to the object at fault, `schema` is its name in the spec, and
    `property` is the property as the wire spells it. The key of a map is data, so it
    shows as `*`. If a client read the data, `operation` is such as "GET /pets", and
    `response` is the server's reply.
    """

    advice = ""
    """What the program could do instead. It is shown above the `patch` command."""

    def __init__(self, reason: str, edit: str = "") -> None:
        """`edit`, such as "type", is the `specfix patch` edit for a spec at fault."""
        super().__init__(reason)
        self.reason = reason
        self.schema: str | None = None
        self.property: str | None = None
        self.path = ""
        self.steps: tuple[str | int, ...] = ()
        """The keys and indexes that lead to the value at fault, a map's keys too."""
        self.operation: str | None = None
        self.response: Any = None
        self._declared_status = ""
        self._edit = edit
        self._within = ""
        """The way from the property to the value at fault, such as `[0]`."""

    def __str__(self) -> str:
        if self.operation is None:
            return self._describe()
        status = self.response.status_code
        text = f"the {status} reply of {self.operation} contradicts the spec"
        text += f"\n{self._describe()}"
        if self.property is None and self._edit:
            # The body as a whole is at fault, so a patch has to name the response.
            text += f" (in {self.operation}, response {self._declared_status})"
            text += "\nIf the spec is wrong, pipe this to: specfix patch --from-error -"
        return text

    def _describe(self) -> str:
        if self.property is None:
            if self.path:
                return f"{self.path}: {self.reason}"
            return self.reason

        place = _join(self.path, self.property) + self._within
        text = f"{place}: {self.reason} (in {self.schema})"
        if self.advice:
            text += f"\n{self.advice}"
        if self._edit:
            subject = _quoted_for_shell(f"{self.schema}.{self.property}")
            text += f"\nIf the spec is wrong: specfix patch {self._edit} {subject}"
        return text

    def in_reply(self, operation: str, status: str, response: Any) -> ModelError:
        """Record the reply at fault. `status` is as the spec has it, such as 2XX."""
        self.operation = operation
        self._declared_status = status
        self.response = response
        return self

    def by_program(self) -> ModelError:
        """Mark the value as a program's, so that a wrong type suggests no patch."""
        if self._edit == "type":
            self._edit = ""
        return self

    def at(self, key: object, schema: str) -> ModelError:
        """Add a property to the front of the path. The innermost model is at fault."""
        self.steps = (str(key), *self.steps)
        self._add_property(str(key), schema)
        return self

    def at_other_property(self, key: object, schema: str) -> ModelError:
        """Like `at`, for a property that the schema does not name."""
        self.steps = (str(key), *self.steps)
        if self.schema is None:
            # `specfix patch` edits only named properties.
            self._edit = ""
        self._add_property("*", schema)
        return self

    def at_index(self, index: int) -> ModelError:
        """Add a list's item to the front of the path."""
        self.steps = (index, *self.steps)
        self.path = _join(f"[{index}]", self.path)
        return self

    def at_key(self, key: object) -> ModelError:
        """Add a map's entry to the front of the path."""
        self.steps = (str(key), *self.steps)
        self.path = _join("[*]", self.path)
        return self

    def _add_property(self, name: str, schema: str) -> None:
        """An error travels outwards, so the first property added is the faulty one."""
        if self.schema is None:
            self.schema = schema
            self.property = name
            self._within = self.path
            self.path = ""
        else:
            self.path = _join(name, self.path)


class UnknownModelError(ModelError, KeyError):
    """The package has no class for a name or a kind."""


def wrong_type(value: object, expected: str) -> ModelError:
    """Return the error for a value of another type than `expected`."""
    # The value stays out of the message, since it may be a secret.
    actual = _JSON_TYPES.get(type(value), type(value).__name__)
    return ModelError(f"expected {expected}, got {actual}", edit="type")


def suggestion(word: object, candidates: Iterable[str], likeness: float = 0.6) -> str:
    """Return the end of a message, such as "; did you mean 'name'?", or nothing."""
    # Only errors get here, and importing this would slow every start.
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(str(word).lower(), spellings, 1, likeness)
    if not matches:
        return ""
    return f"; did you mean {spellings[matches[0]]!r}?"


def _quoted_for_shell(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word):
        return word
    # Only errors get here, and importing this would slow every start.
    from shlex import quote

    return quote(word)


def _join(outer: str, inner: str) -> str:
    """Join two parts of a path, as in `spec.rules` or `rules[0]`."""
    if not outer or not inner or inner.startswith("["):
        return outer + inner
    return f"{outer}.{inner}"

"""The errors of the models that specfix generates.

Each has a line with the fault, such as `pet.tags[0]: expected a string, got null (in Pet)`, and
then a line that hints at a `specfix patch` command.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from specfix.check.privacy import HIDDEN
from specfix.document import Json
from specfix.sdk.tracebacks.complaints import Complaint, null_complaint

_HINT = re.compile(r"specfix patch (?P<edit>optional|type|--from-error) (?P<arguments>\S.*)")
# `(in Pet)` ends the line, unless pydantic has appended its own `[type=...]`.
_SCHEMA = re.compile(r" \(in (?P<name>.{0,300}?)\)(?: \[type=|\s*+$)")
_GOT = re.compile(
    r", got (?P<type>an object|a list|a string|an integer|a number|a boolean|null) \(in "
)
_SUBSCRIPT = re.compile(
    r"""
    \[
    (?: (?P<index>\d+)          # a list's index
      | \*                      # a map's key that is hidden
      | '(?:[^'\\]|\\.)*+'      # a map's key, in either kind of quotes
      | "(?:[^"\\]|\\.)*+"
    )
    \]
    """,
    re.VERBOSE,
)
# Only this many characters at the end of a value's path are searched for subscripts.
_MAX_PATH_LENGTH = 2000
# Within single quotes, a shell spells a single quote as '"'"'.
_SHELL_QUOTED = re.compile(r"'((?:[^']|'\"'\"')*)'")

# A value of each JSON type that an error can name, except null.
_SAMPLES: dict[str, Json] = {
    "an object": {},
    "a list": [],
    "a string": "",
    "an integer": 0,
    "a number": 0.5,
    "a boolean": False,
}


def own_complaints(lines: list[str]) -> Iterator[Complaint]:
    """Yield a complaint for each hint."""
    for fault_line, hint_line in pairwise(["", *lines]):
        hint = _HINT.search(hint_line)
        if hint is None:
            continue

        subject = _first_word(hint["arguments"])
        schema = _SCHEMA.search(fault_line)
        owner = schema["name"] if schema else subject.rpartition(".")[0]
        path: tuple[str, ...] = ()
        if hint["edit"] in ("optional", "type"):
            # Only these two commands name a property, as `SCHEMA.PROPERTY`.
            path = (subject.removeprefix(f"{owner}."),)
        if hint["edit"] == "optional":
            yield Complaint("absent", owner, path)
            continue

        got = _GOT.search(fault_line)
        if got is None:
            continue
        place = fault_line.partition(": expected ")[0]
        path += _final_subscripts(place[-_MAX_PATH_LENGTH:])
        if got["type"] == "null":
            yield null_complaint(owner, path)
        else:
            yield Complaint("type", owner, path, (_SAMPLES[got["type"]],))


def _final_subscripts(place: str) -> tuple[str, ...]:
    """Return a step for each list or map that holds the value, as in `pet.tags[0][*]`.

    The step for a map's key is always `*`, also where an older package's error quotes the key.
    """
    steps: list[str] = []
    end = 0
    for subscript in _SUBSCRIPT.finditer(place):
        if subscript.start() != end:
            # A property lies between, so the earlier subscripts belong to an outer object.
            steps.clear()
        steps.append(subscript["index"] or HIDDEN)
        end = subscript.end()
    if end != len(place):
        return ()
    return tuple(steps)


def _first_word(text: str) -> str:
    """Return the first word as a shell reads it. pydantic adds more text to the line."""
    quoted = _SHELL_QUOTED.match(text)
    if quoted:
        return quoted[1].replace("'\"'\"'", "'")
    return text.split()[0]

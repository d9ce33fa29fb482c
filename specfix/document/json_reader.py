"""Reads JSON and JSON Lines, more strictly than the standard library does.

By default, `json` accepts duplicate keys, `NaN` and any depth, and forgets a number's digits.
"""

import gc
import json
import re
from collections.abc import Iterator

from specfix.document.limits import MAX_DEPTH
from specfix.document.numbers import SpeltFloat, read_float
from specfix.document.text import line_at
from specfix.document.values import Json, Location
from specfix.errors import Place, SpecfixError

_BEFORE_FIRST_INDEX = -1
_BEFORE_FIRST_KEY = ""
_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(
    r"""
    "[^"\\]*(?:\\.[^"\\]*)*"  # a string
    | [][{}\n]                # a bracket or a line end
    | [^][{}\s,:"]+           # a number, true, false or null
    """,
    re.VERBOSE,
)


class _DuplicateKey(Exception):
    """The decoder met a key twice. It cannot tell where."""


def read_json(text: str, name: str) -> list[Json]:
    """Every value in `text`. Raises JSONDecodeError, so that the caller can try YAML."""
    has_spelt_floats = False

    def parse_float(digits: str) -> float:
        nonlocal has_spelt_floats
        number = read_float(digits)
        if type(number) is SpeltFloat:
            has_spelt_floats = True
        return number

    decoder = json.JSONDecoder(
        object_pairs_hook=_make_object, parse_float=parse_float, parse_constant=_refuse_constant
    )
    values = []
    offset = _skip_space(text, 0)
    try:
        while offset < len(text):
            value, end = decoder.raw_decode(text, offset)
            values.append(value)
            offset = _skip_space(text, end)
    except _DuplicateKey:
        raise _locate_duplicate(text, name) from None
    except RecursionError:
        raise too_deep(Place(name)) from None
    except json.JSONDecodeError:
        # This is a ValueError too, which the next clause must not catch.
        raise
    except ValueError as error:
        message = f"A number cannot be read: {error}."
        raise SpecfixError.at(name, message, "Put it in quotes.") from None

    _check_depth(values, name, has_spelt_floats)
    return values


def line_numbers(text: str) -> Iterator[tuple[Location, int]]:
    """Yield the location and line number of each value in valid JSON text.

    Each location starts with the index of its document. A member of an object has the line of its
    key.
    """
    # The last entry is the current key within an object, or the current index within a list.
    location: list[str | int] = [_BEFORE_FIRST_INDEX]
    line = 1
    is_after_key = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("]", "}"):
            location.pop()
        elif isinstance(location[-1], str) and not is_after_key:
            # This token is a key.
            location[-1] = json.loads(token)
            is_after_key = True
            yield tuple(location), line
        else:
            # This token starts a value. In an object, it was already yielded with its key.
            is_after_key = False
            if isinstance(location[-1], int):
                location[-1] += 1
                yield tuple(location), line
            if token == "[":
                location.append(_BEFORE_FIRST_INDEX)
            elif token == "{":
                location.append(_BEFORE_FIRST_KEY)


def syntax_error(error: json.JSONDecodeError, text: str, name: str) -> SpecfixError:
    """The parser's error in specfix's words, with a next step for the usual slips."""
    if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
        place = Place(name, line_at(text, error.pos))
        return SpecfixError.at(place, "The JSON is cut off.", "Get a whole copy of the file.")

    character = text[error.pos]
    if character == "/":
        next_step = "JSON has no comments: delete it."
    elif character in "]}" and text[: error.pos].rstrip().endswith(","):
        next_step = "JSON allows no comma after the last item."
    else:
        next_step = "Correct the syntax there."
    message = f"Invalid JSON at column {error.colno}: {error.msg.removesuffix(' at')}."
    return SpecfixError.at(Place(name, error.lineno), message, next_step)


def too_deep(place: Place) -> SpecfixError:
    """The error for a document that is nested beyond the limit."""
    message = f"The nesting depth is over the limit of {MAX_DEPTH} levels."
    return SpecfixError.at(place, message, "Flatten the document with references.")


def duplicate_key(place: Place, key: str | int) -> SpecfixError:
    """The error for a key that one object has twice."""
    return SpecfixError.at(place, f"Duplicate key {key!r}.", "Keep one of the two.")


def _make_object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise _DuplicateKey
    return members


def _refuse_constant(word: str) -> None:
    raise ValueError(f"JSON has no {word}")


def _skip_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    assert space is not None
    return space.end()


def _locate_duplicate(text: str, name: str) -> SpecfixError:
    seen = set()
    for location, line in line_numbers(text):
        if location in seen:
            return duplicate_key(Place(name, line), location[-1])
        seen.add(location)
    raise AssertionError("the decoder saw a duplicate key")


def _check_depth(values: list[Json], name: str, has_spelt_floats: bool) -> None:
    """Raise if the values are nested too deeply. This walks them one level at a time."""
    level = values
    for _ in range(MAX_DEPTH + 1):
        if has_spelt_floats:
            # `gc.get_referents` would go on into their class and attributes, as into a container.
            level = [value for value in level if type(value) is not SpeltFloat]
        # `gc.get_referents` gives the containers' values many times faster than a loop does.
        level = gc.get_referents(*level)
        if not level:
            return
    raise too_deep(Place(name))

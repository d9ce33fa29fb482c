"""JSON and JSON Lines, without the liberties that the standard library takes."""

import gc
import json
import re
from collections.abc import Iterator

from specfix.document.limits import MAX_DEPTH
from specfix.document.numbers import SpeltFloat, read_float
from specfix.document.text import line_at
from specfix.document.values import Json, Location
from specfix.errors import Place, SpecfixError

_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}\n]|[^][{}\s,:"]+')


class _DuplicateKey(Exception):
    pass


def read_json(text: str, name: str) -> list[Json]:
    """Every value in `text`. Raises JSONDecodeError, so that the caller can try YAML."""
    kinds: set[type] = set()

    def read_and_note(digits: str) -> float:
        kinds.add(type(number := read_float(digits)))
        return number

    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_float=read_and_note, parse_constant=_refuse_constant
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
        raise
    except ValueError as error:
        message = f"A number cannot be read: {error}."
        raise SpecfixError.at(name, message, "Put it in quotes.") from None
    _check_depth(values, name, SpeltFloat in kinds)
    return values


def json_lines(text: str) -> Iterator[tuple[Location, int]]:
    """Each value's location, led by the number of its document, and its line."""
    location: list[str | int] = [-1]
    line = 1
    after_key = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "]}":
            location.pop()
        elif isinstance(location[-1], str) and not after_key:
            location[-1] = json.loads(token)
            after_key = True
            yield tuple(location), line
        else:
            after_key = False
            if isinstance(location[-1], int):
                location[-1] += 1
                yield tuple(location), line
            if token in "[{":
                location.append(-1 if token == "[" else "")


def syntax_error(error: json.JSONDecodeError, text: str, name: str) -> SpecfixError:
    """The parser's error in specfix's words, with a next step for the usual slips."""
    if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
        place = Place(name, line_at(text, error.pos))
        return SpecfixError.at(place, "The JSON is cut off.", "Get a whole copy of the file.")
    message = f"Invalid JSON at column {error.colno}: {error.msg.removesuffix(' at')}."
    next_step = "Correct the syntax there."
    if text[error.pos] == "/":
        next_step = "JSON has no comments: delete it."
    elif text[error.pos] in "]}" and text[: error.pos].rstrip().endswith(","):
        next_step = "JSON allows no comma after the last item."
    return SpecfixError.at(Place(name, error.lineno), message, next_step)


def too_deep(place: Place) -> SpecfixError:
    """The error for a document that is nested beyond the limit."""
    message = f"The nesting depth is over the limit of {MAX_DEPTH} levels."
    return SpecfixError.at(place, message, "Flatten the document with references.")


def duplicate_key(place: Place, key: str | int) -> SpecfixError:
    """The error for a key that one object has twice."""
    return SpecfixError.at(place, f"Duplicate key {key!r}.", "Keep one of the two.")


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise _DuplicateKey
    return members


def _refuse_constant(word: str) -> None:
    raise ValueError(f"JSON has no {word}")


def _skip_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


def _locate_duplicate(text: str, name: str) -> SpecfixError:
    seen = set()
    for location, line in json_lines(text):
        if location in seen:
            return duplicate_key(Place(name, line), location[-1])
        seen.add(location)
    raise AssertionError("the decoder saw a duplicate key")


def _check_depth(values: list[Json], name: str, has_spelt_floats: bool) -> None:
    level = values
    for _ in range(MAX_DEPTH + 1):
        if has_spelt_floats:
            level = [each for each in level if type(each) is not SpeltFloat]
        # `gc.get_referents` gives the containers' values many times faster than a loop does.
        level = gc.get_referents(*level)
        if not level:
            return
    raise too_deep(Place(name))

"""TOML files, with errors that name a line."""

import re
import tomllib
from dataclasses import dataclass

from specfix.document import Json
from specfix.document.text import decode, line_at
from specfix.errors import Place, SpecfixError


@dataclass(frozen=True)
class TomlFile:
    """A parsed TOML file, with its text, so that a message can name a line."""

    name: str
    text: str
    data: dict[str, Json]

    def place(self, *keys: str) -> Place:
        """Returns the line of a dotted key, or of as much of it as can be found.

        tomllib gives no positions, so each key is looked for after the one before.
        """
        offset = 0
        for key in keys:
            match = _key_pattern(key).search(self.text[offset:])
            if match:
                offset += match.end("key")
        return Place(self.name, line_at(self.text, offset))


def _key_pattern(key: str) -> re.Pattern[str]:
    """Returns a pattern that finds a key in a table's header or in an assignment."""
    outside_comment = r"^[^#\n]*?"
    at_word_start = r"(?<![\w-])"
    maybe_quoted = rf"""(?P<key>["']?{re.escape(key)}["']?)"""
    delimiter = r"\s*[=.\]]"
    return re.compile(outside_comment + at_word_start + maybe_quoted + delimiter, re.MULTILINE)


def parse_toml(content: bytes, name: str) -> TomlFile:
    """Parses TOML. Raises with the line of a syntax error."""
    text = decode(content, name)
    try:
        return TomlFile(name, text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise _syntax_error(str(error), text, name) from None


def _syntax_error(description: str, text: str, name: str) -> SpecfixError:
    """tomllib describes an error as "CAUSE (at line 3, column 7)", or "(at end of document)"."""
    cause, _, position = description.partition(" (at ")
    match = re.match(r"line (\d+)", position)
    line = int(match[1]) if match else line_at(text, len(text.rstrip()))
    place = Place(name, line)

    # tomllib says "Cannot overwrite a value" of a key, and "Cannot declare ... twice" of a table.
    if "overwrite" in cause or "twice" in cause:
        return SpecfixError.at(place, "Duplicate key.", "Keep one of the two.")
    next_step = "Correct the syntax there."
    if "\\" in cause or "hex" in cause:
        # A bad escape mostly comes from a Windows path.
        next_step = "Write paths with `/`."
    return SpecfixError.at(place, f"Invalid TOML: {cause}.", next_step)

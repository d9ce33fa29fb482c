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
        """The line of a key, found by looking for each part in turn: tomllib gives no positions."""
        offset = 0
        for key in keys:
            pattern = rf"""^[^#\n]*?(?<![\w-])(["']?{re.escape(key)}["']?)\s*[=.\]]"""
            start = self.text.rfind("\n", 0, offset) + 1
            if match := re.compile(pattern, re.MULTILINE).search(self.text, start):
                offset = match.start(1)
        return Place(self.name, line_at(self.text, offset))


def parse_toml(content: bytes, name: str) -> TomlFile:
    """Parse TOML. Raises with the line of a syntax error."""
    text = decode(content, name)
    try:
        return TomlFile(name, text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        cause, _, position = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", position)
        place = Place(name, int(line[1]) if line else line_at(text, len(text.rstrip())))
        if "overwrite" in cause or "twice" in cause:
            raise SpecfixError.at(place, "Duplicate key.", "Keep one of the two.") from None
        is_escape = "\\" in cause or "hex" in cause
        next_step = "Write paths with `/`." if is_escape else "Correct the syntax there."
        raise SpecfixError.at(place, f"Invalid TOML: {cause}.", next_step) from None

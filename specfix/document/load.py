"""A parsed file. Its content decides the syntax, whatever its name ends in."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from specfix.document.json_reader import json_lines, read_json, syntax_error
from specfix.document.text import decode
from specfix.document.values import Json, Location, Stream, to_pointer, type_name, value_at
from specfix.document.write import Syntax
from specfix.errors import Place, SpecfixError

_LOOKS_LIKE_JSON = re.compile(r"\s*(?:[\[{]|/[/*])")
_VERSION_KEYS = ("swagger", "openapi", "overlay")


@dataclass(frozen=True)
class Document:
    """A parsed file, with its text, so that a message can name a line."""

    name: str
    data: Json
    syntax: Syntax
    text: str

    def place(self, location: Location) -> Place:
        """The line of `location`, or of the closest thing around it."""
        full = location if isinstance(self.data, Stream) else (0, *location)
        while full and full not in self._lines:
            full = full[:-1]
        line = self._lines.get(full)
        return Place(self.name, line, None if line else to_pointer(location))

    @cached_property
    def _lines(self) -> dict[Location, int]:
        # Few runs need a position, so they cost a second pass instead of slowing the first.
        if self.syntax == "json":
            return dict(json_lines(self.text))
        from specfix.document.yaml_reader import yaml_marks

        return {location: mark.line for location, mark in yaml_marks(self.text).items()}


def parse(content: bytes, name: str) -> Document:
    """Parse JSON or YAML. Kubernetes objects are read as kubectl reads them."""
    text = decode(content, name)
    syntax, values = _read(text, name)
    if not values:
        raise SpecfixError.at(name, "The document is empty.", "Check how it was made.")
    document = Document(name, values[0] if len(values) == 1 else Stream(values), syntax, text)
    _restore_versions(document)
    return document


def _read(text: str, name: str) -> tuple[Syntax, list[Json]]:
    json_error = None
    if _LOOKS_LIKE_JSON.match(text):
        try:
            return "json", read_json(text, name)
        except json.JSONDecodeError as error:
            json_error = syntax_error(error, text, name)
            # As YAML, a stray word or a `//` comment in JSON would become data in silence.
            if re.match(r'[\s\[]*+(?:\{\s*"|\{?\s*/[/*])', text) and "\n---" not in text:
                raise json_error from None
    from specfix.document.yaml_reader import read_yaml

    try:
        return "yaml", read_yaml(text, name)
    except SpecfixError as error:
        raise json_error or error from None


def _restore_versions(document: Document) -> None:
    """Turn `swagger: 2.0` and `version: 1.10` back into the text that their author meant."""
    root = document.data
    if not isinstance(root, dict) or not any(key in root for key in _VERSION_KEYS):
        return
    locations: list[Location] = [("info", "version"), *((key,) for key in _VERSION_KEYS)]
    numbers = [
        each for each in locations if type_name(value_at(root, each)) in ("integer", "number")
    ]
    marks = {}
    if numbers and document.syntax == "yaml":
        from specfix.document.yaml_reader import yaml_marks

        marks = yaml_marks(document.text)
    for location in numbers:
        mark = marks.get((0, *location))
        spelling = (mark and mark.spelling) or str(value_at(root, location))
        value_at(root, location[:-1])[location[-1]] = spelling

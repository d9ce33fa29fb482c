"""A parsed file. Its content decides the syntax, whatever its name ends in.

The YAML reader is imported where it is needed. A run with JSON alone is spared the import of
PyYAML that way.
"""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from specfix.document.json_reader import line_numbers, read_json, syntax_error
from specfix.document.text import decode
from specfix.document.values import Json, Location, Stream, to_pointer, type_name, value_at
from specfix.document.write import Syntax
from specfix.errors import Place, SpecfixError

_MAY_BE_JSON = re.compile(r"\s*(?:[\[{]|/[/*])")
"""The text starts with a bracket or a comment. YAML can start with a bracket too."""
_MEANT_AS_JSON = re.compile(
    r"""
    [\s\[]*+         # any opening brackets of lists, and then
    (?: \{\s*"       # a first key in double quotes,
      | \{?\s*/[/*]  # or a // or /* comment
    )
    """,
    re.VERBOSE,
)
_FIRST_DOCUMENT = 0
_VERSION_KEYS = ("swagger", "openapi", "overlay")
"""A document with one of these keys is a spec or an overlay."""
_VERSION_LOCATIONS = (("info", "version"), ("swagger",), ("openapi",), ("overlay",))


@dataclass(frozen=True)
class Document:
    """A parsed file, with its text, so that a message can name a line."""

    name: str
    data: Json
    syntax: Syntax
    text: str

    def place(self, location: Location) -> Place:
        """The line of `location`, or of its closest ancestor. Failing that, its JSON pointer."""
        # In a file of several documents, a location already starts with its document's index.
        closest = location if isinstance(self.data, Stream) else (_FIRST_DOCUMENT, *location)
        while closest:
            if closest in self._lines:
                return Place(self.name, self._lines[closest])
            closest = closest[:-1]
        return Place(self.name, pointer=to_pointer(location))

    @cached_property
    def _lines(self) -> dict[Location, int]:
        """The line of each value, by a location that starts with the index of its document."""
        # Few runs need a line, so lines are found in a second pass and do not slow the first.
        if self.syntax == "json":
            return dict(line_numbers(self.text))

        from specfix.document.yaml_reader import yaml_marks

        return {location: mark.line for location, mark in yaml_marks(self.text).items()}


def parse(content: bytes, name: str) -> Document:
    """Parse JSON or YAML. Kubernetes objects are read as kubectl reads them."""
    text = decode(content, name)
    syntax, values = _read(text, name)
    if not values:
        raise SpecfixError.at(name, "The document is empty.", "Check how it was made.")

    data = values[0] if len(values) == 1 else Stream(values)
    document = Document(name, data, syntax, text)
    _restore_versions(document)
    return document


def _read(text: str, name: str) -> tuple[Syntax, list[Json]]:
    """The syntax of a text, and its documents. If both readers fail, JSON's error is raised."""
    json_error = None
    if _MAY_BE_JSON.match(text):
        try:
            return "json", read_json(text, name)
        except json.JSONDecodeError as error:
            json_error = syntax_error(error, text, name)
        # Faulty JSON is not retried as YAML, which would take a `//` comment for data.
        is_yaml_stream = "\n---" in text
        if _MEANT_AS_JSON.match(text) and not is_yaml_stream:
            raise json_error

    from specfix.document.yaml_reader import read_yaml

    try:
        return "yaml", read_yaml(text, name)
    except SpecfixError:
        if json_error:
            raise json_error from None
        raise


def _restore_versions(document: Document) -> None:
    """Turn `swagger: 2.0` and `version: 1.10` back into the text that their author meant."""
    root = document.data
    if not isinstance(root, dict) or root.keys().isdisjoint(_VERSION_KEYS):
        return

    spellings: dict[Location, str] = {}
    for version_location in _VERSION_LOCATIONS:
        version = value_at(root, version_location)
        if type_name(version) in ("integer", "number"):
            spellings[version_location] = str(version)

    if spellings and document.syntax == "yaml":
        from specfix.document.yaml_reader import yaml_marks

        marks = yaml_marks(document.text)
        for location in spellings:
            mark = marks.get((_FIRST_DOCUMENT, *location))
            if mark and mark.spelling:
                spellings[location] = mark.spelling

    for location, spelling in spellings.items():
        parent = value_at(root, location[:-1])
        parent[location[-1]] = spelling

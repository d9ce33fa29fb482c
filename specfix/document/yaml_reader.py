"""YAML as JSON values, built from libyaml's events.

A Kubernetes object is read as kubectl reads it, and any other document as YAML 1.2.

PyYAML's own loader reads YAML 1.1 (`no` is false, `012` is ten), lets duplicate keys pass, and
shares aliased nodes, so that one edit would land in two places.
"""

import base64
import math
import re
import sys
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from specfix.document.json_reader import duplicate_key, too_deep
from specfix.document.kubectl import is_kubernetes, kubectl_key, kubectl_scalar
from specfix.document.limits import MAX_ALIAS_NODES, MAX_ALIAS_NODES_EVER, MAX_DEPTH, MAX_DIGITS
from specfix.document.numbers import SpeltInt, read_float
from specfix.document.text import line_at
from specfix.document.values import Json, Location
from specfix.errors import Place, SpecfixError

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)"
    r"|(?P<prefixed>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_BINARY_TAG = "tag:yaml.org,2002:binary"
_TEXT_TAGS = {"!", "tag:yaml.org,2002:str", "tag:yaml.org,2002:timestamp", _BINARY_TAG}
_KNOWN_TAGS = _TEXT_TAGS | {
    f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "map", "seq")
}
_EVERY_DOCUMENT = range(sys.maxsize)
"""As `kubectl_documents`, this has every document read as kubectl reads it."""
_CHARACTERS_PER_VALUE = 256
"""Where aliases repeat long text, this many characters count as one more value."""
_NO_BREAK_SPACE_AFTER_KEY = re.compile(r"[ -]*[^\s:]+:\xa0")


@dataclass(frozen=True, slots=True)
class Mark:
    """The line on which a value starts, and how it was spelt if it is a scalar."""

    line: int
    spelling: str | None


def read_yaml(text: str, name: str) -> list[Json]:
    """Every document that is not empty."""
    try:
        return _read(text, name, wants_marks=False).documents
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, name) from None


def yaml_marks(text: str) -> dict[Location, Mark]:
    """The marks of valid YAML, by location. Each location starts with its document's index."""
    return _read(text, "", wants_marks=True).marks


def plain_scalar(text: str) -> Json:
    """What an unquoted scalar means in YAML 1.2's core schema."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None or len(text) > MAX_DIGITS:
        return text
    if number.lastgroup == "decimal":
        return SpeltInt.of(int(text), text)
    if number.lastgroup == "prefixed":
        return SpeltInt.of(int(text, 0), text)
    if number.lastgroup == "special":
        return float(text.replace(".", ""))
    return read_float(text, is_from_yaml=True)


def _read(text: str, name: str, wants_marks: bool) -> "_Reader":
    """Read Kubernetes objects by kubectl's rules, and other documents as YAML 1.2.

    Whether a document is a Kubernetes object shows only after parsing, so this may take several
    passes. Returns the reader of the final pass.
    """
    # kubectl adds a missing final newline, which changes a block scalar at the end of the file.
    ended_text = text if text.endswith("\n") else text + "\n"

    # If it looks as if all documents are Kubernetes objects, try that first, to save a pass.
    if "\nkind:" in text or text.startswith("kind:"):
        with suppress(SpecfixError):
            guess = _Reader(ended_text, name, wants_marks, _EVERY_DOCUMENT).read()
            if all(map(is_kubernetes, guess.documents)):
                return guess

    standard = _Reader(text, name, wants_marks, kubectl_documents=()).read()
    kubectl_documents = set()
    for number, document in enumerate(standard.documents):
        if is_kubernetes(document):
            kubectl_documents.add(number)
    if not kubectl_documents:
        return standard

    last_document = len(standard.documents) - 1
    if last_document in kubectl_documents:
        text = ended_text
    return _Reader(text, name, wants_marks, kubectl_documents).read()


class _Reader:
    """One pass over a text, which fills `documents`, and `marks` if they are wanted."""

    def __init__(
        self, text: str, name: str, wants_marks: bool, kubectl_documents: Container[int]
    ) -> None:
        """`kubectl_documents` has the indexes of the documents to read as kubectl does."""
        self.documents: list[Json] = []
        self.marks: dict[Location, Mark] = {}
        self._events: Iterator[Any] = yaml.parse(text, _Loader)
        self._name = name
        self._wants_marks = wants_marks
        self._kubectl_documents = kubectl_documents
        self._reads_as_kubectl = False
        self._anchors: dict[str, Json] = {}
        self._aliased_values = 0
        # Aliases may add about as many values as the text could spell out, at two characters each.
        self._max_aliased_values = min(MAX_ALIAS_NODES + len(text) // 2, MAX_ALIAS_NODES_EVER)

    def read(self) -> "_Reader":
        for event in self._events:
            if type(event) is not yaml.DocumentStartEvent:
                continue
            number = len(self.documents)
            self._anchors.clear()
            self._reads_as_kubectl = number in self._kubectl_documents
            first_event = next(self._events)
            document = self._value(first_event, (number,), first_event)
            if document is not None:
                self.documents.append(document)
        return self

    def _value(self, event: Any, location: Location, line_event: Any) -> Json:
        """The value that starts with `event`. A container reads its own events, recursively.

        The value's line is that of `line_event`: its key in a mapping, or else `event` itself.
        """
        kind = type(event)
        if self._wants_marks:
            spelling = getattr(event, "value", None)
            self.marks[location] = Mark(line_event.start_mark.line + 1, spelling)

        if kind is yaml.AliasEvent:
            return self._expand(self._anchored(event), len(location), event)
        if event.tag and event.tag not in _KNOWN_TAGS:
            raise self._error(event, "A YAML tag has no meaning in JSON.", "Remove or quote it.")

        if kind is yaml.ScalarEvent:
            if self._reads_as_kubectl:
                value = self._kubectl_scalar(event)
                if isinstance(value, float) and not math.isfinite(value):
                    message = f"kubectl refuses {event.value}, which JSON has no number for."
                    raise self._error(event, message, "Put it in quotes.")
            elif _is_text(event):
                value = event.value
            else:
                value = plain_scalar(event.value)
        elif len(location) > MAX_DEPTH:
            raise too_deep(self._place(event))
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(location)
        else:
            value = self._sequence(location)

        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _kubectl_scalar(self, event: Any) -> Json:
        if event.tag == _BINARY_TAG:
            try:
                content = base64.b64decode(event.value.replace("\n", ""), validate=True)
            except ValueError:
                raise self._error(event, "This is not base64.", "Remove `!!binary`.") from None
            # Go replaces each invalid byte with U+FFFD. `errors="replace"` may use one for several.
            return re.sub("[\udc80-\udcff]", "\ufffd", content.decode(errors="surrogateescape"))
        if _is_text(event):
            return event.value
        return kubectl_scalar(event.value)

    def _sequence(self, location: Location) -> list[Json]:
        items: list[Json] = []
        for event in self._events:
            if type(event) is yaml.SequenceEndEvent:
                break
            items.append(self._value(event, (*location, len(items)), event))
        return items

    def _mapping(self, location: Location) -> dict[str, Json]:
        members: dict[str, Json] = {}
        inherited: dict[str, Json] = {}
        for key_event in self._events:
            if type(key_event) is yaml.MappingEndEvent:
                break
            key = self._key(key_event)
            value = self._value(next(self._events), (*location, key), key_event)

            if key == "<<" and _is_merge_key(key_event):
                merged = self._merged_members(value, key_event)
                if self._reads_as_kubectl:
                    # To kubectl, what is merged overrides the keys that stand before it.
                    inherited |= merged
                    for name in merged.keys() & members.keys():
                        members[name] = merged[name]
                else:
                    # In standard YAML, the mapping's own keys win, and then the earliest merge.
                    inherited = merged | inherited
            elif key in members:
                raise self._duplicate_key(key_event, key)
            else:
                members[key] = value

        if inherited:
            return inherited | members
        return members

    def _merged_members(self, value: Json, key_event: Any) -> dict[str, Json]:
        """What a merge key brings. Of several mappings, the first that has a key decides."""
        mappings = value if isinstance(value, list) else [value]
        members: dict[str, Json] = {}
        for mapping in mappings:
            if not isinstance(mapping, dict):
                message = "A merge key needs a mapping."
                raise self._error(key_event, message, "Point it at one, or quote the key.")
            members = mapping | members
        return members

    def _key(self, event: Any) -> str:
        """The JSON key for an event. In YAML 1.2 it is the text as written, so `200:` is "200"."""
        if type(event) is yaml.ScalarEvent:
            key = self._kubectl_scalar(event) if self._reads_as_kubectl else event.value
            if event.anchor:
                self._anchors[event.anchor] = key
        elif type(event) is yaml.AliasEvent and not isinstance(self._anchored(event), dict | list):
            key = self._anchored(event)
        else:
            raise self._error(event, "A key must be text.", "Put it in quotes.")

        if not self._reads_as_kubectl:
            return str(key)
        if key is None:
            raise self._error(event, "kubectl refuses a key that is null.", "Put it in quotes.")
        return kubectl_key(key)

    def _duplicate_key(self, event: Any, key: str) -> SpecfixError:
        spelling = getattr(event, "value", key)
        if self._reads_as_kubectl and spelling != key:
            message = f"Duplicate key: kubectl reads {spelling} as {key!r}, like an earlier one."
            return self._error(event, message, "Put both in quotes.")
        return duplicate_key(self._place(event), key)

    def _anchored(self, alias: Any) -> Json:
        if alias.anchor not in self._anchors:
            message = f"The alias *{alias.anchor} has no finished anchor before it."
            raise self._error(alias, message, "Define the anchor first, or quote the value.")
        return self._anchors[alias.anchor]

    def _expand(self, value: Json, depth: int, alias: Any) -> Json:
        """A copy of an anchor's value, within the limits on aliases and on depth."""
        self._aliased_values += _weight(value)
        if self._aliased_values > self._max_aliased_values:
            limit = self._max_aliased_values
            message = f"YAML aliases expand to more than the limit of {limit:,} values."
            raise self._error(alias, message, "Use $ref instead of aliases.")

        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise too_deep(self._place(alias))
        if isinstance(value, list):
            return [self._expand(item, depth + 1, alias) for item in value]
        return {key: self._expand(item, depth + 1, alias) for key, item in value.items()}

    def _place(self, event: Any) -> Place:
        return Place(self._name, event.start_mark.line + 1)

    def _error(self, event: Any, message: str, next_step: str) -> SpecfixError:
        return SpecfixError.at(self._place(event), message, next_step)


def _is_text(scalar_event: Any) -> bool:
    """Whether a scalar is text whatever it holds: by its tag, or else by its quotes or block."""
    if scalar_event.tag:
        return scalar_event.tag in _TEXT_TAGS
    return bool(scalar_event.style)


def _is_merge_key(event: Any) -> bool:
    """Whether a `<<` key is YAML's merge key, as opposed to the quoted or tagged text "<<"."""
    return type(event) is yaml.ScalarEvent and not event.style and event.tag not in _TEXT_TAGS


def _weight(value: Json) -> int:
    """How much a value counts towards the limit on aliases, not including its children."""
    # Long text is shared in memory, but it is spelt out in whatever is written.
    characters = 0
    if isinstance(value, str):
        characters = len(value)
    elif isinstance(value, dict):
        characters = sum(map(len, value))
    return 1 + characters // _CHARACTERS_PER_VALUE


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> SpecfixError:
    """libyaml's error in specfix's words, naming invisible causes such as a tab."""
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        place = Place(name)
        control_character = yaml.reader.Reader.NON_PRINTABLE.search(text)
        if control_character:
            place = Place(name, line_at(text, control_character.start()))
        return SpecfixError.at(place, "YAML allows no control character.", "Remove or escape it.")

    line_number = error.problem_mark.line + 1
    place = Place(name, line_number)
    if "nesting depth" in str(error.problem):
        return too_deep(place)

    lines = dict(enumerate(text.split("\n"), start=1))
    line = lines.get(line_number, "")
    indentation = line.removesuffix(line.lstrip())
    if "\t" in indentation:
        return SpecfixError.at(place, "This line is indented with a tab.", "Indent with spaces.")
    if "\xa0" in indentation:
        message = "This line is indented with no-break spaces."
        return SpecfixError.at(place, message, "Indent with plain spaces.")

    # Such a key and its value are taken for one text, which libyaml notices a line later.
    if _NO_BREAK_SPACE_AFTER_KEY.match(lines.get(line_number - 1, "")):
        message = "A no-break space follows this key's colon."
        return SpecfixError.at(Place(name, line_number - 1), message, "Type a plain space there.")

    message = f"Invalid YAML at column {error.problem_mark.column + 1}: {error.problem}."
    return SpecfixError.at(place, message, "Check the indentation and the quotes there.")

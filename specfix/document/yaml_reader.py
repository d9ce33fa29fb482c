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
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<prefixed>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_STANDARD = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", *(_STANDARD + tag for tag in ("str", "timestamp", "binary"))}
_VALUE_TAGS = {_STANDARD + tag for tag in ("int", "float", "bool", "null", "map", "seq")}
_STARTS = (yaml.MappingStartEvent, yaml.SequenceStartEvent)
_ENDS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)
_EVERY_DOCUMENT = range(sys.maxsize)


@dataclass(frozen=True, slots=True)
class Mark:
    """Where a value starts, and how a scalar was spelt."""

    line: int
    column: int
    spelling: str | None


def read_yaml(text: str, name: str) -> list[Json]:
    """Every document that is not empty."""
    try:
        return _read(text, name, None)
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, name) from None


def yaml_marks(text: str) -> dict[Location, Mark]:
    """The marks of valid YAML, by location. The number of the document leads each."""
    marks: dict[Location, Mark] = {}
    _read(text, "", marks)
    return marks


def _read(text: str, name: str, marks: dict[Location, Mark] | None) -> list[Json]:
    # kubectl ends the last line, which shows in a block of text.
    ended = text if text.endswith("\n") else text + "\n"
    # A document's kind is known only once it is read. A good guess saves reading it twice.
    if "\nkind:" in text or text.startswith("kind:"):
        with suppress(SpecfixError):
            documents = _Builder(ended, name, marks, _EVERY_DOCUMENT).documents()
            if all(map(is_kubernetes, documents)):
                return documents
    documents = _Builder(text, name, marks, ()).documents()
    objects = {number for number, document in enumerate(documents) if is_kubernetes(document)}
    if not objects:
        return documents
    if len(documents) - 1 in objects:
        text = ended
    return _Builder(text, name, marks, objects).documents()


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


class _Builder:
    def __init__(
        self,
        text: str,
        name: str,
        marks: dict[Location, Mark] | None,
        kubernetes_objects: Container[int],
    ) -> None:
        self.events: Iterator[Any] = yaml.parse(text, _Loader)
        self.name = name
        self.marks = marks
        self.kubernetes_objects = kubernetes_objects
        self.is_like_kubectl = False
        self.anchors: dict[str, Json] = {}
        self.aliased_nodes = 0
        self.max_aliased_nodes = min(MAX_ALIAS_NODES + len(text) // 2, MAX_ALIAS_NODES_EVER)

    def documents(self) -> list[Json]:
        documents: list[Json] = []
        if self.marks:
            self.marks.clear()
        for event in self.events:
            if type(event) is yaml.DocumentStartEvent:
                self.anchors.clear()
                self.is_like_kubectl = len(documents) in self.kubernetes_objects
                start = next(self.events)
                if (value := self.value(start, (len(documents),), start)) is not None:
                    documents.append(value)
        return documents

    def value(self, event: Any, location: Location, marked: Any) -> Json:
        kind = type(event)
        if self.marks is not None:
            spelling = event.value if kind is yaml.ScalarEvent else None
            self.marks[location] = Mark(
                marked.start_mark.line + 1, marked.start_mark.column, spelling
            )
        if kind is yaml.AliasEvent:
            return self.copy(self.anchored(event), len(location), event)
        if event.tag and event.tag not in _TEXT_TAGS and event.tag not in _VALUE_TAGS:
            raise self.error(event, "A YAML tag has no meaning in JSON.", "Remove or quote it.")
        if kind is yaml.ScalarEvent and self.is_like_kubectl:
            value = self.scalar_for_kubectl(event)
            if isinstance(value, float) and not math.isfinite(value):
                message = f"kubectl refuses {event.value}, which JSON has no number for."
                raise self.error(event, message, "Put it in quotes.")
        elif kind is yaml.ScalarEvent:
            is_text = event.tag in _TEXT_TAGS if event.tag else event.style
            value = event.value if is_text else plain_scalar(event.value)
        elif len(location) > MAX_DEPTH:
            raise too_deep(self.place(event))
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(location)
        else:
            value = []
            while type(item := next(self.events)) not in _ENDS:
                value.append(self.value(item, (*location, len(value)), item))
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def scalar_for_kubectl(self, event: Any) -> Json:
        if event.tag == _STANDARD + "binary":
            try:
                content = base64.b64decode(event.value.replace("\n", ""), validate=True)
            except ValueError:
                raise self.error(event, "This is not base64.", "Remove `!!binary`.") from None
            # Go puts U+FFFD for each byte that is not UTF-8.
            return re.sub("[\udc80-\udcff]", "\ufffd", content.decode(errors="surrogateescape"))
        is_text = event.tag in _TEXT_TAGS if event.tag else event.style
        return event.value if is_text else kubectl_scalar(event.value)

    def mapping(self, location: Location) -> dict[str, Json]:
        members: dict[str, Json] = {}
        inherited: dict[str, Json] = {}
        while type(event := next(self.events)) not in _ENDS:
            key = self.key(event)
            value = self.value(next(self.events), (*location, key), event)
            is_merge = key == "<<" and _is_merge_key(event)
            if is_merge and self.is_like_kubectl:
                # To kubectl, what is merged overrides the keys that stand before it.
                merged = self.merged(value, event)
                inherited |= merged
                members |= {name: merged[name] for name in merged if name in members}
            elif is_merge:
                inherited = self.merged(value, event) | inherited
            elif key in members:
                raise self.duplicate(event, key)
            else:
                members[key] = value
        return inherited | members if inherited else members

    def merged(self, value: Json, event: Any) -> dict[str, Json]:
        """What a merge key brings. Of several mappings, the first that has a key decides."""
        members: dict[str, Json] = {}
        for source in value if isinstance(value, list) else [value]:
            if not isinstance(source, dict):
                message = "A merge key needs a mapping."
                raise self.error(event, message, "Point it at one, or quote the key.")
            members = source | members
        return members

    def duplicate(self, event: Any, key: str) -> SpecfixError:
        if self.is_like_kubectl and getattr(event, "value", key) != key:
            message = f"Duplicate key: kubectl reads {event.value} as {key!r}, like an earlier one."
            return self.error(event, message, "Put both in quotes.")
        return duplicate_key(self.place(event), key)

    def key(self, event: Any) -> str:
        """In YAML 1.2, keys are text as written, so `200:` is "200"."""
        if type(event) is yaml.ScalarEvent:
            key = self.scalar_for_kubectl(event) if self.is_like_kubectl else event.value
            if event.anchor:
                self.anchors[event.anchor] = key
        elif type(event) in _STARTS or isinstance(key := self.anchored(event), dict | list):
            raise self.error(event, "A key must be text.", "Put it in quotes.")
        if not self.is_like_kubectl:
            return str(key)
        if key is None:
            raise self.error(event, "kubectl refuses a key that is null.", "Put it in quotes.")
        return kubectl_key(key)

    def anchored(self, alias: Any) -> Json:
        if alias.anchor not in self.anchors:
            message = f"The alias *{alias.anchor} has no finished anchor before it."
            raise self.error(alias, message, "Define the anchor first, or quote the value.")
        return self.anchors[alias.anchor]

    def copy(self, value: Json, depth: int, alias: Any) -> Json:
        # Long text counts for more: it is shared here, but spelt out in whatever is written.
        self.aliased_nodes += 1 + (len(value) // 256 if isinstance(value, str) else 0)
        if isinstance(value, dict):
            self.aliased_nodes += sum(len(key) for key in value if isinstance(key, str)) // 256
        if self.aliased_nodes > self.max_aliased_nodes:
            limit = self.max_aliased_nodes
            message = f"YAML aliases expand to more than the limit of {limit:,} values."
            raise self.error(alias, message, "Use $ref instead of aliases.")
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise too_deep(self.place(alias))
        if isinstance(value, list):
            return [self.copy(item, depth + 1, alias) for item in value]
        return {key: self.copy(item, depth + 1, alias) for key, item in value.items()}

    def place(self, event: Any) -> Place:
        return Place(self.name, event.start_mark.line + 1)

    def error(self, event: Any, message: str, next_step: str) -> SpecfixError:
        return SpecfixError.at(self.place(event), message, next_step)


def _is_merge_key(event: Any) -> bool:
    """Whether a key `<<` is one, and not text."""
    return type(event) is yaml.ScalarEvent and not event.style and event.tag not in _TEXT_TAGS


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> SpecfixError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        control = yaml.reader.Reader.NON_PRINTABLE.search(text)
        place = Place(name, line_at(text, control.start()) if control else None)
        return SpecfixError.at(place, "YAML allows no control character.", "Remove or escape it.")
    place = Place(name, error.problem_mark.line + 1)
    if "nesting depth" in str(error.problem):
        return too_deep(place)
    line = "".join(text.split("\n")[error.problem_mark.line :][:1])
    indentation = line[: len(line) - len(line.lstrip())]
    if "\t" in indentation:
        return SpecfixError.at(place, "This line is indented with a tab.", "Indent with spaces.")
    if "\xa0" in indentation:
        message = "This line is indented with no-break spaces."
        return SpecfixError.at(place, message, "Indent with plain spaces.")
    message = f"Invalid YAML at column {error.problem_mark.column + 1}: {error.problem}."
    return SpecfixError.at(place, message, "Check the indentation and the quotes there.")

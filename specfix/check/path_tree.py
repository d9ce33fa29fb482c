"""Finds a spec's operations by the segments of a path."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from specfix.spec import Operation

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_ONLY_A_PLACEHOLDER = ("", "")
"""The texts before and after the placeholder of a segment such as `{id}`."""
_SPANS_SEGMENTS = re.compile(r"(?i)path|file|ref|branch|proxy|\+")
"""Matches a parameter whose value may have slashes, such as `{filepath}` or `{key+}`."""


@dataclass
class _Node:
    literals: dict[str, "_Node"] = field(default_factory=dict)
    templates: dict[tuple[str, ...], "_Node"] = field(default_factory=dict)
    """By the texts around a segment's placeholders. `{name}.json` has "" and ".json"."""
    operations: dict[str, Operation] = field(default_factory=dict)
    """By method."""


class PathTree:
    """Operations by their paths. A literal segment comes before a placeholder."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        self.words: set[str] = set()
        """The literal segments of all paths."""
        self._root = _Node()
        for operation in operations:
            if not operation.is_webhook:
                self._add(operation)

    def has_first_segment(self, segment: str) -> bool:
        """Whether some path starts with this literal segment."""
        return segment in self._root.literals

    def find(self, method: str, segments: list[str]) -> Operation | None:
        """The operation for a request, whose path is given without the server's base path."""
        exact = _descend(self._root, method, segments, may_span=False)
        return exact or _descend(self._root, method, segments, may_span=True)

    def _add(self, operation: Operation) -> None:
        node = self._root
        path = re.split("[?#]", operation.path)[0]
        for segment in filter(None, path.split("/")):
            texts = tuple(_PLACEHOLDER.split(segment))
            is_literal = len(texts) == 1
            if is_literal:
                self.words.add(segment)
                node = node.literals.setdefault(segment, _Node())
                continue
            if texts not in node.templates:
                node.templates[texts] = _Node()
                # `{name}.json` comes before `{name}`.
                ordered = sorted(node.templates, key=lambda texts: -len("".join(texts)))
                node.templates = {key: node.templates[key] for key in ordered}
            node = node.templates[texts]
        node.operations.setdefault(operation.method, operation)


def _descend(node: _Node, method: str, segments: list[str], may_span: bool) -> Operation | None:
    """Return the operation below a node. With `may_span`, a last placeholder may take the rest."""
    if not segments:
        return node.operations.get(method)
    segment, *rest = segments
    children = []
    if segment in node.literals:
        children.append(node.literals[segment])
    for texts, child in node.templates.items():
        if _fits_template(segment, texts):
            children.append(child)
    for child in children:
        operation = _descend(child, method, rest, may_span)
        if operation:
            return operation

    # OpenAPI cannot say that a parameter holds slashes, but a name such as {path} suggests it.
    if may_span and _ONLY_A_PLACEHOLDER in node.templates:
        operation = node.templates[_ONLY_A_PLACEHOLDER].operations.get(method)
        if operation:
            _, _, last_parameter = operation.path.rpartition("{")
            if _SPANS_SEGMENTS.search(last_parameter):
                return operation
    return None


def _fits_template(segment: str, texts: tuple[str, ...]) -> bool:
    """Whether a segment fits a template, given as the `texts` around its placeholders."""
    first, *middle, last = texts
    if not segment.startswith(first) or not segment.endswith(last):
        return False
    # Each placeholder must take at least one character.
    position = len(first)
    for text in middle:
        start = segment.find(text, position + 1)
        if start < 0:
            return False
        position = start + len(text)
    return position < len(segment) - len(last)

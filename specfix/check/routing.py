"""Which operation each recorded request belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from specfix.check.masks import MASK
from specfix.check.recordings import Exchange
from specfix.spec import Operation, Spec
from specfix.spec.access import all_servers

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_SPANS_SEGMENTS = re.compile(r"(?i)path|file|ref|branch|proxy|\+")
_MAX_UNLISTED_PREFIX = 4
_METHOD = re.compile(r"[A-Z-]{1,12}")


class Routed(NamedTuple):
    """Some exchanges, sorted by what the spec knows of them."""

    known: list[tuple[Exchange, Operation]]
    unknown: list[tuple[Exchange, str]]
    """Those that went to the API and have no operation, each with a label that hides its values."""
    foreign: int
    """The number of those that went to other hosts, or outside the API's base path."""
    guessed: int | None
    """If no request was under the spec's base path, the number of segments taken for one."""


@dataclass
class _Node:
    literals: dict[str, "_Node"] = field(default_factory=dict)
    templates: dict[tuple[str, ...], "_Node"] = field(default_factory=dict)
    """By the text around a segment's placeholders."""
    operations: dict[str, Operation] = field(default_factory=dict)


class _Address(NamedTuple):
    host: str
    port: int | None
    segments: list[str]
    ends_in_slash: bool


class Router:
    """Finds operations by their paths. A literal segment comes before a placeholder."""

    def __init__(self, spec: Spec) -> None:
        self._root = _Node()
        self._words: set[str] = set()
        self._operations = spec.operations
        self._masked_word = cache(self._find_masked_word)
        for operation in spec.operations.values():
            if not operation.is_webhook:
                self._add(operation)
        servers = [_address(re.sub(r"\{\w*\}(?=://)", "https", url)) for url in all_servers(spec)]
        self._hosts = {each.host for each in servers}
        bases = {tuple(each.segments) for each in servers}
        self._bases = sorted(bases, key=lambda base: (-len(base), base))

    def route(self, exchanges: Sequence[Exchange]) -> Routed:
        """The API is at the spec's own host, or else at the one where most requests fit."""
        addresses = [_address(each.url) for each in exchanges]
        pairs, guessed = list(zip(exchanges, addresses, strict=True)), None
        found = [self._under(self._bases, e.method, a.segments) for e, a in pairs]
        if not any(operation for _, operation in found) and (bases := self._likely_bases(pairs)):
            found, guessed = (
                [self._under(bases, e.method, a.segments) for e, a in pairs],
                len(bases[0]),
            )
        votes = Counter((a.host, a.port) for a, (_, o) in zip(addresses, found, strict=True) if o)
        hosts = {host for host, _ in votes} & self._hosts or {
            h for (h, _), _ in votes.most_common(1)
        }
        known, unknown, foreign = [], [], 0
        for exchange, address, (rest, operation) in zip(exchanges, addresses, found, strict=True):
            if address.host not in hosts or address[:2] not in votes or rest is None:
                foreign += 1
            elif operation:
                known.append((exchange, self._by_its_slash(operation, address)))
            else:
                shown = "/".join(each if each in self._words else "*" for each in rest)
                method = exchange.method if _METHOD.fullmatch(exchange.method) else "*"
                unknown.append((exchange, f"{method} /{shown}"))
        return Routed(known, unknown, foreign, guessed)

    def with_whole_path(self, exchange: Exchange) -> Exchange | None:
        """An exchange whose URL has the words back that a weak password has masked in it.

        None if no reading of the URL has an operation, or several have.
        """
        segments = tuple(_address(exchange.url).segments)
        if not any(MASK in segment for segment in segments):
            return exchange
        secret = self._masked_word(exchange.method, segments)
        if secret is None:
            return None
        parts = urlsplit(exchange.url)
        return exchange._replace(url=parts._replace(path=parts.path.replace(MASK, secret)).geturl())

    def _find_masked_word(self, method: str, segments: tuple[str, ...]) -> str | None:
        masked = next(segment for segment in segments if MASK in segment)
        before, after = masked.partition(MASK)[0], masked.rpartition(MASK)[2]
        # The mask may also stand where any value would do.
        candidates = {MASK}
        for word in self._words.union(*self._bases):
            if word.startswith(before) and word.endswith(after):
                candidates.add(word.removeprefix(before).removesuffix(after))
        by_operation: dict[str, str] = {}
        for candidate in sorted(candidates):
            # The first release masked nothing shorter.
            if len(candidate) < 4:
                continue
            whole = [segment.replace(MASK, candidate) for segment in segments]
            if operation := self._under(self._bases, method, whole)[1]:
                by_operation.setdefault(operation.label, candidate)
        return by_operation.popitem()[1] if len(by_operation) == 1 else None

    def _likely_bases(self, pairs: list[tuple[Exchange, _Address]]) -> list[tuple[str, ...]]:
        """The base path that a proxy may have put in the place of the spec's, if one fits."""
        prefixes = Counter(
            tuple(address.segments[:size])
            for exchange, address in pairs
            for size in range(_MAX_UNLISTED_PREFIX + 1)
            # One of the spec's own words is no base path, and placeholders alone fit any path.
            if self._root.literals.keys().isdisjoint(address.segments[:size])
            and not self._words.isdisjoint(address.segments[size:])
            and self._find(exchange.method, address.segments[size:])
        )
        return [base for base, _ in prefixes.most_common(1)]

    def _by_its_slash(self, operation: Operation, address: _Address) -> Operation:
        """A last slash counts only where the spec has the path both with and without one."""
        path = operation.path.rstrip("/") + "/" * address.ends_in_slash
        return self._operations.get(f"{operation.method} {path}", operation)

    def _under(
        self, bases: Sequence[tuple[str, ...]], method: str, segments: list[str]
    ) -> tuple[list[str] | None, Operation | None]:
        """The segments after the base path, and their operation."""
        rests = [
            segments[len(base) :]
            for base in bases
            if len(base) <= len(segments)
            and all(b == s or "{" in b for b, s in zip(base, segments, strict=False))
        ]
        found = ((rest, operation) for rest in rests if (operation := self._find(method, rest)))
        return next(found, (rests[0] if rests else None, None))

    def _add(self, operation: Operation) -> None:
        node = self._root
        for segment in filter(None, re.split("[?#]", operation.path)[0].split("/")):
            if len(texts := tuple(_PLACEHOLDER.split(segment))) == 1:
                self._words.add(segment)
                node = node.literals.setdefault(segment, _Node())
            else:
                parent, node = node, node.templates.setdefault(texts, _Node())
                # `{name}.json` comes before `{name}`.
                ordered = sorted(parent.templates.items(), key=lambda each: -len("".join(each[0])))
                parent.templates = dict(ordered)
        node.operations.setdefault(operation.method, operation)

    def _find(self, method: str, segments: list[str]) -> Operation | None:
        exact = _descend(self._root, method, segments, may_span=False)
        return exact or _descend(self._root, method, segments, may_span=True)


def _descend(node: _Node, method: str, segments: list[str], may_span: bool) -> Operation | None:
    if not segments:
        return node.operations.get(method)
    first, rest = segments[0], segments[1:]
    children = [node.literals[first]] if first in node.literals else []
    children += (child for texts, child in node.templates.items() if _fills(first, texts))
    for child in children:
        if found := _descend(child, method, rest, may_span):
            return found
    # OpenAPI cannot say that a last parameter holds slashes, but its name can.
    last = node.templates[("", "")].operations.get(method) if ("", "") in node.templates else None
    return (
        last if may_span and last and _SPANS_SEGMENTS.search(last.path.rpartition("{")[2]) else None
    )


def _fills(segment: str, texts: tuple[str, ...]) -> bool:
    """Whether a segment has these texts, with something between each two."""
    first, *middle, last = texts
    position = len(first)
    for text in middle:
        if (found := segment.find(text, position + 1)) < 0:
            return False
        position = found + len(text)
    has_ends = segment.startswith(first) and segment.endswith(last)
    return has_ends and len(segment) - len(last) > position


def _address(url: str) -> _Address:
    host, port, path = "", None, ""
    with suppress(ValueError):
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
        port = parts.port
    return _Address(
        host, port, [unquote(each) for each in path.split("/") if each], path[-1:] == "/"
    )

"""Which operation each recorded request belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote, urlsplit

from specfix.check.masks import MASK
from specfix.check.path_tree import PathTree
from specfix.check.privacy import HIDDEN
from specfix.check.recordings import Exchange
from specfix.spec import Operation, Spec
from specfix.spec.access import all_servers

_BasePath: TypeAlias = tuple[str, ...]

_MAX_GUESSED_SEGMENTS = 4
_SHORTEST_MASKED_WORD = 4
_METHOD = re.compile(r"[A-Z-]{1,12}")
_VARIABLE_SCHEME = re.compile(r"\{\w*\}(?=://)")


class Routed(NamedTuple):
    """Some exchanges, sorted by what the spec knows of them."""

    known: list[tuple[Exchange, Operation]]
    unknown: list[tuple[Exchange, str]]
    """Exchanges with the API that match no operation, each with a label such as "GET /pets/*"."""
    foreign: int
    """The number of exchanges that went to other hosts, or outside the API's base path."""
    guessed: int | None
    """The number of segments in the guessed base path. None if no base path was guessed."""


class _Address(NamedTuple):
    host: str
    port: int | None
    segments: list[str]
    ends_in_slash: bool


class _Request(NamedTuple):
    exchange: Exchange
    address: _Address


class _Match(NamedTuple):
    segments: list[str] | None
    """The segments after the base path. None if the request is under no base path."""
    operation: Operation | None


class Router:
    """Sorts recorded exchanges by host, base path and operation."""

    def __init__(self, spec: Spec) -> None:
        self._operations = spec.operations
        self._paths = PathTree(spec.operations.values())
        self._masked_word = cache(self._find_masked_word)
        servers = [_address(_VARIABLE_SCHEME.sub("https", url)) for url in all_servers(spec)]
        self._hosts = {server.host for server in servers}
        bases = {tuple(server.segments) for server in servers}
        # The longest base path is tried first.
        self._bases = sorted(bases, key=lambda base: (-len(base), base))

    def route(self, exchanges: Sequence[Exchange]) -> Routed:
        """Find each exchange's operation."""
        requests = [_Request(exchange, _address(exchange.url)) for exchange in exchanges]
        matches = self._match_all(self._bases, requests)
        guessed = None
        if not any(match.operation for match in matches):
            base = self._guess_base(requests)
            if base is not None:
                matches = self._match_all([base], requests)
                guessed = len(base)

        servers = self._servers_of_the_api(requests, matches)
        known = []
        unknown = []
        foreign = 0
        for (exchange, address), match in zip(requests, matches, strict=True):
            if (address.host, address.port) not in servers or match.segments is None:
                foreign += 1
            elif match.operation:
                known.append((exchange, self._by_trailing_slash(match.operation, address)))
            else:
                unknown.append((exchange, self._label(exchange.method, match.segments)))
        return Routed(known, unknown, foreign, guessed)

    def with_whole_path(self, exchange: Exchange) -> Exchange | None:
        """Restore a word of the path that was masked because it equals a weak password.

        With the password "admin", a client records `/admin/users` as `/REDACTED/users`.
        Returns None unless the possible words lead to exactly one operation.
        """
        segments = tuple(_address(exchange.url).segments)
        if not any(MASK in segment for segment in segments):
            return exchange
        word = self._masked_word(exchange.method, segments)
        if word is None:
            return None
        url = urlsplit(exchange.url)
        return exchange._replace(url=url._replace(path=url.path.replace(MASK, word)).geturl())

    def _find_masked_word(self, method: str, segments: tuple[str, ...]) -> str | None:
        masked = next(segment for segment in segments if MASK in segment)
        before, _, _ = masked.partition(MASK)
        _, _, after = masked.rpartition(MASK)
        # The mask may stand for a parameter's value, and then the path needs no restoring.
        candidates = {MASK}
        for word in self._paths.words.union(*self._bases):
            if word.startswith(before) and word.endswith(after):
                candidates.add(word.removeprefix(before).removesuffix(after))

        by_operation: dict[str, str] = {}
        for candidate in sorted(candidates):
            if len(candidate) < _SHORTEST_MASKED_WORD:
                continue
            whole = [segment.replace(MASK, candidate) for segment in segments]
            operation = self._match(self._bases, method, whole).operation
            if operation:
                by_operation.setdefault(operation.label, candidate)
        if len(by_operation) != 1:
            return None
        (word,) = by_operation.values()
        return word

    def _match_all(self, bases: Sequence[_BasePath], requests: list[_Request]) -> list[_Match]:
        return [
            self._match(bases, exchange.method, address.segments) for exchange, address in requests
        ]

    def _match(self, bases: Sequence[_BasePath], method: str, segments: list[str]) -> _Match:
        """Match a path under the first base path that leads to an operation.

        If none does, the match has no operation, and the segments after the first base that fits.
        """
        first_rest = None
        for base in bases:
            if not _starts_with(segments, base):
                continue
            rest = segments[len(base) :]
            operation = self._paths.find(method, rest)
            if operation:
                return _Match(rest, operation)
            if first_rest is None:
                first_rest = rest
        return _Match(first_rest, None)

    def _guess_base(self, requests: list[_Request]) -> _BasePath | None:
        """Guess the base path that a proxy has substituted for the spec's. None if none fits."""
        votes: Counter[_BasePath] = Counter()
        for exchange, address in requests:
            for length in range(_MAX_GUESSED_SEGMENTS + 1):
                base = address.segments[:length]
                rest = address.segments[length:]
                # A segment that starts one of the spec's own paths is no part of a base path.
                if any(map(self._paths.has_first_segment, base)):
                    break
                # Placeholders alone would fit any path.
                has_a_word = not self._paths.words.isdisjoint(rest)
                if has_a_word and self._paths.find(exchange.method, rest):
                    votes[tuple(base)] += 1
        return max(votes, key=votes.__getitem__, default=None)

    def _servers_of_the_api(
        self, requests: list[_Request], matches: list[_Match]
    ) -> set[tuple[str, int | None]]:
        """Return the API's hosts and ports: the spec's hosts, or else the one with most matches."""
        votes: Counter[tuple[str, int | None]] = Counter()
        for request, match in zip(requests, matches, strict=True):
            if match.operation:
                votes[request.address.host, request.address.port] += 1
        hosts = self._hosts.intersection(host for host, _ in votes)
        if votes and not hosts:
            busiest_host, _ = max(votes, key=votes.__getitem__)
            hosts = {busiest_host}
        return {(host, port) for host, port in votes if host in hosts}

    def _by_trailing_slash(self, operation: Operation, address: _Address) -> Operation:
        """Choose between `/pets` and `/pets/` by the request's URL, if the spec has both."""
        path = operation.path.rstrip("/")
        if address.ends_in_slash:
            path += "/"
        return self._operations.get(f"{operation.method} {path}", operation)

    def _label(self, method: str, segments: list[str]) -> str:
        """Return a label such as "GET /pets/*". Segments that the spec lacks are hidden."""
        if not _METHOD.fullmatch(method):
            method = HIDDEN
        shown = [segment if segment in self._paths.words else HIDDEN for segment in segments]
        return f"{method} /{'/'.join(shown)}"


def _starts_with(segments: list[str], base: _BasePath) -> bool:
    if len(segments) < len(base):
        return False
    for segment, expected in zip(segments, base, strict=False):
        is_variable = "{" in expected
        if segment != expected and not is_variable:
            return False
    return True


def _address(url: str) -> _Address:
    """Split a URL. The parts of a malformed URL that cannot be parsed stay empty."""
    host = ""
    path = ""
    port = None
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.hostname or ""
        path = parts.path
        port = parts.port
    segments = [unquote(segment) for segment in path.split("/") if segment]
    return _Address(host, port, segments, path.endswith("/"))

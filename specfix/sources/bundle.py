"""A spec in several files as one document, which overlays and the lock can then address."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import PurePosixPath
from typing import TypeAlias
from urllib.parse import quote, unquote, urldefrag, urljoin, urlsplit

from specfix.document import (
    ABSENT,
    Document,
    Json,
    Location,
    from_pointer,
    mapping_at,
    text_at,
    to_pointer,
    value_at,
)
from specfix.document.limits import (
    MAX_ADDED_VALUES,
    MAX_ADDED_VALUES_EVER,
    MAX_FILES,
    MAX_REFERENCE_CHAIN,
)
from specfix.errors import Place, Problem, SpecfixError
from specfix.escaping import without_secrets
from specfix.spec.dialects import CRD, dialect_of, schemas_location
from specfix.spec.references import objects_in
from specfix.spec.size import weight_of

_Target: TypeAlias = tuple[str, str]
"""Where a reference leads: the address of a file, and a fragment."""

_COPIES_PER_VALUE = 10
_OUTSIDE = re.compile(r"""\$ref["']?\s*:\s*+(?!["']?#|\{)""")


@lru_cache(maxsize=2)
def may_refer_outside(text: str) -> bool:
    """False for most specs, which spares them a walk through every object."""
    return _OUTSIDE.search(text) is not None


def refuse_outside_references(root: Json, document: Document) -> None:
    """What `bundle` was not allowed to follow is an error, unless an overlay has removed it."""
    if not may_refer_outside(document.text):
        return
    left = {node["$ref"] for _, node in _outward(root)}
    problems = {
        node["$ref"]: Problem(
            Place(document.name, pointer=to_pointer(location)),
            f"The reference {without_secrets(node['$ref'])} leaves the spec's folder or origin.",
            "If you trust that place, list it under `allow-refs` in the config.",
        )
        for location, node in _outward(document.data)
        if node["$ref"] in left
    }
    if problems:
        raise SpecfixError(*problems.values())


def bundle(document: Document, address: str, load: Callable[[str], Json]) -> Json | None:
    """The whole spec, or None if it is whole already. `load` gives None for what it refuses."""
    if dialect_of(document.data) == CRD:
        return None
    bundler = _Bundler(document, address, load)
    bundler.run()
    if (settled := bundler.names_in_order()) != {t: bundler.names[t] for t in settled}:
        bundler = _Bundler(document, address, bundler.files.__getitem__, settled)
        bundler.run()
    return bundler.root if bundler.has_changed else None


def _outward(root: Json) -> Iterator[tuple[Location, Json]]:
    for location, node in objects_in(root):
        if text_at(node, "$ref")[:1] not in ("", "#"):
            yield location, node


class _Bundler:
    """Schemas from other files become named schemas. Anything else is copied into its place."""

    def __init__(
        self,
        document: Document,
        address: str,
        load: Callable[[str], Json],
        settled: dict[_Target, str] | None = None,
    ) -> None:
        """`settled` has the names that some schemas are to get."""
        self.settled = settled or {}
        self.claims: defaultdict[str, list[_Target]] = defaultdict(list)
        """By a name, the schemas that wanted it."""
        self.name = document.name
        self.root = deepcopy(document.data)
        self.address = urldefrag(address).url
        self.load = load
        self.home = schemas_location(self.root)
        self.files: dict[str, Json] = {}
        self.names: dict[_Target, str] = {}
        self.pending: deque[tuple[Location, Json, str, int]] = deque()
        self.has_changed = False
        self.copied = 0
        self.read = weight_of(document.data)
        """The values in all the files so far."""
        self.last_numbers: dict[str, int] = {}

    def run(self) -> None:
        bases: dict[Location, str] = {}
        for section in (("paths",), self.home):
            # Not in the standard, but a common way to split a spec.
            node = mapping_at(self.root, *section)
            target = self.target(text_at(node, "$ref"), self.address)
            if target and self.take_over(node, target):
                bases[section] = target[0]
        declared = [
            (name, node, self.target(text_at(node, "$ref"), bases.get(self.home, self.address)))
            for name, node in mapping_at(self.root, *self.home).items()
        ]
        for name, node, target in declared:
            is_new = target and target[0] != self.address and target not in self.names
            if target and is_new and self.take_over(node, target):
                self.names[target] = name
                bases[(*self.home, name)] = target[0]
        for location, node in list(objects_in(self.root)):
            starts = (location[:size] for size in (3, 2, 1))
            self.visit(
                location, node, next((bases[s] for s in starts if s in bases), self.address), 0
            )
        while self.pending:
            location, value, base, depth = self.pending.popleft()
            for inner, node in list(objects_in(value, location)):
                self.visit(inner, node, base, depth)

    def names_in_order(self) -> dict[_Target, str]:
        """Schemas that want one name get it by their addresses, not by which was met first."""
        return {
            target: self.names[earlier]
            for targets in self.claims.values()
            for target, earlier in zip(sorted(targets), targets, strict=True)
        }

    def visit(self, location: Location, node: Json, base: str, depth: int) -> None:
        if depth > MAX_REFERENCE_CHAIN:
            raise self.too_large()
        mapping = mapping_at(node, "discriminator", "mapping")
        for tag, ref in mapping.items():
            if isinstance(ref, str) and re.search(r"[#/]|\.(json|ya?ml)$", ref):
                mapping[tag] = self.schema_reference(ref, base)
        if not (ref := text_at(node, "$ref")) or (ref[0] == "#" and base == self.address):
            return
        target = self.target(ref, base)
        is_schema = "schema" in location or location[: len(self.home)] == self.home
        if is_schema or target is None or target[0] == self.address:
            node["$ref"] = self.schema_reference(ref, base)
        elif self.take_over(node, target):
            self.pending.append((location, node, target[0], depth + 1))

    def schema_reference(self, ref: str, base: str) -> str:
        target = self.target(ref, base)
        if target is None or (ref[0] == "#" and base == self.address):
            return ref
        if target[0] == self.address:
            self.has_changed = True
            return f"#{target[1]}"
        if target not in self.names:
            if (value := self.value(target)) is ABSENT:
                return ref
            schemas = self.root
            for key in self.home:
                schemas[key] = mapping_at(schemas, key)
                schemas = schemas[key]
            stem = PurePosixPath(unquote(urlsplit(target[0]).path)).stem
            wanted = re.sub(r"[^\w.-]", "_", (stem, *from_pointer(target[1]))[-1])
            name = self.settled.get(target) or self.free_name(wanted, schemas)
            self.claims[wanted].append(target)
            self.names[target], schemas[name] = name, value
            self.pending.append(((*self.home, name), value, target[0], 0))
        return "#" + quote(to_pointer((*self.home, self.names[target])))

    def take_over(self, node: Json, target: _Target) -> bool:
        """Put an object from another file in the place of a node's `$ref`. False if it cannot."""
        if target[0] == self.address or not isinstance(value := self.value(target), dict):
            return False
        del node["$ref"]
        node.update({**value, **node})
        return True

    def target(self, ref: str, base: str) -> _Target | None:
        try:
            address, fragment = urldefrag(urljoin(base, ref))
        except ValueError:
            return None
        return (address or base, fragment) if ref else None

    def value(self, target: _Target) -> Json:
        """A copy of what a reference leads to, or ABSENT if its file may not be read."""
        address, fragment = target
        if address not in self.files:
            if len(self.files) >= MAX_FILES:
                message = f"The spec refers to more than the limit of {MAX_FILES:,} files."
                raise SpecfixError.at(self.name, message, "Bundle it into fewer.")
            self.files[address] = self.load(address)
            self.read += weight_of(self.files[address])
        if self.files[address] is None:
            return ABSENT
        value = value_at(self.files[address], from_pointer(fragment))
        if value is ABSENT:
            message = f"The reference to {without_secrets(address)}#{fragment} leads nowhere."
            raise SpecfixError.at(self.name, message, "Correct the reference, or that file.")
        self.has_changed = True
        self.copied += weight_of(value)
        limit = MAX_ADDED_VALUES + _COPIES_PER_VALUE * self.read
        if self.copied > min(limit, MAX_ADDED_VALUES_EVER):
            raise self.too_large()
        return deepcopy(value)

    def too_large(self) -> SpecfixError:
        message = "References between the files loop, or expand past the limit."
        return SpecfixError.at(self.name, message, "Look for files that refer to each other.")

    def free_name(self, wanted: str, schemas: Json) -> str:
        name = wanted
        while name in schemas:
            self.last_numbers[wanted] = self.last_numbers.get(wanted, 1) + 1
            name = f"{wanted}_{self.last_numbers[wanted]}"
        return name

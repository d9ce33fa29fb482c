"""Bundles a spec of several files into one document, which overlays and the lock can address.

A schema from another file becomes a named schema. Anything else, such as a path item or a response,
is copied into the place of its reference. An "address" is a URL, or a `file:` URI.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from specfix.document import ABSENT, Document, Json, Location, from_pointer, mapping_at, to_pointer
from specfix.document.limits import (
    MAX_ADDED_VALUES,
    MAX_ADDED_VALUES_EVER,
    MAX_FILES,
    MAX_REFERENCE_CHAIN,
)
from specfix.errors import Place, Problem, SpecfixError
from specfix.escaping import without_secrets
from specfix.spec.dialects import CRD, dialect_of, schemas_location
from specfix.spec.references import look_up, objects_in, reference_in, reference_to
from specfix.spec.size import weight_of

Load: TypeAlias = Callable[[str], Json]
"""A function that gives the content of the file at an address, or None if it may not be read."""

_COPIES_PER_VALUE = 10
"""For each value that is read from the files, the bundle may hold this many more copied values."""
_OUTSIDE_REFERENCE = re.compile(
    r"""
    \$ref["']? \s*:\s*+  # the key, in JSON or YAML
    (?! ["']?\#          # but neither a reference within the file,
      | \{               # nor the schema of a property that is named $ref
    )
    """,
    re.VERBOSE,
)
_LOOKS_LIKE_REFERENCE = re.compile(r"[#/]|\.(json|ya?ml)$")
"""Tells a reference in a discriminator's mapping, such as `cat.yaml`, from a schema's name."""


@lru_cache(maxsize=2)
def may_refer_outside(text: str) -> bool:
    """Whether a text may have a `$ref` to another file. This is much faster than a full walk."""
    return _OUTSIDE_REFERENCE.search(text) is not None


def bundle(document: Document, address: str, load: Load) -> Json | None:
    """The spec at `address` with the files that it refers to merged in, or None if unchanged."""
    if dialect_of(document.data) == CRD:
        return None

    files = _Files(document, load)
    names = _SchemaNames()
    bundler = _Bundler(document, address, files, names)
    bundler.run()

    # Which of two schemas is `Pet` and which is `Pet_2` must not depend on the order of the
    # references. So they are named in the order of their addresses, by a second pass if need be.
    stable_names = names.in_order_of_address()
    if any(names.given[target] != name for target, name in stable_names.items()):
        same_files = _Files(document, files.content_of)
        bundler = _Bundler(document, address, same_files, _SchemaNames(stable_names))
        bundler.run()

    if bundler.has_changed:
        return bundler.root
    return None


def refuse_outside_references(root: Json, document: Document) -> None:
    """Raises for each reference that `bundle` could not follow, unless an overlay has removed it.

    `document` is the upstream spec, and `root` is that spec after the overlays.
    """
    if not may_refer_outside(document.text):
        return

    remaining_refs = {ref for _, ref in _outside_references(root)}
    problems = {}
    for location, ref in _outside_references(document.data):
        if ref in remaining_refs:
            problems[ref] = Problem(
                Place(document.name, pointer=to_pointer(location)),
                f"The reference {without_secrets(ref)} leaves the spec's folder or origin.",
                "If you trust that place, list it under `allow-refs` in the config.",
            )
    if problems:
        raise SpecfixError(*problems.values())


def _outside_references(root: Json) -> Iterator[tuple[Location, str]]:
    for location, node in objects_in(root):
        ref = reference_in(node)
        if ref and not ref.startswith("#"):
            yield location, ref


class _Target(NamedTuple):
    """Where a reference leads: the address of a file, and a place within it."""

    address: str
    fragment: str


def _target_of(ref: str | None, base: str) -> _Target | None:
    """Where a reference in the file at `base` leads. None if it is empty or malformed."""
    if not ref:
        return None
    try:
        address, fragment = urldefrag(urljoin(base, ref))
    except ValueError:
        return None
    return _Target(address or base, fragment)


class _Files:
    """The files that a spec refers to, each read once, and the limits on copying from them."""

    def __init__(self, document: Document, load: Load) -> None:
        self._spec_name = document.name
        self._load = load
        self._contents: dict[str, Json] = {}
        self._values_read = weight_of(document.data)
        self._values_copied = 0

    def content_of(self, address: str) -> Json:
        """The content of a file, or None if it may not be read."""
        if address not in self._contents:
            if len(self._contents) >= MAX_FILES:
                message = f"The spec refers to more than the limit of {MAX_FILES:,} files."
                raise SpecfixError.at(self._spec_name, message, "Bundle it into fewer.")
            self._contents[address] = self._load(address)
            self._values_read += weight_of(self._contents[address])
        return self._contents[address]

    def copy_of(self, target: _Target) -> Json:
        """A copy of what a reference leads to, or ABSENT if its file may not be read."""
        value = self.content_of(target.address)
        if value is None:
            return ABSENT

        is_part_of_file = bool(from_pointer(target.fragment))
        if is_part_of_file:
            part = look_up(value, f"#{target.fragment}")
            if part is None:
                ref = f"{without_secrets(target.address)}#{target.fragment}"
                message = f"The reference to {ref} leads nowhere."
                next_step = "Correct the reference, or that file."
                raise SpecfixError.at(self._spec_name, message, next_step)
            value = part.value

        self._values_copied += weight_of(value)
        limit = MAX_ADDED_VALUES + _COPIES_PER_VALUE * self._values_read
        if self._values_copied > min(limit, MAX_ADDED_VALUES_EVER):
            raise _expands_too_far(self._spec_name)
        return deepcopy(value)


def _expands_too_far(spec_name: str) -> SpecfixError:
    message = "References between the files loop, or expand past the limit."
    return SpecfixError.at(spec_name, message, "Look for files that refer to each other.")


class _SchemaNames:
    """The names that schemas from other files get: `Pet`, and for a second one, `Pet_2`."""

    def __init__(self, fixed: dict[_Target, str] | None = None) -> None:
        """`fixed` has names that were decided in advance, by an earlier pass."""
        self.given: dict[_Target, str] = {}
        self._fixed = fixed or {}
        self._targets_by_wanted_name: defaultdict[str, list[_Target]] = defaultdict(list)
        self._last_suffixes: dict[str, int] = {}

    def give(self, target: _Target, schemas: dict[str, Json]) -> str:
        """Name a schema after its key or its file, so that it differs from all in `schemas`."""
        keys = from_pointer(target.fragment)
        if keys:
            wanted_name = keys[-1]
        else:
            wanted_name = PurePosixPath(unquote(urlsplit(target.address).path)).stem
        wanted_name = re.sub(r"[^\w.-]", "_", wanted_name)

        self._targets_by_wanted_name[wanted_name].append(target)
        self.given[target] = self._fixed.get(target) or self._free_name(wanted_name, schemas)
        return self.given[target]

    def in_order_of_address(self) -> dict[_Target, str]:
        """The given names, reassigned so that `Pet`, `Pet_2` and so on follow address order."""
        names = {}
        for targets in self._targets_by_wanted_name.values():
            given_names = [self.given[target] for target in targets]
            for target, name in zip(sorted(targets), given_names, strict=True):
                names[target] = name
        return names

    def _free_name(self, wanted_name: str, schemas: dict[str, Json]) -> str:
        name = wanted_name
        while name in schemas:
            suffix = self._last_suffixes.get(wanted_name, 1) + 1
            self._last_suffixes[wanted_name] = suffix
            name = f"{wanted_name}_{suffix}"
        return name


class _Copy(NamedTuple):
    """A value that has been copied into the spec, and whose own references are still to follow."""

    location: Location
    value: Json
    base: str
    """The address of the file that it came from."""
    depth: int
    """How many copies it lies within."""


class _Bundler:
    """Copies into `root` all that it refers to.

    A `base` is the address of the file in which a reference is written. A "section" is `paths`, or
    the object that holds the named schemas.
    """

    def __init__(
        self, document: Document, address: str, files: _Files, names: _SchemaNames
    ) -> None:
        self.root = deepcopy(document.data)
        self.has_changed = False
        self._spec_name = document.name
        self._address = urldefrag(address).url
        self._schemas_at = schemas_location(self.root)
        self._files = files
        self._names = names
        self._bases: dict[Location, str] = {}
        """The addresses of those sections and named schemas that came from other files."""
        self._pending: deque[_Copy] = deque()

    def run(self) -> None:
        """Rewrite the spec's own references, and then those within each value that was copied in.

        Sections and named schemas come first, so that schemas keep the names the spec gave them.
        """
        self._inline_sections()
        self._inline_named_schemas()

        # Visiting adds objects, so those that are there now are listed first.
        for location, node in list(objects_in(self.root)):
            self._visit(location, node, self._base_at(location), depth=0)
        while self._pending:
            copy = self._pending.popleft()
            for location, node in list(objects_in(copy.value, copy.location)):
                self._visit(location, node, copy.base, copy.depth)

    def _inline_sections(self) -> None:
        """Follow `paths: {$ref: paths.yaml}`. That is not in the standard, but it is common."""
        for location in (("paths",), self._schemas_at):
            section = mapping_at(self.root, *location)
            target = _target_of(reference_in(section), self._address)
            if target and self._inline(section, target):
                self._bases[location] = target.address

    def _inline_named_schemas(self) -> None:
        """Follow `Pet: {$ref: pet.yaml}`, so that every reference to that file gets this name."""
        base = self._base_at(self._schemas_at)
        for name, schema in mapping_at(self.root, *self._schemas_at).items():
            target = _target_of(reference_in(schema), base)
            if target is None or target in self._names.given:
                continue
            if self._inline(schema, target):
                self._names.given[target] = name
                self._bases[(*self._schemas_at, name)] = target.address

    def _base_at(self, location: Location) -> str:
        """The address of the file that the object at a location came from."""
        # Try the closest ancestor first. No key of `_bases` lies deeper than a named schema.
        depth_of_named_schema = len(self._schemas_at) + 1
        for length in range(depth_of_named_schema, 0, -1):
            if location[:length] in self._bases:
                return self._bases[location[:length]]
        return self._address

    def _visit(self, location: Location, node: Json, base: str, depth: int) -> None:
        """Make the references of one object lead to places within the spec."""
        if depth > MAX_REFERENCE_CHAIN:
            raise _expands_too_far(self._spec_name)

        mapping = mapping_at(node, "discriminator", "mapping")
        for tag, value in mapping.items():
            if isinstance(value, str) and _LOOKS_LIKE_REFERENCE.search(value):
                mapping[tag] = self._local_reference(value, base)

        ref = reference_in(node)
        if not ref or self._is_local(ref, base):
            return
        target = _target_of(ref, base)
        if target is None:
            return
        # A schema stays a reference, since it may be recursive. Anything else is copied in place.
        leads_into_spec = target.address == self._address
        if leads_into_spec or self._is_in_schema(location):
            node["$ref"] = self._local_reference(ref, base)
        elif self._inline(node, target):
            self._pending.append(_Copy(location, node, target.address, depth + 1))

    def _is_local(self, ref: str, base: str) -> bool:
        """Whether a reference is a `#/...` in the spec's main file, and so needs no rewriting."""
        return ref.startswith("#") and base == self._address

    def _is_in_schema(self, location: Location) -> bool:
        is_in_named_schema = location[: len(self._schemas_at)] == self._schemas_at
        return is_in_named_schema or "schema" in location

    def _local_reference(self, ref: str, base: str) -> str:
        """Rewrite a reference as `#/...`. A schema from another file is first added to the spec."""
        target = _target_of(ref, base)
        if target is None or self._is_local(ref, base):
            return ref
        if target.address == self._address:
            self.has_changed = True
            return f"#{target.fragment}"

        if target not in self._names.given:
            schema = self._files.copy_of(target)
            if schema is ABSENT:
                # `refuse_outside_references` reports it later, unless an overlay removes it.
                return ref
            self._add_schema(schema, target)
        local_ref: str = reference_to((*self._schemas_at, self._names.given[target]))["$ref"]
        return local_ref

    def _add_schema(self, schema: Json, target: _Target) -> None:
        # The spec may have no place for schemas yet.
        schemas = self.root
        for key in self._schemas_at:
            schemas[key] = mapping_at(schemas, key)
            schemas = schemas[key]

        name = self._names.give(target, schemas)
        schemas[name] = schema
        self.has_changed = True
        self._pending.append(_Copy((*self._schemas_at, name), schema, target.address, depth=0))

    def _inline(self, node: Json, target: _Target) -> bool:
        """Put an object from another file in the place of a node's `$ref`. False if it cannot."""
        if target.address == self._address:
            return False
        value = self._files.copy_of(target)
        if not isinstance(value, dict):
            return False

        del node["$ref"]
        for key, member in value.items():
            # What stands beside the reference overrides what it leads to.
            node.setdefault(key, member)
        self.has_changed = True
        return True

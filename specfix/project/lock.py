"""Reads specfix.lock, and the pinned copies under upstream/ whose digests it records.

A pinned copy is a committed copy of a remote source, so that builds are repeatable and offline.
Each source is pinned separately. `Package.parts` splits a package into one for each source, and
all functions here but `pinned_files` take such a one-source package.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import tomli_w

from specfix.document import Document, mapping_at, parse, text_at
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import display, read_bytes
from specfix.project.config import Package
from specfix.project.toml import parse_toml

LOCK_NAME = "specfix.lock"
UPSTREAM = "upstream"
FORMAT = 1

_HEADING = "# Written by `specfix fetch`. Commit it together with upstream/.\n"


class Entry(NamedTuple):
    """What the lock records of one package's pinned copy."""

    source: str
    sha256: str
    etag: str = ""
    query_sha256: str = ""
    """The URL's query can hold a secret, so only its digest is stored, to detect changes."""
    sdk_version: str = ""
    """For a `python:` source, the version of the SDK that was read. It is only for people."""
    moved_to: str = ""
    """The folder that the URL redirected to, if the spec's relative `servers` need it."""


_ENTRY_KEYS = [field.replace("_", "-") for field in Entry._fields]


class StoredSource(NamedTuple):
    """A source's address as the lock stores it."""

    address: str
    """It has no secrets."""
    query_sha256: str
    """Empty if the address has no query."""


class CopyPaths(NamedTuple):
    """The places where a package's pinned copy can be."""

    json: Path
    yaml: Path
    pending: Path
    """While a new copy is being pinned, the old one is here."""


def entry_for(package: Package) -> Entry | None:
    """Returns the package's entry in the lock. None if it has none, or its source has changed."""
    entry = read_lock(package.root).get(package.name)
    if entry is None:
        return None
    # An older specfix left some secrets in the lock, so they are masked before comparing.
    recorded = StoredSource(without_secrets(entry.source), entry.query_sha256)
    if recorded != stored_source(package):
        return None
    return entry


def read_pinned(package: Package, entry: Entry) -> Document | None:
    """Returns the pinned copy, or None if its file is missing. Raises if it has been changed."""
    paths = copy_paths(package)
    for path in paths:
        if path.exists():
            content = read_bytes(path)
            if vouches_for(entry, content):
                return parse(content, display(path))

    for path in (paths.json, paths.yaml):
        if path.exists():
            # Parsing raises for a conflict marker or an LFS pointer, which is a clearer error.
            parse(read_bytes(path), display(path))
            raise SpecfixError.at(
                display(path),
                f"This pinned copy does not match the SHA-256 in {LOCK_NAME}.",
                f"Restore it and edit through an overlay, or run `specfix fetch {package.name}`.",
            )
    return None


def vouches_for(entry: Entry, content: bytes) -> bool:
    """Whether content has the entry's digest, even if git has converted its line ends."""
    if entry.sha256 == sha256_of(content):
        return True
    return entry.sha256 == sha256_of(content.replace(b"\r\n", b"\n"))


def is_pending(package: Package) -> bool:
    """Whether an earlier `pinning.pin` was interrupted, and so must be run again."""
    return copy_paths(package).pending.exists()


def matches(entry: Entry, document: Document) -> bool:
    """Whether a document is the one that the entry pins."""
    return entry.sha256 == sha256_of(document.text.encode())


def pinned_files(package: Package) -> list[Path]:
    """Returns the lock's path, and each possible path of a pinned copy of any of the sources."""
    paths = [package.root / LOCK_NAME]
    for part in package.parts:
        if part.is_pinned:
            paths += copy_paths(part)
    return paths


def copy_paths(package: Package) -> CopyPaths:
    """Returns the places where a package's pinned copy can be."""
    folder = package.root / UPSTREAM
    return CopyPaths(
        json=folder / f"{package.name}.json",
        yaml=folder / f"{package.name}.yaml",
        pending=folder / f".{package.name}.pending",
    )


def stored_source(package: Package) -> StoredSource:
    """Returns the source as the lock stores it: without secrets, and the digest of its query."""
    source = package.open_source().address
    _, _, query = source.partition("?")
    query_digest = sha256_of(query.encode()) if query else ""
    return StoredSource(without_secrets(source), query_digest)


def sha256_of(content: bytes) -> str:
    """Returns the digest, in the form that the lock stores."""
    # Loading OpenSSL takes a while, and a diff of two files needs no lock.
    import hashlib

    return hashlib.sha256(content).hexdigest()


def read_lock(root: Path) -> dict[str, Entry]:
    """Returns the entries by package, or {} without a lock. Raises for an unknown format."""
    path = root / LOCK_NAME
    if not path.exists():
        return {}

    file = parse_toml(read_bytes(path), display(path))
    if file.data.get("version") != FORMAT:
        message = f"This lock is not in format {FORMAT}, the one that this specfix reads."
        next_step = "Upgrade specfix, or delete the lock and its copies and run `specfix fetch`."
        raise SpecfixError.at(file.place("version"), message, next_step)

    entries = {}
    for name, table in mapping_at(file.data, "packages").items():
        values = [text_at(table, key) for key in _ENTRY_KEYS]
        entries[name] = Entry(*values)
    return entries


def lock_content(entries: Mapping[str, Entry]) -> bytes:
    """Returns the content of a lock with these entries, by package."""
    tables = {}
    for name in sorted(entries):
        pairs = zip(_ENTRY_KEYS, entries[name], strict=True)
        tables[name] = {key: value for key, value in pairs if value}
    return (_HEADING + tomli_w.dumps({"version": FORMAT, "packages": tables})).encode()

"""specfix.lock, and the pinned copies under upstream/ that it vouches for.

Each source is pinned by itself, so a `package` here is one of `Package.parts`.
"""

from pathlib import Path
from typing import NamedTuple

from specfix.document import Document, mapping_at, parse, text_at
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.files import display, read_bytes
from specfix.project.config import Package
from specfix.project.toml import parse_toml

LOCK_NAME = "specfix.lock"
UPSTREAM = "upstream"
FORMAT = 1


class Entry(NamedTuple):
    """What the lock records of one package's pinned copy."""

    source: str
    sha256: str
    etag: str = ""
    query_sha256: str = ""
    """A query can hold a secret, so the lock has only a digest to notice a change by."""
    sdk_version: str = ""
    """For a `python:` source, the version of the SDK that was read. It is only for people."""
    moved_to: str = ""
    """See `Upstream.moved_to`."""


def entry_for(package: Package) -> Entry | None:
    """The package's entry in the lock, unless that is for another source than today's."""
    entry = read_lock(package.root).get(package.name)
    if entry is None:
        return None
    # Masked again, since an older specfix left some secrets in.
    recorded = without_secrets(entry.source), entry.query_sha256
    return entry if recorded == stored_source(package) else None


def read_pinned(package: Package, entry: Entry) -> Document | None:
    """The pinned copy, or None if its file is missing."""
    present = [path for path in copy_paths(package) if path.exists()]
    for path in present:
        content = read_bytes(path)
        if vouches_for(entry, content):
            return parse(content, display(path))
    if changed := [path for path in present if path.suffix != ".pending"]:
        # A conflict marker or an LFS pointer is a more telling cause than a digest.
        parse(read_bytes(changed[0]), display(changed[0]))
        raise SpecfixError.at(
            display(changed[0]),
            f"This pinned copy does not match the SHA-256 in {LOCK_NAME}.",
            f"Restore it and edit through an overlay, or run `specfix fetch {package.name}`.",
        )
    return None


def vouches_for(entry: Entry, content: bytes) -> bool:
    """Whether this is the content that an entry pins, whatever git has made of its line ends."""
    if entry.sha256 == sha256_of(content):
        return True
    return entry.sha256 == sha256_of(content.replace(b"\r\n", b"\n"))


def is_pending(package: Package) -> bool:
    """Whether an earlier `pin` was cut short, so that another must finish it."""
    return copy_paths(package)[-1].exists()


def matches(entry: Entry, document: Document) -> bool:
    """Whether a document is the one that the entry pins."""
    return entry.sha256 == sha256_of(document.text.encode())


def pinned_files(package: Package) -> list[Path]:
    """The lock, and each place where a pinned copy of the package's can be."""
    copies = (path for part in package.parts if part.is_pinned for path in copy_paths(part))
    return [package.root / LOCK_NAME, *copies]


def copy_paths(package: Package) -> list[Path]:
    """Where a package's pinned copy can be: as JSON, as YAML, or pending during a pin."""
    folder, name = package.root / UPSTREAM, package.name
    return [folder / f"{name}.json", folder / f"{name}.yaml", folder / f".{name}.pending"]


def stored_source(package: Package) -> tuple[str, str]:
    """The source as the lock stores it: without secrets, and with a digest of its query."""
    source = package.open_source().address
    query = source.partition("?")[2]
    return without_secrets(source), query and sha256_of(query.encode())


def sha256_of(content: bytes) -> str:
    """The digest, in the form that the lock stores."""
    # Loading OpenSSL takes a while, and a diff of two files needs no lock.
    import hashlib

    return hashlib.sha256(content).hexdigest()


def read_lock(root: Path) -> dict[str, Entry]:
    """The entries by package, or none if there is no lock. Raises for another format."""
    path = root / LOCK_NAME
    if not path.exists():
        return {}
    file = parse_toml(read_bytes(path), display(path))
    if file.data.get("version") != FORMAT:
        message = f"This lock is not in format {FORMAT}, the one that this specfix reads."
        next_step = "Upgrade specfix, or delete the lock and its copies and run `specfix fetch`."
        raise SpecfixError.at(file.place("version"), message, next_step)
    return {
        name: Entry(*(text_at(raw, key.replace("_", "-")) for key in Entry._fields))
        for name, raw in mapping_at(file.data, "packages").items()
    }

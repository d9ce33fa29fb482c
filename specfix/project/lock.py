"""specfix.lock, and the pinned copies under upstream/ that it vouches for."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from specfix.document import Document, mapping_at, parse, text_at
from specfix.errors import SpecfixError
from specfix.escaping import without_secrets
from specfix.project.config import Package
from specfix.project.files import display, exclusive, holds, read_bytes, write_whole, writing
from specfix.project.sources import Upstream
from specfix.project.toml import parse_toml, toml_string
from specfix.project.urls import expand_source

LOCK_NAME = "specfix.lock"
UPSTREAM = "upstream"
_FORMAT = 1


class Entry(NamedTuple):
    source: str
    sha256: str
    etag: str = ""
    query_sha256: str = ""
    """A query can hold a secret, so the lock has only a digest to notice a change by."""


def entry_for(package: Package) -> Entry | None:
    """What the lock says of a package, if it speaks of today's source."""
    entry = _read_lock(package.root).get(package.name)
    # Masked again, since an older specfix left some secrets in.
    is_current = entry and (without_secrets(entry.source), entry.query_sha256) == _identity(package)
    return entry if is_current else None


def read_pinned(package: Package, entry: Entry) -> Document | None:
    """The pinned copy, or None if its file is missing."""
    present = [path for path in _candidates(package) if path.exists()]
    for path in present:
        content = read_bytes(path)
        if entry.sha256 in (_sha256(content), _sha256(content.replace(b"\r\n", b"\n"))):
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


def is_pending(package: Package) -> bool:
    """Whether an earlier `pin` was cut short, so that another must finish it."""
    return _candidates(package)[-1].exists()


def matches(entry: Entry, document: Document) -> bool:
    return entry.sha256 == _sha256(document.text.encode())


def pin(package: Package, upstream: Upstream) -> Path:
    """Wherever this is cut short, the lock matches the pinned copy or else the pending one."""
    content = upstream.document.text.encode()
    *finals, pending = _candidates(package)
    final = finals[upstream.document.syntax == "yaml"]
    source, query = _identity(package)
    with writing(final), exclusive(package.root):
        entries = _read_lock(package.root)
        _finish_pending(pending, finals, entries.get(package.name))
        entries[package.name] = Entry(source, _sha256(content), upstream.etag, query)
        is_new = not holds(final, content)
        if is_new:
            write_whole(pending, content)
        try:
            if not holds(package.root / LOCK_NAME, text := _lock_text(entries)):
                write_whole(package.root / LOCK_NAME, text)
        except SpecfixError:
            pending.unlink(missing_ok=True)
            raise
        if is_new:
            pending.replace(final)
        for other in finals:
            if other != final:
                other.unlink(missing_ok=True)
    return final


def _finish_pending(pending: Path, finals: list[Path], entry: Entry | None) -> None:
    if pending.exists():
        content = read_bytes(pending)
        if entry and entry.sha256 == _sha256(content):
            pending.replace(finals[parse(content, display(pending)).syntax == "yaml"])
        else:
            pending.unlink()


def pinned_files(package: Package) -> list[Path]:
    """The lock, and each place where the package's pinned copy can be."""
    return [package.root / LOCK_NAME, *_candidates(package)]


def _candidates(package: Package) -> list[Path]:
    folder, name = package.root / UPSTREAM, package.name
    return [folder / f"{name}.json", folder / f"{name}.yaml", folder / f".{name}.pending"]


def _identity(package: Package) -> tuple[str, str]:
    source = expand_source(package.source)
    query = source.partition("?")[2]
    return without_secrets(source), query and _sha256(query.encode())


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_lock(root: Path) -> dict[str, Entry]:
    path = root / LOCK_NAME
    if not path.exists():
        return {}
    file = parse_toml(read_bytes(path), display(path))
    if file.data.get("version") != _FORMAT:
        message = f"This lock is not in format {_FORMAT}, the one that this specfix reads."
        next_step = "Upgrade specfix, or delete the lock and run `specfix fetch`."
        raise SpecfixError.at(file.place("version"), message, next_step)
    return {
        name: Entry(*(text_at(raw, key.replace("_", "-")) for key in Entry._fields))
        for name, raw in mapping_at(file.data, "packages").items()
    }


def _lock_text(entries: dict[str, Entry]) -> bytes:
    lines = [
        "# Written by `specfix fetch`. Commit it together with upstream/.",
        f"version = {_FORMAT}",
    ]
    for name, entry in sorted(entries.items()):
        lines += ["", f"[packages.{name if name.isidentifier() else toml_string(name)}]"]
        pairs = entry._asdict().items()
        lines += [
            f"{key.replace('_', '-')} = {toml_string(value)}" for key, value in pairs if value
        ]
    return "\n".join([*lines, ""]).encode()

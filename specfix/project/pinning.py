"""Writes pinned copies and their entries in the lock.

A pinned copy is a committed copy of a remote source, under upstream/. While it is being replaced,
a hidden "pending" file beside it keeps the old content. Each source is pinned separately, as one of
`Package.parts`, which splits a package into one for each source.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import display, has_content, read_bytes, real_path, stored_bytes
from specfix.project.config import Package
from specfix.project.inputs import Inputs
from specfix.project.lock import (
    LOCK_NAME,
    Entry,
    copy_paths,
    lock_content,
    read_lock,
    sha256_of,
    stored_source,
    vouches_for,
)
from specfix.project.writing import Batch, batch_in, folders_of
from specfix.sources.upstream import Upstream
from specfix.spec.sdk import sdk_of


def pin(
    batch: Batch, sources: Sequence[tuple[Package, Upstream]], inputs: Inputs, force: bool = False
) -> None:
    """Writes the pinned copies of some sources of one project, and then the lock.

    Until the lock is written, each old copy is kept as a pending file. So wherever a run is killed,
    there is a copy that the lock matches.
    """
    if not sources:
        return
    first_package, _ = sources[0]
    entries = read_lock(first_package.root)

    pending_files = []
    for package, upstream in sources:
        writer = _CopyWriter(package, upstream, entries.get(package.name), inputs)
        if not writer.is_current:
            writer.write(batch, force)
            pending_files.append(writer.pending)
        elif writer.pending.exists():
            # A killed run has left it behind.
            pending_files.append(writer.pending)
        entries[package.name] = _new_entry(package, upstream)

    lock = first_package.root / LOCK_NAME
    content = lock_content(entries)
    if not has_content(lock, content):
        batch.write(lock, content)
    for path in pending_files:
        batch.remove_from(path.parent, [path.name])


def pin_imported(package: Package, upstream: Upstream) -> list[str]:
    """Pins the spec just read from an installed SDK, so that later commands need not import it.

    Returns the messages for the user: one if a copy was pinned, and otherwise none.
    """
    if package.sdk_module is None or not upstream.is_fresh:
        return []
    with batch_in(*pin_folders(package)) as batch:
        pin(batch, [(package, upstream)], Inputs([package], None))
    return [f"Pinned {display(copy_path(package, upstream))}"]


def pin_folders(package: Package) -> list[Path]:
    """Returns the folders to lock for pinning a package's sources."""
    if not package.is_pinned:
        return []
    return folders_of(package.root / LOCK_NAME)


def copy_path(package: Package, upstream: Upstream) -> Path:
    """Returns the path of a source's pinned copy, whose suffix follows the upstream's syntax."""
    if upstream.document.syntax == "yaml":
        return copy_paths(package).yaml
    return copy_paths(package).json


def _new_entry(package: Package, upstream: Upstream) -> Entry:
    source, query_digest = stored_source(package)
    return Entry(
        source=source,
        sha256=sha256_of(upstream.document.text.encode()),
        etag=upstream.etag,
        query_sha256=query_digest,
        sdk_version=sdk_of(upstream.document.data).version if package.sdk_module else "",
        moved_to=upstream.moved_to,
    )


class _CopyWriter:
    """Replaces the pinned copy of one source."""

    def __init__(
        self, package: Package, upstream: Upstream, entry: Entry | None, inputs: Inputs
    ) -> None:
        self._entry = entry
        self._inputs = inputs
        self._content = upstream.document.text.encode()
        self._path = copy_path(package, upstream)
        self._old_copies = [path for path in copy_paths(package) if _is_pinned(path, entry)]
        """The files that have the digest which the lock records now."""
        self.pending = copy_paths(package).pending
        self.is_current = self._path in self._old_copies and has_content(self._path, self._content)
        """Whether the new copy is in place already, and the lock matches it."""

    def write(self, batch: Batch, force: bool) -> None:
        """Writes the pending file, removes a copy in the other syntax, and writes the new copy."""
        if self._is_in_the_way():
            self._refuse_users_file(force)

        pending_folder = real_path(self.pending.parent)
        if self._old_copies:
            old_content = read_bytes(self._old_copies[0])
            batch.write_in(pending_folder, {self.pending.name: old_content})
        elif not self.pending.exists():
            # If this run is killed, the pending file tells the next run that the copy is ours.
            batch.write_in(pending_folder, {self.pending.name: self._content})

        for path in self._old_copies:
            is_other_syntax = path not in (self._path, self.pending)
            if is_other_syntax and not self._inputs.role_of(path, apart_from=["pin"]):
                batch.remove_from(path.parent, [path.name])
        batch.write(self._path, self._content)

    def _is_in_the_way(self) -> bool:
        """Whether the copy's place has a file that is neither the old copy nor the new one."""
        if not os.path.lexists(self._path) or self._path in self._old_copies:
            return False
        if has_content(self._path, self._content):
            return False
        # A run killed while first pinning a source leaves a copy that equals the pending file.
        is_ours = self.pending.is_file() and has_content(self._path, read_bytes(self.pending))
        return not is_ours

    def _refuse_users_file(self, force: bool) -> None:
        """Raises unless the file that is in the way is a pinned copy that has been changed.

        With `force`, it raises only if the file is another input of the project.
        """
        place = display(self._path)
        role = self._inputs.role_of(self._path, apart_from=["pin"])
        if role:
            message = f"The pinned copy would overwrite {role}."
            raise SpecfixError.at(place, message, "Move it away, or rename the package.")

        # If the lock lists a copy that is nowhere else, this is that copy: it was edited or
        # damaged, or a killed run wrote it. Fetching is how that is mended.
        is_elsewhere = any(path != self.pending for path in self._old_copies)
        is_listed = self._entry is not None
        is_changed_copy = is_listed and not is_elsewhere and not self._path.is_symlink()
        if not is_changed_copy and not force:
            message = f"The pinned copy would overwrite this file, which {LOCK_NAME} does not list."
            next_step = "Move it away, or overwrite it with `specfix regen --update --force`."
            raise SpecfixError.at(place, message, next_step)


def _is_pinned(path: Path, entry: Entry | None) -> bool:
    """Whether a file exists and has the digest that the entry records."""
    content = stored_bytes(path)
    return entry is not None and content is not None and vouches_for(entry, content)

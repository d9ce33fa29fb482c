"""Writing a pinned copy and its entry in the lock."""

import os
from collections.abc import Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import display, has_content, read_bytes, real_path, stored_bytes
from specfix.project.config import Package
from specfix.project.inputs import Inputs
from specfix.project.lock import (
    FORMAT,
    LOCK_NAME,
    Entry,
    copy_paths,
    read_lock,
    sha256_of,
    stored_source,
    vouches_for,
)
from specfix.project.writing import Batch, batch_in, folders_of
from specfix.sources.upstream import Upstream
from specfix.spec.sdk import sdk_of

_HEADING = "# Written by `specfix fetch`. Commit it together with upstream/.\n"


def pin(
    batch: Batch, sources: Sequence[tuple[Package, Upstream]], inputs: Inputs, force: bool = False
) -> None:
    """Write the pinned copies of some `Package.parts` of one project, and then their entries.

    Meanwhile the old copies lie aside as pending, so a killed run leaves a lock that matches.
    """
    if not sources:
        return
    root = sources[0][0].root
    entries, pending = read_lock(root), []
    for package, upstream in sources:
        pending += _write_copy(batch, package, upstream, entries.get(package.name), inputs, force)
        source, query = stored_source(package)
        digest = sha256_of(upstream.document.text.encode())
        version = sdk_of(upstream.document.data).version if package.sdk_module else ""
        entries[package.name] = Entry(
            source, digest, upstream.etag, query, version, upstream.moved_to
        )
    if not has_content(root / LOCK_NAME, text := _lock_text(entries)):
        batch.write(root / LOCK_NAME, text)
    for path in pending:
        batch.remove_from(path.parent, [path.name])


def pin_folders(package: Package) -> list[Path]:
    """The folders to lock for pinning a package's sources."""
    return folders_of(package.root / LOCK_NAME) if package.is_pinned else []


def copy_path(package: Package, upstream: Upstream) -> Path:
    """Where this upstream of one of `Package.parts` is pinned."""
    as_json, as_yaml, _ = copy_paths(package)
    return as_yaml if upstream.document.syntax == "yaml" else as_json


def _write_copy(
    batch: Batch,
    package: Package,
    upstream: Upstream,
    entry: Entry | None,
    inputs: Inputs,
    force: bool,
) -> list[Path]:
    """Gives the pending copy that is to go once the lock is written, if there is one."""
    content, final = upstream.document.text.encode(), copy_path(package, upstream)
    *_, pending = copy_paths(package)
    pinned = [path for path in copy_paths(package) if _is_pinned(path, entry)]
    if final in pinned and has_content(final, content):
        return [pending] if pending.exists() else []
    if os.path.lexists(final) and final not in pinned and not has_content(final, content):
        _refuse_foreign(final, pending, pinned, entry, inputs, force)
    if pinned or not pending.exists():
        # With no old copy, the new one lies there, and shows the next run that `final` is ours.
        aside = read_bytes(pinned[0]) if pinned else content
        batch.write_in(real_path(pending.parent), {pending.name: aside}, absent=())
    for path in pinned:
        if path not in (final, pending) and not inputs.role_of(path, apart_from=["pin"]):
            batch.remove_from(path.parent, [path.name])
    batch.write(final, content)
    return [pending]


def _is_pinned(path: Path, entry: Entry | None) -> bool:
    content = stored_bytes(path)
    return entry is not None and content is not None and vouches_for(entry, content)


def _refuse_foreign(
    final: Path,
    pending: Path,
    pinned: list[Path],
    entry: Entry | None,
    inputs: Inputs,
    force: bool,
) -> None:
    """Raises unless a file that the lock does not match is a pinned copy all the same."""
    if pending.is_file() and has_content(final, read_bytes(pending)):
        return
    if role := inputs.role_of(final, apart_from=["pin"]):
        message = f"The pinned copy would overwrite {role}."
        raise SpecfixError.at(display(final), message, "Move it away, or rename the package.")
    # It was edited or damaged, or a killed run wrote it. Fetching is how that is mended.
    is_only_copy = entry is not None and set(pinned) <= {pending} and not final.is_symlink()
    if not is_only_copy and not force:
        message = f"The pinned copy would overwrite this file, which {LOCK_NAME} does not list."
        next_step = "Move it away, or overwrite it with `specfix regen --update --force`."
        raise SpecfixError.at(display(final), message, next_step)


def _lock_text(entries: dict[str, Entry]) -> bytes:
    import tomli_w

    packages = {
        name: {key.replace("_", "-"): value for key, value in entry._asdict().items() if value}
        for name, entry in sorted(entries.items())
    }
    return (_HEADING + tomli_w.dumps({"version": FORMAT, "packages": packages})).encode()


def pin_imported(package: Package, upstream: Upstream) -> list[str]:
    """Pin an SDK that a command had to import, so that no later one does. Gives a remark if so."""
    if package.sdk_module is None or not upstream.is_fresh:
        return []
    with batch_in(*pin_folders(package)) as batch:
        pin(batch, [(package, upstream)], Inputs([package], None))
    return [f"Pinned {display(copy_path(package, upstream))}"]

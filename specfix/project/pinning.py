"""Writing a pinned copy and its entry in the lock."""

from pathlib import Path

from specfix.document import parse
from specfix.errors import SpecfixError
from specfix.files import display, has_content, read_bytes
from specfix.project.config import Package
from specfix.project.lock import (
    FORMAT,
    LOCK_NAME,
    Entry,
    copy_paths,
    read_lock,
    sha256_of,
    stored_source,
)
from specfix.project.writing import exclusive, write_whole, writing
from specfix.sources.upstream import Upstream
from specfix.spec.sdk import sdk_of

_HEADING = "# Written by `specfix fetch`. Commit it together with upstream/.\n"


def pin(package: Package, upstream: Upstream) -> Path:
    """Write the pinned copy and its entry, and give the copy's path.

    If the run is killed, the lock still matches either the old copy or a pending one, and the next
    run finishes.
    """
    content = upstream.document.text.encode()
    *finals, pending = copy_paths(package)
    final = finals[upstream.document.syntax == "yaml"]
    source, query = stored_source(package)
    version = sdk_of(upstream.document.data).version if package.sdk_module else ""
    with writing(final), exclusive(package.root):
        entries = read_lock(package.root)
        _finish_pending(pending, finals, entries.get(package.name))
        entries[package.name] = Entry(source, sha256_of(content), upstream.etag, query, version)
        is_new = not has_content(final, content)
        if is_new:
            write_whole(pending, content)
        try:
            if not has_content(package.root / LOCK_NAME, text := _lock_text(entries)):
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
        if entry and entry.sha256 == sha256_of(content):
            pending.replace(finals[parse(content, display(pending)).syntax == "yaml"])
        else:
            pending.unlink()


def _lock_text(entries: dict[str, Entry]) -> bytes:
    import tomli_w

    packages = {
        name: {key.replace("_", "-"): value for key, value in entry._asdict().items() if value}
        for name, entry in sorted(entries.items())
    }
    return (_HEADING + tomli_w.dumps({"version": FORMAT, "packages": packages})).encode()


def pin_imported(package: Package, upstream: Upstream) -> list[str]:
    """Pin an SDK that a command had to import, so that no later one does. Gives a remark if so."""
    is_imported = package.sdk_module is not None and upstream.is_fresh
    return [f"Pinned {display(pin(package, upstream))}"] if is_imported else []

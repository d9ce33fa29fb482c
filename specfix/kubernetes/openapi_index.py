"""Kubernetes' /openapi/v3: an index of one document for each API group, joined into one spec."""

from collections.abc import Callable
from typing import TypeAlias

from specfix.document import Document, Json, dump, mapping_at, text_at
from specfix.document.limits import MAX_BYTES, MAX_FILES
from specfix.errors import SpecfixError
from specfix.files import too_large
from specfix.sources.context import OnProgress
from specfix.sources.merging import joined
from specfix.spec.dialects import OPENAPI_3, UNREAD_GROUPS, dialect_of

ReadGroup: TypeAlias = Callable[[str], Document | None]
"""Takes a path on the server. Returns the document there, or None if its group is down."""

_CORE_GROUP = "api/v1"
_DOWNLOADS_AT_ONCE = 4


def is_index(root: Json) -> bool:
    """Whether a document is such an index."""
    if dialect_of(root):
        return False
    entries = mapping_at(root, "paths").values()
    return any(text_at(entry, "serverRelativeURL") for entry in entries)


def spec_from_index(index: Document, read: ReadGroup, on_progress: OnProgress | None) -> Document:
    """Return the whole spec. It lists the groups that were down under UNREAD_GROUPS."""
    paths = _paths_by_group(index)
    roots = _read_groups(index, paths, read, on_progress)
    unread_groups = [group for group in paths if group not in roots]
    if not roots or _CORE_GROUP in unread_groups:
        message = "The server does not give the documents that its index lists."
        raise SpecfixError.at(index.name, message, "Try again once it is ready.")

    root = joined(list(roots.values()))
    if unread_groups:
        root = {**root, UNREAD_GROUPS: unread_groups}
    return Document(index.name, root, "json", dump(root, "json"))


def _paths_by_group(index: Document) -> dict[str, str]:
    """Return the path of each group's document, in the order in which they are joined."""
    entries = mapping_at(index.data, "paths")
    if len(entries) > MAX_FILES:
        message = f"The index is over the limit of {MAX_FILES:,} API groups."
        raise SpecfixError.at(index.name, message, "Name the documents that you need.")

    groups = sorted(entries)
    if _CORE_GROUP in groups:
        # It goes first, so that its copy of ObjectMeta wins over that of an add-on's API server.
        groups.remove(_CORE_GROUP)
        groups.insert(0, _CORE_GROUP)

    paths = {}
    for group in groups:
        path = text_at(entries, group, "serverRelativeURL")
        if not path.startswith("/") or path.startswith("//"):
            message = "This index lists an address that is no path on its own server."
            raise SpecfixError.at(index.name, message, "Check that it is an API server's.")
        paths[group] = path
    return paths


def _read_groups(
    index: Document, paths: dict[str, str], read: ReadGroup, on_progress: OnProgress | None
) -> dict[str, Json]:
    """Return the data of each group that is up."""
    # This import takes 10 ms, since it loads `logging`, and most runs read a pinned copy.
    from concurrent.futures import ThreadPoolExecutor

    roots: dict[str, Json] = {}
    total_size = 0
    pool = ThreadPoolExecutor(_DOWNLOADS_AT_ONCE)
    try:
        for group, document in zip(paths, pool.map(read, paths.values()), strict=True):
            if on_progress:
                on_progress("API groups", len(roots), len(paths))
            if document is None:
                continue

            total_size += len(document.text)
            if total_size > MAX_BYTES:
                raise too_large(index.name)
            if dialect_of(document.data) not in OPENAPI_3:
                message = f"The document for {group} is not OpenAPI 3."
                raise SpecfixError.at(index.name, message, "Try again, or read /openapi/v2.")
            roots[group] = document.data
    finally:
        pool.shutdown(cancel_futures=True)
    return roots

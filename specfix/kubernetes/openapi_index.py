"""Kubernetes' /openapi/v3: an index of one document for each API group, joined into one spec."""

from collections.abc import Callable

from specfix.document import Document, Json, dump, mapping_at, text_at
from specfix.document.limits import MAX_BYTES, MAX_FILES
from specfix.errors import SpecfixError
from specfix.files import too_large
from specfix.sources.context import OnProgress
from specfix.sources.merging import joined
from specfix.spec.dialects import OPENAPI_3, UNREAD_GROUPS, dialect_of

_AT_ONCE = 4


def is_index(root: Json) -> bool:
    """Whether a document is such an index."""
    entries = mapping_at(root, "paths").values()
    return not dialect_of(root) and any(text_at(each, "serverRelativeURL") for each in entries)


def spec_from_index(
    index: Document, read: Callable[[str], Document | None], on_progress: OnProgress | None
) -> Document:
    """The whole spec. `read` takes a path on the server, and gives None if that group is down."""
    # It takes a while to import, and most runs read a pinned copy.
    from concurrent.futures import ThreadPoolExecutor

    entries = mapping_at(index.data, "paths")
    if len(entries) > MAX_FILES:
        message = f"The index is over the limit of {MAX_FILES:,} API groups."
        raise SpecfixError.at(index.name, message, "Name the documents that you need.")
    # The core group goes first, so its copy of ObjectMeta wins over an aggregated server's.
    groups = sorted(entries, key=lambda group: (group != "api/v1", group))
    paths = [text_at(entries, group, "serverRelativeURL") for group in groups]
    if not all(path.startswith("/") and not path.startswith("//") for path in paths):
        message = "This index lists an address that is no path on its own server."
        raise SpecfixError.at(index.name, message, "Check that it is an API server's.")
    roots: list[Json] = []
    unread, size = [], 0
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for group, document in zip(groups, pool.map(read, paths), strict=True):
            if on_progress:
                on_progress("API groups", len(roots), len(groups))
            if document is None:
                unread.append(group)
                continue
            if (size := size + len(document.text)) > MAX_BYTES:
                raise too_large(index.name)
            if dialect_of(document.data) not in OPENAPI_3:
                message = f"The document for {group} is not OpenAPI 3."
                raise SpecfixError.at(index.name, message, "Try again, or read /openapi/v2.")
            roots.append(document.data)
    finally:
        pool.shutdown(cancel_futures=True)
    if not roots or "api/v1" in unread:
        message = "The server does not give the documents that its index lists."
        raise SpecfixError.at(index.name, message, "Try again once it is ready.")
    root = joined(roots) | ({UNREAD_GROUPS: unread} if unread else {})
    return Document(index.name, root, "json", dump(root, "json"))

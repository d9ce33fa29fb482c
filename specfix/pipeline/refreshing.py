"""Bringing a build up to date after a wait, such as for a download or for another run's lock.

In the meantime somebody may have edited its overlays, or pinned its upstream anew.
"""

from specfix.document import list_at, parse
from specfix.document.text import decode
from specfix.files import STDIN, is_stream, read_bytes
from specfix.pipeline.build import Build
from specfix.pipeline.load import build_from, load_overlays, load_part
from specfix.project import lock
from specfix.project.config import Package
from specfix.project.overlays import overlay_files
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


def refreshed(build: Build, context: Context) -> Build:
    """Return the build with its files as they are now, or the build itself if none has changed.

    A source that the build has just downloaded is kept, and not read again.
    """
    package = build.package
    overlays = build.overlays
    if _have_overlays_changed(build):
        overlays = load_overlays(package.overlays, package.root)

    upstream = _refreshed_upstream(build, context)
    if overlays is build.overlays and upstream is build.upstream:
        return build
    return build_from(package, upstream, overlays)


def is_as_read(build: Build, name: str, content: bytes) -> bool:
    """Return whether the overlay `name` had this content when the build read it."""
    text = decode(content, name)
    for action in build.overlays.actions:
        if action.overlay.name == name:
            return action.overlay.text == text
    # A build keeps no text of an overlay without actions.
    return not list_at(parse(content, name).data, "actions")


def _have_overlays_changed(build: Build) -> bool:
    files = overlay_files(build.package.overlays, build.package.root)
    if {file.name for file in files} != build.overlays.folders.keys():
        return True

    for file in files:
        # What came from stdin or a pipe cannot be read twice.
        if str(file.path) == STDIN or is_stream(file.path):
            continue
        if not is_as_read(build, file.name, read_bytes(file.path)):
            return True
    return False


def _refreshed_upstream(build: Build, context: Context) -> Upstream:
    upstreams = list(build.upstream.parts)
    has_changed = False
    for index, part in enumerate(build.package.parts):
        if _was_pinned_anew(part, upstreams[index]):
            upstreams[index] = load_part(part, context)
            has_changed = True

    if has_changed:
        return Upstream.of(upstreams)
    return build.upstream


def _was_pinned_anew(part: Package, upstream: Upstream) -> bool:
    if not part.is_pinned or upstream.is_fresh:
        return False
    entry = lock.entry_for(part)
    return entry is not None and not lock.matches(entry, upstream.document)

"""A build after a wait, in which its overlays may have been edited or its upstream pinned anew."""

from specfix.document import list_at, parse
from specfix.document.text import decode
from specfix.files import STDIN, is_stream, read_bytes
from specfix.pipeline.build import Build
from specfix.pipeline.load import build_from, load_overlays, load_part
from specfix.project import lock
from specfix.project.overlays import overlay_files
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


def refreshed(build: Build, context: Context) -> Build:
    """The build with its files as they are now, and what it downloaded. Itself if none changed."""
    package, overlays, upstream = build.package, build.overlays, build.upstream
    if _has_other_overlays(build):
        overlays = load_overlays(package.overlays, package.root)
    parts = list(upstream.parts)
    for number, part in enumerate(package.parts):
        if part.is_pinned and not parts[number].is_fresh:
            entry = lock.entry_for(part)
            if entry and not lock.matches(entry, parts[number].document):
                parts[number] = load_part(part, context)
                upstream = Upstream.of(parts)
    if overlays is build.overlays and upstream is build.upstream:
        return build
    return build_from(package, upstream, overlays)


def is_as_read(build: Build, name: str, content: bytes) -> bool:
    """Whether an overlay with this content is what the build has under that name."""
    text = decode(content, name)
    for action in build.overlays.actions:
        if action.overlay.name == name:
            return action.overlay.text == text
    return not list_at(parse(content, name).data, "actions")


def _has_other_overlays(build: Build) -> bool:
    files = overlay_files(build.package.overlays, build.package.root)
    if {file.name for file in files} != build.overlays.folders.keys():
        return True
    for path, name in files:
        # What came from stdin or a pipe cannot be read twice.
        if str(path) == STDIN or is_stream(path):
            continue
        if not is_as_read(build, name, read_bytes(path)):
            return True
    return False

"""Loading a package's overlays and upstream spec into a Build.

A remote source is pinned: the project keeps a copy of it, which the lock file records. Later runs
read that copy and need no network.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.errors import Problem, SpecfixError
from specfix.escaping import without_secrets
from specfix.files import read_document
from specfix.pipeline.build import Build, Overlays
from specfix.project import lock
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.overlays import overlay_files
from specfix.project.owned import class_names_in
from specfix.sources.bundle import refuse_outside_references
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream
from specfix.sources.urls import is_url


def load(package: Package, context: Context, update: bool = False) -> Build:
    """Read a package's overlays and its upstream. With `update`, a pinned copy is not used."""
    overlays = load_overlays(package.overlays, package.root)
    upstream = load_upstream(package, context, update)
    return build_from(package, upstream, overlays)


def build_from(
    package: Package, upstream: Upstream, overlays: Overlays, generated: Path | None = None
) -> Build:
    """Return a Build. Raise if the corrected spec still has a `$ref` to a forbidden place.

    `generated` is the folder with the package as it was last written. The default is `package.out`.
    """
    build = Build(package, upstream, overlays, class_names_in(generated or package.out))
    for part in upstream.parts:
        refuse_outside_references(build.corrected, part.document)
    return build


def load_overlays(names: Sequence[str], root: Path) -> Overlays:
    """Read and parse overlay files. If any is faulty, raise with the faults of them all."""
    if not names:
        return Overlays()
    # JSONPath takes about 40 ms to import, and a diff of two specs needs none of it.
    from specfix.overlay import Action, parse_overlay

    actions: list[Action] = []
    folders = {}
    problems: list[Problem] = []
    for file in overlay_files(names, root):
        folders[file.name] = file.path.parent
        try:
            actions += parse_overlay(read_document(file.path, file.name))
        except SpecfixError as error:
            problems += error.problems

    if problems:
        raise SpecfixError(*problems)
    return Overlays(tuple(actions), folders)


def load_upstream(package: Package, context: Context, update: bool = False) -> Upstream:
    """Read each source of a package, from its pinned copy if there is one, and merge them.

    This writes nothing: a command pins a fresh download once the rest has succeeded.
    """
    refuse_unfit_sources(package, context)
    return Upstream.of([load_part(part, context, update) for part in package.parts])


def refuse_unfit_sources(package: Package, context: Context) -> None:
    """Raise if a package's sources do not go together."""
    if len(package.sources) == 1:
        return
    refuse_unfit_for_sdk(package)

    access = package.access.overridden_by(context.access)
    has_credentials = access != access.without_credentials()
    if not has_credentials:
        return

    sources = [part.open_source() for part in package.parts]
    urls = [source for source in sources if is_url(source.address)]
    if not urls:
        return
    first_url, *other_urls = urls
    for url in other_urls:
        if not first_url.may_share_credentials(url):
            message = "The sources are on several servers, and the credentials can be for one only."
            next_step = "Download the others, and name the files."
            raise SpecfixError.at(package.place, message, next_step)


def load_part(package: Package, context: Context, update: bool = False) -> Upstream:
    """Read one source, from its pinned copy if there is one.

    `package` is an item of `Package.parts`, and so has a single source.
    """
    context.announce(f"Reading {without_secrets(package.sources[0])}")
    context = context._replace(
        access=package.access.overridden_by(context.access),
        python=context.python or package.python,
    )
    if not package.is_pinned:
        return package.open_source().read_spec(context)

    entry = lock.entry_for(package)
    if update:
        return _download_again(package, entry, context)
    pinned = _pinned_copy(package, entry)
    if pinned:
        return pinned

    upstream = _download(package, context, known=None)
    if entry and not lock.matches(entry, upstream.document):
        raise SpecfixError.at(
            upstream.document.name,
            f"The pinned copy is missing, and upstream no longer matches {lock.LOCK_NAME}.",
            "Restore the copy, or take today's with `specfix regen --update`.",
        )
    return upstream


def last_pinned(package: Package, context: Context) -> Upstream | None:
    """Return upstream as it was pinned last, even if the config names other sources by now.

    Local sources are read as they are. The result is None if nothing is pinned, or a copy is lost.
    """
    if not package.is_pinned:
        return None
    entries = lock.read_lock(package.root)
    if package.name not in entries:
        return None

    upstreams = []
    for part in package.parts:
        if not part.is_pinned:
            upstreams.append(load_part(part, context))
        # A source that was added to the config after the last pinning has no entry, and is omitted.
        elif part.name in entries:
            document = lock.read_pinned(part, entries[part.name])
            if document is None:
                return None
            upstreams.append(Upstream(document))
    return Upstream.of(upstreams)


def _pinned_copy(package: Package, entry: lock.Entry | None) -> Upstream | None:
    """Return the pinned copy that the lock's entry records, or None if there is none."""
    if entry is None:
        return None
    document = lock.read_pinned(package, entry)
    if document is None:
        return None
    return Upstream(document, etag=entry.etag, moved_to=entry.moved_to)


def _download_again(package: Package, entry: lock.Entry | None, context: Context) -> Upstream:
    """Download a source, whatever state its pinned copy is in."""
    try:
        known = _pinned_copy(package, entry)
    except SpecfixError:
        # The download will replace the damaged copy.
        known = None

    # If pinning was interrupted, a "not modified" reply would leave it unfinished.
    if lock.is_pending(package):
        known = None
    return _download(package, context, known)


def _download(package: Package, context: Context, known: Upstream | None) -> Upstream:
    """Download a source. Return `known` itself if the server says that it has not changed."""
    source = package.open_source()
    # In a review the config is untrusted, so `hosts` decides what may be downloaded.
    if context.hosts and is_url(source.address):
        context = context._replace(access=context.hosts.access_to_source(source.address))

    upstream = source.read_spec(context, known)
    if upstream is known:
        return upstream
    return replace(upstream, is_fresh=True)

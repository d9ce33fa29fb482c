"""From a package's settings to its Build. The root folder and the credentials enter here."""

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
    """Read a package's overlays and its upstream. `update` passes over the pinned copy."""
    overlays = load_overlays(package.overlays, package.root)
    return build_from(package, load_upstream(package, context, update), overlays)


def build_from(
    package: Package, upstream: Upstream, overlays: Overlays, generated: Path | None = None
) -> Build:
    """The Build of these parts. Raises if its spec still refers to a forbidden place.

    `generated` has the package as it was last written, if that is not in its `out`.
    """
    build = Build(package, upstream, overlays, class_names_in(generated or package.out))
    for part in upstream.parts:
        refuse_outside_references(build.corrected, part.document)
    return build


def load_overlays(names: Sequence[str], root: Path) -> Overlays:
    """Read and parse overlay files. Raises with the faults of all, if any has one."""
    if not names:
        return Overlays()
    from specfix.overlay import Action, parse_overlay

    actions: list[Action] = []
    folders = {}
    problems: list[Problem] = []
    for path, name in overlay_files(names, root):
        folders[name] = path.parent
        try:
            actions += parse_overlay(read_document(path, name))
        except SpecfixError as error:
            problems += error.problems
    if problems:
        raise SpecfixError(*problems)
    return Overlays(tuple(actions), folders)


def load_upstream(package: Package, context: Context, update: bool = False) -> Upstream:
    """The pinned copy of each source, or else the source, merged.

    This writes nothing: a command pins a fresh download once the rest has succeeded.
    """
    refuse_unfit_sources(package, context)
    return Upstream.of([load_part(each, context, update) for each in package.parts])


def refuse_unfit_sources(package: Package, context: Context) -> None:
    """Raises if a package's sources do not go together."""
    if len(package.sources) == 1:
        return
    refuse_unfit_for_sdk(package)
    access = package.access.overridden_by(context.access)
    sources = (each.open_source() for each in package.parts)
    urls = [each for each in sources if is_url(each.address)]
    has_credentials = access != access.for_strangers()
    if has_credentials and not all(urls[0].may_share_credentials(each) for each in urls[1:]):
        message = "The sources are on several servers, and the credentials can be for one only."
        raise SpecfixError.at(package.place, message, "Download the others, and name the files.")


def load_part(package: Package, context: Context, update: bool = False) -> Upstream:
    """As `load_upstream`, for one of a package's `parts`."""
    context.announce(f"Reading {without_secrets(package.sources[0])}")
    access = package.access.overridden_by(context.access)
    context = context._replace(access=access, python=context.python or package.python)
    if not package.is_pinned:
        return package.open_source().read_spec(context)
    entry = lock.entry_for(package)
    try:
        pinned = pinned_upstream(package)
    except SpecfixError:
        if not update:
            raise
        pinned = None
    if pinned and not update:
        return pinned
    # After a pin that was cut short, only a whole download finishes it.
    known = None if lock.is_pending(package) else pinned
    source = package.open_source()
    if context.hosts and is_url(source.address):
        context = context._replace(access=context.hosts.access_to_source(source.address))
    fresh = source.read_spec(context, known)
    if entry and not update and not lock.matches(entry, fresh.document):
        raise SpecfixError.at(
            fresh.document.name,
            f"The pinned copy is missing, and upstream no longer matches {lock.LOCK_NAME}.",
            "Restore the copy, or take today's with `specfix regen --update`.",
        )
    return fresh if fresh is known else replace(fresh, is_fresh=True)


def pinned_upstream(package: Package) -> Upstream | None:
    """The copy that the lock vouches for, if there is one. It never downloads."""
    entry = lock.entry_for(package)
    document = entry and lock.read_pinned(package, entry)
    if not entry or not document:
        return None
    return Upstream(document, etag=entry.etag, moved_to=entry.moved_to)


def last_pinned(package: Package, context: Context) -> Upstream | None:
    """Upstream as it was pinned last, even if the config names other sources by now.

    Local sources are read as they are. None if nothing is pinned.
    """
    entries, parts = lock.read_lock(package.root) if package.is_pinned else {}, []
    for part in package.parts:
        if not part.is_pinned:
            parts.append(load_part(part, context) if package.name in entries else None)
        elif document := (entry := entries.get(part.name)) and lock.read_pinned(part, entry):
            parts.append(Upstream(document))
        elif entry or part.name == package.name:
            return None
    return Upstream.of(found) if (found := list(filter(None, parts))) else None

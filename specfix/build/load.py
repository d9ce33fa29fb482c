"""From a package's settings to its Build. The root folder and the credentials enter here."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.build.build import Build, Overlays
from specfix.errors import Problem, SpecfixError
from specfix.files import read_document
from specfix.project import lock
from specfix.project.config import Package
from specfix.project.overlays import overlay_files
from specfix.project.owned import class_names_in
from specfix.sources.bundle import refuse_outside_references
from specfix.sources.context import Context
from specfix.sources.source import Upstream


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
    refuse_outside_references(build.corrected, upstream.document)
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
    """The pinned copy, or else the source.

    This writes nothing: a command pins a fresh download once the rest has succeeded.
    """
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
    fresh = package.open_source().read_spec(context, known)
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
    return Upstream(document, etag=entry.etag) if entry and document else None


def last_pinned(package: Package) -> Upstream | None:
    """The copy that was pinned last, even if the config names another source by now."""
    entry = lock.read_lock(package.root).get(package.name) if package.is_pinned else None
    document = entry and lock.read_pinned(package, entry)
    return Upstream(document) if document else None

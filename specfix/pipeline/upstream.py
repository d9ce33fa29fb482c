"""A package's upstream spec: where it lies, as pinned, or freshly downloaded."""

from collections.abc import Sequence
from typing import NamedTuple

from specfix.document import Document
from specfix.errors import Place, Problem, SpecfixError
from specfix.pipeline.results import Result
from specfix.project import lock
from specfix.project.config import Package
from specfix.project.files import display
from specfix.project.progress import OnProgress
from specfix.project.sources import Upstream, download_source, read_source
from specfix.project.urls import expand_source, is_url


class Obtained(NamedTuple):
    document: Document
    to_pin: Upstream | None = None


def is_pinnable(package: Package) -> bool:
    return package.is_configured and is_url(expand_source(package.source))


def obtain(package: Package, on_progress: OnProgress | None, update: bool = False) -> Obtained:
    """Nothing is written: pinning is left to the caller, once the rest has succeeded."""
    if not is_pinnable(package):
        return Obtained(read_source(package.source, package.root, package.access, on_progress))
    entry = lock.entry_for(package)
    try:
        pinned = entry and lock.read_pinned(package, entry)
    except SpecfixError:
        if not update:
            raise
        pinned = None
    if pinned and not update:
        return Obtained(pinned)
    etag = entry.etag if entry and pinned and not lock.is_pending(package) else ""
    fresh = download_source(expand_source(package.source), package.access, etag, on_progress)
    if fresh is None:
        assert pinned is not None
        return Obtained(pinned)
    if entry and not update and not lock.matches(entry, fresh.document):
        raise SpecfixError.at(
            fresh.document.name,
            f"The pinned copy is missing, and upstream no longer matches {lock.LOCK_NAME}.",
            "Restore the copy, or take today's with `specfix regen --update`.",
        )
    return Obtained(fresh.document, fresh)


def fetch(packages: Sequence[Package], on_progress: OnProgress | None) -> list[Result]:
    downloads = [(each, obtain(each, on_progress, update=True)) for each in packages]
    results = []
    for package, (document, to_pin) in downloads:
        entry = lock.entry_for(package) if is_pinnable(package) else None
        remark = f"{document.name} is local, and is used where it lies."
        if is_pinnable(package):
            path = display(lock.pin(package, to_pin)) if to_pin else document.name
            is_same = not to_pin or (entry and lock.matches(entry, document))
            remark = f"Upstream is unchanged: {path}" if is_same else f"Pinned {path}"
        results.append(Result(package.name, remarks=[remark]))
        note_doubt(results[-1], document)
    return results


def note_doubt(result: Result, document: Document) -> None:
    if document.may_be_cut:
        message = "The server sent no length, so specfix cannot tell whether this YAML is whole."
        problem = Problem(Place(document.name), message, "Check how it ends.")
        result.warn("maybe-cut-off", problem)

"""Download each package's upstream, and pin it."""

from collections.abc import Sequence

from specfix.build.load import load_upstream
from specfix.commands.result import Result
from specfix.files import display
from specfix.project import lock
from specfix.project.config import Package
from specfix.project.pinning import pin
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


def fetch(packages: Sequence[Package], context: Context) -> list[Result]:
    """Pin today's upstream of each package.

    Nothing is pinned until every download has succeeded.
    """
    downloads = [(each, load_upstream(each, context, update=True)) for each in packages]
    return [
        Result(each.name, notices=read.doubts, remarks=list(map(_pin, each.parts, read.parts)))
        for each, read in downloads
    ]


def _pin(package: Package, upstream: Upstream) -> str:
    """Gives the remark that says what happened."""
    if not package.is_pinned:
        return f"{upstream.document.name} is local, and is used where it lies."
    if not upstream.is_fresh:
        return f"Upstream is unchanged: {upstream.document.name}"
    entry = lock.entry_for(package)
    path = display(pin(package, upstream))
    is_same = entry and lock.matches(entry, upstream.document)
    return f"Upstream is unchanged: {path}" if is_same else f"Pinned {path}"

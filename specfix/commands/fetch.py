"""Download each package's upstream, and pin it."""

from collections.abc import Sequence

from specfix.commands.result import Result
from specfix.files import display
from specfix.pipeline.load import load_upstream
from specfix.project import lock
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.pinning import copy_path, pin, pin_folders
from specfix.project.turns import exclusive_project
from specfix.project.writing import batch_in
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


def fetch(config: Config, packages: Sequence[Package], context: Context) -> list[Result]:
    """Pin today's upstream of each package.

    Nothing is pinned until every download has succeeded.
    """
    upstreams = [load_upstream(package, context, update=True) for package in packages]
    folders = [folder for package in packages for folder in pin_folders(package)]
    results, fresh = [], []
    with exclusive_project(config), batch_in(*folders) as batch:
        for package, upstream in zip(packages, upstreams, strict=True):
            remarks = []
            for part, read in zip(package.parts, upstream.parts, strict=True):
                remarks.append(_remark(part, read))
                if read.is_fresh:
                    fresh.append((part, read))
            results.append(Result(package.name, notices=upstream.doubts, remarks=remarks))
        pin(batch, fresh, Inputs(packages, config))
    return results


def _remark(package: Package, upstream: Upstream) -> str:
    if not package.is_pinned:
        return f"{upstream.document.name} is local, and is used where it lies."
    if not upstream.is_fresh:
        return f"Upstream is unchanged: {upstream.document.name}"
    entry = lock.entry_for(package)
    path = display(copy_path(package, upstream))
    is_same = entry and lock.matches(entry, upstream.document)
    return f"Upstream is unchanged: {path}" if is_same else f"Pinned {path}"

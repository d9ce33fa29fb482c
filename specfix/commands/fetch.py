"""The fetch command: download each package's upstream, and pin it.

To pin is to keep a copy in the project, which the lock file records. A package has one "part" for
each of its sources. An upstream "is fresh" if it was just downloaded, and not read from that copy.
"""

from collections.abc import Sequence
from pathlib import Path

from specfix.commands.result import Result
from specfix.files import display
from specfix.pipeline.load import load_upstream
from specfix.project import lock
from specfix.project.config import Package, load_config
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.pinning import copy_path, pin, pin_folders
from specfix.project.writing import batch_in
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


def fetch(config: Path | None, names: Sequence[str], context: Context) -> list[Result]:
    """Pin today's upstream of each package, once every download has succeeded."""
    project = load_config(config)
    packages = project.select(names)
    upstreams = [load_upstream(package, context, update=True) for package in packages]

    folders = []
    for package in packages:
        folders += pin_folders(package)

    results = []
    fresh = []
    with exclusive_project(project), batch_in(*folders) as batch:
        for package, upstream in zip(packages, upstreams, strict=True):
            remarks = []
            for part, part_upstream in zip(package.parts, upstream.parts, strict=True):
                remarks.append(_remark(part, part_upstream))
                if part_upstream.is_fresh:
                    fresh.append((part, part_upstream))
            results.append(Result(package.name, notices=upstream.doubts, remarks=remarks))
        pin(batch, fresh, Inputs(packages, project))
    return results


def _remark(part: Package, upstream: Upstream) -> str:
    """Return the report's line for one source. This reads the lock, so call it before pinning."""
    if not part.is_pinned:
        return f"{upstream.document.name} is local, and is used where it lies."
    if not upstream.is_fresh:
        return f"Upstream is unchanged: {upstream.document.name}"

    entry = lock.entry_for(part)
    path = display(copy_path(part, upstream))
    if entry and lock.matches(entry, upstream.document):
        return f"Upstream is unchanged: {path}"
    return f"Pinned {path}"

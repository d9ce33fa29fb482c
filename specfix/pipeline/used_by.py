"""`--used-by`: finding the lines of programs and manifests that each change affects."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.errors import Notice, counted
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow
from specfix.project.config import Package
from specfix.uses.api_names import ApiNames
from specfix.uses.files import read_inputs
from specfix.uses.found import Found
from specfix.uses.manifests import read_manifests
from specfix.uses.matching import Matcher
from specfix.uses.programs import read_programs


class RowsWithUses(NamedTuple):
    """Changes with their uses, the files that could not be read, and a remark on those read."""

    rows: list[ChangeRow]
    notices: list[Notice]
    remark: str


def with_uses(rows: Sequence[ChangeRow], old: Build, paths: Sequence[Path]) -> RowsWithUses:
    """Give each row its uses in these files, which were written for the `old` build."""
    programs, manifests, notices = read_inputs(paths)
    uses = Found()
    read_programs(programs, ApiNames(old.plan, _modules_with_models(old.package)), uses)
    for manifest in manifests:
        read_manifests(manifest, old.plan, uses)

    matcher = Matcher(old.plan, uses)
    marked = [row._replace(uses=matcher.uses_of(row.change)) for row in rows]

    files = counted(len(programs) + len(manifests), "file")
    remark = f"--used-by read {files}, and found this API in {len(matcher.every_use) or 'none'}."
    return RowsWithUses(marked, notices, remark)


def _modules_with_models(package: Package) -> list[str]:
    """Return the top-level modules from which a program can import the package's classes."""
    if not package.has_models:
        return []
    modules = []
    if package.out.name:
        modules.append(package.out.name)
    if package.sdk_module:
        modules.append(package.sdk_module.partition(".")[0])
    return modules

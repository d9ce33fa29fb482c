"""From a comparison's rows to a verdict: which are used, which fail, and the version to release."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.diff.rules import Level
from specfix.errors import Notice, counted
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow, apply_threshold, bump_for


class Gate(NamedTuple):
    """What the command line says of the changes that count."""

    level: Level | None = None
    used_by: Sequence[Path] = ()


class Verdict(NamedTuple):
    """Some changes, judged."""

    changes: list[ChangeRow]
    bump: str
    notices: list[Notice]
    remarks: list[str]


def judge(rows: Sequence[ChangeRow], old: Build, new: Build, gate: Gate) -> Verdict:
    """Raises if what `--used-by` names cannot be read."""
    notices: list[Notice] = []
    remarks: list[str] = []
    if gate.used_by:
        rows, notices, remarks = _with_uses(rows, old, gate.used_by)
    judged, unused = apply_threshold(rows, gate.level, new.package.accepted)
    return Verdict(judged, bump_for(rows), [*notices, *unused], remarks)


def _with_uses(
    rows: Sequence[ChangeRow], old: Build, paths: Sequence[Path]
) -> tuple[list[ChangeRow], list[Notice], list[str]]:
    from specfix.uses.api_names import ApiNames
    from specfix.uses.files import read_inputs
    from specfix.uses.found import Found
    from specfix.uses.manifests import read_manifests
    from specfix.uses.matching import Matcher
    from specfix.uses.programs import read_programs

    package, found = old.package, Found()
    programs, documents, notices = read_inputs(paths)
    modules = [package.out.name, (package.sdk_module or "").partition(".")[0]]
    names = ApiNames(old.plan, list(filter(None, modules)) if package.has_models else [])
    read_programs(programs, names, found)
    for document in documents:
        read_manifests(document, old.plan, found)
    matcher = Matcher(old.plan, found)
    read, using = counted(len(programs) + len(documents), "file"), len(matcher.every_use)
    remark = f"--used-by read {read}, and found this API in {using or 'none'}."
    return [row._replace(uses=matcher.uses_of(row.change)) for row in rows], notices, [remark]

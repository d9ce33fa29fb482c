"""The review command: what the working tree does to overlays, spec and Python API."""

import tempfile
from pathlib import Path

from specfix.commands.publishing import compare_with_disk
from specfix.commands.result import Result
from specfix.errors import Notice
from specfix.pipeline.build import Build
from specfix.pipeline.changes import apply_threshold, package_change
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.generation import Generation, check_and_render
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.validation import ValidationWorker
from specfix.project.config import Package, find_config, load_config
from specfix.review.admission import admit_programs, load_admitted, load_admitted_config
from specfix.review.base import Base
from specfix.review.confinement import Confinement
from specfix.sources.context import Context

# The other warnings are about upstream, which a pull request's author cannot fix.
_WARNINGS_SHOWN = ("unknown-key", "still-binds", "sdk-unread", "group-unread")


def review(
    config: Path | None, ref: str, gate: Gate, context: Context, worker: ValidationWorker
) -> list[Result]:
    """Return a result for each current package, then one for each that only `ref` has.

    The working tree may be an untrusted pull request, so the config at the base commit `ref`
    decides what may be read and downloaded. To "admit" a file is to check it against that.
    `gate` says which changes fail the review.
    """
    # A pull request can name any module or cluster as its source, so neither may be used.
    context = context._replace(may_import=False, may_ask_cluster=False)
    config = config or find_config(Path.cwd())
    if config is None:
        # There is no config to find, and `load_config` raises the error that says so.
        config = load_config(None).path

    results = []
    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        base = Base(config.absolute(), ref, Path(scratch).resolve(), context)
        confinement = Confinement(base)
        project = load_admitted_config(config, confinement)
        admit_programs(gate.used_by, confinement)

        packages = list(project.packages.values())
        counterparts = [base.counterpart(package) for package in packages]
        for package, before in zip(packages, counterparts, strict=True):
            guarded_context = context._replace(hosts=base.hosts_for(before))
            build = load_admitted(package, before, confinement, guarded_context)
            context.announce(f"Generating {package.name}")
            generation = check_and_render(build, worker)
            context.announce(f"Comparing with {base.ref}")
            results.append(_compare_with_base(generation, before, base, gate))

    for name in sorted(base.packages.keys() - project.packages.keys()):
        results.append(_removed_package(name, ref, gate))
    return results


def _compare_with_base(
    generation: Generation, before: Package | None, base: Base, gate: Gate
) -> Result:
    """Compare one package with its counterpart `before`, which the base may lack."""
    new = generation.build
    output, staleness = compare_with_disk(generation, "specfix regen")
    old: Build | None = None
    base_notices: list[Notice] = []
    if before is not None:
        old, base_notices = base.build(before, new)

    comparison = Comparison(old or new.uncorrected, new)
    changes, remarks_on_excluded = comparison.within_package()
    verdict = judge(changes, comparison, gate)

    remarks = list(verdict.remarks)
    if old is None:
        remarks.append("The base has no such package, so this compares with plain upstream.")
    if not comparison.is_same_upstream:
        remarks.append("The upstream spec has changed too.")

    actions = []
    for row in comparison.actions:
        actions.append(row._replace(proofs=generation.proofs.get(row.result.action, ())))

    notices = [notice for notice in generation.notices if _concerns_the_author(notice)]
    return Result(
        package=new.package.name,
        title=f"compared with {base.ref}",
        actions=actions,
        changes=verdict.changes,
        output=output,
        notices=notices + staleness + base_notices + verdict.notices,
        remarks=remarks + remarks_on_excluded,
        bump=verdict.bump,
    )


def _concerns_the_author(notice: Notice) -> bool:
    return notice.severity == "error" or notice.id in _WARNINGS_SHOWN


def _removed_package(name: str, ref: str, gate: Gate) -> Result:
    changes, _ = apply_threshold([package_change("The package is gone.")], gate.level)
    return Result(name, f"compared with {ref}", actions=[], changes=changes, bump="major")

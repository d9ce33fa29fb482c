"""What the working tree, compared with a commit, does to overlays, spec and Python API."""

import tempfile
from pathlib import Path

from specfix.commands.result import Result, staleness
from specfix.errors import Notice
from specfix.pipeline.build import Build
from specfix.pipeline.changes import apply_threshold, package_change
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.generation import check_and_render
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.worker import Worker
from specfix.project.config import Package, find_config, load_config
from specfix.review.admission import admit_programs, load_admitted, load_admitted_config
from specfix.review.base import Base
from specfix.review.confinement import Confinement
from specfix.sources.context import Context

# The other warnings are about upstream, which a pull request's author cannot help.
_WARNINGS_SHOWN = ("unknown-key", "still-binds", "sdk-unread", "group-unread")


def review(config_path: Path | None, ref: str, gate: Gate, context: Context) -> list[Result]:
    """A result for each package of today's, then one for each that only the base has.

    The working tree may be a stranger's, so the base decides what is read and downloaded.
    """
    # A pull request can name any module, or any cluster, as its source.
    context = context._replace(may_import=False, may_ask_cluster=False)
    # Where there is no config, `load_config` says so.
    config_path = config_path or find_config(Path.cwd()) or load_config(None).path
    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        base = Base(config_path.absolute(), ref, Path(scratch).resolve(), context)
        confinement = Confinement(base)
        config = load_admitted_config(config_path, confinement)
        admit_programs(gate.used_by, confinement)
        pairs = [(package, base.counterpart(package)) for package in config.packages.values()]
        results = []
        for package, before in pairs:
            guarded = context._replace(hosts=base.hosts_for(before))
            now = load_admitted(package, before, confinement, guarded)
            results.append(_review(now, before, base, gate, context))
    gone, _ = apply_threshold([package_change("The package is gone.")], gate.level)
    names = sorted(base.packages.keys() - config.packages.keys())
    return results + [
        Result(name, f"compared with {ref}", [], gone, bump="major") for name in names
    ]


def _review(now: Build, before: Package | None, base: Base, gate: Gate, context: Context) -> Result:
    package = now.package
    context.announce(f"Generating {package.name}")
    generation = check_and_render(now, Worker())
    output, stale = staleness(generation, "specfix regen")
    then: Build | None = None
    doubts: list[Notice] = []
    if before is not None:
        then, doubts = base.build(before, now)
    context.announce(f"Comparing with {base.ref}")
    comparison = Comparison(then or now.uncorrected, now)
    changes, left_out = comparison.within_package()
    changes, bump, unused, remarks = judge(changes, comparison.old, now, gate)
    shown = [n for n in generation.notices if n.severity == "error" or n.id in _WARNINGS_SHOWN]
    if then is None:
        remarks.append("The base has no such package, so this compares with plain upstream.")
    if not comparison.is_same_upstream:
        remarks.append("The upstream spec has changed too.")
    return Result(
        package.name,
        f"compared with {base.ref}",
        [r._replace(proofs=generation.proofs.get(r.result.action, ())) for r in comparison.actions],
        changes,
        output=output,
        notices=[*shown, *stale, *doubts, *unused],
        remarks=[*remarks, *left_out],
        bump=bump,
    )

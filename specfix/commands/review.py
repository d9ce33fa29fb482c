"""What the working tree, compared with a commit, does to overlays, spec and Python API."""

import tempfile
from pathlib import Path

from specfix.build.base import Base
from specfix.build.changes import apply_threshold, package_change
from specfix.build.comparison import Comparison
from specfix.build.generation import check_and_render
from specfix.build.judging import Gate, judge
from specfix.build.load import load
from specfix.build.worker import Worker
from specfix.commands.result import Result, staleness
from specfix.project.config import Config, Package
from specfix.sources.context import Context

# The other warnings are about upstream, which a pull request's author cannot help.
_WARNINGS_SHOWN = ("unknown-key", "still-binds", "maybe-cut-off", "sdk-unread", "group-unread")


def review(config: Config, ref: str, gate: Gate, context: Context) -> list[Result]:
    """A result for each package of today's, then one for each that only the base has."""
    # A pull request can name any module, or any cluster, as its source.
    context = context._replace(may_import=False, may_ask_cluster=False)
    with tempfile.TemporaryDirectory(prefix="specfix-") as scratch:
        base = Base(config.path, ref, Path(scratch).resolve(), context)
        results = [_review(package, base, gate, context) for package in config.packages.values()]
    gone, _ = apply_threshold([package_change("The package is gone.")], gate.level)
    names = sorted(base.packages.keys() - config.packages.keys())
    return results + [
        Result(name, f"compared with {ref}", [], gone, bump="major") for name in names
    ]


def _review(package: Package, base: Base, gate: Gate, context: Context) -> Result:
    now = load(package, context)
    context.announce(f"Generating {package.name}")
    generation = check_and_render(now, Worker())
    output, stale = staleness(generation, "specfix regen")
    then, doubts = base.build(now)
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

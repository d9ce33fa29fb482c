"""The drift command: the pinned upstream against today's, with the overlays applied to both."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.commands.result import Result
from specfix.document import Json
from specfix.errors import Notice, SpecfixError, has_errors
from specfix.pipeline.build import Build
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.corrections import in_place_of
from specfix.pipeline.drifted_actions import drifted_actions, upstream_change_warnings
from specfix.pipeline.fault_notices import validity_notices
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import build_from, last_pinned, load_overlays, load_upstream
from specfix.pipeline.validation import validate
from specfix.project.config import Package, load_config
from specfix.project.sources import open_source
from specfix.sources.access import Access
from specfix.sources.context import Context
from specfix.sources.merging import schema_names
from specfix.sources.upstream import Upstream
from specfix.sources.urls import cluster_context
from specfix.spec.crd import as_whole_crd
from specfix.spec.dialects import CRD, crds_in


def drift(
    config: Path | None, names: Sequence[str], against: str | None, gate: Gate, context: Context
) -> list[Result]:
    """Return a result for each package. `against` names a source to use as today's upstream."""
    packages = load_config(config).select(names)
    if not against and not any(package.is_pinned for package in packages):
        message = "The source is local, so there is no upstream to ask."
        raise SpecfixError.at(packages[0].place, message, "Name a newer spec with --against.")

    results = []
    for package in packages:
        if against or package.is_pinned:
            comparison = _compare(package, against, context)
            results.append(_result(comparison, gate, against))
        else:
            results.append(Result(package.name, remarks=["Not checked: its source is local."]))
    return results


def _compare(package: Package, against: str | None, context: Context) -> Comparison:
    pinned = _pinned_upstream(package, context)
    if against:
        today = _upstream_from(against, package, pinned, context)
    else:
        today = load_upstream(package, context, update=True)

    context.announce(f"Comparing {package.name}")
    overlays = load_overlays(package.overlays, package.root)
    return Comparison(build_from(package, pinned, overlays), build_from(package, today, overlays))


def _pinned_upstream(package: Package, context: Context) -> Upstream:
    # The command line's credentials are only for today's upstream, so they are dropped here.
    context = context._replace(access=Access())
    if not package.is_pinned:
        return load_upstream(package, context)

    upstream = last_pinned(package, context)
    if upstream is None:
        message = f"Nothing is pinned for {package.name}, so there is nothing to compare with."
        raise SpecfixError.at(package.place, message, "Run `specfix fetch`, and commit the result.")
    return upstream


def _upstream_from(against: str, package: Package, pinned: Upstream, context: Context) -> Upstream:
    """Return the package's upstream with the `--against` spec in the place of its own."""
    stand_in = replace(
        package,
        sources=[against],
        root=Path.cwd(),
        access=_access_to(against, package),
        is_configured=False,
    )
    crds = _crds_to_ask_for(against, package, pinned)
    # A cluster is read in the form of the document that it is compared with: v2, v3 or CRDs.
    context = context._replace(form=crds or pinned.document.data)
    new = load_upstream(stand_in, context, update=True)
    has_several_sources = bool(pinned.merged_from)
    if not has_several_sources:
        return new
    return _replace_sources(pinned, new, schema_names(crds or new.document.data))


def _access_to(against: str, package: Package) -> Access:
    """Return the access for `against`, with credentials only if every source may share them."""
    source = open_source(against, Path.cwd())
    if all(part.open_source().may_share_credentials(source) for part in package.parts):
        return package.access
    return package.access.without_credentials()


def _replace_sources(pinned: Upstream, new: Upstream, new_schemas: set[str]) -> Upstream:
    """The `--against` spec replaces each source that shares a schema with it, or else is added."""
    parts = []
    is_placed = False
    for part in pinned.parts:
        if new_schemas.isdisjoint(schema_names(part.document.data)):
            parts.append(part)
        elif not is_placed:
            parts.append(new)
            is_placed = True

    if not is_placed:
        parts.append(new)
    return Upstream.of(parts)


def _crds_to_ask_for(against: str, package: Package, pinned: Upstream) -> list[Json]:
    """Return the CRDs to fetch from an `--against` cluster, or [] to compare whole specs.

    A cluster's spec differs from the published spec in hundreds of ways, which would bury the
    changes to the CRDs. So whole specs are compared only if the package came from a cluster too.
    """
    if not _is_cluster(against) or any(_is_cluster(source) for source in package.sources):
        return []
    return [as_whole_crd(crd) for _, crd in crds_in(pinned.document.data)]


def _is_cluster(source: str) -> bool:
    return cluster_context(source) is not None


def _result(comparison: Comparison, gate: Gate, against: str | None) -> Result:
    old = comparison.old
    new = comparison.new
    actions = drifted_actions(comparison)
    notices = new.notices() + upstream_change_warnings(actions)

    if comparison.is_same_upstream:
        # There are no changes, but `judge` also reads the paths of `--used-by`. A wrong one must
        # fail today, and not only once upstream moves.
        verdict = judge([], comparison, gate)
        remarks = ["Upstream is unchanged."]
    else:
        changes, remarks = comparison.within_package()
        verdict = judge(changes, comparison, gate)
        remarks += verdict.remarks
        notices += _faults_of_overlays(new) + verdict.notices
        corrects_installed_sdk = new.in_place
        if corrects_installed_sdk:
            if not has_errors(notices):
                notices += in_place_of(new).notices()
            remarks += _sdk_remarks(old, new)

    needs_update = has_errors(notices) or not comparison.is_same_upstream
    if against:
        remarks += _against_remarks(against, comparison, needs_update)
    return Result(
        package=new.package.name,
        title=f"{old.spec.name} to {new.spec.name}",
        actions=actions,
        changes=verdict.changes,
        notices=notices,
        remarks=remarks,
        next_command=f"specfix update {new.package.name}" if needs_update else "",
        bump=verdict.bump,
    )


def _faults_of_overlays(build: Build) -> list[Notice]:
    """Return an error at each action that makes the spec invalid. Ignore upstream's faults."""
    validity = validate(build.upstream.document.data, build.corrected)
    return validity_notices(build, validity._replace(inherited=[]))


def _sdk_remarks(old: Build, new: Build) -> list[str]:
    remarks = []
    if old.sdk.version != new.sdk.version:
        remarks.append(f"The SDK was {old.sdk.version}, and is now {new.sdk.version}.")

    retired = in_place_of(old).retired_by(new.upstream.spec, new.sdk)
    for action in old.overlays.actions:
        if action in retired and not action.is_builtin:
            remarks.append(
                f"The SDK no longer needs {action.subject} ({action.place}). It can be retired."
            )
    return remarks


def _against_remarks(against: str, comparison: Comparison, needs_update: bool) -> list[str]:
    """Return remarks on what was compared, and on what to do before running `update`."""
    package = comparison.new.package
    remarks = []
    if _crds_to_ask_for(against, package, comparison.old.upstream):
        if comparison.old.spec.dialect != CRD:
            remarks.append("Only the CRDs were compared with the cluster's.")
        if needs_update:
            remarks.append("Save the cluster's first: `kubectl get crd NAME -o yaml`.")
    elif needs_update and against not in package.sources:
        remarks.append(f"Make {comparison.new.spec.name} the package's `source` first.")
    return remarks

"""The pinned upstream against today's, with the overlays replayed on both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from specfix.commands.result import Result
from specfix.diff.compare import compare_specs
from specfix.document import ABSENT, Json, Location
from specfix.errors import Notice, Problem, SpecfixError, has_errors
from specfix.overlay import ActionResult
from specfix.pipeline.actions import ActionRow
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import build_from, last_pinned, load_overlays, load_upstream
from specfix.pipeline.validation import validate
from specfix.pipeline.validity import validity_notices
from specfix.project.config import Package
from specfix.project.sources import open_source
from specfix.sdk.in_place import InPlace
from specfix.sources.access import Access
from specfix.sources.context import Context
from specfix.sources.merging import schema_names
from specfix.sources.upstream import Upstream
from specfix.sources.urls import cluster_context
from specfix.spec.crd import as_whole_crd
from specfix.spec.dialects import CRD, NAME_MAPS, crds_in


def drift(
    packages: Sequence[Package], against: str | None, gate: Gate, context: Context
) -> list[Result]:
    """A result for each package. `against` names a source to use in the place of its own."""
    if not against and not any(package.is_pinned for package in packages):
        message = "The source is local, so there is no upstream to ask."
        raise SpecfixError.at(packages[0].place, message, "Name a newer spec with --against.")
    return [
        _report(_compare(package, against, context), gate, against)
        if against or package.is_pinned
        else Result(package.name, remarks=["Not checked: its source is local."])
        for package in packages
    ]


def _compare(package: Package, against: str | None, context: Context) -> Comparison:
    pinned = _pinned(package, context)
    if against:
        today = _with_source(package, pinned, against, context)
    else:
        today = load_upstream(package, context, update=True)
    context.announce(f"Comparing {package.name}")
    overlays = load_overlays(package.overlays, package.root)
    return Comparison(build_from(package, pinned, overlays), build_from(package, today, overlays))


def _pinned(package: Package, context: Context) -> Upstream:
    # The command line's credentials are for what is downloaded today.
    context = context._replace(access=Access())
    if not package.is_pinned:
        return load_upstream(package, context)
    if upstream := last_pinned(package, context):
        return upstream
    message = f"Nothing is pinned for {package.name}, so there is nothing to compare with."
    raise SpecfixError.at(package.place, message, "Run `specfix fetch`, and commit the result.")


def _with_source(package: Package, pinned: Upstream, against: str, context: Context) -> Upstream:
    """Upstream from another source, which gets the package's credentials only if it may."""
    source, own = open_source(against, Path.cwd()), [each.open_source() for each in package.parts]
    may_share = all(each.may_share_credentials(source) for each in own)
    access = package.access if may_share else package.access.for_strangers()
    other = replace(package, sources=[against], root=Path.cwd(), access=access, is_configured=False)
    crds = _crds_to_ask_for(package, pinned, against)
    new = load_upstream(other, context._replace(form=crds or pinned.document.data), update=True)
    if not pinned.merged_from:
        return new
    # Of several sources, it takes the place of those that it has a schema of.
    names = schema_names(crds or new.document.data)
    parts = [p if names.isdisjoint(schema_names(p.document.data)) else new for p in pinned.parts]
    return Upstream.of(list({id(each): each for each in (*parts, new)}.values()))


def _crds_to_ask_for(package: Package, pinned: Upstream, against: str | None) -> list[Json]:
    """Against a cluster, only a package's CRDs are compared, unless it came from a cluster.

    A served spec differs from the published one in hundreds of ways, which would bury them.
    """
    is_from_cluster = any(cluster_context(each) is not None for each in package.sources)
    if is_from_cluster or cluster_context(against or "") is None:
        return []
    return [as_whole_crd(crd) for _, crd in crds_in(pinned.document.data)]


def _report(comparison: Comparison, gate: Gate, against: str | None) -> Result:
    old, new, package = comparison.old, comparison.new, comparison.new.package
    actions = _action_rows(comparison)
    notices = [*new.notices(), *_change_warnings(actions)]
    if comparison.is_same_upstream:
        # A path that is wrong must fail today, and not only once upstream moves.
        changes, bump, *_ = judge([], old, new, gate)
        remarks = ["Upstream is unchanged."]
    else:
        changes, remarks = comparison.within_package()
        changes, bump, unused, of_uses = judge(changes, old, new, gate)
        remarks += of_uses
        validity = validate(new.upstream.document.data, new.corrected)
        notices += [*validity_notices(new, validity._replace(inherited=[])), *unused]
        if old.in_place and new.in_place:
            notices += [] if has_errors(notices) else new.in_place.notices()
            remarks += _sdk_remarks(old.in_place, new.in_place)
    has_news = has_errors(notices) or not comparison.is_same_upstream
    if _crds_to_ask_for(package, old.upstream, against):
        if old.spec.dialect != CRD:
            remarks.append("Only the CRDs were compared with the cluster's.")
        remarks += ["Save the cluster's first: `kubectl get crd NAME -o yaml`."] * has_news
    elif has_news and against and against not in package.sources:
        remarks.append(f"Make {new.spec.name} the package's `source` first.")
    return Result(
        package.name,
        f"{old.spec.name} to {new.spec.name}",
        actions,
        changes,
        notices=notices,
        remarks=remarks,
        next_command=f"specfix update {package.name}" if has_news else "",
        bump=bump,
    )


def _sdk_remarks(old: InPlace, new: InPlace) -> list[str]:
    retired = [each for each in old.retired_by(new) if not each.is_builtin]
    versions = old.sdk.version, new.sdk.version
    upgrade = "The SDK was {}, and is now {}.".format(*versions)
    return [upgrade] * (versions[0] != versions[1]) + [
        f"The SDK no longer needs {action.subject} ({action.place}). It can be retired."
        for action in old.build.overlays.actions
        if action in retired
    ]


def _action_rows(comparison: Comparison) -> list[ActionRow]:
    """The actions, flagged where upstream changed beneath them. A new outcome fails the run."""
    moved = [] if comparison.is_same_upstream else _changed_locations(comparison)
    return [
        row._replace(
            upstream_changed=any(_overlap(a, b) for a in _written_for(before) for b in moved),
            is_failure=row.has_new_outcome,
        )
        for row, before in zip(comparison.actions, comparison.old.outcomes, strict=True)
    ]


def _change_warnings(rows: Sequence[ActionRow]) -> Iterator[Notice]:
    for row in rows:
        if row.upstream_changed and not row.has_new_outcome:
            action = row.result.action
            message = f"Upstream has changed {action.subject} beneath this action."
            problem = Problem(action.place, message, "Check that it is still right.")
            yield problem.as_warning("upstream-changed")


def _changed_locations(comparison: Comparison) -> list[Location]:
    """The places in the pinned spec that today's differs in, other than in its prose."""
    moved = []
    for change in compare_specs(comparison.old.upstream.spec, comparison.new.upstream.spec):
        site = change.site
        if site.keys == ("required",) and site.item is not ABSENT:
            moved.append((*site.old, "properties", site.item))
        elif change.id != "description-changed":
            moved.append((*site.old, *site.keys[:1]))
    return moved


def _written_for(result: ActionResult) -> set[Location]:
    """The properties, or other objects, that an action was written for."""
    places = set()
    for at, item in result.edits:
        if at[-1:] == ("required",) and isinstance(item, str):
            places.add((*at[:-1], "properties", item))
        else:
            places.add(at if len(at) < 2 or at[-2] in NAME_MAPS else at[:-1])
    return places


def _overlap(one: Location, other: Location) -> bool:
    return one[: len(other)] == other[: len(one)]

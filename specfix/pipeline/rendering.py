"""From a build to the files of its package, with the reason for each correction.

A "reason" is the description of the action that made the correction.
"""

from collections import defaultdict
from functools import partial
from pathlib import PurePosixPath

from specfix.codegen.plan import Plan
from specfix.codegen.render import ChangeEntry, render_classes, render_package
from specfix.codegen.render_api import render_api
from specfix.codegen.templating import Templates
from specfix.document import Location, dump, syntax_for
from specfix.errors import shorten
from specfix.escaping import markdown_code, markdown_link, markdown_text
from specfix.overlay import Action
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.corrections import Corrections, corrections_of
from specfix.pipeline.package_size import refuse_oversized_package
from specfix.pipeline.worker import Worker
from specfix.project.owned import with_owned_list
from specfix.sdk.in_place import InPlace
from specfix.sdk.render import render_corrections
from specfix.sources.merging import as_openapi

_MAX_REASON = 2_000
"""A reason is repeated at each field that its action changes. CHANGES.md has it whole."""
_CLASSES_WORTH_A_FORK = 250


def package_files(build: Build, corrections: Corrections | None = None) -> dict[str, bytes]:
    """Return the content of each file of the package, by name.

    A caller that has the build's `corrections` already can pass them, which saves time.
    """
    rows, in_place = corrections or corrections_of(build)
    package = build.package
    if package.include:
        rows = [row for row in rows if row.change.subject.schema in build.plan.schemas]
    entries = _change_entries(build, rows)

    if in_place:
        reasons = _reasons_by_correction(in_place)
        files = render_corrections(
            in_place.sdk, in_place.corrections, reasons, entries, package.templates
        )
    else:
        refuse_oversized_package(build.plan)
        templates = Templates(package.templates)
        modules = _render_modules(build.plan, _reasons_by_location(rows), templates)
        files = render_package(build.plan, modules, entries, templates)
    return with_owned_list(files)


def patched_spec(build: Build) -> bytes:
    """Return the content for the config's `patched-spec`, which is empty if it names none."""
    path = build.package.patched_spec
    if path is None:
        return b""
    syntax = syntax_for(path, build.upstream.document.syntax)
    return dump(as_openapi(build.spec), syntax).encode()


def _render_modules(
    plan: Plan, reasons: dict[Location, list[str]], templates: Templates
) -> dict[str, str]:
    """Render the classes and the client. A second core takes half the work of a large package."""
    # This process also renders the client, where a method is about as much work as a class. So the
    # shares are equal if own_count + len(methods) == len(classes) - own_count.
    own_count = max(len(plan.classes) - len(plan.methods), 0) // 2
    own_classes = plan.classes[:own_count]
    other_classes = plan.classes[own_count:]

    render_others = partial(render_classes, plan, other_classes, reasons, templates)
    is_large = len(other_classes) >= _CLASSES_WORTH_A_FORK
    with Worker(render_others, is_worthwhile=is_large) as worker:
        worker.begin()
        modules = {}
        if plan.has_api:
            modules.update(render_api(plan, templates))
        modules.update(render_classes(plan, own_classes, reasons, templates))
        modules.update(worker.result())
    return modules


def _reasons_by_location(rows: list[ChangeRow]) -> dict[Location, list[str]]:
    """Return the reasons for the docstring of each schema and property that is corrected."""
    reasons: defaultdict[Location, list[str]] = defaultdict(list)
    for row in rows:
        if row.action:
            reason = _reason_of(row.action, otherwise=row.change.detail)
            reasons[row.change.subject.anchor].append(reason)
    return {location: list(dict.fromkeys(texts)) for location, texts in reasons.items()}


def _reasons_by_correction(in_place: InPlace) -> dict[tuple[str, str], str]:
    """Return the reason for each correction to an SDK, by schema and property."""
    reasons = {}
    for correction in in_place.corrections:
        # Its `origin` is the schema that the overlay changed, and its `key` is the property.
        actions = in_place.actions_on(correction.origin, correction.key)
        texts = [_reason_of(action, otherwise="") for action in actions]
        reasons[correction.origin, correction.key] = " ".join(dict.fromkeys(texts)).strip()
    return reasons


def _reason_of(action: Action, otherwise: str) -> str:
    """Return an action's description on one line, followed by its link."""
    # Cutting a huge description first saves time. The margin is for spaces that then collapse.
    words = action.description[: 2 * _MAX_REASON].split()
    reason = shorten(" ".join(words), _MAX_REASON) or otherwise
    if action.link:
        return f"{reason} See {action.link}"
    return reason


def _change_entries(build: Build, rows: list[ChangeRow]) -> list[ChangeEntry]:
    """Return the sections of CHANGES.md: one for each action, with the changes that it made."""
    lines: defaultdict[Action, list[str]] = defaultdict(list)
    for row in rows:
        if row.action:
            lines[row.action].append(_change_line(row))

    # An action without a change of its own is listed too, so that its reason is not lost. With
    # `include` it is not, since its changes may be to something that the package leaves out.
    actions = build.applied_actions
    if not build.package.include:
        listed = {action.description for action in lines}
        for action in actions:
            if action.description and action.description not in listed:
                listed.add(action.description)
                lines[action] = ["It has no change of its own: a later action may build on it."]

    entries = []
    for action in actions:
        if action in lines:
            entries.append(_change_entry(action, lines[action]))
    return entries


def _change_line(row: ChangeRow) -> str:
    subject = markdown_code(str(row.change.subject))
    if row.python:
        subject += f" ({markdown_code(row.python)})"
    return f"{subject}: {markdown_text(row.change.detail)} Level: {row.level}."


def _change_entry(action: Action, lines: list[str]) -> ChangeEntry:
    origin = action.overlay.name
    if not action.is_builtin:
        # The folder in an overlay's name depends on where specfix is run.
        origin = PurePosixPath(origin).name
    return ChangeEntry(
        title=markdown_text(action.subject),
        reason=markdown_text(action.description),
        origin=markdown_code(origin),
        link=markdown_link(action.link) if action.link else "",
        changes=lines,
    )

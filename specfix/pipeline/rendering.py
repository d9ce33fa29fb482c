"""A build's files, with each action's reason in the docstrings and in CHANGES.md."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from specfix.codegen.render import ChangeEntry, render_classes, render_package
from specfix.codegen.render_api import render_api
from specfix.codegen.templating import Templates
from specfix.document import Location
from specfix.errors import shorten
from specfix.escaping import markdown_code, markdown_link, markdown_text
from specfix.pipeline.aside import aside
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.vastness import refuse_vast_package
from specfix.project.owned import with_owned_list

if TYPE_CHECKING:
    from specfix.overlay import Action
    from specfix.pipeline.build import Build
    from specfix.sdk.in_place import InPlace

_MAX_REASON = 2_000
_WORTH_A_CORE = 250
"""So many classes take longer to render than a fork takes."""


def package_files(build: Build) -> dict[str, bytes]:
    """The content of each file of the package, by name."""
    package, plan = build.package, build.plan
    rows = [
        row
        for row in build.corrections
        if not package.include or row.change.subject.schema in plan.schemas
    ]
    applied = [each.action for each in build.outcomes if each.outcome == "applied"]
    entries = _entries(rows, applied, lists_every_reason=not package.include)
    if build.in_place:
        return with_owned_list(_correction_files(build.in_place, entries))
    refuse_vast_package(plan)
    templates = Templates(package.templates)
    # This process also renders the client, where a method is about as much work as a class.
    share = max(len(plan.classes) - len(plan.methods), 0) // 2
    own, others = plan.classes[:share], plan.classes[share:]
    render = partial(render_classes, plan, reasons=_reasons(rows), templates=templates)
    with aside(partial(render, others), len(others) >= _WORTH_A_CORE) as other_files:
        client_files = render_api(plan, templates) if plan.has_api else {}
        rendered = client_files | render(own) | other_files()
    return with_owned_list(render_package(plan, rendered, entries, templates))


def _correction_files(in_place: InPlace, entries: list[ChangeEntry]) -> dict[str, str]:
    from specfix.sdk.render import render_corrections

    reasons = {}
    for _, key, _, origin in in_place.corrections:
        told = (_reason_of(action, "") for action in in_place.actions_on(origin, key))
        reasons[origin, key] = " ".join(dict.fromkeys(told)).strip()
    templates = in_place.build.package.templates
    return render_corrections(in_place.sdk, in_place.corrections, reasons, entries, templates)


def _reason_of(action: Action, otherwise: str) -> str:
    # It is repeated at each field that the action changes. CHANGES.md has it whole.
    words = action.description[: 2 * _MAX_REASON].split()
    reason = shorten(" ".join(words), _MAX_REASON) or otherwise
    return f"{reason} See {action.link}" if action.link else reason


def _reasons(rows: list[ChangeRow]) -> dict[Location, list[str]]:
    reasons: defaultdict[Location, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.action:
            reasons[row.change.subject.anchor][_reason_of(row.action, row.change.detail)] = None
    return {location: list(texts) for location, texts in reasons.items()}


def _entries(
    rows: list[ChangeRow], actions: list[Action], lists_every_reason: bool
) -> list[ChangeEntry]:
    lines: defaultdict[Action | None, list[str]] = defaultdict(list)
    for row in rows:
        python = f" ({markdown_code(row.python)})" if row.python else ""
        subject, detail = markdown_code(str(row.change.subject)), markdown_text(row.change.detail)
        lines[row.action].append(f"{subject}{python}: {detail} Level: {row.level}.")
    told = {"", *(action.description for action in lines if action)}
    for action in actions if lists_every_reason else ():
        if action.description not in told:
            told.add(action.description)
            lines[action].append("It has no change of its own: a later action may build on it.")
    return [
        ChangeEntry(
            title=markdown_text(action.subject),
            reason=markdown_text(action.description),
            origin=markdown_code(_origin(action)),
            link=action.link and markdown_link(action.link),
            changes=lines[action],
        )
        for action in actions
        if action in lines
    ]


def _origin(action: Action) -> str:
    """Without its folder, which depends on where specfix is run."""
    name = action.overlay.name
    return name if action.is_builtin else PurePosixPath(name).name

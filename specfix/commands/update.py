"""The update command: take today's upstream. It writes nothing until every package is computed."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from specfix.commands.notes import Notes, refuse_as_notes, write_notes
from specfix.commands.publishing import (
    output_folders,
    pin_if_fresh,
    refuse_bad_settings,
    write_package,
)
from specfix.commands.result import Result
from specfix.errors import counted
from specfix.files import decompress_within_limit, identity, stored_bytes
from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.generation import Generation, check_and_render
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import last_pinned, load
from specfix.pipeline.refreshing import is_as_read, refreshed
from specfix.pipeline.retiring import Retirement, TrimmedOverlay, plan_retirement
from specfix.pipeline.validation import ValidationWorker
from specfix.project.additions import with_line_ends_of
from specfix.project.config import Config, Package, load_config
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.overlays import overlay_files
from specfix.project.writing import Batch, batch_in, changed_meanwhile, folders_of
from specfix.sources.context import Context


def update(
    config: Path | None,
    names: Sequence[str],
    notes: Notes | None,
    context: Context,
    worker: ValidationWorker,
) -> list[Result]:
    """Pin, delete redundant actions and regenerate. If an action is broken, change nothing.

    To pin is to keep a copy of today's upstream. An action is redundant if upstream already says
    what it says, and broken if it can no longer be applied. A `Retirement` is the plan for
    deleting the redundant ones.
    """
    project = load_config(config)
    config_as_read = stored_bytes(project.path)
    packages = project.select(names)
    inputs = Inputs(packages, project)
    for package in packages:
        refuse_bad_settings(package, inputs)
    if notes:
        refuse_as_notes(notes.path, inputs)

    builds = [load(package, context, update=True) for package in packages]
    others = [load(package, context) for package in _sharing_overlays_with(packages, project)]
    with exclusive_project(project):
        # A package that was added meanwhile may need an action that the others no longer do.
        if stored_bytes(project.path) != config_as_read:
            raise changed_meanwhile(project.path)

        context.announce("Generating and comparing")
        builds = [refreshed(build, context) for build in builds]
        others = [refreshed(build, context) for build in others]
        retirement = plan_retirement(builds, others)
        generations = [check_and_render(retirement.applied_to(build), worker) for build in builds]
        if not all(generation.is_sound for generation in generations):
            # Nothing will be deleted, so check again with all the actions. The messages then
            # have the line numbers of the files on the disk.
            return [_unchanged_result(check_and_render(build, worker)) for build in builds]

        results = []
        for build, generation in zip(builds, generations, strict=True):
            results.append(_result(build, generation, retirement, context))
        return _write(builds, generations, results, retirement, notes, inputs)


def _sharing_overlays_with(updated: list[Package], project: Config) -> list[Package]:
    """Return the project's other packages that use an overlay of one that is updated."""
    files = set()
    for package in updated:
        files |= _overlays_of(package)

    sharing = []
    for package in project.packages.values():
        if package not in updated and files & _overlays_of(package):
            sharing.append(package)
    return sharing


def _overlays_of(package: Package) -> set[Hashable]:
    return {identity(file.path) for file in overlay_files(package.overlays, package.root)}


def _unchanged_result(generation: Generation) -> Result:
    return Result(
        package=generation.build.package.name,
        actions=generation.actions,
        notices=generation.notices,
        remarks=["Nothing was changed."],
    )


def _result(
    today: Build, generation: Generation, retirement: Retirement, context: Context
) -> Result:
    """Compare a package with its pinned copy.

    `today` is the build from today's upstream, before its redundant actions are deleted.
    """
    pinned = last_pinned(today.package, context)
    old = replace(today, upstream=pinned) if pinned else today
    comparison = Comparison(old, today)

    rows: list[ChangeRow] = []
    remarks: list[str] = []
    if pinned is None:
        remarks.append("There is no pinned copy to compare with, so the changes are unknown.")
    elif not comparison.is_same_upstream:
        rows, remarks = comparison.within_package()

    for action in retirement.undeletable:
        if action in today.overlays.actions:
            remarks.append(
                f"Delete {action.subject} ({action.place}) by hand: it is redundant,"
                " but its file has anchors or a list in brackets."
            )

    actions = []
    for row in comparison.actions:
        if retirement.deletes(row.result.action):
            row = row._replace(edit="removed")
        actions.append(row)

    result = Result(
        package=today.package.name,
        title=today.upstream.document.name,
        actions=actions,
        notices=generation.notices,
        remarks=remarks,
    )
    if pinned is None:
        return result
    verdict = judge(rows, comparison, Gate())
    return replace(result, changes=verdict.changes, bump=verdict.bump)


def _write(
    builds: list[Build],
    generations: list[Generation],
    results: list[Result],
    retirement: Retirement,
    notes: Notes | None,
    inputs: Inputs,
) -> list[Result]:
    """Write all that the update changes. Return the results, with remarks on what was written."""
    edited_files = [overlay.path for overlay in retirement.overlays.values()]
    if notes:
        edited_files.append(notes.path)
    folders = output_folders([build.package for build in builds])

    # In this order, a run that is killed leaves what the next one needs: the notes are written
    # while the old pinned copy is there to compare with, and an action is deleted only after
    # the copy that needed it has been replaced.
    notes_remarks = []
    with batch_in(*folders, *folders_of(*edited_files)) as batch:
        if notes:
            notes_remarks.append(write_notes(batch, notes, results))
        outputs = [write_package(batch, generation, inputs) for generation in generations]
        remarks_by_build = pin_if_fresh(batch, builds, inputs)
        overlay_remarks = _write_overlays(batch, retirement, builds)

    # What concerns the whole project is said at the end of the report.
    remarks_by_build[-1] += overlay_remarks + notes_remarks
    completed = []
    for result, output, remarks in zip(results, outputs, remarks_by_build, strict=True):
        completed.append(replace(result, output=output, remarks=[*result.remarks, *remarks]))
    return completed


def _write_overlays(batch: Batch, retirement: Retirement, builds: list[Build]) -> list[str]:
    """Delete the redundant actions. Return a remark for each file."""
    # Two packages may know one file by two names.
    names_by_file = {}
    for name, overlay in retirement.overlays.items():
        names_by_file[identity(overlay.path)] = name

    remarks = []
    for name in names_by_file.values():
        overlay = retirement.overlays[name]
        _write_overlay(batch, name, overlay, builds)
        remarks.append(f"Deleted {counted(len(overlay.deleted), 'redundant action')} from {name}.")
    return remarks


def _write_overlay(batch: Batch, name: str, overlay: TrimmedOverlay, builds: list[Build]) -> None:
    stored = stored_bytes(overlay.path)
    content = decompress_within_limit(stored or b"", name)
    for build in builds:
        uses_overlay = name in build.overlays.folders
        if uses_overlay and not is_as_read(build, name, content):
            raise changed_meanwhile(overlay.path)

    text = with_line_ends_of(content, overlay.document.text)
    batch.edit(overlay.path, stored, text.encode())

"""Take today's upstream in one step. Nothing is written until every package has been computed."""

import codecs
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.commands.publishing import (
    output_folders,
    pin_if_fresh,
    refuse_bad_settings,
    write_package,
)
from specfix.commands.result import Result
from specfix.errors import SpecfixError, counted
from specfix.files import (
    decompress_within_limit,
    display,
    identity,
    is_data_file,
    is_stream,
    real_path,
    stored_bytes,
)
from specfix.pipeline.build import Build
from specfix.pipeline.comparison import Comparison
from specfix.pipeline.generation import Generation, check_and_render
from specfix.pipeline.judging import Gate, judge
from specfix.pipeline.load import last_pinned, load
from specfix.pipeline.refreshing import is_as_read, refreshed
from specfix.pipeline.retiring import Retirement, retirement
from specfix.pipeline.worker import Worker
from specfix.project.additions import with_line_ends_of
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.overlays import overlay_files
from specfix.project.turns import exclusive_project
from specfix.project.writing import Batch, batch_in, changed_meanwhile, folders_of
from specfix.sources.context import Context


class Notes(NamedTuple):
    """Where the release notes go, and how they are worded."""

    path: Path
    text_for: Callable[[Sequence[Result]], str]


def update(
    config: Config, chosen: Sequence[Package], notes: Notes | None, context: Context, worker: Worker
) -> list[Result]:
    """Pin, delete redundant actions and regenerate. If an action is broken, change nothing."""
    inputs = Inputs(chosen, config)
    for package in chosen:
        refuse_bad_settings(package, inputs)
    if notes:
        _refuse_as_notes(notes.path, inputs)
    settings = stored_bytes(config.path)
    builds = [load(package, context, update=True) for package in chosen]
    sharing = _sharing_overlays(config, builds, context)
    with exclusive_project(config):
        # A package that was added meanwhile may need an action that the others no longer do.
        if stored_bytes(config.path) != settings:
            raise changed_meanwhile(config.path)
        context.announce("Generating and comparing")
        builds = [refreshed(build, context) for build in builds]
        retired = retirement(builds, [refreshed(build, context) for build in sharing])
        generations = [check_and_render(retired.applied_to(build), worker) for build in builds]
        if not all(generation.is_sound for generation in generations):
            # Messages must name the lines that the files have now.
            return [_refusal(check_and_render(build, worker)) for build in builds]
        results = [
            _result(build, generation, retired, context)
            for build, generation in zip(builds, generations, strict=True)
        ]
        edited = [*retired.paths.values(), *([notes.path] if notes else [])]
        # In this order, a run that is killed leaves what the next one needs: the notes are written
        # while the old pin is there, and an action is deleted only once its pin is gone.
        with batch_in(*output_folders(chosen), *folders_of(*edited)) as batch:
            written = [_write_notes(batch, notes, results)] if notes else []
            outputs = [write_package(batch, generation, inputs) for generation in generations]
            pins = pin_if_fresh(batch, builds, inputs)
            # Two packages may know one file by two names.
            names = {identity(path): name for name, path in retired.paths.items()}
            edits = [_write_overlay(batch, name, retired, builds) for name in names.values()]
    pins[-1] += [*edits, *written]
    return [
        replace(result, output=output, remarks=[*result.remarks, *remarks])
        for result, output, remarks in zip(results, outputs, pins, strict=True)
    ]


def _refuse_as_notes(path: Path, inputs: Inputs) -> None:
    inputs.refuse_as_output(path, "--notes")
    for spelling in (path, real_path(path)):
        if is_data_file(spelling) or spelling.suffix in (".toml", ".lock", ".py"):
            message = "Release notes are Markdown, and this may be a file that the project needs."
            raise SpecfixError.at(display(path), message, "Name another, such as NOTES.md.")


def _sharing_overlays(config: Config, builds: list[Build], context: Context) -> list[Build]:
    """The packages that are not updated, if they use a file of one that is."""
    updated = [build.package for build in builds]
    files = set()
    for package in updated:
        files |= _overlays_of(package)
    return [
        load(package, context)
        for package in config.packages.values()
        if package not in updated and files & _overlays_of(package)
    ]


def _overlays_of(package: Package) -> set[Hashable]:
    return {identity(file.path) for file in overlay_files(package.overlays, package.root)}


def _refusal(generation: Generation) -> Result:
    name, remarks = generation.build.package.name, ["Nothing was changed."]
    return Result(name, actions=generation.actions, notices=generation.notices, remarks=remarks)


def _result(today: Build, generation: Generation, retired: Retirement, context: Context) -> Result:
    package = today.package
    pinned = last_pinned(package, context)
    old = replace(today, upstream=pinned) if pinned else today
    comparison = Comparison(old, today)
    rows, remarks = ([], []) if comparison.is_same_upstream else comparison.within_package()
    verdict = judge(rows, old, today, Gate())
    if pinned is None:
        remarks.append("There is no pinned copy to compare with, so the changes are unknown.")
    remarks += (
        f"Delete {each.subject} ({each.place}) by hand: it is redundant,"
        " but its file has anchors or a list in brackets."
        for each in retired.stuck
        if each in today.overlays.actions
    )
    actions = [
        row._replace(edit="removed") if retired.takes(row.result.action) else row
        for row in comparison.actions
    ]
    return Result(
        package.name,
        today.upstream.document.name,
        actions,
        verdict.changes if pinned else None,
        notices=generation.notices,
        remarks=remarks,
        bump=verdict.bump if pinned else None,
    )


def _write_notes(batch: Batch, notes: Notes, results: Sequence[Result]) -> str:
    """Put the notes above what the file has. Gives a remark."""
    name = display(notes.path)
    stored = None if is_stream(notes.path) else stored_bytes(notes.path)
    if stored is not None and not any(result.changes for result in results):
        return f"Left {name} as it was, since there is no change to tell of."
    history = stored or b""
    if b"\0" in history:
        raise SpecfixError.at(name, "This is not UTF-8 text.", "Name another, such as NOTES.md.")
    mark = codecs.BOM_UTF8 if history.startswith(codecs.BOM_UTF8) else b""
    history = history.removeprefix(mark)
    text = notes.text_for(results)
    new = with_line_ends_of(history, text).encode()
    # A run that was killed before it pinned has written the same notes already.
    if not history.startswith(new):
        gap = with_line_ends_of(history, "\n").encode() if history else b""
        batch.edit(notes.path, stored, mark + new + gap + history)
    return f"Wrote the release notes to {name}."


def _write_overlay(batch: Batch, name: str, retired: Retirement, builds: list[Build]) -> str:
    path = retired.paths[name]
    stored = stored_bytes(path)
    content = decompress_within_limit(stored or b"", name)
    for build in builds:
        if name in build.overlays.folders and not is_as_read(build, name, content):
            raise changed_meanwhile(path)
    batch.edit(path, stored, with_line_ends_of(content, retired.overlays[name].text).encode())
    return f"Deleted {counted(len(retired.indexes[name]), 'redundant action')} from {name}."

"""Take today's upstream in one step. Nothing is written until every package has been computed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specfix.build.build import Build
from specfix.build.comparison import Comparison
from specfix.build.generation import Generation, check_and_render
from specfix.build.judging import Gate, judge
from specfix.build.load import last_pinned, load
from specfix.build.retiring import Retirement, retirement
from specfix.build.worker import Worker
from specfix.commands.publishing import (
    pin_if_fresh,
    refuse_bad_settings,
    refuse_losses,
    write_package,
)
from specfix.commands.result import Result
from specfix.errors import SpecfixError, counted
from specfix.files import display, is_data_file, read_bytes
from specfix.project.additions import with_line_ends_of
from specfix.project.config import Config, Package
from specfix.project.overlays import overlay_files
from specfix.project.writing import write_whole
from specfix.sources.context import Context


class Notes(NamedTuple):
    """Where the release notes go, and how they are worded."""

    path: Path
    text_for: Callable[[Sequence[Result]], str]


def update(
    config: Config, chosen: Sequence[Package], notes: Notes | None, context: Context, worker: Worker
) -> list[Result]:
    """Pin, delete redundant actions and regenerate. If an action is broken, change nothing."""
    for package in chosen:
        refuse_bad_settings(package, list(config.packages.values()))
    if notes:
        _refuse_as_notes(notes.path, config)
    builds = [load(each, context, update=True) for each in chosen]
    context.announce("Generating and comparing")
    retired = retirement(builds, _sharing_overlays(config, builds, context))
    generations = [check_and_render(retired.applied_to(each), worker) for each in builds]
    if not all(each.is_sound for each in generations):
        # Messages must name the lines that the files have now.
        return [_refusal(check_and_render(each, worker)) for each in builds]
    for generation in generations:
        refuse_losses(generation)
    results = [_result(b, g, retired, context) for b, g in zip(builds, generations, strict=True)]
    # In this order, a run that is killed leaves what the next one needs: the notes are written
    # while the old pin is there, and an action is deleted only once its pin is gone.
    written = _write_notes(notes, results) if notes else []
    outputs = [write_package(each) for each in generations]
    pins = [pin_if_fresh(each) for each in builds]
    edits = [_write_overlay(name, retired) for name in retired.overlays]
    pins[-1] += [*edits, *written]
    return [
        replace(result, output=output, remarks=[*result.remarks, *remarks])
        for result, output, remarks in zip(results, outputs, pins, strict=True)
    ]


def _refuse_as_notes(path: Path, config: Config) -> None:
    is_generated = any(
        path.resolve().is_relative_to(p.out.resolve()) for p in config.packages.values()
    )
    if is_generated or is_data_file(path) or path.suffix in (".toml", ".lock", ".py"):
        message = "Release notes are Markdown, and this may be a file that the project needs."
        raise SpecfixError.at(display(path), message, "Name another, such as NOTES.md.")


def _sharing_overlays(config: Config, builds: list[Build], context: Context) -> list[Build]:
    """The packages that are not updated, if they use a file of one that is."""
    names, updated = {n for b in builds for n in b.overlays.folders}, [b.package for b in builds]
    return [
        load(package, context)
        for package in config.packages.values()
        if package not in updated
        and any(each.name in names for each in overlay_files(package.overlays, package.root))
    ]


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


def _write_notes(notes: Notes, results: Sequence[Result]) -> list[str]:
    if notes.path.is_file() and not any(each.changes for each in results):
        return [f"Left {display(notes.path)} as it was, since there is no change to tell of."]
    write_whole(notes.path, notes.text_for(results).encode())
    return [f"Wrote the release notes to {display(notes.path)}."]


def _write_overlay(name: str, retired: Retirement) -> str:
    path = retired.paths[name]
    write_whole(path, with_line_ends_of(read_bytes(path), retired.overlays[name].text).encode())
    return f"Deleted {counted(len(retired.indexes[name]), 'redundant action')} from {name}."

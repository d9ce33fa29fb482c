"""Upstream and overlays, made into the corrected spec."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from specfix.document import Document, Json
from specfix.errors import Problem, SpecfixError
from specfix.overlay import Action, ActionResult, apply_actions, parse_overlay
from specfix.pipeline.results import ActionRow, Result
from specfix.project.bundle import refuse_outside_references
from specfix.project.files import read_document
from specfix.project.overlays import overlay_files
from specfix.spec import Spec, dialect_of


@dataclass(frozen=True)
class Overlays:
    actions: list[Action]
    folders: dict[str, Path]
    """By overlay, the folder that its evidence is relative to."""


@dataclass(frozen=True)
class Correction:
    document: Document
    overlays: Overlays
    root: Json
    results: list[ActionResult]

    @cached_property
    def upstream(self) -> Spec:
        return Spec(self.document.data, self.document.name)

    @cached_property
    def corrected(self) -> Spec:
        """If overlays have left no spec, validation says so, and this stands in for it."""
        is_changed = self.root is not self.document.data and dialect_of(self.root)
        return Spec(self.root, self.document.name) if is_changed else self.upstream


def load_overlays(names: Sequence[str], root: Path) -> Overlays:
    actions: list[Action] = []
    folders = {}
    problems: list[Problem] = []
    for path, name in overlay_files(names, root):
        folders[name] = path.parent
        try:
            actions += parse_overlay(read_document(path, name))
        except SpecfixError as error:
            problems += error.problems
    if problems:
        raise SpecfixError(*problems)
    return Overlays(actions, folders)


def correct(document: Document, overlays: Overlays) -> Correction:
    root, results = apply_actions(document.data, overlays.actions)
    refuse_outside_references(root, document)
    return Correction(document, overlays, root, results)


def note_outcomes(result: Result, outcomes: Sequence[ActionResult], strict: bool = False) -> None:
    result.actions = [ActionRow(each) for each in outcomes]
    for each in outcomes:
        for problem in each.action.ignored:
            result.warn("unknown-key", problem)
        if each.doubt:
            result.warn("still-binds", each.doubt)
        if each.problem:
            result.fail("action-broken", each.problem)
        elif strict and each.outcome == "redundant":
            message = f"The action on {each.action.subject} is redundant: it changes nothing."
            result.fail("action-redundant", Problem(each.action.place, message, "Delete it."))

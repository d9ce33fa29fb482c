"""The base of a review. If it cannot be read, there is nothing to compare with, and no verdict."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from specfix.document import Document
from specfix.errors import Place, Problem, SpecfixError, first_few
from specfix.escaping import without_secrets
from specfix.pipeline.correction import Correction, Overlays, correct, load_overlays
from specfix.pipeline.generation import package_files
from specfix.pipeline.results import Result
from specfix.pipeline.upstream import is_pinnable, obtain
from specfix.project import lock
from specfix.project.base import moved_packages, packages_at, relocated
from specfix.project.config import CONFIG_NAME, Package
from specfix.project.files import holds
from specfix.project.git import open_commit
from specfix.project.progress import OnProgress
from specfix.project.publish import OWNED_LIST
from specfix.project.snapshot import Snapshot
from specfix.project.sources import read_source


class Base:
    def __init__(
        self, config: Path, ref: str, scratch: Path, on_progress: OnProgress | None
    ) -> None:
        self.ref = ref
        self._snapshot = Snapshot(open_commit(config.parent, ref), scratch)
        self._on_progress = on_progress
        with self._reading():
            self.packages = packages_at(self._snapshot, config)

    def package(self, package: Package) -> Package | None:
        """What the base has in the place of one of today's packages. None if that is new."""
        if package.name in self.packages:
            return self.packages[package.name]
        with self._reading():
            renamed = [each for each in self.packages.values() if each.out == package.out]
            found = renamed or moved_packages(self._snapshot, package.name)
            if len(found) > 1 or (not found and self._snapshot.has(package.out / OWNED_LIST)):
                message = f"It has the models of {package.name}, but no one config for them."
                next_step = (
                    f"Commit the config as {CONFIG_NAME}, and move it in a change of its own."
                )
                raise SpecfixError.at(package.place, message, next_step)
        return found[0] if found else None

    def correction(
        self, before: Package | None, package: Package, now: Correction, result: Result
    ) -> Correction:
        """What a package of today's was at the base."""
        if before is None:
            result.remarks.append(
                "The base has no such package, so this compares with plain upstream."
            )
            return correct(now.document, Overlays([], {}))
        with self._reading():
            self._snapshot.assumed.clear()
            copy = relocated(self._snapshot, before)
            then = correct(
                self._upstream(copy, package, now), load_overlays(copy.overlays, copy.root)
            )
            if assumed := list(dict.fromkeys(self._snapshot.assumed)):
                result.warn("base-assumed", self._vouch_for(assumed, before, then))
        return then

    def _upstream(self, before: Package, package: Package, now: Correction) -> Document:
        if not is_pinnable(before):
            access, disk = before.access, self._snapshot
            return read_source(before.source, before.root, access, self._on_progress, disk)
        if lock.entry_for(before) is None:
            self._snapshot.assume(without_secrets(before.source))
            if before.source == package.source:
                return now.document
        return obtain(before, self._on_progress).document

    def _vouch_for(self, assumed: list[str], before: Package, then: Correction) -> Problem:
        """Today's files may stand in for the base's only if they give its committed models."""
        templates = before.templates and self._snapshot.copy(before.templates, lambda _: True)
        files = package_files(replace(before, templates=templates), then)
        models = [name for name in files if name.endswith(".py") and not name.startswith("_")]
        place, lack = Place(assumed[0]), f"The base does not hold {first_few(assumed)}"
        remedy = "Commit a copy of it. `specfix fetch` pins a source that is a URL."
        if not self._snapshot.has(before.out):
            message = f"{lack}, nor any models to check today's against."
            raise SpecfixError.at(place, message, remedy)
        committed = self._snapshot.copy(before.out, lambda path: path.suffix == ".py")
        if not all(holds(committed / name, files[name]) for name in (*models, "_index.py")):
            message = f"{lack}, and today's does not give the models that are committed there."
            raise SpecfixError.at(place, message, remedy)
        message = f"{lack}. The models agree with today's, but a change outside them is not seen."
        return Problem(place, message, remedy)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except SpecfixError as error:
            place, message, next_step = error.problems[0]
            if (original := self._snapshot.original(place.file)) != place.file:
                place = place._replace(file=original)
                next_step = "If this change mends that, check it with `regen --check` instead."
            message = f"The base, {self.ref}, cannot be read. {message}"
            raise SpecfixError.at(place, message, next_step) from None

"""Reads the base commit of a review. If that fails, the review fails: it never guesses."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from specfix.build.build import Build
from specfix.build.load import build_from, load_overlays, load_part, refuse_unfit_sources
from specfix.errors import Notice, Place, Problem, SpecfixError, first_few
from specfix.escaping import without_secrets
from specfix.files import DISK, has_content
from specfix.project import lock
from specfix.project.base import moved_packages, packages_at, relocated
from specfix.project.config import CONFIG_NAME, Package
from specfix.project.git import open_commit
from specfix.project.owned import INDEX, OWNED_LIST
from specfix.project.snapshot import Snapshot
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream


class Base:
    """A project at a commit. Its files are copied into `scratch` as they are needed."""

    def __init__(self, config: Path, ref: str, scratch: Path, context: Context) -> None:
        self.ref = ref
        self._snapshot = Snapshot(open_commit(config.parent, ref), scratch)
        self._context = context
        with self._reading():
            self.packages = packages_at(self._snapshot, config)

    def build(self, now: Build) -> tuple[Build | None, list[Notice]]:
        """The base's counterpart of a build, or None if the package is new.

        It also gives a warning if files that the base lacks were read as they are today.
        """
        if (before := self._package(now.package)) is None:
            return None, []
        with self._reading():
            self._snapshot.assumed.clear()
            copy = relocated(self._snapshot, before)
            upstream = self._upstream(copy, now)
            overlays = load_overlays(copy.overlays, copy.root)
            then = build_from(copy, upstream, overlays, self._generated(before))
            assumed = list(dict.fromkeys(self._snapshot.assumed))
            return then, [self._vouch_for(assumed, then)] if assumed else []

    def _package(self, package: Package) -> Package | None:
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

    def _generated(self, before: Package) -> Path:
        """The folder with the base's index of classes. If it committed none, today's."""
        index = before.out / INDEX
        return self._snapshot.copy(index).parent if self._snapshot.has(index) else before.out

    def _upstream(self, before: Package, now: Build) -> Upstream:
        refuse_unfit_sources(before, self._context)
        today = dict(zip(now.package.sources, now.upstream.parts, strict=True))
        return Upstream.of([self._part(each, today) for each in before.parts])

    def _part(self, before: Package, today: dict[str, Upstream]) -> Upstream:
        (source,) = before.sources
        if before.is_pinned and lock.entry_for(before) is None:
            self._snapshot.assume(without_secrets(source))
            if source in today:
                return today[source]
        # The lock vouches for a pinned source, and with it for all that it refers to.
        disk = DISK if before.is_pinned else self._snapshot
        return load_part(before, self._context._replace(disk=disk))

    def _vouch_for(self, assumed: list[str], then: Build) -> Notice:
        """Today's files may stand in for the base's only if they give its committed models."""
        before = then.package
        templates = before.templates and self._snapshot.copy(before.templates, lambda _: True)
        files = replace(then, package=replace(before, templates=templates)).files
        models = [name for name in files if name.endswith(".py") and not name.startswith("_")]
        models += files.keys() & {INDEX}
        place, lack = Place(assumed[0]), f"The base does not hold {first_few(assumed)}"
        remedy = "Commit a copy of it. `specfix fetch` pins a source that is a URL."
        if not self._snapshot.has(before.out):
            message = f"{lack}, nor any models to check today's against."
            raise SpecfixError.at(place, message, remedy)
        committed = self._snapshot.copy(before.out, lambda path: path.suffix == ".py")
        if not all(has_content(committed / name, files[name]) for name in models):
            message = f"{lack}, and today's does not give the models that are committed there."
            raise SpecfixError.at(place, message, remedy)
        message = f"{lack}. The models agree with today's, but a change outside them is not seen."
        return Problem(place, message, remedy).as_warning("base-assumed")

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

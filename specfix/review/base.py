"""Reads the base commit of a review. If that fails, the review fails: it never guesses."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from specfix.codegen.templating import visit_template_files
from specfix.errors import Notice, Place, Problem, SpecfixError, first_few
from specfix.escaping import without_secrets
from specfix.files import DISK, Disk, has_content, portable
from specfix.pipeline.build import Build
from specfix.pipeline.load import build_from, load_overlays, load_part, refuse_unfit_sources
from specfix.pipeline.rendering import package_files
from specfix.project import lock
from specfix.project.config import CONFIG_NAME, Package
from specfix.project.git import open_commit
from specfix.project.owned import INDEX, OWNED_LIST
from specfix.review.base_project import moved_packages, packages_at, relocated
from specfix.review.hosts import BaseHosts
from specfix.review.snapshot import Snapshot
from specfix.sources.context import Context
from specfix.sources.upstream import Upstream
from specfix.sources.urls import path_of


class Base:
    """A project at a commit. Its files are copied into `scratch` as they are needed."""

    def __init__(self, config: Path, ref: str, scratch: Path, context: Context) -> None:
        self.ref = ref
        self.snapshot = Snapshot(open_commit(config.parent, ref), scratch)
        self._context = context
        with self._reading():
            self.packages = packages_at(self.snapshot, config)
        self._trusted = list(self.packages.values())
        """With those that have moved here from another config."""
        self._read: list[Package] = []
        self._urls: set[str] = set()

    def counterpart(self, package: Package) -> Package | None:
        """What the base has in the place of one of today's packages. None if that is new."""
        before = self._package(package)
        if before is not None and before not in self._trusted:
            self._trusted.append(before)
        return before

    def hosts_for(self, before: Package | None) -> BaseHosts:
        """What today's counterpart of a package, or a new package, may download."""
        packages = self._trusted
        if before is not None:
            packages = [before, *packages]
        return BaseHosts(packages, self.snapshot, self._context, self._refers_to)

    @cached_property
    def allowed_folders(self) -> list[Path]:
        """The folders that the base's `allow-refs` list."""
        folders = []
        for package in self._trusted:
            for address in package.access.allowed_refs:
                if address.startswith("file:"):
                    folders.append(self.snapshot.resolve(path_of(address)))
        return folders

    @property
    def read_today(self) -> set[Path]:
        """The files and folders that the base reads, though git does not hold them."""
        self._read_everything()
        return self.snapshot.read_today

    def build(self, before: Package, now: Build) -> tuple[Build, list[Notice]]:
        """The base's counterpart of a build.

        It also gives a warning if files that the base lacks were read as they are today.
        """
        with self._reading():
            self.snapshot.assumed.clear()
            copy = relocated(self.snapshot, before)
            upstream = self._upstream(copy, now)
            overlays = load_overlays(copy.overlays, copy.root)
            then = build_from(copy, upstream, overlays, self._generated(before))
            assumed = list(dict.fromkeys(self.snapshot.assumed))
            return then, [self._vouch_for(assumed, then)] if assumed else []

    def _refers_to(self, url: str) -> bool:
        self._read_everything()
        return without_secrets(url) in self._urls

    def _read_everything(self) -> None:
        """Have the snapshot note all that the base reads. Few reviews need to know."""
        for package in self._trusted:
            if package in self._read:
                continue
            self._read.append(package)
            for read in (self._read_sources, self._read_overlays, self._read_templates):
                # What cannot be read allows nothing. `build` reports it where it matters.
                with suppress(SpecfixError):
                    read(package)
            self._urls.update(self.snapshot.assumed)

    def _read_sources(self, package: Package) -> None:
        for part in package.parts:
            if not part.is_pinned:
                self._load_part(part, self.snapshot)
                # For a folder of CRDs, this notes the files within.
                self.snapshot.copy(part.root / portable(part.sources[0]))

    def _read_overlays(self, package: Package) -> None:
        copy = relocated(self.snapshot, package)
        overlays = load_overlays(copy.overlays, copy.root)
        for action in overlays.actions:
            folder = self.snapshot.original_path(overlays.folders[action.overlay.name])
            for name in action.evidence:
                self.snapshot.locate(folder / portable(name))

    def _read_templates(self, package: Package) -> None:
        if package.templates:
            self.snapshot.names_in(package.templates)
            visit_template_files(package.templates, self.snapshot.locate)

    def _package(self, package: Package) -> Package | None:
        if package.name in self.packages:
            return self.packages[package.name]
        with self._reading():
            renamed = [each for each in self.packages.values() if each.out == package.out]
            found = renamed or moved_packages(self.snapshot, package.name)
            if len(found) > 1 or (not found and self.snapshot.has(package.out / OWNED_LIST)):
                message = f"It has the models of {package.name}, but no one config for them."
                next_step = (
                    f"Commit the config as {CONFIG_NAME}, and move it in a change of its own."
                )
                raise SpecfixError.at(package.place, message, next_step)
        return found[0] if found else None

    def _generated(self, before: Package) -> Path:
        """The folder with the base's index of classes. If it committed none, today's."""
        index = before.out / INDEX
        if self.snapshot.has(index):
            return self.snapshot.copy(index).parent
        self.snapshot.refuse_new_link(index)
        return before.out

    def _upstream(self, before: Package, now: Build) -> Upstream:
        refuse_unfit_sources(before, self._context)
        today = dict(zip(now.package.sources, now.upstream.parts, strict=True))
        return Upstream.of([self._part(each, today) for each in before.parts])

    def _part(self, before: Package, today: dict[str, Upstream]) -> Upstream:
        (source,) = before.sources
        if before.is_pinned and lock.entry_for(before) is None:
            self.snapshot.assume(without_secrets(source))
            if source in today:
                return today[source]
        # The lock vouches for a pinned source, and with it for all that it refers to.
        disk = DISK if before.is_pinned else self.snapshot
        return self._load_part(before, disk)

    def _load_part(self, before: Package, disk: Disk) -> Upstream:
        hosts = BaseHosts([before], self.snapshot, self._context, is_known=lambda _: True)
        return load_part(before, self._context._replace(disk=disk, hosts=hosts))

    def _vouch_for(self, assumed: list[str], then: Build) -> Notice:
        """Today's files may stand in for the base's only if they give its committed models."""
        before = then.package
        templates = before.templates and self.snapshot.copy(before.templates, lambda _: True)
        files = package_files(replace(then, package=replace(before, templates=templates)))
        models = [name for name in files if name.endswith(".py") and not name.startswith("_")]
        models += files.keys() & {INDEX}
        place, lack = Place(assumed[0]), f"The base does not hold {first_few(assumed)}"
        remedy = "Commit a copy of it. `specfix fetch` pins a source that is a URL."
        if not self.snapshot.has(before.out):
            message = f"{lack}, nor any models to check today's against."
            raise SpecfixError.at(place, message, remedy)
        committed = self.snapshot.copy(before.out, lambda path: path.suffix == ".py")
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
            if (original := self.snapshot.original(place.file)) != place.file:
                place = place._replace(file=original)
                next_step = "If this change mends that, check it with `regen --check` instead."
            message = f"The base, {self.ref}, cannot be read. {message}"
            raise SpecfixError.at(place, message, next_step) from None

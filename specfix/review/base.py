"""Reads the "base" of a review: the trusted commit that the working tree is compared with.

"Today's" files and packages are those of the working tree, which is the "change" under review. A
package's `parts` are one package for each of its sources. If the base cannot be read, the review
fails: it never guesses.
"""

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

_COMMIT_A_COPY = "Commit a copy of it. `specfix fetch` pins a source that is a URL."


class Base:
    """A project at a commit. Its files are copied into `scratch` as they are needed."""

    def __init__(self, config: Path, ref: str, scratch: Path, context: Context) -> None:
        self.ref = ref
        self.snapshot = Snapshot(open_commit(config.parent, ref), scratch)
        self._context = context
        with self._blaming_the_base():
            self.packages = packages_at(self.snapshot, config)

        # These packages decide what the change may read. `counterpart` adds any package that
        # the base has in another config.
        self._trusted_packages = list(self.packages.values())
        self._surveyed_packages: list[Package] = []
        self._referred_urls: set[str] = set()

    def counterpart(self, package: Package) -> Package | None:
        """Return the base's version of a package in the working tree, or None if it is new."""
        if package.name in self.packages:
            return self.packages[package.name]

        with self._blaming_the_base():
            counterpart = self._renamed_or_moved(package)
        if counterpart is not None and counterpart not in self._trusted_packages:
            self._trusted_packages.append(counterpart)
        return counterpart

    def hosts_for(self, counterpart: Package | None) -> BaseHosts:
        """Return what a package of today's may download. Its counterpart's settings come first."""
        packages = self._trusted_packages
        if counterpart is not None:
            packages = [counterpart, *packages]
        return BaseHosts(packages, self.snapshot, self._context, self._refers_to)

    @cached_property
    def allowed_folders(self) -> list[Path]:
        """The folders that the base's `allow-refs` list."""
        folders = []
        for package in self._trusted_packages:
            for address in package.access.allowed_refs:
                if address.startswith("file:"):
                    folders.append(self.snapshot.resolve(path_of(address)))
        return folders

    def reads_beyond_git(self, real: Path) -> bool:
        """Whether the base also reads this real path, though git does not hold it."""
        self._survey()
        return real in self.snapshot.read_today

    def build(self, package: Package, todays_build: Build) -> tuple[Build, list[Notice]]:
        """Return the build of one of the base's packages, whose counterpart is `todays_build`.

        A warning comes with it if files that the base lacks were read as they are today.
        """
        with self._blaming_the_base():
            self.snapshot.assumed.clear()
            copy = relocated(self.snapshot, package)
            upstream = self._load_upstream(copy, todays_build)
            overlays = load_overlays(copy.overlays, copy.root)
            build = build_from(copy, upstream, overlays, self._folder_with_index(package))

            assumed = list(dict.fromkeys(self.snapshot.assumed))
            if not assumed:
                return build, []
            return build, [self._check_assumed_files(assumed, build)]

    def _renamed_or_moved(self, package: Package) -> Package | None:
        """Return the base's package with the same `out`, or its namesake from another config."""
        candidates = [old for old in self.packages.values() if old.out == package.out]
        if not candidates:
            candidates = moved_packages(self.snapshot, package.name)
        if len(candidates) == 1:
            return candidates[0]
        # Each generated package has an OWNED_LIST file. If the base lacks it, the package is new.
        if not candidates and not self.snapshot.has(package.out / OWNED_LIST):
            return None

        message = f"It has the models of {package.name}, but no one config for them."
        next_step = f"Commit the config as {CONFIG_NAME}, and move it in a change of its own."
        raise SpecfixError.at(package.place, message, next_step)

    def _refers_to(self, url: str) -> bool:
        """Whether a spec of the base has a reference to this URL."""
        self._survey()
        return without_secrets(url) in self._referred_urls

    def _survey(self) -> None:
        """Load all the base's inputs, so that the snapshot records which files and URLs they use.

        The loaded values are discarded: what matters is left in the snapshot's `read_today` and
        `assumed`. This is slow and few reviews need it, so it runs on demand.
        """
        for package in self._trusted_packages:
            if package in self._surveyed_packages:
                continue
            self._surveyed_packages.append(package)
            for survey in (self._survey_sources, self._survey_overlays, self._survey_templates):
                # What cannot be read allows nothing. `build` reports it where it matters.
                with suppress(SpecfixError):
                    survey(package)
            self._referred_urls.update(self.snapshot.assumed)

    def _survey_sources(self, package: Package) -> None:
        for part in package.parts:
            if not part.is_pinned:
                self._load_part(part, self.snapshot)
                # For a folder of CRDs, copying makes the snapshot record the files within.
                self.snapshot.copy(part.root / portable(part.sources[0]))

    def _survey_overlays(self, package: Package) -> None:
        copy = relocated(self.snapshot, package)
        overlays = load_overlays(copy.overlays, copy.root)
        for action in overlays.actions:
            folder = self.snapshot.original_path(overlays.folders[action.overlay.name])
            for name in action.evidence:
                self.snapshot.locate(folder / portable(name))

    def _survey_templates(self, package: Package) -> None:
        if package.templates:
            # Listing the folder makes the snapshot record it in `read_today`.
            self.snapshot.names_in(package.templates)
            visit_template_files(package.templates, self.snapshot.locate)

    def _folder_with_index(self, package: Package) -> Path:
        """Return the folder with the base's index of classes. If it committed none, today's."""
        index = package.out / INDEX
        if self.snapshot.has(index):
            return self.snapshot.copy(index).parent
        self.snapshot.refuse_new_link(index)
        return package.out

    def _load_upstream(self, package: Package, todays_build: Build) -> Upstream:
        """Read and merge the sources of a base package."""
        refuse_unfit_sources(package, self._context)
        todays_sources = todays_build.package.sources
        todays_parts = dict(zip(todays_sources, todays_build.upstream.parts, strict=True))

        parts = []
        for part in package.parts:
            (source,) = part.sources
            # A remote source that the base never pinned can only be read as it is today.
            lacks_its_pin = part.is_pinned and lock.entry_for(part) is None
            if lacks_its_pin:
                self.snapshot.assume_unchanged(without_secrets(source))

            if lacks_its_pin and source in todays_parts:
                parts.append(todays_parts[source])
            elif part.is_pinned:
                # The lock's digest covers a pinned source together with the files it refers to.
                parts.append(self._load_part(part, DISK))
            else:
                parts.append(self._load_part(part, self.snapshot))
        return Upstream.of(parts)

    def _load_part(self, part: Package, disk: Disk) -> Upstream:
        # Every URL that this load meets is one that the base itself refers to.
        hosts = BaseHosts([part], self.snapshot, self._context, base_refers_to=lambda url: True)
        return load_part(part, self._context._replace(disk=disk, hosts=hosts))

    def _check_assumed_files(self, assumed: list[str], build: Build) -> Notice:
        """Check that today's files can stand in for the `assumed` ones, which the base lacks.

        Return a warning if they reproduce the base's committed models, and otherwise raise.
        """
        place = Place(assumed[0])
        lack = f"The base does not hold {first_few(assumed)}"
        if not self.snapshot.has(build.package.out):
            message = f"{lack}, nor any models to check today's against."
            raise SpecfixError.at(place, message, _COMMIT_A_COPY)
        if not self._gives_committed_models(build):
            message = f"{lack}, and today's does not give the models that are committed there."
            raise SpecfixError.at(place, message, _COMMIT_A_COPY)

        message = f"{lack}. The models agree with today's, but a change outside them is not seen."
        return Problem(place, message, _COMMIT_A_COPY).as_warning("base-assumed")

    def _gives_committed_models(self, build: Build) -> bool:
        package = build.package
        if package.templates:
            package = replace(package, templates=self.snapshot.copy_unfiltered(package.templates))
        files = package_files(replace(build, package=package))

        committed = self.snapshot.copy(package.out, wanted=lambda file: file.suffix == ".py")
        for name, content in files.items():
            # The support code may differ, since another release of specfix can have written it.
            is_model = name.endswith(".py") and not name.startswith("_")
            if (is_model or name == INDEX) and not has_content(committed / name, content):
                return False
        return True

    @contextmanager
    def _blaming_the_base(self) -> Iterator[None]:
        """Reword an error in the block as the base's, with the file's name in the working tree."""
        try:
            yield
        except SpecfixError as error:
            place, message, next_step = error.problems[0]
            original = self.snapshot.original_name(place.file)
            if original != place.file:
                place = place._replace(file=original)
                next_step = "If this change mends that, check it with `regen --check` instead."
            message = f"The base, {self.ref}, cannot be read. {message}"
            raise SpecfixError.at(place, message, next_step) from None

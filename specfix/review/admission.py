"""Every path that a review is about to read, put to its `Confinement` first."""

from collections.abc import Callable, Sequence
from glob import has_magic
from pathlib import Path

from specfix.codegen.templating import visit_template_files
from specfix.errors import SpecfixError
from specfix.files import STDIN, data_files, display, portable, refuse_url
from specfix.pipeline.build import Build, Overlays
from specfix.pipeline.load import build_from, load_overlays, load_upstream
from specfix.project import lock
from specfix.project.config import Config, Package, load_config
from specfix.project.overlays import BUILTIN
from specfix.project.wildcards import Tree, matching_files
from specfix.review.confinement import Confinement
from specfix.sources.context import Context


def load_admitted_config(path: Path, confinement: Confinement) -> Config:
    """The config, unless the change has turned it into a symlink to a forbidden place."""
    confinement.admit_chosen(path)
    confinement.is_config_new = confinement.is_untracked(path)
    return load_config(path)


def admit_programs(paths: Sequence[Path], confinement: Confinement) -> None:
    """Admit all that `--used-by` names."""
    from specfix.uses.files import files_in

    for path in paths:
        confinement.admit_chosen(path)
        if path.is_dir():
            for file in files_in(path):
                confinement.admit_chosen(file)


def load_admitted(
    package: Package, before: Package | None, confinement: Confinement, context: Context
) -> Build:
    """As `load`, once all that the build will read is admitted. `before` is the base's package."""
    admission = _Admission(package, before, confinement)
    admission.admit_sources()
    admission.admit_output()
    admission.admit_templates()
    overlay_files = admission.admit_overlays()
    overlays = load_overlays(package.overlays, package.root)
    admission.admit_evidence(overlays, overlay_files)
    upstream = load_upstream(package, context._replace(disk=confinement))
    return build_from(package, upstream, overlays)


class _Admission:
    def __init__(self, package: Package, before: Package | None, confinement: Confinement) -> None:
        self.package = package
        self.confinement = confinement
        self.before = before

    def admit_sources(self) -> None:
        chosen = self.before.sources if self.before else ()
        for part in self.package.parts:
            if not part.is_pinned:
                self.admit_entry(part.sources[0], chosen)
                continue
            for path in (part.root / lock.LOCK_NAME, *lock.copy_paths(part)):
                self.confinement.admit_chosen(path)

    def admit_output(self) -> None:
        chosen = (self.before.out, self.before.patched_spec) if self.before else ()
        for path in (self.package.out, self.package.patched_spec):
            if path is None:
                continue
            if path in chosen:
                self.confinement.admit_chosen(path)
            else:
                self.confinement.admit_place(path)
        out = self.confinement.resolve(self.package.out)
        for name in Tree().names_in(out):
            if (out / name).is_symlink():
                self.confinement.admit_chosen(out / name)

    def admit_templates(self) -> None:
        folder = self.package.templates
        if folder is not None:
            self.confinement.admit_place(folder)
            visit_template_files(folder, self.admitted)

    def admitted(self, path: Path) -> Path:
        if path.is_dir():
            self.confinement.admit_place(path)
        else:
            self.confinement.admit(path)
        return path

    def admit_overlays(self) -> dict[str, Path]:
        """Gives the files, by the names that their actions know them by."""
        chosen = self.before.overlays if self.before else ()
        files = {}
        for name in self.package.overlays:
            if not name.startswith(BUILTIN):
                for path in self.admit_entry(name, chosen, may_be_glob=True):
                    files[display(path)] = path
        return files

    def admit_evidence(self, overlays: Overlays, files: dict[str, Path]) -> None:
        for action in overlays.actions:
            overlay = files.get(action.overlay.name)
            if overlay is None:
                # It is built in, and so is its evidence.
                continue
            for name in action.evidence:
                path = overlays.folders[action.overlay.name] / portable(name)
                self.confinement.admit(path, may_be_new=self.confinement.is_untracked(overlay))

    def admit_entry(
        self, name: str, chosen: Sequence[str], may_be_glob: bool = False
    ) -> list[Path]:
        """Admit an entry of `source` or `overlays`, and give the files that it stands for.

        `chosen` has the base's entries for the same key.
        """
        refuse_url(name)
        if name == STDIN:
            message = "This package names `-`, and `review` does not read stdin."
            raise SpecfixError.at(self.package.place, message, "Name a file.")
        root, confinement = self.package.root, self.confinement
        path = root / portable(name)
        admit_folder: Callable[[Path], None] = confinement.admit_place
        admit_file: Callable[[Path], None] = confinement.admit
        if self.before and self.before.root == root and name in chosen:
            admit_folder = admit_file = confinement.admit_chosen
        if path.is_dir():
            admit_folder(path)
            files = data_files(path)
        elif may_be_glob and has_magic(name) and not path.exists():
            files = matching_files(root, portable(name).parts, _AdmittedTree(admit_folder))
        else:
            files = [path]
        for file in files:
            admit_file(file)
        return files


class _AdmittedTree(Tree):
    """The disk, where a folder is admitted before it is listed: names can be secrets too."""

    def __init__(self, admit: Callable[[Path], None]) -> None:
        self._admit = admit

    def names_in(self, folder: Path) -> list[str]:
        if folder.is_dir():
            self._admit(folder)
        return super().names_in(folder)

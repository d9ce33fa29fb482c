"""Loads the change under review, first checking every path against the `Confinement`.

The "change" is the untrusted working tree, and the "base" is the trusted commit. To "admit" a path
is to raise unless the review may read it. `Confinement` has three such checks:

- `admit_file`, the strictest, is for a file that the change names.
- `admit_place` is for a folder to list or an output, which git may well ignore.
- `admit_chosen` is for a path that the user or the base chose. It refuses only what a new symlink
  diverts to a forbidden place.
"""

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
from specfix.uses.files import files_in


def load_admitted_config(path: Path, confinement: Confinement) -> Config:
    """Load the config, unless the change has turned it into a symlink to a forbidden place."""
    confinement.admit_chosen(path)
    confinement.is_config_untracked = confinement.is_untracked(path)
    return load_config(path)


def admit_programs(paths: Sequence[Path], confinement: Confinement) -> None:
    """Admit all that `--used-by` names."""
    for path in paths:
        confinement.admit_chosen(path)
        if path.is_dir():
            for file in files_in(path):
                confinement.admit_chosen(file)


def load_admitted(
    package: Package, counterpart: Package | None, confinement: Confinement, context: Context
) -> Build:
    """Load a build, once all that it will read is admitted. `counterpart` is the base's package."""
    admission = _Admission(package, counterpart, confinement)
    admission.admit_sources()
    admission.admit_output()
    admission.admit_templates()
    overlay_files = admission.admit_overlays()

    overlays = load_overlays(package.overlays, package.root)
    admission.admit_evidence(overlays, overlay_files)

    # The files that a spec refers to are admitted one by one, as they are met.
    upstream = load_upstream(package, context._replace(disk=confinement))
    return build_from(package, upstream, overlays)


class _Admission:
    """Admits the paths of one package. Paths that the base also names get a looser check."""

    def __init__(
        self, package: Package, counterpart: Package | None, confinement: Confinement
    ) -> None:
        self._package = package
        self._confinement = confinement
        self._base_outputs: list[Path | None] = []
        self._base_sources: Sequence[str] = ()
        self._base_overlays: Sequence[str] = ()
        if counterpart is not None:
            self._base_outputs = [counterpart.out, counterpart.patched_spec]
            # From another folder, the same entries would name other files.
            if counterpart.root == package.root:
                self._base_sources = counterpart.sources
                self._base_overlays = counterpart.overlays

    def admit_sources(self) -> None:
        # Each part is the package with just one of its sources.
        for part in self._package.parts:
            if part.is_pinned:
                for path in (part.root / lock.LOCK_NAME, *lock.copy_paths(part)):
                    self._confinement.admit_chosen(path)
            else:
                (source,) = part.sources
                self._admit_entry(source, is_in_base=source in self._base_sources)

    def admit_output(self) -> None:
        for path in (self._package.out, self._package.patched_spec):
            if path is None:
                continue
            if path in self._base_outputs:
                self._confinement.admit_chosen(path)
            else:
                self._confinement.admit_place(path)

        # The files there are read, to tell whether they are stale.
        out = self._confinement.resolve(self._package.out)
        for name in Tree().names_in(out):
            if (out / name).is_symlink():
                self._confinement.admit_chosen(out / name)

    def admit_templates(self) -> None:
        folder = self._package.templates
        if folder is not None:
            self._confinement.admit_place(folder)
            visit_template_files(folder, self._admit_template)

    def admit_overlays(self) -> dict[str, Path]:
        """Return the overlays' files, by the names that their actions know them by."""
        files = {}
        for entry in self._package.overlays:
            if entry.startswith(BUILTIN):
                continue
            is_in_base = entry in self._base_overlays
            for path in self._admit_entry(entry, is_in_base, may_be_glob=True):
                files[display(path)] = path
        return files

    def admit_evidence(self, overlays: Overlays, overlay_files: dict[str, Path]) -> None:
        """Admit the sample payloads that actions cite as their `evidence`."""
        for action in overlays.actions:
            overlay = overlay_files.get(action.overlay.name)
            if overlay is None:
                # It is built in, and so is its evidence.
                continue
            folder = overlays.folders[action.overlay.name]
            for name in action.evidence:
                may_be_untracked = self._confinement.is_untracked(overlay)
                self._confinement.admit_file(folder / portable(name), may_be_untracked)

    def _admit_template(self, path: Path) -> Path:
        """Admit a template or a folder of them. `visit_template_files` opens the returned path."""
        if path.is_dir():
            self._confinement.admit_place(path)
        else:
            self._confinement.admit_file(path)
        return path

    def _admit_entry(self, entry: str, is_in_base: bool, may_be_glob: bool = False) -> list[Path]:
        """Admit an entry of `source` or `overlays`, and return the files that it stands for."""
        refuse_url(entry)
        if entry == STDIN:
            message = "This package names `-`, and `review` does not read stdin."
            raise SpecfixError.at(self._package.place, message, "Name a file.")

        admit_folder: Callable[[Path], None]
        admit_file: Callable[[Path], None]
        if is_in_base:
            admit_folder = self._confinement.admit_chosen
            admit_file = self._confinement.admit_chosen
        else:
            admit_folder = self._confinement.admit_place
            admit_file = self._confinement.admit_file

        root = self._package.root
        path = root / portable(entry)
        if path.is_dir():
            admit_folder(path)
            files = data_files(path)
        elif may_be_glob and has_magic(entry) and not path.exists():
            files = matching_files(root, portable(entry).parts, _AdmittedTree(admit_folder))
        else:
            files = [path]

        for file in files:
            admit_file(file)
        return files


class _AdmittedTree(Tree):
    """A tree that admits each folder before listing it, since file names can be secrets too."""

    def __init__(self, admit_folder: Callable[[Path], None]) -> None:
        self._admit_folder = admit_folder

    def names_in(self, folder: Path) -> list[str]:
        if folder.is_dir():
            self._admit_folder(folder)
        return super().names_in(folder)

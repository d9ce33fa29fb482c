"""Knows the input files of a project, so that no command overwrites an input with its output."""

import glob
import os
from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from specfix.document import Json, parse
from specfix.document.text import decode
from specfix.errors import SpecfixError
from specfix.files import (
    STDIN,
    data_files,
    display,
    identity,
    is_data_file,
    is_stream,
    portable,
    read_bytes,
    read_document,
    real_path,
)
from specfix.project.config import Config, Package
from specfix.project.lock import LOCK_NAME, UPSTREAM, pinned_files
from specfix.project.overlays import BUILTIN, overlay_files
from specfix.project.owned import OWNED_LIST, is_generated
from specfix.project.sources import open_source
from specfix.sources.bundle import bundle, may_refer_outside
from specfix.sources.urls import path_of

Kind: TypeAlias = Literal["overlay", "crd-folder", "pin", "patched-spec", "other"]
"""Lets a command exempt the inputs that it is meant to write.

A `pin` is specfix.lock or a pinned copy of a source.
"""


class Input(NamedTuple):
    """A file or a folder that a package is made from."""

    role: str
    """What a message calls it, such as "an overlay of api"."""
    kind: Kind = "other"


class Inputs:
    """The input files of some packages and their project, recognised through any link or alias."""

    def __init__(self, packages: Sequence[Package], config: Config | None) -> None:
        self._config = config
        self._packages = list(packages)
        self._files: dict[Hashable, list[Input]] = {}
        """Files and folders are keyed by `identity`, which is equal for all their names."""
        self._data_folders: dict[Hashable, Input] = {}
        """The folders in which every JSON or YAML file is an input, even a new one."""
        self._other_folders: dict[Hashable, Input] = {}
        """The folders that a package must not be generated in, though other files may go there."""
        self._globs: dict[str, Input] = {}

        if config:
            self._packages += config.packages.values()
            self._add(config.path, Input("the config"))
        for package in self._packages:
            # A fault in a package is ignored here. The command that reads the package reports it.
            with suppress(SpecfixError, OSError):
                self._add_package(package)

    def role_of(self, path: Path, apart_from: Container[Kind] = ()) -> str | None:
        """Returns a description such as "an overlay of api" if a path is an input, or else None.

        A file that does not exist yet counts if it would become an input, as in a folder of
        overlays. Inputs of the kinds in `apart_from` are ignored.
        """
        for role, kind in self._inputs_at(path):
            if kind not in apart_from:
                return role
        if path.is_file():
            return self._indirect_roles.get(identity(path))
        return None

    def refuse_as_output(self, path: Path, option: str, apart_from: Container[Kind] = ()) -> None:
        """Raises unless the file that an option or a setting names is free to be written."""
        if is_stream(path):
            return
        if path.is_dir():
            raise SpecfixError.at(display(path), f"{option} names a folder.", "Name a file.")
        role = self.role_of(path, apart_from) or self._generated_role(path)
        if role is None:
            return

        if path.exists() or identity(path) in self._files:
            message = f"{option} would overwrite {role}."
        else:
            message = f"{option} names a file that would be taken for {role}."
        next_step = "Name another file: one that is not a spec or other file of the project."
        raise SpecfixError.at(display(path), message, next_step)

    def refuse_as_overlay(self, path: Path, option: str) -> None:
        """Raises unless actions may be added to this file."""
        # An overlay may lie in a folder of CRDs. If the file is itself a CRD, the attempt to add
        # actions to it fails later.
        self.refuse_as_output(path, option, apart_from=("overlay", "crd-folder"))

    def refuse_as_package(self, package: Package) -> None:
        """Raises if `package.out` is the project's folder, holds it, or is a folder of inputs."""
        out = real_path(package.out)
        if out.exists() and not out.is_dir():
            raise SpecfixError.at(display(out), "This is a file.", "Name a folder for the package.")
        if (out / OWNED_LIST).is_file():
            # specfix has generated a package here before.
            return

        content = self._protected_content_of(out)
        if content:
            message = f"The package would fill this folder, which holds {content}."
            next_step = "Give it a folder of its own as `out`, such as generated/NAME."
            raise SpecfixError.at(display(package.out), message, next_step)

    def refuse_among(self, out: Path, names: Sequence[str]) -> None:
        """Raises if any of `names`, which a package would write or remove in `out`, is an input."""
        present = set(os.listdir(out))  # noqa: PTH208
        for name in names:
            # A file that is absent cannot be an input. One listing saves thousands of look-ups.
            top_level_name, _, _ = name.partition("/")
            if top_level_name not in present:
                continue
            inputs = self._files.get(identity(out / name))
            if inputs:
                message = f"The package would overwrite or remove {inputs[0].role}."
                raise SpecfixError.at(display(out / name), message, "Move it away.")

    def _inputs_at(self, path: Path) -> list[Input]:
        """Returns the inputs that a path counts as, by its name, its folder or a glob."""
        inputs = list(self._files.get(identity(path), ()))
        for spelling in (path, real_path(path)):
            folder = self._data_folders.get(identity(spelling.parent))
            if folder and is_data_file(spelling) and not spelling.name.startswith("."):
                inputs.append(folder)
        for pattern, overlay in self._globs.items():
            if real_path(path).match(pattern) and not path.name.startswith("."):
                inputs.append(overlay)
        return inputs

    def _protected_content_of(self, folder: Path) -> str | None:
        """Returns what a folder holds that must not be mixed with generated files, if anything."""
        key = identity(folder)
        folder_input = self._other_folders.get(key) or self._data_folders.get(key)
        if folder_input:
            return folder_input.role
        if self._config and real_path(self._config.path.parent).is_relative_to(folder):
            return "the project"
        if (folder / "pyproject.toml").is_file():
            return "the project"
        return None

    def _generated_role(self, path: Path) -> str | None:
        if self._config is None:
            return None
        for package in self._config.packages.values():
            if is_generated(package.out, real_path(path)):
                return f"a generated file{_of(package)}"
        return None

    def _add_package(self, package: Package) -> None:
        for path in _local_sources(package):
            kind: Kind = "crd-folder" if path.is_dir() else "other"
            self._add(path, Input(f"the source{_of(package)}", kind))
        self._add_overlays(package)

        if package.is_configured:
            self._add(package.root / LOCK_NAME, Input("the lock", "pin"))
        if package.templates:
            self._other_folders[identity(package.templates)] = Input("the templates")
            for path in package.templates.glob("*.jinja"):
                self._add(path, Input(f"a template{_of(package)}"))
        if package.patched_spec:
            role = f"the `patched-spec`{_of(package)}"
            self._add_file(package.patched_spec, Input(role, "patched-spec"))

        access = package.access
        for credential in (access.ca, access.client_cert, access.client_key):
            if credential:
                self._add(credential, Input(f"a certificate or key{_of(package)}"))
        if package.is_pinned:
            for path in pinned_files(package):
                self._add(path, Input(f"a pinned copy{_of(package)}", "pin"))
            self._other_folders[identity(package.root / UPSTREAM)] = Input("the pinned copies")

    def _add_overlays(self, package: Package) -> None:
        overlay = Input(f"an overlay{_of(package)}", "overlay")
        for name in package.overlays:
            self._add(package.root / portable(name), overlay)
            if glob.has_magic(name):
                root = Path(glob.escape(str(real_path(package.root))))
                self._globs[os.path.normpath(root / portable(name))] = overlay
        for path in _overlays(package):
            self._add(path, overlay)

    def _add(self, path: Path, new_input: Input) -> None:
        """Notes a file, or a folder with all its JSON and YAML files."""
        if path.is_dir():
            self._data_folders.setdefault(identity(path), new_input)
            for file in data_files(path):
                self._add_file(file, new_input)
        else:
            self._add_file(path, new_input)

    def _add_file(self, path: Path, new_input: Input) -> None:
        self._files.setdefault(identity(path), []).append(new_input)

    @cached_property
    def _indirect_roles(self) -> dict[Hashable, str]:
        """The roles of `$ref` targets and evidence files. Finding them means reading inputs."""
        roles = {}
        for package in self._packages:
            for source in _local_sources(package):
                for path in _referred_files(source):
                    roles[identity(path)] = f"a file that the source{_of(package)} refers to"
            for overlay in _overlays(package):
                for path in _evidence_files(overlay):
                    roles[identity(path)] = f"the evidence of an overlay{_of(package)}"
        return roles


def _of(package: Package) -> str:
    """Returns " of NAME" for a message. A package from the command line has no name to show."""
    if package.is_configured:
        return f" of {package.name}"
    return ""


def _local_sources(package: Package) -> Iterator[Path]:
    """Yields the sources that are files or folders: those that are not stdin or pinnable."""
    for address in package.sources:
        with suppress(SpecfixError):
            if address != STDIN and not open_source(address, package.root).is_pinnable:
                yield package.root / portable(address)


def _overlays(package: Package) -> Iterator[Path]:
    for name in package.overlays:
        if name != STDIN and not name.startswith(BUILTIN):
            with suppress(SpecfixError):
                for file in overlay_files([name], package.root):
                    yield file.path


def _referred_files(source: Path) -> list[Path]:
    """Returns the local files that a spec refers to, as far as they can be read."""
    paths = []

    # `bundle` calls this for each file that a `$ref` names. Only the paths are wanted here.
    def load(address: str) -> Json:
        if not address.startswith("file:"):
            return None
        path = path_of(address)
        paths.append(path)
        if not path.is_file():
            return None
        return read_document(path).data

    if source.is_file():
        with suppress(SpecfixError):
            content = read_bytes(source)
            if may_refer_outside(decode(content, display(source))):
                bundle(parse(content, display(source)), real_path(source).as_uri(), load)
    return paths


def _evidence_files(overlay: Path) -> list[Path]:
    """Returns the files that an overlay names as evidence, or none if it cannot be read."""
    # JSONPath takes a while to import, and `fetch` needs none of it.
    from specfix.overlay import parse_overlay

    if not overlay.is_file():
        return []
    try:
        content = read_bytes(overlay)
        if "evidence" not in decode(content, display(overlay)):
            return []
        actions = parse_overlay(parse(content, display(overlay)))
    except SpecfixError:
        return []

    paths = []
    for action in actions:
        for name in action.evidence:
            paths.append(overlay.parent / portable(name))
    return paths

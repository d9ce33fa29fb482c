"""The files that packages are made from, which no output may take the place of."""

import glob
import os
from collections.abc import Container, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import urlsplit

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
from specfix.project.owned import OWNED_LIST, is_owned
from specfix.project.sources import open_source
from specfix.sources.bundle import bundle, may_refer_outside

Kind: TypeAlias = Literal["overlay", "crd-folder", "pin", "patched-spec", "other"]


class Input(NamedTuple):
    """A file or a folder that a package is made from."""

    role: str
    """What a message calls it: "an overlay of api"."""
    kind: Kind = "other"


class Inputs:
    """Those of some packages and of their whole project, under any name or link."""

    def __init__(self, packages: Sequence[Package], config: Config | None) -> None:
        self._config = config
        self._packages = [*packages, *(config.packages.values() if config else ())]
        self._files: dict[Hashable, list[Input]] = {}
        self._folders: dict[Hashable, Input] = {}
        """Those of which every data file is read."""
        self._other_folders: dict[Hashable, Input] = {}
        self._globs: dict[str, Input] = {}
        if config:
            self._add(config.path, Input("the config"))
        for package in self._packages:
            # What is wrong with a package is for the command that reads it to report.
            with suppress(SpecfixError, OSError):
                self._add_package(package)

    def role_of(self, path: Path, apart_from: Container[Kind] = ()) -> str | None:
        """What a file is to a package, or would be once it is written. None if it is no input."""
        found = list(self._files.get(identity(path), ()))
        for spelling in (path, real_path(path)):
            folder = self._folders.get(identity(spelling.parent))
            if folder and is_data_file(spelling) and not spelling.name.startswith("."):
                found.append(folder)
        for pattern, overlay in self._globs.items():
            if real_path(path).match(pattern) and not path.name.startswith("."):
                found.append(overlay)
        for role, kind in found:
            if kind not in apart_from:
                return role
        return self._named_within.get(identity(path)) if path.is_file() else None

    def refuse_as_output(self, path: Path, option: str, apart_from: Container[Kind] = ()) -> None:
        """Raises unless the file that an option or a setting names is free to be written."""
        if is_stream(path):
            return
        if path.is_dir():
            raise SpecfixError.at(display(path), f"{option} names a folder.", "Name a file.")
        role = self.role_of(path, apart_from) or self._generated_role(path)
        if role:
            message = f"{option} would overwrite {role}."
            if not self._files.get(identity(path)) and not path.exists():
                message = f"{option} names a file that would be taken for {role}."
            next_step = "Name another file: one that is not a spec or other file of the project."
            raise SpecfixError.at(display(path), message, next_step)

    def refuse_as_overlay(self, path: Path, option: str) -> None:
        """Raises unless actions may be added to this file."""
        # In a folder of CRDs an overlay does no harm, and adding to a CRD fails by itself.
        self.refuse_as_output(path, option, apart_from=("overlay", "crd-folder"))

    def refuse_as_package(self, package: Package) -> None:
        """Raises if `out` is the project's folder, holds it, or is a folder of inputs."""
        out = real_path(package.out)
        if out.exists() and not out.is_dir():
            raise SpecfixError.at(display(out), "This is a file.", "Name a folder for the package.")
        if (out / OWNED_LIST).is_file():
            # It has been the package's folder all along.
            return
        folder = (self._folders | self._other_folders).get(identity(out))
        holds_config = self._config and real_path(self._config.path.parent).is_relative_to(out)
        if folder:
            fault = f"holds {folder.role}"
        elif holds_config or (out / "pyproject.toml").is_file():
            fault = "holds the project"
        else:
            return
        message = f"The package would fill this folder, which {fault}."
        next_step = "Give it a folder of its own as `out`, such as generated/NAME."
        raise SpecfixError.at(display(package.out), message, next_step)

    def refuse_among(self, out: Path, names: Sequence[str]) -> None:
        """Raises if a package would write or remove an input in its folder."""
        for name in sorted(set(names).intersection(os.listdir(out))):  # noqa: PTH208
            if found := self._files.get(identity(out / name)):
                message = f"The package would overwrite or remove {found[0].role}."
                raise SpecfixError.at(display(out / name), message, "Move it away.")

    def _generated_role(self, path: Path) -> str | None:
        file = real_path(path)
        for package in self._config.packages.values() if self._config else ():
            is_within = identity(file.parent) == identity(package.out)
            if is_within and (file.suffix == ".py" or is_owned(package.out, file.name)):
                return f"a generated file{_of(package)}"
        return None

    def _add_package(self, package: Package) -> None:
        for path in _local_sources(package):
            kind: Kind = "crd-folder" if path.is_dir() else "other"
            self._add(path, Input(f"the source{_of(package)}", kind))
        overlay = Input(f"an overlay{_of(package)}", "overlay")
        for name in package.overlays:
            self._add(package.root / portable(name), overlay)
            if glob.has_magic(name):
                root = Path(glob.escape(str(real_path(package.root))))
                self._globs[os.path.normpath(root / portable(name))] = overlay
        for path in _overlays(package):
            self._add(path, overlay)
        if package.is_configured:
            self._add(package.root / LOCK_NAME, Input("the lock", "pin"))
        if package.templates:
            self._other_folders[identity(package.templates)] = Input("the templates")
            for path in package.templates.glob("*.jinja"):
                self._add(path, Input(f"a template{_of(package)}"))
        if package.patched_spec:
            output = Input(f"the `patched-spec`{_of(package)}", "patched-spec")
            self._files.setdefault(identity(package.patched_spec), []).append(output)
        access = package.access
        for credential in (access.ca, access.client_cert, access.client_key):
            if credential:
                self._add(credential, Input(f"a certificate or key{_of(package)}"))
        if package.is_pinned:
            for path in pinned_files(package):
                self._add(path, Input(f"a pinned copy{_of(package)}", "pin"))
            self._other_folders[identity(package.root / UPSTREAM)] = Input("the pinned copies")

    def _add(self, path: Path, found: Input) -> None:
        files = [path]
        if path.is_dir():
            self._folders.setdefault(identity(path), found)
            files = data_files(path)
        for file in files:
            self._files.setdefault(identity(file), []).append(found)

    @cached_property
    def _named_within(self) -> dict[Hashable, str]:
        """The roles of the files that only reading the sources and overlays brings to light."""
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
    return f" of {package.name}" if package.is_configured else ""


def _local_sources(package: Package) -> Iterator[Path]:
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
    found = []

    def load(address: str) -> Json:
        from urllib.request import url2pathname

        if not address.startswith("file:"):
            return None
        path = Path(url2pathname(urlsplit(address).path))
        found.append(path)
        return read_document(path).data if path.is_file() else None

    with suppress(SpecfixError):
        if source.is_file():
            content = read_bytes(source)
            if may_refer_outside(decode(content, display(source))):
                bundle(parse(content, display(source)), real_path(source).as_uri(), load)
    return found


def _evidence_files(overlay: Path) -> Iterator[Path]:
    from specfix.overlay import parse_overlay

    with suppress(SpecfixError):
        if overlay.is_file():
            content = read_bytes(overlay)
            if "evidence" in decode(content, display(overlay)):
                for action in parse_overlay(parse(content, display(overlay))):
                    for name in action.evidence:
                        yield overlay.parent / portable(name)

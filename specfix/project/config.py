"""The config: specfix.toml, or `[tool.specfix]` in pyproject.toml."""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from specfix.document import Json, mapping_at, text_at
from specfix.document.limits import MAX_SOURCES
from specfix.errors import Notice, Place, Problem, SpecfixError, did_you_mean
from specfix.files import display, identity, portable, read_bytes
from specfix.project.config_tables import KeyPath, TableChecker, TableRules, has_type
from specfix.project.sources import open_source
from specfix.project.toml import parse_toml
from specfix.sources.access import OPTIONS, Access
from specfix.sources.source import Source
from specfix.sources.urls import sdk_module

CONFIG_NAME = "specfix.toml"

_MAX_PACKAGES = 200
_TOOL_TABLE_OUTSIDE_COMMENT = re.compile(rb"^[^#\n]*tool\.specfix\b", re.MULTILINE)
_ACCESS_FIELDS = {name.replace("_", "-"): name for name in OPTIONS}
"""The fields of `Access`, by their keys in the config."""

_TOP_TABLE = TableRules({"packages": dict})
_PACKAGE_TABLE = TableRules(
    {
        "source": list,
        "python": str,
        "style": str,
        "client": str,
        "out": str,
        "patched-spec": str,
        "templates": str,
        **dict.fromkeys(_ACCESS_FIELDS, str),
        "overlays": list,
        "include": list,
        "allow-refs": list,
        "accept": list,
        "api": bool,
        "names": dict,
    },
    required=["source"],
    retired=["old-names"],
)
_ACCEPT_TABLE = TableRules(
    {"id": str, "schema": str, "property": str, "operation": str, "reason": str},
    required=["id", "reason"],
    is_repeated=True,
)


class Accepted(NamedTuple):
    """A change that does not fail `review`, `drift` or `diff`. Its names may be globs."""

    place: Place
    id: str
    reason: str
    schema: str = "*"
    property: str = "*"
    operation: str = "*"


@dataclass(frozen=True)
class Package:
    """What to generate, from what, and where: one entry of the config."""

    name: str
    root: Path
    """The folder that `sources` and `overlays` are relative to."""
    sources: Sequence[str]
    out: Path
    place: Place
    overlays: Sequence[str] = ()
    python: str | None = None
    """The interpreter that has the SDK: a path, or a name on the PATH."""
    style: str | None = None
    client: str | None = None
    include: Sequence[str] = ()
    api: bool = False
    names: Mapping[str, str] = field(default_factory=dict)
    patched_spec: Path | None = None
    templates: Path | None = None
    access: Access = field(default_factory=Access)
    accepted: Sequence[Accepted] = ()
    notices: Sequence[Notice] = ()
    """Warnings about its settings."""
    is_configured: bool = False
    """False for a package that is made from command-line arguments. It then has no lock."""
    has_models: bool = True
    """False for a bare spec outside any project, from which no classes were generated."""

    @property
    def parts(self) -> list["Package"]:
        """A one-source package for each source.

        A remote source is "pinned": the project commits a copy, in a file named after the part. So
        the remote parts get distinct names: NAME, NAME.2 and so on. A local part's name is unused.
        """
        parts = []
        pinnable_count = 0
        for source in self.sources:
            if open_source(source, self.root).is_pinnable:
                pinnable_count += 1
            name = f"{self.name}.{pinnable_count}" if pinnable_count > 1 else self.name
            parts.append(replace(self, name=name, sources=(source,)))
        return parts

    def open_source(self) -> Source:
        """Returns the only source of this package, which is one of `parts`. Nothing is read yet."""
        (source,) = self.sources
        return open_source(source, self.root)

    @property
    def sdk_module(self) -> str | None:
        """For a source `python:MODULE`, that module."""
        for source in self.sources:
            module = sdk_module(source)
            if module is not None:
                return module
        return None

    @property
    def is_pinned(self) -> bool:
        """Whether any of its sources is read from a pinned copy under upstream/."""
        return self.is_configured and any(part.open_source().is_pinnable for part in self.parts)


class Config(NamedTuple):
    """A config file, and its packages by name."""

    path: Path
    packages: dict[str, Package]

    def select(self, names: Sequence[str]) -> list[Package]:
        """Returns the packages with these names, or all if none is named."""
        packages = []
        for name in dict.fromkeys(names or self.packages):
            if name not in self.packages:
                message = f"There is no package {name!r}."
                next_step = did_you_mean(name, self.packages, f"It has {', '.join(self.packages)}.")
                raise SpecfixError.at(display(self.path), message, next_step)
            packages.append(self.packages[name])
        return packages


def find_config(start: Path) -> Path | None:
    """Returns the nearest config, in this folder or above it."""
    for folder in (start, *start.parents):
        if (folder / CONFIG_NAME).exists():
            return folder / CONFIG_NAME
        pyproject = folder / "pyproject.toml"
        if pyproject.is_file() and configures(read_bytes(pyproject)):
            return pyproject
    return None


def configures(pyproject: bytes) -> bool:
    """Whether a pyproject.toml has a table for specfix. It is not parsed, as it may be faulty."""
    # Dropping the NUL bytes lets the pattern match a file in UTF-16 too.
    content = pyproject.replace(b"\0", b"")
    return _TOOL_TABLE_OUTSIDE_COMMENT.search(content) is not None


def load_config(path: Path | None) -> Config:
    """Reads the config at `path`, or else the nearest one."""
    path = path or find_config(Path.cwd())
    if path is None:
        message = "There is no such file in this folder or above it."
        raise SpecfixError.at(CONFIG_NAME, message, "Run `specfix init SOURCE`, or name a spec.")
    return parse_config(read_bytes(path), path.absolute())


def parse_config(content: bytes, path: Path) -> Config:
    """Returns the config in `content`, with paths relative to `path`. Raises with every fault."""
    file = parse_toml(content, display(path))
    prefix = ("tool", "specfix") if path.name == "pyproject.toml" else ()
    checker = TableChecker(file, prefix)
    packages = _ConfigReader(checker, path.parent).read(mapping_at(file.data, *prefix))
    if checker.problems:
        raise SpecfixError(*checker.problems)
    return Config(path, packages)


def is_package_name(name: str) -> bool:
    """Whether Python can import a package of this name on any system."""
    return name.isidentifier() and name.isascii() and not keyword.iskeyword(name)


def refuse_unfit_for_sdk(package: Package) -> None:
    """Raises if a package with a `python:` source has a setting that is for generated models."""
    module = package.sdk_module
    if module is None:
        return

    if len(package.sources) > 1:
        message = "A python: source does not go with others, since its classes stay the SDK's."
        raise SpecfixError.at(package.place, message, "Give it a package of its own.")
    for key in ("style", "client", "include", "api", "names"):
        if getattr(package, key):
            message = f"`{key}` does not go with a python: source, whose classes stay the SDK's."
            raise SpecfixError.at(package.place, message, "Leave it out.")
    if package.out.name == module.partition(".")[0]:
        message = f"A package called {package.out.name} would hide the SDK."
        raise SpecfixError.at(package.place, message, "Give it another name.")


class _ConfigReader:
    """Turns tables into packages. It goes on after a fault, which it reports to the checker."""

    def __init__(self, checker: TableChecker, root: Path) -> None:
        self._checker = checker
        self._root = root

    def read(self, top_table: Json) -> dict[str, Package]:
        tables = self._checker.valid_keys(top_table, (), _TOP_TABLE).get("packages", {})
        if not tables and not self._checker.problems:
            next_step = "Add [packages.NAME] with a `source`."
            self._checker.report((), "No package is configured.", next_step)
        if len(tables) > _MAX_PACKAGES:
            message = f"There are more than the limit of {_MAX_PACKAGES} packages."
            self._checker.report(("packages",), message, "Split them among several configs.")
            return {}

        packages = {name: self._package(name, table) for name, table in tables.items()}
        for first_name, second_name in combinations(sorted(packages), 2):
            self._check_separate_outputs(packages[first_name], packages[second_name])
        return packages

    def _check_separate_outputs(self, first: Package, second: Package) -> None:
        at = ("packages", second.name)
        both = f"{first.name} and {second.name}"
        if _is_same_path(first.out, second.out):
            message = f"{both} have the same `out`."
            self._checker.report((*at, "out"), message, "Give each its own folder.")
        if _is_same_path(first.patched_spec, second.patched_spec):
            message = f"{both} have the same `patched-spec`."
            self._checker.report((*at, "patched-spec"), message, "Give each its own file.")

    def _package(self, name: str, table: Json) -> Package:
        at = ("packages", name)
        if not is_package_name(name):
            message = f"{name!r} cannot be the name of a Python package."
            self._checker.report(at, message, "Use letters, digits and underscores.")
        settings = self._package_settings(table, at)
        accepted = [self._accepted(entry, (*at, "accept")) for entry in settings.get("accept", ())]

        # The style and the client are checked later, and an error then names this line.
        place = self._checker.place(at)
        if "client" in settings:
            place = self._checker.place((*at, "client"))
        elif "style" in settings:
            place = self._checker.place((*at, "style"))

        return Package(
            name=name,
            root=self._root,
            sources=settings.get("source", ()),
            out=self._path(settings.get("out")) or self._root / "generated" / name,
            place=place,
            overlays=settings.get("overlays", ()),
            python=self._interpreter(settings.get("python")),
            style=settings.get("style"),
            client=settings.get("client"),
            include=settings.get("include", ()),
            api=settings.get("api", False),
            names=settings.get("names", {}),
            patched_spec=self._path(settings.get("patched-spec")),
            templates=self._path(settings.get("templates")),
            access=self._access(settings),
            accepted=accepted,
            notices=self._retired_key_notices(table, at),
            is_configured=True,
        )

    def _package_settings(self, table: Json, at: KeyPath) -> dict[str, Json]:
        """Returns the valid entries of a package's table, with `source` always as a list."""
        report = self._checker.report
        single_source = text_at(table, "source")
        if single_source:
            table = {**table, "source": [single_source]}
        settings = self._checker.valid_keys(table, at, _PACKAGE_TABLE)

        if len(settings.get("source", ())) > MAX_SOURCES:
            message = f"`source` is over the limit of {MAX_SOURCES} entries."
            report((*at, "source"), message, "Put CRDs in one folder, and name that.")
        for key in ("source", "overlays", "include", "allow-refs"):
            if not all(has_type(item, str) for item in settings.get(key, ())):
                report((*at, key), f"`{key}` must hold only text.", "Put each item in quotes.")
                del settings[key]
        for key in ("out", "patched-spec"):
            if key in settings and not settings[key].strip():
                report((*at, key), f"`{key}` is empty.", "Name a path, or leave the key out.")
        for key, class_name in settings.get("names", {}).items():
            if not isinstance(class_name, str):
                next_step = 'Put both sides in quotes: "io.example.v1.Pet" = "Pet".'
                report((*at, "names", key), f"The name for {key!r} is not text.", next_step)
        return settings

    def _retired_key_notices(self, table: Json, at: KeyPath) -> list[Notice]:
        # `old-names = false` asks for what happens anyway, so only a true value gets a warning.
        if not mapping_at(table).get("old-names"):
            return []
        place = self._checker.place((*at, "old-names"))
        message = "`old-names` has no effect: the first release's class names are no longer kept."
        next_step = "Delete it. To keep the old name of a class, give it that name under `names`."
        return [Problem(place, message, next_step).as_warning("retired-key")]

    def _accepted(self, table: Json, at: KeyPath) -> Accepted:
        entries = self._checker.valid_keys(table, at, _ACCEPT_TABLE)
        return Accepted(
            place=self._checker.place(at),
            id=entries.get("id", ""),
            reason=entries.get("reason", ""),
            schema=entries.get("schema", "*"),
            property=entries.get("property", "*"),
            operation=entries.get("operation", "*"),
        )

    def _access(self, settings: Mapping[str, Json]) -> Access:
        credentials: dict[str, Json] = {}
        for key, field_name in _ACCESS_FIELDS.items():
            if OPTIONS[field_name].kind is Path:
                credentials[field_name] = self._path(settings.get(key))
            else:
                credentials[field_name] = settings.get(key)

        allowed_refs = []
        for location in settings.get("allow-refs", ()):
            if "://" not in location:
                location = (self._root / portable(location)).absolute().as_uri()
            allowed_refs.append(location)
        return Access(**credentials, allowed_refs=tuple(allowed_refs))

    def _interpreter(self, name: str | None) -> str | None:
        """Returns a path as relative to the config, and a bare name as it is, for the PATH."""
        if name and ("/" in name or "\\" in name):
            return str(self._path(name))
        return name

    def _path(self, text: str | None) -> Path | None:
        if text is None:
            return None
        return self._root / portable(text)


def _is_same_path(first: Path | None, second: Path | None) -> bool:
    if first is None or second is None:
        return False
    return identity(first) == identity(second)

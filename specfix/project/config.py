"""specfix.toml, or `[tool.specfix]` in pyproject.toml."""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from specfix.document import Json, mapping_at, text_at
from specfix.document.limits import MAX_SOURCES
from specfix.errors import Place, Problem, SpecfixError, did_you_mean
from specfix.files import display, identity, portable, read_bytes
from specfix.project.sources import open_source
from specfix.project.toml import TomlFile, parse_toml
from specfix.sources.access import OPTIONS, Access
from specfix.sources.source import Source
from specfix.sources.urls import sdk_module

CONFIG_NAME = "specfix.toml"

_MAX_PACKAGES = 200
_MAX_PROBLEMS = 50
_PATHS = ("out", "patched-spec", "templates")
_ACCESS_KEYS = {name.replace("_", "-"): name for name in OPTIONS}
_PACKAGE_KEYS: dict[str, type] = {
    "source": list,
    **dict.fromkeys(("python", "style", "client", *_PATHS, *_ACCESS_KEYS), str),
    **dict.fromkeys(("overlays", "include", "allow-refs", "accept"), list),
    "api": bool,
    "names": dict,
}
_RETIRED_PACKAGE_KEYS = ("old-names",)
"""Keys that an earlier `specfix init` wrote. They have no effect."""
_ACCEPT_KEYS: dict[str, type] = dict.fromkeys(
    ("id", "schema", "property", "operation", "reason"), str
)
_WORDS: dict[type, str] = {
    str: "text in quotes",
    list: "a list in brackets",
    dict: "a table",
    bool: "true or false",
}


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
    is_configured: bool = False
    """If not, it comes from the command line, and has no lock."""
    has_models: bool = True
    """If not, it is a bare spec outside any project, and no program uses classes of it."""

    @property
    def parts(self) -> list["Package"]:
        """A package for each source, under the name that it is pinned by: NAME, NAME.2, and on."""
        parts, pinned = [], 0
        for source in self.sources:
            pinned += open_source(source, self.root).is_pinnable
            name = f"{self.name}.{pinned}" if pinned > 1 else self.name
            parts.append(replace(self, name=name, sources=(source,)))
        return parts

    def open_source(self) -> Source:
        """The source of one of `parts`. Nothing is read yet."""
        (source,) = self.sources
        return open_source(source, self.root)

    @property
    def sdk_module(self) -> str | None:
        """For a source `python:MODULE`, that module."""
        return next((name for name in map(sdk_module, self.sources) if name is not None), None)

    @property
    def is_pinned(self) -> bool:
        """Whether any of its upstream is read from a copy that the lock vouches for."""
        return self.is_configured and any(each.open_source().is_pinnable for each in self.parts)


class Config(NamedTuple):
    """A config file, and its packages by name."""

    path: Path
    packages: dict[str, Package]

    def select(self, names: Sequence[str]) -> list[Package]:
        """The packages with these names, or all if none is named. Raises for an unknown name."""
        for name in names:
            if name not in self.packages:
                next_step = did_you_mean(name, self.packages, f"It has {', '.join(self.packages)}.")
                raise SpecfixError.at(
                    display(self.path), f"There is no package {name!r}.", next_step
                )
        return [self.packages[name] for name in dict.fromkeys(names or self.packages)]


def find_config(start: Path) -> Path | None:
    """The nearest config, in this folder or above it."""
    for folder in (start, *start.parents):
        if (folder / CONFIG_NAME).exists():
            return folder / CONFIG_NAME
        if (pyproject := folder / "pyproject.toml").is_file() and configures(read_bytes(pyproject)):
            return pyproject
    return None


def configures(pyproject: bytes) -> bool:
    """Whether a pyproject.toml has a table for specfix. It is not parsed, as it may be faulty."""
    return re.search(rb"(?m)^[^#\n]*tool\.specfix\b", pyproject.replace(b"\0", b"")) is not None


def load_config(path: Path | None) -> Config:
    """Read the config at `path`, or else the nearest one."""
    path = path or find_config(Path.cwd())
    if path is None:
        message = "There is no such file in this folder or above it."
        raise SpecfixError.at(CONFIG_NAME, message, "Run `specfix init SOURCE`, or name a spec.")
    return parse_config(read_bytes(path), path.absolute())


def parse_config(content: bytes, path: Path) -> Config:
    """The config in `content`, with paths relative to `path`. Raises with all its faults."""
    reader = _Reader(parse_toml(content, display(path)), path)
    packages = reader.packages()
    if reader.problems:
        raise SpecfixError(*reader.problems)
    return Config(path, packages)


def is_package_name(name: str) -> bool:
    """Whether Python can import a package of this name on any system."""
    return name.isidentifier() and name.isascii() and not keyword.iskeyword(name)


def refuse_unfit_for_sdk(package: Package) -> None:
    """Raises if a package with a `python:` source has a setting that is for generated models."""
    if (module := package.sdk_module) is None:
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


class _Reader:
    def __init__(self, file: TomlFile, path: Path) -> None:
        self.file = file
        self.root = path.parent
        self.prefix = ("tool", "specfix") if path.name == "pyproject.toml" else ()
        self.problems: list[Problem] = []

    def packages(self) -> dict[str, Package]:
        top = self.table(mapping_at(self.file.data, *self.prefix), (), {"packages": dict})
        if not top.get("packages") and not self.problems:
            self.report((), "No package is configured.", "Add [packages.NAME] with a `source`.")
        if len(top.get("packages", ())) > _MAX_PACKAGES:
            message = f"There are more than the limit of {_MAX_PACKAGES} packages."
            self.report(("packages",), message, "Split them among several configs.")
            return {}
        packages = {name: self.package(name, raw) for name, raw in top.get("packages", {}).items()}
        for one, other in permutations(packages.values(), 2):
            if one.name < other.name:
                self.refuse_shared_outputs(one, other)
        return packages

    def refuse_shared_outputs(self, one: Package, other: Package) -> None:
        at, both = ("packages", other.name), f"{one.name} and {other.name}"
        if identity(one.out) == identity(other.out):
            self.report((*at, "out"), f"{both} have the same `out`.", "Give each its own folder.")
        spec, other_spec = one.patched_spec, other.patched_spec
        if spec and other_spec and identity(spec) == identity(other_spec):
            message = f"{both} have the same `patched-spec`."
            self.report((*at, "patched-spec"), message, "Give each its own file.")

    def package(self, name: str, raw: Json) -> Package:
        at = ("packages", name)
        if not is_package_name(name):
            message = f"{name!r} cannot be the name of a Python package."
            self.report(at, message, "Use letters, digits and underscores.")
        if source := text_at(raw, "source"):
            raw = {**raw, "source": [source]}
        keys = self.table(raw, at, _PACKAGE_KEYS, required=("source",))
        if len(keys.get("source", ())) > MAX_SOURCES:
            message = f"`source` is over the limit of {MAX_SOURCES} entries."
            self.report((*at, "source"), message, "Put CRDs in one folder, and name that.")
        for key in ("source", "overlays", "include", "allow-refs"):
            if not all(isinstance(item, str) and "\0" not in item for item in keys.get(key, ())):
                self.report((*at, key), f"`{key}` must hold only text.", "Put each item in quotes.")
                del keys[key]
        for key in ("out", "patched-spec"):
            if key in keys and not keys[key].strip():
                self.report((*at, key), f"`{key}` is empty.", "Name a path, or leave the key out.")
        paths = {key: self.root / portable(keys[key]) for key in _PATHS if key in keys}
        allowed = tuple(
            item if "://" in item else (self.root / portable(item)).absolute().as_uri()
            for item in keys.get("allow-refs", ())
        )
        credentials: dict[str, Json] = {
            name: self.root / portable(keys[key]) if OPTIONS[name].kind is Path else keys[key]
            for key, name in _ACCESS_KEYS.items()
            if key in keys
        }
        return Package(
            name,
            self.root,
            keys.get("source", ()),
            out=paths.get("out", self.root / "generated" / name),
            place=self.file.place(
                *self.prefix, *at, *sorted({"client", "style"} & keys.keys())[:1]
            ),
            overlays=keys.get("overlays", ()),
            python=self.interpreter(keys.get("python")),
            style=keys.get("style"),
            client=keys.get("client"),
            include=keys.get("include", ()),
            api=keys.get("api", False),
            names=self.class_names((*at, "names"), keys.get("names", {})),
            patched_spec=paths.get("patched-spec"),
            templates=paths.get("templates"),
            access=Access(**credentials, allowed_refs=allowed),
            accepted=[self.accepted((*at, "accept"), each) for each in keys.get("accept", ())],
            is_configured=True,
        )

    def class_names(self, at: tuple[str, ...], table: dict[str, Json]) -> dict[str, str]:
        for key, name in table.items():
            if not isinstance(name, str):
                next_step = 'Put both sides in quotes: "io.example.v1.Pet" = "Pet".'
                self.report((*at, key), f"The name for {key!r} is not text.", next_step)
        return table

    def interpreter(self, name: str | None) -> str | None:
        is_path = name is not None and re.search(r"[/\\]", name)
        return str(self.root / portable(name)) if name and is_path else name

    def accepted(self, at: tuple[str, ...], raw: Json) -> Accepted:
        keys = self.table(raw, at, _ACCEPT_KEYS, required=("id", "reason"))
        return Accepted(self.file.place(*self.prefix, *at), **{"id": "", "reason": "", **keys})

    def table(
        self,
        raw: Json,
        at: tuple[str, ...],
        known: Mapping[str, type],
        required: Sequence[str] = (),
    ) -> dict[str, Json]:
        """The keys of a table that are valid. The rest are reported."""
        if not isinstance(raw, dict):
            header = ".".join((*self.prefix, *at))
            # `accept` is a list of tables, which TOML heads with two brackets.
            header = f"[[{header}]]" if known is _ACCEPT_KEYS else f"[{header}]"
            self.report(at, f"`{at[-1]}` must be a table.", f"Write {header}.")
            return {}
        sound = {}
        for key, value in raw.items():
            if known is _PACKAGE_KEYS and key in _RETIRED_PACKAGE_KEYS:
                continue
            if key not in known:
                next_step = did_you_mean(key, known, f"The keys here are {', '.join(known)}.")
                self.report((*at, key), f"Unknown key {key!r}.", next_step)
            elif not isinstance(value, known[key]) or (isinstance(value, str) and "\0" in value):
                wanted = "text in quotes, or a list" if key == "source" else _WORDS[known[key]]
                self.report((*at, key), f"`{key}` has the wrong type.", f"Make it {wanted}.")
            else:
                sound[key] = value
        for key in required:
            if not raw.get(key):
                self.report(at, f"`{key}` is missing.", "Add it.")
        return sound

    def report(self, at: tuple[str, ...], message: str, next_step: str) -> None:
        # Finding a key's line takes a search of the file.
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(self.file.place(*self.prefix, *at), message, next_step))

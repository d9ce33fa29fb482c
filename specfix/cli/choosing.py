"""The packages that a command works on: from the config, or from the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specfix.errors import Place, SpecfixError
from specfix.files import display
from specfix.project.config import Config, Package, find_config, load_config
from specfix.project.overlays import BUILTIN
from specfix.sources.access import Access


def loose_package(
    specs: Sequence[str],
    overlays: Sequence[str] | None,
    config: Path | None,
    name: str | None,
    out: Path = Path(),
) -> Package:
    """A package for the specs on the command line. They may refer to what the project allows."""
    try:
        packages = _of_project(config, name)
    except SpecfixError:
        if config or name:
            raise
        # A spec on the command line needs no config, so a faulty one only allows nothing.
        packages = []
    access = Access(allowed_refs=tuple(p for each in packages for p in each.access.allowed_refs))
    folder, place = out.absolute(), Place("the command line")
    return Package(folder.name, Path.cwd(), specs, folder, place, overlays or (), access=access)


def compared_package(spec: str, config: Path | None, name: str | None) -> Package:
    """A spec for `diff`. Within a project its models are the package's, as they are for `drift`."""
    loose, packages = loose_package([spec], None, config, name), _of_project(config, name)
    if len(packages) != 1:
        return replace(loose, has_models=bool(packages))
    return replace(
        loose,
        style=packages[0].style,
        client=packages[0].client,
        api=packages[0].api,
        place=packages[0].place,
    )


def one_package(
    specs: Sequence[str] | None,
    overlays: Sequence[str] | None,
    name: str | None,
    config: Path | None,
) -> Package:
    """Overlays from the command line go after those of a configured package."""
    if specs:
        return loose_package(specs, overlays, config, name)
    loaded = load_config(config)
    packages = loaded.select([name] if name else [])
    if len(packages) > 1:
        next_step = f"Choose with --package: {', '.join(loaded.packages)}."
        raise SpecfixError.at(display(loaded.path), "There are several packages.", next_step)
    added = [
        each if each.startswith(BUILTIN) else str(Path(each).absolute()) for each in overlays or ()
    ]
    return replace(packages[0], overlays=[*packages[0].overlays, *added])


def project_around(config: Path | None = None, replaced: Path | None = None) -> Config | None:
    """The project whose files a command must leave alone, if it is run within one.

    A faulty config raises only if the command would overwrite `replaced`, which may be among them.
    """
    path = config or find_config(Path.cwd())
    try:
        return load_config(path) if path else None
    except SpecfixError:
        if replaced and replaced.is_file():
            raise
        return None


def refuse_together(first: str, others: Mapping[str, object], next_step: str) -> None:
    """Raises if any of the `others` is given, since it does not go with `first`."""
    for name, value in others.items():
        if value:
            raise SpecfixError.at(name, f"This does not go with {first}.", next_step)


def _of_project(config: Path | None, name: str | None) -> list[Package]:
    """The project's packages, or none outside a project. Raises if its config is faulty."""
    if not (config or name or find_config(Path.cwd())):
        return []
    return load_config(config).select([name] if name else [])

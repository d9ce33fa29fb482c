"""The packages that a command works on: those of the config, or one that its options describe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specfix.errors import Place, SpecfixError
from specfix.files import display
from specfix.project.config import Config, Package, find_config, load_config
from specfix.project.overlays import BUILTIN
from specfix.sources.access import Access

COMMAND_LINE = Place("the command line")


def configured_packages(config: Path | None, name: str | None) -> list[Package]:
    """Return the config's package of this name, or without a name, all its packages."""
    return _select(load_config(config), name)


def unconfigured_package(
    specs: Sequence[str],
    overlays: Sequence[str] = (),
    config: Path | None = None,
    name: str | None = None,
    out: Path = Path(),
) -> Package:
    """Return a package for specs that are named on the command line.

    Their `$ref`s may lead to any place that a package of the surrounding project allows.
    """
    try:
        packages = _packages_around(config, name)
    except SpecfixError:
        if config or name:
            raise
        # These specs need no config, so a faulty config only means no allowed references.
        packages = []

    allowed_refs: list[str] = []
    for package in packages:
        allowed_refs += package.access.allowed_refs

    folder = out.absolute()
    return Package(
        name=folder.name,
        root=Path.cwd(),
        sources=specs,
        out=folder,
        place=COMMAND_LINE,
        overlays=overlays,
        access=Access(allowed_refs=tuple(allowed_refs)),
    )


def compared_package(spec: str, config: Path | None, name: str | None) -> Package:
    """Return a package for a spec that `diff` compares.

    Within a project it gets the kind of models that the project has, so that `diff` and `drift`
    agree on the same two files.
    """
    package = unconfigured_package([spec], config=config, name=name)
    around = _packages_around(config, name)
    if not around:
        return replace(package, has_models=False)
    if len(around) > 1:
        # Nothing says which package the spec belongs to, so it gets the default kind of models.
        return package

    (configured,) = around
    return replace(
        package,
        style=configured.style,
        client=configured.client,
        api=configured.api,
        place=configured.place,
    )


def one_package(
    specs: Sequence[str], overlays: Sequence[str], name: str | None, config: Path | None
) -> Package:
    """Return the package for `specs`, or else the one configured package that `name` selects.

    The `overlays` go after those of a configured package.
    """
    if specs:
        return unconfigured_package(specs, overlays, config, name)

    project = load_config(config)
    packages = _select(project, name)
    if len(packages) > 1:
        next_step = f"Choose with --package: {', '.join(project.packages)}."
        raise SpecfixError.at(display(project.path), "There are several packages.", next_step)

    (package,) = packages
    all_overlays = list(package.overlays)
    for overlay in overlays:
        if overlay.startswith(BUILTIN):
            all_overlays.append(overlay)
        else:
            # A package's overlays are relative to its config, and these to the current folder.
            all_overlays.append(str(Path(overlay).absolute()))
    return replace(package, overlays=all_overlays)


def project_around(config: Path | None = None, replaced: Path | None = None) -> Config | None:
    """Return the config of the surrounding project, or None if there is none.

    Commands use it to avoid overwriting the project's files. A faulty config counts as none, unless
    the command is about to overwrite the file `replaced`, which may belong to the project.
    """
    path = config or find_config(Path.cwd())
    if path is None:
        return None
    try:
        return load_config(path)
    except SpecfixError:
        if replaced and replaced.is_file():
            raise
        return None


def refuse_together(
    first: str, others: Mapping[str, object], next_step: str = "Leave one out."
) -> None:
    """Raise if any option in `others` has a value, since it conflicts with `first`."""
    for name, value in others.items():
        if value:
            raise SpecfixError.at(name, f"This does not go with {first}.", next_step)


def _select(project: Config, name: str | None) -> list[Package]:
    return project.select([name] if name else [])


def _packages_around(config: Path | None, name: str | None) -> list[Package]:
    """Return the project's packages, or none outside a project. Raise if its config is faulty.

    A diff must not pass over a faulty config, whose style and `accept` entries decide its verdict.
    """
    if config or name or find_config(Path.cwd()):
        return configured_packages(config, name)
    return []

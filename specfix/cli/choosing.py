"""The packages that a command works on: from the config, or from the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specfix.errors import Place, SpecfixError
from specfix.project.config import Access, Package, load_config
from specfix.project.files import display


def loose_package(
    spec: str, overlays: Sequence[str] | None, access: Access, out: Path = Path()
) -> Package:
    folder = out.absolute()
    place = Place("the command line")
    return Package(folder.name, Path.cwd(), spec, folder, place, overlays or (), access=access)


def one_package(
    spec: str | None,
    overlays: Sequence[str] | None,
    name: str | None,
    config: Path | None,
    access: Access,
) -> Package:
    """Overlays from the command line go after those of a configured package."""
    if spec:
        return loose_package(spec, overlays, with_allowed_refs(access, config, name))
    loaded = load_config(config)
    packages = loaded.select([name] if name else [])
    if len(packages) > 1:
        next_step = f"Choose with --package: {', '.join(loaded.packages)}."
        raise SpecfixError.at(display(loaded.path), "There are several packages.", next_step)
    added = [
        each if each.startswith("builtin:") else str(Path(each).absolute())
        for each in overlays or ()
    ]
    return with_access(replace(packages[0], overlays=[*packages[0].overlays, *added]), access)


def with_access(package: Package, access: Access) -> Package:
    return replace(package, access=package.access.overridden_by(access))


def with_allowed_refs(access: Access, config: Path | None, name: str | None) -> Access:
    """For a spec on the command line, the places that the project lets references lead to."""
    try:
        packages = load_config(config).select([name] if name else [])
    except SpecfixError:
        # Such a spec needs no config, so one that is absent or faulty only allows nothing.
        return access
    allowed = (place for package in packages for place in package.access.allowed_refs)
    return access._replace(allowed_refs=tuple(allowed))


def refuse_together(first: str, others: Mapping[str, object], next_step: str) -> None:
    for name, value in others.items():
        if value:
            raise SpecfixError.at(name, f"This does not go with {first}.", next_step)

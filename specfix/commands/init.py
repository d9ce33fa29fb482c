"""Start a project in a folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from specfix.codegen.target import target_for
from specfix.commands.result import Result
from specfix.errors import Place
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.scaffold import create_project, default_name
from specfix.sources.access import Access


def init(
    folder: Path,
    sources: Sequence[str],
    name: str | None,
    style: str | None,
    client: str | None,
    api: bool,
    python: str | None,
    access: Access,
) -> Result:
    """Write the config and a folder for overlays. It uses no network, and imports no SDK."""
    place = Place("the command line")
    target_for(style, client, place)
    name = name or default_name(sources[0], client)
    package = Package(
        name, folder, sources, folder / name, place, (), python, style, client, api=api
    )
    refuse_unfit_for_sdk(package)
    path = create_project(replace(package, access=access))
    return Result(remarks=[f"Wrote {path.name} and overlays/."], next_command="specfix regen")

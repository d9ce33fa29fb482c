"""The init command: start a project in the current folder."""

from collections.abc import Sequence
from pathlib import Path

from specfix.codegen.target import target_for
from specfix.commands.choosing import COMMAND_LINE
from specfix.commands.result import Result
from specfix.project.config import Package, refuse_unfit_for_sdk
from specfix.project.scaffold import create_project, default_name
from specfix.sources.access import Access


def init(
    sources: Sequence[str],
    *,
    name: str | None,
    style: str | None,
    client: str | None,
    api: bool,
    python: str | None,
    access: Access,
) -> Result:
    """Write the config and a folder for overlays. This uses no network, and imports no SDK."""
    # This raises for an unknown style or client.
    target_for(style, client, COMMAND_LINE)

    name = name or default_name(sources[0], client)
    package = Package(
        name=name,
        root=Path.cwd(),
        sources=sources,
        out=Path.cwd() / name,
        place=COMMAND_LINE,
        python=python,
        style=style,
        client=client,
        api=api,
        access=access,
    )
    refuse_unfit_for_sdk(package)

    path = create_project(package)
    return Result(remarks=[f"Wrote {path.name} and overlays/."], next_command="specfix regen")

"""Start a project in a folder."""

from pathlib import Path

from specfix.codegen.target import target_for
from specfix.commands.result import Result
from specfix.errors import Place
from specfix.project.scaffold import create_project
from specfix.sources.access import Access


def init(
    folder: Path,
    source: str,
    name: str | None,
    style: str | None,
    client: str | None,
    access: Access,
) -> Result:
    """Write the config and a folder for overlays. It reads neither the source nor the network."""
    target_for(style, client, Place("the command line"))
    path = create_project(folder, source, name, style, client, access)
    return Result(remarks=[f"Wrote {path.name} and overlays/."], next_command="specfix regen")

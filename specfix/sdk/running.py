"""The environment in which a program's Python finds and installs a project's packages."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from specfix.errors import SpecfixError
from specfix.files import display
from specfix.project.config import Package

_STARTUP = Path(__file__).with_name("startup")
"""Holds only sitecustomize.py, which reads what this module writes."""


def environment_for(packages: Sequence[Package], current: Mapping[str, str]) -> dict[str, str]:
    """`current`, with the packages added. Raises if one has not been generated."""
    for_client = [
        p for p in packages if p.client or p.sdk_module in ("kubernetes", "kubernetes.client")
    ]
    if len(for_client) > 1 and any(each.client for each in for_client):
        message = (
            f"{for_client[0].name} and {for_client[1].name} are both for the Kubernetes client."
        )
        raise SpecfixError.at(for_client[1].place, message, "Choose one with --package.")
    lines = [*current.get("SPECFIX_RUN", "").split("\n"), *map(_line_for, packages)]
    folders = [str(_STARTUP), *filter(None, [current.get("PYTHONPATH")])]
    return {
        **current,
        "SPECFIX_RUN": "\n".join(dict.fromkeys(filter(None, lines))),
        "PYTHONPATH": os.pathsep.join(folders),
    }


def _line_for(package: Package) -> str:
    out = package.out.resolve()
    if not _is_generated(package):
        message = f"The package {package.name} has not been generated."
        raise SpecfixError.at(display(package.out), message, "Run `specfix regen` first.")
    # Within another package, it is imported by its dotted name.
    top = out
    while (top.parent / "__init__.py").is_file() and top.parent.name.isidentifier():
        top = top.parent
    name = ".".join(out.relative_to(top.parent).parts)
    sdk, moment = "", ""
    if package.sdk_module:
        sdk, moment = package.sdk_module.partition(".")[0], "before"
    elif package.client:
        sdk, moment = "kubernetes", "after"
    fields = (name, str(top.parent), sdk, moment)
    if any(char in field for field in fields for char in "\t\n") or "." in out.name:
        message = "Python cannot import a package from this path."
        raise SpecfixError.at(display(package.out), message, "Set `out` to a plainer one.")
    return "\t".join(fields)


def _is_generated(package: Package) -> bool:
    if package.sdk_module is not None:
        return (package.out / "corrections.py").is_file()
    start = package.out / "__init__.py"
    if not start.is_file():
        return False
    return not package.client or b"install" in start.read_bytes()

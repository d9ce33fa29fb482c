"""The environment in which a program's Python finds and installs a project's packages.

To *install* a package is to call its `install()`, which patches an SDK. `specfix run` lists the
packages in the variable SPECFIX_RUN, and startup/sitecustomize.py reads that in the program.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.errors import Place, SpecfixError
from specfix.files import display

# This folder goes on PYTHONPATH, so that Python runs its sitecustomize.py at start-up.
_STARTUP = Path(__file__).with_name("startup")
_KUBERNETES_MODULES = ("kubernetes", "kubernetes.client")

# Names such as `python3.13t`, `pythonw.exe`, `pypy3` and `py`.
_PYTHON = re.compile(r"(python|pypy)[0-9.]*[tw]?(\.exe)?|py(\.exe)?", re.IGNORECASE)
# Several flags may share a dash, and the last may take a value, as in `-uWerror`.
_PYTHON_OPTIONS = re.compile(
    r"""
    -(?=[A-Za-z])
    (?P<flags>[bBdEiIOPqRsSuvx]*)   # the options that take no value
    (?P<with_value>[cmWX]?)
    """,
    re.VERBOSE,
)
_ISOLATING_FLAGS = "IES"


class GeneratedPackage(NamedTuple):
    """What `specfix run` must know of one of the project's packages."""

    name: str
    place: Place
    """Where it is configured."""
    folder: Path
    sdk_module: str | None
    """The SDK that it corrects in place, if it does."""
    has_client: bool
    """Whether its models take the place of the Kubernetes client's."""


def environment_for(
    packages: Sequence[GeneratedPackage], current: Mapping[str, str]
) -> dict[str, str]:
    """Return the `current` environment with the packages added. Raises if one cannot be used."""
    _refuse_rivals_for_kubernetes(packages)

    # If this runs within another `specfix run`, the outer one's packages are kept.
    lines = [line for line in current.get("SPECFIX_RUN", "").split("\n") if line]
    for package in packages:
        line = _line_for(package)
        if line not in lines:
            lines.append(line)

    python_path = str(_STARTUP)
    if current.get("PYTHONPATH"):
        python_path += os.pathsep + current["PYTHONPATH"]
    return {**current, "SPECFIX_RUN": "\n".join(lines), "PYTHONPATH": python_path}


def refuse_isolated_python(command: Sequence[str]) -> None:
    """Raise if a command is Python with -I, -E or -S, which would skip the corrections."""
    if not _PYTHON.fullmatch(Path(command[0]).name):
        return
    flags = _python_flags(command[1:])
    for flag in _ISOLATING_FLAGS:
        if flag in flags:
            raise SpecfixError.at(
                f"{command[0]} -{flag}",
                "With this option, Python does not load what `specfix run` gives it.",
                "Leave it out, or have the program call its package's install().",
            )


def _python_flags(arguments: Sequence[str]) -> str:
    """Return the letters of Python's own flags. They end at a script, at -c or at -m."""
    flags = ""
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--check-hash-based-pycs":
            # Skip its value. Python's other long options, such as --help, run no program.
            next(remaining, None)
            continue
        options = _PYTHON_OPTIONS.match(argument)
        if options is None:
            break
        flags += options["flags"]
        if options["with_value"] in ("c", "m"):
            break
        if options["with_value"] and options.end() == len(argument):
            # The value is the next argument, as in `-W error`.
            next(remaining, None)
    return flags


def _refuse_rivals_for_kubernetes(packages: Sequence[GeneratedPackage]) -> None:
    """Raise if a package replaces the Kubernetes client's models and another also patches it."""
    if not any(package.has_client for package in packages):
        return
    rivals = []
    for package in packages:
        if package.has_client or package.sdk_module in _KUBERNETES_MODULES:
            rivals.append(package)
    if len(rivals) > 1:
        message = f"{rivals[0].name} and {rivals[1].name} are both for the Kubernetes client."
        raise SpecfixError.at(rivals[1].place, message, "Choose one with --package.")


def _line_for(package: GeneratedPackage) -> str:
    """Return the package's line of SPECFIX_RUN, whose fields are separated by tabs."""
    if not _is_generated(package):
        message = f"The package {package.name} has not been generated."
        raise SpecfixError.at(display(package.folder), message, "Run `specfix regen` first.")

    # If the folder lies within another Python package, it is imported by its dotted name.
    folder = package.folder.resolve()
    import_root = folder.parent
    while (import_root / "__init__.py").is_file() and import_root.name.isidentifier():
        import_root = import_root.parent
    dotted_name = ".".join(folder.relative_to(import_root).parts)

    # The import of `sdk` triggers the package's `install()`, just before or just after it.
    if package.sdk_module:
        sdk, moment = package.sdk_module.partition(".")[0], "before"
    elif package.has_client:
        sdk, moment = "kubernetes", "after"
    else:
        # A package of plain models only needs to be importable.
        sdk, moment = "", ""

    fields = [dotted_name, str(import_root), sdk, moment]
    has_separator = any("\t" in field or "\n" in field for field in fields)
    if has_separator or "." in folder.name:
        message = "Python cannot import a package from this path."
        raise SpecfixError.at(display(package.folder), message, "Set `out` to a plainer one.")
    return "\t".join(fields)


def _is_generated(package: GeneratedPackage) -> bool:
    if package.sdk_module is not None:
        return (package.folder / "corrections.py").is_file()
    init_file = package.folder / "__init__.py"
    if not init_file.is_file():
        return False
    if package.has_client:
        # A package that was generated before `client` was set has no `install` function.
        return b"install" in init_file.read_bytes()
    return True

"""The files of a new project."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w

from specfix.errors import SpecfixError
from specfix.files import STDIN, display, read_bytes
from specfix.project.config import CONFIG_NAME, configures, is_package_name
from specfix.project.writing import write_whole
from specfix.sources.access import OPTIONS, Access
from specfix.sources.urls import KUBERNETES_TAG, expand_source, is_url

_POOR_NAMES = {"swagger", "openapi", "spec", "kubernetes", *sys.stdlib_module_names}
_CONFIG = """\
# `specfix regen` turns each package below into Python models. Paths are relative to this file.

[packages.{name}]
{source}
overlays = [{overlays}]  # files, globs, folders or "builtin:kubernetes", in order
{choices}
# out = "generated/{name}"
# include = ["*.Job"]  # only these schemas, and all that they refer to
# patched-spec = "build/spec.json"  # also write the corrected spec, for other generators
{credentials}
"""
_NO_CREDENTIALS = (
    '# token-env = "API_TOKEN"  # the variable that holds a bearer token for the source'
)


def create_project(
    folder: Path,
    source: str,
    name: str | None,
    style: str | None,
    client: str | None,
    access: Access,
) -> Path:
    """Write a config for one package and an empty folder for overlays. Gives the config's path."""
    path, pyproject = folder / CONFIG_NAME, folder / "pyproject.toml"
    if path.exists() or (pyproject.is_file() and configures(read_bytes(pyproject))):
        found = display(path if path.exists() else pyproject)
        raise SpecfixError.at(found, "This project is configured already.", "Edit that file.")
    is_kubernetes = KUBERNETES_TAG.fullmatch(source)
    if source.startswith("kubernetes@") and not is_kubernetes:
        message = "This is not a Kubernetes release."
        raise SpecfixError.at(source, message, "Write all three numbers: kubernetes@v1.34.3.")
    name = name or ("k8s" if is_kubernetes or client else _name_for(source))
    if not is_package_name(name):
        message = f"{name!r} cannot be the name of a Python package."
        raise SpecfixError.at("--name", message, "Use letters, digits and underscores.")
    choices = (
        _setting("style", style) if style else '# style = "pydantic"  # or "plain"',
        _setting("client", client)
        if client
        else '# client = "kubernetes-36"  # be a drop-in for that official client',
    )
    text = _CONFIG.format(
        name=name,
        source=_setting("source", _storable(expand_source(source))),
        overlays='"builtin:kubernetes", "overlays"' if is_kubernetes else '"overlays"',
        choices="\n".join(choices),
        credentials=_credentials(access) or _NO_CREDENTIALS,
    )
    # git keeps no empty folder.
    write_whole(folder / "overlays" / ".gitkeep", b"")
    write_whole(path, text.encode())
    return path


def _setting(key: str, value: str) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")


def _credentials(access: Access) -> str:
    variable = access.token_env
    if variable and variable not in os.environ and not re.fullmatch("[A-Z_][A-Z0-9_]*", variable):
        message = "This may be the token itself, which does not belong in a committed file."
        raise SpecfixError.at("--token-env", message, "Name its variable, such as API_TOKEN.")
    return "\n".join(
        _setting(name.replace("_", "-"), value.as_posix() if isinstance(value, Path) else value)
        for name in OPTIONS
        if (value := getattr(access, name))
    )


def _storable(source: str) -> str:
    if source == STDIN:
        raise SpecfixError.at("stdin", "A project cannot read from stdin.", "Name a file or a URL.")
    if not is_url(source):
        return source.replace(os.sep, "/")
    if re.match(r"[^/]*//[^/]*@", source):
        message = "The URL holds credentials, which do not belong in a committed file."
        raise SpecfixError.at("SOURCE", message, "Leave them out, and set `token-env`.")
    return source


def _name_for(source: str) -> str:
    stem = Path(urlsplit(source).path if is_url(source) else source).stem
    name = re.match(r"(?:[a-z][a-z0-9]*)?", stem.lower())
    is_telling = name and len(name[0]) > 2 and name[0] not in _POOR_NAMES
    return name[0] if name and is_telling and is_package_name(name[0]) else "models"

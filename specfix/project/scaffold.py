"""The files of a new project."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w

from specfix.errors import SpecfixError
from specfix.files import STDIN, display, portable, read_bytes, read_document
from specfix.project.config import CONFIG_NAME, Package, configures, is_package_name
from specfix.project.writing import batch_in
from specfix.sources.access import OPTIONS, Access
from specfix.sources.urls import (
    KUBERNETES_TAG,
    cluster_context,
    expand_source,
    is_url,
    require_module,
    sdk_module,
)
from specfix.spec import Spec
from specfix.spec.kubernetes import is_preprocessed

_POOR_NAMES = {"swagger", "openapi", "spec", "kubernetes", *sys.stdlib_module_names}
_CONFIG = """\
# `specfix regen` turns each package below into Python models. Paths are relative to this file.

[packages.{name}]
{source}
overlays = [{overlays}]  # files, globs, folders or "builtin:kubernetes", in order
{choices}
# out = "generated/{name}"
# include = ["*.Job"]  # only these schemas, operations or tags, and all that they need
# patched-spec = "build/spec.json"  # also write the corrected spec, for other generators
{credentials}
"""
_SDK_CONFIG = """\
# `specfix regen` turns each package below into corrections. Paths are relative to this file.

[packages.{name}]
{source}
overlays = [{overlays}]  # files, globs, folders or "builtin:kubernetes", in order
{choices}
# out = "generated/{name}"
"""
_HINTS = {
    "python": '# python = ".venv/bin/python"  # the interpreter that has the SDK',
    "style": '# style = "pydantic"  # or "plain"',
    "client": '# client = "kubernetes-36"  # be a drop-in for that official client',
    "api": "# api = true  # also generate a client, with a method for each operation",
}
_NO_CREDENTIALS = (
    '# token-env = "API_TOKEN"  # the variable that holds a bearer token for the source'
)


def create_project(package: Package) -> Path:
    """Write a config for one package and an empty folder for overlays. Gives the config's path."""
    folder = package.root
    path, pyproject = folder / CONFIG_NAME, folder / "pyproject.toml"
    if os.path.lexists(path) or (pyproject.is_file() and configures(read_bytes(pyproject))):
        found = display(path if os.path.lexists(path) else pyproject)
        raise SpecfixError.at(found, "This project is configured already.", "Edit that file.")
    sources = [_storable(each) for each in package.sources]
    if not is_package_name(package.name):
        message = f"{package.name!r} cannot be the name of a Python package."
        raise SpecfixError.at("--name", message, "Use letters, digits and underscores.")
    is_kubernetes = any(_holds_kubernetes(package, each) for each in package.sources)
    text = (_CONFIG if package.sdk_module is None else _SDK_CONFIG).format(
        name=package.name,
        source=_setting("source", sources if sources[1:] else sources[0]),
        overlays='"builtin:kubernetes", "overlays"' if is_kubernetes else '"overlays"',
        choices="\n".join(_choices(package)),
        credentials=_credentials(package.access) or _NO_CREDENTIALS,
    )
    # git keeps no empty folder.
    keeper = folder / "overlays" / ".gitkeep"
    with batch_in(folder) as batch:
        if not os.path.lexists(keeper):
            batch.edit(keeper, None, b"")
        batch.edit(path, None, text.encode())
    return path


def default_name(source: str, client: str | None) -> str:
    """The name of a package that was given none."""
    if client or _is_kubernetes(source):
        return "k8s"
    if sdk_module(source) is not None:
        return f"{require_module(source).partition('.')[0]}_fixes"
    stem = Path(urlsplit(source).path if is_url(source) else source).stem
    word = re.split("[^a-z0-9]", stem.lower())[0]
    is_telling = len(word) > 2 and word not in _POOR_NAMES
    return word if is_telling and is_package_name(word) else "models"


def _is_kubernetes(source: str) -> bool:
    top = (sdk_module(source) or "").partition(".")[0]
    is_spec = KUBERNETES_TAG.fullmatch(source) or cluster_context(source) is not None
    return top in ("kubernetes", "kubernetes_asyncio") or bool(is_spec)


def _holds_kubernetes(package: Package, source: str) -> bool:
    """Whether a source has Kubernetes' own API groups, as far as a local look can tell."""
    # A source that cannot be read is for `regen` to report.
    with suppress(SpecfixError, OSError):
        if (path := package.root / portable(source)).is_dir():
            return False
        if path.is_file():
            names = Spec(read_document(path).data, source).raw_schemas
            return is_preprocessed(names) or any(n.startswith("io.k8s.api.") for n in names)
    return bool(package.client) or _is_kubernetes(source)


def _choices(package: Package) -> list[str]:
    python = package.python and package.python.replace(os.sep, "/")
    settings: dict[str, str | bool | None] = {
        "python": python,
        "style": package.style,
        "client": package.client,
        "api": package.api,
    }
    hinted = ("style", "client", "api") if package.sdk_module is None else ("python",)
    return [
        _setting(key, value) if value else _HINTS[key]
        for key, value in settings.items()
        if value or key in hinted
    ]


def _setting(key: str, value: str | bool | list[str]) -> str:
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


def _storable(text: str) -> str:
    """A source as the config spells it. Raises if it does not belong in one."""
    source = expand_source(text)
    if source.startswith("kubernetes@"):
        message = "This is not a Kubernetes release."
        raise SpecfixError.at(source, message, "Write all three numbers: kubernetes@v1.34.3.")
    if source == STDIN:
        raise SpecfixError.at("stdin", "A project cannot read from stdin.", "Name a file or a URL.")
    if sdk_module(source) is not None:
        return f"python:{require_module(source)}"
    if not is_url(source):
        return source.replace(os.sep, "/")
    if re.match(r"[^/]*//[^/]*@", source):
        message = "The URL holds credentials, which do not belong in a committed file."
        raise SpecfixError.at("SOURCE", message, "Leave them out, and set `token-env`.")
    return source

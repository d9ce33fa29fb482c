"""Creates the files of a new project, for `specfix init`."""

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
"""As a package's name, these would say nothing, or would hide another module."""
_MIN_NAME_LENGTH = 3
_VARIABLE_NAME = re.compile("[A-Z_][A-Z0-9_]*")
_URL_WITH_CREDENTIALS = re.compile(r"[^/]*//[^/]*@")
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
_SDK_HINTS = {"python": '# python = ".venv/bin/python"  # the interpreter that has the SDK'}
_HINTS = {
    "style": '# style = "pydantic"  # or "plain"',
    "client": '# client = "kubernetes-36"  # be a drop-in for that official client',
    "api": "# api = true  # also generate a client, with a method for each operation",
}
_CREDENTIALS_HINT = (
    '# token-env = "API_TOKEN"  # the variable that holds a bearer token for the source'
)


def create_project(package: Package) -> Path:
    """Writes a config for one package and an empty folder for overlays. Returns the config."""
    _refuse_configured(package.root)
    config_text = _config_text(package)

    config = package.root / CONFIG_NAME
    # git keeps no empty folder.
    placeholder = package.root / "overlays" / ".gitkeep"
    with batch_in(package.root) as batch:
        if not os.path.lexists(placeholder):
            batch.edit(placeholder, None, b"")
        batch.edit(config, None, config_text.encode())
    return config


def default_name(source: str, client: str | None) -> str:
    """Returns the name of a package that was given none: `petstore` for `petstore-v2.json`."""
    if client or _names_kubernetes(source):
        return "k8s"
    if sdk_module(source) is not None:
        top_module = require_module(source).partition(".")[0]
        return f"{top_module}_fixes"

    path = urlsplit(source).path if is_url(source) else source
    first_word = re.split("[^a-z0-9]", Path(path).stem.lower())[0]
    is_descriptive = len(first_word) >= _MIN_NAME_LENGTH and first_word not in _POOR_NAMES
    if is_descriptive and is_package_name(first_word):
        return first_word
    return "models"


def _refuse_configured(folder: Path) -> None:
    pyproject = folder / "pyproject.toml"
    if os.path.lexists(folder / CONFIG_NAME):
        config = folder / CONFIG_NAME
    elif pyproject.is_file() and configures(read_bytes(pyproject)):
        config = pyproject
    else:
        return
    raise SpecfixError.at(display(config), "This project is configured already.", "Edit that file.")


def _config_text(package: Package) -> str:
    sources = [_storable(source) for source in package.sources]
    if not is_package_name(package.name):
        message = f"{package.name!r} cannot be the name of a Python package."
        raise SpecfixError.at("--name", message, "Use letters, digits and underscores.")

    overlays = '"overlays"'
    if any(_holds_kubernetes(package, source) for source in package.sources):
        overlays = '"builtin:kubernetes", "overlays"'

    template = _CONFIG if package.sdk_module is None else _SDK_CONFIG
    return template.format(
        name=package.name,
        source=_setting("source", sources[0] if len(sources) == 1 else sources),
        overlays=overlays,
        choices=_choices(package),
        credentials=_credentials(package.access) or _CREDENTIALS_HINT,
    )


def _names_kubernetes(source: str) -> bool:
    """Whether a source is a release of Kubernetes, a cluster, or the official client."""
    if KUBERNETES_TAG.fullmatch(source) or cluster_context(source) is not None:
        return True
    module = sdk_module(source) or ""
    return module.partition(".")[0] in ("kubernetes", "kubernetes_asyncio")


def _holds_kubernetes(package: Package, source: str) -> bool:
    """Whether a source has Kubernetes' own API groups, as far as is known without a download."""
    path = package.root / portable(source)
    # An unreadable source is ignored here, since `regen` will report it.
    with suppress(SpecfixError, OSError):
        if path.is_dir():
            return False
        if path.is_file():
            names = Spec(read_document(path).data, source).raw_schemas
            # The official client's copy of the spec is "preprocessed" to names like `v1.Job`.
            return is_preprocessed(names) or any(name.startswith("io.k8s.api.") for name in names)
    return bool(package.client) or _names_kubernetes(source)


def _choices(package: Package) -> str:
    """Returns the settings that the user chose, and a hint for each other one that would fit."""
    settings: dict[str, str | bool | None] = {
        "python": (package.python or "").replace(os.sep, "/"),
        "style": package.style,
        "client": package.client,
        "api": package.api,
    }
    hints = _HINTS if package.sdk_module is None else _SDK_HINTS
    lines = []
    for key, value in settings.items():
        if value:
            lines.append(_setting(key, value))
        elif key in hints:
            lines.append(hints[key])
    return "\n".join(lines)


def _setting(key: str, value: str | bool | list[str]) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")


def _credentials(access: Access) -> str:
    """Returns the config's lines for the credentials that were given on the command line."""
    variable = access.token_env
    if variable and variable not in os.environ and not _VARIABLE_NAME.fullmatch(variable):
        message = "This may be the token itself, which does not belong in a committed file."
        raise SpecfixError.at("--token-env", message, "Name its variable, such as API_TOKEN.")

    lines = []
    for name in OPTIONS:
        value = getattr(access, name)
        if isinstance(value, Path):
            value = value.as_posix()
        if value:
            lines.append(_setting(name.replace("_", "-"), value))
    return "\n".join(lines)


def _storable(text: str) -> str:
    """Returns a source as the config spells it. Raises if it does not belong in one."""
    source = expand_source(text)
    if source.startswith("kubernetes@"):
        # A valid release would have been expanded to its URL.
        message = "This is not a Kubernetes release."
        raise SpecfixError.at(source, message, "Write all three numbers: kubernetes@v1.34.3.")
    if source == STDIN:
        raise SpecfixError.at("stdin", "A project cannot read from stdin.", "Name a file or a URL.")
    if sdk_module(source) is not None:
        return f"python:{require_module(source)}"
    if not is_url(source):
        return source.replace(os.sep, "/")
    if _URL_WITH_CREDENTIALS.match(source):
        message = "The URL holds credentials, which do not belong in a committed file."
        raise SpecfixError.at("SOURCE", message, "Leave them out, and set `token-env`.")
    return source

"""specfix from Python, for release scripts and test suites. Every other module is private.

    from specfix.api import apply, check, diff, regen

    regen("specfix.toml", check=True).ok
    diff("old.json", "new.json").changes[0].level
    check("traffic.har", spec="openapi.json", strict=True).findings
    apply("openapi.json", "fixes.yaml")

Each function does what the command of its name does, and its keyword arguments are that command's
options. An option that can be repeated takes one value or several. Where the command would exit 2,
the function raises `SpecfixError`. None of them prints, forks, or changes the process's settings.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias

from specfix.commands import apply as _apply
from specfix.commands import check as _check
from specfix.commands import diff as _diff
from specfix.commands import regen as _regen
from specfix.commands.failures import as_specfix_error
from specfix.errors import SpecfixError
from specfix.pipeline.validation import validation_worker
from specfix.report.json_report import report_of
from specfix.report.json_rows import (
    Action,
    Cause,
    Change,
    Evidence,
    Finding,
    Output,
    Problem,
    Report,
    Use,
)
from specfix.sources.access import Access
from specfix.sources.context import Context

# The validator brings in libraries that add warning filters as they are imported. With this, that
# happens when a program imports specfix, and never within a call.
from specfix.spec import library_checks  # noqa: F401

__all__ = [
    "Action",
    "Cause",
    "Change",
    "Evidence",
    "Finding",
    "Output",
    "Problem",
    "Report",
    "SpecfixError",
    "Use",
    "apply",
    "check",
    "diff",
    "regen",
]

_Path: TypeAlias = str | os.PathLike[str]
_Paths: TypeAlias = _Path | Iterable[_Path]
_Names: TypeAlias = str | Iterable[str]


def regen(
    config: _Path | None = None,
    *,
    packages: _Names | None = None,
    check: bool = False,
    update: bool = False,
    strict: bool = False,
    force: bool = False,
    spec: _Paths | None = None,
    overlay: _Paths | None = None,
    out: _Path | None = None,
    style: Literal["plain", "pydantic"] | None = None,
    client: str | None = None,
    api: bool = False,
    include: _Names | None = None,
    templates: _Path | None = None,
    python: _Path | None = None,
    token_env: str | None = None,
    ca: _Path | None = None,
    client_cert: _Path | None = None,
    client_key: _Path | None = None,
) -> Report:
    """Apply the overlays and write the generated packages, as `specfix regen` does.

    It works on the `packages` of `config`, which by default are all those of the nearest config.
    With `spec` and `out`, it needs no config. With `check`, it writes nothing, and the report is
    not `ok` if the files on the disk differ.

    The report has `actions`, `changes`, `outputs` and `problems`.
    """
    options = _regen.Options(
        config=_optional_path(config),
        packages=_strings(packages),
        check=check,
        update=update,
        strict=strict,
        force=force,
        specs=_strings(spec),
        overlays=_strings(overlay),
        out=_optional_string(out),
        style=style,
        client=client,
        api=api,
        include=_strings(include),
        templates=_optional_path(templates),
    )
    access = _access(token_env, ca, client_cert, client_key)
    context = Context(access, python=_optional_string(python))
    with _failures_as_errors(), validation_worker() as worker:
        return report_of(_regen.regen(options, context, worker))


def diff(
    old: _Path | None = None,
    new: _Path | None = None,
    *,
    fail_on: Literal["docs", "safe", "caution", "breaking", "never"] = "never",
    used_by: _Paths | None = None,
    only: _Names | None = None,
    package: str | None = None,
    config: _Path | None = None,
    token_env: str | None = None,
    ca: _Path | None = None,
    client_cert: _Path | None = None,
    client_key: _Path | None = None,
) -> Report:
    """Compare two specs, or without any, a project's upstream with its corrected spec.

    The report has `changes`, the most severe first, and the version `bump` that they call for. It
    is not `ok` if a change is at the level `fail_on` or above.
    """
    options = _diff.Options(
        old=_optional_string(old),
        new=_optional_string(new),
        fail_on=fail_on,
        used_by=_paths(used_by),
        only=_strings(only),
        package=package,
        config=_optional_path(config),
    )
    context = Context(_access(token_env, ca, client_cert, client_key))
    with _failures_as_errors():
        return report_of(_diff.diff(options, context).results)


def check(
    *payloads: _Paths,
    spec: _Paths | None = None,
    overlay: _Paths | None = None,
    schema: str | None = None,
    operation: str | None = None,
    status: int | None = None,
    examples: bool = False,
    strict: bool = False,
    suggest: _Path | None = None,
    returned: _Path | None = None,
    package: str | None = None,
    config: _Path | None = None,
    token_env: str | None = None,
    ca: _Path | None = None,
    client_cert: _Path | None = None,
    client_key: _Path | None = None,
) -> Report:
    """Check files and folders of payloads or recorded traffic against the corrected spec.

    That is the project's spec, unless `spec` names one. With `strict`, all that the spec says is
    enforced, and not only what the models check. `suggest` names an overlay to add the fixes to.

    The report has `findings`, and is not `ok` if there are any.
    """
    options = _check.Options(
        payloads=_paths(*payloads),
        specs=_strings(spec),
        overlays=_strings(overlay),
        schema=schema,
        operation=operation,
        status=status,
        examples=examples,
        strict=strict,
        suggest=_optional_path(suggest),
        returned=_optional_path(returned),
        package=package,
        config=_optional_path(config),
    )
    context = Context(_access(token_env, ca, client_cert, client_key))
    with _failures_as_errors():
        return report_of([_check.check(options, context)])


def apply(
    source: _Path,
    *overlays: _Paths,
    output: _Path | None = None,
    strict: bool = False,
    token_env: str | None = None,
    ca: _Path | None = None,
    client_cert: _Path | None = None,
    client_key: _Path | None = None,
) -> dict[str, Any] | Any:
    """Apply overlays to a JSON or YAML document, and return the corrected document.

    The result is a dict for a spec, and a list for a file of several YAML documents. The `| Any` in
    its type allows for that list, and yet lets callers use a spec as a dict without a cast. With
    `output`, the document is written to that file too.

    Where `specfix apply` would exit 1 there is no document, so this raises `SpecfixError` then too.
    With `strict`, it also raises for an action that is redundant or matches nothing.
    """
    source_name = os.fspath(source)
    overlay_names = _strings(*overlays)
    if not overlay_names:
        raise SpecfixError.at("apply", "There is no overlay to apply.", "Name at least one.")

    output_path = _optional_path(output)
    context = Context(_access(token_env, ca, client_cert, client_key))
    with _failures_as_errors():
        applied = _apply.apply(source_name, overlay_names, output_path, strict, context)
        errors = [notice for notice in applied.result.notices if notice.severity == "error"]
        if errors:
            raise SpecfixError(*[notice.problem for notice in errors])
        # The caller gets a copy of built-in types alone, in which no two places share an object.
        return json.loads(json.dumps(applied.corrected))


@contextmanager
def _failures_as_errors() -> Iterator[None]:
    """Raise `SpecfixError` for every exception with which the command line would exit 2."""
    try:
        yield
    except SpecfixError as error:
        # Only a file's error is exposed. One from a parser or the network may quote a secret.
        original = error.__context__
        if isinstance(original, OSError) and original.filename:
            error.__cause__ = original
        raise
    except Exception as error:
        raise as_specfix_error(error) from error


def _access(
    token_env: str | None, ca: _Path | None, client_cert: _Path | None, client_key: _Path | None
) -> Access:
    return Access(
        token_env=token_env,
        ca=_optional_path(ca),
        client_cert=_optional_path(client_cert),
        client_key=_optional_path(client_key),
    )


def _strings(*arguments: _Paths | None) -> list[str]:
    """Return the values of arguments that each have none, one or several."""
    strings = []
    for argument in arguments:
        if isinstance(argument, str | os.PathLike):
            strings.append(os.fspath(argument))
        elif isinstance(argument, dict):
            # Its keys would be taken for the names of files.
            raise TypeError("expected a path or a list of paths, not a dict")
        elif argument is not None:
            strings += [os.fspath(value) for value in argument]
    return strings


def _paths(*arguments: _Paths | None) -> list[Path]:
    return [Path(string) for string in _strings(*arguments)]


def _optional_string(value: _Path | None) -> str | None:
    return None if value is None else os.fspath(value)


def _optional_path(value: _Path | None) -> Path | None:
    return None if value is None else Path(value)

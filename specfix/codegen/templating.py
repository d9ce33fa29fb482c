"""Renders Jinja2 templates: the built-in ones, or a user's own in a sandbox."""

import os
import pickle
import traceback
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar

from jinja2 import (
    Environment,
    FileSystemLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    UndefinedError,
)
from jinja2.loaders import split_template_path
from jinja2.meta import find_referenced_templates
from jinja2.sandbox import ImmutableSandboxedEnvironment

from specfix.codegen.runtime_files import missing_support_module
from specfix.codegen.sandbox import MAX_MEMORY, MAX_SECONDS, OverLimit, Sandbox
from specfix.errors import Place, SpecfixError, shorten

T = TypeVar("T")

_BUILT_IN = Path(__file__).with_name("templates")
_NAMES = sorted(path.name for path in _BUILT_IN.iterdir())
_MAX_OUTPUT = 10_000_000
_OUTPUT_PER_BYTE = 10
"""The output limit grows by this much for each byte of context, to suit a large spec."""
_COPY_AGAIN = "copy the built-in template of this version, and make your changes in that"


def _new_environment(environment_class: type[Environment], *folders: Path) -> Environment:
    return environment_class(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


_SHARED_ENVIRONMENT = _new_environment(Environment, _BUILT_IN)
"""One for all packages, so that each built-in template is compiled once."""


class Templates:
    """The built-in templates, and the user's folder of overrides."""

    def __init__(self, overrides: Path | None) -> None:
        self._overrides: dict[str, Path] = {}
        self._sandbox = Sandbox()
        self._output_left = _MAX_OUTPUT
        """How many more characters the user's templates may write, in all files together."""
        if overrides is None:
            return

        for name in _NAMES:
            if (overrides / name).is_file():
                self._overrides[name] = overrides / name
        if not self._overrides:
            message = "This is no folder with a template that specfix uses."
            next_step = f"Name one of {', '.join(_NAMES)}."
            raise SpecfixError.at(str(overrides), message, next_step)

    def render(self, name: str, /, **context: object) -> str:
        """Returns the output of a template. A fault in a user's template becomes a short error."""
        path = self._overrides.get(name)
        if path is None:
            return _SHARED_ENVIRONMENT.get_template(name).render(context)

        self._output_left += _OUTPUT_PER_BYTE * len(pickle.dumps(context))
        text = _within_limits(self._sandbox, _render, path, context, self._output_left)
        self._output_left -= len(text)
        return text


def visit_template_files(folder: Path, locate: Callable[[Path], Path]) -> None:
    """Calls `locate` with each path that rendering the templates in `folder` may read.

    `locate` returns where that file really is. It is read from there, to find what it includes.
    """
    sandbox = Sandbox()
    pending = [folder / name for name in _NAMES]
    seen = set()
    while pending:
        path = pending.pop()
        if path in seen:
            continue
        seen.add(path)

        file = locate(path)
        if not file.is_file():
            continue
        for name in _within_limits(sandbox, _names_included, file):
            if name is None:
                # The name is computed, so it could be that of any file.
                for inner in _all_within(folder):
                    locate(inner)
                return
            try:
                pending.append(folder.joinpath(*split_template_path(name)))
            except TemplateNotFound:
                # Jinja refuses a name with `..`, and reads nothing.
                continue


def _all_within(folder: Path) -> Iterator[Path]:
    """Yields all paths below a folder. Each folder is yielded before it is entered, once."""
    entered = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real_parent = os.path.realpath(parent)
        if real_parent in entered:
            folders.clear()
            continue
        entered.add(real_parent)
        for name in sorted(folders + files):
            yield Path(parent, name)


def _within_limits(sandbox: Sandbox, job: Callable[..., T], path: Path, *arguments: object) -> T:
    """Returns `job(path, *arguments)`, run in the sandbox. An overrun is blamed on `path`."""
    try:
        return sandbox.call(job, path, *arguments)
    except OverLimit:
        message = (
            f"The templates run over the limit of {MAX_SECONDS} s, or {MAX_MEMORY // 2**20} MiB."
        )
        next_step = "Look for a loop or a value in this one that grows without bounds."
        raise SpecfixError.at(str(path), message, next_step) from None


# What follows runs in the sandbox's process.


@cache
def _environment_for(overrides: Path) -> Environment:
    return _new_environment(ImmutableSandboxedEnvironment, overrides, _BUILT_IN)


def _names_included(path: Path) -> list[str | None]:
    """Returns what a template includes, imports or extends. None stands for a computed name."""
    try:
        tree = _SHARED_ENVIRONMENT.parse(path.read_text(encoding="utf-8-sig"))
    except (TemplateSyntaxError, ValueError):
        # Rendering this template fails too, before any other file is read.
        return []
    except RecursionError:
        # It is too deeply nested to inspect, so it may include any file.
        return [None]
    return list(find_referenced_templates(tree))


def _render(path: Path, context: Mapping[str, object], max_length: int) -> str:
    try:
        text = _environment_for(path.parent).get_template(path.name).render(context)
    except MemoryError:
        # This ends the sandbox's process, which is then reported as over the limit.
        raise
    except Exception as error:
        # A user's template can raise whatever an expression can.
        message = f"The template fails: {shorten(str(error))}."
        next_step = "Correct it."
        if isinstance(error, UndefinedError):
            next_step = f"Correct it. If it comes from an earlier specfix, {_COPY_AGAIN}."
        raise SpecfixError.at(_place_of(error, path), message, next_step) from None

    if len(text) > max_length:
        message = f"The templates write more than the limit: {max_length:,} characters were left."
        raise SpecfixError.at(str(path), message, "Look for a loop that repeats too much.")
    if path.name.endswith(".py.jinja"):
        _require_python(text, path)
        _require_support_modules(text, path)
    return text


def _place_of(error: Exception, template: Path) -> Place:
    if isinstance(error, TemplateSyntaxError):
        return Place(error.filename or str(template), error.lineno)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename) == template:
            return Place(str(template), frame.lineno)
    return Place(str(template))


def _require_python(text: str, template: Path) -> None:
    try:
        compile(text, template.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        message = f"The template's output is not Python: {error}."
        raise SpecfixError.at(str(template), message, "Correct the template.") from None


def _require_support_modules(text: str, template: Path) -> None:
    """Raises if a template's output would fail to import the support code that it names."""
    module = missing_support_module(text)
    if module:
        message = f"The template imports `.{module}`, which packages do not have."
        next_step = f"Support code is under `_runtime` now: {_COPY_AGAIN}."
        raise SpecfixError.at(str(template), message, next_step)

"""Jinja2 in strict mode, with a user's templates in a sandbox, before the built-in ones."""

import traceback
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from specfix.errors import Place, SpecfixError, shorten

_BUILT_IN = Path(__file__).with_name("templates")


def _strict(kind: type[Environment], *folders: Path) -> Environment:
    return kind(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


_SHARED_ENVIRONMENT = _strict(Environment, _BUILT_IN)
"""One for all packages, so that each built-in template is compiled once."""


class Templates:
    """The built-in templates, and the user's folder of overrides."""

    def __init__(self, overrides: Path | None) -> None:
        self._overrides = overrides
        self._loaded: dict[str, Template] = {}
        names = sorted(path.name for path in _BUILT_IN.iterdir())
        if overrides and not any((overrides / name).is_file() for name in names):
            message = "This is no folder with a template that specfix uses."
            raise SpecfixError.at(str(overrides), message, f"Name one of {', '.join(names)}.")
        # The sandbox takes longer than rendering does, and only a user's templates need it.
        self._environment = (
            _strict(ImmutableSandboxedEnvironment, overrides, _BUILT_IN)
            if overrides
            else _SHARED_ENVIRONMENT
        )

    def render(self, name: str, /, **context: object) -> str:
        """The output of a template. A fault in a user's template becomes a short error."""
        if self._overrides is None:
            return self._template(name).render(context)
        path = self._overrides / name
        try:
            text = self._template(name).render(context)
        except Exception as error:
            # A user's template can raise whatever an expression can.
            message = f"The template fails: {shorten(str(error))}."
            raise SpecfixError.at(self._place(error, path), message, "Correct it.") from None
        if name.endswith(".py.jinja") and path.is_file():
            _require_python(text, path)
        return text

    def _template(self, name: str) -> Template:
        if name not in self._loaded:
            self._loaded[name] = self._environment.get_template(name)
        return self._loaded[name]

    def _place(self, error: Exception, path: Path) -> Place:
        if isinstance(error, TemplateSyntaxError):
            return Place(error.filename or str(path), error.lineno)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == path]
        return Place(str(path), lines[-1] if lines else None)


def _require_python(text: str, template: Path) -> None:
    try:
        compile(text, template.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        message = f"The template's output is not Python: {error}."
        raise SpecfixError.at(str(template), message, "Correct the template.") from None

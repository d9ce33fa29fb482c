"""The patch command: an overlay action from a property's name, or from a traceback."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.build.load import load
from specfix.build.lookup import Lookup
from specfix.commands.result import Result
from specfix.document import Json
from specfix.document.text import decode
from specfix.document.yaml_reader import plain_scalar
from specfix.errors import Notice, Place, Problem, SpecfixError, did_you_mean
from specfix.evidence.fixes import Fixer, with_reason
from specfix.evidence.tracebacks import complaints_in
from specfix.files import STDIN, display, portable, read_bytes
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.project.additions import add_actions, effect_of
from specfix.project.config import Package
from specfix.project.overlays import BUILTIN, overlay_files
from specfix.sources.context import Context
from specfix.spec.shaper import is_of_type
from specfix.spec.shapes import Record

EDITS = ("optional", "required", "nullable", "enum", "type")
_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_FILE_NAME = "fixes.yaml"
_CRASH_REASONS = {
    "optional": "The spec requires {key}, but a client failed on an object without it.",
    "enum": "A client failed on a value of {key} that the spec does not list.",
}


class Request(NamedTuple):
    """One edit of one property."""

    edit: str
    record: Record
    key: str
    values: Sequence[str]
    reason: str


class Patcher:
    """Adds actions to the overlay `to`, or else to the package's own."""

    def __init__(self, package: Package, to: Path | None, context: Context) -> None:
        self._package = package
        self._path = to or _default_overlay(package)
        self._build = load(package, context)
        self._lookup = Lookup(self._build.upstream.spec)

    def by_name(
        self, edit: str, name: str, values: Sequence[str], reason: str, link: str | None
    ) -> Result:
        """Edit SCHEMA.PROPERTY. It fails if upstream already says so."""
        _check_usage(edit, values)
        request = Request(edit, *self._lookup.property(name), values, reason)
        if self._actions(request):
            return self._write([request], link)
        message = f"Upstream already says so of {request.record.name}.{request.key}."
        next_step = "Delete any action that says otherwise."
        problem = Problem(Place(self._lookup.spec.name), message, next_step)
        return self._write([request], link, [problem.as_error("no-change")])

    def from_error(self, path: Path, reason: str | None, link: str | None) -> Result:
        """Mend each property that a traceback complains of."""
        name = "stdin" if str(path) == STDIN else display(path)
        content = read_bytes(path)
        try:
            text = decode(content, name)
        except SpecfixError:
            text = content.decode(errors="replace")
        requests = []
        for edit, owner, steps, value in complaints_in(text):
            if not owner or not steps:
                message = "The error does not say which class it is about."
                raise SpecfixError.at(name, message, "Give the whole traceback.")
            record, key = self._lookup.in_traceback(owner, steps)
            why = reason or _CRASH_REASONS[edit].format(key=key)
            requests.append(Request(edit, record, key, [value], why))
        if not requests:
            message = "This holds no client error about a required field or an enum."
            raise SpecfixError.at(name, message, "Give the whole traceback; 2>&1 pipes it.")
        return self._write(requests, link)

    def _write(
        self, requests: list[Request], link: str | None, notices: Sequence[Notice] = ()
    ) -> Result:
        actions, remarks = [], []
        for request in requests:
            subject = f"{request.record.name}.{request.key}"
            wanted = with_reason(self._actions(request), request.reason, link)
            if not wanted:
                remarks.append(f"{subject}: upstream is right already.")
            elif self._is_done(wanted):
                remarks.append(f"{subject}: an overlay corrects this already.")
            else:
                remarks.append(f"{subject}: {request.edit}, at {wanted[-1]['target']}")
                actions += [action for action in wanted if action not in actions]
        if actions:
            remarks.append(add_actions(self._path, "Corrections to the upstream spec", actions))
        package = self._package
        if not package.is_configured:
            return Result(notices=notices, remarks=remarks)
        used = [file.path.resolve() for file in overlay_files(package.overlays, package.root)]
        if actions and self._path.resolve() not in used:
            remarks.append(f"Add {display(self._path)} to the package's `overlays`.")
        return Result(package.name, notices=notices, remarks=remarks, next_command="specfix regen")

    def _actions(self, request: Request) -> list[Json]:
        fixer = Fixer(self._lookup.spec)
        edit, record, key, values, _ = request
        schema = record.members[key].schema
        if edit == "enum":
            target = self._lookup.spec.resolve(schema)
            types = self._lookup.spec.resolve(target.items or target).types
            typed = [value if "string" in types else plain_scalar(value) for value in values]
            if types and not all(any(is_of_type(v, name) for name in types) for v in typed):
                message = f"{record.name}.{key} is of type {' or '.join(types)}."
                raise SpecfixError.at("VALUE", message, "Give values of that type.")
            return fixer.enum(schema, typed)
        if edit == "type":
            return fixer.retype(schema, values[0])
        if edit == "nullable":
            return fixer.nullable(schema)
        return fixer.optional(record, key) if edit == "optional" else fixer.required(record, key)

    def _is_done(self, actions: list[Json]) -> bool:
        present = [effect_of(each.raw) for each in self._build.overlays.actions]
        if all(effect_of(action) in present for action in actions):
            return True
        trial = as_actions(actions)
        return apply_actions(self._build.corrected, trial)[1][-1].outcome == "redundant"


def _check_usage(edit: str, values: Sequence[str]) -> None:
    if edit not in EDITS:
        next_step = did_you_mean(edit, EDITS, f"Choose from {', '.join(EDITS)}.")
        raise SpecfixError.at("EDIT", f"There is no edit {edit!r}.", next_step)
    if edit == "type" and (len(values) != 1 or values[0] not in _TYPES):
        raise SpecfixError.at(
            "VALUE", "`type` takes one type.", f"Choose from {', '.join(_TYPES)}."
        )
    if edit != "type" and bool(values) != (edit == "enum"):
        next_step = "List the values to allow." if edit == "enum" else "Leave them out."
        raise SpecfixError.at("VALUE", f"`{edit}` takes {'no ' * bool(values)}values.", next_step)


def _default_overlay(package: Package) -> Path:
    """In the package's last folder of overlays, or else its last file."""
    own = [name for name in package.overlays if not name.startswith(BUILTIN)]
    paths = [package.root / portable(name) for name in reversed(own)]
    choices = [path / _FILE_NAME for path in paths if path.is_dir()] + [
        p for p in paths if p.is_file()
    ]
    return choices[0] if choices else package.root / "overlays" / _FILE_NAME

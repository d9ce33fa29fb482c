"""The patch command: an overlay action from a property's name, or from a traceback."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from specfix.document import Json
from specfix.document.text import decode
from specfix.document.yaml_reader import plain_scalar
from specfix.errors import Place, Problem, SpecfixError, did_you_mean
from specfix.evidence.fixes import Fixer, with_reason
from specfix.evidence.tracebacks import complaints_in
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.pipeline.additions import add_actions, effect_of
from specfix.pipeline.correction import correct, load_overlays
from specfix.pipeline.lookup import Lookup
from specfix.pipeline.results import Result
from specfix.pipeline.upstream import obtain
from specfix.project.config import Package, portable
from specfix.project.files import STDIN, display, read_bytes
from specfix.project.overlays import BUILTIN, overlay_files
from specfix.project.progress import OnProgress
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
    edit: str
    record: Record
    key: str
    values: Sequence[str]
    reason: str


class Patcher:
    def __init__(self, package: Package, to: Path | None, on_progress: OnProgress | None) -> None:
        self._package = package
        self._path = to or _default_overlay(package)
        overlays = load_overlays(package.overlays, package.root)
        self._correction = correct(obtain(package, on_progress).document, overlays)
        self._lookup = Lookup(self._correction.upstream)

    def by_name(
        self, edit: str, name: str, values: Sequence[str], reason: str, link: str | None
    ) -> Result:
        _check_usage(edit, values)
        request = Request(edit, *self._lookup.property(name), values, reason)
        result = self._write([request], link)
        if not self._actions(request):
            message = f"Upstream already says so of {request.record.name}.{request.key}."
            result.fail(
                "no-change",
                Problem(
                    Place(self._lookup.spec.name), message, "Delete any action that says otherwise."
                ),
            )
        return result

    def from_error(self, path: Path, reason: str | None, link: str | None) -> Result:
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

    def _write(self, requests: list[Request], link: str | None) -> Result:
        result = Result(self._package.name if self._package.is_configured else None)
        actions = []
        for request in requests:
            subject = f"{request.record.name}.{request.key}"
            wanted = with_reason(self._actions(request), request.reason, link)
            if not wanted:
                result.remarks.append(f"{subject}: upstream is right already.")
            elif self._is_done(wanted):
                result.remarks.append(f"{subject}: an overlay corrects this already.")
            else:
                result.remarks.append(f"{subject}: {request.edit}, at {wanted[-1]['target']}")
                actions += [action for action in wanted if action not in actions]
        if actions:
            add_actions(self._path, "Corrections to the upstream spec", actions, result)
        if self._package.is_configured:
            used = overlay_files(self._package.overlays, self._package.root)
            if actions and self._path.resolve() not in [file.path.resolve() for file in used]:
                result.remarks.append(f"Add {display(self._path)} to the package's `overlays`.")
            result.next_command = "specfix regen"
        return result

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
        present = [effect_of(each.raw) for each in self._correction.overlays.actions]
        if all(effect_of(action) in present for action in actions):
            return True
        trial = as_actions(actions)
        return apply_actions(self._correction.root, trial)[1][-1].outcome == "redundant"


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

"""The patch command: an overlay action from a property's name, or from a traceback."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from specfix.check.fixes import Fixer, with_reason
from specfix.codegen.lookup import Lookup
from specfix.commands.result import Result
from specfix.document import Json, to_pointer
from specfix.document.text import decode
from specfix.errors import Notice, Place, Problem, SpecfixError, did_you_mean
from specfix.files import display, input_name, portable, read_bytes
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.pipeline.load import load
from specfix.pipeline.refreshing import refreshed
from specfix.project.additions import add_actions, effect_of
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.overlays import BUILTIN, overlay_files
from specfix.project.pinning import pin_imported
from specfix.project.turns import exclusive_project
from specfix.project.writing import batch_in, folders_of
from specfix.sdk.diagnosis import Diagnosis, Spot, diagnose
from specfix.sdk.mending import Mend, explained_by_spec, mend_for, typed_values
from specfix.sdk.tracebacks import Complaint, read_traceback
from specfix.sources.context import Context
from specfix.spec import Spec
from specfix.spec.dialects import CRD
from specfix.spec.shapes import Record, records_in

EDITS = ("optional", "required", "nullable", "enum", "type", "format", "add", "remove", "rename")
_TAKES = {
    "enum": "the values to allow",
    "type": "one type or more",
    "add": "one type or more, or a schema's name",
    "format": "one format, or `none`",
    "rename": "one new name",
}
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_TEXT_FORMATS = ("date", "date-time", "time", "byte", "binary", "uuid")
_FILE_NAME = "fixes.yaml"
_BY_HAND = "If the traceback is whole, name the property to `patch`, or use `check --suggest`."


class Patcher:
    """Adds actions to the overlay `to`, or else to the package's own."""

    def __init__(
        self, package: Package, to: Path | None, context: Context, config: Config | None
    ) -> None:
        self._package, self._context, self._config = package, context, config
        self._path = to or _default_overlay(package)
        Inputs([package], config).refuse_as_overlay(self._path, "The action")
        self._build = load(package, context)
        self._lookup = Lookup(self._build.upstream.spec)

    def by_name(
        self, edit: str, name: str, values: Sequence[str], reason: str, link: str | None
    ) -> Result:
        """Edit SCHEMA.PROPERTY. It fails if upstream already says so."""
        _check_usage(edit, values)
        with self._turn():
            return self._by_name(edit, name, values, reason, link)

    def from_error(self, path: Path, reason: str | None, link: str | None) -> Result:
        """Mend each property that a traceback complains of. It fails if it cannot tell of one."""
        # A program may take long to write its traceback, and others need not wait for that.
        content = read_bytes(path)
        with self._turn():
            return self._from_error(input_name(path), content, reason, link)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait for other runs, and then work on the files as they have left them."""
        with exclusive_project(self._config):
            build = refreshed(self._build, self._context._replace(on_progress=None))
            if build is not self._build:
                self._build, self._lookup = build, Lookup(build.upstream.spec)
            yield

    def _by_name(
        self, edit: str, name: str, values: Sequence[str], reason: str, link: str | None
    ) -> Result:
        record, key = self._new_property(name) if edit == "add" else self._lookup.property(name)
        mend = Mend(f"{record.name}.{key}", edit, self._actions(edit, record, key, values), reason)
        if mend.actions:
            return self._write([mend._replace(is_done=self._is_done(mend.actions))], link)
        message = f"Upstream already says so of {mend.subject}."
        next_step = "Delete any action that says otherwise."
        problem = Problem(Place(self._lookup.spec.name), message, next_step)
        return self._write([mend], link, [problem.as_error("no-change")])

    def _from_error(
        self, name: str, content: bytes, reason: str | None, link: str | None
    ) -> Result:
        try:
            text = decode(content, name)
        except SpecfixError:
            text = content.decode(errors="replace")
        placed, doubts = diagnose(read_traceback(text), self._lookup)
        if self._build.in_place:
            placed, doubts = explained_by_spec(Diagnosis(placed, doubts), self._lookup)
        problems = [
            Problem(Place(name), f"specfix cannot tell what to correct. {doubt}", _BY_HAND)
            for doubt in doubts
        ]
        if not placed and not problems:
            message = "This holds no client error about a required field, a type or an enum."
            raise SpecfixError.at(name, message, "Give the whole traceback; 2>&1 pipes it.")
        if not placed:
            raise SpecfixError(*problems)
        mends = [each._replace(reason=reason or each.reason) for each in self._mends(placed)]
        return self._write(mends, link, [each.as_error("cannot-tell") for each in problems])

    def _mends(self, placed: list[tuple[Complaint, Spot]]) -> Iterator[Mend]:
        """Each is written against the spec as the overlays, and the mends before it, leave it."""
        root = self._build.corrected
        lookup = Lookup(self._build.spec) if self._build.is_corrected else self._lookup
        told = set()
        for complaint, spot in placed:
            mend = mend_for(complaint, spot, lookup)
            if mend.actions:
                root, _ = apply_actions(root, as_actions(mend.actions))
                lookup = Lookup(Spec(root, lookup.spec.name))
                yield mend
            elif spot.name not in told:
                # Whether upstream is right, or an overlay has made it so, is told from upstream.
                yield mend_for(complaint, spot, self._lookup)._replace(is_done=True)
            told.add(spot.name)

    def _write(self, mends: list[Mend], link: str | None, notices: Sequence[Notice] = ()) -> Result:
        package, actions = self._package, []
        remarks = pin_imported(package, self._build.upstream)
        for mend in mends:
            wanted = with_reason(mend.actions, mend.reason, link)
            if not wanted:
                remarks.append(f"{mend.subject}: upstream is right already.")
            elif mend.is_done:
                remarks.append(f"{mend.subject}: an overlay corrects this already.")
            else:
                remarks.append(f"{mend.subject}: {mend.edit}, at {wanted[-1]['target']}")
                actions += wanted
        if actions:
            with batch_in(*folders_of(self._path)) as batch:
                title = "Corrections to the upstream spec"
                remarks.append(add_actions(batch, self._path, title, actions))
        if not package.is_configured:
            return Result(notices=notices, remarks=remarks)
        used = [file.path.resolve() for file in overlay_files(package.overlays, package.root)]
        if actions and self._path.resolve() not in used:
            remarks.append(f"Add {display(self._path)} to the package's `overlays`.")
        next_command = "specfix regen" if any(mend.actions for mend in mends) else ""
        return Result(package.name, notices=notices, remarks=remarks, next_command=next_command)

    def _actions(self, edit: str, record: Record, key: str, values: Sequence[str]) -> list[Json]:
        spec = self._lookup.spec.around(record.schema.location)
        fixer = Fixer(spec)
        if edit == "add":
            return self._addition(fixer, record, key, values)
        schema = record.members[key].schema
        if edit in ("remove", "rename") and _is_a_tag(record, key):
            message = "A discriminator tells schemas apart by this property."
            next_step = "Write the actions by hand, and change the discriminator too."
            raise SpecfixError.at(f"{record.name}.{key}", message, next_step)
        if edit == "remove":
            return fixer.remove_property(record, key)
        if edit == "rename":
            if values[0] in record.members:
                message = f"{record.name} has a property {values[0]!r} already."
                raise SpecfixError.at(
                    "VALUE", message, "Remove that first, or choose another name."
                )
            return fixer.rename_property(record, key, values[0])
        if edit == "format":
            if values[0] in _TEXT_FORMATS and "string" not in (
                spec.resolve(schema).types or _TYPES
            ):
                message = f"The format {values[0]} is for strings."
                raise SpecfixError.at(f"{record.name}.{key}", message, "Correct its type first.")
            return fixer.reformat(schema, None if values[0] == "none" else values[0])
        if edit == "enum":
            if (typed := typed_values(spec, schema, values)) is None:
                target = spec.resolve(schema)
                types = " or ".join(spec.resolve(target.items or target).types)
                message = f"{record.name}.{key} is of type {types}."
                raise SpecfixError.at("VALUE", message, "Give values of that type.")
            return fixer.enum(schema, typed)
        if edit == "type":
            return fixer.retype(schema, list(dict.fromkeys(values)))
        if edit == "nullable":
            return fixer.nullable(schema)
        return fixer.optional(record, key) if edit == "optional" else fixer.required(record, key)

    def _new_property(self, dotted: str) -> tuple[Record, str]:
        """The object that is to get a property, and that property's name as it was typed."""
        owner, _, key = dotted.rpartition(".")
        if not owner or not key:
            raise SpecfixError.at(dotted, "This names no property.", "Write SCHEMA.PROPERTY.")
        if self._lookup.shapes(owner) or "." not in owner:
            shape = self._lookup.shape(owner)
        else:
            holder, name = self._lookup.property(owner)
            shape = holder.members[name].shape
        if len(records := records_in(shape)) != 1:
            message = f"This is {'a union' if records else 'no object with properties'}."
            raise SpecfixError.at(owner, message, "Name one object, or write the action by hand.")
        return records[0], key

    def _addition(
        self, fixer: Fixer, record: Record, key: str, values: Sequence[str]
    ) -> list[Json]:
        if key in record.members:
            return []
        if set(values) <= set(_TYPES):
            return fixer.add_property(
                record.schema.location, key, fixer.of_types(list(dict.fromkeys(values)))
            )
        name, spec = self._lookup.reference(values[0]), fixer.spec
        if len(values) > 1 or spec.dialect == CRD:
            message = "`add` takes types, or outside a CRD the name of one schema."
            raise SpecfixError.at("VALUE", message, f"Choose from {', '.join(_TYPES)}.")
        pointer = f"#{to_pointer(spec.locations[name])}" if name in spec.locations else name
        return fixer.add_property(record.schema.location, key, {"$ref": pointer})

    def _is_done(self, actions: list[Json]) -> bool:
        present = [effect_of(each.raw) for each in self._build.overlays.actions]
        if all(effect_of(action) in present for action in actions):
            return True
        trial = as_actions(actions)
        return apply_actions(self._build.corrected, trial)[1][-1].outcome == "redundant"


def _is_a_tag(record: Record, key: str) -> bool:
    return key in record.chosen_by or any(e.discriminator == key for e in (record, *record.parents))


def _check_usage(edit: str, values: Sequence[str]) -> None:
    if edit not in EDITS:
        next_step = did_you_mean(edit, EDITS, f"Choose from {', '.join(EDITS)}.")
        raise SpecfixError.at("EDIT", f"There is no edit {edit!r}.", next_step)
    is_too_many = len(values) > 1 and edit in ("format", "rename")
    if bool(values) != (edit in _TAKES) or is_too_many:
        message = f"`{edit}` takes {_TAKES.get(edit, 'no values')}."
        raise SpecfixError.at(
            "VALUE", message, "Give that." if edit in _TAKES else "Leave them out."
        )
    if edit in ("type", "add") and set(values) == {"null"}:
        raise SpecfixError.at("VALUE", "`null` is no type by itself.", "Name another beside it.")
    if edit == "type" and not set(values) <= set(_TYPES):
        raise SpecfixError.at("VALUE", "`type` takes types.", f"Choose from {', '.join(_TYPES)}.")


def _default_overlay(package: Package) -> Path:
    """In the package's last folder of overlays, or else its last file."""
    own = [name for name in package.overlays if not name.startswith(BUILTIN)]
    paths = [package.root / portable(name) for name in reversed(own)]
    choices = [path / _FILE_NAME for path in paths if path.is_dir()] + [
        p for p in paths if p.is_file()
    ]
    return choices[0] if choices else package.root / "overlays" / _FILE_NAME

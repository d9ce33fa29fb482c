"""The patch command: an overlay action from a property's name, or from a traceback.

A `Mend` is the correction of one property. It has no actions if upstream is right already. Its
`is_done` is true if an overlay makes that correction already.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from specfix.check.fixes import with_reason
from specfix.codegen.lookup import Lookup
from specfix.commands.patch_edits import PropertyEdit, check_usage
from specfix.commands.result import Result
from specfix.document import Json
from specfix.document.text import decode
from specfix.errors import Notice, Place, Problem, SpecfixError
from specfix.files import display, input_name, portable, read_bytes
from specfix.overlay import apply_actions
from specfix.overlay.authoring import as_actions
from specfix.pipeline.load import load
from specfix.pipeline.refreshing import refreshed
from specfix.project.additions import add_actions, effect_of
from specfix.project.config import Config, Package
from specfix.project.inputs import Inputs
from specfix.project.locking import exclusive_project
from specfix.project.overlays import BUILTIN, overlay_files
from specfix.project.pinning import pin_imported
from specfix.project.writing import batch_in, folders_of
from specfix.sdk.mending import Mend, diagnose_text, mends_for
from specfix.sources.context import Context

_OVERLAY_NAME = "fixes.yaml"
_OVERLAY_TITLE = "Corrections to the upstream spec"
_BY_HAND = "If the traceback is whole, name the property to `patch`, or use `check --suggest`."


class Patcher:
    """Adds actions to the overlay `to`, or else to the package's own."""

    def __init__(
        self, package: Package, to: Path | None, context: Context, config: Config | None
    ) -> None:
        self._package = package
        self._context = context
        self._config = config
        self._overlay = to or _default_overlay(package)
        Inputs([package], config).refuse_as_overlay(self._overlay, "The action")
        self._build = load(package, context)

    def by_name(
        self, edit: str, name: str, values: Sequence[str], reason: str, link: str | None
    ) -> Result:
        """Add the actions for an edit of SCHEMA.PROPERTY. An edit with no effect is an error."""
        check_usage(edit, values)
        with self._project_locked():
            upstream = self._build.upstream.spec
            property_edit = PropertyEdit(Lookup(upstream), edit, name)
            mend = Mend(property_edit.subject, edit, property_edit.actions(values), reason)
            if mend.actions:
                is_done = self._overlays_have_effect_of(mend.actions)
                return self._write([mend._replace(is_done=is_done)], link, notices=[])

            message = f"Upstream already says so of {mend.subject}."
            next_step = "Delete any action that says otherwise."
            problem = Problem(Place(upstream.name), message, next_step)
            return self._write([mend], link, [problem.as_error("no-change")])

    def from_error(self, path: Path, reason: str | None, link: str | None) -> Result:
        """Add the actions that fix the errors in a traceback. An unclear one is reported."""
        # This is read before the lock is taken, since a program may take long to pipe it in.
        name = input_name(path)
        text = _as_text(read_bytes(path), name)

        with self._project_locked():
            build = self._build
            upstream = Lookup(build.upstream.spec)
            findings, doubts = diagnose_text(text, upstream, is_sdk=build.in_place)

            problems = []
            for doubt in doubts:
                message = f"specfix cannot tell what to correct. {doubt}"
                problems.append(Problem(Place(name), message, _BY_HAND))
            if not findings:
                if problems:
                    raise SpecfixError(*problems)
                message = "This holds no client error about a required field, a type or an enum."
                raise SpecfixError.at(name, message, "Give the whole traceback; 2>&1 pipes it.")

            corrected = Lookup(build.spec) if build.is_corrected else upstream
            mends = mends_for(findings, upstream, corrected)
            if reason:
                mends = [mend._replace(reason=reason) for mend in mends]
            notices = [problem.as_error("cannot-tell") for problem in problems]
            return self._write(mends, link, notices)

    @contextmanager
    def _project_locked(self) -> Iterator[None]:
        """Wait for other runs, and then work on the files as they have left them."""
        with exclusive_project(self._config):
            self._build = refreshed(self._build, self._context._replace(on_progress=None))
            yield

    def _overlays_have_effect_of(self, actions: list[Json]) -> bool:
        """Whether the overlays already have these actions, or leave them nothing to change."""
        effects = [effect_of(action.raw) for action in self._build.overlays.actions]
        if all(effect_of(action) in effects for action in actions):
            return True
        _, results = apply_actions(self._build.corrected, as_actions(actions))
        return results[-1].outcome == "redundant"

    def _write(self, mends: list[Mend], link: str | None, notices: list[Notice]) -> Result:
        """Add the actions that are still needed to the overlay, with a remark on each mend."""
        package = self._package
        remarks = pin_imported(package, self._build.upstream)
        actions = []
        for mend in mends:
            if not mend.actions:
                remarks.append(f"{mend.subject}: upstream is right already.")
            elif mend.is_done:
                remarks.append(f"{mend.subject}: an overlay corrects this already.")
            else:
                actions += with_reason(mend.actions, mend.reason, link)
                remarks.append(f"{mend.subject}: {mend.edit}, at {actions[-1]['target']}")

        if actions:
            with batch_in(*folders_of(self._overlay)) as batch:
                remarks.append(add_actions(batch, self._overlay, _OVERLAY_TITLE, actions))
        if not package.is_configured:
            return Result(notices=notices, remarks=remarks)

        if actions and not _uses_overlay(package, self._overlay):
            remarks.append(f"Add {display(self._overlay)} to the package's `overlays`.")
        next_command = "specfix regen" if any(mend.actions for mend in mends) else ""
        return Result(package.name, notices=notices, remarks=remarks, next_command=next_command)


def _as_text(content: bytes, name: str) -> str:
    try:
        return decode(content, name)
    except SpecfixError:
        # A log may hold any bytes around its traceback.
        return content.decode(errors="replace")


def _uses_overlay(package: Package, path: Path) -> bool:
    files = overlay_files(package.overlays, package.root)
    return any(file.path.resolve() == path.resolve() for file in files)


def _default_overlay(package: Package) -> Path:
    """Return a file in the package's last folder of overlays, or else its last file."""
    paths = []
    for name in reversed(package.overlays):
        if not name.startswith(BUILTIN):
            paths.append(package.root / portable(name))

    for path in paths:
        if path.is_dir():
            return path / _OVERLAY_NAME
    for path in paths:
        if path.is_file():
            return path
    return package.root / "overlays" / _OVERLAY_NAME

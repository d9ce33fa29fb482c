"""A package, its upstream and its overlays, and all that follows from the three."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from specfix.codegen.class_names import Naming
from specfix.codegen.plan import Plan, plan_for_sdk, plan_package
from specfix.codegen.target import target_for
from specfix.document import Json, dump, syntax_for
from specfix.errors import Notice, SpecfixError
from specfix.pipeline.actions import ambiguous_numbers, outcome_notices
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.comparison import Comparison
from specfix.project.config import Package
from specfix.sources.merging import as_openapi
from specfix.sources.upstream import Upstream
from specfix.sources.urls import is_url
from specfix.spec import Spec, dialect_of
from specfix.spec.sdk import sdk_of

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult
    from specfix.sdk.in_place import InPlace


@dataclass(frozen=True)
class Overlays:
    """The actions of some overlay files, in the order in which they apply."""

    actions: "tuple[Action, ...]" = ()
    folders: dict[str, Path] = field(default_factory=dict)
    """By overlay, the folder that its evidence is relative to."""


@dataclass(frozen=True, eq=False)
class Build:
    """One package, from upstream to files. Each property is worked out once, on demand."""

    package: Package
    upstream: Upstream
    overlays: Overlays = field(default_factory=Overlays)
    names_on_disk: dict[str, str] = field(default_factory=dict)
    """By schema, the class names of the package as it is now. They settle clashes."""

    @property
    def corrected(self) -> Json:
        """The corrected document. It shares with upstream all that no action touched."""
        return self._applied[0]

    @property
    def outcomes(self) -> "list[ActionResult]":
        """What each action did, in order."""
        return self._applied[1]

    @property
    def is_corrected(self) -> bool:
        """Whether any action changed the document."""
        return self.corrected is not self.upstream.document.data

    @cached_property
    def spec(self) -> Spec:
        """The corrected spec, or upstream's if the overlays ruin it. Validation reports that."""
        is_new = self.is_corrected and dialect_of(self.corrected)
        return Spec(self.corrected, self.upstream.document.name) if is_new else self.upstream.spec

    @cached_property
    def plan(self) -> Plan:
        """The package's classes, with their shapes and their Python names."""
        package = self.package
        if self.in_place:
            return plan_for_sdk(self.spec, self.upstream.spec, self.in_place.sdk)
        target = target_for(package.style, package.client, package.place)
        naming = Naming(package.names, self.names_on_disk)
        address = ""
        if len(package.sources) == 1 and is_url(package.sources[0]):
            address = self.upstream.moved_to or package.sources[0]
        return plan_package(self.spec, target, package.include, naming, package.api, address)

    @cached_property
    def in_place(self) -> "InPlace | None":
        """For a `python:` source, what the overlays mean for the SDK's own classes."""
        if self.package.sdk_module is None:
            return None
        from specfix.sdk.in_place import InPlace

        return InPlace(self, sdk_of(self.upstream.document.data))

    @cached_property
    def uncorrected(self) -> "Build":
        """The same package without its overlays."""
        return Build(self.package, self.upstream, names_on_disk=self.names_on_disk)

    @cached_property
    def corrections(self) -> list[ChangeRow]:
        """What the overlays change in the spec."""
        return Comparison(self.uncorrected, self).spec_changes

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The package's every file, by name."""
        # Jinja takes a while to import, and most commands render nothing.
        from specfix.pipeline.rendering import package_files

        return package_files(self)

    @cached_property
    def patched_spec(self) -> bytes:
        """The content for the config's `patched-spec`. Empty if it names none."""
        path, syntax = self.package.patched_spec, self.upstream.document.syntax
        return dump(as_openapi(self.spec), syntax_for(path, syntax)).encode() if path else b""

    def notices(self, strict: bool = False) -> list[Notice]:
        """What is amiss with the download and the actions. `strict` fails a redundant one."""
        notices = [*self.upstream.doubts, *outcome_notices(self.outcomes, strict)]
        for problem in ambiguous_numbers(self.outcomes, self.upstream.document.data):
            notices.append(problem.as_error("ambiguous-number"))
        return notices

    def require_fitting_settings(self) -> None:
        """Raises if an entry of `include` or `names` does not fit the spec.

        A comparison does not call this for the other side, whose spec may lack a schema.
        """
        if self.plan.misfits:
            raise SpecfixError(*self.plan.misfits)

    @cached_property
    def _applied(self) -> "tuple[Json, list[ActionResult]]":
        if not self.overlays.actions:
            return self.upstream.document.data, []
        # JSONPath takes a while to import, and a diff of two specs needs none of it.
        from specfix.overlay import apply_actions

        return apply_actions(self.upstream.document.data, self.overlays.actions)

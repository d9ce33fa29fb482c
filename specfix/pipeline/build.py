"""A package, its upstream and its overlays, and the corrected spec that follows from the three."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from specfix.codegen.class_names import Naming
from specfix.codegen.plan import Plan, plan_for_sdk, plan_package
from specfix.codegen.target import target_for
from specfix.document import Json
from specfix.errors import Notice, SpecfixError
from specfix.pipeline.actions import ambiguous_numbers, outcome_notices
from specfix.project.config import Package
from specfix.sources.upstream import Upstream
from specfix.sources.urls import is_url
from specfix.spec import Spec, dialect_of
from specfix.spec.sdk import Sdk, sdk_of

if TYPE_CHECKING:
    from specfix.overlay import Action, ActionResult


@dataclass(frozen=True)
class Overlays:
    """The actions of some overlay files, in the order in which they apply."""

    actions: tuple[Action, ...] = ()
    folders: dict[str, Path] = field(default_factory=dict)
    """The folder of each overlay, by the overlay's name. Paths of evidence start there."""

    def path_of(self, name: str) -> Path:
        """Return the path of the overlay that reports call `name`."""
        return self.folders[name] / Path(name).name


@dataclass(frozen=True, eq=False)
class Build:
    """One package, from upstream to its plan. Each property is worked out once, on demand."""

    package: Package
    upstream: Upstream
    overlays: Overlays = field(default_factory=Overlays)
    names_on_disk: dict[str, str] = field(default_factory=dict)
    """The package's present class names, by schema. In a clash, a class keeps its name."""

    @property
    def corrected(self) -> Json:
        """The corrected document. It shares with upstream all that no action touched."""
        document, _ = self._applied
        return document

    @property
    def outcomes(self) -> list[ActionResult]:
        """What each action did, in order."""
        _, outcomes = self._applied
        return outcomes

    @property
    def applied_actions(self) -> list[Action]:
        """The actions that changed the document, in order."""
        return [result.action for result in self.outcomes if result.outcome == "applied"]

    @property
    def is_corrected(self) -> bool:
        """Whether any action changed the document."""
        return self.corrected is not self.upstream.document.data

    @property
    def in_place(self) -> bool:
        """Whether the package corrects an installed SDK in place, and has no models of its own."""
        return self.package.sdk_module is not None

    @cached_property
    def sdk(self) -> Sdk:
        """The classes of the installed SDK, for a package that corrects one `in_place`."""
        return sdk_of(self.upstream.document.data)

    @cached_property
    def spec(self) -> Spec:
        """The corrected spec, or upstream's if the overlays leave a document that is not a spec.

        `validation.find_faults` reports that case.
        """
        if self.is_corrected and dialect_of(self.corrected):
            return Spec(self.corrected, self.upstream.document.name)
        return self.upstream.spec

    @cached_property
    def plan(self) -> Plan:
        """The package's classes, with their shapes and their Python names."""
        if self.in_place:
            return plan_for_sdk(self.spec, self.upstream.spec, self.sdk)

        package = self.package
        target = target_for(package.style, package.client, package.place)
        naming = Naming(package.names, self.names_on_disk)
        return plan_package(self.spec, target, package.include, naming, package.api, self._spec_url)

    @cached_property
    def uncorrected(self) -> Build:
        """The same package without its overlays."""
        return Build(self.package, self.upstream, names_on_disk=self.names_on_disk)

    def notices(self, strict: bool = False) -> list[Notice]:
        """Return the warnings and errors about the settings, the download and the actions.

        With `strict`, a redundant action is an error.
        """
        notices = [*self.package.notices, *self.upstream.doubts]
        notices += outcome_notices(self.outcomes, strict)
        for problem in ambiguous_numbers(self.outcomes, self.upstream.document.data):
            notices.append(problem.as_error("ambiguous-number"))
        return notices

    def require_fitting_settings(self) -> None:
        """Raise if an entry of `include` or `names` does not fit the spec.

        It is not called for a build that is only compared with, whose spec may lack a named schema.
        """
        if self.plan.misfits:
            raise SpecfixError(*self.plan.misfits)

    @property
    def _spec_url(self) -> str:
        """The URL that the spec's servers may be relative to. It is empty if there is none."""
        sources = self.package.sources
        if len(sources) == 1 and is_url(sources[0]):
            return self.upstream.moved_to or sources[0]
        return ""

    @cached_property
    def _applied(self) -> tuple[Json, list[ActionResult]]:
        if not self.overlays.actions:
            return self.upstream.document.data, []
        # JSONPath takes about 40 ms to import, and a diff of two specs needs none of it.
        from specfix.overlay import apply_actions

        return apply_actions(self.upstream.document.data, self.overlays.actions)

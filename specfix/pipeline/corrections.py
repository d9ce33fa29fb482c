"""What a build's overlays change, in the spec and in the classes of an installed SDK."""

from typing import NamedTuple

from specfix.pipeline.build import Build
from specfix.pipeline.changes import ChangeRow
from specfix.pipeline.comparison import Comparison
from specfix.sdk.in_place import Effect, InPlace


class Corrections(NamedTuple):
    """The difference between upstream and the corrected spec."""

    changes: list[ChangeRow]
    in_place: InPlace | None
    """For a `python:` source, what the changes mean for the SDK's own classes."""


def corrections_of(build: Build) -> Corrections:
    """Compare a build with its upstream."""
    changes = Comparison(build.uncorrected, build).spec_changes
    if not build.in_place:
        return Corrections(changes, None)
    return Corrections(changes, _in_place(build, changes))


def in_place_of(build: Build) -> InPlace:
    """Return what the overlays of a build with a `python:` source mean for the SDK's classes."""
    return _in_place(build, Comparison(build.uncorrected, build).spec_changes)


def _in_place(build: Build, changes: list[ChangeRow]) -> InPlace:
    effects = []
    for row in changes:
        if row.action:
            effects.append(Effect(row.action, row.change, row.level))
    return InPlace(build.sdk, build.upstream.spec, build.spec, build.outcomes, effects)

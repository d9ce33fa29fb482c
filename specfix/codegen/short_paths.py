"""Shortens the path to a deeply nested object, for a class name that would be too long."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

Steps: TypeAlias = tuple[str, ...]

_MAX_SEARCHED_LENGTH = 32
"""The search is O(n⁴) in a path's length. Longer paths are told apart by a digest instead."""


class PathShortener:
    """Tells apart the paths within one schema that end in the same step."""

    def __init__(self, paths: Iterable[Steps]) -> None:
        self._path_counts = Counter(paths)
        self._paths_by_step: dict[str, set[Steps]] = {}
        for path in self._path_counts:
            for step in path:
                self._paths_by_step.setdefault(step, set()).add(path)
        self._match_counts: dict[Steps, int] = {}
        """A cache: for a sequence of steps, how many paths contain them in that order."""

    def shorten(self, path: Steps) -> Steps:
        """Returns the last step of a path, and as few others as tell it from the other paths.

        Beside `spec.init.env.ref`, the path `spec.main.env.ref` becomes `main.ref`.
        """
        if len(path) > _MAX_SEARCHED_LENGTH:
            return path[-1:]

        # Start with the last step's index, and add the step that rules out the most other paths.
        kept = {len(path) - 1}
        rivals = self._count_rivals(path, kept)
        while rivals:
            best_index = None
            # Of two steps that rule out as many paths, the one nearer to the class says more.
            for index in reversed(range(len(path))):
                rivals_left = self._count_rivals(path, kept | {index})
                if rivals_left < rivals:
                    rivals = rivals_left
                    best_index = index
            if best_index is None:
                break
            kept.add(best_index)
        return _steps_at(path, kept)

    def _count_rivals(self, path: Steps, kept: set[int]) -> int:
        """Returns the number of other paths that have the kept steps too, in the same order."""
        steps = _steps_at(path, kept)
        if steps not in self._match_counts:
            paths_with_rarest_step = min(map(self._paths_by_step.__getitem__, steps), key=len)
            count = 0
            for candidate in paths_with_rarest_step:
                if _has_in_order(candidate, steps):
                    count += self._path_counts[candidate]
            self._match_counts[steps] = count
        return self._match_counts[steps] - self._path_counts[path]


def _steps_at(path: Steps, indexes: set[int]) -> Steps:
    return tuple(path[index] for index in sorted(indexes))


def _has_in_order(path: Steps, steps: Steps) -> bool:
    # Each `in` consumes the iterator up to the step that it finds.
    remaining = iter(path)
    return all(step in remaining for step in steps)

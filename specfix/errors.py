"""Problems as values, and the exception that carries them to the command line."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, Self, TypeAlias

Severity: TypeAlias = Literal["error", "warning"]

_MAX_COMPARED_LENGTH = 200
"""A search for a similar word looks only at this many characters, which bounds its time."""


class Place(NamedTuple):
    """Where something is: a file or URL, and within it a line or a JSON pointer."""

    file: str
    line: int | None = None
    pointer: str | None = None

    def __str__(self) -> str:
        text = self.file
        if self.line:
            text += f":{self.line}"
        if self.pointer:
            text += f" at {self.pointer}"
        return text


class Problem(NamedTuple):
    """What is wrong, where, and what to do next."""

    place: Place
    message: str
    next_step: str = ""

    def __str__(self) -> str:
        # A place that ends in a colon, as the source `cluster:` does, needs no second colon.
        place = str(self.place).removesuffix(":")
        return f"{place}: {self.message} {self.next_step}".rstrip()

    def as_error(self, notice_id: str) -> "Notice":
        """This problem as a notice that makes the command exit 1."""
        return Notice("error", notice_id, self)

    def as_warning(self, notice_id: str) -> "Notice":
        """This problem as a notice that leaves the exit status alone."""
        return Notice("warning", notice_id, self)


class Notice(NamedTuple):
    """A problem that a command reports without stopping. An error makes the command exit 1."""

    severity: Severity
    id: str
    problem: Problem


def has_errors(notices: Iterable[Notice]) -> bool:
    """Whether any of these fails a run."""
    return any(notice.severity == "error" for notice in notices)


class SpecfixError(Exception):
    """specfix could not do its job. The command line prints the problems and exits 2."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def at(cls, place: Place | str, message: str, next_step: str = "") -> Self:
        """An error with one problem. `place` may be just the name of a file or an option."""
        if isinstance(place, str):
            place = Place(place)
        return cls(Problem(place, message, next_step))


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The candidate that `word` is most likely a misspelling of.

    A call takes about a millisecond for each 10,000 candidates, so a caller that has thousands
    of words as well should ask about the first few only.
    """
    # Most runs need no hint, and so are spared the import.
    from rapidfuzz import fuzz, process

    by_folded = _by_folded(tuple(candidates))
    match = process.extractOne(
        _fold(word), by_folded.keys(), scorer=fuzz.ratio, score_cutoff=cutoff * 100
    )
    if match is None:
        return None
    folded_candidate, _score, _index = match
    return by_folded[folded_candidate]


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """A next step that suggests the closest candidate, or `otherwise` if none is close."""
    match = nearest(word, candidates)
    if match is None:
        return otherwise
    return f"Did you mean {match!r}?"


def shorten(text: str, width: int = 200) -> str:
    """The text, cut to `width` characters with an ellipsis."""
    if len(text) <= width:
        return text
    return text[: width - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 file", "2,000 files"."""
    if number == 1:
        return f"1 {noun}"
    plural = plural or f"{noun}s"
    return f"{number:,} {plural}"


def first_few(names: Sequence[str]) -> str:
    """Up to three names for a message, and "and more" for the rest."""
    text = ", ".join(names[:3])
    if len(names) > 3:
        text += " and more"
    return text


@lru_cache(maxsize=16)
def _by_folded(candidates: tuple[str, ...]) -> dict[str, str]:
    """The candidates by their folded forms. Callers try many words against the same ones."""
    return {_fold(candidate): candidate for candidate in candidates}


def _fold(word: str) -> str:
    """The form in which words are compared: `pet_name`, `pet-name` and `petName` are alike."""
    return word[:_MAX_COMPARED_LENGTH].lower().replace("_", "").replace("-", "")

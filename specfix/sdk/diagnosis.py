"""Which property of the spec each complaint of a traceback is about."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from specfix.codegen.lookup import Lookup, letters
from specfix.errors import SpecfixError, first_few
from specfix.sdk.tracebacks import Complaint, Traceback
from specfix.spec import Schema
from specfix.spec.shapes import ANYTHING, NULL, ListOf, MapOf, Record, Shape, members_of
from specfix.spec.unions import with_variants

_MAX_STEPS = 100
_MAX_TRIES = 30_000
_TYPE_LABEL = re.compile(r".*\[.*|str|int|float|bool|bytes|date|datetime|url|uuid|constrained-\w+")


class Spot(NamedTuple):
    """A place in the spec that a value belongs to."""

    name: str
    """Such as `Pet.tag`, or just `Colour` for an enum class, or the name of a reply."""
    record: Record | None = None
    key: str = ""
    within: tuple[str, ...] = ()
    """The way from the property down to the value: "items" or "additional", for each level."""
    guess: tuple[tuple[str, ...], str] | None = None
    """If a union's member was only tried: the steps to the value, and the member's name."""


class Diagnosis(NamedTuple):
    """The complaints that have their place, and a sentence for each of the others."""

    placed: list[tuple[Complaint, Spot]]
    doubts: list[str]


def diagnose(traceback: Traceback, lookup: Lookup) -> Diagnosis:
    """Find the place of each complaint. It never picks one of several that are possible."""
    placed, doubts = [], []
    tries = count()
    for complaint in traceback.complaints:
        # Speakeasy's mark for a value that was left out is a member of many unions.
        if "Unset" in complaint.path:
            continue
        try:
            placed.append((complaint, _place(complaint, traceback, lookup, tries)))
        except _CannotTell as doubt:
            doubts.append(str(doubt))
    return _without_guesses(Diagnosis(placed, list(dict.fromkeys(doubts))))


def is_type_label(step: str) -> bool:
    """Whether a step of a path names a member of a union that is no model, such as `list[str]`."""
    return bool(_TYPE_LABEL.fullmatch(step))


def schema_at(spot: Spot, lookup: Lookup) -> Schema:
    """The schema of the value at a spot, as that spec has it."""
    if spot.record:
        schema = lookup.property(spot.name)[0].members[spot.key].schema
    else:
        schema = lookup.schema(spot.name) or lookup.spec[spot.name]
    for part in spot.within:
        target = lookup.spec.resolve(schema)
        inner = (getattr(each, part) for each in (target, *target.any_of, *target.one_of))
        schema = next((each for each in inner if isinstance(each, Schema)), schema)
    return schema


class _CannotTell(Exception):
    pass


def _place(
    complaint: Complaint, traceback: Traceback, lookup: Lookup, tries: Iterator[int]
) -> Spot:
    owner, path = complaint.owner, complaint.path[:_MAX_STEPS]
    subject = ".".join(filter(None, (owner, *path)))
    if complaint.doubt:
        raise _CannotTell(f"{subject}: {complaint.doubt}" if subject else complaint.doubt)
    if not path and complaint.fault == "enum" and owner in lookup.spec.raw_schemas:
        return Spot(owner)
    is_reply = owner not in lookup.spec.raw_schemas and lookup.schema(owner)
    if is_reply and not (path and _is_class(owner, lookup)):
        # The fault is in a reply, outside any object.
        return Spot(owner, within=tuple("items" if s.isdecimal() else "additional" for s in path))
    if not owner or not path:
        raise _CannotTell("The error does not say which class and property it is about.")
    spots: dict[str, Spot] = {}
    for roots, steps in _starting_points(complaint, traceback, lookup):
        found = (spot for root in roots for spot in _walk(root, steps, Spot(""), (), lookup, tries))
        if spots := {spot.name: spot for spot in found if spot.record}:
            break
    if len(spots) > 1 and complaint.fault == "absent":
        spots = {
            n: s for n, s in spots.items() if s.record and s.record.members[s.key].required
        } or spots
    if not spots:
        raise _CannotTell(_why_not(complaint, subject, lookup))
    if len(spots) > 1:
        raise _CannotTell(f"{subject} could be any of {first_few(sorted(spots))}.")
    (spot,) = spots.values()
    return spot._replace(guess=spot.guess or ((), owner)) if complaint.is_alternative else spot


def _is_class(name: str, lookup: Lookup) -> bool:
    shapes = lookup.shapes(name).values()
    return any(isinstance(member, Record) for shape in shapes for member in members_of(shape))


def _why_not(complaint: Complaint, subject: str, lookup: Lookup) -> str:
    try:
        lookup.follow(lookup.shape(complaint.owner), complaint.path)
    except SpecfixError as error:
        if not _is_wrapper(complaint.owner):
            return f"{error.problems[0].message} {error.problems[0].next_step}"
    return f"The spec has nothing at {subject}."


def _is_wrapper(owner: str) -> bool:
    """Whether an error is about an API method's arguments, or Speakeasy's holder of a body."""
    return owner in ("Unmarshaller", "Marshaller") or "_" in owner or "." in owner


def _starting_points(
    complaint: Complaint, traceback: Traceback, lookup: Lookup
) -> Iterator[tuple[list[Shape], Sequence[str]]]:
    """The shapes that a path may start from, the surest first, each with the steps from there."""
    owner, path = complaint.owner, complaint.path[:_MAX_STEPS]
    if shapes := lookup.shapes(owner):
        yield list(shapes.values()), path
        return
    if not _is_wrapper(owner):
        return
    # The first step is the argument's name or position.
    argument, steps = path[0], path[1:]
    method = letters(owner.rpartition(".")[2])
    classes = list(lookup.sdk.classes)
    clues = (
        traceback.classes,
        [name for frame in traceback.methods for name in lookup.sdk.replies.get(frame, ())],
        [argument] if argument != "body" else [],
        lookup.bodies_of(owner),
        [name for name in classes if letters(name).startswith(method)],
    )
    for names in clues:
        yield _with_lists(names, lookup), steps
    if classes and ("." in owner or owner.endswith("arshaller")):
        records = [each for each in _with_lists(classes, lookup) if isinstance(each, Record)]
        keys = ((r, lookup.key_for(r, name)) for r in records for name in traceback.arguments)
        yield [record.members[key].shape for record, key in keys if key], steps
        yield _with_lists(classes, lookup), steps


def _with_lists(names: Sequence[str], lookup: Lookup) -> list[Shape]:
    """A body may be a list, of which a clue names only the items."""
    shapes = [shape for name in names for shape in lookup.shapes(name).values()]
    return [*shapes, *map(ListOf, shapes)]


def _walk(
    shape: Shape,
    steps: Sequence[str],
    spot: Spot,
    taken: tuple[str, ...],
    lookup: Lookup,
    tries: Iterator[int],
) -> list[Spot]:
    """Each spot that some steps lead to. pydantic adds a step that labels a union's member."""
    if not steps:
        return [spot]
    # Each union on the way multiplies the readings of a path.
    if taken and next(tries) > _MAX_TRIES:
        raise _CannotTell("The path to a field can be read in too many ways.")
    step, rest = steps[0], steps[1:]
    members = [each for each in members_of(with_variants(shape)) if each != NULL]
    # A step can be both: the tag `text` may pick a member that has a property `text`.
    readings = (
        _as_key(step, members, spot, lookup),
        _as_label(step, members, spot, taken, is_last=not rest),
        [(shape, spot)] if is_type_label(step) else [],
    )
    for ways in readings:
        further = (_walk(inner, rest, at, (*taken, step), lookup, tries) for inner, at in ways)
        if found := [each for spots in further for each in spots]:
            return found
    return []


def _as_key(
    step: str, members: list[Shape], spot: Spot, lookup: Lookup
) -> Iterator[tuple[Shape, Spot]]:
    """Where a step leads if it is a property, an index or a map's key."""
    records = [each for each in members if isinstance(each, Record)]
    for record in records:
        key = lookup.key_for(record, step) if "[" not in step or step in record.members else None
        # A subtype has its parent's properties too.
        parents = (each for each in records if record in each.variants.values())
        if key and not any(key in parent.members for parent in parents):
            yield (
                record.members[key].shape,
                Spot(f"{record.name}.{key}", record, key, (), spot.guess),
            )
    for member in members:
        if isinstance(member, ListOf) and step.isdecimal():
            yield member.item, spot._replace(within=(*spot.within, "items"))
        elif isinstance(member, MapOf) and member.value != ANYTHING and "[" not in step:
            yield member.value, spot._replace(within=(*spot.within, "additional"))


def _as_label(
    step: str, members: list[Shape], spot: Spot, taken: tuple[str, ...], is_last: bool
) -> Iterator[tuple[Shape, Spot]]:
    """Where a step leads if it names a model of a union, or is the tag that picked one."""
    records = [each for each in members if isinstance(each, Record)]
    # In `list[Pet]` or `nullable[union[...]]`, a name is not yet the member that was tried.
    is_container = re.match(r"(list|dict|nullable|(tagged-)?union)\[", step)
    words = [] if is_container else re.findall(r"\w+", step)
    for record in records:
        if record.name in words:
            is_guess = not is_last and len(records) > 1 and not spot.guess
            yield record, spot._replace(guess=(taken, record.name)) if is_guess else spot
        elif any(record.enum_of(key) == (step,) for key in record.members):
            yield record, spot


def _without_guesses(diagnosis: Diagnosis) -> Diagnosis:
    """Of the members that were tried for one value, keep the only one whose enums all match."""
    tried: dict[tuple[str, ...], dict[str, list[tuple[Complaint, Spot]]]] = {}
    placed, doubts = [], list(diagnosis.doubts)
    for complaint, spot in diagnosis.placed:
        if spot.guess is None:
            placed.append((complaint, spot))
        else:
            value, member = spot.guess
            tried.setdefault(value, {}).setdefault(member, []).append((complaint, spot))
    for members in tried.values():
        likely = [each for each in members.values() if all(c.fault != "enum" for c, _ in each)]
        if len(likely) == 1 or len(members) == 1:
            placed += likely[0] if likely else next(iter(members.values()))
        else:
            doubts.append(f"A value fits none of {first_few(list(members))}, and could be any.")
    return Diagnosis(placed, doubts)

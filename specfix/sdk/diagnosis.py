"""Finds the property of the spec that each complaint in a traceback is about.

A complaint is one validation error. If its position is found, it becomes a finding. Otherwise it
becomes a doubt: a sentence that tells the user why not.

A complaint's *owner* is the class, schema or API method that the error names. A *wrapper* is an
owner that has no schema and only holds the value: an API method with its arguments, or a model in
which an SDK from the generator Speakeasy wraps a body.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specfix.codegen.lookup import Lookup, letters
from specfix.errors import SpecfixError, first_few
from specfix.sdk.positions import CannotTell, PathWalker, Position, TriedMember
from specfix.sdk.tracebacks import Complaint, Traceback
from specfix.spec.shapes import ListOf, Record, Shape, members_of

_MAX_STEPS = 100
# The models in which Speakeasy wraps a body.
_SPEAKEASY_WRAPPERS = ("Unmarshaller", "Marshaller")


class Finding(NamedTuple):
    """A complaint, and the position in the spec that it is about."""

    complaint: Complaint
    position: Position


class Diagnosis(NamedTuple):
    """The complaints that have their position, and a sentence for each of the others."""

    findings: list[Finding]
    doubts: list[str]


def diagnose(traceback: Traceback, lookup: Lookup) -> Diagnosis:
    """Find the position of each complaint. If several are possible, it becomes a doubt."""
    locator = _Locator(traceback, lookup)
    findings = []
    doubts = []
    for complaint in traceback.complaints:
        # `Unset` is Speakeasy's type for a value that was left out. pydantic tries it as a member
        # of many unions, and its refusal of a value means nothing.
        if "Unset" in complaint.path:
            continue
        try:
            findings.append(Finding(complaint, locator.locate(complaint)))
        except CannotTell as doubt:
            doubts.append(str(doubt))
    return _choose_union_members(findings, list(dict.fromkeys(doubts)))


class _Locator:
    """Finds the positions of the complaints in one traceback."""

    def __init__(self, traceback: Traceback, lookup: Lookup) -> None:
        self._traceback = traceback
        self._lookup = lookup
        self._walker = PathWalker(lookup)

    def locate(self, complaint: Complaint) -> Position:
        """Return the one position that a complaint can be about, or raise CannotTell."""
        owner = complaint.owner
        path = complaint.path[:_MAX_STEPS]
        subject = ".".join(filter(None, (owner, *path)))
        if complaint.doubt:
            raise CannotTell(f"{subject}: {complaint.doubt}" if subject else complaint.doubt)

        if owner in self._lookup.spec.raw_schemas:
            is_about_enum_class = complaint.fault == "enum" and not path
            if is_about_enum_class:
                return Position(owner)
        elif self._lookup.schema(owner) is not None:
            # The owner is a reply, such as "GET /pets, response 200".
            is_about_property = bool(path) and self._is_object(owner)
            if not is_about_property:
                return _position_in_reply(owner, path)

        if not owner or not path:
            raise CannotTell("The error does not say which class and property it is about.")
        return self._locate_property(complaint, path, subject)

    def _locate_property(self, complaint: Complaint, path: Sequence[str], subject: str) -> Position:
        """Return the one property that `path` leads to. `subject` names it in messages."""
        candidates = self._candidates(complaint.owner, path)
        if len(candidates) > 1 and complaint.fault == "absent":
            # Only a required property can be reported as missing.
            required = [position for position in candidates if _is_required(position)]
            candidates = required or candidates
        if not candidates:
            raise CannotTell(self._why_not_found(complaint, subject))
        if len(candidates) > 1:
            names = sorted(position.name for position in candidates)
            raise CannotTell(f"{subject} could be any of {first_few(names)}.")

        position = candidates[0]
        if complaint.is_alternative and position.tried_member is None:
            # The owner is itself one of the members that a union has tried.
            return position._replace(tried_member=TriedMember(path=(), name=complaint.owner))
        return position

    def _is_object(self, name: str) -> bool:
        for shape in self._lookup.shapes(name).values():
            if any(isinstance(member, Record) for member in members_of(shape)):
                return True
        return False

    def _candidates(self, owner: str, path: Sequence[str]) -> list[Position]:
        """Return the properties that a path can lead to."""
        shapes = self._lookup.shapes(owner)
        if shapes:
            return self._properties_at(list(shapes.values()), path)
        if not _is_wrapper(owner):
            return []

        # The first step is the method's argument, by its name or by its number.
        argument, *path_in_argument = path
        for roots in self._shapes_of_argument(owner, argument):
            candidates = self._properties_at(roots, path_in_argument)
            if candidates:
                return candidates
        return []

    def _properties_at(self, roots: list[Shape], path: Sequence[str]) -> list[Position]:
        by_name = {}
        for root in roots:
            for position in self._walker.positions(root, path):
                if position.record:
                    by_name[position.name] = position
        return list(by_name.values())

    def _shapes_of_argument(self, wrapper: str, argument: str) -> Iterator[list[Shape]]:
        """Yield lists of shapes that an argument may have, from the most reliable clue down.

        `wrapper` is the API method, or Speakeasy's wrapper model, that the error names.
        """
        sdk = self._lookup.sdk
        yield self._shapes_and_lists(self._traceback.classes)

        reply_classes = []
        for method in self._traceback.methods:
            reply_classes += sdk.replies.get(method, [])
        yield self._shapes_and_lists(reply_classes)

        # An argument is often named after its class, and a class after its method.
        if argument != "body":
            yield self._shapes_and_lists([argument])
        yield self._shapes_and_lists(self._lookup.bodies_of(wrapper))
        _, _, method_name = wrapper.rpartition(".")
        prefix = letters(method_name)
        named_after_method = [name for name in sdk.classes if letters(name).startswith(prefix)]
        yield self._shapes_and_lists(named_after_method)

        # Search all classes only for a name that is surely the SDK's. A name with an underscore but
        # no dot may be a function of the program.
        if "." in wrapper or wrapper in _SPEAKEASY_WRAPPERS:
            all_shapes = self._shapes_and_lists(list(sdk.classes))
            yield self._shapes_of_properties(all_shapes, self._traceback.arguments)
            yield all_shapes

    def _shapes_and_lists(self, names: Sequence[str]) -> list[Shape]:
        """Return the shapes with these names, and a list of each, since a body may be a list."""
        shapes: list[Shape] = []
        for name in names:
            shapes += self._lookup.shapes(name).values()
        return shapes + [ListOf(shape) for shape in shapes]

    def _shapes_of_properties(self, holders: list[Shape], names: list[str]) -> list[Shape]:
        """Return the shape of each property of the holders that has one of these names."""
        shapes = []
        for holder in holders:
            if not isinstance(holder, Record):
                continue
            for name in names:
                key = self._lookup.key_for(holder, name)
                if key:
                    shapes.append(holder.members[key].shape)
        return shapes

    def _why_not_found(self, complaint: Complaint, subject: str) -> str:
        if not _is_wrapper(complaint.owner):
            try:
                self._lookup.follow(self._lookup.shape(complaint.owner), complaint.path)
            except SpecfixError as error:
                problem = error.problems[0]
                return f"{problem.message} {problem.next_step}"
        return f"The spec has nothing at {subject}."


def _is_wrapper(owner: str) -> bool:
    """Whether an error is about an API method's arguments, or Speakeasy's holder of a body."""
    # pydantic names a method as `PetApi.add_pet` or as `add_pet`, and a class as `Pet`.
    looks_like_method = "_" in owner or "." in owner
    return looks_like_method or owner in _SPEAKEASY_WRAPPERS


def _is_required(position: Position) -> bool:
    return position.record is not None and position.record.members[position.key].required


def _position_in_reply(reply: str, path: Sequence[str]) -> Position:
    """Return the position of a value that is in a reply, but outside any object."""
    position = Position(reply)
    for step in path:
        position = position.inside("list" if step.isdecimal() else "map")
    return position


def _choose_union_members(findings: list[Finding], doubts: list[str]) -> Diagnosis:
    """Keep, for each union value, only the findings of the member that the server meant.

    A client reports errors for every member that it tried. A member with an enum error is ruled
    out, since its tag probably did not match. Unless exactly one member is left, the value becomes
    a doubt.
    """
    kept = []
    # The findings within unions, by the path of the value and then by the member that was tried.
    tried: dict[tuple[str, ...], dict[str, list[Finding]]] = {}
    for finding in findings:
        member = finding.position.tried_member
        if member is None:
            kept.append(finding)
        else:
            by_member = tried.setdefault(member.path, {})
            by_member.setdefault(member.name, []).append(finding)

    union_doubts = []
    for by_member in tried.values():
        names = list(by_member)
        if len(names) > 1:
            names = [name for name in names if not _has_enum_fault(by_member[name])]
        if len(names) == 1:
            kept += by_member[names[0]]
        else:
            members = first_few(list(by_member))
            union_doubts.append(f"A value fits none of {members}, and could be any.")
    return Diagnosis(kept, doubts + union_doubts)


def _has_enum_fault(findings: list[Finding]) -> bool:
    return any(finding.complaint.fault == "enum" for finding in findings)

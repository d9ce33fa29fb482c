"""Compares the parameters of two operations, or the headers of two responses.

A parameter's *label* is its place and name, as in "query limit". A header's is its lower-case name.
"""

from collections.abc import Iterator, Mapping

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import keyword_changes, without_keys
from specfix.diff.schemas import SchemaComparer
from specfix.diff.wording import now_or_no_longer, required_or_optional, transition
from specfix.document import ABSENT, Json, mapping_at
from specfix.spec import Body, Operation, Parameter
from specfix.spec.flatten import flatten
from specfix.spec.sections import is_ignored_parameter

_STYLES_WITH_A_PREFIX = ("label", "matrix")


class ParameterComparer:
    """Compares parameters, and caches the result for a pair that many operations share."""

    def __init__(self, schemas: SchemaComparer) -> None:
        self._schemas = schemas
        self._known: dict[tuple[int, int, Subject], list[Change]] = {}

    def compare(
        self, old: Mapping[str, Parameter], new: Mapping[str, Parameter], noun: str, owner: Subject
    ) -> list[Change]:
        """The changes to the parameters of `owner`. The `noun` is "parameter" or "header"."""
        changes = []
        for label, before in old.items():
            if label not in new:
                site = Site.of_value(before.location)
                detail = f"The {noun} is gone."
                changes.append(Change(f"{noun}-removed", _subject_of(label, owner), site, detail))
                continue
            key = id(before), id(new[label]), owner
            if key not in self._known:
                subject = _subject_of(label, owner)
                self._known[key] = list(self._changes_in(before, new[label], noun, subject))
            changes += self._known[key]

        for label, after in new.items():
            if label not in old:
                changes.append(self._addition(after, label, noun, owner))
        return changes

    def _addition(self, parameter: Parameter, label: str, noun: str, owner: Subject) -> Change:
        case = ""
        if parameter.required and not is_ignored_parameter(self._schemas.new, label):
            case = "required"
        site = Site.of_value(parameter.location)
        detail = f"New {required_or_optional(parameter.required)} {noun}."
        return Change(f"{noun}-added", _subject_of(label, owner), site, detail, case)

    def _changes_in(
        self, old: Parameter, new: Parameter, noun: str, subject: Subject
    ) -> Iterator[Change]:
        yield from requirement_changes(noun, old, new, subject)
        yield from deprecation_changes(old, new, subject)
        yield from self.serialization_changes(old, new, subject)
        old_schema = old.content or old.schema
        new_schema = new.content or new.schema
        yield from self._schemas.compare(old_schema, new_schema, subject)

    def serialization_changes(
        self, old: Parameter, new: Parameter, subject: Subject
    ) -> Iterator[Change]:
        """The changes to a parameter's media type, style, description and other keywords."""
        if not old.keywords and not new.keywords and old.description == new.description:
            return
        old_media_type = _media_type_of(old)
        new_media_type = _media_type_of(new)
        if old_media_type != new_media_type:
            site = Site(old.location, new.location, ("content", "schema"))
            detail = transition("media type", old_media_type, new_media_type)
            yield Change("other-changed", subject, site, detail, "style")

        # The media type is compared above, and its schema by the caller.
        ignored = ["content"]
        if self._is_a_single_value(old):
            # Most styles serialize a single value in the same way.
            ignored.append("explode")
            if old.style not in _STYLES_WITH_A_PREFIX and new.style not in _STYLES_WITH_A_PREFIX:
                ignored.append("style")
        old = old._replace(keywords=without_keys(old.keywords, *ignored))
        new = new._replace(keywords=without_keys(new.keywords, *ignored))
        yield from prose_and_keyword_changes(old, new, subject)

    def _is_a_single_value(self, old: Parameter) -> bool:
        types = flatten(self._schemas.old, old.schema).types
        return bool(types) and "array" not in types and "object" not in types


def requirement_changes(
    noun: str, old: Parameter | Body, new: Parameter | Body, subject: Subject
) -> Iterator[Change]:
    """The change, such as `body-became-required`, if only one side is required."""
    if old.required != new.required:
        site = Site(old.location, new.location, ("required",))
        word = required_or_optional(new.required)
        yield Change(f"{noun}-became-{word}", subject, site, f"Now {word}.")


def deprecation_changes(
    old: Operation | Parameter, new: Operation | Parameter, subject: Subject
) -> Iterator[Change]:
    """The change, if only one side is deprecated."""
    if old.deprecated != new.deprecated:
        change_id = "deprecation-added" if new.deprecated else "deprecation-removed"
        site = Site(old.location, new.location, ("deprecated",))
        yield Change(change_id, subject, site, now_or_no_longer(new.deprecated, "deprecated"))


def prose_and_keyword_changes(
    old: Parameter | Body, new: Parameter | Body, subject: Subject
) -> Iterator[Change]:
    """The changes to the description, and to the keywords that have no attribute of their own."""
    before = {"description": old.description, **old.keywords}
    after = {"description": new.description, **new.keywords}
    return keyword_changes(before, after, subject, old.location, new.location)


def _subject_of(label: str, owner: Subject) -> Subject:
    """The subject for a parameter, or for a header if `owner` has a part: "response 200"."""
    if owner.part:
        return owner._replace(part=f"{owner.part} header {label}")
    return owner._replace(part=label)


def _media_type_of(parameter: Parameter) -> Json:
    """The media type of a parameter's `content`, or ABSENT if it uses `style` instead."""
    return next(iter(mapping_at(parameter.keywords.get("content"))), ABSENT)

"""Two specs' operations compared. What many operations share is one change."""

from collections.abc import Callable, Iterator, Mapping

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import keyword_changes, transition
from specfix.diff.pairing import counterparts, renamed_parameters, response_for, schema_for
from specfix.diff.schemas import SchemaComparer
from specfix.diff.security import asks_for_less, ways_in
from specfix.document import ABSENT, Json, Location, mapping_at, same
from specfix.spec import Body, Operation, Parameter
from specfix.spec.dialects import SWAGGER
from specfix.spec.flatten import flatten

_SET_BY_CLIENTS = ("header accept", "header content-type", "header authorization")
_SEVERAL = frozenset({"array", "object"})


def operation_changes(
    schemas: SchemaComparer, cause_of: Callable[[Change], object]
) -> Iterator[Change]:
    """The operations that came or went, and the changes within the others."""
    old, new = schemas.old.operations_and_callbacks, schemas.new.operations_and_callbacks
    comparer, pairs = _Comparer(schemas), counterparts(schemas.old, schemas.new)
    groups: dict[object, tuple[Change, list[str]]] = {}
    for label, before in old.items():
        if label not in pairs:
            subject, site = Subject(operations=(label,)), _site_of(before.location)
            yield Change("operation-removed", subject, site, "The operation is gone.")
            continue
        if before is new[pairs[label]]:
            continue
        for change in comparer.operation(before, new[pairs[label]]):
            # Each operation's description is a change of its own, though the wording is equal.
            is_own = change.id == "description-changed" and not change.subject.part
            words = (change.id, change.case, change.subject._replace(anchor=()), change.detail)
            key = (words, is_own and label, cause_of(change))
            groups.setdefault(key, (change, []))[1].append(label)
    known = set(pairs.values())
    for label in (each for each in new if each not in known):
        subject, site = Subject(operations=(label,)), _site_of(new[label].location)
        yield Change("operation-added", subject, site, "New operation.")
    for change, labels in groups.values():
        subject = change.subject._replace(operations=tuple(dict.fromkeys(labels)))
        yield change._replace(subject=subject)


class _Comparer:
    def __init__(self, schemas: SchemaComparer) -> None:
        self.schemas = schemas
        self.parameter_changes: dict[tuple[int, int, Subject], list[Change]] = {}

    def operation(self, old: Operation, new: Operation) -> Iterator[Change]:
        def change(change_id: str, key: str, detail: str, case: str = "") -> Change:
            return Change(
                change_id, Subject(), Site(old.location, new.location, (key,)), detail, case
            )

        if old.id != new.id:
            yield change(
                "operation-id-changed", "operationId", transition("operationId", old.id, new.id)
            )
        yield from _deprecation(old, new, Subject())
        if old.security != new.security and ways_in(old.security) != ways_in(new.security):
            detail = transition("security", old.security, new.security)
            case = "extended" * asks_for_less(old.security, new.security)
            yield change("security-changed", "security", detail, case)
        if not same(old.keywords, new.keywords):
            is_across = (self.schemas.old.dialect == SWAGGER) != (
                self.schemas.new.dialect == SWAGGER
            )
            # A callback is compared as an operation of its own.
            skipped = ("schemes",) * is_across + ("callbacks",) * (not old.is_webhook)
            before, after = (_without(each.keywords, skipped) for each in (old, new))
            yield from keyword_changes(before, after, Subject(), old.location, new.location)
        # The server calls a webhook, so there the client receives requests and sends replies.
        request = Subject(is_sent=not new.is_webhook)
        renamed = {f"path {a}": f"path {b}" for a, b in renamed_parameters(old, new).items()}
        for was, now in renamed.items():
            site = Site(old.location[:-2], new.location[:-2], (old.path, new.path))
            detail = f"It is now called {now.removeprefix('path ')}. The URLs are the same."
            yield Change("parameter-renamed", request._replace(part=was), site, detail)
        parameters = {renamed.get(key, key): each for key, each in old.parameters.items()}
        yield from self.parameters(parameters, new.parameters, "parameter", request)
        yield from self.body(old.body, new.body, request._replace(part="request body"))
        yield from self.responses(old, new)

    def responses(self, old: Operation, new: Operation) -> Iterator[Change]:
        for status in {**old.responses, **new.responses}:
            subject = Subject(part=f"response {status}", is_sent=new.is_webhook)
            before, after = (response_for(each, status) for each in (old, new))
            site = Site((*old.location, "responses"), (*new.location, "responses"), (status,))
            if status not in old.responses:
                yield Change("response-added", subject, site, "New response.")
            elif status not in new.responses:
                is_success = status[:1] == "2" or response_for(old, "200") is before
                is_kept = after or (not status.isdigit() and response_for(new, "200"))
                case = "success" * (is_success and not is_kept)
                yield Change("response-removed", subject, site, "The response is gone.", case)
            if before and after:
                yield from self.contents(before, after, subject)

    def body(self, old: Body | None, new: Body | None, subject: Subject) -> Iterator[Change]:
        if old and new:
            yield from _requirement("body", old, new, subject)
            yield from self.contents(old, new, subject)
        elif new:
            case = "required" if new.required else ""
            yield Change(
                "body-added",
                subject,
                _site_of(new.location),
                f"New {case or 'optional'} body.",
                case,
            )
        elif old:
            yield Change("body-removed", subject, _site_of(old.location), "The body is gone.")

    def contents(self, old: Body, new: Body, subject: Subject) -> Iterator[Change]:
        if old.description != new.description or old.keywords or new.keywords:
            yield from _prose_and_keywords(old, new, subject)
        compared = set()
        for media_type in {**old.content, **new.content}:
            before, after = (schema_for(each, media_type) for each in (old, new))
            if before is None or after is None:
                site = Site((*old.location, "content"), (*new.location, "content"), (media_type,))
                if after:
                    yield Change("media-type-added", subject, site, f"Now also as {media_type}.")
                else:
                    yield Change("media-type-removed", subject, site, f"No longer as {media_type}.")
            elif (pair := (id(before), id(after))) not in compared:
                compared.add(pair)
                if before.ref is None or before[1:] != after[1:]:
                    yield from self.schemas.compare(before, after, subject)
        if old.content and new.content and not compared:
            before, after = (next(iter(each.content.values())) for each in (old, new))
            yield from self.schemas.compare(before, after, subject)
        for name in (each for each in old.fields if each in new.fields):
            changes = self.spelling(
                old.fields[name], new.fields[name], subject._replace(path=(name,))
            )
            # The form's schema has the descriptions.
            yield from (each for each in changes if each.id != "description-changed")
        yield from self.parameters(old.headers, new.headers, "header", subject)

    def parameters(
        self, old: Mapping[str, Parameter], new: Mapping[str, Parameter], noun: str, owner: Subject
    ) -> Iterator[Change]:
        for name in {**old, **new} if old or new else ():
            before, after = old.get(name), new.get(name)
            if (
                before
                and after
                and (pair := (id(before), id(after), owner)) in self.parameter_changes
            ):
                yield from self.parameter_changes[pair]
                continue
            subject = owner._replace(part=f"{owner.part} header {name}" if owner.part else name)
            if before and after:
                changes = self.parameter_changes[id(before), id(after), owner] = [
                    *_requirement(noun, before, after, subject),
                    *_deprecation(before, after, subject),
                    *self.spelling(before, after, subject),
                    *self.schemas.compare(
                        before.content or before.schema, after.content or after.schema, subject
                    ),
                ]
                yield from changes
            elif after:
                is_ignored = name in _SET_BY_CLIENTS and self.schemas.new.dialect != SWAGGER
                case = "required" if after.required and not is_ignored else ""
                detail = f"New {'required' if after.required else 'optional'} {noun}."
                yield Change(f"{noun}-added", subject, _site_of(after.location), detail, case)
            elif before:
                yield Change(
                    f"{noun}-removed", subject, _site_of(before.location), f"The {noun} is gone."
                )

    def spelling(self, old: Parameter, new: Parameter, subject: Subject) -> Iterator[Change]:
        """How a parameter is written on the wire, and all else that it says beside its schema."""
        if not old.keywords and not new.keywords and old.description == new.description:
            return
        media_types = [list(mapping_at(each.keywords.get("content"))) for each in (old, new)]
        if media_types[0] != media_types[1]:
            detail = transition("media type", *(next(iter(each), ABSENT) for each in media_types))
            site = Site(old.location, new.location, ("content", "schema"))
            yield Change("other-changed", subject, site, detail, "style")
        # Most styles spell a single value alike.
        is_single = _SEVERAL.isdisjoint(flatten(self.schemas.old, old.schema).types or _SEVERAL)
        is_plain = is_single and {old.style, new.style}.isdisjoint(("label", "matrix"))
        skipped = ("content", *("explode",) * is_single, *("style",) * is_plain)
        before, after = (
            each._replace(keywords=_without(each.keywords, skipped)) for each in (old, new)
        )
        yield from _prose_and_keywords(before, after, subject)


def _requirement(
    noun: str, old: Parameter | Body, new: Parameter | Body, subject: Subject
) -> Iterator[Change]:
    if old.required != new.required:
        site = Site(old.location, new.location, ("required",))
        word = "required" if new.required else "optional"
        yield Change(f"{noun}-became-{word}", subject, site, f"Now {word}.")


def _deprecation(
    old: Operation | Parameter, new: Operation | Parameter, subject: Subject
) -> Iterator[Change]:
    if old.deprecated != new.deprecated:
        site = Site(old.location, new.location, ("deprecated",))
        if new.deprecated:
            yield Change("deprecation-added", subject, site, "Now deprecated.")
        else:
            yield Change("deprecation-removed", subject, site, "No longer deprecated.")


def _prose_and_keywords(
    old: Parameter | Body, new: Parameter | Body, subject: Subject
) -> Iterator[Change]:
    before, after = ({"description": each.description, **each.keywords} for each in (old, new))
    return keyword_changes(before, after, subject, old.location, new.location)


def _without(keywords: Mapping[str, Json], keys: tuple[str, ...]) -> dict[str, Json]:
    return {key: value for key, value in keywords.items() if key not in keys}


def _site_of(location: Location) -> Site:
    return Site(location[:-1], location[:-1], location[-1:])

"""Two specs' operations compared. What many operations share is one change."""

from collections.abc import Callable, Iterator, Mapping

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import keyword_changes, transition
from specfix.diff.schemas import SchemaComparer
from specfix.document import Json, Location, canonical, mapping_at
from specfix.spec import Body, Operation, Parameter


def operation_changes(
    schemas: SchemaComparer, cause_of: Callable[[Change], object]
) -> Iterator[Change]:
    """The operations that came or went, and the changes within the others."""
    old, new = schemas.old.operations, schemas.new.operations
    comparer = _Comparer(schemas)
    groups: dict[object, tuple[Change, list[str]]] = {}
    for label in {**old, **new}:
        subject = Subject(operations=(label,))
        if label not in old:
            yield Change(
                "operation-added", subject, _site_of(new[label].location), "New operation."
            )
        elif label not in new:
            site = _site_of(old[label].location)
            yield Change("operation-removed", subject, site, "The operation is gone.")
        else:
            for change in comparer.operation(old[label], new[label]):
                # Each operation's own description is a change of its own, though the wording is
                # equal.
                is_own = change.id == "description-changed" and not change.subject.part
                words = (change.id, change.subject[:-1], change.detail)
                key = (words, is_own and label, cause_of(change))
                groups.setdefault(key, (change, []))[1].append(label)
    for change, labels in groups.values():
        subject = change.subject._replace(operations=tuple(dict.fromkeys(labels)))
        yield change._replace(subject=subject)


class _Comparer:
    def __init__(self, schemas: SchemaComparer) -> None:
        self.schemas = schemas
        self.parameter_changes: dict[tuple[int, int], list[Change]] = {}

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
        if old.security != new.security:
            before, after = _ways_in(old.security), _ways_in(new.security)
            if before != after:
                detail = transition("security", old.security, new.security)
                is_open = frozenset() in after or before < after
                yield change("security-changed", "security", detail, "extended" * is_open)
        keywords = [dict(old.keywords), dict(new.keywords)]
        if (self.schemas.old.dialect == "2.0") != (self.schemas.new.dialect == "2.0"):
            for each in keywords:
                each.pop("schemes", None)
        yield from keyword_changes(keywords[0], keywords[1], Subject(), old.location, new.location)
        yield from self.parameters(
            old.parameters, new.parameters, "parameter", Subject(is_sent=True)
        )
        yield from self.body(old.body, new.body)
        for status in {**old.responses, **new.responses}:
            subject = Subject(part=f"response {status}", is_sent=False)
            keys = (*old.location, "responses"), (*new.location, "responses"), (status,)
            if status not in old.responses:
                yield Change("response-added", subject, Site(*keys), "New response.")
            elif status not in new.responses:
                case = "success" if status.startswith("2") else ""
                yield Change(
                    "response-removed", subject, Site(*keys), "The response is gone.", case
                )
            else:
                yield from self.contents(old.responses[status], new.responses[status], subject)

    def body(self, old: Body | None, new: Body | None) -> Iterator[Change]:
        subject = Subject(part="request body", is_sent=True)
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
            before, after = old.content.get(media_type), new.content.get(media_type)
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
        yield from self.parameters(old.headers, new.headers, "header", subject)

    def parameters(
        self, old: Mapping[str, Parameter], new: Mapping[str, Parameter], noun: str, owner: Subject
    ) -> Iterator[Change]:
        for name in {**old, **new} if old or new else ():
            before, after = old.get(name), new.get(name)
            if before and after and (pair := (id(before), id(after))) in self.parameter_changes:
                yield from self.parameter_changes[pair]
                continue
            subject = owner._replace(part=f"{owner.part} header {name}" if owner.part else name)
            if before and after:
                changes = self.parameter_changes[id(before), id(after)] = [
                    *_requirement(noun, before, after, subject),
                    *_deprecation(before, after, subject),
                    *_prose_and_keywords(before, after, subject),
                    *self.schemas.compare(before.schema, after.schema, subject),
                ]
                yield from changes
            elif after:
                case = "required" if after.required and noun == "parameter" else ""
                detail = f"New {'required' if after.required else 'optional'} {noun}."
                yield Change(f"{noun}-added", subject, _site_of(after.location), detail, case)
            elif before:
                yield Change(
                    f"{noun}-removed", subject, _site_of(before.location), f"The {noun} is gone."
                )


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


def _ways_in(security: list[Json]) -> set[object]:
    """Each way to satisfy a `security` list. Neither their order nor that of scopes matters."""
    return {
        frozenset(
            (scheme, frozenset(map(canonical, scopes if isinstance(scopes, list) else ())))
            for scheme, scopes in mapping_at(way).items()
        )
        for way in security or [{}]
    }


def _site_of(location: Location) -> Site:
    return Site(location[:-1], location[:-1], location[-1:])

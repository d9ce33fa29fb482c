"""Changes outside of schemas and operations: servers, security schemes, and a CRD's settings.

A *part* is one such value with its location. It is known by a label such as "security scheme
basic". A *shared* part is a reusable parameter, response or the like.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import is_equivalent, keyword_changes
from specfix.diff.security import only_offers_more
from specfix.diff.wording import transition
from specfix.document import ABSENT, Json, Location, mapping_at, same, text_at
from specfix.spec import Spec
from specfix.spec.crd import crd_settings
from specfix.spec.sections import (
    SERVER_KEYS,
    Part,
    Parts,
    root_keywords,
    security_scheme_parts,
    servers_of,
    shared_parts_of,
    without_description,
)


class _Difference(NamedTuple):
    """A part whose value differs. It is ABSENT on the side that lacks the part."""

    label: str
    site: Site
    before: Json
    after: Json

    def as_change(self, change_id: str, case: str = "") -> Change:
        detail = transition("value", self.before, self.after)
        return Change(change_id, Subject(part=self.label), self.site, detail, case)


def root_changes(old: Spec, new: Spec) -> Iterator[Change]:
    """The changes to an OpenAPI spec outside of its named schemas and its operations."""
    subject = Subject(part="the spec")
    yield from keyword_changes(root_keywords(old), root_keywords(new), subject, (), ())

    old_servers = servers_of(old)
    new_servers = servers_of(new)
    if not is_equivalent("servers", old_servers, new_servers):
        detail = transition("list of servers", old_servers, new_servers)
        yield Change("server-changed", subject, Site((), (), SERVER_KEYS), detail)

    for difference in _differences(security_scheme_parts(old), security_scheme_parts(new)):
        yield _security_scheme_change(difference, old)

    # A change to a part that operations refer to is reported for those operations.
    used = old.operation_reader.followed | new.operation_reader.followed
    for difference in _differences(_unused_parts(old, used), _unused_parts(new, used)):
        case = "extension" if _is_documentation(difference.label) else ""
        yield difference.as_change("other-changed", case)


def crd_changes(old: Spec, new: Spec) -> Iterator[Change]:
    """The changes to what CRDs say beside their schemas."""
    # A CRD that is added or removed as a whole is already reported through its schemas.
    schemas = old.raw_schemas.keys() & new.raw_schemas.keys()
    for difference in _differences(_crd_parts(old, schemas), _crd_parts(new, schemas)):
        case = "withdrawn" if _withdraws_a_url(difference) else ""
        yield difference.as_change("other-changed", case)


def _differences(old: Parts, new: Parts) -> Iterator[_Difference]:
    for label, part in {**old, **new}.items():
        missing = Part(part.location, ABSENT)
        before = old.get(label, missing)
        after = new.get(label, missing)
        if not same(before.value, after.value):
            site = Site(before.location[:-1], after.location[:-1], part.location[-1:])
            yield _Difference(label, site, before.value, after.value)


def _security_scheme_change(difference: _Difference, old: Spec) -> Change:
    before = without_description(difference.before)
    after = without_description(difference.after)
    if same(before, after):
        change = difference.as_change("description-changed")
        return change._replace(detail="The description changed.")

    # The case "extended" says that every client that was accepted before still is.
    if before is ABSENT:
        is_extended = True
    elif after is ABSENT:
        (scheme_name,) = difference.site.keys
        is_extended = not _is_scheme_used(old, str(scheme_name))
    else:
        is_extended = only_offers_more(before, after)
    return difference.as_change("security-changed", "extended" if is_extended else "")


def _is_scheme_used(spec: Spec, scheme: str) -> bool:
    """Whether any operation names a security scheme."""
    for operation in spec.operations.values():
        for entry in operation.security:
            if scheme in mapping_at(entry):
                return True
    return False


def _unused_parts(spec: Spec, used: Set[Location]) -> Parts:
    parts = shared_parts_of(spec)
    return {label: part for label, part in parts.items() if part.location not in used}


def _is_documentation(label: str) -> bool:
    """Whether a shared part, such as "examples cat", means nothing to a client."""
    section, _, _name = label.partition(" ")
    return section in ("examples", "links", "paths") or section.startswith("x-")


def _crd_parts(spec: Spec, schemas: Set[str]) -> Parts:
    return crd_settings(spec.root, schemas)


def _withdraws_a_url(difference: _Difference) -> bool:
    """Whether a change to a CRD's setting takes away a URL that worked."""
    label, _, before, after = difference
    # A label is such as "scope of widgets.example.com".
    setting, _, _rest = label.partition(" ")
    if setting == "subresources":
        return not mapping_at(before).keys() <= mapping_at(after).keys()
    if before is ABSENT or after is ABSENT:
        # A removed version is already reported through its schema.
        return False
    if setting == "names":
        return text_at(before, "plural") != text_at(after, "plural")
    if setting == "served":
        return after is not True
    return setting == "scope"

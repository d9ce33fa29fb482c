"""Every difference between two specs."""

from collections.abc import Callable, Iterator

from specfix.diff.change import Change, Site, Subject
from specfix.diff.keywords import is_equivalent, keyword_changes, transition
from specfix.diff.meaning import claims_of
from specfix.diff.operations import operation_changes
from specfix.diff.overlaps import overlap_changes
from specfix.diff.schemas import SchemaComparer
from specfix.diff.security import only_offers_more
from specfix.diff.traits import with_requirement
from specfix.document import ABSENT, Json, Location, list_at, mapping_at, same, text_at
from specfix.spec import Spec
from specfix.spec.crd import crd_settings
from specfix.spec.dialects import CRD, MERGED_CRDS, SWAGGER
from specfix.spec.references import objects_in
from specfix.spec.sdk import SDK_FACTS

_READ_ELSEWHERE = frozenset(
    {"swagger", "openapi", "paths", "webhooks", "definitions", "components", "security"}
    | {"consumes", "produces", "parameters", "responses", "securityDefinitions"}
    | {"host", "basePath", "schemes", "servers", "x-webhooks", SDK_FACTS, MERGED_CRDS}
)


def compare_specs(
    old: Spec, new: Spec, cause_of: Callable[[Change], object] = lambda _: None
) -> list[Change]:
    """Every change from one spec to another.

    Equal changes to several operations are merged into one, unless their causes differ.
    """
    comparer = SchemaComparer(old, new)
    changes = list(_schema_changes(comparer))
    widened = {each.subject.schema or "" for each in changes if "wider" in claims_of(each)}
    changes += overlap_changes(old, new, widened, comparer.findings)
    # A CRD that comes or goes whole has a row for each schema, and needs no more.
    shared = old.raw_schemas.keys() & new.raw_schemas.keys()
    changes += _crd_changes(crd_settings(old.root, shared), crd_settings(new.root, shared))
    if CRD not in (old.dialect, new.dialect) and not _only_schemas_differ(old.root, new.root):
        changes += operation_changes(comparer, cause_of)
        changes += _root_changes(old, new)
    return changes


def _schema_changes(comparer: SchemaComparer) -> Iterator[Change]:
    old, new = comparer.old, comparer.new
    for name in sorted({*old.raw_schemas, *new.raw_schemas}):
        location = new.locations.get(name) or old.locations[name]
        subject = Subject(name, anchor=location)
        site = Site(location[:-1], location[:-1], location[-1:])
        if name not in old.raw_schemas:
            yield Change("schema-added", subject, site, "New schema.")
        elif name not in new.raw_schemas:
            yield Change("schema-removed", subject, site, "The schema is gone.")
        elif old.dialect != new.dialect or not same(old.raw_schemas[name], new.raw_schemas[name]):
            for change in comparer.compare(old[name], new[name], subject):
                is_of_all = change.id.endswith("-only-changed") and not change.subject.path
                is_due = is_of_all and _is_required_somewhere(new, name)
                yield with_requirement(change, new, new[name]) if is_due else change


def _is_required_somewhere(spec: Spec, name: str) -> bool:
    return any(
        spec.owner_of(text_at(node, "properties", str(key), "$ref")) == name
        for _, node in objects_in(spec.root)
        for key in list_at(node, "required")
    )


def _crd_changes(
    old: dict[str, tuple[Location, Json]], new: dict[str, tuple[Location, Json]]
) -> Iterator[Change]:
    for change in _labelled_changes(old, new, "other-changed"):
        label = change.subject.part
        before, after = (each[label][1] if label in each else ABSENT for each in (old, new))
        yield change._replace(
            case="withdrawn" * _moves_urls(label.partition(" ")[0], before, after)
        )


def _moves_urls(key: str, before: Json, after: Json) -> bool:
    """Whether a CRD's setting takes away a URL that worked. A version that is gone has a row."""
    if key == "subresources":
        return not mapping_at(before).keys() <= mapping_at(after).keys()
    if before is ABSENT or after is ABSENT:
        return False
    if key == "names":
        return text_at(before, "plural") != text_at(after, "plural")
    return key == "scope" or (key == "served" and after is not True)


def _only_schemas_differ(old: Json, new: Json) -> bool:
    """Quick for a corrected spec, which shares all that no overlay touched."""

    def rest(root: Json) -> dict[str, Json]:
        components = {f"/{key}": value for key, value in mapping_at(root, "components").items()}
        parts = {**root, **components}
        homes = ("definitions", "components", "/schemas", MERGED_CRDS)
        return {key: value for key, value in parts.items() if key not in homes}

    before, after = rest(old), rest(new)
    return before.keys() == after.keys() and all(before[key] is after[key] for key in before)


def _root_changes(old: Spec, new: Spec) -> Iterator[Change]:
    subject = Subject(part="the spec")
    before, after = (
        {k: v for k, v in s.root.items() if k not in _READ_ELSEWHERE} for s in (old, new)
    )
    yield from keyword_changes(before, after, subject, (), ())
    if not is_equivalent("servers", servers := _servers(old), _servers(new)):
        site = Site((), (), ("servers", "host", "basePath", "schemes"))
        yield Change(
            "server-changed", subject, site, transition("list of servers", servers, _servers(new))
        )
    schemes = _security_schemes(old), _security_schemes(new)
    for change in _labelled_changes(*schemes, "security-changed"):
        label = change.subject.part
        sides = [_without_prose(each[label][1]) if label in each else ABSENT for each in schemes]
        if same(*sides):
            change = change._replace(id="description-changed", detail="The description changed.")
        name = label.removeprefix("security scheme ")
        ways = (way for each in old.operations.values() for way in each.security)
        is_unused = sides[1] is ABSENT and not any(name in mapping_at(way) for way in ways)
        is_extended = sides[0] is ABSENT or is_unused or only_offers_more(*sides)
        yield change._replace(case="extended" * (is_extended and change.id == "security-changed"))
    used = old.operation_reader.followed | new.operation_reader.followed
    unused = _unused_parts(old, used), _unused_parts(new, used)
    for change in _labelled_changes(*unused, "other-changed"):
        home, _, name = change.subject.part.partition(" ")
        is_note = home in ("examples", "links") or "x-" in (home[:2], name[:2] * (home == "paths"))
        yield change._replace(case="extension" * is_note)


def _labelled_changes(
    old: dict[str, tuple[Location, Json]], new: dict[str, tuple[Location, Json]], change_id: str
) -> Iterator[Change]:
    for label, (location, _) in {**old, **new}.items():
        (old_at, before), (new_at, after) = (s.get(label, (location, ABSENT)) for s in (old, new))
        if not same(before, after):
            site = Site(old_at[:-1], new_at[:-1], location[-1:])
            yield Change(change_id, Subject(part=label), site, transition("value", before, after))


def _servers(spec: Spec) -> list[Json]:
    root = spec.root
    if spec.dialect != SWAGGER:
        servers = [_without_prose(server) for server in list_at(root, "servers")]
        return [each.get("url") if len(mapping_at(each)) == 1 else each for each in servers] or [
            "/"
        ]
    host, path = text_at(root, "host"), text_at(root, "basePath")
    if not host:
        return [path or "/"]
    return [f"{scheme}://{host}{path}" for scheme in list_at(root, "schemes") or ["https"]]


def _security_schemes(spec: Spec) -> dict[str, tuple[Location, Json]]:
    home = spec.dialect.security_schemes_at
    schemes = mapping_at(spec.root, *home)
    return {f"security scheme {name}": ((*home, name), raw) for name, raw in schemes.items()}


def _unused_parts(spec: Spec, used: set[Location]) -> dict[str, tuple[Location, Json]]:
    """The shared parameters, responses and the like that no operation uses."""
    homes: list[Location] = [("parameters",), ("responses",)]
    others = mapping_at(spec.root, "components").keys() - {"schemas", "securitySchemes"}
    homes += [("components", key) for key in sorted(others)]
    parts = {
        f"{home[-1]} {name}": ((*home, name), raw)
        for home in homes
        for name, raw in mapping_at(spec.root, *home).items()
        if (*home, name) not in used
    }
    extensions = (item for item in mapping_at(spec.root, "paths").items() if item[0][:2] == "x-")
    return parts | {f"paths {name}": (("paths", name), raw) for name, raw in extensions}


def _without_prose(value: Json) -> Json:
    return (
        {k: v for k, v in value.items() if k != "description"} if isinstance(value, dict) else value
    )

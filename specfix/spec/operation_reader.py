"""Swagger 2.0 and OpenAPI 3 paths to Operations, which take OpenAPI 3's shape."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from specfix.document import (
    ABSENT,
    Json,
    Location,
    from_pointer,
    list_at,
    mapping_at,
    same,
    text_at,
    value_at,
)
from specfix.document.limits import MAX_REFERENCE_CHAIN
from specfix.spec.dialects import SWAGGER, Dialect
from specfix.spec.model import Body, Operation, Parameter, Schema
from specfix.spec.schema_reader import SchemaReader

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_PATH_KEYS = {*_METHODS, "parameters"}
_INHERITED = ("swagger", "openapi", "security", "consumes", "produces")
_IN_BODY = ("body ", "formData ")
_OPERATION_KEYS = {
    *("operationId", "deprecated", "parameters", "requestBody", "responses", "security"),
    *("consumes", "produces"),
}
_PARAMETER_KEYS = {"name", "in", "required", "deprecated", "description", "schema"}
_SERIALISATION_KEYS = {"collectionFormat", "allowEmptyValue", "style", "explode"}
_BODY_KEYS = {"name", "in", "required", "description", "schema", "content", "headers"}
_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}

_Declared = dict[str, tuple[Location, Json]]
"""Raw parameters, by place and name."""


class _PathItem(NamedTuple):
    """What the operations of one path share."""

    path: str
    is_webhook: bool
    parameters: _Declared
    keywords: dict[str, Json]


class OperationReader:
    """Reads the operations of one document. What several of them refer to is read once."""

    def __init__(self, root: Json, dialect: Dialect, schemas: SchemaReader) -> None:
        self._root = root
        self._is_swagger = dialect == SWAGGER
        self._schemas = schemas
        self._parameters: dict[tuple[Location, str], Parameter] = {}
        self._references: dict[str, tuple[Location, Json]] = {}
        self._shared_parameters: dict[str, tuple[str, tuple[Location, Json]]] = {}
        self._reused: dict[Location, list[Operation]] = {}
        self.followed: set[Location] = set()
        """The shared parameters, bodies and responses that operations have referred to."""

    def reuse(self, other: "OperationReader", operations: Iterable[Operation]) -> None:
        """Take the operations of another document, for each path that is written just as there."""
        shared = [*((key,) for key in _INHERITED), *other.followed]
        held = [(value_at(self._root, at), value_at(other._root, at), at) for at in shared]
        # Only a path that has changed too can refer to a parameter that is new.
        is_alike = (
            same(a, b) or (a is ABSENT and at[-2:-1] == ("parameters",)) for a, b, at in held
        )
        if not all(is_alike):
            return
        by_path: dict[str, list[Operation]] = {}
        for each in (each for each in operations if not each.is_webhook):
            by_path.setdefault(each.path, []).append(each)
        ours, theirs = mapping_at(self._root, "paths"), mapping_at(other._root, "paths")
        self._reused = {("paths", p): o for p, o in by_path.items() if same(ours.get(p), theirs[p])}

    def operations(self) -> Iterator[Operation]:
        """Those of `paths`, and then those of `webhooks`."""
        for section in ("paths", "webhooks"):
            for path, raw in mapping_at(self._root, section).items():
                known = self._reused.get((section, path))
                yield from known or self._of_path((section, path), raw, path, section == "webhooks")

    def other_operations(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        """The callbacks of some operations, `x-webhooks`, and those that are only components."""
        yield from self._of_section("x-webhooks")
        yield from self._of_section("components", "pathItems")
        yield from self._callbacks("", ("components",), mapping_at(self._root, "components"))
        for each in operations:
            yield from self._callbacks(f"{each.id or each.label} ", each.location, each.keywords)

    def calls_back(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        """`x-webhooks`, and some operations' callbacks, which are named by their labels."""
        yield from self._of_section("x-webhooks")
        for each in operations:
            for callback in self._callbacks("", each.location, each.keywords):
                keywords = {**callback.keywords, "address": callback.location[-2]}
                yield callback._replace(path=f"{callback.path} of {each.label}", keywords=keywords)

    def _of_section(self, *section: str) -> Iterator[Operation]:
        for name, raw in mapping_at(self._root, *section).items():
            yield from self._of_path((*section, name), raw, name, is_webhook=True)

    def _callbacks(
        self, prefix: str, at: Location, holder: Mapping[str, Json]
    ) -> Iterator[Operation]:
        for name, raw in mapping_at(holder["callbacks"]).items() if "callbacks" in holder else ():
            location, callback = self.follow((*at, "callbacks", name), raw)
            for address, item in callback.items():
                path = prefix + (name if len(callback) == 1 else f"{name} {address}")
                yield from self._of_path((*location, address), item, path, is_webhook=True)

    def shared_parts(self) -> Iterator[tuple[str, Body | Parameter]]:
        """The bodies, responses, parameters and headers that operations can refer to, by name."""
        home = () if self._is_swagger else ("components",)
        for section in ("requestBodies", "responses", "parameters", "headers"):
            for name, raw in mapping_at(self._root, *home, section).items():
                location = (*home, section, name)
                if not isinstance(raw, dict) or "$ref" in raw:
                    continue
                if section in ("requestBodies", "responses") or raw.get("in") == "body":
                    yield name, self._read_body(location, raw, ["application/json"])
                else:
                    yield name, self._parameter(location, raw, name * (section == "headers"))

    def _of_path(self, at: Location, raw: Json, path: str, is_webhook: bool) -> Iterator[Operation]:
        location, item = self.follow(at, raw)
        declared = self._declared(location, item)
        # Unlike other objects, a path item may have keys of its own beside its `$ref`.
        own = {k: v for k, v in mapping_at(raw).items() if k != "$ref"} if location != at else {}
        if own:
            item, declared = item | own, declared | self._declared(at, own)
        shared = {f"{key} of the path": item[key] for key in item if key not in _PATH_KEYS}
        owner = _PathItem(path, is_webhook, declared, shared)
        for method in _METHODS:
            if isinstance(item.get(method), dict) and not path.startswith("x-"):
                yield self._operation(
                    (*(at if method in own else location), method), item[method], owner
                )

    def follow(self, location: Location, raw: Json) -> tuple[Location, dict[str, Json]]:
        """The object that `raw` is or refers to, and where that is."""
        for _ in range(MAX_REFERENCE_CHAIN):
            if not isinstance(raw, dict):
                return location, {}
            ref = raw.get("$ref")
            if not isinstance(ref, str) or not ref.startswith("#/"):
                return location, raw
            if ref not in self._references:
                target = from_pointer(ref)
                self._references[ref] = target, value_at(self._root, target)
                self.followed.add(target)
            location, raw = self._references[ref]
        return location, {}

    def _declared(self, location: Location, owner: Json) -> _Declared:
        declared = {}
        for index, each in enumerate(list_at(owner, "parameters")):
            ref = each.get("$ref") if type(each) is dict else None
            entry = self._shared_parameters.get(ref) if type(ref) is str else None
            if entry is None:
                at, raw = self.follow((*location, "parameters", index), each)
                place, name = str(raw.get("in")), str(raw.get("name"))
                entry = f"{place} {name.lower() if place == 'header' else name}", (at, raw)
                if type(ref) is str:
                    self._shared_parameters[ref] = entry
            declared[entry[0]] = entry[1]
        return declared

    def _operation(self, location: Location, raw: Json, owner: _PathItem) -> Operation:
        declared = owner.parameters | self._declared(location, raw)
        in_body = {key: declared.pop(key) for key in list(declared) if key.startswith(_IN_BODY)}
        produces = self._media_types(raw, "produces")
        responses = {
            status: self._read_body(*self.follow((*location, "responses", status), each), produces)
            for status, each in mapping_at(raw, "responses").items()
            if not status.startswith("x-")
        }
        return Operation(
            location,
            method=str(location[-1]).upper(),
            path=owner.path,
            is_webhook=owner.is_webhook,
            tags=tuple(map(str, list_at(raw, "tags"))),
            id=text_at(raw, "operationId"),
            deprecated=raw.get("deprecated") is True,
            parameters={key: self._parameter(*found) for key, found in declared.items()},
            body=self._body(location, raw, in_body),
            responses=responses,
            security=list_at(raw if "security" in raw else self._root, "security"),
            keywords=owner.keywords | {key: raw[key] for key in raw if key not in _OPERATION_KEYS},
        )

    def _media_types(self, operation: Json, key: str) -> list[str]:
        declared = list_at(operation if key in operation else self._root, key)
        return list(map(str, declared)) or ["application/json"]

    def _body(self, location: Location, raw: Json, declared: _Declared) -> Body | None:
        if "requestBody" in raw:
            return self._read_body(*self.follow((*location, "requestBody"), raw["requestBody"]), [])
        form = {}
        for key, found in declared.items():
            place, _, name = key.partition(" ")
            if place == "body":
                return self._read_body(*found, self._media_types(raw, "consumes"))
            form[name] = self._parameter(*found)
        if not form:
            return None
        schema = Schema(
            (*location, "parameters"),
            types=("object",),
            properties={n: p.schema._replace(description=p.description) for n, p in form.items()},
            required=tuple(name for name, field in form.items() if field.required),
        )
        content = dict.fromkeys(self._media_types(raw, "consumes"), schema)
        return Body(schema.location, bool(schema.required), "", content, {}, {}, form)

    def _read_body(self, location: Location, raw: Json, media_types: list[str]) -> Body:
        content = {}
        if "schema" in raw:
            schema = self._schemas.read(raw["schema"], (*location, "schema"))
            content = dict.fromkeys(media_types, schema)
        if raw.keys() <= {"description", "schema"}:
            return Body(location, False, text_at(raw.get("description")), content, {}, {})
        keywords = {key: value for key, value in raw.items() if key not in _BODY_KEYS}
        for media_type, entry in mapping_at(raw.get("content")).items():
            at = (*location, "content", media_type, "schema")
            content[media_type] = self._schemas.read(value_at(entry, ("schema",)), at)
            for key, value in mapping_at(entry).items():
                if key != "schema":
                    keywords[f"{key} of {media_type}"] = value
        headers = {
            name.lower(): self._parameter(*self.follow((*location, "headers", name), header), name)
            for name, header in mapping_at(raw.get("headers")).items()
        }
        required, description = raw.get("required") is True, text_at(raw, "description")
        return Body(location, required, description, content, headers, keywords)

    def _parameter(self, location: Location, raw: Json, header_name: str = "") -> Parameter:
        """A response's header does not hold its own name, so that is given."""
        if known := self._parameters.get((location, header_name)):
            return known
        keywords = {key: value for key, value in raw.items() if key not in _PARAMETER_KEYS}
        if self._is_swagger:
            own = {
                key: keywords.pop(key)
                for key in list(keywords)
                if key not in _SERIALISATION_KEYS and not key.startswith("x-")
            }
            schema = self._schemas.read(own, location)
        else:
            schema = self._schemas.read(raw.get("schema"), (*location, "schema"))
        place = "header" if header_name else text_at(raw, "in")
        style, explode = self._settle_style(keywords, place, schema)
        parameter = self._parameters[location, header_name] = Parameter(
            location,
            name=header_name or text_at(raw, "name"),
            place=place,
            style=style,
            explode=explode,
            required=raw.get("required") is True,
            deprecated=raw.get("deprecated") is True,
            description=text_at(raw, "description"),
            schema=schema,
            keywords=keywords,
            content=self._content_of(location, raw),
        )
        return parameter

    def _content_of(self, location: Location, raw: Json) -> Schema | None:
        for media_type in mapping_at(raw.get("content")):
            at = ("content", media_type, "schema")
            return self._schemas.read(value_at(raw, at), (*location, *at))
        return None

    def _settle_style(
        self, keywords: dict[str, Json], place: str, schema: Schema
    ) -> tuple[str, bool]:
        """`style` and `explode`. In `keywords` they stay only where they are not the default."""
        usual = "form" if place in ("query", "cookie", "formData") else "simple"
        if self._is_swagger and schema.types == ("array",):
            separator = str(keywords.pop("collectionFormat", "csv"))
            keywords.update(style=_STYLES.get(separator, usual), explode=separator == "multi")
        style = str(keywords.get("style", usual))
        if keywords.get("explode") == (style == "form"):
            del keywords["explode"]
        if keywords.get("style") == usual:
            del keywords["style"]
        return style, bool(keywords.get("explode", style == "form"))

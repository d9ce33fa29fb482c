"""Reads the paths, webhooks and callbacks of a document into `Operation`s."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from specfix.document import Json, Location, list_at, mapping_at, same, text_at
from specfix.spec.dialects import SWAGGER, Dialect
from specfix.spec.message_reader import MessageReader
from specfix.spec.model import Body, Operation, Parameter, path_keyword
from specfix.spec.references import Follower, Target, look_up, reference_in
from specfix.spec.schema_reader import SchemaReader

_JSON = "application/json"
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_PATH_KEYS = {*_METHODS, "parameters"}
_INHERITED_FROM_ROOT = ("swagger", "openapi", "security", "consumes", "produces")
_IN_BODY = ("body ", "formData ")
"""How the keys of Swagger's parameters begin, if OpenAPI 3 would put them in the request body."""
_OPERATION_KEYS = {
    "operationId",
    "deprecated",
    "parameters",
    "requestBody",
    "responses",
    "security",
    "consumes",
    "produces",
}

_RawParameters: TypeAlias = dict[str, Target]
"""Parameters as they are written, by place and name, such as "query limit"."""


class _PathItem(NamedTuple):
    """What the operations of one path share."""

    path: str
    is_webhook: bool
    parameters: _RawParameters
    keywords: dict[str, Json]


class OperationReader:
    """Reads the operations of one document. What several of them refer to is read once."""

    def __init__(self, root: Json, dialect: Dialect, schemas: SchemaReader) -> None:
        self._root = root
        self._dialect = dialect
        self._follower = Follower(root)
        self._messages = MessageReader(dialect, schemas, self._follower)
        self._shared_parameters: dict[str, tuple[str, Target]] = {}
        """By reference, a parameter's key (such as "query limit") and its definition."""
        self._reused: dict[Location, list[Operation]] = {}
        """The operations that `reuse` took from another reader, by the location of their path."""

    @property
    def followed(self) -> set[Location]:
        """The shared parameters, bodies and responses that operations have referred to."""
        return {target.location for target in self._follower.targets.values() if target}

    def follow(self, location: Location, raw: Json) -> Target:
        """The object that `raw` is or refers to, and where that is."""
        return self._follower.follow(location, raw)

    def reuse(self, other: "OperationReader", operations: Iterable[Operation]) -> None:
        """Reuse another reader's operations for each path that is equal in both documents."""
        if not self._has_same_shared_parts(other):
            return
        by_path: dict[str, list[Operation]] = {}
        for operation in operations:
            if not operation.is_webhook:
                by_path.setdefault(operation.path, []).append(operation)
        own_paths = mapping_at(self._root, "paths")
        other_paths = mapping_at(other._root, "paths")
        for path, of_path in by_path.items():
            if same(own_paths.get(path), other_paths[path]):
                self._reused["paths", path] = of_path

    def _has_same_shared_parts(self, other: "OperationReader") -> bool:
        """Whether the root keys and components that `other`'s operations use are equal here."""
        own_root = mapping_at(self._root)
        other_root = mapping_at(other._root)
        for key in _INHERITED_FROM_ROOT:
            if not same(own_root.get(key), other_root.get(key)):
                return False
        for ref, theirs in other._follower.targets.items():
            ours = look_up(self._root, ref)
            if ours is None:
                # If this document lacks a shared parameter, the paths that referred to it must
                # differ too, and so will not be reused.
                is_harmless = theirs is None or _is_shared_parameter(theirs.location)
                if not is_harmless:
                    return False
            elif theirs is None or not same(ours.value, theirs.value):
                return False
        return True

    def operations(self) -> Iterator[Operation]:
        """Yield the operations under `paths`, and then under `webhooks`."""
        for section in ("paths", "webhooks"):
            for path, raw in mapping_at(self._root, section).items():
                location = (section, path)
                if location in self._reused:
                    yield from self._reused[location]
                else:
                    yield from self._of_path(location, raw, path, is_webhook=section == "webhooks")

    def other_operations(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        """Yield `x-webhooks`, the operations in `components`, and these operations' callbacks."""
        yield from self._of_section("x-webhooks")
        yield from self._of_section("components", "pathItems")
        yield from self._callbacks("", ("components",), mapping_at(self._root, "components"))
        for operation in operations:
            prefix = f"{operation.id or operation.label} "
            yield from self._callbacks(prefix, operation.location, operation.keywords)

    def callback_operations(self, operations: Iterable[Operation]) -> Iterator[Operation]:
        """Yield the operations of `x-webhooks`, and the callbacks of these operations.

        A callback `done` that belongs to `PUT /a` is given the path "done of PUT /a".
        """
        yield from self._of_section("x-webhooks")
        for operation in operations:
            for callback in self._callbacks("", operation.location, operation.keywords):
                *_, address, _method = callback.location
                yield callback._replace(
                    path=f"{callback.path} of {operation.label}",
                    keywords={**callback.keywords, "address": address},
                )

    def shared_parts(self) -> Iterator[tuple[str, Body | Parameter]]:
        """The bodies, responses, parameters and headers that operations can refer to, by name."""
        home = () if self._dialect == SWAGGER else ("components",)
        for section in ("requestBodies", "responses", "parameters", "headers"):
            for name, raw in mapping_at(self._root, *home, section).items():
                if not isinstance(raw, dict) or "$ref" in raw:
                    continue
                location = (*home, section, name)
                if section in ("requestBodies", "responses") or raw.get("in") == "body":
                    yield name, self._messages.body(location, raw, [_JSON])
                elif section == "headers":
                    yield name, self._messages.parameter(location, raw, header_name=name)
                else:
                    yield name, self._messages.parameter(location, raw)

    def _of_section(self, *section: str) -> Iterator[Operation]:
        for name, raw in mapping_at(self._root, *section).items():
            yield from self._of_path((*section, name), raw, name, is_webhook=True)

    def _callbacks(
        self, prefix: str, holder_location: Location, holder: Mapping[str, Json]
    ) -> Iterator[Operation]:
        for name, raw in mapping_at(holder.get("callbacks")).items():
            location, callback = self.follow((*holder_location, "callbacks", name), raw)
            for address, item in callback.items():
                path = prefix + name
                if len(callback) > 1:
                    path += f" {address}"
                yield from self._of_path((*location, address), item, path, is_webhook=True)

    def _of_path(
        self, written_location: Location, raw: Json, path: str, is_webhook: bool
    ) -> Iterator[Operation]:
        if path.startswith("x-"):
            return
        target_location, item = self.follow(written_location, raw)
        parameters = self._raw_parameters(target_location, item)
        # Unlike other objects, a path item may have keys of its own beside its `$ref`.
        siblings = {}
        if reference_in(raw) is not None:
            siblings = {key: value for key, value in raw.items() if key != "$ref"}
            item = item | siblings
            parameters |= self._raw_parameters(written_location, siblings)

        keywords = {path_keyword(key): item[key] for key in item if key not in _PATH_KEYS}
        path_item = _PathItem(path, is_webhook, parameters, keywords)
        for method in _METHODS:
            if isinstance(item.get(method), dict):
                location = written_location if method in siblings else target_location
                yield self._operation((*location, method), item[method], path_item)

    def _raw_parameters(self, location: Location, holder: Json) -> _RawParameters:
        parameters = {}
        for index, written in enumerate(list_at(holder, "parameters")):
            ref = reference_in(written)
            if ref is not None and ref in self._shared_parameters:
                key, parameter = self._shared_parameters[ref]
            else:
                parameter = self.follow((*location, "parameters", index), written)
                key = _key_of(parameter.value)
                if ref is not None:
                    self._shared_parameters[ref] = key, parameter
            parameters[key] = parameter
        return parameters

    def _operation(self, location: Location, raw: Json, path_item: _PathItem) -> Operation:
        parameters = {}
        in_body = {}
        for key, parameter in (path_item.parameters | self._raw_parameters(location, raw)).items():
            if key.startswith(_IN_BODY):
                in_body[key] = parameter
            else:
                parameters[key] = self._messages.parameter(parameter.location, parameter.value)

        responses = {}
        produces = self._media_types(raw, "produces")
        for status, written in mapping_at(raw, "responses").items():
            if not status.startswith("x-"):
                response = self.follow((*location, "responses", status), written)
                responses[status] = self._messages.body(response.location, response.value, produces)

        keywords = {key: value for key, value in raw.items() if key not in _OPERATION_KEYS}
        return Operation(
            location,
            method=str(location[-1]).upper(),
            path=path_item.path,
            is_webhook=path_item.is_webhook,
            tags=tuple(map(str, list_at(raw, "tags"))),
            id=text_at(raw, "operationId"),
            deprecated=raw.get("deprecated") is True,
            parameters=parameters,
            body=self._request_body(location, raw, in_body),
            responses=responses,
            security=self._inherited_list(raw, "security"),
            keywords=path_item.keywords | keywords,
        )

    def _inherited_list(self, operation: Json, key: str) -> list[Json]:
        """The operation's list under `key`, even an empty one, or else the document's."""
        if key in operation:
            return list_at(operation, key)
        return list_at(self._root, key)

    def _media_types(self, operation: Json, key: str) -> list[str]:
        return list(map(str, self._inherited_list(operation, key))) or [_JSON]

    def _request_body(self, location: Location, raw: Json, in_body: _RawParameters) -> Body | None:
        if "requestBody" in raw:
            body = self.follow((*location, "requestBody"), raw["requestBody"])
            return self._messages.body(body.location, body.value, media_types=[])
        if not in_body:
            return None

        consumes = self._media_types(raw, "consumes")
        fields = {}
        for key, parameter in in_body.items():
            place, _, name = key.partition(" ")
            if place == "body":
                return self._messages.body(parameter.location, parameter.value, consumes)
            fields[name] = self._messages.parameter(parameter.location, parameter.value)
        return self._messages.form((*location, "parameters"), fields, consumes)


def _is_shared_parameter(location: Location) -> bool:
    """Whether a location ends in `parameters/NAME`."""
    return len(location) >= 2 and location[-2] == "parameters"


def _key_of(parameter: Json) -> str:
    """Return a parameter's place and name, such as "query limit"."""
    place = str(parameter.get("in"))
    name = str(parameter.get("name"))
    if place == "header":
        name = name.lower()
    return f"{place} {name}"

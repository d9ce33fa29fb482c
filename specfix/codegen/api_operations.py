"""The data of a client's operations, as Python source."""

from collections.abc import Iterator, Mapping
from functools import cache

from specfix.codegen.annotations import Annotator
from specfix.codegen.api_content import JSON, Content, encodings_of
from specfix.codegen.api_plan import Method, place_of
from specfix.codegen.plan import Plan
from specfix.codegen.source import Brackets, Expression, literal, tuple_of
from specfix.document import list_at, mapping_at
from specfix.spec import Parameter
from specfix.spec.access import own_scheme_of, own_server_of, scheme_names, schemes_of, server_of
from specfix.spec.media import kind_of
from specfix.spec.paging import paging_of
from specfix.spec.passwords import password_names
from specfix.spec.shapes import Shape, records_in


class OperationWriter:
    """Spells the calls of `Operation` and `Service`, which the runtime's `_http_spec` defines."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._paging = paging_of(plan.spec)
        self._types = Annotator(plan.names, set(), lambda _: True)
        self._type = cache(self._spelt_type)

    def api(self) -> Brackets:
        """What all operations share."""
        spec = self._plan.spec
        schemes = {
            name: Brackets("Scheme(", tuple(map(literal, filter(None, each))), ")")
            for name, each in schemes_of(spec).items()
        }
        parts = (
            f"server={literal(server_of(spec, self._plan.address))}",
            _table("schemes=", schemes),
            _security(scheme_names(list_at(spec.root, "security"))),
        )
        if names := password_names(spec):
            listed = Brackets("secret_names=[", tuple(map(literal, names)), "]", is_list=True)
            return Brackets("Service(", (*parts, listed), ")")
        return Brackets("Service(", parts, ")")

    def operation(
        self, method: Method, bodies: list[Content], replies: Mapping[str, list[Content]]
    ) -> Brackets:
        """One operation. Only what differs from the runtime's defaults is written."""
        spec, address, operation = self._plan.spec, self._plan.address, method.operation
        parts: list[Expression] = [literal(operation.label)]
        parts += (self._parameter(*each) for each in method.arguments.items())
        parts += (self._body(method, each) for each in bodies)
        parts += self._responses(replies)
        if "security" in mapping_at(spec.root, *operation.location):
            parts.append(_security(scheme_names(operation.security)))
        server, origin = own_server_of(spec, operation, address)
        if server:
            parts.append(f"server={literal(server)}")
        if origin:
            parts.append(f"origin={literal(origin)}")
        if scheme := own_scheme_of(spec, operation):
            parts.append(f"scheme={literal(scheme)}")
        if paging := self._paging.get(operation.label):
            parts.append(f"pages_by={literal(paging)}")
        return Brackets("Operation(", tuple(parts), ")")

    def _parameter(self, name: str, parameter: Parameter) -> Brackets:
        place = place_of(parameter)
        parts = [literal(name), literal(place)]
        if parameter.name != name:
            parts.append(literal(parameter.name))
        if place == "form":
            return Brackets("Parameter(", tuple(parts), ")")
        style = parameter.style
        if parameter.content and any(kind_of(m) == "json" for m in parameter.keywords["content"]):
            style = "json"
        if style not in ("form", "simple"):
            parts.append(f"style={literal(style)}")
        if parameter.explode != (place in ("query", "cookie")):
            parts.append(f"explode={parameter.explode}")
        if place == "query" and parameter.keywords.get("allowReserved") is True:
            parts.append("allow_reserved=True")
        shape = self._plan.shaper.shape_at(parameter.content or parameter.schema)
        if records_in(shape):
            parts.append(f"type={self._type(shape)}")
        return Brackets("Parameter(", tuple(parts), ")")

    def _body(self, method: Method, content: Content) -> Brackets:
        parts: list[Expression] = [*self._content(content)]
        if content.kind in ("form", "multipart") and method.operation.body:
            styles, part_types = encodings_of(method.operation.body, content)
            if styles:
                pairs = {key: tuple_of(map(literal, each)) for key, each in styles.items()}
                parts.append(_table("styles=", pairs))
            if part_types:
                parts.append(_table("part_types=", {k: literal(v) for k, v in part_types.items()}))
        return Brackets("Body(", tuple(parts), ")")

    def _responses(self, replies: Mapping[str, list[Content]]) -> Iterator[Brackets]:
        for status, contents in replies.items():
            if status[:1] not in ("2", "d"):
                # An error's other bodies are handed over as they are.
                contents = [each for each in contents if each.kind == "json"]
            elif not contents:
                yield Brackets("Response(", (literal(status),), ")")
            for each in contents:
                yield Brackets("Response(", (literal(status), *self._content(each)), ")")

    def _content(self, content: Content) -> list[str]:
        media_type, kind, shape = content
        raw = {"text": "str", "bytes": "bytes"}.get(kind)
        parts = [literal(raw) if raw else self._type(shape), literal(media_type), literal(kind)]
        if kind != "json":
            return parts
        # JSON is the runtime's default, both as the kind and as the media type.
        return parts[:1] if media_type == JSON else parts[:2]

    def _spelt_type(self, shape: Shape) -> str:
        return literal(str(self._types.annotation(shape)))


def _table(prefix: str, entries: Mapping[str, Expression]) -> Brackets:
    items = (_after(f"{literal(key)}: ", value) for key, value in entries.items())
    return Brackets(prefix + "{", tuple(items), "}")


def _after(prefix: str, value: Expression) -> Expression:
    if isinstance(value, Brackets):
        return value._replace(opening=prefix + value.opening)
    return f"{prefix}{value}"


def _security(ways: list[list[str]]) -> Brackets:
    lists = (Brackets("[", tuple(map(literal, way)), "]", is_list=True) for way in ways)
    return Brackets("security=[", tuple(lists), "]", is_list=True)

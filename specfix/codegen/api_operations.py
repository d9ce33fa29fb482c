"""A client's operations as Python source: calls of the classes in `runtime/http/spec.py`.

Only what differs from the defaults of those classes is written.
"""

from collections.abc import Iterable, Mapping

from specfix.codegen.annotations import Annotator
from specfix.codegen.api_content import JSON, Content, Replies, encodings_of
from specfix.codegen.api_plan import Method, argument_place
from specfix.codegen.plan import Plan
from specfix.codegen.source import Brackets, Expression, literal, tuple_of
from specfix.document import list_at, mapping_at
from specfix.spec import Operation, Parameter
from specfix.spec.access import (
    own_scheme_of,
    own_server_of,
    scheme_names,
    security_schemes_of,
    server_of,
)
from specfix.spec.media import kind_of
from specfix.spec.paging import paging_of
from specfix.spec.passwords import password_names
from specfix.spec.shapes import Shape, records_in

_DEFAULT_STYLES = ("form", "simple")


class OperationWriter:
    """Writes the `Service` of a package, and the `Operation` of each method."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._paging = paging_of(plan.spec)
        self._annotator = Annotator(plan.names, shadowed=set())
        self._types: dict[Shape, str] = {}

    def service(self) -> Brackets:
        """The API's `Service`, such as `Service(server="https://example.org", ...)`."""
        spec = self._plan.spec
        schemes = {}
        for name, scheme in security_schemes_of(spec).items():
            scheme_arguments = [literal(scheme.kind)]
            if scheme.key:
                scheme_arguments.append(literal(scheme.key))
            schemes[name] = _call("Scheme", scheme_arguments)

        arguments: list[Expression] = [
            f"server={literal(server_of(spec, self._plan.address))}",
            _prefixed("schemes=", _dict(schemes)),
            _security(scheme_names(list_at(spec.root, "security"))),
        ]
        secret_names = password_names(spec)
        if secret_names:
            arguments.append(_prefixed("secret_names=", _list(map(literal, secret_names))))
        return _call("Service", arguments)

    def operation(self, method: Method, bodies: list[Content], replies: Replies) -> Brackets:
        """A method's `Operation`, such as `Operation("GET /pets", Response("204"))`."""
        operation = method.operation
        arguments: list[Expression] = [literal(operation.label)]
        for name, parameter in method.arguments.items():
            arguments.append(self._parameter(name, parameter))
        for content in bodies:
            arguments.append(self._body(operation, content))
        for status, contents in replies.items():
            arguments += self._responses(status, contents)
        arguments += self._settings(operation)
        return _call("Operation", arguments)

    def _settings(self, operation: Operation) -> list[Expression]:
        """The keyword arguments of an `Operation`."""
        spec = self._plan.spec
        settings: list[Expression] = []
        overrides_security = "security" in mapping_at(spec.root, *operation.location)
        if overrides_security:
            settings.append(_security(scheme_names(operation.security)))

        server = own_server_of(spec, operation, self._plan.address)
        texts = {
            "server": server.url,
            "origin": server.origin,
            "scheme": own_scheme_of(spec, operation),
            "pages_by": self._paging.get(operation.label),
        }
        for keyword, text in texts.items():
            if text:
                settings.append(f"{keyword}={literal(text)}")
        return settings

    def _parameter(self, name: str, parameter: Parameter) -> Brackets:
        place = argument_place(parameter)
        arguments = [literal(name), literal(place)]
        if parameter.name != name:
            arguments.append(literal(parameter.name))
        if place == "form":
            # The `Body` says how its fields are sent.
            return _call("Parameter", arguments)

        style = _style_of(parameter)
        if style not in _DEFAULT_STYLES:
            arguments.append(f"style={literal(style)}")
        explodes_by_default = place in ("query", "cookie")
        if parameter.explode != explodes_by_default:
            arguments.append(f"explode={parameter.explode}")
        if place == "query" and parameter.keywords.get("allowReserved") is True:
            arguments.append("allow_reserved=True")

        shape = self._plan.shaper.shape_at(parameter.content or parameter.schema)
        if records_in(shape):
            # The runtime needs a parameter's type only to serialize models.
            arguments.append(f"type={self._type(shape)}")
        return _call("Parameter", arguments)

    def _body(self, operation: Operation, content: Content) -> Brackets:
        arguments = self._content_arguments(content)
        if content.kind not in ("form", "multipart") or operation.body is None:
            return _call("Body", arguments)

        encodings = encodings_of(operation.body, content)
        if encodings.styles:
            styles = {key: tuple_of(map(literal, style)) for key, style in encodings.styles.items()}
            arguments.append(_prefixed("styles=", _dict(styles)))
        if encodings.part_types:
            part_types = {key: literal(text) for key, text in encodings.part_types.items()}
            arguments.append(_prefixed("part_types=", _dict(part_types)))
        return _call("Body", arguments)

    def _responses(self, status: str, contents: list[Content]) -> list[Brackets]:
        """The `Response`s for one status."""
        may_be_success = status.startswith("2") or status == "default"
        if may_be_success and not contents:
            return [_call("Response", [literal(status)])]

        responses = []
        for content in contents:
            # An error's body that is not JSON is handed over as it is, so it needs no `Response`.
            if may_be_success or content.kind == "json":
                arguments = [literal(status), *self._content_arguments(content)]
                responses.append(_call("Response", arguments))
        return responses

    def _content_arguments(self, content: Content) -> list[Expression]:
        """The type, the media type and the kind, as `Body` and `Response` take them."""
        arguments: list[Expression] = []
        if content.kind == "text":
            arguments.append(literal("str"))
        elif content.kind == "bytes":
            arguments.append(literal("bytes"))
        else:
            arguments.append(self._type(content.shape))

        if content.kind != "json":
            arguments += [literal(content.media_type), literal(content.kind)]
        elif content.media_type != JSON:
            arguments.append(literal(content.media_type))
        return arguments

    def _type(self, shape: Shape) -> str:
        """A shape's annotation in quotes, such as `"list[models.Pet]"`."""
        if shape not in self._types:
            self._types[shape] = literal(str(self._annotator.annotation(shape)))
        return self._types[shape]


def _style_of(parameter: Parameter) -> str:
    """A parameter's style, or "json" if the spec gives it JSON as its `content`."""
    if parameter.content:
        for media_type in parameter.keywords["content"]:
            if kind_of(media_type) == "json":
                return "json"
    return parameter.style


def _security(requirements: list[list[str]]) -> Expression:
    lists = [_list(map(literal, names)) for names in requirements]
    return _prefixed("security=", _list(lists))


def _call(class_name: str, arguments: Iterable[Expression]) -> Brackets:
    return Brackets(f"{class_name}(", tuple(arguments), ")")


def _list(items: Iterable[Expression]) -> Brackets:
    return Brackets("[", tuple(items), "]", is_list=True)


def _dict(entries: Mapping[str, Expression]) -> Brackets:
    items = [_prefixed(f"{literal(key)}: ", value) for key, value in entries.items()]
    return Brackets("{", tuple(items), "}")


def _prefixed(prefix: str, value: Expression) -> Expression:
    """A value after a keyword or a key, in a form that can still be split over lines."""
    if isinstance(value, Brackets):
        return value._replace(opening=prefix + value.opening)
    return f"{prefix}{value}"

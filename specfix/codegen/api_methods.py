"""The signature, the docstring and the body of each of a client's methods, as Python source."""

from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.api_content import RAW_KINDS, STREAMS, Content, Replies
from specfix.codegen.api_plan import Method
from specfix.codegen.plan import Plan
from specfix.codegen.source import INDENT, Alternatives, Brackets, Expression
from specfix.document import ABSENT, show
from specfix.spec import Body, Operation, Parameter
from specfix.spec.shapes import Shape, either

_METHOD_INDENT = INDENT * 2
_STATUSES_WITHOUT_BODY = {"204", "205"}


class MethodView(NamedTuple):
    """What a template prints for one method."""

    name: str
    operation: str
    """Such as "GET /pets", as the spec has it."""
    parameters: list[str]
    returns: str
    """The end of the signature, from its closing bracket."""
    docstring: str
    call: str
    async_call: str


class _Argument(NamedTuple):
    declaration: str
    """Its lines in the signature."""
    documentation: str
    """Its line under "Args:", or "" if there is nothing to say."""


class MethodBuilder:
    """Makes the views of the methods for one tag, and collects the imports that they need."""

    def __init__(self, plan: Plan, methods: list[Method]) -> None:
        self._shaper = plan.shaper
        method_names = {method.name for method in methods}
        self.annotator = Annotator(plan.names, shadowed=method_names)
        self._arguments: dict[tuple[str, int, bool], _Argument] = {}
        """Many operations share a parameter, whose text is made only once."""

    def view(self, method: Method, bodies: list[Content], replies: Replies) -> MethodView:
        """The view of one method."""
        operation = method.operation
        arguments = []
        for name, parameter in method.arguments.items():
            arguments.append(self._parameter_argument(name, parameter))
        if bodies and operation.body:
            arguments += self._body_arguments(operation.body, bodies)

        parameters = [argument.declaration for argument in arguments]
        if parameters:
            parameters.insert(0, f"{_METHOD_INDENT}*,")

        call = Brackets("self._call(", (f"_operations.{method.name}", "locals()"), ")")
        return MethodView(
            name=method.name,
            operation=operation.label,
            parameters=parameters,
            returns=source.returns(self._result_type(operation, replies)),
            docstring=_docstring(operation, arguments),
            call=source.lay_out(call, _METHOD_INDENT, "return "),
            async_call=source.lay_out(call, _METHOD_INDENT, "return await "),
        )

    def _parameter_argument(self, name: str, parameter: Parameter) -> _Argument:
        key = (name, id(parameter.schema), parameter.required)
        if key in self._arguments:
            return self._arguments[key]

        schema = parameter.content or parameter.schema
        description = parameter.description or schema.description
        if parameter.deprecated:
            description += " Deprecated."
        if schema.default is not ABSENT and schema.default not in (None, ""):
            description += f" The spec's default is {show(schema.default)}."

        types = self.annotator.argument_types(self._shaper.shape_at(schema))
        self._arguments[key] = _argument(name, types, description, parameter.required)
        return self._arguments[key]

    def _body_arguments(self, body: Body, contents: list[Content]) -> list[_Argument]:
        """The argument `body`, and `content_type` if the caller can choose the media type."""
        # The fields of a Swagger form can be passed as keyword arguments instead.
        is_required = body.required and not body.fields
        arguments = [_argument("body", self._body_types(contents), body.description, is_required)]

        # Raw bytes need it even with one media type, since the spec may just say `image/*`.
        if len(contents) > 1 or contents[0].kind == "bytes":
            choices = ", ".join(content.media_type for content in contents)
            types: list[Expression] = [self._builtin("str")]
            description = f"The spec has {choices}."
            arguments.append(_argument("content_type", types, description, is_required=False))
        return arguments

    def _body_types(self, contents: list[Content]) -> list[Expression]:
        shapes = []
        for content in contents:
            if content.kind not in RAW_KINDS:
                shapes.append(content.shape)

        types: list[Expression] = []
        if shapes:
            types += self.annotator.argument_types(either(*shapes))

        kinds = {content.kind for content in contents}
        if "bytes" in kinds:
            iterator = self.annotator.use("collections.abc", "Iterator")
            types.append(self.annotator.use("._runtime.models.formats", "Binary"))
            types.append(f"{iterator}[{self._builtin('bytes')}]")
        elif "text" in kinds:
            types += [self._builtin("str"), self._builtin("bytes")]
        return types

    def _result_type(self, operation: Operation, replies: Replies) -> Expression:
        if operation.method == "HEAD":
            return "None"

        statuses = _success_statuses(replies)
        if statuses and set(statuses) <= _STATUSES_WITHOUT_BODY:
            return "None"

        shapes: list[Shape] = []
        other_types: list[Expression] = []
        for status in statuses:
            if status in _STATUSES_WITHOUT_BODY or not replies[status]:
                other_types.append("None")
                continue
            for content in _contents_asked_for(replies[status]):
                if content.kind == "json":
                    shapes.append(content.shape)
                else:
                    other_types.append(self._type_of_other_content(content))

        if shapes:
            return _union([*self.annotator.result_types(either(*shapes)), *other_types])
        if all(other_type == "None" for other_type in other_types):
            # Many specs describe no body where there is one, such as a download.
            return self.annotator.use("typing", "Any")
        return _union(other_types)

    def _type_of_other_content(self, content: Content) -> Expression:
        """The result's type for a reply that is no JSON document."""
        if content.kind == "lines":
            item = _union(self.annotator.result_types(content.shape))
            return Brackets(f"{self._builtin('list')}[", (item,), "]")
        if content.kind == "bytes":
            return self._builtin("bytes")
        return self._builtin("str")

    def _builtin(self, name: str) -> str:
        """How the module spells a built-in type, which a method such as `list` may hide."""
        return self.annotator.use("builtins", name)


def _success_statuses(replies: Replies) -> list[str]:
    """The 2xx statuses of an operation, or else `default` if it has that."""
    statuses = [status for status in replies if status.startswith("2")]
    if not statuses and "default" in replies:
        return ["default"]
    return statuses


def _contents_asked_for(contents: list[Content]) -> list[Content]:
    """The contents that an ordinary call accepts: the first JSON one, and any that is not JSON.

    Streams are accepted only if there is nothing else.
    """
    asked_for = []
    has_json = False
    for content in contents:
        if content.kind in STREAMS or (content.kind == "json" and has_json):
            continue
        asked_for.append(content)
        if content.kind == "json":
            has_json = True
    return asked_for or contents


def _union(types: list[Expression]) -> Expression:
    """The union of some types, each once, with `None` last."""
    members = list(dict.fromkeys(types))
    members.sort(key=lambda member: member == "None")
    if len(members) == 1:
        return members[0]
    return Alternatives(tuple(members))


def _argument(name: str, types: list[Expression], description: str, is_required: bool) -> _Argument:
    default = None
    if not is_required:
        default = "None"
        # `Any` includes None already.
        if types != ["Any"]:
            types = [*types, "None"]

    documentation = ""
    if description.strip():
        documentation = f"{INDENT}{name}: {' '.join(description.split())}"
    return _Argument(source.parameter(name, _union(types), default), documentation)


def _docstring(operation: Operation, arguments: list[_Argument]) -> str:
    paragraphs = [
        str(operation.keywords.get("summary") or ""),
        str(operation.keywords.get("description") or ""),
    ]
    if operation.deprecated:
        paragraphs.append("Deprecated.")
    paragraphs.append(operation.label)

    lines = []
    for argument in arguments:
        if argument.documentation:
            lines.append(argument.documentation)
    if lines:
        paragraphs.append("\n".join(["Args:", *lines]))

    # A description often just repeats the summary.
    return source.docstring(dict.fromkeys(paragraphs), _METHOD_INDENT)

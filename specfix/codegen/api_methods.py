"""All that a template prints for a client's method, settled in advance."""

from collections.abc import Mapping
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.api_content import STREAMS, Content
from specfix.codegen.api_plan import Method
from specfix.codegen.plan import Plan
from specfix.codegen.source import INDENT, Alternatives, Brackets, Expression
from specfix.document import ABSENT, show
from specfix.spec import Parameter
from specfix.spec.shapes import Shape, either

_INNER = INDENT * 2
_NO_BODY = ("204", "205")


class MethodView(NamedTuple):
    name: str
    operation: str
    """Such as "GET /pets", as the spec has it."""
    parameters: list[str]
    returns: str
    """The end of the signature, from its closing bracket."""
    docstring: str
    call: str
    async_call: str


class MethodBuilder:
    """Makes the views of one group's methods, and collects the imports that they need."""

    def __init__(self, plan: Plan, methods: list[Method]) -> None:
        self._shaper = plan.shaper
        self.types = Annotator(plan.names, {each.name for each in methods}, lambda _: True)
        self._lines: dict[tuple[str, int, bool], tuple[str, str]] = {}
        """Many operations share a parameter, whose line and documentation are made once."""

    def view(
        self, method: Method, bodies: list[Content], replies: Mapping[str, list[Content]]
    ) -> MethodView:
        """The view of one method."""
        operation = method.operation
        described = [self._parameter(*each) for each in method.arguments.items()]
        if bodies and (body := operation.body):
            is_required = body.required and not body.fields
            line = _argument("body", self._body_type(bodies), is_required)
            described.append((line, _entry("body", body.description)))
        if len(bodies) > 1 or any(each.kind == "bytes" for each in bodies):
            line = _argument("content_type", [self.types.use("builtins", "str")], False)
            choices = ", ".join(each.media_type for each in bodies)
            described.append((line, _entry("content_type", f"The spec has {choices}.")))
        notes = [note for _, note in described if note]
        paragraphs = [
            str(operation.keywords.get("summary") or ""),
            str(operation.keywords.get("description") or ""),
            "Deprecated." * operation.deprecated,
            operation.label,
            "\n".join(["Args:", *notes]) if notes else "",
        ]
        call = Brackets("self._call(", (f"_operations.{method.name}", "locals()"), ")")
        return MethodView(
            method.name,
            operation.label,
            [f"{_INNER}*,", *(line for line, _ in described)] if described else [],
            source.returns(self._result_type(method, replies)),
            source.docstring(dict.fromkeys(paragraphs), _INNER),
            source.lay_out(call, _INNER, "return "),
            source.lay_out(call, _INNER, "return await "),
        )

    def _parameter(self, name: str, parameter: Parameter) -> tuple[str, str]:
        key = name, id(parameter.schema), parameter.required
        if key not in self._lines:
            schema = parameter.content or parameter.schema
            given = self.types.given(self._shaper.shape_at(schema))
            words = [parameter.description or schema.description]
            words += ["Deprecated."] * parameter.deprecated
            if schema.default is not ABSENT and schema.default not in (None, ""):
                words.append(f"The spec's default is {show(schema.default)}.")
            line = _argument(name, given, parameter.required)
            self._lines[key] = line, _entry(name, " ".join(words))
        return self._lines[key]

    def _body_type(self, bodies: list[Content]) -> list[Expression]:
        shapes = [each.shape for each in bodies if each.kind not in ("text", "bytes")]
        parts = self.types.given(either(*shapes)) if shapes else []
        if any(each.kind == "bytes" for each in bodies):
            chunks = f"{self.types.use('collections.abc', 'Iterator')}[{self._bytes()}]"
            return [*parts, self.types.use("._runtime.models.formats", "Binary"), chunks]
        is_text = any(each.kind == "text" for each in bodies)
        return [*parts, self.types.use("builtins", "str"), self._bytes()] if is_text else parts

    def _bytes(self) -> str:
        return self.types.use("builtins", "bytes")

    def _result_type(self, method: Method, replies: Mapping[str, list[Content]]) -> Expression:
        successes = [s for s in replies if s.startswith("2")] or [*replies.keys() & {"default"}]
        if method.operation.method == "HEAD":
            return "None"
        shapes: list[Shape] = []
        others: list[Expression] = []
        for status in successes:
            contents = [] if status in _NO_BODY else replies[status]
            whole = [each for each in contents if each.kind not in STREAMS]
            shapes += [each.shape for each in whole if each.kind == "json"][:1]
            others += (self._other_type(c) for c in whole or contents if c.kind != "json")
            others += [] if contents else ["None"]
        # Many specs describe no body where there is one, such as a download.
        is_undescribed = not shapes and set(others) <= {"None"} and set(successes) - {*_NO_BODY}
        if is_undescribed or not successes:
            return self.types.use("typing", "Any")
        first = self.types.read(either(*shapes)) if shapes else []
        return _union([*first, *others])

    def _other_type(self, content: Content) -> Expression:
        if content.kind == "lines":
            item = _union(self.types.read(content.shape))
            return Brackets(f"{self.types.use('builtins', 'list')}[", (item,), "]")
        return self._bytes() if content.kind == "bytes" else self.types.use("builtins", "str")


def _union(parts: list[Expression]) -> Expression:
    ordered = sorted(dict.fromkeys(parts), key=lambda each: each == "None")
    return ordered[0] if len(ordered) == 1 else Alternatives(tuple(ordered))


def _argument(name: str, parts: list[Expression], is_required: bool) -> str:
    if is_required:
        return source.parameter(name, _union(parts), None)
    return source.parameter(name, _union(parts if parts == ["Any"] else [*parts, "None"]), "None")


def _entry(name: str, text: str) -> str:
    return f"{INDENT}{name}: {' '.join(text.split())}" if text.strip() else ""

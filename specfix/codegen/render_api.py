"""A client's methods to the text of its files."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.api_content import reply_contents, request_contents
from specfix.codegen.api_methods import MethodBuilder
from specfix.codegen.api_operations import OperationWriter
from specfix.codegen.api_plan import Method, group_module
from specfix.codegen.names import pascal_case
from specfix.codegen.plan import Plan
from specfix.codegen.source import INDENT, Brackets
from specfix.codegen.templating import Templates
from specfix.document import list_at, text_at


class GroupView(NamedTuple):
    """One of the two classes of a tag."""

    attribute: str
    name: str
    module: str
    docstring: str
    is_async: bool

    @property
    def signature(self) -> str:
        """That of the client's property."""
        line = f"{INDENT}def {self.attribute}(self) -> {self.name}:"
        return (
            line
            if len(line) <= source.WIDTH
            else line.replace("(self)", f"(\n{INDENT * 2}self,\n{INDENT})")
        )

    @property
    def creation(self) -> str:
        """The last statement of the client's property."""
        return source.lay_out(
            Brackets(f"{self.name}(", ("self._call",), ")"), INDENT * 2, "return "
        )

    def import_at(self, depth: int) -> str:
        """The statement that imports the class, indented that many times."""
        return source.import_from(f".{self.module}", [self.name], INDENT * depth)


def render_api(plan: Plan, templates: Templates) -> dict[str, str]:
    """`api.py`, and three modules for each tag: its operations, and its methods twice."""
    writer = OperationWriter(plan)
    files: dict[str, str] = {}
    groups: list[GroupView] = []
    described = {
        text_at(each, "name"): text_at(each, "description")
        for each in list_at(plan.spec.root, "tags")
    }
    for attribute, found in groupby(plan.methods.values(), key=lambda each: each.group):
        methods = list(found)
        tag = next(iter(methods[0].operation.tags), "")
        about = described.get(tag) or f"The operations {f'tagged {tag}' if tag else 'with no tag'}."
        stem, name = group_module(attribute), f"{pascal_case(attribute)}Api"
        docstring = source.docstring([about])
        pair = (
            GroupView(attribute, name, f"_sync_{stem}", docstring, is_async=False),
            GroupView(attribute, f"{name}Async", f"_async_{stem}", docstring, is_async=True),
        )
        files |= _group_files(plan, templates, writer, methods, pair, f"_operations_{stem}")
        groups += pair
    api = writer.api()
    files["api.py"] = templates.render(
        "api.py.jinja",
        groups=groups,
        imports=[
            g.import_at(1) for g in sorted(groups, key=lambda g: source.natural_order(g.module))
        ],
        names="Scheme, Service" if "Scheme(" in str(api) else "Service",
        displaced=[name for name, module in plan.modules.items() if module == "api_"],
        api=source.assignment("_API", None, api, indent=""),
        methods=[
            f"{source.literal(label)}: {source.literal(each.dotted)}"
            for label, each in plan.methods.items()
        ],
    )
    return files


def _group_files(
    plan: Plan,
    templates: Templates,
    writer: OperationWriter,
    methods: list[Method],
    groups: Iterable[GroupView],
    operations_module: str,
) -> dict[str, str]:
    builder, views, operations = MethodBuilder(plan, methods), [], {}
    for method in methods:
        bodies = request_contents(plan.shaper, method.operation)
        replies = {
            status.replace("x", "X"): reply_contents(plan.shaper, response)
            for status, response in method.operation.responses.items()
        }
        views.append(builder.view(method, bodies, replies))
        operations[method.name] = writer.operation(method, bodies, replies)
    files = {
        f"{operations_module}.py": templates.render(
            "api_operations.py.jinja",
            imports=source.import_from("._runtime.http.spec", _classes_in(operations)),
            operations=[source.assignment(n, None, each, "") for n, each in operations.items()],
        )
    }
    imports = _imports(builder, operations_module)
    for group in groups:
        files[f"{group.module}.py"] = templates.render(
            "api_group.py.jinja", group=group, imports=imports, methods=views
        )
    return files


def _classes_in(operations: Mapping[str, Brackets]) -> list[str]:
    parts = (part for each in operations.values() for part in (each, *each.items))
    calls = {part.opening for part in parts if isinstance(part, Brackets)}
    return sorted(call[:-1] for call in calls if call.endswith("("))


def _imports(builder: MethodBuilder, operations_module: str) -> str:
    builder.types.use("._runtime.http.client", "Group")
    statements = builder.types.imports()
    standard = [s for module in sorted(statements) if module[0] != "." for s in statements[module]]
    local = [
        source.import_from(".", [f"{operations_module} as _operations"]),
        *(s for module in sorted(statements) if module[0] == "." for s in statements[module]),
    ]
    return source.import_block(standard, local)

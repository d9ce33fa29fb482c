"""The files of a client: `api.py`, and three modules for each group of methods.

A group has the methods of the operations that share their first tag, such as `pets`. A package has
two clients, a sync and an async one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.api_content import replies_of, request_contents
from specfix.codegen.api_methods import MethodBuilder
from specfix.codegen.api_operations import OperationWriter
from specfix.codegen.api_plan import Method, first_tag, group_module
from specfix.codegen.names import pascal_case
from specfix.codegen.plan import Plan
from specfix.codegen.source import INDENT, Brackets
from specfix.codegen.templating import Templates
from specfix.document import list_at, text_at
from specfix.spec import Spec
from specfix.spec.access import security_schemes_of


class GroupView(NamedTuple):
    """The class with a group's methods, for one of the two clients."""

    attribute: str
    """The client's property that returns the group, such as `pets`."""
    name: str
    module: str
    docstring: str
    is_async: bool

    @property
    def signature(self) -> str:
        """The `def` line of the client's property."""
        line = f"{INDENT}def {self.attribute}(self) -> {self.name}:"
        if len(line) <= source.WIDTH:
            return line
        return line.replace("(self)", f"(\n{INDENT * 2}self,\n{INDENT})")

    @property
    def creation(self) -> str:
        """The last statement of the client's property."""
        call = Brackets(f"{self.name}(", ("self._call",), ")")
        return source.lay_out(call, INDENT * 2, "return ")

    def import_at(self, depth: int) -> str:
        """The statement that imports the class, indented that many times."""
        return source.import_from(f".{self.module}", [self.name], INDENT * depth)


def render_api(plan: Plan, templates: Templates) -> dict[str, str]:
    """The text of each of a client's files, by name."""
    methods_by_group: dict[str, list[Method]] = {}
    for method in plan.methods.values():
        methods_by_group.setdefault(method.group, []).append(method)

    writer = OperationWriter(plan)
    descriptions = _tag_descriptions(plan.spec)
    files: dict[str, str] = {}
    all_views = []
    for methods in methods_by_group.values():
        views = _group_views(methods[0], descriptions)
        files |= _group_files(plan, templates, writer, methods, views)
        all_views += views

    files["api.py"] = _api_file(plan, templates, writer, all_views)
    return files


def _tag_descriptions(spec: Spec) -> dict[str, str]:
    return {text_at(tag, "name"): text_at(tag, "description") for tag in list_at(spec.root, "tags")}


def _group_views(first_method: Method, descriptions: dict[str, str]) -> list[GroupView]:
    """The sync and the async class of the group that a method is in."""
    tag = first_tag(first_method.operation)
    if descriptions.get(tag):
        description = descriptions[tag]
    elif tag:
        description = f"The operations tagged {tag}."
    else:
        description = "The operations with no tag."

    group = first_method.group
    name = f"{pascal_case(group)}Api"
    module = group_module(group)
    docstring = source.docstring([description])
    return [
        GroupView(group, name, f"_sync_{module}", docstring, is_async=False),
        GroupView(group, f"{name}Async", f"_async_{module}", docstring, is_async=True),
    ]


def _group_files(
    plan: Plan,
    templates: Templates,
    writer: OperationWriter,
    methods: list[Method],
    group_views: list[GroupView],
) -> dict[str, str]:
    """A group's modules: one with its operations, and one with its methods for each client."""
    builder = MethodBuilder(plan, methods)
    method_views = []
    operations = {}
    for method in methods:
        bodies = request_contents(plan.shaper, method.operation)
        replies = replies_of(plan.shaper, method.operation)
        method_views.append(builder.view(method, bodies, replies))
        operations[method.name] = writer.operation(method, bodies, replies)

    operations_module = f"_operations_{group_module(methods[0].group)}"
    files = {f"{operations_module}.py": _operations_file(templates, operations)}

    imports = _group_imports(builder.annotator, operations_module)
    for view in group_views:
        files[f"{view.module}.py"] = templates.render(
            "api_group.py.jinja", group=view, imports=imports, methods=method_views
        )
    return files


def _operations_file(templates: Templates, operations: dict[str, Brackets]) -> str:
    assignments = [
        source.assignment(name, None, call, indent="") for name, call in operations.items()
    ]
    imports = source.import_from("._runtime.http.spec", _classes_called(operations.values()))
    return templates.render("api_operations.py.jinja", imports=imports, operations=assignments)


def _classes_called(operations: Iterable[Brackets]) -> list[str]:
    """The classes that some calls of `Operation` need, such as `Parameter`."""
    names = {"Operation"}
    for operation in operations:
        for argument in operation.items:
            # A call opens with its class, as in `Parameter(`. A list opens with `security=[`.
            if isinstance(argument, Brackets) and argument.opening.endswith("("):
                names.add(argument.opening.removesuffix("("))
    return sorted(names)


def _group_imports(annotator: Annotator, operations_module: str) -> str:
    """The imports of a module of methods, as ruff sorts them."""
    # The template names this base class itself, so no annotation has asked for its import.
    annotator.use("._runtime.http.client", "Group")
    standard = []
    local = [source.import_from(".", [f"{operations_module} as _operations"])]
    for module, statements in sorted(annotator.imports().items()):
        if module.startswith("."):
            local += statements
        else:
            standard += statements
    return source.import_block(standard, local)


def _api_file(
    plan: Plan, templates: Templates, writer: OperationWriter, groups: list[GroupView]
) -> str:
    in_import_order = sorted(groups, key=lambda group: source.natural_order(group.module))
    method_entries = []
    for label, method in plan.methods.items():
        method_entries.append(f"{source.literal(label)}: {source.literal(method.dotted)}")

    return templates.render(
        "api.py.jinja",
        groups=groups,
        imports=[group.import_at(1) for group in in_import_order],
        names="Scheme, Service" if security_schemes_of(plan.spec) else "Service",
        api=source.assignment("_API", None, writer.service(), indent=""),
        methods=method_entries,
    )

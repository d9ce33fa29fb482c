"""Turns a plan into the text of each file of its package."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.kubernetes import collection_paths
from specfix.codegen.modules import ModuleBuilder, Reasons
from specfix.codegen.plan import Plan, PlannedClass
from specfix.codegen.runtime_files import model_module, runtime_files
from specfix.codegen.templating import Templates
from specfix.spec.shapes import Record


class ChangeEntry(NamedTuple):
    """One action in CHANGES.md. Its text is Markdown already."""

    title: str
    reason: str
    origin: str
    """The name of the overlay that has the action."""
    link: str
    changes: list[str]


def render_classes(
    plan: Plan, classes: Sequence[PlannedClass], reasons: Reasons, templates: Templates
) -> dict[str, str]:
    """Returns the modules of some of a plan's classes, by file name."""
    builder = ModuleBuilder(plan, reasons)
    files = {}
    for planned in classes:
        if planned.record:
            text = templates.render("model.py.jinja", model=builder.model(planned, planned.record))
        elif isinstance(planned.shape, Record):
            # The schema only refers to another one, whose class gets a second name.
            text = _render_alias(plan, planned.name, plan.names[planned.shape], templates)
        else:
            text = templates.render("model.py.jinja", model=builder.union(planned))
        files[f"{plan.modules[planned.name]}.py"] = text
    return files


def render_package(
    plan: Plan, rendered: Mapping[str, str], entries: list[ChangeEntry], templates: Templates
) -> dict[str, str]:
    """Returns all the files of a package by name. `rendered` has its classes and its client."""
    files = dict(rendered)
    files["__init__.py"] = _render_init(plan, templates)
    files["_index.py"] = _render_index(plan, templates)
    files["CHANGES.md"] = templates.render("changes.md.jinja", entries=entries)
    files["py.typed"] = ""

    # A package without classes needs the base class too, since `install` names it.
    base_import = f"from ._runtime.{model_module(plan.target)} import Model"
    return files | runtime_files([base_import, *files.values()])


def _render_alias(plan: Plan, name: str, original: str, templates: Templates) -> str:
    statement = source.import_from(f".{plan.modules[original]}", [original])
    assignment = source.assignment(name, None, original, indent="")
    return templates.render("alias.py.jinja", imports=statement, assignment=assignment)


def _render_init(plan: Plan, templates: Templates) -> str:
    family = plan.target.family
    public_names = ["NULL", "ModelError", "from_wire", "model_for", "partial", *plan.modules]
    # Importing a class such as `Partial` would replace the function with the module `partial`.
    # The template guards against that for each class in `named_like_functions`.
    functions = ["partial"]
    if plan.target.is_drop_in:
        public_names += ["install", "resource"]
        functions.append("resource")

    imports = []
    named_like_functions = []
    for name in sorted(plan.modules, key=lambda name: source.natural_order(plan.modules[name])):
        module = plan.modules[name]
        imports.append(source.import_from(f".{module}", [name], source.INDENT))
        if module in functions:
            named_like_functions.append(source.literal(name))

    return templates.render(
        "init.py.jinja",
        imports=imports,
        public_names=[source.literal(name) for name in sorted(public_names, key=_export_order)],
        named_like_functions=named_like_functions,
        client_versions=family.versions if family else None,
    )


def _export_order(name: str) -> tuple[int, list[str]]:
    """Returns ruff's sort key for `__all__`: constants, classes, and then functions."""
    if len(name) > 1 and name.isupper():
        group = 0
    elif name[0].islower():
        group = 2
    else:
        group = 1
    return group, source.natural_order(name)


def _render_index(plan: Plan, templates: Templates) -> str:
    classes = plan.by_schema
    schemas = {schema: classes[schema].name for schema in sorted(classes)}
    kinds = {}
    for (api_version, kind), schema in sorted(plan.spec.kinds.items()):
        if schema in classes:
            kinds[f"{api_version} {kind}"] = classes[schema].name
    tables = {
        "MODULES": _entries(plan.modules),
        "SCHEMAS": _entries(schemas),
        "KINDS": _entries(kinds),
    }

    if plan.target.is_drop_in:
        paths = {}
        for schema, path in sorted(collection_paths(plan.spec).items()):
            if schema in classes:
                paths[classes[schema].name] = path
        tables["PATHS"] = _entries(paths)
    return templates.render("index.py.jinja", tables=tables)


def _entries(table: Mapping[str, str]) -> list[str]:
    """Returns the source of each `key: value` of a dict."""
    return [f"{source.literal(key)}: {source.literal(value)}" for key, value in table.items()]

"""A plan to the text of each file of its package."""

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
    link: str
    changes: list[str]


def render_classes(
    plan: Plan, classes: Sequence[PlannedClass], reasons: Reasons, templates: Templates
) -> dict[str, str]:
    """The text of the modules of some of a plan's classes, by file name."""
    builder = ModuleBuilder(plan, reasons)
    files = {}
    for planned in classes:
        if planned.record:
            text = templates.render("model.py.jinja", model=builder.model(planned, planned.record))
        elif isinstance(planned.shape, Record):
            text = _alias(templates, plan, planned.name, plan.names[planned.shape])
        else:
            text = templates.render("model.py.jinja", model=builder.union(planned))
        files[f"{plan.modules[planned.name]}.py"] = text
    return files


def render_package(
    plan: Plan, rendered: Mapping[str, str], entries: list[ChangeEntry], templates: Templates
) -> dict[str, str]:
    """The text of each file, by name: those of the classes and the client, and all the rest."""
    files = dict(rendered)
    files["__init__.py"] = templates.render("init.py.jinja", **_package_view(plan))
    files["_index.py"] = templates.render("index.py.jinja", tables=_index_tables(plan))
    files["CHANGES.md"] = templates.render("changes.md.jinja", entries=entries)
    files["py.typed"] = ""
    # A package without classes needs the base class too, since `install` names it.
    base_import = f"from ._runtime.{model_module(plan.target)} import Model"
    return files | runtime_files([base_import, *files.values()])


def _alias(templates: Templates, plan: Plan, name: str, original: str) -> str:
    statement = source.import_from(f".{plan.modules[original]}", [original])
    assignment = source.assignment(name, None, original, indent="")
    return templates.render("alias.py.jinja", imports=statement, assignment=assignment)


def _package_view(plan: Plan) -> Mapping[str, object]:
    family = plan.target.family
    by_module = sorted(plan.modules.items(), key=lambda each: source.natural_order(each[1]))
    names = ["NULL", "ModelError", "from_wire", "model_for", *(["install"] if family else [])]
    functions = ["partial", *(["resource"] if family else [])]
    names += [*plan.modules, *functions]
    names.sort(
        key=lambda n: (len(n) < 2 or not n.isupper(), n[0].islower(), source.natural_order(n))
    )
    return {
        "imports": [source.import_from(f".{m}", [name], source.INDENT) for name, m in by_module],
        "public_names": list(map(source.literal, names)),
        "named_like_functions": [source.literal(n) for n, m in by_module if m in functions],
        "client_versions": family and family.versions,
    }


def _index_tables(plan: Plan) -> dict[str, list[str]]:
    by_schema = plan.by_schema
    kinds = sorted(plan.spec.kinds.items())
    schemas = {schema: each.name for schema, each in by_schema.items()}
    tables = {
        "MODULES": plan.modules,
        "SCHEMAS": dict(sorted(schemas.items())),
        "KINDS": {" ".join(kind): by_schema[s].name for kind, s in kinds if s in by_schema},
    }
    if plan.target.client:
        paths = sorted(collection_paths(plan.spec).items())
        tables["PATHS"] = {by_schema[s].name: path for s, path in paths if s in by_schema}
    return {
        name: [f"{source.literal(key)}: {source.literal(value)}" for key, value in table.items()]
        for name, table in tables.items()
    }

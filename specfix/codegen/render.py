"""A plan to the text of each file of its package."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.modules import ModuleBuilder, Reasons
from specfix.codegen.names import module_name
from specfix.codegen.plan import Plan
from specfix.codegen.templating import Templates
from specfix.spec.shapes import Record

_RUNTIME = Path(__file__).with_name("runtime")
_SHARED = (
    *("_base", "_catalog", "_choice", "_classes", "_codecs", "_collector", "_errors", "_hints"),
    *("_layout", "_spelling", "_times", "_values"),
)
_FOR_CLIENTS = ("_client", "_hooks", "_install", "_stock")
_PLAIN = ("_declared", "_plain")
_PYDANTIC = ("_pydantic", "_pydantic_errors", "_pydantic_layout")
_BY_STYLE = {
    ("plain", False): _PLAIN,
    ("pydantic", False): _PYDANTIC,
    ("plain", True): (*_PLAIN, *_FOR_CLIENTS, "_client_plain", "_replies"),
    ("pydantic", True): (*_PYDANTIC, *_FOR_CLIENTS, "_client_codecs", "_client_pydantic"),
}


class ChangeEntry(NamedTuple):
    """One action in CHANGES.md. Its text is Markdown already."""

    title: str
    reason: str
    origin: str
    link: str
    changes: list[str]


def render_package(
    plan: Plan, reasons: Reasons, entries: list[ChangeEntry], overrides: Path | None
) -> dict[str, str]:
    """The text of each file, by name. Templates in `overrides` replace built-in ones."""
    templates = Templates(overrides)
    builder = ModuleBuilder(plan, reasons)
    files = {}
    for planned in plan.classes:
        if planned.record:
            text = templates.render("model.py.jinja", model=builder.model(planned, planned.record))
        elif isinstance(planned.shape, Record):
            original = plan.names[planned.shape]
            statement = source.import_from(f".{module_name(original)}", [original])
            alias = source.assignment(planned.name, None, original, indent="")
            text = templates.render("alias.py.jinja", imports=statement, assignment=alias)
        else:
            text = templates.render("model.py.jinja", model=builder.union(planned))
        files[f"{planned.module}.py"] = text
    files["__init__.py"] = templates.render("init.py.jinja", **_package_view(plan))
    files["_index.py"] = templates.render("index.py.jinja", tables=_index_tables(plan))
    files["CHANGES.md"] = templates.render("changes.md.jinja", entries=entries)
    files["py.typed"] = ""
    for module in (*_SHARED, *_BY_STYLE[plan.target.style, bool(plan.target.client)]):
        files[f"{module}.py"] = (_RUNTIME / f"{module}.py").read_text(encoding="utf-8")
    return files


def _package_view(plan: Plan) -> Mapping[str, object]:
    family = plan.target.family
    by_module = sorted(plan.classes, key=lambda each: source.natural_order(each.module))
    names = ["NULL", "ModelError", "from_wire", "model_for", *(["install"] if family else [])]
    names += [each.name for each in plan.classes]
    names.sort(
        key=lambda n: (len(n) < 2 or not n.isupper(), n[0].islower(), source.natural_order(n))
    )
    return {
        "imports": [source.import_from(f".{c.module}", [c.name], source.INDENT) for c in by_module],
        "exports": list(map(source.literal, names)),
        "client_versions": family and family.versions,
    }


def _index_tables(plan: Plan) -> dict[str, list[str]]:
    by_schema = plan.by_schema
    kinds = sorted(plan.spec.kinds.items())
    tables = {
        "MODULES": {each.name: each.module for each in plan.classes},
        "SCHEMAS": {schema: by_schema[schema].name for schema in sorted(by_schema)},
        "KINDS": {" ".join(kind): by_schema[s].name for kind, s in kinds if s in by_schema},
    }
    return {
        name: [f"{source.literal(key)}: {source.literal(value)}" for key, value in table.items()]
        for name, table in tables.items()
    }

"""A user's template that never ends, or fills the memory, is refused."""

import sys
from pathlib import Path

import pytest

from specfix.codegen.sandbox import Sandbox
from tests.support import TEXT, capped, openapi, record, write

LOOP = "{%% for a in range(99999) %%}{%% for b in range(99999) %%}%s{%% endfor %%}{%% endfor %%}"
RUNAWAYS = {
    "nested loops": LOOP % "",
    "endless output": LOOP % ("#" * 1000),
    "a power": "{{ 9 ** (9 ** 9) }}",
    "a repeat": "{{ '#' * 10 ** 10 }}",
    "a long file": "{{ '#' * 10 ** 8 }}",
    "padding": "{{ '#'.center(10 ** 10) }}",
    "doubling": "{% set n = namespace(a='#') %}" + LOOP % "{% set n.a = n.a ~ n.a %}",
    "a macro that calls itself twice": (
        "{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(60) }}"
    ),
    "one long comparison": "{% set n = 10 ** 5 %}{{ [[0] * n] * n * 9 == [[0] * n] * n * 9 }}",
    "Python that is slow to compile": "x = [{{ '1,' * 4000000 }}]",
}


def regen(template, classes=1):
    write("own/model.py.jinja", template)
    spec = write("spec.json", openapi({f"A{n}": record(a=TEXT) for n in range(classes)}))
    return capped("regen", "--spec", spec, "--out", "api", "--templates", "own")


@pytest.mark.slow
@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_template(kind):
    regen(RUNAWAYS[kind]).expect(2, "model.py.jinja", "limit")
    assert not Path("api").exists()


@pytest.mark.slow
@pytest.mark.parametrize("template", ["{{ '#' * 10 ** 6 }}", LOOP.replace("99999", "999") % ""])
def test_the_limits_are_for_all_files_together(template):
    regen(template, classes=2000).expect(2, "model.py.jinja", "limit")


def test_a_template_that_includes_itself():
    regen('{% include "model.py.jinja" %}').expect(2, "model.py.jinja", "recursion")


def test_the_sandbox_imports_from_the_same_folders_in_the_same_order(monkeypatch):
    monkeypatch.setattr(sys, "path", ["first folder", *sys.path, "last folder"])
    assert Sandbox().call(eval, "__import__('sys').path") == sys.path

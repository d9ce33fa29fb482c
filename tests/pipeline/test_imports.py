"""How specfix's modules import each other, and what each command has to import."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from tests.support import pets, spawn, write


def test_no_modules_import_each_other_in_a_circle():
    # grimp also finds the imports within functions, and those under TYPE_CHECKING.
    graph = grimp.build_graph("specfix", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


LIST_MODULES = """
import sys
from specfix.cli import main
try:
    main()
finally:
    print(*sys.modules)
"""
SLOW = {"jinja2", "jsonpath_rfc9535", "openapi_spec_validator", "requests", "specfix.uses.programs"}


@pytest.mark.parametrize(
    ("line", "needless"),
    [
        ("--help", SLOW | {"specfix.document", "specfix.spec"}),
        ("diff spec.json spec.json", SLOW),
    ],
)
def test_a_quick_command_imports_nothing_slow_that_it_does_not_need(line, needless):
    write("spec.json", pets())
    done = spawn(sys.executable, "-c", LIST_MODULES, *line.split()).expect(0)
    imported = set(done.out.splitlines()[-1].split())
    assert "typer" in imported
    assert imported & needless == set()

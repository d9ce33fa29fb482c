"""What happens to the packages and the templates of earlier releases."""

import re
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from specfix.codegen.templating import Templates
from specfix.errors import SpecfixError
from tests.support import REPO, read, run, snapshot, spawn, write

RELEASED = REPO / "tests/released"


def unpack(name, folder="."):
    with ZipFile(RELEASED / name) as archive:
        archive.extractall(folder)


def python(program):
    return spawn(sys.executable, "-c", program, env={"PYTHONPATH": "generated"}).expect(0)


@pytest.mark.parametrize(
    ("archive", "package"),
    [("project.zip", "plain"), ("project-e7478bb.zip", "shop"), ("project-e7478bb.zip", "dropin")],
)
def test_the_old_support_files_go_and_a_users_own_stay(archive, package):
    unpack(archive)
    out = Path("generated", package)
    old_bytecode = write(out / "__pycache__/_codecs.cpython-311.pyc", "stale")
    own_files = {"_helpers.py": b"MINE = 1\n", "_runtime/notes.txt": b"Mine."}
    for name, content in own_files.items():
        write(out / name, content)

    before = snapshot()
    run("regen", package, "--check").expect(1, "stale")
    assert snapshot() == before
    run("regen", package).expect(0)

    files = snapshot(out)
    owned = read(out / ".specfix-files.json")["files"]
    assert files.keys() == {*owned, *own_files, ".specfix-files.json"}
    assert own_files.items() <= files.items()
    assert "_codecs.py" not in files and "pet_food_option1.py" not in files
    assert not old_bytecode.exists()
    python(f"from {package} import *; from {package}._helpers import MINE")


def test_each_alias_of_an_old_package_says_which_entry_keeps_its_name():
    unpack("project-e7478bb.zip")
    aliases = {}
    for module in Path("generated/shop").glob("[a-z]*.py"):
        aliases.update(re.findall(r"(?m)^([A-Z]\w+) = ([A-Z]\w+)$", module.read_text("utf-8")))
    # The spec itself has this second name for a schema.
    del aliases["Buddy"]
    assert {"ChoiceOption1", "Kennel471d", "KennelEmergencyContactDetails3f14"} <= aliases.keys()
    program = ""
    for old_name in aliases:
        program += f"from shop import {old_name}; print({old_name}.__schema__)\n"
    schemas = python(program).out

    with Path("specfix.toml").open("a", encoding="utf-8") as config:
        config.write("[packages.shop.names]\n")
        for old_name, name in aliases.items():
            config.write(f'{name} = "{old_name}"\n')
    run("regen", "shop").expect(0)
    run("regen", "shop", "--check").expect(0)
    assert python(program).out == schemas


def test_with_its_entry_a_renamed_class_opens_the_first_releases_pickles():
    unpack("project.zip")
    model = "plain.PetFoodOption2(recipe='stew')"
    pickled = python(f"import pickle, plain; print(pickle.dumps({model}))").out
    with Path("specfix.toml").open("a", encoding="utf-8") as config:
        config.write('[packages.plain.names]\nPetFoodWithRecipe = "PetFoodOption2"\n')
    run("regen", "plain").expect(0)
    python(f"import pickle, plain; assert pickle.loads({pickled}) == {model}")


def test_old_names_gets_a_warning_only_if_it_asks_for_aliases():
    unpack("project-e7478bb.zip")
    rows = run("regen", "--format=json").expect(0).rows("problems", "id", "package", "line")
    assert [row for row in rows if row[0] == "retired-key"] == [("retired-key", "dropin", 15)]


@pytest.fixture
def shop():
    """The project of the last release, narrowed to one small package with a client."""
    unpack("templates.zip", "released")
    with ZipFile(RELEASED / "project-e7478bb.zip") as archive:
        archive.extract("spec.json")
    config = '[packages.shop]\nsource = "spec.json"\napi = true\ntemplates = "templates"\n'
    write("specfix.toml", config + 'include = ["addPet", "Buddy"]')


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("f4150e3/init.py.jinja", "'exports' is undefined"),
        ("e7478bb/init.py.jinja", "imports `._catalog`"),
        ("e7478bb/api.py.jinja", "template"),
    ],
)
def test_a_copied_template_that_no_longer_fits_ends_in_a_short_error(shop, template, cause):
    source = Path("released", template)
    write(Path("templates", source.name), source.read_bytes())
    done = run("regen").expect(2, f"templates/{source.name}", cause, "copy the built-in template")
    assert len(done.err.splitlines()) == 1 and not Path("generated").exists()


@pytest.mark.parametrize("name", ["corrections.py.jinja", "corrections_init.py.jinja"])
def test_so_does_a_copied_template_for_an_sdk(name):
    unpack("templates.zip")
    with pytest.raises(SpecfixError, match="copy the built-in template"):
        Templates(Path("e7478bb")).render(name, corrections=[])


@pytest.mark.parametrize("release", ["f4150e3", "e7478bb"])
def test_the_other_copied_templates_still_work(shop, release):
    for source in Path("released", release).iterdir():
        if source.name not in ("init.py.jinja", "api.py.jinja"):
            write(Path("templates", source.name), source.read_bytes())
    run("regen").expect(0)
    python("from shop import *; from shop.api import Client; Client('http://127.0.0.1').pets")

"""specfix run: the program is unchanged, and behaves as if nothing stood before it."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SPECFIX, pets, project, run, spawn, write

SHOP = "import pydantic\nclass Pet(pydantic.BaseModel):\n    name: str\n"
USE = "import shop; print(shop.Pet())"


@pytest.fixture(autouse=True)
def corrected_shop(in_an_empty_folder):
    write("shop.py", SHOP)
    run("init", "python:shop", "--name=fixes", "--python", sys.executable).expect(0)
    run("patch", "optional", "Pet.name", "--reason", "Strays.").expect(0)
    run("regen").expect(0)


def python(*arguments, **options):
    return spawn(*SPECFIX, "run", "--", sys.executable, *arguments, **options)


def test_streams_arguments_and_the_status_pass_through():
    code = "import sys; print(input(), sys.argv[1:]); print('e', file=sys.stderr); sys.exit(7)"
    done = python("-c", code, "--help", "--", "a b", input="hello")
    assert (done.status, done.out, done.err) == (7, "hello ['--help', '--', 'a b']\n", "e\n")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals.")
def test_signals_pass_through():
    code = "import time; print(flush=True); time.sleep(60)"
    command = [*SPECFIX, "run", sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        program.terminate()
    assert program.returncode == -signal.SIGTERM
    assert spawn(*SPECFIX, "run", "sh", "-c", "kill -PIPE $$").status == -signal.SIGPIPE


@pytest.mark.parametrize(
    "options",
    [
        ["-I"],
        ["-uE"],
        ["-W", "error", "-S"],
        ["-Xdev", "-I"],
        ["--check-hash-based-pycs", "always", "-I"],
    ],
)
def test_a_python_that_would_skip_the_corrections_is_refused(options):
    python(*options, "-c", USE).expect(2, "does not load", "install()")


def test_the_programs_own_options_are_not_taken_for_pythons():
    python("-Wignore::ImportWarning", "-c", USE, "-I").expect(0, "name=None")
    python("-u", write("app.py", USE), "-E").expect(0, "name=None")


def test_children_are_corrected_too():
    write(
        "app.py",
        f"""
        import multiprocessing, subprocess, sys
        def child():
            {USE}
        if __name__ == "__main__":
            process = multiprocessing.get_context("spawn").Process(target=child)
            process.start()
            process.join()
            subprocess.run([sys.executable, "-c", {USE!r}], check=True)
            subprocess.run([*{SPECFIX!r}, "run", sys.executable, "-c", {USE!r}], check=True)
        """,
    )
    assert python("app.py").expect(0).out == "name=None\n" * 3


def test_a_program_that_never_imports_the_sdk_loads_nothing_more():
    code = "import sys; print(sorted(set(sys.modules) - {'sitecustomize'}), sys.path)"
    assert python("-c", code).expect(0) == spawn(sys.executable, "-c", code)


def test_an_existing_sitecustomize_still_runs_and_may_import_the_sdk():
    write("site/sitecustomize.py", "import shop\nMARK = shop.Pet()")
    code = "import sitecustomize; print(sitecustomize.MARK)"
    python(
        "-c", code, env={"PYTHONPATH": f"site{':' if sys.platform != 'win32' else ';'}."}
    ).expect(0, "name=None")


def test_asking_whether_the_sdk_exists_or_reloading_it_loses_nothing():
    code = "import importlib.util; importlib.util.find_spec('shop')"
    code += "; import shop; importlib.reload(shop)"
    python("-c", f"{code}; {USE}").expect(0, "name=None")


def test_the_package_is_importable_but_hides_no_module_of_the_program():
    python("-c", f"import fixes; fixes.install(); {USE}").expect(0, "name=None")
    write("fixes.py", "OWN = 'mine'")
    python("-c", f"{USE}; import fixes; print(fixes.OWN)").expect(0, "name=None\nmine")


def test_a_package_within_another_and_plain_models_are_importable():
    write("src/app/__init__.py", "")
    write("spec.json", pets())
    config = Path("specfix.toml")
    more = 'out = "src/app/fixes"\n[packages.api]\nsource = "spec.json"\n'
    config.write_text(config.read_text() + more)
    run("regen").expect(0)
    code = f"{USE}; import api, sys; print(api.Owner(name='a').name, 'app.fixes' in sys.modules)"
    python("-c", code).expect(0, "name=None\na True")


def test_specfix_reads_the_sdk_as_published_even_under_run():
    spawn(*SPECFIX, "run", "--", *SPECFIX, "drift").expect(0, "unchanged")


def test_what_cannot_be_run_is_refused():
    spawn(*SPECFIX, "run", "no-such-program").expect(2, "no such program")
    project(write("spec.json", pets()))
    python("-c", "").expect(2, "has not been generated", "specfix regen")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('source = "spec.json"\nout = "a.b"', "cannot import a package from this path"),
        ('source = "spec.json"\nout = "a\\tb/api"', "cannot import a package from this path"),
        ('source = "spec.json"\nout = "a.b"\nclient = "kubernetes-36"', "has not been generated"),
        ('source = "python:shop"\nout = "a.b"', "has not been generated"),
    ],
)
def test_a_package_that_cannot_be_imported_or_installed_is_refused(keys, words):
    write("a.b/__init__.py", "")
    write("a\tb/api/__init__.py", "")
    write("specfix.toml", f"[packages.api]\n{keys}")
    run("run", "no-such-program").expect(2, words)


@pytest.mark.parametrize(
    ("second", "is_refused"),
    [("kubernetes", True), ("kubernetes.client", True), ("kubernetes.aio.client", False)],
)
def test_only_one_package_may_be_for_the_kubernetes_client(second, is_refused):
    first = '[packages.a]\nsource = "spec.json"\nclient = "kubernetes-36"\n'
    write("specfix.toml", f'{first}[packages.b]\nsource = "python:{second}"')
    assert ("a and b are both" in run("run", "no-such-program").expect(2).err) == is_refused


def test_an_import_that_is_tried_again_is_still_corrected():
    write("shop.py", f"import os\nos.environ['READY']\n{SHOP}")
    code = f"import os\ntry: import shop\nexcept KeyError: os.environ['READY'] = '1'\n{USE}"
    python("-c", code).expect(0, "name=None")

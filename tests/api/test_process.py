"""specfix.api as a guest in somebody else's process."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from specfix.api import apply, check, diff, regen
from tests.support import TEXT, openapi, overlay, record, run, snapshot, spawn, write

# This runs in a new process, so that it also sees what the first call and its imports do.
GUEST = """
import copy, decimal, gc, logging, os, signal, sys, threading, warnings, yaml
exec(sys.argv[1])

LIBRARIES = ("jinja2", "json", "openapi_", "regex", "requests", "urllib3", "yaml")

def attributes_of_libraries():
    attributes = {}
    for name, module in list(sys.modules.items()):
        if name.startswith(LIBRARIES):
            for key, value in list(vars(module).items()):
                attributes[name, key] = value
                if isinstance(value, type):
                    for member, inner in vars(value).items():
                        attributes[name, key, member] = inner
    return attributes

def settings():
    umask = os.umask(0o022)
    os.umask(umask)
    return {
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "umask": umask,
        "path": list(sys.path),
        "import hooks": list(sys.meta_path),
        "streams": (sys.stdout, sys.stderr, sys.stdout.errors, sys.stdout.encoding),
        "limits": (sys.getrecursionlimit(), sys.get_int_max_str_digits()),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "handlers": [signal.getsignal(number) for number in signal.valid_signals()],
        "blocked signals": signal.pthread_sigmask(signal.SIG_BLOCK, []),
        "logging": (logging.root.level, list(logging.root.handlers), logging.root.manager.disable),
        "warnings": list(warnings.filters),
        "decimals": decimal.getcontext().prec,
        "threads": threading.active_count(),
        "yaml": copy.deepcopy((yaml.SafeLoader.yaml_implicit_resolvers, yaml.safe_dump(["on"]))),
        "yaml's tables": (
            dict(yaml.SafeLoader.yaml_constructors), dict(yaml.SafeDumper.yaml_representers)
        ),
    }

def note_processes(event, arguments):
    if event in ("os.fork", "os.forkpty", "os.posix_spawn", "subprocess.Popen"):
        print("started a process:", event)

warnings.simplefilter("error")
sys.addaudithook(note_processes)
settings_before = settings()
attributes_before = attributes_of_libraries()

from specfix.api import SpecfixError, apply, check, diff, regen

assert regen().ok
assert regen(spec="large.json", out="large", api=True).problems
assert diff("large.json", "large.json", used_by="app.py").ok
assert not check("reply.json", spec="openapi.json", schema="Pet", strict=True, suggest="a.yaml").ok
assert apply("openapi.json", "overlays", "astray.json", output="out.yaml")
try:
    regen("absent.toml")
except SpecfixError:
    pass

for name, value in settings().items():
    if value != settings_before[name]:
        print("changed:", name)
for name, value in attributes_of_libraries().items():
    if attributes_before.get(name, value) is not value:
        print("replaced:", name)
"""


def large_spec():
    """A spec that is large enough for the command line to fork, and has a fault to warn of."""
    schemas = {f"Thing{number}": record(a=TEXT) for number in range(260)}
    schemas["Faulty"] = record(a={"$ref": "#/nowhere"})
    operation = {"get": {"responses": {"204": {"description": "Done."}}}}
    return openapi(schemas, paths={f"/things{number}": operation for number in range(260)})


@pytest.mark.parametrize(
    "earlier",
    ["import specfix.api", "import jinja2, jsonpath_rfc9535, openapi_spec_validator, regex"],
)
def test_it_prints_nothing_starts_no_process_and_changes_no_setting(earlier):
    write("large.json", large_spec())
    write("astray.json", overlay({"target": "$.nowhere", "remove": True}))
    # Python warns of this escape when it parses the program.
    write("app.py", r'print("\d")')
    done = spawn(sys.executable, "-c", GUEST, earlier).expect(0)
    assert done.out + done.err == ""


def call_each():
    return [
        regen(check=True),
        diff("openapi.json", "newer.json"),
        check("reply.json", spec="openapi.json", schema="Pet", strict=True),
        apply("openapi.json", "overlays"),
    ]


def test_calls_give_the_same_result_again_and_in_threads_at_once():
    expected = call_each()
    assert call_each() == expected
    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(call_each) for _ in range(3)]
    assert [future.result() for future in futures] == [expected] * 3


def test_threads_that_write_one_project_take_turns():
    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(regen) for _ in range(3)]
    wrote_files = [bool(future.result().outputs[0].files) for future in futures]
    assert sorted(wrote_files) == [False, False, True]
    run("regen", "--check").expect(0)


def test_a_later_call_sees_the_files_as_they_are_then():
    assert regen().ok
    assert diff("openapi.json", "newer.json").bump == "major"

    shutil.copy("newer.json", "openapi.json")
    assert not regen(check=True).ok
    assert diff("openapi.json", "newer.json").bump == "none"


def test_a_config_in_another_folder_has_its_own_paths(tmp_path_factory, monkeypatch):
    home = Path.cwd()
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    config = home / "specfix.toml"
    assert regen(config).ok
    assert check(home / "reply.json", schema="Pet", config=config).ok
    assert diff(config=config).changes[0].python == "Pet.tag"
    assert snapshot() == {}

    monkeypatch.chdir(home)
    run("regen", "--check").expect(0)

"""The config's rules, the globs in it, and what `init` writes there."""

import glob
import tomllib
from pathlib import Path

import pytest

from specfix.project.config import find_config, load_config
from specfix.project.overlays import overlay_files
from tests.support import TEXT, openapi, pets, project, record, run, write

PACKAGE = '[packages.api]\nsource = "spec.json"\n'
SDK = '[packages.api]\nsource = "python:shop.models"\n'
ACCEPT = PACKAGE + "[[packages.api.accept]]\n"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "No package is configured"),
        ("packages = 1", ":1: `packages` has the wrong type. Make it a table."),
        ("[packages]\napi = 1", ":2: `api` must be a table. Write [packages.api]."),
        ("[packages.api]\nstyle = 'plain'", ":1: `source` is missing"),
        ("[packages.api]\nsource = []", "`source` is missing"),
        ("[packages.api]\nsource = 1", "Make it text in quotes, or a list."),
        (f"[packages.api]\nsource = {['a'] * 101}", "over the limit of 100"),
        ("[packages.api]\nsource = 'ftp://host/spec'", "specfix reads files, http"),
        ("[packages.class]\nsource = 'a'", "'class' cannot be the name"),
        ("[packages.a-b]\nsource = 'a'", "'a-b' cannot be the name"),
        ("[packages.'größe']\nsource = 'a'", "cannot be the name"),
        (PACKAGE + "api = 'yes'", ":3: `api` has the wrong type. Make it true or false."),
        (PACKAGE + 'out = "a\\u0000"', "`out` has the wrong type"),
        (PACKAGE + "patched-spec = ' '", "`patched-spec` is empty"),
        (PACKAGE + "overlays = [1]", "`overlays` must hold only text"),
        (PACKAGE + "include = [1]", "`include` must hold only text"),
        (PACKAGE + 'allow-refs = ["\\u0000"]', "`allow-refs` must hold only text"),
        (PACKAGE + "# style = 1\nstyle = 1", ":4: `style` has the wrong type"),
        (PACKAGE + "[packages.b]\nsource = 'a'\nout = 1\n", ":5: `out`"),
        (PACKAGE + "style = 'plain'\nclient = 'kubernetes-25'", ":4: There is no client"),
        (PACKAGE + "include = [\n'a',\n\n", ":4: Invalid TOML"),
        (PACKAGE + "overlays = ['builtin:kubernete']", "Did you mean 'builtin:kubernetes'?"),
        (PACKAGE + "overlays = ['none-*.yaml']", "No overlay matches"),
        (PACKAGE + "templates = '.'", "no folder with a template"),
        (ACCEPT + "id = 'a'", "`reason` is missing"),
        (ACCEPT + "reason = 'a'", "`id` is missing"),
        (ACCEPT + "id = 'a'\nreason = 'b'\nold-names = false", "Unknown key 'old-names'"),
        (SDK + "style = 'plain'", "`style` does not go with"),
        (SDK + "client = 'kubernetes-36'", "`client` does not go with"),
        (SDK + "include = ['a']", "`include` does not go with"),
        (SDK + "api = true", "`api` does not go with"),
        (SDK + "names = {a = 'A'}", "`names` does not go with"),
        (SDK + "out = 'src/shop'", "would hide the SDK"),
        ("[packages.api]\nsource = ['spec.json', 'python:shop']", "does not go with others"),
    ],
)
def test_a_fault_in_the_config(config, message):
    write("spec.json", pets())
    write("specfix.toml", config.encode())
    run("regen").expect(2, message)


def test_every_fault_is_reported_at_once():
    project(extra="style = 1\nstlye = 2\nout = ''")
    assert len(run("regen").expect(2).err.splitlines()) == 3


def test_paths_are_relative_to_the_config_and_names_are_not(tmp_path):
    settings = """
        [packages.a]
        source = ["spec.json", "https://example.invalid/1", "crds", "https://example.invalid/2"]
        python = "python3"
        token-env = "TOKEN"
        client-cert = 'keys\\me.pem'
        allow-refs = ["shared", "https://example.invalid/"]
        accept = [{id = "i", reason = "r", schema = "s", property = "p", operation = "o"}]
        [packages.b]
        source = "python:shop"
        python = 'venv\\python'
        accept = [{id = "i", reason = "r"}]
    """
    first, second = load_config(write("sub/specfix.toml", settings)).packages.values()
    root = tmp_path / "sub"
    assert (first.python, second.python) == ("python3", str(root / "venv/python"))
    assert (first.access.token_env, first.access.client_cert) == ("TOKEN", root / "keys/me.pem")
    assert first.access.allowed_refs == ((root / "shared").as_uri(), "https://example.invalid/")
    assert [part.name for part in first.parts if part.is_pinned] == ["a", "a.2"]
    assert first.accepted[0][1:] == ("i", "r", "s", "p", "o")
    assert second.accepted[0][1:] == ("i", "r", "*", "*", "*")


def test_the_nearest_config_counts_and_specfix_toml_comes_first(tmp_path):
    outer = write(tmp_path / "specfix.toml", PACKAGE)
    write(tmp_path / "pyproject.toml", "[tool.specfix.packages.a]")
    inner = write(tmp_path / "a/pyproject.toml", "# [tool.specfix]\n[tool.specfixer]")
    assert find_config(inner.parent) == outer
    write(inner, "[tool.specfix.packages.a]".encode("utf-16"))
    assert find_config(inner.parent) == inner


@pytest.mark.parametrize(
    "pattern",
    ["*.yaml", "*/*.yaml", "**/*.yaml", "d/**", "**/e/?.yaml", ".*", "[ab].*", "d/**/c.yaml"],
)
def test_a_glob_matches_the_files_that_pythons_own_does(pattern):
    for name in ("b", "a", ".h", "d/c", "d/.h", "d/e/c", "d/e/long", ".f/g", "g.yaml/i"):
        write(f"{name}.yaml", "")
    matches = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    expected = sorted(path.as_posix() for path in matches if path.is_file())
    assert [file.name for file in overlay_files([pattern], Path.cwd())] == expected


def test_overlays_keep_their_order_and_each_comes_once():
    for name in ("all/b.yaml", "all/a.yaml", "[x].yaml"):
        write(name, "")
    files = overlay_files(["all/b.yaml", "[x].yaml", "all"], Path.cwd())
    assert [file.name for file in files] == ["all/b.yaml", "[x].yaml", "all/a.yaml"]


OWN = {"overlays": ["overlays"]}
BUILTIN = {"overlays": ["builtin:kubernetes", "overlays"]}


@pytest.mark.parametrize(
    ("arguments", "name", "settings"),
    [
        ("https://example.invalid/v1/Shop-v2.json?x=y.z", "shop", OWN),
        ("swagger.json", "models", OWN),
        ("json.yaml", "models", OWN),
        ("v2.yaml", "models", OWN),
        ("3scale.yaml", "models", OWN),
        ("api.yaml --api --style=pydantic", "api", OWN | {"api": True, "style": "pydantic"}),
        ("batch.json", "batch", BUILTIN),
        ("cluster:", "k8s", BUILTIN),
        ("absent.json --client=kubernetes-36", "k8s", BUILTIN | {"client": "kubernetes-36"}),
        ("crds --client=kubernetes-36", "k8s", OWN | {"client": "kubernetes-36"}),
        ("python:shop.models --python=py", "shop_fixes", OWN | {"python": "py"}),
        ("python:kubernetes_asyncio.client", "k8s", BUILTIN),
        ("shop.json --token-env=KEY --ca=a/b", "shop", OWN | {"token-env": "KEY", "ca": "a/b"}),
    ],
)
def test_what_init_writes(arguments, name, settings):
    write("batch.json", openapi({"io.k8s.api.batch.v1.Job": record(a=TEXT)}))
    Path("crds").mkdir()
    source, *options = arguments.split()
    run("init", source, *options).expect(0)
    config = tomllib.loads(Path("specfix.toml").read_text("utf-8"))
    assert config == {"packages": {name: {"source": source, **settings}}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-", "stdin"),
        ("spec.json --name=my-api", "cannot be the name"),
        ("spec.json --token-env=ghp_abc123", "may be the token itself"),
    ],
)
def test_what_init_refuses(arguments, message):
    run("init", *arguments.split()).expect(2, message)
    assert not Path("specfix.toml").exists()


def test_init_leaves_a_project_that_pyproject_configures():
    write("pyproject.toml", "[project]")
    run("init", "spec.json").expect(0)
    Path("specfix.toml").unlink()
    write("pyproject.toml", "[tool.specfix]")
    run("init", "spec.json").expect(2, "pyproject.toml: This project is configured already")

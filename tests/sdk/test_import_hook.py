"""The import hook that a package gets: what it reports, and what it provides."""

import importlib
import importlib.util
import sys
from pathlib import Path

import pytest

import specfix.runtime
from tests.support import write


def load_hook():
    """Return a copy of the module, as each generated package has its own."""
    path = Path(specfix.runtime.__file__).with_name("import_hook.py")
    spec = importlib.util.spec_from_file_location("own_hook", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def hook(in_an_empty_folder, monkeypatch):
    write("hooked_shop.py", "import hooked_toys\nNAME = 'shop'")
    write("hooked_toys.py", "")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    yield load_hook()
    sys.modules.pop("hooked_shop", None)
    sys.modules.pop("hooked_toys", None)


def test_a_watched_module_is_reported_each_time_that_it_has_run(hook):
    reports = []
    hook.watch(["hooked_shop"], lambda module, names: reports.append((module.NAME, names)))
    assert importlib.util.find_spec("hooked_shop").loader.get_source("hooked_shop")
    assert reports == []

    shop = importlib.import_module("hooked_shop")
    importlib.reload(shop)
    assert reports == [("shop", ["hooked_toys", "hooked_shop"]), ("shop", ["hooked_shop"])]
    assert shop.__loader__ is shop.__spec__.loader
    assert type(shop.__loader__).__name__ == "SourceFileLoader"


def test_actions_run_in_order_also_with_the_hook_of_another_package(hook):
    calls = []
    finders = len(sys.meta_path)
    hook.after_import("hooked_shop", lambda module: calls.append("first"))
    hook.after_import("hooked_shop", lambda module: calls.append("second"))
    load_hook().after_import("hooked_shop", lambda module: calls.append("third"))
    assert len(sys.meta_path) == finders + 2

    importlib.import_module("hooked_shop")
    hook.after_import("hooked_shop", lambda module: calls.append("at once"))
    assert calls == ["first", "second", "third", "at once"]


def test_a_watched_module_that_does_not_exist_fails_as_usual(hook):
    hook.after_import("hooked_absent", print)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("hooked_absent")


def test_the_latest_provider_takes_the_place_of_a_file(hook):
    names = []
    hook.after_import("hooked_toys", lambda module: names.append(module.NAME))
    hook.provide({"hooked_toys"}.__contains__, lambda module: setattr(module, "NAME", "old"))
    hook.provide({"hooked_toys"}.__contains__, lambda module: setattr(module, "NAME", "new"))

    assert importlib.import_module("hooked_shop").NAME == "shop"
    assert names == ["new"]
    assert hook.find_original("hooked_toys", None).origin.endswith("hooked_toys.py")

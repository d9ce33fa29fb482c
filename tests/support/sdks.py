"""Projects whose source is a published SDK."""

import json
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support import REPO, SPECFIX, overlay, read, run, spawn, tool, write

SDKS = {
    "kratos": ("ory_kratos_client", "sdks"),
    "influx": ("influxdb_client", "sdks"),
    "glean": ("glean.api_client", "sdks"),
    "asyncio": ("kubernetes_asyncio.client", "sdks"),
    "36": ("kubernetes.client", "client-36.0.3"),
    "37": ("kubernetes.client", "client-37.0.2"),
    "aio-36": ("kubernetes.aio.client", "client-36.0.3"),
    "aio-37": ("kubernetes.aio.client", "client-37.0.2"),
}
PROGRAMS = REPO / "tests/programs"


class SdkProject:
    """In the current folder, with the package `fixes`. Each SDK is read once for all tests."""

    def __init__(self, name, cache, monkeypatch):
        self.name, self.monkeypatch = name, monkeypatch
        self.module, folder = SDKS[name]
        self.folder = tool(folder)
        self.use(self.folder)
        if not (cache / "specfix.lock").exists():
            shutil.rmtree(cache, ignore_errors=True)
            cache.mkdir()
            with chdir(cache):
                source = f"python:{self.module}"
                run("init", source, "--name=fixes", "--python", sys.executable).expect(0)
                run("fetch").expect(0)
        shutil.copytree(cache, ".", dirs_exist_ok=True)

    def use(self, *folders):
        """Where programs, and specfix's reader, find the SDK from now on."""
        # The programs import webserver.py, which lies beside this file.
        path = os.pathsep.join(map(str, (*folders, Path(__file__).parent)))
        self.monkeypatch.setenv("PYTHONPATH", path)

    @property
    def schemas(self):
        return read("upstream/fixes.json")["components"]["schemas"]

    def stock(self, *arguments, **options):
        return spawn(sys.executable, *arguments, **options)

    def corrected(self, *arguments, **options):
        return spawn(*SPECFIX, "run", "--", sys.executable, *arguments, **options)

    def importable(self, *arguments, python=sys.executable, first=()):
        """Runs a program that calls install() itself."""
        path = os.pathsep.join(map(str, (*first, "generated", os.environ["PYTHONPATH"])))
        return spawn(python, *arguments, env={"PYTHONPATH": path})

    def upgraded(self, file, *replacements):
        """A later release of the SDK: a copy, with one file edited or, for no edit, deleted."""
        top = self.module.partition(".")[0]
        copy = Path("upgraded").resolve()
        if not copy.exists():
            shutil.copytree(self.folder / top, copy / top, ignore=shutil.ignore_patterns("*.pyc"))
        path = copy / top / file
        text = path.read_text()
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text) if replacements else path.unlink()
        self.use(copy, self.folder)


def sdks(*names):
    return pytest.mark.parametrize("sdk", names, indirect=True)


def at(name):
    schema, _, key = name.partition(".")
    return f"$.components.schemas.{schema}" + (f".properties['{key}']" if key else "")


def update(name, **keywords):
    return {"target": at(name), "description": "The server does this.", "update": keywords}


def drop(name, *keywords):
    target = f"{at(name)}[{', '.join(map(json.dumps, keywords))}]"
    return {"target": target, "description": "The server ignores this.", "remove": True}


def optional(name):
    schema, _, key = name.partition(".")
    target = f"{at(schema)}.required[?@ == '{key}']"
    return {"target": target, "description": "The server may omit it.", "remove": True}


def correct(*actions):
    write("overlays/by-hand.json", overlay(*actions))
    return run("regen")


def replace(name, schema):
    """Return the actions that give a property another schema."""
    owner, _, key = name.partition(".")
    removal = {"target": at(name), "description": "The server differs.", "remove": True}
    return [removal, update(owner, properties={key: schema})]


def start(module):
    """Start a project, with the package `fixes`, for an SDK in the current folder."""
    run("init", f"python:{module}", "--name=fixes", "--python", sys.executable).expect(0)


def with_fixes(code):
    """Run some code in a new Python that has installed the corrections."""
    program = f"import fixes; fixes.install()\n{code}"
    return spawn(sys.executable, "-c", program, env={"PYTHONPATH": "generated"})


PYDANTIC_HEADER = """
import enum
from datetime import date, datetime
from typing import *
from uuid import UUID
from pydantic import *

class Toy(BaseModel):
    name: str
class Size(str, enum.Enum):
    small = "small"
"""


def write_models(declarations, more=""):
    """Write shop.py, with a model for each name. Its one field, `v`, is declared as given."""
    classes = [f"class {name}(BaseModel):\n    v: {text}" for name, text in declarations.items()]
    write("shop.py", "\n".join([PYDANTIC_HEADER, more, *classes]))


def setter_class(name, type_string, condition="False", message=""):
    """Return the source of a class with `attribute_map`, whose one property is `v`."""
    return f"""
class {name}(object):
    openapi_types = {{"v": {type_string!r}}}
    attribute_map = {{"v": "v"}}

    def __init__(self, v=None):
        self.v = v

    @property
    def v(self):
        return self._v

    @v.setter
    def v(self, v):
        if {condition}:
            raise ValueError({"Invalid value for `v`, " + message!r})
        self._v = v
"""

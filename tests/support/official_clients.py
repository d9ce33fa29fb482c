"""The official Kubernetes clients, with packages generated for them."""

import os
import shutil
import sys
import uuid
from textwrap import dedent

import pytest

from tests.support import REPO, client_folder, run, spawn

PROGRAMS = REPO / "tests/programs"
CLIENTS = {
    "26.1.0": ("served-1.25.3.json", "1.25.3"),
    "35.0.0": ("swagger-1.35.json", "1.34.3"),
    "36.0.3": ("swagger-1.36.json", "1.34.3"),
    "37.0.2": ("swagger-1.36.json", "1.34.3"),
}
BUILTIN = ("--overlay", "builtin:kubernetes")


def python_with(folders, *arguments, env=None):
    """Runs Python with these folders on its path."""
    path = os.pathsep.join(map(str, folders))
    return spawn(sys.executable, *arguments, env={"PYTHONPATH": path, **(env or {})})


class Client:
    """One version of the client, and a folder for the packages that are generated for it."""

    def __init__(self, version, corpus, folder):
        self.version = version
        self.corpus = corpus
        self.folder = folder
        self.installed = client_folder(version)
        self.spec = corpus / "kubernetes" / CLIENTS[version][0]
        self.family = ("--client", f"kubernetes-{version[:2]}")

    def generate(self, out, *options):
        if not (self.folder / out / "py.typed").exists():
            run(
                "regen", "--spec", self.spec, *self.family, "--out", self.folder / out, *options
            ).expect(0)
        return out

    def python(self, *arguments, first=(), server=None):
        access = {}
        if server:
            access = {"SERVER": server.url, "TOKEN": server.token, "CA": server.ca}
        return python_with([*first, self.installed, self.folder], *arguments, env=access)

    def with_replaced_folder(self, name="replaced", *options):
        copy = self.folder / name
        if not copy.exists():
            shutil.copytree(self.installed / "kubernetes", copy / "kubernetes")
            shutil.rmtree(copy / "kubernetes/client/models")
            self.generate(f"{name}/kubernetes/client/models", *BUILTIN, *options)
        return [copy]


def clients(*majors):
    versions = [version for version in CLIENTS if int(version[:2]) in majors]
    return pytest.mark.parametrize("client", versions, indirect=True)


START = """
import k8s
{}
from kubernetes import client, config
config.load_kube_config()
NAME = {!r}
def raises(kind, words, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"No error with {{words!r}}")
"""


def program(client, text, installs=False, first=()):
    """Runs with the package `k8s`, and a NAME that no other test has."""
    start = START.format("k8s.install()" if installs else "", f"t{uuid.uuid4().hex}")
    return client.python("-c", start + dedent(text), first=first).expect(0)

import json
import os
import sys
import uuid
from contextlib import ExitStack
from importlib import import_module

import apiserver
import pytest
from hypothesis import HealthCheck, settings

from tests.support import CORPUS, openapi, overlay, run, tool, write
from tests.support.apis import Api
from tests.support.clusters import kubeconfig
from tests.support.official_clients import CLIENTS, Client
from tests.support.sdks import SdkProject
from tests.support.webserver import WebServer

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--every-field", action="store_true", help="Not only a sample of an SDK's.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_WORKSPACE", "NO_COLOR", "SPECFIX_TIMEOUT", "SPECFIX_DEBUG"):
        monkeypatch.delenv(name, raising=False)
    # No test may reach the cluster of whoever runs it.
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("The corpus is absent. Name its folder in SPECFIX_CORPUS.")
    return CORPUS


@pytest.fixture(scope="session")
def cluster():
    """Gives a running API server of a version. Tests share it, so each uses names of its own."""
    with ExitStack() as stack:
        running = {}

        def server(version):
            if apiserver.find_binaries(version) is None:
                pytest.skip(f"kube-apiserver {version} is absent. Run scripts/install-tools.")
            if version not in running:
                running[version] = stack.enter_context(apiserver.running(version))
            return running[version]

        yield server


@pytest.fixture
def use_kubeconfig(monkeypatch):
    """Writes a kubeconfig for a server, and makes it the one that kubectl and programs find."""
    monkeypatch.setenv("PATH", f"{tool('kubectl/bin')}{os.pathsep}{os.environ['PATH']}")
    return lambda *arguments, **options: monkeypatch.setenv(
        "KUBECONFIG", str(kubeconfig(*arguments, **options))
    )


@pytest.fixture
def client(request, corpus, tmp_path_factory):
    return Client(request.param, corpus, tmp_path_factory.getbasetemp() / request.param)


@pytest.fixture
def server(client, cluster, use_kubeconfig):
    """The API server for `client`, with a kubeconfig that leads to it."""
    running = cluster(CLIENTS[client.version][1])
    use_kubeconfig(running)
    return running


@pytest.fixture
def sdk(request, tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.getbasetemp() / f"sdk-{request.param}"
    return SdkProject(request.param, cache, monkeypatch)


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Generates a package from a spec file and imports it. Equal calls share one package."""
    folder = tmp_path_factory.mktemp("packages")
    sys.path.insert(0, str(folder))
    built = {}

    def package(spec, *options):
        key = tuple(map(str, (spec, *options)))
        if key not in built:
            name = f"p{uuid.uuid4().hex}"
            run("regen", "--spec", spec, "--out", folder / name, *options).expect(0)
            sys.path_importer_cache.pop(str(folder), None)
            built[key] = import_module(name)
        return built[key]

    return package


@pytest.fixture(params=["plain", "pydantic"])
def style(request):
    return request.param


@pytest.fixture
def models(build, style, tmp_path_factory):
    """A package from inline schemas, once in each style."""

    def package(schemas, *actions, version="3.0.3"):
        text = json.dumps([openapi(schemas, version), actions])
        folder = tmp_path_factory.getbasetemp() / uuid.uuid5(uuid.NAMESPACE_URL, text).hex
        spec = write(folder / "spec.json", openapi(schemas, version))
        options = ["--overlay", write(folder / "fix.json", overlay(*actions))] if actions else []
        return build(spec, "--style", style, *options)

    return package


@pytest.fixture(params=["sync-plain", "async-pydantic"])
def api_of(request, build, tmp_path_factory):
    """Generates a client for a spec. Each test meets both clients, and both styles."""
    mode, style = request.param.split("-")
    with ExitStack() as stack:

        def api(spec, *options):
            if isinstance(spec, dict):
                name = uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(spec)).hex
                spec = write(tmp_path_factory.getbasetemp() / f"{name}.json", spec)
            made = Api(build(spec, "--api", "--style", style, *options), mode == "async")
            stack.callback(made.close)
            return made

        yield api

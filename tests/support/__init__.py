"""Running specfix, and writing its inputs."""

import gc
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import apiserver
import pytest

from specfix.cli import main
from specfix.files import read_document

REPO = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("SPECFIX_CORPUS") or REPO.parent / "shared" / "corpus")
SPECFIX = [sys.executable, "-m", "specfix"]
TEXT = {"type": "string"}
INTEGER = {"type": "integer"}
RULE = "io.k8s.api.batch.v1.PodFailurePolicyRule"


@dataclass
class Finished:
    status: int
    out: str
    err: str

    def expect(self, status, *fragments):
        said = self.out + self.err
        assert self.status == status, said
        assert "Traceback" not in self.err and "internal error" not in self.err, said
        for fragment in fragments:
            assert fragment in said, said
        return self

    def rows(self, name, *keys):
        rows = json.loads(self.out)[name]
        if not keys:
            return rows
        return [tuple(row[key] for key in keys) if keys[1:] else row[keys[0]] for row in rows]


def run(*arguments, stdin=b""):
    """The real command line, within this process."""
    out, err = io.StringIO(), io.StringIO()
    saved = sys.argv, sys.stdin
    sys.argv = ["specfix", *map(str, arguments)]
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    try:
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
    finally:
        sys.argv, sys.stdin = saved
        gc.unfreeze()
        gc.enable()
    return Finished(stop.value.code or 0, out.getvalue(), err.getvalue())


def spawn(*command, env=None, **options):
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, encoding="utf-8", **options
    )
    return Finished(done.returncode, done.stdout, done.stderr)


def capped(*arguments, program=SPECFIX):
    """A run with 1.5 GiB of memory and 60 s of processor time."""
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces these caps.")
    caps = 'ulimit -v 1500000; ulimit -t 60; exec "$@"'
    return spawn("sh", "-c", caps, "sh", *program, *arguments)


def seeds(count):
    """A property test's seeds. The quick part runs the first quarter of them."""
    quick = range(count // 4)
    return [*quick, *(pytest.param(n, marks=pytest.mark.slow) for n in range(len(quick), count))]


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    return spawn("git", *identity, "-c", "commit.gpgsign=false", *arguments).expect(0).out


def commit_all():
    if not Path(".git").exists():
        git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--message", "Save")


def tool(name):
    """A file or a folder of what scripts/install-tools installs."""
    path = apiserver.TOOLS / name
    if not path.exists():
        pytest.skip(f"{name} is absent. Run scripts/install-tools.")
    return path


def client_folder(version):
    return tool(f"client-{version}")


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, bytes):
        is_text = isinstance(content, str)
        content = (
            dedent(content).lstrip("\n") if is_text else json.dumps(content, indent=1)
        ).encode()
    path.write_bytes(content)
    return path


def read(path):
    return read_document(Path(path)).data


def snapshot(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in files
        if not {".git", "__pycache__"} & set(path.parts)
    }


def record(*required, **properties):
    return {"type": "object", "properties": properties} | (
        {"required": list(required)} if required else {}
    )


def array(item):
    return {"type": "array", "items": item}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def as_json(schema):
    return {"content": {"application/json": {"schema": schema}}}


def openapi(schemas, version="3.0.3", **more):
    """References are written as OpenAPI 3's, and respelt for Swagger."""
    common = {"info": {"title": "Test", "version": "1"}, "paths": {}, **more}
    if version != "2.0":
        return {"openapi": version, **common, "components": {"schemas": schemas}}
    text = json.dumps({"swagger": version, **common, "definitions": schemas})
    return json.loads(text.replace("#/components/schemas/", "#/definitions/"))


def overlay(*actions):
    return {"overlay": "1.1.0", "info": {"title": "Test", "version": "1"}, "actions": list(actions)}


def make_optional(schema, name, **more):
    target = f"$.definitions['{schema}'].required[?@ == '{name}']"
    return {"target": target, "description": "The server may omit it.", "remove": True, **more}


def pets(**more):
    schemas = {
        "Pet": record("name", "tag", name=TEXT, tag=TEXT, age=INTEGER, owner=ref("Owner")),
        "Owner": record(name=TEXT),
    }
    return openapi(schemas | more, "2.0")


def project(source="spec.json", extra=""):
    """A configured project in the current folder, with a folder for overlays."""
    write("overlays/.gitkeep", "")
    write("specfix.toml", f'[packages.api]\nsource = "{source}"\noverlays = ["overlays"]\n{extra}')


def diff(old, new, *options):
    return run("diff", write("old.json", old), write("new.json", new), "--format=json", *options)


def holding(schema):
    return openapi({"Thing": record(a=schema), "Cat": record(x=TEXT), "Dog": record(y=TEXT)})


def read_back(model, data):
    instance = model.from_wire(data)
    assert json.dumps(instance.to_wire(), sort_keys=True) == json.dumps(data, sort_keys=True)
    return instance

"""What must hold for any bytes. A SpecfixError is a fine answer; any other exception is a bug."""

import ast
import base64
import gc
import gzip
import inspect
import itertools
import json
import re
import sys
import tempfile
import traceback
import uuid
import warnings
from contextlib import chdir, contextmanager, suppress
from importlib import import_module
from pathlib import Path

import httpx2

from specfix.codegen.plan import plan_package
from specfix.codegen.render import render_classes, render_package
from specfix.codegen.render_api import render_api
from specfix.codegen.target import Target
from specfix.codegen.templating import Templates
from specfix.diff.compare import compare_specs
from specfix.document import dump, parse, same
from specfix.errors import SpecfixError
from specfix.overlay import apply_actions, parse_overlay
from specfix.pipeline.validation import find_faults
from specfix.spec import Spec
from tests.support import TEXT, openapi, record, ref, run, write

DOCUMENTS = [
    b'{"swagger": 2.0, "a": [1, 2.5e3, "\\u00e9", null],\n "b": {"c": true}}\n{"d": []}',
    b"---\nopenapi: 3.0\na: &x {k: [1, on]}\nb:\n  <<: *x\n  ? c\n  : |\n    text\n---\n- 1\n",
]
NAMES = (
    "A",
    "B",
    "a",
    "",
    "class",
    "str",
    "x.v1.A",
    "é",
    "1",
    '"""\nran()\n"""',
    "\\",
    "'+ran()+'",
    "\ud800",
)
TYPES = ("object", "array", "string", "integer", "number", "boolean", "null", "file")
KEYWORDS = (
    *(
        "type",
        "type",
        "properties",
        "properties",
        "$ref",
        "$ref",
        "items",
        "required",
        "enum",
        "const",
    ),
    *("allOf", "oneOf", "anyOf", "additionalProperties", "nullable", "discriminator", "format"),
    *("description", "title", "default", "readOnly", "minimum", "x-kubernetes-int-or-string"),
    *("patternProperties", "prefixItems"),
)
SEGMENTS = (
    ".a",
    ".A",
    ".*",
    "..*",
    "[0]",
    "[-1]",
    "[0,0]",
    "[::-1]",
    "[?@]",
    ".required",
    ".enum",
    "[?@ == 'a']",
    "..a",
    ".x-y",
    "[",
)
ALLOWED_CALLS = {"Field", "_Field", "Tagged", "Hinted", "locals", "self._fill"}
ALLOWED_CALLS |= {"Again", "ByPosition", "OrAnything", "self._call", "Service", "Scheme"}
ALLOWED_CALLS |= {"Operation", "Parameter", "Body", "Response"}
MEDIA_TYPES = ("application/json", "*/*", "multipart/form-data", "text/event-stream", "text/plain")
_RUNS = itertools.count()


class Choices:
    """Turns bytes into values, so that a small change in them is a small change in the value."""

    def __init__(self, data):
        self._bytes = iter(data)

    def one_of(self, options):
        return options[next(self._bytes, 0) % len(options)]

    def some(self, make, most=3):
        return [make() for _ in range(self.one_of(range(most + 1)))]

    def text(self):
        free = bytes(self.some(lambda: self.one_of(range(256)), 6)).decode(errors="replace")
        return self.one_of((*NAMES, free))

    def value(self, depth=0):
        kind = self.one_of("sldd" if depth < 3 else "s")
        if kind == "l":
            return self.some(lambda: self.value(depth + 1))
        if kind == "d":
            keys = self.some(lambda: self.one_of(("a", "A", "required", "enum", "definitions")))
            return {key: self.value(depth + 1) for key in keys}
        return self.one_of((None, True, 0, 1.5, "a", self.text()))

    def schema(self, depth=0):
        def inner():
            return self.schema(depth + 1)

        makers = {
            "type": lambda: self.one_of((*TYPES, list(TYPES[self.one_of(range(7)) :][:2]))),
            "properties": lambda: {self.text(): inner() for _ in range(self.one_of((1, 2, 3)))},
            "$ref": lambda: (
                f"#/components/schemas/{self.one_of(('A', 'B', 'a', 'A/properties/a'))}"
            ),
            "required": lambda: self.some(self.text),
            "enum": lambda: self.some(self.value),
            "format": lambda: self.one_of(
                ("date", "date-time", "int-or-string", "binary", "uuid", "decimal")
            ),
            "discriminator": lambda: {
                "propertyName": self.text(),
                "mapping": {self.text(): self.text()},
            },
            **dict.fromkeys(("description", "title"), self.text),
            **dict.fromkeys(("items", "additionalProperties"), inner),
            "patternProperties": lambda: {self.text(): inner()},
            **dict.fromkeys(("allOf", "oneOf", "anyOf", "prefixItems"), lambda: self.some(inner)),
        }
        keys = self.some(lambda: self.one_of(KEYWORDS), 4 if depth < 4 else 0)
        return {
            key: self.one_of([makers.get(key, self.value)] * 9 + [self.value])() for key in keys
        }

    def maybe(self, value):
        """Mostly the value, and sometimes any other."""
        return self.value() if self.one_of(range(8)) == 7 else value

    def content(self):
        entry = {"schema": self.schema(1), "encoding": {"a": self.maybe({"style": self.text()})}}
        return self.maybe(
            {"content": {self.one_of((*MEDIA_TYPES, self.text())): self.maybe(entry)}}
        )

    def operation(self):
        def parameter():
            place = self.one_of(("path", "query", "header", "cookie", "body", "formData"))
            how = self.content() if self.one_of(range(4)) == 3 else {"schema": self.schema(2)}
            named = {"name": self.text(), "in": place, "style": self.maybe("form")}
            return self.maybe(named | (how if isinstance(how, dict) else {}))

        parts = {
            "operationId": self.text(),
            "tags": self.some(self.text, 2),
            "parameters": self.some(parameter),
            "requestBody": self.content(),
            "responses": {self.one_of(("200", "2XX", "default", self.text())): self.content()},
            "security": [{"a": []}],
            "callbacks": self.value(),
        }
        return {key: self.maybe(each) for key, each in parts.items() if self.one_of(range(4))}

    def recording(self):
        """A HAR file or a cassette."""

        def body():
            text = self.one_of([json.dumps(self.value())] * 6 + [self.text(), ""])
            packed = base64.b64encode(gzip.compress(text.encode(errors="replace"))).decode()
            return self.one_of([(text, None)] * 3 + [(packed, "base64"), (text, "base64")])

        def message():
            (text, encoding), media_type = body(), self.one_of(MEDIA_TYPES[:1] * 9 + MEDIA_TYPES)
            headers = {"Content-Type": media_type} | (
                {"Content-Encoding": "gzip"} if encoding else {}
            )
            if not is_har:
                content = {"base64_string" if encoding else "string": self.maybe(text)}
                return {"headers": self.maybe(headers), "body": self.maybe(content)}
            content = self.maybe({"text": text, "encoding": encoding, "size": self.maybe(-1)})
            listed = [{"name": name, "value": self.maybe(each)} for name, each in headers.items()]
            return {"headers": self.maybe(listed), "content": content, "postData": content}

        def exchange():
            url = self.one_of(("http://h", "http://h/v1", "http://[", "")) + self.one_of(
                ("/a", "/a", "/a/1", f"/{self.text()}")
            )
            request = {"method": self.one_of(("GET", "POST", "x")), "url": url, "uri": url}
            status = self.maybe(self.one_of((200, 200, 201, 404, 0)))
            return {"request": request | message(), "response": {"status": status} | message()}

        is_har = self.one_of((True, False))
        exchanges = [exchange(), *self.some(exchange)]
        return {"log": {"entries": exchanges}} if is_har else {"interactions": exchanges}

    def spec(self):
        key = {"type": "apiKey", "in": "query", "name": self.text()}
        schemas = {name: self.schema() for name in (*NAMES[:3], self.text())}
        path = self.one_of(("/a", "/{a}/{A}", "/{", "a?{a}", self.text()))
        paths = {path: {"get": self.operation(), "post": self.operation()}}
        return {
            "openapi": self.one_of(("3.0.0", "3.1.0")),
            "paths": paths,
            "components": {"schemas": schemas, "securitySchemes": {"a": self.maybe(key)}},
            "servers": self.maybe([{"url": self.text(), "variables": self.value()}]),
            "tags": self.value(),
        }


def loader(data):
    with suppress(SpecfixError):
        document = parse(data, "input")
        document.place(("a", 0))
        text = dump([document.data], "json")
        again = parse(text.encode(), "again").data
        # The standard library rounds a long number, so only `==` can hold for it.
        assert same(again, [document.data]) and again == json.loads(text)


def overlays(data):
    choices = Choices(data)

    def path():
        return "$" + "".join(choices.some(lambda: choices.one_of(SEGMENTS)))

    def action():
        verb = choices.one_of(("update", "update", "remove", "copy"))
        return {
            "target": path(),
            verb: {"update": choices.value, "copy": path}.get(verb, lambda: True)(),
        }

    root = choices.value()
    before = json.dumps(root)
    overlay = {
        "overlay": "1.1.0",
        "info": {"title": "", "version": ""},
        "actions": [action(), *choices.some(action)],
    }
    with suppress(SpecfixError):
        corrected, results = apply_actions(
            root, parse_overlay(parse(json.dumps(overlay).encode(), "overlay"))
        )
        if all(each.outcome != "applied" and not each.is_incompatible for each in results):
            assert same(corrected, root)
    assert json.dumps(root) == before


def _files_of(plan):
    templates = Templates(None)
    rendered = render_classes(plan, plan.classes, {}, templates)
    rendered |= render_api(plan, templates) if plan.has_api else {}
    return render_package(plan, rendered, [], templates)


def generator(data):
    choices = Choices(data)
    target = choices.one_of(
        (Target(), Target("pydantic"), Target("plain", 35), Target("pydantic", 37))
    )
    root = choices.spec()
    with suppress(SpecfixError):
        spec = Spec(root, "spec")
        find_faults(root)
        assert compare_specs(spec, Spec(json.loads(json.dumps(root)), "copy")) == []
        compare_specs(spec, Spec(choices.spec(), "other"))
        plan = plan_package(spec, target, has_api=True)
        for name, text in _files_of(plan).items():
            if re.fullmatch(r"(?!_).*\.py|_(sync|async|operations)_.*", name):
                compile(text.encode(), name, "exec")
                nodes = ast.walk(ast.parse(text))
                calls = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
                groups = {call for call in calls if re.fullmatch(r"\w+Api(Async)?", call)}
                assert calls - groups <= ALLOWED_CALLS


def client(data):
    """A generated client imports, and each method sends a request to its own server or refuses."""
    root, name = Choices(data).spec(), f"fuzzed_{uuid.uuid4().hex}"
    try:
        files = _files_of(plan_package(Spec(root, "spec"), Target(), has_api=True))
    except SpecfixError:
        return

    def answer(request):
        assert request.url.host == "127.0.0.1"
        content = json.dumps(Choices(data[::-1]).value())
        return httpx2.Response(200, text=content, headers={"Content-Type": "application/json"})

    http = httpx2.Client(transport=httpx2.MockTransport(answer))
    with _importable(name, files), warnings.catch_warnings(action="ignore"):
        api = import_module(f"{name}.api").Client("http://127.0.0.1", http=http, retries=0)
        for method in map(api.operation, api.__methods__):
            for value in ("a", {"a": "b"}):
                arguments = dict.fromkeys(inspect.signature(method).parameters, value)
                arguments.pop("content_type", None)
                try:
                    method(**arguments)
                except UnicodeEncodeError:
                    # No request can hold half a surrogate pair.
                    pass
                except (ValueError, TypeError) as refusal:
                    # A refusal is raised on purpose, and Python's own errors are not.
                    if "raise" not in traceback.extract_tb(refusal.__traceback__)[-1].line:
                        raise


@contextmanager
def _importable(name, files):
    with tempfile.TemporaryDirectory() as folder:
        for file, text in files.items():
            write(Path(folder, name, file), text.encode())
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            sys.path_importer_cache.clear()
            for module in [each for each in sys.modules if each.startswith(name)]:
                del sys.modules[module]


def recordings(data):
    """`check` answers any recording of any spec, and the fixes that it suggests apply."""
    choices = Choices(data)
    schemas = {"A": choices.schema(), "B": record("a", a=ref("A"), enum=TEXT)}
    body = {"content": {"application/json": {"schema": choices.one_of((ref("A"), ref("B")))}}}
    operation = {"requestBody": body, "responses": {"200": {"description": "", **body}}}
    paths = {"/a": {"get": operation, "post": operation}, "/a/{a}": {"get": choices.operation()}}
    spec = openapi(schemas, choices.one_of(("3.0.3", "3.1.0")), paths=paths)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write("spec.json", spec)
        write("traffic", choices.recording())
        strict = choices.one_of(((), ("--strict",)))
        done = run("check", "traffic", "--spec=spec.json", "--suggest=fix.yaml", *strict)
        done.expect(done.status)
        if Path("fix.yaml").exists():
            run("apply", "spec.json", "fix.yaml").expect(0)
    # The command line pauses the collector, since it expects its process to end.
    if next(_RUNS) % 100 == 99:
        gc.collect()


TARGETS = {each.__name__: each for each in (loader, overlays, generator, client, recordings)}

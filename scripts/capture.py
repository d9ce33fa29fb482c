"""Fetch /openapi/v2 from each API server, and store it without its prose."""

import json
import os
import sys
from pathlib import Path

import apiserver

from specfix.project.sources import open_source
from specfix.sources.access import Access
from specfix.sources.context import Context
from specfix.spec.references import objects_in

UPSTREAM = Path(__file__).resolve().parent.parent / "upstream"


def capture(server: apiserver.ApiServer) -> str:
    os.environ["SPECFIX_CAPTURE_TOKEN"] = server.token
    access = Access(token_env="SPECFIX_CAPTURE_TOKEN", ca=server.ca)
    source = open_source(f"{server.url}/openapi/v2", Path.cwd())
    spec = source.read_spec(Context(access)).document.data
    for location, node in objects_in(spec):
        # Swagger requires a description of each response, and those are a word or two.
        if location[-2:-1] != ("responses",):
            node.pop("description", None)
    return one_entry_a_line(spec)


def one_entry_a_line(spec: dict) -> str:
    """Return JSON that is small, and whose diff still shows which schemas and paths changed."""
    sections = []
    for key, value in spec.items():
        sections.append(f" {json.dumps(key)}: {section_text(value)}")
    return "{\n" + ",\n".join(sections) + "\n}\n"


def section_text(section: object) -> str:
    if not isinstance(section, dict):
        return json.dumps(section)
    lines = []
    for key, value in section.items():
        lines.append(f"  {json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}")
    return "{\n" + ",\n".join(lines) + "\n }"


if __name__ == "__main__":
    for version in sys.argv[1:] or apiserver.VERSIONS:
        with apiserver.running(version) as server:
            path = UPSTREAM / f"kubernetes-{version}.json"
            path.write_text(capture(server), encoding="utf-8", newline="\n")
            print(f"Wrote upstream/{path.name}")

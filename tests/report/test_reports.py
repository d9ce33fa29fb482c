"""Text from a spec or an overlay stays text in every format, and reports fit."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support import TEXT, commit_all, openapi, overlay, project, record, run, write

NASTY = [
    "::error::pwned",
    "a\n::stop-commands::x\r::warning::y ##[error]z",
    "`` ` | cell | ```\n# Heading",
    "<img src=x onerror=alert(1)></details><!--",
    "@octocat [link](https://example.invalid) ![i](x) *bold* _it_ www.example.invalid",
    "\x1b]0;title\x07\x1b[31m \x9b \u202e [bold red]x",
]


@pytest.fixture
def reports():
    project(write("spec.json", openapi({"Thing": record(a=TEXT)})))
    run("regen").expect(0)
    commit_all()
    actions = [
        {
            "target": "$.components.schemas.Thing.properties",
            "description": text,
            "update": {text: {"type": "string", "description": text}},
            "x-specfix": {"link": text},
        }
        for text in NASTY
    ]
    write("overlays/a,b%.json", overlay(*actions))
    run("regen").expect(0)
    write("other.json", openapi({text: record(a={"$ref": f"#/{text}"}) for text in NASTY}))
    write("payload.json", {f"{text}!": 1 for text in NASTY})
    commands = [
        ["review", "--base", "main"],
        ["regen"],
        ["diff", "spec.json", "other.json", "--verbose"],
        ["diff", "other.json", "spec.json"],
        ["check", "payload.json", "--schema", "Thing"],
        ["regen", "--spec", "other.json", "--out", "other"],
    ]
    return lambda report_format: [run(*each, "--format", report_format) for each in commands]


def test_text_and_json_hold_no_command_and_no_escape(reports):
    for done in (*reports("text"), *reports("json")):
        said = done.out + done.err
        assert "pwned" in said and said.replace("\n", "").isprintable()
        assert not re.search(r"(?m)^\s*::|##\[", said)


def test_annotations_are_one_line_each_and_only_ours(reports):
    results = reports("github")
    for done in results:
        for line in done.out.splitlines():
            assert (
                re.match(r"::(error|warning|notice) [^:]*title=[^:,]+::", line)
                and line.isprintable()
            )
            assert "##[" not in line
    assert "file=overlays/a%2Cb%25.json,line=" in results[0].out


def test_markdown_renders_as_text(reports):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text in [
        *(done.out for done in reports("markdown")),
        Path("generated/api/CHANGES.md").read_text(),
    ]:
        html = parser.render(text)
        assert "pwned" in html and text.replace("\n", "").isprintable()
        assert not re.search(r"<(img|a |em|strong|pre|!--)|@octocat|>Heading", html)
        assert html.count("<details>") == html.count("</details>")
        widths = {row.count("<td") for row in html.split("<tr>")} - {0}
        assert widths <= {row.count("<th>") for row in html.split("<tr>")}


def test_markdown_fits_a_comment_and_counts_what_it_leaves_out():
    old = openapi({f"Gone{'é' * 50}{n}": TEXT for n in range(3000)})
    new = openapi({f"New{n}": TEXT for n in range(3000)})
    specs = write("old.json", old), write("new.json", new)
    text = run("diff", *specs, "--format=markdown", "--verbose").out
    assert 60_000 < len(text.encode()) <= 65_536
    hidden = sum(int(n.replace(",", "")) for n in re.findall(r"([\d,]+) more not shown", text))
    assert text.count("The schema is gone") + hidden == 6000
    assert text.count("<details>") == text.count("</details>") == 1
    assert (
        len(json.loads(run("diff", "old.json", "new.json", "--format=json").out)["changes"]) == 6000
    )

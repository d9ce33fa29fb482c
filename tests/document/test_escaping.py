"""Text from a spec stays text in a terminal and in Markdown, and its links lose their secrets."""

import pytest
from markdown_it import MarkdownIt

from specfix.escaping import (
    markdown_code,
    markdown_link,
    markdown_text,
    printable,
    without_link_secrets,
    without_secrets,
)

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = ["*a*", "_a_", "`a`", "~~a~~", "[a](b)", "![a](b)", "<b>a</b>", "&amp;", "a\\*", "a|b"]
MARKUP += ["# a", "- a", "+ a", "1. a", "1) a", "> a", "---", "[a]: b", "<!-- a -->", "``"]


def inline_tokens(markdown):
    """The kind and the content of each piece of a text that must be one paragraph."""
    opening, paragraph, _ = MARKDOWN.parse(markdown)
    assert opening.type == "paragraph_open"
    return [(token.type, token.content) for token in paragraph.children]


@pytest.mark.parametrize("text", MARKUP)
def test_a_markdown_parser_finds_only_text(text):
    assert inline_tokens(markdown_text(f"    {text}\n")) == [("text", text)]
    assert inline_tokens(markdown_link(text)) == [("text", text)]
    assert inline_tokens(markdown_code(text)) in ([("text", text)], [("code_inline", text)])


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("snake_case, a: 1.5", "snake_case, a: 1.5"),
        ("@ann #12 #a", "@&#8203;ann \\#&#8203;12 \\#a"),
        ("www.a.example https://a", "www\\.a.example https\\://a"),
        (":smile: $a$ a|b!", "\\:smile: \\$a\\$ a\\|b\\!"),
        ("==", "\\=="),
    ],
)
def test_what_only_github_would_act_on_is_escaped_too(text, escaped):
    assert markdown_text(text) == escaped


@pytest.mark.parametrize("text", ["a`", "a|b", "<a", "a\\", "@ann", " "])
def test_a_code_span_is_used_only_where_it_is_safe(text):
    assert markdown_code(text) == markdown_text(text)
    assert markdown_code("a@b *c*\nd") == "`a@b *c* d`"


def test_only_a_plain_web_address_becomes_a_link():
    assert markdown_link("https://a.example/b?id=1#c") == "<https://a.example/b?id=1#c>"
    for url in ("ftp://a.example", "https://a.example/>b", "https://a.example/ b"):
        assert markdown_link(url) == markdown_text(url)


@pytest.mark.parametrize(
    ("text", "shown"),
    [("ä \r\n\n  b\tc", "ä b c"), ("\x1b[0m", "\\x1b[0m"), ("ä\u202eb", "ä\\u202eb")],
)
def test_a_terminal_gets_one_line_with_no_control_character(text, shown):
    assert printable(text) == shown


PAGE_PARAMETERS = "bug heading id issue lang page path q ref selectedIssue tab title topic v"


@pytest.mark.parametrize("name", [*PAGE_PARAMETERS.split(), "version", "view"])
def test_a_parameter_that_picks_a_page_stays_in_prose_alone(name):
    url = f"https://a.example/?{name}=word"
    assert without_link_secrets(url) == url
    assert without_secrets(url) == f"https://a.example/?{name}=***"


@pytest.mark.parametrize(
    "name", ["token", "apiKey", "secret", "pass", "pwd", "PIN", "code", "sig", "auth", "session"]
)
def test_a_short_number_stays_unless_its_name_suggests_a_secret(name):
    text = f"See https://a.example/?n=123456789&{name}=1&m=1234567890&&12."
    masked = f"See https://a.example/?n=123456789&{name}=***&m=***&&***."
    assert without_link_secrets(text) == masked


@pytest.mark.parametrize("address", ["cluster:me@prod", "https://a.example/b#section"])
def test_what_is_no_secret_stays(address):
    assert without_secrets(address) == address

"""Escapes untrusted text for terminals and Markdown, and masks the secrets in URLs."""

import re
from collections.abc import Callable

_LINE_BREAK_OR_TAB = re.compile(
    r"""
    (?<![ \t]) [ \t]*+ [\r\n] [ \t\r\n]*  # a line break, with all the blank space around it
    | \t
    """,
    re.VERBOSE,
)
_HTML_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKDOWN_SPECIAL = re.compile(
    r"""
    [\\`*\[\]|~$!\#]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore, unless it is within a word
    | (?<=www)\.                  # the start of a link such as www.example.org
    | :(?=//|\w+:)                # the colon of a URL, or the first of an :emoji:
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(\d*)([-+.)=])")
"""What makes a line a list's item or a heading's underline, such as `-` or `1.`."""
_MENTION = re.compile(r"@|#(?=\d)")
_ZERO_WIDTH_SPACE = "&#8203;"
_UNSAFE_IN_CODE_SPAN = re.compile(
    r"""
    [`|<\\]       # what could end the span or a table's cell, or start HTML or an escape
    | (?<!\w)@\w  # a mention of a user
    """,
    re.VERBOSE,
)
_PLAIN_URL = re.compile(r"https?://[A-Za-z0-9._~:/?#&=%+-]+")

_LINK = re.compile(
    r"""
    (?:
        \b\w{1,20}://  # a scheme
        # Without a scheme, a text such as example.org/a?key=b is a link if all this holds:
        | ^(?=\S*+$)               # it is one word,
          (?=(?>[^\s/]*?[.:]\w)    # it has a dot or a colon before the first slash,
             \S*[@?])              # and after that, a login or a query
    )
    [^\s<>"]*
    [^\s<>"'.,)]  # punctuation at the end belongs to the sentence
    """,
    re.VERBOSE,
)
_LOGIN = re.compile(
    r"""
    ^(?!cluster:)  # in the source `cluster:admin@prod`, the @ is part of a context's name
    (?P<scheme>\w*:/+|)
    (?:
        # A user and a password, which may contain /, ? or #.
        [^/?\#\[]*:                   # the user
        (?![\d/]*(?:/|$)|\d+[?\#])    # what follows the colon is not a port or a path
        [^@]*@                        # the password
        (?:[^/]*@)?                   # the rest of a password that contains an @
        # A user name alone, which may be a token.
        | (?<=/)[^/]*@
    )
    """,
    re.VERBOSE,
)
_SECRET_NAME = re.compile(r"token|key|secret|pass|pwd|pin|code|sig|auth|session", re.IGNORECASE)
_SHORT_NUMBER = re.compile(r"\d{0,9}\W*")
"""A number that is too short to be a token, with any punctuation after it."""
_PAGE_PARAMETERS = {
    "bug",
    "heading",
    "id",
    "issue",
    "lang",
    "page",
    "path",
    "q",
    "ref",
    "selectedissue",
    "tab",
    "title",
    "topic",
    "v",
    "version",
    "view",
}


def printable(text: str) -> str:
    """The text on one line, with control and invisible characters spelt out."""
    if text.isprintable():
        return text

    characters = []
    for character in _LINE_BREAK_OR_TAB.sub(" ", text):
        if character.isprintable():
            characters.append(character)
        else:
            characters.append(character.encode("unicode_escape").decode())
    return "".join(characters)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, with no markup, link or mention."""
    text = printable(text).strip().translate(_HTML_ENTITIES)
    text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)
    # A backslash does not stop GitHub from notifying a @name or linking a #number.
    text = _MENTION.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)
    return _BLOCK_START.sub(r"\1\\\2", text)


def markdown_code(text: str) -> str:
    """A code span that is also safe in a table's cell, or escaped text if no span is safe."""
    text = printable(text)
    if not text.strip() or _UNSAFE_IN_CODE_SPAN.search(text):
        return markdown_text(text)
    return f"`{text}`"


def markdown_link(url: str) -> str:
    """A link if the URL is a plain http(s) one, and otherwise escaped text."""
    if _PLAIN_URL.fullmatch(url):
        return f"<{url}>"
    return markdown_text(url)


def without_secrets(url: str) -> str:
    """A URL with no user, no password, and no value of a parameter."""
    return _mask_url(url, is_harmless=lambda name, value: False)


def without_link_secrets(text: str) -> str:
    """The text with the secrets in its links masked. A parameter that only picks a page stays."""
    return _LINK.sub(lambda link: _mask_url(link[0], is_harmless=_picks_a_page), text)


def _picks_a_page(name: str, value: str) -> bool:
    """Whether a URL parameter only selects a page, as `id=42` does, and so is safe to show."""
    if name.lower() in _PAGE_PARAMETERS:
        return True
    if not name or _SECRET_NAME.search(name):
        return False
    return bool(_SHORT_NUMBER.fullmatch(value))


def _mask_url(url: str, is_harmless: Callable[[str, str], bool]) -> str:
    # urlsplit would end the host at a `/`, `?` or `#` within a password, and leave the rest.
    address, hash_sign, fragment = _without_login(url).partition("#")
    address, question_mark, query = address.partition("?")

    query = _mask_parameters(query, is_harmless)
    is_json_pointer = fragment.startswith("/")
    if "=" in fragment and not is_json_pointer:
        fragment = _mask_parameters(fragment, is_harmless)
    return f"{address}{question_mark}{query}{hash_sign}{fragment}"


def _without_login(url: str) -> str:
    # Only the text up to the last `@` is searched. On the rest, the pattern would fail slowly.
    start, at_sign, rest = url.rpartition("@")
    return _LOGIN.sub(r"\g<scheme>", start + at_sign) + rest


def _mask_parameters(query: str, is_harmless: Callable[[str, str], bool]) -> str:
    parameters = []
    for parameter in query.split("&"):
        name, equals_sign, value = parameter.partition("=")
        if not equals_sign:
            # A bare word may be a token, so it counts as a value.
            name = ""
            value = parameter
        if not parameter or is_harmless(name, value):
            parameters.append(parameter)
        else:
            parameters.append(f"{name}{equals_sign}***")
    return "&".join(parameters)

"""Text from a spec or an overlay, made to stay text wherever it is shown."""

import re
from collections.abc import Callable

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$!#]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//|\w+:)")
_LINE_START = re.compile(r"^(\d*)([-+.)=])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ZERO_WIDTH_SPACE = "&#8203;"
# A text that is one word, such as `example.org/a?key=b`, is a link even without a scheme.
_BARE_LINK = r"^(?=\S*+$)(?=(?>[^\s/]*?[.:]\w)\S*[@?])"
_LINK = re.compile(rf"""(?:\b\w{{1,20}}://|{_BARE_LINK})[^\s<>"]*[^\s<>"'.,)]""")
# A password may hold `/`, `?` or `#`. What follows its colon is then no port number.
# The name of a kubeconfig's context often has an `@`, and is no secret.
_LOGIN = re.compile(
    r"^(?!cluster:)(\w*:/+|)(?:[^/?#\[]*:(?![\d/]*(?:/|$)|\d+[?#])[^@]*@(?:[^/]*@)?|(?<=/)[^/]*@)"
)
_SECRET_NAME = re.compile(r"token|key|secret|pass|pwd|pin|code|sig|auth|session", re.IGNORECASE)
_PAGE_NAMES = {"id", "q", "page", "tab", "view", "ref", "path", "version", "lang", "selectedissue"}
_PAGE_NAMES |= {"v", "bug", "issue", "title", "heading", "topic"}


def printable(text: str) -> str:
    """One line, with control and invisible characters spelt out."""
    if text.isprintable():
        return text
    text = re.sub(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*|\t", " ", text)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is, with no markup, link or mention."""
    text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    # A backslash does not stop GitHub from notifying a @name or linking a #number.
    text = re.sub(r"@|#(?=\d)", rf"\g<0>{_ZERO_WIDTH_SPACE}", text)
    return _LINE_START.sub(r"\1\\\2", text)


def markdown_code(text: str) -> str:
    """A code span that is also safe in a table's cell."""
    text = printable(text)
    if not text.strip() or re.search(r"[`|<\\]|(?<!\w)@\w", text):
        return markdown_text(text)
    return f"`{text}`"


def markdown_link(url: str) -> str:
    """A link if the URL is a plain http(s) one, and otherwise escaped text."""
    is_plain = re.fullmatch(r"https?://[A-Za-z0-9._~:/?#&=%+-]+", url)
    return f"<{url}>" if is_plain else markdown_text(url)


def without_secrets(url: str) -> str:
    """A URL with no user, no password, and no value of a parameter."""
    return _masked(url, lambda name, value: False)


def without_link_secrets(text: str) -> str:
    """Prose whose links have no credentials. A parameter that only picks a page stays."""
    return _LINK.sub(lambda link: _masked(link[0], _picks_a_page), text)


def _picks_a_page(name: str, value: str) -> bool:
    is_number = re.fullmatch(r"\d{0,9}\W*", value) and not _SECRET_NAME.search(name)
    return bool(name and is_number) or name.lower() in _PAGE_NAMES


def _without_login(url: str) -> str:
    # Past the last `@`, the pattern would search for another from every colon.
    start, at_sign, rest = url.rpartition("@")
    return _LOGIN.sub(r"\1", start + at_sign) + rest


def _masked(url: str, is_harmless: Callable[[str, str], bool]) -> str:
    address, hash_sign, fragment = _without_login(url).partition("#")
    address, question_mark, query = address.partition("?")

    def masked(parameters: str) -> str:
        parts = []
        for part in parameters.split("&"):
            name, equals, value = part.partition("=") if "=" in part else ("", "", part)
            parts.append(part if not part or is_harmless(name, value) else f"{name}{equals}***")
        return "&".join(parts)

    fragment = masked(fragment) if "=" in fragment and fragment[0] != "/" else fragment
    return f"{address}{question_mark}{masked(query)}{hash_sign}{fragment}"

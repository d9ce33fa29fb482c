"""Text from a spec or an overlay, made to stay text wherever it is shown."""

import re

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$!#]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|:(?=//|\w+:)")
_LINE_START = re.compile(r"^(\d*)([-+.)=])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ZERO_WIDTH_SPACE = "&#8203;"
_LINK = re.compile(r"""\b\w{1,20}://[^\s<>"]*[^\s<>"'.,)]""")
_SECRET_NAME = re.compile(r"token|key|secret|pass|pwd|pin|code|sig|auth|session", re.IGNORECASE)
_PAGE_NAMES = {"id", "q", "page", "tab", "view", "ref", "path", "version", "lang", "selectedissue"}


def printable(text: str) -> str:
    """One line, with control and invisible characters spelt out."""
    if text.isprintable():
        return text
    text = re.sub(r"[ \t]*[\r\n][ \t\r\n]*|\t", " ", text)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def markdown_text(text: str) -> str:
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
    is_plain = re.fullmatch(r"https?://[A-Za-z0-9._~:/?#&=%+-]+", url)
    return f"<{url}>" if is_plain else markdown_text(url)


def without_secrets(text: str) -> str:
    """Text in which no URL has a user, a password, or the value of a query parameter."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(
        r"\?[^\s#'\")]+", lambda query: re.sub(r"=[^&]*|(?<=\?)[^=&]+$", _masked, query[0]), text
    )


def without_link_secrets(text: str) -> str:
    """Prose whose links have no credentials. A parameter that only picks a page stays."""

    def masked(parameter: re.Match[str]) -> str:
        name, value = parameter.groups()
        is_number = re.fullmatch(r"\d{0,9}\W*", value) and not _SECRET_NAME.search(name)
        return parameter[0] if is_number or name.lower() in _PAGE_NAMES else f"{name}=***"

    def cleaned(link: re.Match[str]) -> str:
        address = re.sub(r"^(\w*://)?[^/]*@", r"\1", link[0])
        return re.sub(r"(?<=[?&#;])([^?&#;=]+)=([^&#;]*)", masked, address)

    return _LINK.sub(cleaned, text)


def _masked(part: re.Match[str]) -> str:
    return "=***" if part[0].startswith("=") else "***"

"""Bodies and URLs without their secrets, and a list of what was masked in them."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_plus

from .secrets import (
    MASK,
    has_random_word,
    has_token,
    is_about_secrets,
    is_plain_word,
    is_secret_name,
    names_a_secret,
    words_of,
)
from .spec import essence

_FORM = "application/x-www-form-urlencoded"
_EVENTS = "text/event-stream"
_SHORTEST_MASKED = 4
_SHORTEST_NOTED = 6
_MAX_NESTED_TEXTS = 3
_MAX_POINTERS_SIZE = 2**20
_QUERY_PAIR = re.compile(r"""(?<=[?&#])([^?&#=\s"<>]{1,200})=([^&#\s"<>]*)""")
_LINE_END = re.compile(r"\r\n|\r|\n")
_CHARSET = re.compile(r"""(?i)charset=["']?([\w-]{1,40})""")
_WHOLE_HASH = re.compile(r"[0-9a-fA-F]{24,}")
_IDENTIFIER = re.compile(
    r"\b(id|uid|uuid|guid|sha|md|hash|digest|checksum|commit|etag|ref|revision"
    r"|version|fingerprint|cursor)s?( [0-9]+)?$"
)
# In `{"name": "DB_PASSWORD", "value": "x"}`, one property names what another holds.
_LABELS = ("name", "key", "path", "field", "type", "Name", "Key")
_LABELLED = ("value", "values", "data", "Value")


class Masked(NamedTuple):
    """A body as it may be recorded."""

    text: str
    pointers: list[str]
    """JSON pointers to the values that are not as they were sent. "" is the whole."""


class _Object(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a key which comes twice hides nothing."""


class _Number(str):
    """A JSON number as it was spelt."""


class Masker:
    """Masks the parts of one exchange."""

    def __init__(
        self,
        secrets: Iterable[str],
        path: str,
        names: Collection[str],
        guesses: bool = True,
    ) -> None:
        """`secrets` are those that are known. `path` is that of the request, and
        `names` are those that the spec gives to secrets.

        With `guesses`, what only may be a secret is masked too, such as random text.
        """
        self.found: list[str] = []
        """The values that had a secret's name. They may turn up under other names."""
        self._secrets = sorted(set(secrets), key=len, reverse=True)
        self._names = names
        self._guesses = guesses
        self._is_about_secrets = guesses and is_about_secrets(path)
        self._pointers: list[str] = []
        self._pointers_size = 0
        self._nested_texts = 0

    def url(self, url: str, template: str, path_secrets: list[str]) -> str:
        """A request's URL. What its operation's `template` fixes is never masked."""
        address, question_mark, query = url.partition("?")
        scheme, _, rest = address.partition("://")
        host, *segments = rest.split("/")
        fixed = template.split("/")
        shown = [f"{scheme}://{host}"]
        for segment in segments:
            text = unquote(segment)
            is_secret = text in path_secrets or self._is_secret_segment(text)
            shown.append(MASK if is_secret and text not in fixed else segment)
        return "/".join(shown) + question_mark + self._form(query)

    def header(self, value: str) -> str:
        """A header's value. A password such as `json` leaves a media type alone."""
        value = _QUERY_PAIR.sub(self._query_pair, value)
        if self._has_rare_secret(value) or has_token(value):
            return MASK
        return value

    def body(self, content: bytes, media_type: str) -> Masked | None:
        """None if the body cannot be masked, and must be left out."""
        text = _decoded(content, media_type)
        if text is None:
            return None
        self._pointers = []
        try:
            masked = self._structured(text, essence(media_type))
        except RecursionError:
            return None
        if masked is None:
            # Text of another kind has no structure to go by: it stays whole, or goes.
            return Masked(text, []) if self.is_clean(text) else None
        return Masked(masked, self._pointers)

    def is_clean(self, text: str) -> bool:
        """Whether some text of an unknown kind has no sign of a secret."""
        if not text.strip():
            return True
        if self._is_about_secrets or self._string(text, "") != text:
            return False
        if not self._guesses:
            return True
        # A table's head may be far from its values.
        return not any(map(self._is_secret_name, set(re.findall(r"[\w-]+", text))))

    def _structured(self, text: str, media_type: str) -> str | None:
        """None unless the text is JSON, lines of JSON, events or a form."""
        masked = self._json(text)
        if masked is not None:
            return masked
        self._pointers = []
        if media_type == _FORM and not re.search(r'[\s"]', text):
            masked = self._form(text)
        else:
            masked = self._lines(text, media_type == _EVENTS)
        self._pointers = [] if masked == text else [""]
        return masked

    def _lines(self, text: str, are_events: bool) -> str | None:
        lines = _LINE_END.split(text)
        shown = []
        for line in lines:
            field = ""
            if are_events and line.startswith("data:"):
                field, line = "data:", line.removeprefix("data:")
            masked = self._json(line) if line.strip() else line
            if masked is None:
                # Such a line may be one piece of a value that spans several.
                if not are_events or not self.is_clean(line):
                    return None
                masked = line
            shown.append(field + masked)
        return text if shown == lines else "\n".join(shown)

    def _form(self, text: str) -> str:
        pairs = []
        for pair in text.split("&"):
            name, equals, value = pair.partition("=")
            if self._is_secret_key(unquote_plus(name)):
                pairs.append(MASK)
            elif equals and self._is_secret_pair(name, value):
                pairs.append(f"{name}={MASK}")
            else:
                pairs.append(pair)
        return "&".join(pairs)

    def _query_pair(self, pair: re.Match[str]) -> str:
        if self._is_secret_pair(pair[1], pair[2]):
            return f"{pair[1]}={MASK}"
        return pair[0]

    def _is_secret_pair(self, name: str, value: str) -> bool:
        name, value = unquote_plus(name), unquote_plus(value)
        if not value:
            return False
        if self._holds_a_secret(name, value):
            self._note(name, value)
            return True
        return self._masked_text(value, name) != value

    def _json(self, text: str) -> str | None:
        """None if the text is no JSON. Without a secret it stays as it was written."""
        try:
            data = json.loads(
                text,
                object_pairs_hook=_Object,
                parse_int=_Number,
                parse_float=_Number,
                parse_constant=_Number,
            )
        except ValueError:
            return None
        before = len(self._pointers)
        # A bare value, or a list of them, has no name to go by.
        first = data[0] if type(data) is list and data else data
        is_secret = self._is_about_secrets and isinstance(first, str)
        masked = self._value(data, "", (), is_secret)
        return masked if len(self._pointers) > before else text

    def _value(self, value: Any, name: str, at: Any, is_secret: bool) -> str:
        """A value as JSON text. `at` is its parent's place and its key, or empty."""
        if isinstance(value, _Object):
            return self._object(value, at, is_secret)
        if isinstance(value, list):
            items = []
            for index, item in enumerate(value):
                items.append(self._value(item, name, (at, index), is_secret))
            return f"[{', '.join(items)}]"
        if not isinstance(value, str) or not value:
            return json.dumps(value)
        if isinstance(value, _Number):
            if is_secret or value in self._secrets:
                self._mark(at)
                return "0"
            return value
        if is_secret:
            self._note(name, value)
        masked = MASK if is_secret else self._string(value, name)
        if masked != value or is_secret:
            self._mark(at)
        return json.dumps(masked)

    def _object(self, pairs: _Object, at: Any, is_secret: bool) -> str:
        secret_keys = _labelled_as_secret(pairs)
        members = []
        for index, (key, value) in enumerate(pairs):
            hides = is_secret or key in secret_keys or self._holds_a_secret(key, value)
            shown = key
            if self._is_secret_key(key) or (is_secret and not _is_a_name(key)):
                # With another key, the object as a whole is no longer what was sent.
                self._mark(at)
                shown = f"{MASK}-{index}"
            masked = self._value(value, key, (at, shown), hides)
            members.append(f"{json.dumps(shown)}: {masked}")
        return f"{{{', '.join(members)}}}"

    def _holds_a_secret(self, name: str, value: Any) -> bool:
        if isinstance(value, _Number) and name.lower().endswith("s"):
            # A number such as `max_tokens` is a count.
            return False
        if self._is_secret_name(name):
            return True
        if not self._guesses or type(value) is not str:
            return False
        return name.lower() == "key" or (self._is_about_secrets and name in _LABELLED)

    def _string(self, text: str, name: str) -> str:
        if "=" in text:
            text = _QUERY_PAIR.sub(self._query_pair, text)
        return self._masked_text(text, name)

    def _masked_text(self, text: str, name: str) -> str:
        if len(text) < _SHORTEST_MASKED:
            return MASK if text and text in self._secrets else text
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_MASKED and secret in text:
                text = text.replace(secret, MASK)
        if self._is_suspect(text, name):
            return MASK
        if "%" in text and self._is_suspect(unquote(text), name):
            return MASK
        return text

    def _is_suspect(self, text: str, name: str) -> bool:
        if (
            self._has_rare_secret(text)
            or has_token(text)
            or names_a_secret(text, self._names)
        ):
            return True
        if text.lstrip().startswith(("{", "[")) and self._is_secret_json(text):
            return True
        return self._guesses and self._is_random(text, name)

    def _is_secret_json(self, text: str) -> bool:
        """Whether a string is itself JSON, with something to mask."""
        if self._nested_texts >= _MAX_NESTED_TEXTS:
            return True
        before = len(self._pointers)
        self._nested_texts += 1
        try:
            return self._json(text) not in (None, text)
        except RecursionError:
            return True
        finally:
            self._nested_texts -= 1
            del self._pointers[before:]

    def _is_random(self, text: str, name: str) -> bool:
        if not has_random_word(text, counts_hexadecimal=True):
            return False
        words = words_of(name)
        if self._is_about_secrets:
            return not words.endswith("id")
        if _IDENTIFIER.search(words):
            return False
        return has_random_word(text, bool(_WHOLE_HASH.fullmatch(text)))

    def _is_secret_name(self, name: str) -> bool:
        return is_secret_name(name) or name in self._names

    def _is_secret_key(self, key: str) -> bool:
        if key in self._secrets or self._has_rare_secret(key) or has_token(key):
            return True
        return self._is_about_secrets and has_random_word(key, counts_hexadecimal=True)

    def _is_secret_segment(self, segment: str) -> bool:
        return self._has_rare_secret(segment) or has_token(segment)

    def _has_rare_secret(self, text: str) -> bool:
        """Whether a text has a known secret that cannot be there by chance."""
        for secret in self._secrets:
            if secret in text and not is_plain_word(secret):
                return True
        return False

    def _note(self, name: str, value: str) -> None:
        if (
            self._is_secret_name(name)
            and len(value) >= _SHORTEST_NOTED
            and value != MASK
        ):
            self.found.append(value)

    def _mark(self, at: Any) -> None:
        if self._pointers_size > _MAX_POINTERS_SIZE:
            # Pointers can be far longer than the body. Then all of it is marked.
            at = ()
        steps = []
        while at:
            at, key = at
            steps.append("/" + str(key).replace("~", "~0").replace("/", "~1"))
        self._pointers.append("".join(reversed(steps)))
        self._pointers_size += len(self._pointers[-1])


def _labelled_as_secret(pairs: _Object) -> tuple[str, ...]:
    """The keys of an object whose values another of its properties calls secret."""
    for key, value in pairs:
        if key == "kind" and value in ("Secret", "SecretList"):
            return ("data", "stringData", "items")
    for key, value in pairs:
        if key in _LABELS and isinstance(value, str) and is_secret_name(value):
            return _LABELLED
    return ()


def _is_a_name(key: str) -> bool:
    if not re.fullmatch(r"[A-Za-z_.-]{1,40}[0-9]{0,3}", key):
        return False
    return not has_random_word(key, counts_hexadecimal=True)


def _decoded(content: bytes, media_type: str) -> str | None:
    """None for what is no text."""
    named = _CHARSET.search(media_type)
    try:
        text = content.decode(named[1] if named else json.detect_encoding(content))
    except (LookupError, ValueError):
        return None
    return None if "\0" in text else text.removeprefix("\ufeff")

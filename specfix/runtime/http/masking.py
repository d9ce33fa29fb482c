"""Masks the secrets in URLs, headers, forms and JSON, and says where they were."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_plus

from .masked_json import JsonNumber, JsonObject, Masked, Place, parse_json, pointers_to
from .secrets import (
    MASK,
    SHORTEST_MASKED,
    has_random_word,
    has_token,
    is_about_secrets,
    is_plain_word,
    is_secret_name,
    names_a_secret,
    words_of,
)

_SHORTEST_DISCOVERED = 6
_MAX_JSON_IN_STRINGS = 3
_QUERY_PAIR = re.compile(
    r"""
    (?<=[?&#])                    # within a URL's query or fragment
    (?P<name>[^?&#=\s"<>]{1,200})
    =
    (?P<value>[^&#\s"<>]*)
    """,
    re.VERBOSE,
)
# Such as a code that is sent by mail or text. Codes of errors are mostly shorter.
_ONE_TIME_CODE = re.compile(r"[0-9]{6,8}")
_WHOLE_HASH = re.compile(r"[0-9a-fA-F]{24,}")
# The names, such as `commit sha`, under which random text is no secret.
_IDENTIFIER = re.compile(
    r"\b(id|uid|uuid|guid|sha|md|hash|digest|checksum|commit|etag|ref|revision"
    r"|version|fingerprint|cursor)s?( [0-9]+)?$"
)
# In `{"name": "DB_PASSWORD", "value": "x"}`, one property names what another holds.
_LABEL_KEYS = ("name", "key", "path", "field", "type", "Name", "Key")
_VALUE_KEYS = ("value", "values", "data", "Value")


class _Context(NamedTuple):
    """Where a value stands in a JSON document."""

    place: Place | None
    name: str
    """The key that the value is under. A list's items have the key of the list."""
    is_secret: bool
    """Whether the value, or an object or list that contains it, is a secret."""


class Masker:
    """Masks the parts of one request and its reply."""

    def __init__(
        self,
        secrets: Iterable[str],
        path: str,
        password_names: Collection[str],
        masks_possible_secrets: bool = True,
    ) -> None:
        """
        Args:
            secrets: The values that are known to be secrets.
            path: The request's path. More is masked under one such as `/tokens`.
            password_names: The names that the spec gives to secrets.
            masks_possible_secrets: Whether to also mask values that only may be
                secrets, such as random text.
        """
        self.discovered: list[str] = []
        """The values that had a secret's name. They may turn up under other names."""
        self._secrets = sorted(set(secrets), key=len, reverse=True)
        self._password_names = password_names
        self._masks_possible_secrets = masks_possible_secrets
        self._is_secret_endpoint = masks_possible_secrets and is_about_secrets(path)
        """Whether the path is one such as `/tokens`, where any value is suspect."""
        self._json_depth = 0
        """How many strings that hold JSON enclose the value that is being masked."""

    def mask_url(self, url: str, template: str, path_secrets: list[str]) -> str:
        """Mask a URL. Fixed segments of the operation's path `template` are kept."""
        address, question_mark, query = url.partition("?")
        scheme, _, rest = address.partition("://")
        host, *segments = rest.split("/")
        fixed_segments = template.split("/")

        shown = f"{scheme}://{host}"
        for segment in segments:
            text = unquote(segment)
            is_secret = text in path_secrets or self._has_certain_secret(text)
            if is_secret and text not in fixed_segments:
                segment = MASK
            shown += f"/{segment}"
        return shown + question_mark + self.mask_form(query)

    def mask_header(self, value: str) -> str:
        """Mask a header's value.

        A secret that is an ordinary word is ignored here. Otherwise the password `json`
        would mask `application/json`.
        """
        value = _QUERY_PAIR.sub(self._mask_query_pair, value)
        if self._has_certain_secret(value):
            return MASK
        return value

    def mask_form(self, text: str) -> str:
        """Mask a form or a query, such as `user=ann&password=x`."""
        pairs = []
        for pair in text.split("&"):
            name, _, value = pair.partition("=")
            if self._is_secret_key(unquote_plus(name)):
                pair = MASK
            elif self._is_secret_pair(name, value):
                pair = f"{name}={MASK}"
            pairs.append(pair)
        return "&".join(pairs)

    def mask_json(self, text: str) -> Masked | None:
        """Mask JSON text, or return None if it is no JSON."""
        places: list[Place | None] = []
        shown = self._mask_document(text, places)
        if shown is None:
            return None
        return Masked(shown, pointers_to(places))

    def is_clean(self, text: str) -> bool:
        """Whether some text of an unknown kind has no sign of a secret."""
        if not text.strip():
            return True
        if self._is_secret_endpoint or self._mask_string(text, "") != text:
            return False
        if self._masks_possible_secrets:
            # A secret's name counts even with no value next to it, since in a table the
            # column's name is far from its values.
            for word in set(re.findall(r"[\w-]+", text)):
                if self._is_secret_name(word):
                    return False
        return True

    def are_clean_bytes(self, content: bytes) -> bool:
        """Whether the ASCII within some bytes has no sign of a secret."""
        return self.is_clean(content.decode("latin-1"))

    # The next three methods walk JSON from the top down. Each returns its value as JSON
    # text, and adds to `places` each place that it masks. A string that itself holds
    # JSON starts a new walk, in `_is_secret_json`.

    def _mask_document(self, text: str, places: list[Place | None]) -> str | None:
        try:
            data = parse_json(text)
        except ValueError:
            return None

        # A bare string or a list of strings has no name to judge it by, so it counts as
        # a secret if the path is one such as `/tokens`.
        first_value = data
        if type(data) is list and data:
            first_value = data[0]
        is_secret = self._is_secret_endpoint and isinstance(first_value, str)

        root = _Context(place=None, name="", is_secret=is_secret)
        masked = self._mask_value(data, root, places)
        # If nothing was masked, the original formatting is kept.
        return masked if places else text

    def _mask_value(
        self, value: Any, context: _Context, places: list[Place | None]
    ) -> str:
        place, name, is_secret = context
        if isinstance(value, JsonObject):
            return self._mask_object(value, context, places)

        if isinstance(value, list):
            items = []
            for index, item in enumerate(value):
                inner = _Context(Place(place, index), name, is_secret)
                items.append(self._mask_value(item, inner, places))
            return "[" + ", ".join(items) + "]"

        if isinstance(value, JsonNumber):
            if is_secret or value in self._secrets:
                places.append(place)
                return "0"
            return value

        # Nulls, booleans and empty strings give nothing away.
        if not isinstance(value, str) or not value:
            return json.dumps(value)

        if is_secret:
            self._discover(name, value)
            places.append(place)
            return json.dumps(MASK)

        masked = self._mask_string(value, name)
        if masked != value:
            places.append(place)
        return json.dumps(masked)

    def _mask_object(
        self, pairs: JsonObject, context: _Context, places: list[Place | None]
    ) -> str:
        labelled_keys = _keys_labelled_as_secret(pairs)
        members = []
        for index, (key, value) in enumerate(pairs):
            shown_key = key
            if self._is_secret_key(key) or (context.is_secret and not _is_a_name(key)):
                # With another key, the object as a whole is no longer what was sent.
                places.append(context.place)
                shown_key = f"{MASK}-{index}"

            is_secret = (
                context.is_secret
                or key in labelled_keys
                or self._holds_a_secret(key, value)
            )
            inner = _Context(Place(context.place, shown_key), key, is_secret)
            masked = self._mask_value(value, inner, places)
            members.append(f"{json.dumps(shown_key)}: {masked}")
        return "{" + ", ".join(members) + "}"

    def _mask_string(self, text: str, name: str) -> str:
        """Mask a string, in which there may be URLs."""
        if "=" in text:
            text = _QUERY_PAIR.sub(self._mask_query_pair, text)
        return self._mask_text(text, name)

    def _mask_query_pair(self, match: re.Match[str]) -> str:
        name, value = match.groups()
        if self._is_secret_pair(name, value):
            return f"{name}={MASK}"
        return match[0]

    def _mask_text(self, text: str, name: str) -> str:
        """Mask the known secrets within a text, or all of it if it looks like one."""
        if len(text) < SHORTEST_MASKED:
            return MASK if text and text in self._secrets else text

        for secret in self._secrets:
            if len(secret) >= SHORTEST_MASKED and secret in text:
                text = text.replace(secret, MASK)
        if self._is_suspect(text, name):
            return MASK
        if "%" in text and self._is_suspect(unquote(text), name):
            return MASK
        return text

    def _is_secret_pair(self, escaped_name: str, escaped_value: str) -> bool:
        """Whether the value of a form's or a query's `name=value` must be masked."""
        name = unquote_plus(escaped_name)
        value = unquote_plus(escaped_value)
        if not value:
            return False
        if self._holds_a_secret(name, value):
            self._discover(name, value)
            return True
        return self._mask_text(value, name) != value

    def _holds_a_secret(self, name: str, value: Any) -> bool:
        """Whether a value is a secret because of its name."""
        if isinstance(value, JsonNumber) and name.lower().endswith("s"):
            # A number such as `max_tokens` is a count.
            return False
        if self._is_secret_name(name):
            return True

        # Vague names such as `key` and `value` count only for strings. `isinstance`
        # would let a JsonNumber pass too.
        if not self._masks_possible_secrets or type(value) is not str:
            return False
        if name.lower() == "key":
            return True
        if name.lower() == "code" and _ONE_TIME_CODE.fullmatch(value):
            return True
        return self._is_secret_endpoint and name in _VALUE_KEYS

    def _is_suspect(self, text: str, name: str) -> bool:
        """Whether a text is a secret, or holds one, because of how it looks."""
        if self._has_certain_secret(text) or names_a_secret(text, self._password_names):
            return True
        if text.lstrip().startswith(("{", "[")) and self._is_secret_json(text):
            return True
        return self._masks_possible_secrets and self._is_random(text, name)

    def _is_secret_json(self, text: str) -> bool:
        """Whether a string is itself JSON, with something to mask.

        JSON that is nested too deeply to be checked counts as secret.
        """
        if self._json_depth >= _MAX_JSON_IN_STRINGS:
            return True
        self._json_depth += 1
        try:
            masked = self._mask_document(text, [])
        except RecursionError:
            return True
        finally:
            self._json_depth -= 1
        return masked is not None and masked != text

    def _is_random(self, text: str, name: str) -> bool:
        """Whether a text is random, and is not named as an id or a hash."""
        if not has_random_word(text, counts_hexadecimal=True):
            return False
        words = words_of(name)
        if self._is_secret_endpoint:
            return not words.endswith("id")
        if _IDENTIFIER.search(words):
            return False
        # A hash within other text, such as a URL, is mostly an id.
        is_whole_hash = bool(_WHOLE_HASH.fullmatch(text))
        return has_random_word(text, counts_hexadecimal=is_whole_hash)

    def _is_secret_name(self, name: str) -> bool:
        return is_secret_name(name) or name in self._password_names

    def _is_secret_key(self, key: str) -> bool:
        """Whether the key of an object or a form is itself a secret."""
        if key in self._secrets or self._has_certain_secret(key):
            return True
        return self._is_secret_endpoint and has_random_word(
            key, counts_hexadecimal=True
        )

    def _has_certain_secret(self, text: str) -> bool:
        """Whether a text has a token, or a known secret that is no ordinary word."""
        for secret in self._secrets:
            if secret in text and not is_plain_word(secret):
                return True
        return has_token(text)

    def _discover(self, name: str, value: str) -> None:
        """Add a value to `discovered` if it has a secret's name and is long enough."""
        if len(value) < _SHORTEST_DISCOVERED or value == MASK:
            return
        if self._is_secret_name(name):
            self.discovered.append(value)


def _keys_labelled_as_secret(pairs: JsonObject) -> tuple[str, ...]:
    """Return the keys that hold secrets according to another property of the object.

    For example, `data` is secret beside `"kind": "Secret"`, and `value` is secret
    beside `"name": "DB_PASSWORD"`.
    """
    for key, value in pairs:
        if key == "kind" and value in ("Secret", "SecretList"):
            return ("data", "stringData", "items")
    for key, value in pairs:
        if key in _LABEL_KEYS and isinstance(value, str) and is_secret_name(value):
            return _VALUE_KEYS
    return ()


def _is_a_name(key: str) -> bool:
    """Whether a key looks like the name of a property, and not like data."""
    if not re.fullmatch(r"[A-Za-z_.-]{1,40}[0-9]{0,3}", key):
        return False
    return not has_random_word(key, counts_hexadecimal=True)

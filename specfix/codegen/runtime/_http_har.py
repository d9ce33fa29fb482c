"""A recording of a client's traffic as a HAR file, without secrets."""

from __future__ import annotations

import json
import logging
import os
import re
import shutil
import stat
import sys
import time
from base64 import b64encode
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from io import FileIO
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, unquote_plus

import httpx2

from ._http_auth import (
    MASK,
    Access,
    has_random_word,
    has_token,
    is_about_secrets,
    is_plain_word,
    is_secret_name,
    names_a_secret,
    words_of,
)
from ._http_spec import essence
from ._times import UTC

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

    def __init__(self, secrets: Iterable[str], path: str, guesses: bool = True) -> None:
        """`secrets` are those that are known. `path` is that of the request.

        With `guesses`, what only may be a secret is masked too, such as random text.
        """
        self.found: list[str] = []
        """The values that had a secret's name. They may turn up under other names."""
        self._secrets = sorted(set(secrets), key=len, reverse=True)
        self._guesses = guesses
        self._is_about_secrets = guesses and is_about_secrets(path)
        self._pointers: list[str] = []
        self._pointers_size = 0
        self._nested_texts = 0

    def url(self, url: str) -> str:
        """A request's URL. Each segment of its path is masked whole, or not at all."""
        address, question_mark, query = url.partition("?")
        scheme, _, rest = address.partition("://")
        host, *segments = rest.split("/")
        shown = [f"{scheme}://{host}"]
        for segment in segments:
            shown.append(MASK if self._is_secret_segment(unquote(segment)) else segment)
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
        return not any(map(is_secret_name, set(re.findall(r"[\w-]+", text))))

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
        if is_secret_name(name):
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
        if self._has_rare_secret(text) or has_token(text) or names_a_secret(text):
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
        if is_secret_name(name) and len(value) >= _SHORTEST_NOTED and value != MASK:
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


_CREATOR = b'{"name": "specfix", "version": "1"}'
_HEAD = b'{"log": {"version": "1.2", "creator": ' + _CREATOR + b', "entries": ['
_TAIL = b"\n]}}\n"
_MAX_COPIED_FILE = 2**20
_MAX_ENTRY_IN_PLACE = 2**16
_LOCK_SECONDS = 10

if sys.platform == "win32":
    import msvcrt

    def _set_lock(file: FileIO, is_locked: bool) -> None:
        # A lock keeps readers out too, so it is on a byte far beyond the text.
        file.seek(2**31 - 2)
        mode = msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK
        msvcrt.locking(file.fileno(), mode, 1)
else:
    import fcntl

    def _set_lock(file: FileIO, is_locked: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_locked else fcntl.LOCK_UN)


def append(path: str, entry: bytes) -> None:
    """Add one line of JSON. Without one, only see to it that the file is a recording.

    Raises OSError if it cannot, and then the file has the entries that it had.
    """
    with _locked(path) as file:
        size = file.seek(0, os.SEEK_END)
        if size == 0:
            _begin(path, file, entry)
            return
        end, is_whole = _end_of_entries(file, size)
        if is_whole and not entry:
            return
        text = _TAIL
        if entry:
            joint = b"\n" if _read(file, end - 1, 1) == b"[" else b",\n"
            text = joint + entry + _TAIL
        # Only a rename is proof against a kill, but to copy a long recording for each
        # call would take quadratic time. There one short write has to do.
        if size <= _MAX_COPIED_FILE or len(text) > _MAX_ENTRY_IN_PLACE:
            # It fails on Windows, in a read-only folder and on a nearly full disk.
            with suppress(OSError):
                _write_by_rename(path, end, text)
                return
        _write_in_place(file, size, end, text)


@contextmanager
def _locked(path: str) -> Iterator[FileIO]:
    """Each call opens the file anew, so threads and forks exclude each other too."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with open(path, "r+b", buffering=0, opener=_for_the_owner) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise OSError("it is no regular file")
            try:
                _set_lock(file, True)
            except (BlockingIOError, PermissionError):
                time.sleep(0.002)
                continue
            try:
                # The lock's last holder may have put another file in its place.
                if os.path.exists(path) and os.path.samestat(status, os.stat(path)):
                    yield file
                    return
            finally:
                _set_lock(file, False)
    raise OSError(f"another program has kept it locked for {_LOCK_SECONDS} s")


def _for_the_owner(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)


def _begin(path: str, file: FileIO, entry: bytes) -> None:
    try:
        _write(file, 0, _HEAD + _TAIL)
    except OSError:
        # An empty file would not parse.
        file.truncate(0)
        os.remove(path)
        raise
    if entry:
        size = len(_HEAD + _TAIL)
        _write_in_place(file, size, len(_HEAD), b"\n" + entry + _TAIL)


def _end_of_entries(file: FileIO, size: int) -> tuple[int, bool]:
    """Where the last entry ends, and whether the file is whole."""
    has_head = _read(file, 0, len(_HEAD)) == _HEAD
    if has_head and _read(file, size - len(_TAIL), len(_TAIL)) == _TAIL:
        return size - len(_TAIL), True
    if not _read(file, 0, 4096).lstrip().startswith(b"{"):
        raise _no_recording()
    # A formatter has been over the file, or a crash has cut its last entry.
    file.seek(0)
    content = file.readall()
    body = content
    for bracket in (b"}", b"}", b"]"):
        body = body.rstrip().removesuffix(bracket)
    if _is_recording(content) and _is_recording(body + _TAIL):
        return len(body.rstrip()), True
    if has_head:
        for body in _before_a_cut(content):
            if _is_recording(body + _TAIL):
                return len(body), False
    raise _no_recording()


def _before_a_cut(content: bytes) -> Iterator[bytes]:
    """What may be left if the last write is taken back. Each entry has one line."""
    for _ in range(3):
        content = content.rstrip()
        yield content.removesuffix(b"]}}").rstrip(b",]\n")
        content = content.rpartition(b"\n")[0]


def _is_recording(content: bytes) -> bool:
    try:
        whole = json.loads(content)
        log = whole["log"]
        if list(whole)[-1] != "log" or list(log)[-1] != "entries":
            return False
        if log["creator"]["name"] != "specfix":
            return False
        return all("response" in entry for entry in log["entries"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _no_recording() -> OSError:
    return OSError("the file holds something other than a client's recording")


def _write_by_rename(path: str, end: int, text: bytes) -> None:
    folder, name = os.path.split(path)
    # The name is fixed, so that the next call clears away what a kill has left.
    copy = os.path.join(folder, f".{name}.new")
    with suppress(FileNotFoundError):
        os.remove(copy)
    try:
        with open(copy, "x+b", buffering=0, opener=_for_the_owner) as file:
            old, new = os.stat(path), os.stat(copy)
            if old.st_nlink > 1 or (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                raise OSError("a copy would not have the file's owner and links")
            shutil.copy(path, copy)
            _write(file, end, text)
            file.truncate()
        os.replace(copy, path)
    except BaseException:
        with suppress(OSError):
            os.remove(copy)
        raise


def _write_in_place(file: FileIO, size: int, end: int, text: bytes) -> None:
    old_tail = _read(file, end, size - end)
    try:
        # JSON may end in spaces, so a disk that fills up here does no harm.
        _write(file, size, b" " * (end + len(text) - size))
        _write(file, end, text)
        file.truncate()
    except BaseException:
        file.truncate(size)
        _write(file, end, old_tail)
        raise


def _read(file: FileIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)


def _write(file: FileIO, offset: int, content: bytes) -> None:
    file.seek(offset)
    while content:
        content = content[file.write(content) :]


MAX_BODY = 8 * 2**20
_MAX_REMEMBERED = 32
# Any other header may be a credential, under a name that nobody could guess.
_HARMLESS = (
    "accept",
    "content-type",
    "date",
    "etag",
    "last-modified",
    "link",
    "retry-after",
)
_PICTURES = (b"\x89PNG", b"\xff", b"GIF8", b"RIFF")


class Recorder:
    """Adds calls to a file. It never raises: what it cannot do, it logs."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.realpath(path)
        self._last_failure = ""
        self._remembered: deque[str] = deque(maxlen=_MAX_REMEMBERED)
        """Secrets from earlier calls. A token that one call makes, the next uses."""
        try:
            append(self._path, b"")
        except OSError as error:
            self._report(error)

    def add(
        self,
        request: httpx2.Request,
        response: httpx2.Response,
        access: Access,
        seconds: float,
    ) -> None:
        """Write one exchange."""
        try:
            entry = self._masked_entry(request, response, access)
            started = datetime.now(UTC) - timedelta(seconds=seconds)
            milliseconds = round(seconds * 1000, 3)
            entry = {
                "startedDateTime": started.isoformat(),
                "time": milliseconds,
                **entry,
                "cache": {},
                "timings": {"send": 0, "wait": milliseconds, "receive": 0},
            }
            append(self._path, json.dumps(entry).encode())
        except Exception as error:  # noqa: BLE001
            # The server has done its work, and the program must get the reply.
            self._report(error)
        else:
            self._last_failure = ""

    def _masked_entry(
        self, request: httpx2.Request, response: httpx2.Response, access: Access
    ) -> dict[str, Any]:
        access.also_hide(request.headers)
        for cookie in response.headers.get_list("set-cookie"):
            access.add_cookie(cookie.partition(";")[0])
        known = [*access.secrets, *self._remembered.copy()]
        masker = Masker(known, request.url.path)
        entry = _entry(request, response, masker)
        found = [
            secret for secret in dict.fromkeys(masker.found) if secret not in known
        ]
        if not found:
            return entry
        # What has a secret's name in one place may have another name elsewhere.
        found = found[:_MAX_REMEMBERED]
        for secret in found:
            if not is_plain_word(secret):
                self._remembered.append(secret)
        return _entry(request, response, Masker([*known, *found], request.url.path))

    def _report(self, error: Exception) -> None:
        # The text of another error might quote what was to be masked.
        failure = str(error) if isinstance(error, OSError) else type(error).__name__
        if failure != self._last_failure:
            # A warning can be turned into an error, which would fail the call.
            logger = logging.getLogger(__package__)
            logger.warning("Calls are not recorded in %s: %s", self._path, failure)
        self._last_failure = failure


def _entry(
    request: httpx2.Request, response: httpx2.Response, masker: Masker
) -> dict[str, Any]:
    origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
    real_url = origin + request.url.raw_path.decode()
    url = masker.url(real_url)
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    sent = {
        "method": request.method,
        "url": url,
        "queryString": [{"name": name, "value": value} for name, value in query],
        **_common(request, response, masker),
    }
    post_data, sent_pointers = _body(request, masker)
    sent["bodySize"] = post_data.pop("size")
    # HAR has no way to write a request's bytes.
    if post_data.pop("encoding", None):
        del post_data["text"]
    if post_data["mimeType"] or sent["bodySize"]:
        sent["postData"] = post_data
    content, reply_pointers = _body(response, masker)
    reply = {
        "status": response.status_code,
        "statusText": masker.header(response.reason_phrase),
        "content": content,
        "redirectURL": "",
        **_common(response, response, masker),
    }
    marks = {
        "url": url != real_url,
        "request": sent_pointers,
        "response": reply_pointers,
    }
    return {"request": sent, "response": reply, "_masked": marks}


def _common(message: Any, response: httpx2.Response, masker: Masker) -> dict[str, Any]:
    headers = []
    for name, value in message.headers.multi_items():
        if name in _HARMLESS:
            header: dict[str, Any] = {"name": name, "value": masker.header(value)}
            if header["value"] != value:
                header["_masked"] = True
            headers.append(header)
    return {
        "httpVersion": response.http_version,
        "cookies": [],
        "headers": headers,
        "headersSize": -1,
        "bodySize": -1,
    }


def _body(message: Any, masker: Masker) -> tuple[dict[str, Any], list[str]]:
    """A body as HAR writes it, and the pointers to its masked values."""
    media_type = message.headers.get("content-type", "")
    shown_type = masker.header(media_type.partition(";")[0])
    if masker.header(media_type) == media_type:
        shown_type = media_type
    body = {"size": -1, "mimeType": shown_type}
    try:
        content: bytes = message.content
    except RuntimeError:
        return body | {"comment": "Left out, since it was streamed."}, []
    body["size"] = len(content)
    if len(content) > MAX_BODY:
        return body | {"comment": "Left out, since it is too large."}, []
    masked = masker.body(content, media_type)
    if masked is not None:
        return body | {"text": masked.text}, list(dict.fromkeys(masked.pointers))
    # Bytes of any other kind may be packed text.
    is_picture = media_type.startswith("image/") and content.startswith(_PICTURES)
    if is_picture and masker.is_clean(content.decode("latin-1")):
        return body | {"text": b64encode(content).decode(), "encoding": "base64"}, []
    return body | {"comment": "Left out, since it cannot be masked."}, []

"""Which redirects are followed, and what may not go along to another origin."""

from __future__ import annotations

import httpx2

from .known_secrets import KnownSecrets

MAX_REDIRECTS = 10
HEADERS_FOR_ANY_ORIGIN = {
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "range",
    "transfer-encoding",
    "user-agent",
}


def same_origin(url: httpx2.URL, other: httpx2.URL) -> bool:
    """Whether the credentials for one URL may go to the other."""
    return (url.scheme, url.host, url.port) == (other.scheme, other.host, other.port)


def reason_to_refuse(
    status: int, previous: httpx2.Request, redirected: httpx2.Request, can_repeat: bool
) -> str:
    """Why a redirect is unsafe at any origin, or "" if it is not."""
    old_scheme = previous.url.scheme
    new_scheme = redirected.url.scheme
    if new_scheme not in ("https", old_scheme):
        return f"a redirect from {old_scheme} to {new_scheme} is refused"

    # Only a 303, or a 302 after a POST, means that the server has done the work. After
    # any other redirect, changing to GET would silently drop the write.
    is_done = status == 303 or (status == 302 and previous.method == "POST")
    if redirected.method != previous.method and not is_done:
        return f"following this redirect would turn the {previous.method} into a GET"

    if redirected.method != "GET" and not can_repeat:
        return "it redirects, and the body cannot be sent again"
    return ""


def remove_credentials(request: httpx2.Request, secrets: KnownSecrets) -> None:
    """Take out of a request's headers and query what another origin may not see."""
    for name in list(request.headers):
        if name not in HEADERS_FOR_ANY_ORIGIN:
            del request.headers[name]

    # A server may copy the query into its redirect, or the whole URL.
    pairs = request.url.query.decode().split("&")
    kept = [pair for pair in pairs if not secrets.appear_in(pair)]
    if kept != pairs:
        query = "&".join(kept).encode()
        request.url = request.url.copy_with(query=query or None)


def remaining_leak(
    first: httpx2.Request, redirected: httpx2.Request, secrets: KnownSecrets
) -> str:
    """Return why a redirect would still leak a secret to another origin, or "".

    This covers the path, the host and the body, which `remove_credentials` cannot
    clean.
    """
    if secrets.appear_in(redirected.url.path):
        return "it redirects to another origin, with a credential in the path"
    if secrets.appear_in(redirected.url.host):
        return "it redirects to another origin, with a credential in its name"
    if redirected.method != "GET" and _has_secret_body(first, secrets):
        return "it redirects to another origin, and the body holds a secret"
    return ""


def _has_secret_body(request: httpx2.Request, secrets: KnownSecrets) -> bool:
    # Few programs get here, and importing these would slow every start.
    from .masked_bodies import mask_body
    from .masking import Masker

    masker = Masker(
        secrets.spellings(), request.url.path, secrets.password_names, guesses=False
    )
    content = request.read()
    masked = mask_body(masker, content, request.headers.get("content-type", ""))
    if masked is None:
        return not masker.are_clean_bytes(content)
    return bool(masked.pointers)

"""Decides whether a redirect is safe, and keeps secrets from reaching other origins.

An origin is a URL's scheme, host and port. In this module, `redirected` is the request
that the HTTP library has built from a redirect, and has not yet sent. `Exchange` checks
every such request with `reason_to_refuse`. If the request goes to another origin, it
also calls `remove_credentials` and then `remaining_leak`.
"""

from __future__ import annotations

import httpx2

from .known_secrets import KnownSecrets

MAX_REDIRECTS = 10
# These never hold a credential. Any other header might, whatever its name.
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
    """Whether two URLs have the same scheme, host and port."""
    return (url.scheme, url.host, url.port) == (other.scheme, other.host, other.port)


def reason_to_refuse(
    status: int,
    previous: httpx2.Request,
    redirected: httpx2.Request,
    can_repeat_body: bool,
) -> str | None:
    """Return why a redirect is unsafe whatever its origin, or None if it is safe.

    `previous` is the request that was answered with `status`. `can_repeat_body` is
    false if its body was an open file or an iterator, which sending has used up.
    """
    # The scheme may stay as it is, or be upgraded to https.
    old_scheme = previous.url.scheme
    new_scheme = redirected.url.scheme
    if new_scheme not in (old_scheme, "https"):
        return f"a redirect from {old_scheme} to {new_scheme} is refused"

    # For some statuses the library changes the method to GET, as browsers do. That
    # would silently drop a write which the server has not carried out.
    becomes_get = redirected.method != previous.method
    if becomes_get and not _was_carried_out(previous.method, status):
        return f"following this redirect would turn the {previous.method} into a GET"

    if _resends_body(redirected) and not can_repeat_body:
        return "it redirects, and the body cannot be sent again"
    return None


def remove_credentials(redirected: httpx2.Request, secrets: KnownSecrets) -> None:
    """Remove the headers and query parameters that another origin must not see."""
    for name in list(redirected.headers):
        if name not in HEADERS_FOR_ANY_ORIGIN:
            del redirected.headers[name]

    # The server may have copied an API key from the original URL into the new query.
    pairs = redirected.url.query.decode().split("&")
    kept = [pair for pair in pairs if not secrets.appear_in(pair)]
    if kept != pairs:
        query = "&".join(kept).encode()
        # An empty query would leave a `?` at the end of the URL, and None does not.
        redirected.url = redirected.url.copy_with(query=query or None)


def remaining_leak(
    original: httpx2.Request, redirected: httpx2.Request, secrets: KnownSecrets
) -> str | None:
    """Return how a redirect would still leak a secret, or None if it would not.

    This covers the path, the host and the body, which `remove_credentials` cannot
    clean. `original` is the call's first request, whose body a redirect sends again.
    """
    if secrets.appear_in(redirected.url.path):
        return "it redirects to another origin, with a credential in the path"
    if secrets.appear_in(redirected.url.host):
        return "it redirects to another origin, with a credential in its name"
    if _resends_body(redirected) and _has_secret_body(original, secrets):
        return "it redirects to another origin, and the body holds a secret"
    return None


def _was_carried_out(method: str, status: int) -> bool:
    """Whether a redirect means "done, and the result is there", and not "moved"."""
    if status == httpx2.codes.SEE_OTHER:
        return True
    # Many servers answer a POST with a 302 where they mean a 303.
    return status == httpx2.codes.FOUND and method == "POST"


def _resends_body(redirected: httpx2.Request) -> bool:
    """Whether the body goes along. The library drops it when it changes to GET."""
    return redirected.method != "GET"


def _has_secret_body(request: httpx2.Request, secrets: KnownSecrets) -> bool:
    """Whether a body has a known secret, a token, or a field such as `password`."""
    # Few programs get here, and importing these would slow every start.
    from .masked_bodies import body_has_secret
    from .masking import Masker

    # Text that merely looks random is no reason to refuse a redirect.
    masker = Masker(
        secrets.spellings(),
        request.url.path,
        secrets.password_names,
        masks_possible_secrets=False,
    )
    content_type = request.headers.get("content-type", "")
    return body_has_secret(masker, request.read(), content_type)

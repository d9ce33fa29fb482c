"""Sets up an HTTP session: its trusted certificates and its credentials."""

import os
import re
import ssl
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase
from requests.utils import get_auth_from_url
from urllib3.util import create_urllib3_context

from specfix import __version__
from specfix.errors import SpecfixError
from specfix.files import display
from specfix.sources.access import Access

_USUAL_VARIABLE_NAME = re.compile(r"[A-Z]{1,16}[0-9]?(_[A-Z0-9]{1,16})*")


def open_session(access: Access) -> requests.Session:
    """A session that trusts the right certificates. Raises if a named file is missing."""
    for path in (access.ca, access.client_cert, access.client_key):
        if path and not path.exists():
            raise SpecfixError.at(display(path), "There is no such file.", "Check the path.")

    session = _SessionWithoutRedirects()
    session.headers["User-Agent"] = f"specfix/{__version__}"
    if not access.ca:
        session.mount("https://", _TrustingTheEnvironment())
    return session


def credentials(access: Access, url: str) -> dict[str, Any]:
    """The `requests` arguments that authenticate a request. Send them only to `url`'s server."""
    options: dict[str, Any] = {}
    if access.client_cert and access.client_key:
        options["cert"] = (str(access.client_cert), str(access.client_key))
    elif access.client_cert:
        options["cert"] = str(access.client_cert)

    if access.token_env:
        options["auth"] = _BearerAuth(_token_in(access.token_env))
        return options

    user, password = get_auth_from_url(url)
    if user or password:
        # Passed explicitly, since requests would prefer an entry in netrc to the URL's login.
        options["auth"] = (user, password)
    return options


def _token_in(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token or not token.isascii() or not token.isprintable():
        # The user may have given the token itself for the variable's name. That must not be shown.
        is_a_name = variable in os.environ or _USUAL_VARIABLE_NAME.fullmatch(variable)
        name = variable if is_a_name else "that it names"
        message = f"The environment variable {name} holds no usable token."
        raise SpecfixError.at("token-env", message, "Set it to the token alone.")
    return token


class _BearerAuth(AuthBase):
    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


class _SessionWithoutRedirects(requests.Session):
    """A session that never reads the body of a redirect.

    Even with `allow_redirects=False`, requests would read all of it, with no size limit.
    """

    def resolve_redirects(self, *arguments: Any, **options: Any) -> Any:
        return iter(())


class _TrustingTheEnvironment(HTTPAdapter):
    """Adds the certificates that OpenSSL's variables name, which requests does not look at."""

    def __init__(self) -> None:
        super().__init__()
        self._contexts: dict[object, ssl.SSLContext] = {}

    def build_connection_pool_key_attributes(
        self, request: Any, verify: Any, cert: Any = None
    ) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        # urllib3 loads a client certificate into the SSL context, where it stays. So requests with
        # another certificate, or with none, must not share that context.
        if cert not in self._contexts:
            self._contexts[cert] = _context_from_environment()
        return host, {**pool, "ssl_context": self._contexts[cert]}


def _context_from_environment() -> ssl.SSLContext:
    context = create_urllib3_context()

    # As in OpenSSL, a missing or empty file is ignored.
    file = Path(os.environ.get("SSL_CERT_FILE", ""))
    if file.is_file() and file.stat().st_size > 0:
        try:
            context.load_verify_locations(cafile=file)
        except OSError:
            message = f"No certificate can be read from {display(file)}."
            raise SpecfixError.at("SSL_CERT_FILE", message, "Name a PEM file.") from None

    folders = os.environ.get("SSL_CERT_DIR")
    if folders:
        context.load_verify_locations(capath=folders)
    return context
